// The ways to run a specialized kernel, among which the tuner chooses.
#pragma once

#include "ir/variant/features.h"

typedef struct Plan {
    uint32_t tile[2]; // zeros: the launch keeps its shape, with one logical thread to a hardware one
    bool spreads;    // the lanes along x lie far apart, so that neighbouring hardware threads read neighbours
    uint32_t unroll; // 0 leaves loops to LLVM
    uint32_t width;  // the wanted width of a hardware block, for a kernel that is free of its blocks
    uint32_t threads; // and its wanted size
    uint32_t blocks;  // for any other kernel: how many logical blocks a hardware one runs in turn
} Plan;

// What plans are chosen from, and carried out on.
typedef struct KernelAnalysis {
    const IrFunction *kernel;
    Legality legality;
    Interior interior;
    Features features;
    uint32_t processors;
} KernelAnalysis;

typedef Vec(Plan) Plans;

// The most promising come first. There is always one.
Plans plans_list(Arena *arena, const KernelAnalysis *analysis);
const char *plan_title(Arena *arena, const Plan *plan);
