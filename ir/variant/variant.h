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
    Pass interior; // for running passes on the interior's body, with the plan's number of lanes
} Variant;

// Analyses the specialized kernel and finds the plan. Returns false, with the pass's error set, if there is
// no such plan or an earlier pass failed.
bool variant_plan(Variant *variant, Pass *pass);

// Replaces the kernel with one that runs tiles. Returns false if the plan has no tile, or the tile turns out
// not to be legal. In the second case a `wanted` plan is refused, while a ranked candidate, which must always
// compile, keeps only its unrolling.
bool variant_tile(Variant *variant, Pass *pass);

// Records the finished variant in the manifest, with its explanation.
void variant_describe(const Variant *variant, const Pass *pass);
