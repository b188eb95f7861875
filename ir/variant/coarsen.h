// Thread coarsening: one hardware thread runs a tile of logical threads, its lanes, in step. An instruction
// is copied once for each value that it takes across the tile, so what is uniform over a row or the whole
// tile is done once. Where lanes may diverge, each runs that region in turn.
//
// It needs a body that is legal (legality.h), and divergent regions that have one entry, one exit and no
// barrier.
//
// Each lane runs its own instructions in their order, and all lanes reach a barrier before any passes it.
// Between barriers logical threads are unordered, so any such interleaving is one that the kernel allows.
// Lanes that load from one address would get one value, and those that store one value to one address have
// the effect of one store, or else the kernel has a race; atomics and locals are never shared. A check
// carries its lane's index, so a fault names the logical thread, and is that thread's first fault.
#pragma once

#include "ir/analysis/uniformity.h"
#include "ir/build.h"

// A logical thread's place in the launch that the caller asked for.
typedef struct Lane {
    IrValue *thread[3], *block[3], *global[3];
} Lane;

typedef struct Tile {
    uint32_t size[2];
    Axes block_axes;                        // the axes along which its lanes may lie in different blocks
    Lane *lanes;                            // row by row
    IrValue *grid_size[3], *global_size[3]; // gridDim and globalDim, as the lanes see them
    // Where to go if the lanes disagree on a branch that is assumed uniform (uniform_branches.h).
    IrBlock *fallback;
} Tile;

static inline UniformityQuery tile_query(const Tile *tile) {
    Axes axes = (Axes)((tile->size[0] > 1) | (tile->size[1] > 1) << 1);
    return (UniformityQuery){.axes = axes, .block_axes = tile->block_axes & axes, .self_contained = true};
}

// Why no tile along these axes can run a body that is otherwise legal (legality.h), or NULL.
const char *coarsen_obstacle(Arena *scratch, IrFunction *body, Axes axes, Axes block_axes);

// Emits `body` for all lanes, and leaves `body` unfit for further use. The builder's function has the same
// parameters. Returns false, and emits nothing, if there is an obstacle.
bool coarsen(Arena *scratch, IrBuilder *builder, IrFunction *body, const Tile *tile);
