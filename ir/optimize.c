// The pipelines that every compile runs. They do only what LLVM cannot: it sees a check as a branch, and
// knows nothing of launches.
#include "ir/analysis/calls.h"
#include "ir/clone.h"
#include "ir/pipeline.h"
#include "ir/verify.h"
#include "support/set.h"

#include <string.h>

enum { LOCALS_ROUNDS = 3, HOIST_ROUNDS = 4 };

typedef struct Entry {
    Pass pass;
    IrModule *module;
    void (*work)(Pass *pass, IrModule *module, void *context);
    void *context;
} Entry;

static void entry_work(void *context) {
    Entry *entry = context;
    entry->work(&entry->pass, entry->module, entry->context);
}

const char *pipeline_enter(IrModule *module, const IrPassOptions *options,
                           void (*work)(Pass *pass, IrModule *module, void *context), void *context) {
    Arena scratch = {.budget = module->arena->budget};
    const char *error = NULL;
    Entry entry = {
        {.scratch = &scratch, .options = options, .error = &error, .lanes = 1}, module, work, context};
    bool had_memory = arena_try(entry_work, &entry);
    arena_free(&scratch);
    if (!had_memory) arena_exhausted();
    if (error) return error;
    ir_summarize(module);
    ir_drop_unused(module);
    return options->verify ? ir_verify(module) : NULL;
}

static void function_prepare(Pass *pass) {
    // A kernel also takes in the calls that a long chain of helpers left to it.
    while (RUN(pass, inline) && pass->function->kernel >= 0) continue;
    RUN(pass, limits);
    RUN(pass, sroa);
    passes_clean(pass);
    // Promoting a pointer may show that what it points to can be promoted too.
    for (int round = 0; round < LOCALS_ROUNDS && RUN(pass, sroa); round++) passes_clean(pass);
    if (pass->function->kernel >= 0) RUN(pass, barrier_warnings);
}

static void module_prepare(Pass *pass, IrModule *module, void *context) {
    (void)context;
    vec_each (function, &module->functions) ir_tidy(*function);
    if (pass->options->verify && (*pass->error = ir_verify(module))) return;
    ir_summarize(module);
    ir_drop_unused(module);
    vec_each (function, &module->functions) {
        pass->function = *function;
        function_prepare(pass);
    }
    ir_drop_unused(module);
    vec_each (function, &module->functions) { // only now: a helper's arithmetic may index its caller's tensor
        pass->function = *function;
        if (RUN(pass, widen)) passes_clean(pass);
        RUN(pass, no_wrap);
    }
}

const char *ir_prepare(IrModule *module, const IrPassOptions *options) {
    return pipeline_enter(module, options, module_prepare, NULL);
}

void pipeline_hoist(Pass *pass) {
    for (int round = 0; round < HOIST_ROUNDS && RUN(pass, hoist_checks); round++)
        passes_simplify_ranges(pass);
}

void pipeline_settle(Pass *pass) {
    RUN(pass, shared_layout);
    if (pass->options->optimize) {
        RUN(pass, header_licm);
        if (RUN(pass, defer_checks)) RUN(pass, sroa);
        passes_simplify_ranges(pass);
        if (RUN(pass, launch_preconditions)) passes_clean(pass);
        pipeline_hoist(pass);
    }
    RUN(pass, polls);
    RUN(pass, growth);
    pass->function->effects = ir_function_effects(pass->function);
}

static void needs_survey(Arena *arena, const IrFunction *function, ImageKernel *kernel, Map *visited) {
    if (!set_add(arena, visited, function)) return;
    ir_each_instruction (value, function) {
        if (value->op == IR_CALL) needs_survey(arena, value->as.callee, kernel, visited);
        kernel->polls |= value->op == IR_POLL;
        kernel->prints |= value->op == IR_PRINTF;
        kernel->waits_on_grid |= value->op == IR_BUILTIN && value->as.builtin == BUILTIN_SYNC_GRID;
        kernel->needs_fibers |= value->op == IR_POLL || ir_effects(value) & IR_CONVERGENT;
    }
}

void pipeline_describe(const IrFunction *kernel) {
    Map visited = {0};
    needs_survey(kernel->module->arena, kernel, ir_kernel_of(kernel), &visited);
}

// Brings a checked kernel with long indices level with an unchecked one that uses ints.
static void general_polish(Pass *pass) {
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

static void kernel_finish(Pass *pass) {
    IrFunction *kernel = pass->function;
    memcpy(kernel->block_size, ir_kernel_of(kernel)->block, sizeof kernel->block_size);
    RUN(pass, extents);
    RUN(pass, geometry);
    if (pass->options->optimize &&
        (kernel->is_version32 || pass->options->launches == IMAGE_SMALL_LAUNCHES)) {
        RUN(pass, header_licm);
        RUN(pass, assume_small);
    }
    pipeline_settle(pass);
    if (pass->options->optimize) general_polish(pass);
    Text explanation = {.arena = kernel->module->arena};
    explain_checks(pass->scratch, &explanation, kernel);
    ir_kernel_of(kernel)->explanation = explanation.data;
    pipeline_describe(kernel);
}

static void version32_add(Pass *pass, const IrFunction *function) {
    Arena *arena = function->module->arena;
    ImageKernel *kernel = ir_kernel_of(function);
    if (kernel->slots.count == kernel->parameters.count) return; // no extents, so nothing to assume
    ImageKernel *version32 = kernel->version32 = arena_copy(arena, kernel, sizeof *kernel);
    version32->version32 = NULL;
    vec_detach(arena, &version32->parameters);
    vec_detach(arena, &version32->slots);
    vec_detach(arena, &version32->expressions);
    IrFunction *copy = clone_function(pass->scratch, function);
    copy->name = arena_format(arena, "kcc_small_%s", function->name);
    copy->is_version32 = true;
    vec_push(arena, &function->module->functions, copy);
}

static void module_finish(Pass *pass, IrModule *module, void *context) {
    (void)context;
    if (pass->options->optimize && pass->options->launches == IMAGE_BOTH_LAUNCHES)
        for (uint32_t i = 0, count = module->functions.count; i < count; i++)
            if (module->functions.items[i]->kernel >= 0) version32_add(pass, module->functions.items[i]);
    vec_each (function, &module->functions) {
        pass->function = *function;
        ((*function)->kernel < 0 ? pipeline_settle : kernel_finish)(pass);
    }
}

const char *ir_finish(IrModule *module, const IrPassOptions *options) {
    return pipeline_enter(module, options, module_finish, NULL);
}
