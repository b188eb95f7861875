#include "cli/common/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_ending(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : "";
}

const char *path_with_ending(Arena *arena, const char *path, const char *ending) {
    return arena_format(arena, "%.*s%s", (int)(strlen(path) - strlen(path_ending(path))), path, ending);
}

int output_check(const Command *command, const char *path) {
    vec_each (input, &command->dependencies) {
        if (paths_are_one_file(path, *input))
            return command_fail("the output '%s' would replace the input '%s'; choose another name with -o",
                                path, *input);
    }
    return 0;
}

int output_add(const Command *command, Outputs *outputs, const char *path, Bytes data) {
    if (strcmp(path, "-") == 0) {
        if (fwrite(data.data, 1, data.size, stdout) == data.size && fflush(stdout) == 0) return 0;
        return command_fail("cannot write the standard output: %s", strerror(errno));
    }
    if (output_check(command, path)) return EXIT_FAILURE;
    vec_each (other, outputs) {
        if (paths_collide(other->path, path))
            return command_fail("the outputs '%s' and '%s' are one file", other->path, path);
    }
    vec_push(command->arena, outputs, (NewFile){path, arena_copy(command->arena, &data, sizeof data), 1});
    return 0;
}

// As gcc spells names for Make, which Ninja reads too. Backslashes are special only before what is escaped.
static void name_escape(Text *rule, const char *path) {
    for (size_t backslashes = 0; *path; path++) {
        if (strchr(" \t#:", *path))
            for (size_t i = 0; i <= backslashes; i++) text_add(rule, "\\");
        if (*path == '$') text_add(rule, "$");
        backslashes = *path == '\\' ? backslashes + 1 : 0;
        text_append(rule, path, 1);
    }
}

static int dependencies_add(const Command *command, Outputs *outputs) {
    bool has_file = command->output && strcmp(command->output, "-") != 0 && !path_is_stream(command->output);
    const char *target = has_file ? command->output
                                  : path_with_ending(command->arena, basename(command->request.path), ".ptx");
    Text rule = {.arena = command->arena};
    if (command->dependency_target)
        text_add(&rule, command->dependency_target);
    else
        name_escape(&rule, target);
    text_add(&rule, ":");
    vec_each (path, &command->dependencies) {
        if (strchr(*path, '\n'))
            return command_fail("Make has no way to name '%s', which holds a line break", *path);
        text_add(&rule, " \\\n ");
        name_escape(&rule, *path);
    }
    text_add(&rule, "\n");
    for (uint32_t i = 1; command->phony_dependencies && i < command->dependencies.count; i++) {
        name_escape(&rule, command->dependencies.items[i]);
        text_add(&rule, ":\n");
    }
    const char *path =
        command->dependency_file ? command->dependency_file : path_with_ending(command->arena, target, ".d");
    return output_add(command, outputs, path, (Bytes){rule.data, rule.length});
}

int outputs_write(const Command *command, Outputs *outputs) {
    if (command->writes_dependencies && dependencies_add(command, outputs)) return EXIT_FAILURE;
    size_t failed = files_replace(outputs->items, outputs->count, DEFFILEMODE);
    if (failed == outputs->count) return 0;
    return command_fail("cannot write '%s': %s", outputs->items[failed].path, strerror(errno));
}
