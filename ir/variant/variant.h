// The steps of a tuned variant's pipeline (ir/pipeline/pipeline.c) that depend on its plan.
#pragma once

#include "ir/variant/ranking.h"

typedef struct Variant {
    const ImagePlan *wanted; // or NULL, for the plan that is ranked as `candidate`
    uint32_t candidate;
    const char *refusal; // why `wanted` is not legal
    KernelAnalysis analysis;
    Plans ranked;
    ImagePlan plan;
    Pass interior; // for running passes on the interior's body, as a tile will share it
} Variant;

// Analyses the specialized kernel and finds the plan. Returns false if the pass has failed, or now does.
bool variant_plan(Variant *variant, Pass *pass);

// Puts in the kernel's place one that runs tiles. Returns false if the plan has none, or they turn out not to
// be legal. A wanted plan is then refused; a candidate, which must always exist, keeps only its unrolling.
bool variant_tile(Variant *variant, Pass *pass);

// Records the finished variant in the manifest, with its explanation.
void variant_describe(const Variant *variant, const Pass *pass);
