// Every pass, in the order in which it runs. The passes do only what LLVM cannot: it sees a check as a
// branch, and knows nothing of launches. RUN gives whether a pass changed anything; REPEAT runs it, and then
// its body, for as long as it does. The passes_ clean-ups are in ir/passes/cleanup.c.
#include "ir/pipeline/pipeline.h"

#include "ir/clone.h"
#include "ir/passes/symbolic/domain.h"

// In instructions. A longer kernel gains too little for a second analysis.
enum { SYMBOLIC_SIZE_LIMIT = 20000 };

void pipeline_prepare(Pass *pass) {
    while (RUN(pass, inline) && pass->function->kernel >= 0) continue; // a kernel takes in long chains too
    RUN(pass, limits);
    RUN(pass, sroa);
    passes_clean(pass);
    REPEAT(pass, sroa, 3) passes_clean(pass); // promoting a pointer may free what it points to
    if (pass->function->kernel >= 0) RUN(pass, barrier_warnings);
}

void pipeline_overflow(Pass *pass) {
    if (RUN(pass, widen)) passes_clean(pass);
    RUN(pass, no_wrap);
}

void pipeline_lower(Pass *pass) {
    RUN(pass, shared_layout);
    if (pass->options->optimize) {
        RUN(pass, header_licm);
        if (RUN(pass, defer_checks)) RUN(pass, sroa);
        passes_simplify_ranges(pass);
        if (RUN(pass, launch_preconditions)) passes_clean(pass);
        REPEAT(pass, hoist_checks, 4) passes_simplify_ranges(pass);
    }
    RUN(pass, insert_polls);
    RUN(pass, limit_growth);
    pass->function->effects = ir_function_effects(pass->function);
}

void pipeline_general(Pass *pass, bool for_small_launches) {
    RUN(pass, export_extents);
    RUN(pass, fold_geometry);
    if (for_small_launches) RUN(pass, header_licm);
    if (for_small_launches) RUN(pass, assume_small);
    pipeline_lower(pass);
    if (!pass->options->optimize) return;
    if (RUN(pass, version_loops)) passes_simplify_ranges(pass);
    if (ir_kernel_of(pass->function)->assumes_small) {
        if (RUN(pass, narrow)) passes_simplify_ranges(pass);
        if (RUN(pass, small_offsets)) passes_clean(pass);
    }
    if (RUN(pass, strip_mine)) passes_clean(pass);
    if (RUN(pass, merge_branches)) RUN(pass, simplify_cfg);
    RUN(pass, aliasing);
    pass->merges_only_vectors = true;
    RUN(pass, merge_loads);
    RUN(pass, merge_stores);
}

static void pipeline_specialize(Pass *pass) {
    RUN(pass, specialize);
    RUN(pass, fold_geometry);
    passes_clean(pass);
    RUN(pass, global_index);
    pipeline_lower(pass);
    REPEAT(pass, promote_scalars, 3) passes_after_promotion(pass);
}

// Dispatch and coarsening. Returns false if the tile turns out not to be legal.
static bool pipeline_tile(Pass *pass, Variant *variant) {
    passes_transform_loops(&variant->interior);
    if (!variant_tile(variant, pass)) return false;
    RUN(pass, add_producers);
    RUN(pass, fold_geometry);
    return true;
}

static bool pipeline_finish(Pass *pass, const Variant *variant) {
    if (!variant->plan.tile[0] && variant->plan.unroll) passes_transform_loops(pass);
    passes_simplify_ranges(pass);
    if (pass->domain) pass->domain->is_closed = true;
    if (RUN(pass, narrow)) passes_clean(pass);
    if (RUN(pass, realign_loads)) passes_clean(pass);
    if (RUN(pass, merge_loads)) passes_clean(pass);
    RUN(pass, merge_stores);
    pass->privatize = variant->plan.privatize;
    if (RUN(pass, privatize_atomics)) RUN(pass, fold_geometry);
    RUN(pass, reassociate_addresses);
    passes_simplify_ranges(pass);
    if (RUN(pass, reciprocals)) passes_clean(pass);
    RUN(pass, aliasing);
    return variant_describe(variant, pass);
}

static bool pipeline_symbolic(Pass *pass, Variant variant) {
    RUN(pass, fuse_indices);
    RUN(pass, expand_elements);
    passes_clean(pass);
    RUN(pass, header_licm);
    variant_begin_symbolic(&variant, pass);
    pipeline_specialize(pass);
    return variant_decide_interior(&variant, pass) &&
           (!variant.plan.tile[0] || pipeline_tile(pass, &variant)) && pipeline_finish(pass, &variant);
}

void pipeline_tuned(Pass *pass, Variant *variant) {
    RUN(pass, export_extents);
    Pass symbolic = *pass;
    bool may_be_symbolic = ir_instruction_count(pass->function) <= SYMBOLIC_SIZE_LIMIT;
    if (may_be_symbolic) symbolic.function = clone_function(pass->scratch, pass->function);
    pass->facts = variant_exact_facts(variant, pass->function->module->arena);
    pipeline_specialize(pass);
    if (!variant_plan(variant, pass)) return; // legality, interior, features, then the plan
    if (may_be_symbolic && variant_wants_symbolic(variant)) {
        ImageKernel *described = ir_kernel_of(pass->function), before = *described;
        vec_detach(pass->function->module->arena, &described->slots);
        if (pipeline_symbolic(&symbolic, *variant)) {
            pass->function = symbolic.function;
            return;
        }
        *described = before;
    }
    variant->plan.any_size = false;
    if (variant->plan.tile[0] && !pipeline_tile(pass, variant)) variant_drop_tile(variant, pass);
    pipeline_finish(pass, variant);
}
