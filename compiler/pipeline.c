// The one way from source to code, for the command and the runtime alike. Each step returns whether to go on:
// it stops on failure, or when it has made what the request asks for.
#include "compiler/pipeline.h"
#include "compiler/libraries.h"
#include "ir/instrument/instrument.h"
#include "ir/pipeline/partition.h"
#include "ir/text/text.h"

bool pipeline_verifies(const Pipeline *pipeline) {
#ifdef NDEBUG
    return pipeline->request->options.verify;
#else
    return pipeline != NULL;
#endif
}

static bool options_apply(Pipeline *pipeline) {
    const CompilerOptions *options = &pipeline->request->options;
    pipeline->diagnostics.options =
        (DiagnosticOptions){.colour = options->color, .no_warnings = options->no_warnings};
    for (uint32_t i = 0; i < options->warnings.count; i++)
        if (!diagnostic_options_apply(&pipeline->diagnostics.options, options->warnings.items[i]))
            diagnostic_error(&pipeline->diagnostics, 0, "unknown warning option '-W%s'",
                             options->warnings.items[i]);
    return pipeline_is_sound(pipeline);
}

static IrPassOptions pass_options(Pipeline *pipeline) {
    return (IrPassOptions){.optimize = !pipeline->request->options.no_optimize,
                           .launches = pipeline->request->launches,
                           .arch = pipeline->request->target,
                           .verify = pipeline_verifies(pipeline),
                           .report = pipeline_report,
                           .context = pipeline};
}

static bool module_prepare(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    IrPassOptions options = pass_options(pipeline);
    if (!request->is_prepared) {
        pipeline->module->fast_math |= request->options.fast_math;
        codegen_name_kernels(pipeline->module);
        if (request->options.instrument &&
            !pipeline_check(pipeline, ir_instrument(pipeline->module, &options)))
            return false;
        if (!pipeline_check(pipeline, ir_prepare(pipeline->module, &options))) return false;
    }
    Text kept = {.arena = pipeline->arena},
         *text = request->emit == COMPILER_EMIT_IR ? &pipeline->output : &kept;
    if (request->keep_ir || text != &kept) ir_print(text, pipeline->module);
    pipeline->result->ir = text->data;
    return text == &kept;
}

static const char *variant_finish(Pipeline *pipeline, const IrPassOptions *options) {
    const CompilerVariant *variant = pipeline->request->variant;
    if (!variant->plan)
        return ir_finish_candidate(pipeline->module, options, variant->symbol, &variant->facts,
                                   variant->candidate);
    return ir_finish_variant(pipeline->module, options, variant->symbol, &variant->facts, variant->plan,
                             &pipeline->result->refusal);
}

static bool module_finish(Pipeline *pipeline) {
    const CompilerVariant *variant = pipeline->request->variant;
    IrPassOptions options = pass_options(pipeline);
    const char *error = variant ? variant_finish(pipeline, &options) : ir_finish(pipeline->module, &options);
    const char *refusal = pipeline->result->refusal;
    if (error == ir_no_such_variant)
        return pipeline_fail(pipeline, COMPILER_BAD_SOURCE,
                             refusal ? arena_format(pipeline->arena, "%s: %s", error, refusal) : error);
    if (!pipeline_check(pipeline, error)) return false;
    if (pipeline->request->emit == COMPILER_EMIT_FINISHED_IR) ir_print(&pipeline->output, pipeline->module);
    return pipeline->request->emit > COMPILER_EMIT_FINISHED_IR;
}

void pipeline_start(Pipeline *pipeline, const CompilerRequest *request, CompilerResult *result) {
    *result = (CompilerResult){0};
    Arena *arena = &result->arena;
    *pipeline = (Pipeline){.request = request,
                           .result = result,
                           .arena = arena,
                           .sources = {.arena = arena},
                           .diagnostics = {.sources = &pipeline->sources, .text = {.arena = arena}},
                           .output = {.arena = arena}};
}

void pipeline_run(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    if (request->target != COMPILER_CPU && request->emit >= COMPILER_EMIT_PTX)
        nvvm_preload_start(&pipeline->preload, library_folder(), request->emit == COMPILER_EMIT_BINARY);
    if (!options_apply(pipeline) || !pipeline_read(pipeline)) return;
    if (request->only) pipeline->module = ir_keep_kernel(pipeline->module, request->only);
    if (module_prepare(pipeline) && module_finish(pipeline)) pipeline_make_code(pipeline);
}
