// The steps of a tuned variant's pipeline (ir/pipeline/pipeline.c) that depend on its plan.
//
// An *exact* variant is built for one launch, whose sizes are constants. A *symbolic* one keeps some as
// run-time values, and serves every launch in its domain (image/domain.h). Plans are ranked for both on the
// exact kernel.
#pragma once

#include "ir/variant/ranking.h"

typedef struct Variant {
    const ImageFacts *example;
    const ImagePlan *wanted; // or NULL, for the plan that is ranked as `candidate`
    uint32_t candidate;
    const char *refusal; // why `wanted` is not legal
    KernelAnalysis analysis;
    Plans ranked;
    ImagePlan plan;
    Pass interior; // for running passes on the interior's body, with the plan's number of lanes
} Variant;

// The example's facts, with all that varies taken for known.
const ImageFacts *variant_exact_facts(const Variant *variant, Arena *arena);

// Analyses the exact kernel and finds the plan. Returns false, with the pass's error set, if there is no such
// plan or an earlier pass failed.
bool variant_plan(Variant *variant, Pass *pass);

bool variant_wants_symbolic(const Variant *variant);

// Gives the pass, whose function is not yet specialized, its domain and the facts to assume.
void variant_begin_symbolic(const Variant *variant, Pass *pass);

// Finds the symbolic kernel's interior. Returns false if the kernel cannot take the plan.
bool variant_decide_interior(Variant *variant, Pass *pass);

// Replaces the kernel with one that runs tiles. Returns false if the tile turns out not to be legal.
bool variant_tile(Variant *variant, Pass *pass);

// After that has failed for an exact variant. A `wanted` plan is refused, while a ranked candidate, which
// must always compile, keeps only its unrolling.
void variant_drop_tile(Variant *variant, Pass *pass);

// Records the finished variant in the manifest, with its explanation. Returns false if it is symbolic, and
// its domain is too large or leaves out the example.
bool variant_describe(const Variant *variant, const Pass *pass);
