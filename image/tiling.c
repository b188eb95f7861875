#include "image/tiling.h"

enum { WARP = 32, BLOCKS_PER_PROCESSOR = 4 };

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
    along[TILING_LOW] = along[TILING_FIRST] * scale;
    along[TILING_STEP] = 1;
}

static int64_t position_count(const int64_t *along) { return along[TILING_END] - along[TILING_FIRST]; }

// A long step is a multiple of a warp, so that each lane's accesses are aligned alike.
static void positions_spread(int64_t *along, int64_t lanes) {
    int64_t step = position_count(along) / lanes;
    along[TILING_STEP] = step >= 256 * WARP ? step - step % WARP : step;
    along[TILING_END] = along[TILING_FIRST] + along[TILING_STEP];
}

// Blocks shrink to fit narrow data, and to leave no processor without work.
static void block_shape(Tiling *tiling, const uint32_t wanted[2], uint32_t processors) {
    uint32_t *block = tiling->block;
    uint32_t width = wanted[0] ?: block[0], threads = width * (wanted[1] ?: block[1] * block[2]);
    int64_t columns = position_count(tiling->numbers[0]), rows = position_count(tiling->numbers[1]);
    Wide tiles = (Wide)columns * rows * position_count(tiling->numbers[2]);
    while (threads > WARP && tiles < (Wide)threads * BLOCKS_PER_PROCESSOR * processors) threads /= 2;
    if (width > threads) width = threads;
    while (2 * width <= threads && threads / width / 2 >= rows) width *= 2;
    while (width > 1 && width / 2 >= columns && threads / width < rows) width /= 2;
    block[0] = width;
    block[1] = threads / width;
    block[2] = 1;
}

bool tiling_plan_threads(Tiling *tiling, const ImagePlan *plan, const Box *interior, uint32_t processors) {
    Wide all = 1, covered = 1, blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t *along = tiling->numbers[axis], lanes = axis < 2 ? plan->tile[axis] : 1;
        positions_plan(along, interior->axes[axis], tiling_scale(plan, axis));
        if (plan->spreads && !axis) positions_spread(along, lanes);
        if (position_count(along) <= 0) return false;
        covered *= along[TILING_COVERED] = position_count(along) * lanes;
        all *= along[TILING_THREADS];
    }
    block_shape(tiling, plan->block, processors);
    // Blocks count from position zero, which keeps their rows aligned.
    for (int axis = 0; axis < 3; axis++)
        blocks *= tiling->numbers[axis][TILING_BLOCKS] =
            divide_up(tiling->numbers[axis][TILING_END], tiling->block[axis]);
    Wide border_blocks = wide_ceiling(all - covered, (Wide)tiling->block[0] * tiling->block[1]);
    if (border_blocks + blocks > INT32_MAX) return false;
    tiling->numbers[0][TILING_BORDER_BLOCKS] = (int64_t)border_blocks;
    tiling->grid[0] = (uint32_t)(border_blocks + blocks);
    tiling->grid[1] = tiling->grid[2] = 1;
    return true;
}

bool tiling_plan_blocks(Tiling *tiling, const ImagePlan *plan, const Box *interior) {
    for (int axis = 0; axis < 3; axis++) {
        positions_plan(tiling->numbers[axis], interior->axes[axis], tiling->block[axis]);
        if (axis < 2) tiling->block[axis] /= plan->tile[axis];
        if (position_count(tiling->numbers[axis]) <= 0 || !tiling->block[axis]) return false;
    }
    tiling->grid[0] = (uint32_t)divide_up(tiling->grid[0], plan->blocks_in_turn ?: 1);
    return true;
}
