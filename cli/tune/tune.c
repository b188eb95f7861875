// The program tunes itself, as KCC_TUNE=now tells libkcc to, and keeps what it learns in the cache. It
// records its choices in a temporary file, so that the user's record is replaced whole or not at all.
#include "cli/tune/tune.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "usage: kcc tune [-o FILE.tuned] -- PROGRAM [ARGUMENTS...]\n"
    "\n"
    "Runs the program once with every launch tuned, and keeps the results in the cache.\n"
    "\n"
    "  -o FILE.tuned   also add them to this record, for 'kcc --tuned'\n";

// The path is absolute, since the program may change its folder.
static int scratch_create(Arena *arena, char path[PATH_MAX]) {
    const char *folder = getenv("TMPDIR");
    char *pattern = arena_format(arena, "%s/kcc-tune-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int file = mkstemp(pattern);
    if (file >= 0 && close(file) == 0 && realpath(pattern, path)) return 0;
    return command_fail("cannot create '%s': %s", pattern, strerror(errno));
}

// The run may be long, so what would keep it from being recorded is found before.
static int output_check_early(Command *command, const char *path) {
    if (!path_is_writable(path)) return command_fail("cannot write '%s': %s", path, strerror(errno));
    return !path_is_stream(path) && access(path, F_OK) == 0 ? record_load(command, path, &(Record){0}) : 0;
}

static int tune_run(Command *command, const char *output, char **words) {
    char scratch[PATH_MAX];
    if ((output && output_check_early(command, output)) || scratch_create(command->arena, scratch))
        return EXIT_FAILURE;
    if (setenv("KCC_TUNE", "now", true) || setenv("KCC_TUNE_RECORD", scratch, true)) arena_exhausted();
    int ending = 0, status = program_run(words, &ending);
    Record run;
    if (!status) status = record_load(command, scratch, &run);
    unlink(scratch);
    if (!status) summary_print(command->arena, &run);
    if (!status && output) status = record_merge(command, output, &run);
    return ending ? program_imitate(ending) : status;
}

int command_tune(Arena *arena, int count, char **arguments) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    const char *output = getenv("KCC_TUNE_RECORD");
    output = output && *output ? arena_string(arena, output, strlen(output)) : NULL;
    for (int option, word = optind; (option = getopt_long(count, arguments, "+:o:h", options, NULL)) != -1;
         word = optind) {
        if (option == 'h') return fputs(usage, stdout) == EOF;
        if (option == ':' || (option == 'o' && !*optarg)) return command_misuse("-o needs a value");
        if (option != 'o') return command_misuse("unknown option '%s'", arguments[word]);
        output = strcmp(optarg, "-") == 0 ? "/dev/stdout" : optarg;
    }
    if (optind == count) return command_misuse("expected a program, as in 'kcc tune -- PROGRAM ARGUMENTS'");
    return tune_run(&(Command){.arena = arena}, output, arguments + optind);
}
