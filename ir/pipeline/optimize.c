// Runs the pipelines (ir/pipeline/pipeline.c) over the functions of a module, callees first.
#include "ir/analysis/calls.h"
#include "ir/analysis/guards/guards.h"
#include "ir/analysis/mod_ref.h"
#include "ir/clone.h"
#include "ir/passes/describe.h"
#include "ir/pipeline/pipeline.h"
#include "ir/verify/verify.h"

#include <string.h>

static void functions_run(Pass *pass, IrModule *module, void (*pipeline)(Pass *pass)) {
    vec_each (function, &module->functions) {
        pass->function = *function;
        pipeline(pass);
    }
}

static void module_prepare(Pass *pass, IrModule *module, void *context) {
    (void)context;
    vec_each (function, &module->functions) ir_tidy(*function);
    if (pass->options->verify && (*pass->error = ir_verify(module))) return;
    ir_summarize(module);
    ir_drop_unused(module);
    functions_run(pass, module, pipeline_prepare);
    ir_drop_unused(module);
    functions_run(pass, module, pipeline_overflow);
}

const char *ir_prepare(IrModule *module, const IrPassOptions *options) {
    return pass_manager_run(module, options, module_prepare, NULL);
}

static void function_finish(Pass *pass) {
    IrFunction *function = pass->function;
    if (function->kernel < 0) {
        pipeline_lower(pass);
        return;
    }
    memcpy(function->block_size, ir_kernel_of(function)->block, sizeof function->block_size);
    pipeline_general(pass, pass->options->optimize &&
                               (function->is_version32 || pass->options->launches == IMAGE_SMALL_LAUNCHES));
    kernel_describe(pass->scratch, function, &(Text){.arena = function->module->arena});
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
    bool has_versions = pass->options->optimize && pass->options->launches == IMAGE_BOTH_LAUNCHES;
    mod_ref_analyze(pass->scratch, module);
    for (uint32_t i = 0, count = module->functions.count; i < count; i++) {
        IrFunction *function = module->functions.items[i];
        if (function->kernel < 0) continue;
        ir_kernel_of(function)->guards = guards_find(pass->scratch, function);
        if (has_versions) version32_add(pass, function);
        arena_free(pass->scratch);
    }
    functions_run(pass, module, function_finish);
}

const char *ir_finish(IrModule *module, const IrPassOptions *options) {
    return pass_manager_run(module, options, module_finish, NULL);
}

typedef struct Request {
    const char *symbol;
    Variant variant;
} Request;

// Drops the other kernels. The wanted one then comes last.
static IrFunction *kernel_isolate(IrModule *module, const char *symbol) {
    IrFunction *wanted = NULL;
    uint32_t kept = 0;
    vec_each (function, &module->functions) {
        if ((*function)->kernel < 0)
            module->functions.items[kept++] = *function;
        else if (strcmp(ir_kernel_of(*function)->symbol, symbol) == 0)
            wanted = *function;
    }
    if (wanted) module->functions.items[kept++] = wanted;
    module->functions.count = kept;
    ir_drop_unused(module);
    return wanted;
}

static void module_finish_variant(Pass *pass, IrModule *module, void *context) {
    Request *request = context;
    IrFunction *kernel = kernel_isolate(module, request->symbol);
    if (!kernel || kernel->parameters.count != request->variant.example->slot_count) {
        *pass->error = ir_no_such_variant;
        return;
    }
    mod_ref_analyze(pass->scratch, module);
    vec_each (function, &module->functions) {
        pass->function = *function;
        if (*function != kernel) pipeline_lower(pass);
    }
    pipeline_tuned(pass, &request->variant);
    vec_last(&module->functions) = pass->function;
}

const char *ir_finish_variant(IrModule *module, const IrPassOptions *options, const char *symbol,
                              const ImageFacts *facts, const ImagePlan *plan, const char **refusal) {
    Request request = {symbol, {facts, .wanted = plan}};
    const char *error = pass_manager_run(module, options, module_finish_variant, &request);
    *refusal = error == ir_no_such_variant ? request.variant.refusal : NULL;
    return error;
}

const char *ir_finish_candidate(IrModule *module, const IrPassOptions *options, const char *symbol,
                                const ImageFacts *facts, uint32_t candidate) {
    return pass_manager_run(module, options, module_finish_variant,
                            &(Request){symbol, {facts, .candidate = candidate}});
}
