// The ways to run a specialized kernel, among which the tuner chooses.
#pragma once

#include "ir/analysis/ranges.h"

typedef struct Plan {
    uint32_t tile[2]; // zeros: the launch keeps its shape, with one logical thread to a hardware one
    bool spreads;    // the lanes along x lie far apart, so that neighbouring hardware threads read neighbours
    uint32_t unroll; // 0 leaves loops to LLVM
    uint32_t width;  // the wanted width of a hardware block, for a kernel that is free of its blocks
    uint32_t threads; // and its wanted size
    uint32_t blocks;  // for any other kernel: how many logical blocks a hardware one runs in turn
} Plan;

// What the plans are chosen from.
typedef struct Survey {
    const IrFunction *kernel;
    Box whole, interior; // where threads run, and where their comparisons with the borders all come out alike
    bool needs_blocks;   // it has barriers or shared memory, so a hardware block must be a logical one
    const char *obstacle; // why no tile is legal, or NULL
    double work;          // the instructions that a thread runs, roughly
    uint32_t narrowest;   // the size of the smallest element that it loads or stores
    uint32_t size;        // in instructions
    bool has_loops;
    bool is_parted[2]; // by axis: neighbouring threads would do most of their work apart
    uint32_t processors;
} Survey;

typedef Vec(Plan) Plans;

// The most promising come first. There is always one.
Plans plans_list(Arena *arena, const Survey *survey);
const char *plan_title(Arena *arena, const Plan *plan);

static inline Wide box_length(const Box *box, int axis) {
    return box->axes[axis].high - box->axes[axis].low + 1;
}
static inline Wide box_volume(const Box *box) {
    return box_length(box, 0) * box_length(box, 1) * box_length(box, 2);
}
