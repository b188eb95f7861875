// The cost model: predicts a plan's time from a kernel's features and a machine model, with no compile.
// traffic.c counts what one access asks of memory, demand.c sums a warp's whole life, and launch.c lets the
// warps share the device.
//
// Each `static const double` in this folder is fitted to the times of a wide space of plans for many kernels
// on sm_90 (docs/performance.md). They are effective values: each also makes up for what the model leaves
// out, so it need not equal what a microbenchmark would find. Times are in cycles.
#pragma once

#include "image/plan.h"
#include "ir/variant/cost/featurization.h"
#include "ir/variant/cost/machine.h"

typedef struct Cost {
    double cycles; // of the whole launch; infinite if the hardware has no room for it
    double code;   // how long the variant takes to compile, in instructions of straight code
} Cost;

// The plan must be legal.
Cost plan_cost(const Features *features, const Machine *machine, const ImagePlan *plan);
double general_cycles(const Features *features, const Machine *machine);

// Whether unrolling the block's loop by `factor` leaves one so short that it is then unrolled whole.
bool loop_unrolls_whole(const BlockFeatures *block, double factor);
