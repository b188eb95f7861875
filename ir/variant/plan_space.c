// The space is the product of tiles, blocks and unrollings, less what cannot help this kernel.
#include "ir/variant/plan_space.h"

#include "image/rules.h"
#include "ir/passes/memory/chunks.h"
#include "ir/variant/cost/cost.h"

enum {
    HALF_WARP = 16,
    FEW_LANES = 4,
    MANY_LANES = 32,
    LIGHT_UNROLL = 16, // the copies of a loop's body, over all lanes
    DEEP_UNROLL = 64,
    LEAST_UNROLL =
        CHUNK_MAX_SIZE / WORD_BYTES, // with fewer iterations, loads of words cannot merge to full width
    LEAST_BLOCKS_PER_PROCESSOR = 8,  // that blocks in turn must leave
    MOST_CHOICES = 20,
    USUAL_PRIVATE_BYTES = 32 * 1024, // which leaves room for a full multiprocessor of large blocks
};

typedef struct TileChoice {
    uint32_t x, y;
    bool spreads;
} TileChoice;

typedef struct BlockChoice {
    uint32_t x, y;
    uint32_t most_lanes; // large tiles need many registers, and so small blocks
    enum { FOR_ALL, FOR_ADJACENT, FOR_TALL, FOR_LARGE, FOR_SQUARE, FOR_FLAT } tiles;
} BlockChoice;

// Each list ends with zeros.
typedef struct Choices {
    TileChoice tiles[MOST_CHOICES];
    BlockChoice blocks[MOST_CHOICES];
    uint32_t turns[MOST_CHOICES];
} Choices;

#define TILE(x, y) {x, y, false}
#define SPREAD(x, y) {x, y, true}

// For kernels whose threads may be grouped in any way: a launch of one row, and one of several.
static const Choices thread_choices[] = {
    {.tiles = {TILE(1, 1), TILE(2, 1), TILE(4, 1), TILE(8, 1), TILE(16, 1), SPREAD(2, 1), SPREAD(4, 1),
               SPREAD(8, 1)},
     .blocks = {{128, 1, 16, FOR_ALL}, {256, 1, 16, FOR_ALL}, {512, 1, 2, FOR_ALL}}},
    // Narrow blocks suit kernels that read along one axis and write along the other, and flat ones ragged
    // rows.
    {.tiles = {TILE(1, 1), TILE(2, 1), TILE(1, 2), TILE(4, 1), TILE(2, 2), TILE(1, 4), TILE(8, 1), TILE(4, 2),
               TILE(2, 4), TILE(1, 8), TILE(16, 1), TILE(8, 2), TILE(4, 4), TILE(8, 4), TILE(4, 8),
               TILE(8, 8), TILE(4, 16), SPREAD(2, 1), SPREAD(4, 1)},
     .blocks = {{32, 4, 64, FOR_ALL},
                {8, 16, 64, FOR_ADJACENT},
                {16, 8, 64, FOR_LARGE},
                {32, 8, 2, FOR_ADJACENT},
                {128, 1, 16, FOR_TALL},
                {4, 32, 64, FOR_SQUARE},
                {2, 64, 4, FOR_FLAT}}},
};

// The same for kernels whose blocks must be kept.
static const Choices block_choices[] = {
    {.tiles = {TILE(1, 1), TILE(2, 1), TILE(4, 1), TILE(8, 1), SPREAD(2, 1), SPREAD(4, 1), SPREAD(8, 1),
               SPREAD(16, 1)},
     .turns = {4, 8}},
    {.tiles = {TILE(1, 1), TILE(2, 1), TILE(1, 2), TILE(4, 1), TILE(2, 2), TILE(1, 4), TILE(4, 2), TILE(2, 4),
               TILE(1, 8), TILE(4, 4), TILE(2, 8), TILE(4, 8), SPREAD(2, 1), SPREAD(4, 1), SPREAD(2, 2)},
     .turns = {4}},
};

