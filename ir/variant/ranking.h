// Which plans are worth a trial. This decides only what the tuner tries: a plan is built the same whether it
// is ranked or not.
#pragma once

#include "ir/variant/plan.h"

typedef struct RankedPlan {
    ImagePlan plan;
    double predicted; // its time as a share of the general variant's, or 0 if that is unknown
} RankedPlan;

typedef Vec(RankedPlan) Plans;

// Legal plans, the most promising first. There is always one.
Plans plans_rank(Arena *arena, const KernelAnalysis *analysis);
