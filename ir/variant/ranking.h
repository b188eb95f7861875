// Which plans are worth a trial. This decides only what the tuner tries: a plan is built the same whether it
// is ranked or not.
#pragma once

#include "ir/variant/plan.h"

enum { MOST_PLANS = 8 };

typedef struct RankedPlan {
    ImagePlan plan;
    double predicted; // its time as a share of the general variant's
} RankedPlan;

typedef Vec(RankedPlan) Plans;

// From one to MOST_PLANS legal plans, the most promising first.
Plans plans_rank(Arena *arena, const KernelAnalysis *analysis);
