// The plans among which the cost model chooses.
#pragma once

#include "ir/variant/plan.h"

typedef Vec(ImagePlan) PlanSpace;

// All are legal and differ. The first is the one that only specializes.
PlanSpace plan_space(Arena *arena, const KernelAnalysis *analysis);
