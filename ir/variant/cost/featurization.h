// The features of a specialized kernel: what one logical thread does, as numbers that hold for any plan and
// any device. The cost model (cost.h) is a function of them, so they decide only speed.
#pragma once

#include "ir/analysis/reductions.h"
#include "ir/analysis/streams.h"

// A cache keeps lines, and fetches them a sector at a time.
enum { WORD_BYTES = 4, SECTOR_BYTES = 32, LINE_BYTES = 128 };

enum { BOTH_AXES = 3 }; // those of a tile

// An amount, split by the axes along which it differs between threads: none, x, y or both. A tile repeats
// each part only along its own axes.
typedef struct ByAxes {
    double along[BOTH_AXES + 1];
} ByAxes;

// The accesses of one group (accesses.h) that lie in one basic block, and so may merge.
typedef struct AccessFeatures {
    bool is_store, is_shared;
    uint32_t size;
    uint32_t alignment; // of the part of the address that moves with neither threads nor loops
    Offsets offsets;
    Offsets group_offsets;   // of the whole group, if this is its first block; caches reach across branches
    Repetition *repetitions; // as in AccessGroup
    uint32_t repetition_count;
    double span;
} AccessFeatures;

// Counts are for one run of a basic block.
typedef struct BlockFeatures {
    double frequency; // its runs in each thread, as if every branch were taken
    double width;     // how many threads along x of a launch's block can reach it
    Axes divergent;   // the axes along which the lanes of a tile run it one after another
    // Of the loop around it, if that can be unrolled; else zeros.
    uint32_t trips, loop_size;
    bool overlaps;         // the loads of the loop's next iteration need not wait for this one
    bool has_many_loads;   // so that the loop is not unrolled for any size
    ByAxes operations;     // in instructions, without those below and without `accesses`
    ByAxes doubles;        // on 64-bit floats
    ByAxes row_operations; // on the row `i / length` of a flat index, which neighbours along x mostly share
    ByAxes indexing;       // linear arithmetic on indices, and a loop's test, which unrolling mostly removes
    bool branches;         // inside its loop, or outside all loops
    uint32_t barriers;
    uint32_t atomics; // on device memory
    // The longest chains of dependences: of loads from device memory, of other loads, and of instructions.
    double far_loads, near_loads, chain;
    Vec(AccessFeatures) accesses;
    Streams streams; // among its loads; the instructions are a copy's
} BlockFeatures;

typedef struct BodyFeatures {
    Vec(BlockFeatures) blocks;
    ByAxes live; // the most words that are live at once, without indices
} BodyFeatures;

// Of a Reduction (ir/analysis/reductions.h).
typedef struct ReductionFeatures {
    uint32_t size;
    int64_t count;
    double share; // of the kernel's atomics on device memory, as they stand in its code
} ReductionFeatures;

typedef struct Features {
    uint32_t grid[3], block[3]; // the launch's
    Box inside;                 // the threads of the interior
    Box busy;                   // all threads but the surplus of the last blocks
    bool needs_blocks;          // as in Legality
    BodyFeatures whole;         // the kernel as it is, which the borders run
    BodyFeatures interior;      // the interior's body, with its short loops unrolled
    uint32_t size;              // of the interior's body as it is, in instructions
    uint32_t narrowest;         // the size of the smallest element that it loads or stores
    bool has_loops, has_streams;
    Vec(ReductionFeatures) reductions;
    double shared_bytes;
    double launch_footprint; // the distinct bytes of device memory that all threads touch
    double first_touches;    // the share of a block's footprint that no other block has brought to the cache
    // For one of the launch's blocks, in bytes of device memory: all that it loads and stores, the distinct
    // bytes among them, and the traffic that is not coalesced.
    double traffic, footprint, uncoalesced;
} Features;

// The shared memory that a plan takes to privatize `most` elements of each reduction.
static inline int64_t features_private_bytes(const Features *features, int64_t most) {
    int64_t bytes = 0;
    vec_each (reduction, &features->reductions)
        bytes += reduction->size * reduction_window(reduction->count, most);
    return bytes;
}
