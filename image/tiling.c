#include "image/tiling.h"

#include <string.h>

enum { WARP = 32, BLOCKS_PER_PROCESSOR = 4, THREADS_PER_PROCESSOR = 2048 };

static int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

Tiling tiling_start(const uint32_t grid[3], const uint32_t block[3]) {
    Tiling tiling = {0};
    for (int axis = 0; axis < 3; axis++) {
        tiling.numbers[axis][TILING_GRID] = tiling.grid[axis] = grid[axis];
        tiling.numbers[axis][TILING_BLOCK] = tiling.block[axis] = block[axis];
        tiling.numbers[axis][TILING_THREADS] = (int64_t)grid[axis] * block[axis];
    }
    return tiling;
}

static void positions_plan(int64_t *along, Interval interior, int64_t scale) {
    along[TILING_FIRST] = divide_up((int64_t)interior.low, scale);
    along[TILING_END] = ((int64_t)interior.high + 1) / scale;
    along[TILING_STEP] = 1;
}

// A long step is a multiple of a warp, so that each lane's accesses are aligned alike.
static void positions_spread(int64_t *along, int64_t lanes) {
    int64_t step = (along[TILING_END] - along[TILING_FIRST]) / lanes;
    along[TILING_STEP] = step >= 256 * WARP ? step - step % WARP : step;
    along[TILING_END] = along[TILING_FIRST] + along[TILING_STEP];
}

// Blocks shrink to fit narrow data, and to leave no processor without work.
static void block_shape(Tiling *tiling, const uint32_t wanted[2], uint32_t processors) {
    uint32_t *block = tiling->block;
    uint32_t width = wanted[0] ?: block[0], threads = width * (wanted[1] ?: block[1] * block[2]);
    int64_t columns = tiling_positions(tiling, 0), rows = tiling_positions(tiling, 1);
    Wide tiles = (Wide)columns * rows * tiling_positions(tiling, 2);
    while (threads > WARP && tiles < (Wide)threads * BLOCKS_PER_PROCESSOR * processors) threads /= 2;
    if (width > threads) width = threads;
    while (2 * width <= threads && threads / width / 2 >= rows) width *= 2;
    while (width > 1 && width / 2 >= columns && threads / width < rows) width /= 2;
    block[0] = width;
    block[1] = threads / width;
    block[2] = 1;
}

static bool grid_flatten(Tiling *tiling, Wide border_blocks, Wide blocks) {
    if (border_blocks + blocks > INT32_MAX) return false;
    tiling->numbers[0][TILING_BORDER_BLOCKS] = (int64_t)border_blocks;
    tiling->grid[0] = (uint32_t)(border_blocks + blocks);
    tiling->grid[1] = tiling->grid[2] = 1;
    return true;
}

static bool threads_plan(Tiling *tiling, const ImagePlan *plan, const Box *interior, uint32_t processors) {
    Wide all = 1, covered = 1, blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t *along = tiling->numbers[axis], lanes = tiling_lanes(plan, axis);
        positions_plan(along, interior->axes[axis], tiling_scale(plan, axis));
        if (plan->spreads && !axis) positions_spread(along, lanes);
        if (tiling_positions(tiling, axis) <= 0) return false;
        covered *= (Wide)tiling_positions(tiling, axis) * lanes;
        all *= along[TILING_THREADS];
    }
    if (plan->stage)
        memcpy(tiling->block, (uint32_t[]){STAGING_LANES, 1, 1}, sizeof tiling->block);
    else
        block_shape(tiling, plan->block, processors);
    // Blocks count from position zero, which keeps their rows aligned.
    for (int axis = 0; axis < 3; axis++)
        blocks *= tiling->numbers[axis][TILING_BLOCKS] =
            divide_up(tiling->numbers[axis][TILING_END], tiling->block[axis]);
    uint32_t threads = tiling->block[0] * tiling->block[1];
    if (!grid_flatten(tiling, wide_ceiling(all - covered, threads), blocks)) return false;
    if (plan->stage) tiling->block[2] += STAGING_PRODUCERS / STAGING_LANES;
    if (plan->privatize)
        tiling->grid[0] =
            (uint32_t)wide_min(tiling->grid[0], (Wide)processors * (THREADS_PER_PROCESSOR / threads));
    return true;
}

static bool blocks_plan(Tiling *tiling, const ImagePlan *plan, const Box *interior, bool has_borders_first) {
    Wide all = 1, covered = 1;
    for (int axis = 0; axis < 3; axis++) {
        positions_plan(tiling->numbers[axis], interior->axes[axis], tiling->block[axis]);
        tiling->block[axis] /= (uint32_t)tiling_lanes(plan, axis);
        if (tiling_positions(tiling, axis) <= 0 || !tiling->block[axis]) return false;
        covered *= tiling->numbers[axis][TILING_BLOCKS] = tiling_positions(tiling, axis);
        all *= tiling->grid[axis];
    }
    if (has_borders_first) return grid_flatten(tiling, all - covered, covered);
    tiling->grid[0] = (uint32_t)divide_up(tiling->grid[0], plan->blocks_in_turn ?: 1);
    return true;
}

bool tiling_plan(Tiling *tiling, TilingLayout layout, const ImagePlan *plan, const Box *interior,
                 uint32_t processors) {
    return layout == TILING_OF_THREADS
               ? threads_plan(tiling, plan, interior, processors)
               : blocks_plan(tiling, plan, interior, layout == TILING_OF_BLOCKS_BORDERS_FIRST);
}
