// The passes. Each takes a tidy function (ir/edit.h), leaves it tidy, and returns whether it changed it.
// pass_NAME is in NAME.c; a file with a header of its own is a helper that passes share.
#pragma once

#include "image/facts.h"
#include "ir/analysis/ranges.h"
#include "ir/edit.h"
#include "ir/passes/options.h"
#include "support/limits.h"

typedef struct Domain Domain;
typedef struct Staging Staging;

typedef struct Pass {
    Arena *scratch; // emptied after each pass
    IrFunction *function;
    const IrPassOptions *options;
    const char **error;      // the first error, from a limit or the verifier; no pass runs once it is set
    const ImageFacts *facts; // that a tuned variant assumes
    Domain *domain;          // of a symbolic variant (ir/passes/symbolic/domain.h), or NULL
    const Box *box;          // if set, the function only runs for these threads
    uint32_t lanes;          // how many logical threads will share the code, for the budget of unrolling
    uint32_t unroll;         // the factor for loops that are too long to unroll fully
    uint32_t privatize;      // as in ImagePlan
    Staging *staging;        // of a plan that stages (ir/passes/loops/staging.h), or NULL
    // Merge only the vectors that the source copies whole; the general variant leaves the rest to libNVVM.
    bool merges_only_vectors;
    uint32_t size, growth; // of the functions so far, against LIMIT_MODULE and LIMIT_MODULE_GROWTH
} Pass;

// Calls `work` with a pass that has scratch memory and no function yet. Returns its error.
const char *pass_manager_run(IrModule *module, const IrPassOptions *options,
                             void (*work)(Pass *pass, IrModule *module, void *context), void *context);

// Runs a pass, then traces and verifies as the options ask.
bool pass_run(Pass *pass, bool (*body)(Pass *pass), const char *name);
#define RUN(pass, name) pass_run(pass, pass_##name, #name)
#define REPEAT(pass, name, most) for (int round = 0; round < (most) && RUN(pass, name); round++)

// Folds, removes dead code and tidies control flow, until little is left to gain.
void passes_clean(Pass *pass);
// Like passes_clean, and also applies what the range analysis proves.
void passes_simplify_ranges(Pass *pass);
// Like passes_simplify_ranges, with SROA for the locals that promotion adds or unrolling exposes.
void passes_after_promotion(Pass *pass);
void passes_after_unrolling(Pass *pass);
// Splits and unrolls a variant's loops: those of the interior before it is tiled, or else of the whole
// kernel.
void passes_transform_loops(Pass *pass);

static inline void pass_report(const Pass *pass, IrFinding finding, IrPosition position, IrPosition related) {
    if (pass->options->report && !pass->function->is_version32)
        pass->options->report(pass->options->context, finding, position, related);
}

static inline void pass_refuse(const Pass *pass, const char *limit, IrPosition position) {
    *pass->error = limit;
    pass_report(pass, IR_FINDING_OVER_LIMIT, position, (IrPosition){0});
}

// scalar/
bool pass_dead_code(Pass *pass);
bool pass_inline(Pass *pass);
bool pass_limit_growth(Pass *pass);
bool pass_limits(Pass *pass);
bool pass_merge_branches(Pass *pass);
bool pass_narrow(Pass *pass);
bool pass_no_wrap(Pass *pass);
bool pass_propagate_ranges(Pass *pass);
bool pass_simplify(Pass *pass);
bool pass_simplify_cfg(Pass *pass);
bool pass_sroa(Pass *pass);
bool pass_widen(Pass *pass);

// loops/
bool pass_add_producers(Pass *pass);
bool pass_header_licm(Pass *pass);
bool pass_insert_polls(Pass *pass);
bool pass_split_loops(Pass *pass);
bool pass_split_ragged(Pass *pass);
bool pass_stage_loops(Pass *pass);
bool pass_strip_mine(Pass *pass);
bool pass_unroll_fully(Pass *pass);
bool pass_unroll_partly(Pass *pass);
bool pass_unroll_searches(Pass *pass);

// checks/
bool pass_defer_checks(Pass *pass);
bool pass_hoist_checks(Pass *pass);
bool pass_launch_preconditions(Pass *pass);
bool pass_version_loops(Pass *pass);

// memory/
bool pass_aliasing(Pass *pass);
bool pass_merge_loads(Pass *pass);
bool pass_merge_stores(Pass *pass);
bool pass_privatize_atomics(Pass *pass);
bool pass_promote_scalars(Pass *pass);
bool pass_realign_loads(Pass *pass);
bool pass_reassociate_addresses(Pass *pass);
bool pass_small_offsets(Pass *pass);

// kernel/
bool pass_assume_small(Pass *pass);
bool pass_barrier_warnings(Pass *pass);
bool pass_export_extents(Pass *pass);
bool pass_fold_geometry(Pass *pass);
bool pass_global_index(Pass *pass);
bool pass_shared_layout(Pass *pass);
bool pass_specialize(Pass *pass);

// symbolic/
bool pass_expand_elements(Pass *pass);
bool pass_fuse_indices(Pass *pass);
bool pass_reciprocals(Pass *pass);
bool pass_small_values(Pass *pass);
