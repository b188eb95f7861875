// One compile for the command: its request, its messages, and the files that it read.
#include "cli/common/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void command_note_input(Command *command, const char *path) {
    vec_each (known, &command->dependencies)
        if (strcmp(*known, path) == 0) return;
    vec_push(command->arena, &command->dependencies, arena_string(command->arena, path, strlen(path)));
}

void command_note_inputs(Command *command, const CompilerResult *result) {
    command_note_input(command, command->request.path);
    vec_each (dependency, &result->dependencies)
        if (dependency->found) command_note_input(command, dependency->path);
}

static void message_show(Command *command, const char *message) {
    MapEntry *shown = map_enter(command->arena, &command->shown, message, strlen(message));
    if (!shown->value) (void)fputs(message, stderr);
    shown->value = command;
}

void command_note(Command *command, const char *format, ...) {
    if (command->request.options.no_warnings) return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(command->arena, format, arguments);
    va_end(arguments);
    message_show(command, arena_format(command->arena, "kcc: note: %s\n", message));
}

static bool template_is_built(const ImageManifest *manifest, const char *name) {
    vec_each (kernel, &manifest->kernels)
        if (!kernel->is_template && strcmp(kernel->name, name) == 0) return true;
    return false;
}

static void templates_report(Command *command, const ImageManifest *manifest) {
    if (command->form < FORM_PTX) return;
    vec_each (kernel, &manifest->kernels) {
        if (kernel->is_template && !template_is_built(manifest, kernel->name))
            command_note(command, "'%s' is left out, since no --instance %s=... chooses its %s", kernel->name,
                         kernel->name, kernel->generics.count ? "types" : "values");
    }
}

CompilerRequest command_request(const Command *command, Arch arch, CompilerEmit emit) {
    CompilerRequest request = command->request;
    request.target = arch.number;
    request.target_suffix = arch.suffix;
    request.emit = emit;
    // Code for a GPU may run where nothing can be compiled.
    if (arch.number && emit != COMPILER_EMIT_NOTHING) request.launches = IMAGE_BOTH_LAUNCHES;
    return request;
}

int command_compile(Command *command, const CompilerRequest *request, CompilerResult *result) {
    const char *error;
    const Compiler *compiler = compiler_open(&error);
    *result = (CompilerResult){0};
    if (!compiler) return command_fail("%s", error);
    CompilerStatus status = compiler->compile(request, result);
    message_show(command, result->diagnostics);
    if (status) return EXIT_FAILURE;
    templates_report(command, &result->manifest);
    command_note_inputs(command, result);
    return 0;
}
