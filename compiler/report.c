// Turns what goes wrong in any step into diagnostics and a status.
#include "compiler/pipeline.h"

#include <string.h>

// The lines after the first, as in another tool's log, become notes.
bool pipeline_fail(Pipeline *pipeline, CompilerStatus status, const char *message) {
    pipeline->status = status;
    char *rest = arena_string(pipeline->arena, message, strlen(message));
    diagnostic_error(&pipeline->diagnostics, 0, "%s%s",
                     status == COMPILER_INTERNAL_ERROR ? "internal error in kcc: " : "", strsep(&rest, "\n"));
    while (rest && *rest) diagnostic_note(&pipeline->diagnostics, 0, "%s", strsep(&rest, "\n"));
    return false;
}

bool pipeline_is_sound(Pipeline *pipeline) {
    if (pipeline->diagnostics.error_count && !pipeline->status) pipeline->status = COMPILER_BAD_SOURCE;
    return !pipeline->status;
}

Location pipeline_locate(Pipeline *pipeline, IrPosition position) {
    bool is_none = !position.line && !position.column; // `#line 0` leaves a column
    if (is_none || position.file >= pipeline->module->files.count) return 0;
    return source_locate(&pipeline->sources, (SourcePosition){pipeline->module->files.items[position.file],
                                                              position.line, position.column});
}

void pipeline_report(void *context, IrFinding finding, IrPosition position, IrPosition related) {
    Pipeline *pipeline = context;
    Diagnostics *diagnostics = &pipeline->diagnostics;
    if (finding == IR_FINDING_DIVERGENT_BARRIER &&
        !diagnostic_is_enabled(diagnostics, WARNING_DIVERGENT_BARRIER))
        return; // finding a place may take a search of all files
    Location location = pipeline_locate(pipeline, position), cause = pipeline_locate(pipeline, related);
    switch (finding) {
    case IR_FINDING_DIVERGENT_BARRIER:
        diagnostic_warning(diagnostics, WARNING_DIVERGENT_BARRIER, location,
                           "every thread of the block must reach this barrier, but some may not");
        if (cause) diagnostic_note(diagnostics, cause, "this condition differs between threads");
        break;
    case IR_FINDING_NOT_LAUNCH_VALUE:
        diagnostic_error(diagnostics, location,
                         "this extent must be known at launch: make it from constants, scalar parameters, "
                         "bound extents and blockDim");
        break;
    case IR_FINDING_NOT_UNROLLED:
        diagnostic_warning(diagnostics, WARNING_UNROLL_LIMIT, location,
                           "this loop is not unrolled as asked, since that would add too many instructions");
        break;
    case IR_FINDING_OVER_LIMIT:
        pipeline->is_over_limit = true;
        pipeline->limit_location = location;
        break;
    }
}

bool pipeline_check(Pipeline *pipeline, const char *error) {
    pipeline->result->manifest = pipeline->module->manifest;
    if (pipeline->is_over_limit)
        diagnostic_error(&pipeline->diagnostics, pipeline->limit_location, "%s", error);
    return pipeline_is_sound(pipeline) && (!error || pipeline_fail(pipeline, COMPILER_INTERNAL_ERROR, error));
}
