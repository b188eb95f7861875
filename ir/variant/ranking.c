// Ranks by a table: a kernel gets the first few rows whose traits it has.
#include "ir/variant/ranking.h"

enum {
    WARP = 32,
    HEAVY_WORK = 250,
    LEAST_THREADS_PER_PROCESSOR = 64,
    LEAST_BLOCKS_PER_PROCESSOR = 64, // to run several in turn
    MOST_TILES = 6,
};

// A kernel has one trait of each pair.
typedef enum Traits {
    ONE_D = 1 << 0, // its launch has one row of threads
    TWO_D = 1 << 1,
    LIGHT = 1 << 2, // a thread has little to do, so memory sets the pace
    HEAVY = 1 << 3,
    NO_BLOCKS = 1 << 4, // its threads do not cooperate within a block
    IN_BLOCKS = 1 << 5,
    WORDS = 1 << 6,
    BYTES = 1 << 7, // some element is narrower than a word
} Traits;

typedef struct Row {
    Traits needs;
    ImagePlan plan;
} Row;

#define TILE(x, y) .tile = {x, y}
#define SPREAD(x, y) .tile = {x, y}, .spreads = true
#define BLOCK(x, y) .block = {x, y}

static const Row rows[] = {
#include "ir/variant/plans.def"
};

static Traits kernel_traits(const KernelAnalysis *analysis) {
    bool has_rows = analysis->legality.needs_blocks ? analysis->kernel->block_size[1] > 1
                                                    : box_length(&analysis->interior.whole, 1) > 1;
    return (has_rows ? TWO_D : ONE_D) | (analysis->features.work > HEAVY_WORK ? HEAVY : LIGHT) |
           (analysis->legality.needs_blocks ? IN_BLOCKS : NO_BLOCKS) |
           (analysis->features.narrowest < 4 ? BYTES : WORDS);
}

// `plan` must be legal and have a tile.
static bool tile_is_promising(const KernelAnalysis *analysis, const ImagePlan *plan) {
    const uint32_t *tile = plan->tile, *block = analysis->kernel->block_size,
                   *grid = analysis->kernel->grid_size;
    uint32_t lanes = tile[0] * tile[1], turns = plan->blocks_in_turn;
    for (int axis = 0; axis < 2; axis++)
        if (tile[axis] > 1 && analysis->features.is_divergent[axis] && analysis->features.work > HEAVY_WORK)
            return false;
    if (lanes > 4 && box_volume(&analysis->interior.whole) <
                         (Wide)lanes * LEAST_THREADS_PER_PROCESSOR * analysis->processors)
        return false;
    if (!analysis->legality.needs_blocks)
        return box_length(&analysis->interior.box, 0) >= 2 * tile[0] - 1 &&
               box_length(&analysis->interior.box, 1) >= 2 * tile[1] - 1;
    return grid[0] >= turns && block[0] * block[1] * block[2] >= lanes * WARP &&
           (Wide)grid[0] * grid[1] * grid[2] >=
               (Wide)turns * LEAST_BLOCKS_PER_PROCESSOR * analysis->processors;
}

// Leaves out an unrolling that would do nothing, and shrinks the block to the kernel's launch bounds.
static ImagePlan plan_adapt(const KernelAnalysis *analysis, ImagePlan plan) {
    uint32_t max_threads = ir_kernel_of(analysis->kernel)->max_threads;
    if (!analysis->features.has_loops) plan.unroll = 0;
    while (max_threads && plan.block[0] * plan.block[1] > max_threads) plan.block[plan.block[1] > 1] /= 2;
    return plan;
}

Plans plans_rank(Arena *arena, const KernelAnalysis *analysis) {
    Plans plans = {0};
    Traits traits = kernel_traits(analysis);
    for (const Row *row = rows; row < rows + COUNT_OF(rows) && plans.count < MOST_TILES; row++) {
        ImagePlan plan = plan_adapt(analysis, row->plan);
        if ((row->needs & traits) == row->needs && !plan_obstacle(arena, analysis, &plan) &&
            tile_is_promising(analysis, &plan))
            vec_push(arena, &plans, (RankedPlan){.plan = plan});
    }
    if (analysis->features.has_loops && (!plans.count || analysis->legality.needs_blocks))
        vec_push(arena, &plans, (RankedPlan){.plan.unroll = 8});
    vec_push(arena, &plans, (RankedPlan){0});
    return plans;
}
