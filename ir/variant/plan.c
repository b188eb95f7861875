#include "ir/variant/plan.h"

enum {
    WARP = 32,
    HEAVY_WORK = 250,
    LANE_INSTRUCTION_LIMIT = 40000,
    LEAST_THREADS_PER_PROCESSOR = 64,
    LEAST_BLOCKS_PER_PROCESSOR = 64, // to run several in turn
    MOST_TILES = 6,
};

// A kernel has one trait of each pair.
typedef enum Traits {
    LINES = 1 << 0, // its launch has one row of threads
    PLANES = 1 << 1,
    LIGHT = 1 << 2, // a thread has little to do, so memory sets the pace
    HEAVY = 1 << 3,
    FREE = 1 << 4, // it never notices its blocks
    IN_BLOCKS = 1 << 5,
    WORDS = 1 << 6,
    BYTES = 1 << 7, // some element is narrower than a word
} Traits;

typedef struct Row {
    Traits needs;
    Plan plan;
} Row;

#define TILE(x, y) .tile = {x, y}
#define SPREAD(x, y) .tile = {x, y}, .spreads = true
#define BLOCK(x, y) .width = (x), .threads = (x) * (y)

static const Row rows[] = {
#include "ir/variant/plans.def"
};

static Traits kernel_traits(const KernelAnalysis *analysis) {
    bool has_rows = analysis->legality.needs_blocks ? analysis->kernel->block_size[1] > 1
                                                    : box_length(&analysis->interior.whole, 1) > 1;
    return (has_rows ? PLANES : LINES) | (analysis->features.work > HEAVY_WORK ? HEAVY : LIGHT) |
           (analysis->legality.needs_blocks ? IN_BLOCKS : FREE) |
           (analysis->features.narrowest < 4 ? BYTES : WORDS);
}

static bool plan_fits(const KernelAnalysis *analysis, const Plan *plan) {
    const uint32_t *tile = plan->tile, *block = analysis->kernel->block_size,
                   *grid = analysis->kernel->grid_size;
    uint32_t lanes = tile[0] * tile[1];
    if (analysis->legality.obstacle || (uint64_t)analysis->features.size * lanes > LANE_INSTRUCTION_LIMIT)
        return false;
    for (int axis = 0; axis < 2; axis++)
        if (tile[axis] > 1 && analysis->features.is_divergent[axis] && analysis->features.work > HEAVY_WORK)
            return false;
    if (lanes > 4 && box_volume(&analysis->interior.whole) <
                         (Wide)lanes * LEAST_THREADS_PER_PROCESSOR * analysis->processors)
        return false;
    if (!analysis->legality.needs_blocks)
        return box_length(&analysis->interior.box, 0) >= 2 * tile[0] - 1 &&
               box_length(&analysis->interior.box, 1) >= 2 * tile[1] - 1;
    if (plan->blocks && (grid[0] < plan->blocks || grid[0] > INT32_MAX / 2 ||
                         (Wide)grid[0] * grid[1] * grid[2] <
                             (Wide)plan->blocks * LEAST_BLOCKS_PER_PROCESSOR * analysis->processors))
        return false;
    return block[0] % tile[0] == 0 && block[1] % tile[1] == 0 &&
           block[0] * block[1] * block[2] >= lanes * WARP;
}

Plans plans_list(Arena *arena, const KernelAnalysis *analysis) {
    Plans plans = {0};
    Traits traits = kernel_traits(analysis);
    for (const Row *row = rows; row < rows + COUNT_OF(rows) && plans.count < MOST_TILES; row++)
        if ((row->needs & traits) == row->needs && plan_fits(analysis, &row->plan))
            vec_push(arena, &plans, row->plan);
    if (analysis->features.has_loops && (!plans.count || analysis->legality.needs_blocks))
        vec_push(arena, &plans, (Plan){.unroll = 8});
    vec_push(arena, &plans, (Plan){0});
    uint32_t max_threads = ir_kernel_of(analysis->kernel)->max_threads;
    vec_each (plan, &plans) {
        plan->unroll *= analysis->features.has_loops;
        while (max_threads && plan->threads > max_threads) plan->threads /= 2;
        if (plan->width > plan->threads) plan->width = plan->threads;
    }
    return plans;
}

const char *plan_title(Arena *arena, const Plan *plan) {
    Text title = {.arena = arena};
    if (plan->tile[0])
        text_format(&title, "tile %ux%u%s", plan->tile[0], plan->tile[1], plan->spreads ? " spread" : "");
    else
        text_add(&title, "specialized");
    if (plan->threads) text_format(&title, ", block %ux%u", plan->width, plan->threads / plan->width);
    if (plan->blocks) text_format(&title, ", %u blocks in turn", plan->blocks);
    if (plan->unroll) text_format(&title, ", unroll %u", plan->unroll);
    return title.data;
}