typedef struct Enumerator {
    Arena *arena;
    const KernelAnalysis *analysis;
    bool has_rows, has_long_loops;
    const Choices *choices;
    PlanSpace plans;
} Enumerator;

// Leaves out an unrolling that would do nothing, and shrinks the block to the kernel's launch bounds.
static void plan_offer(Enumerator *enumerator, ImagePlan plan) {
    const KernelAnalysis *analysis = enumerator->analysis;
    uint32_t most_threads = ir_kernel_of(analysis->kernel)->max_threads;
    if (!analysis->features.has_loops) plan.unroll = 0;
    while (most_threads && plan.block[0] * plan.block[1] > most_threads) plan.block[plan.block[1] > 1] /= 2;
    vec_each (earlier, &enumerator->plans)
        if (plan_equals(earlier, &plan)) return;
    if (!plan_obstacle(enumerator->arena, analysis, &plan))
        vec_push(enumerator->arena, &enumerator->plans, plan);
}

static uint32_t tile_lanes(const TileChoice *tile) { return tile->x * tile->y; }

static uint32_t unroll_for(const TileChoice *tile, uint32_t copies, uint32_t least) {
    return copies / tile_lanes(tile) > least ? copies / tile_lanes(tile) : least;
}

// Only a loop repays a very large tile. A row of lanes that is wider than a merged load needs narrow
// elements, or a loop in which many rows reuse what it loads.
static bool tile_suits(const Enumerator *enumerator, const TileChoice *tile) {
    const Features *features = &enumerator->analysis->features;
    uint32_t widest = (enumerator->has_rows ? 1 : 2) * CHUNK_MAX_SIZE / WORD_BYTES;
    return (tile_lanes(tile) <= MANY_LANES || features->has_loops) &&
           (tile->x <= widest || features->narrowest < WORD_BYTES ||
            (features->has_loops && tile->y >= FEW_LANES));
}

static bool block_suits(const Enumerator *enumerator, const BlockChoice *block, const TileChoice *tile) {
    if (tile_lanes(tile) > block->most_lanes) return false;
    switch (block->tiles) {
    case FOR_ADJACENT: return !tile->spreads;
    case FOR_TALL: return tile->y >= FEW_LANES;
    case FOR_LARGE: return tile_lanes(tile) >= MANY_LANES && enumerator->analysis->features.has_loops;
    case FOR_SQUARE: return tile->x == tile->y;
    case FOR_FLAT: return tile->y == 1 && !tile->spreads;
    default: return true;
    }
}

// The largest power of two that fits. Only a single counter is sure to stay small in other launches.
static uint32_t window_choose(const Features *features) {
    uint32_t bytes = 0, window = 1;
    vec_each (reduction, &features->reductions) bytes += reduction->count == 1 ? 0 : reduction->size;
    while (bytes && 2 * window * bytes <= USUAL_PRIVATE_BYTES) window *= 2;
    return window;
}

// Each block clears and flushes its windows, so blocks are large and few.
static void private_plans_offer(Enumerator *enumerator, const TileChoice *tile, ImagePlan plan) {
    const Features *features = &enumerator->analysis->features;
    if (!features->reductions.count || tile_lanes(tile) >= MANY_LANES) return;
    plan.privatize = window_choose(features);
    plan.unroll = unroll_for(tile, LIGHT_UNROLL, LEAST_UNROLL);
    for (uint32_t threads = IMAGE_MAX_BLOCK_THREADS; threads >= IMAGE_MAX_BLOCK_THREADS / 4; threads /= 2) {
        plan.block[0] = enumerator->has_rows ? 2 * HALF_WARP : threads;
        plan.block[1] = threads / plan.block[0];
        plan_offer(enumerator, plan);
    }
}

