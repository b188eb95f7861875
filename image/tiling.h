// How a plan's tiles are laid over one launch. The compiler works this out for an exact variant, and the
// runtime for each launch of one that takes any size. ir/variant/dispatch.h has the code that follows it.
#pragma once

#include "image/interval.h"
#include "image/plan.h"

// The numbers that there are for each axis. Manifests store their order.
typedef enum TilingNumber {
    TILING_BLOCK, // as the kernel sees them: blockDim, gridDim and globalDim
    TILING_GRID,
    TILING_THREADS,
    // The positions of the interior's tiles, or of its blocks where those are kept, run from first to before
    // end. The tile at p has its threads at `p * scale + lane * step`.
    TILING_FIRST,
    TILING_END,
    TILING_STEP,
    TILING_BLOCKS,        // the hardware blocks that the positions take
    TILING_BORDER_BLOCKS, // only along x: the hardware blocks for the threads that no tile covers
    TILING_NUMBER_COUNT
} TilingNumber;

typedef struct Tiling {
    int64_t numbers[3][TILING_NUMBER_COUNT];
    uint32_t grid[3], block[3]; // the hardware's
} Tiling;

// Manifests store these too.
typedef enum TilingLayout {
    // For a kernel whose threads may be grouped in any way. The hardware grid has one dimension, and the
    // borders' blocks come first.
    TILING_OF_THREADS,
    TILING_OF_BLOCKS, // for a kernel whose blocks must be kept; its grid is kept too
    // The same, in a grid of one dimension. The borders' blocks are the slowest, so they start first.
    TILING_OF_BLOCKS_BORDERS_FIRST,
} TilingLayout;

static inline int64_t tiling_lanes(const ImagePlan *plan, int axis) {
    return axis < 2 ? plan->tile[axis] : 1;
}

static inline int64_t tiling_positions(const Tiling *tiling, int axis) {
    return tiling->numbers[axis][TILING_END] - tiling->numbers[axis][TILING_FIRST];
}

static inline int64_t tiling_scale(const ImagePlan *plan, int axis) {
    return axis == 2 || (axis == 0 && plan->spreads) ? 1 : plan->tile[axis];
}

// The hardware blocks that it takes to give each tile, and each thread of the borders, a hardware thread of
// its own. A plan that privatizes may have fewer, which run these in turn.
static inline int64_t tiling_thread_blocks(const Tiling *tiling) {
    int64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++) blocks *= tiling->numbers[axis][TILING_BLOCKS];
    return tiling->numbers[0][TILING_BORDER_BLOCKS] + blocks;
}

// The launch as it is, which suits a plan with no tile.
Tiling tiling_start(const uint32_t grid[3], const uint32_t block[3]);

// Returns false if the interior has no room for a tile, or the hardware none for the grid.
bool tiling_plan(Tiling *tiling, TilingLayout layout, const ImagePlan *plan, const Box *interior,
                 uint32_t processors);
