// Makes the pipeline's module, from source or from the IR's text.
#include "compiler/libraries.h"
#include "compiler/pipeline.h"
#include "frontend/frontend.h"
#include "ir/text/text.h"
#include "ir/verify/portable.h"
#include "nvvm/toolkit.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>

static bool input_ends_with(const CompilerRequest *request, const char *ending) {
    return request->path && path_ends_with(request->path, ending);
}

static bool ir_read(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    Text text = {.arena = pipeline->arena};
    if (!request->text && !file_read(AT_FDCWD, request->path, &text)) {
        if (errno == ENOMEM) arena_exhausted();
        return pipeline_fail(
            pipeline, COMPILER_NO_FILE,
            arena_format(pipeline->arena, "cannot read '%s': %s", request->path, strerror(errno)));
    }
    const char *error = file_take_text(&text);
    if (!error)
        pipeline->module =
            ir_parse(pipeline->arena, request->text ? request->text : text_string(&text), &error);
    if (pipeline->module) error = ir_check_portable(pipeline->module);
    return !error || pipeline_fail(pipeline, COMPILER_BAD_SOURCE,
                                   arena_format(pipeline->arena, "%s: %s",
                                                request->path ? request->path : "IR", error));
}

static FrontendOptions frontend_options(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    const CompilerOptions *options = &request->options;
    PreprocessorHeader *headers = arena_array(pipeline->arena, PreprocessorHeader, options->header_count);
    for (uint32_t i = 0; i < options->header_count; i++)
        headers[i] = (PreprocessorHeader){options->headers[i].name, options->headers[i].text};
    InstanceRequest *instances = arena_array(pipeline->arena, InstanceRequest, request->instance_count);
    for (uint32_t i = 0; i < request->instance_count; i++)
        instances[i] = (InstanceRequest){request->instances[i].kernel, request->instances[i].arguments};
    PreprocessorInput *snapshot = arena_array(pipeline->arena, PreprocessorInput, request->snapshot_count);
    for (uint32_t i = 0; i < request->snapshot_count; i++) {
        const CompilerDependency *file = &request->snapshot[i];
        snapshot[i] = (PreprocessorInput){file->path, file->found, file->text, file->length};
    }
    bool is_cuda = input_ends_with(request, ".cu") || input_ends_with(request, ".cuh");
    Toolkit toolkit = {0};
    if (is_cuda) (void)toolkit_find(pipeline->arena, library_folder(), &toolkit);
    return (FrontendOptions){.source = {.path = request->path,
                                        .text = request->text,
                                        .length = request->text ? strlen(request->text) : 0,
                                        .cuda = is_cuda,
                                        .toolkit_folder = toolkit.headers,
                                        .arch = request->target,
                                        .arch_suffix = request->target_suffix,
                                        .include_folders = options->include_folders.items,
                                        .include_folder_count = options->include_folders.count,
                                        .defines = options->defines.items,
                                        .define_count = options->defines.count,
                                        .headers = headers,
                                        .header_count = options->header_count,
                                        .snapshot = snapshot,
                                        .snapshot_count = request->snapshot_count,
                                        .kernels = request->kernels.items,
                                        .kernel_count = request->kernels.count,
                                        .instances = instances,
                                        .instance_count = request->instance_count},
                             .syntax_tree = request->emit == COMPILER_EMIT_AST ? &pipeline->output : NULL};
}

static bool source_read(Pipeline *pipeline) {
    CompilerResult *result = pipeline->result;
    FrontendOptions options = frontend_options(pipeline);
    FrontendResult built = frontend_compile(pipeline->arena, &options, &pipeline->diagnostics);
    vec_each (input, &built.preprocessed.inputs)
        vec_push(pipeline->arena, &result->dependencies,
                 (CompilerDependency){input->path, input->found, input->text, input->length});
    result->depends_on_target = built.preprocessed.used_arch;
    if (!pipeline->request->text && !(result->dependencies.count && result->dependencies.items[0].found))
        pipeline->status = COMPILER_NO_FILE;
    pipeline->module = built.module;
    return pipeline_is_sound(pipeline) && built.module;
}

bool pipeline_read(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    return (request->is_prepared || input_ends_with(request, ".kir") ? ir_read : source_read)(pipeline);
}
