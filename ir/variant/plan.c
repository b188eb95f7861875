#include "ir/variant/plan.h"

#include "image/rules.h"

enum { LEAST_STAGE = 4, MOST_STAGE = 256 };

// These bound the time that a compile takes.
enum { LANE_LIMIT = 256, LANE_INSTRUCTION_LIMIT = 40000 };

// Tiles whose lanes are neighbours start at multiples of their size.
static bool span_holds_tile(Interval span, Wide lanes, bool spreads) {
    Wide first = spreads ? span.low : wide_ceiling(span.low, lanes) * lanes;
    return first + lanes - 1 <= span.high;
}

static const char *staging_obstacle(Arena *arena, const KernelAnalysis *analysis, const ImagePlan *plan,
                                    uint32_t most_threads) {
    if (plan->tile[0] * plan->tile[1] > 1 || plan->spreads || plan->block[0] || plan->privatize)
        return "a plan that stages has a tile of 1x1, and neither a block nor privatizing";
    if (plan->stage < LEAST_STAGE || plan->stage > MOST_STAGE || plan->stage & (plan->stage - 1))
        return arena_format(arena, "a stage is a power of two from %d to %d", LEAST_STAGE, MOST_STAGE);
    if (most_threads < STAGING_LANES + STAGING_PRODUCERS)
        return "its launch bounds leave no room for threads that fetch";
    return analysis->features.has_streams ? NULL : "it has no long loop whose loads could be fetched ahead";
}

// For dispatch_threads.
static const char *threads_obstacle(Arena *arena, const KernelAnalysis *analysis, const ImagePlan *plan) {
    uint32_t most_threads = ir_kernel_of(analysis->kernel)->max_threads ?: IMAGE_MAX_BLOCK_THREADS;
    if (plan->blocks_in_turn) return "only a kernel with barriers or shared memory runs blocks in turn";
    if (plan->privatize && !analysis->features.reductions.count)
        return "it has no integer atomics that could be gathered";
    if (features_private_bytes(&analysis->features, plan->privatize) > PLAN_PRIVATE_BYTES)
        return arena_format(arena, "a block may gather at most %d bytes", PLAN_PRIVATE_BYTES);
    if (plan->block[0] * plan->block[1] > most_threads)
        return arena_format(arena, "its blocks may have at most %u threads", most_threads);
    for (int axis = 0; axis < 2; axis++)
        if (!span_holds_tile(analysis->interior.box.axes[axis], plan->tile[axis], plan->spreads && !axis))
            return "the launch's interior has no room for the tile";
    return plan->stage ? staging_obstacle(arena, analysis, plan, most_threads) : NULL;
}

// For dispatch_blocks.
static const char *blocks_obstacle(Arena *arena, const IrFunction *kernel, const ImagePlan *plan) {
    const uint32_t *block = kernel->block_size;
    if (plan->block[0]) return "a kernel with barriers or shared memory takes its block from the launch";
    if (plan->privatize) return "a kernel with barriers or shared memory keeps its atomics";
    if (plan->stage) return "a kernel with barriers or shared memory fetches for itself";
    if (block[0] % plan->tile[0] || block[1] % plan->tile[1])
        return arena_format(arena, "the tile does not divide its block of %ux%u", block[0], block[1]);
    // The loop over the blocks counts in an int.
    if (plan->blocks_in_turn && kernel->grid_size[0] > INT32_MAX / 2)
        return "the grid is too wide to run blocks in turn";
    return NULL;
}

const char *plan_obstacle(Arena *arena, const KernelAnalysis *analysis, const ImagePlan *plan) {
    uint32_t lanes = plan->tile[0] * plan->tile[1];
    if (!lanes)
        return plan->block[0] || plan->blocks_in_turn || plan->privatize || plan->stage
                   ? "only a plan with a tile changes blocks"
                   : NULL;
    if (analysis->legality.obstacle) return analysis->legality.obstacle;
    if (lanes > LANE_LIMIT) return arena_format(arena, "a tile may have at most %d threads", LANE_LIMIT);
    if ((uint64_t)analysis->features.size * lanes > LANE_INSTRUCTION_LIMIT)
        return "its code is too long to copy for each thread of the tile";
    return analysis->legality.needs_blocks ? blocks_obstacle(arena, analysis->kernel, plan)
                                           : threads_obstacle(arena, analysis, plan);
}