static void thread_plans_offer(Enumerator *enumerator, const TileChoice *tile, ImagePlan plan) {
    if (!tile_suits(enumerator, tile)) return;
    private_plans_offer(enumerator, tile, plan);
    const BlockChoice *first = enumerator->choices->blocks;
    for (const BlockChoice *block = first; block->x; block++) {
        if (!block_suits(enumerator, block, tile)) continue;
        plan.block[0] = block->x;
        plan.block[1] = block->y;
        // The assembler unrolls a single lane's loop further only while it is short.
        plan.unroll = unroll_for(tile, tile_lanes(tile) > 1 ? LIGHT_UNROLL : LIGHT_UNROLL / 2, LEAST_UNROLL);
        plan_offer(enumerator, plan);
        // Deep unrolling takes many registers, as a large tile does.
        plan.unroll = unroll_for(tile, DEEP_UNROLL, 2 * LEAST_UNROLL);
        if (enumerator->has_long_loops && tile_lanes(tile) <= MANY_LANES &&
            (block == first || (tile_lanes(tile) == MANY_LANES && block->tiles == FOR_ADJACENT)))
            plan_offer(enumerator, plan);
    }
}

static void block_plans_offer(Enumerator *enumerator, const TileChoice *tile, ImagePlan plan) {
    const KernelAnalysis *analysis = enumerator->analysis;
    const uint32_t *block = analysis->kernel->block_size, *grid = analysis->kernel->grid_size;
    uint32_t lanes = tile_lanes(tile);
    if (lanes > 1 && block[0] * block[1] * block[2] < lanes * HALF_WARP) return;
    plan.unroll = lanes < FEW_LANES ? 2 * LEAST_UNROLL : LEAST_UNROLL;
    if (lanes > 1) plan_offer(enumerator, plan);
    Wide blocks = (Wide)grid[0] * grid[1] * grid[2];
    for (const uint32_t *turns = enumerator->choices->turns; *turns; turns++) {
        plan.blocks_in_turn = *turns;
        if (grid[0] >= *turns && blocks >= (Wide)*turns * LEAST_BLOCKS_PER_PROCESSOR * analysis->processors)
            plan_offer(enumerator, plan);
    }
}

PlanSpace plan_space(Arena *arena, const KernelAnalysis *analysis) {
    const Box *launch = &analysis->interior.whole;
    bool needs_blocks = analysis->legality.needs_blocks;
    Enumerator enumerator = {
        arena, analysis,
        .has_rows = (needs_blocks ? analysis->kernel->block_size[1] : box_length(launch, 1)) > 1};
    enumerator.choices = &(needs_blocks ? block_choices : thread_choices)[enumerator.has_rows];
    vec_each (block, &analysis->features.interior.blocks)
        enumerator.has_long_loops |= block->trips && !loop_unrolls_whole(block, LEAST_UNROLL);
    plan_offer(&enumerator, (ImagePlan){.unroll = 0});
    plan_offer(&enumerator, (ImagePlan){.unroll = LIGHT_UNROLL / 2});
    if (enumerator.has_long_loops) plan_offer(&enumerator, (ImagePlan){.unroll = DEEP_UNROLL / 2});
    if (!machine_is_cpu(&analysis->machine)) { // a core has no threads to spare
        plan_offer(&enumerator,
                   (ImagePlan){.tile = {1, 1}, .unroll = LIGHT_UNROLL / 2, .stage = DEEP_UNROLL});
        plan_offer(&enumerator,
                   (ImagePlan){.tile = {1, 1}, .unroll = LIGHT_UNROLL / 2, .stage = LIGHT_UNROLL});
    }
    for (const TileChoice *tile = enumerator.choices->tiles; tile->x; tile++) {
        ImagePlan plan = {.tile = {tile->x, tile->y}, .spreads = tile->spreads};
        (needs_blocks ? block_plans_offer : thread_plans_offer)(&enumerator, tile, plan);
    }
    return enumerator.plans;
}
