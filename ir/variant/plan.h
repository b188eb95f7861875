// Whether a plan is legal for one kernel and launch. Plans come from files that users edit, so the
// dispatchers may assume of a plan only what is checked here.
#pragma once

#include "image/plan.h"
#include "ir/variant/cost/machine.h"
#include "ir/variant/features.h"

// All that is known of a specialized kernel, for ranking plans and for carrying one out.
typedef struct KernelAnalysis {
    const IrFunction *kernel;
    Legality legality;
    Interior interior;
    Features features;
    Machine machine;
    uint32_t processors;
} KernelAnalysis;

// Why the plan cannot be carried out, or NULL.
const char *plan_obstacle(Arena *arena, const KernelAnalysis *analysis, const ImagePlan *plan);
