// Builds both files in memory, and writes them only once nothing else can go wrong.
#include "cli/launchers/launchers.h"

#include "cli/common/output.h"
#include "support/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *prefix_make(Arena *arena, const char *output) {
    const char *stem = path_with_ending(arena, basename(output), "");
    char *prefix = arena_format(arena, "%s%s", isalpha((unsigned char)*stem) ? "" : "k", stem);
    for (char *letter = prefix; *letter; letter++)
        if (!isalnum((unsigned char)*letter)) *letter = '_';
    return prefix;
}

// k.c and k.h are likely names for the host code of k.kc, too.
static int output_check_generated(const Command *command, const char *path) {
    Text old = {.arena = command->arena};
    if (output_check(command, path)) return EXIT_FAILURE;
    if (path_is_stream(path) || !file_read(AT_FDCWD, path, &old) || !old.length ||
        strncmp(old.data, LAUNCHERS_BANNER, strlen(LAUNCHERS_BANNER) - 1) == 0)
        return 0;
    return command_fail("'%s' exists, and kcc did not write it; choose another name with -o", path);
}

static int files_write(Launchers *launchers) {
    Command *command = launchers->command;
    const char *header_path = path_with_ending(launchers->arena, command->output, ".h");
    Text declarations = {.arena = launchers->arena}, header = declarations, source = declarations;
    if (strcmp(header_path, command->output) == 0)
        return command_misuse("-o names the C file, and its header would be '%s' too", header_path);
    if (output_check_generated(command, command->output) || output_check_generated(command, header_path) ||
        declarations_write(launchers, &declarations))
        return EXIT_FAILURE;
    text_format(&header, LAUNCHERS_BANNER "#pragma once\n\n%s", declarations.data);
    // Repeated and not included, since not every file's name can be spelled in an #include.
    text_format(&source, LAUNCHERS_BANNER "%s", declarations.data);
    images_compress(launchers);
    definitions_write(launchers, &source);
    Outputs outputs = {0};
    return output_add(command, &outputs, header_path, (Bytes){header.data, header.length}) ||
           output_add(command, &outputs, command->output, (Bytes){source.data, source.length}) ||
           outputs_write(command, &outputs);
}

int launchers_build(Command *command) {
    Launchers launchers = {command, command->arena, .prefix = prefix_make(command->arena, command->output)};
    int status = images_gather(&launchers);
    if (!status) status = kernels_list(&launchers);
    if (!status) status = files_write(&launchers);
    arena_free(&launchers.first.arena);
    return status;
}
