// Writes programs and asks the oracles for their output: gcc, and for floats clang, whose fusing kcc follows.
// Starting a compiler costs more than a program does, so many are joined in one file.
#include "support/file.h"
#include "support/vec.h"
#include "tests/differential/differential.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_SIZE = 50 };

typedef struct Batch {
    Arena arena;
    const char *bundle;
    Text source;
    Vec(const char *) paths; // of the programs, without their endings
} Batch;

static void command_run(const char *const arguments[]) {
    pid_t child;
    int status;
    if ((errno = posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ)))
        err(1, "%s", arguments[0]);
    if (waitpid(child, &status, 0) < 0 || status) errx(1, "%s failed", arguments[0]);
}
#define RUN(...) command_run((const char *const[]){__VA_ARGS__, NULL})

static void file_put(const char *path, const char *text) {
    if (!file_replace(AT_FDCWD, path, &(Bytes){text, strlen(text)}, 1, 0666)) err(1, "%s", path);
}

static bool is_numbered(const char *word, size_t length, const char *prefix) {
    size_t start = strlen(prefix);
    return length > start && !strncmp(word, prefix, start) &&
           strspn(word + start, "0123456789") == length - start;
}

// `main` and csmith's globals, functions and tags get the program's number as a suffix.
static void batch_add(Batch *batch, const char *name, const char *text) {
    const char *path = arena_format(&batch->arena, "%s/%s", batch->bundle, name);
    file_put(arena_format(&batch->arena, "%s.kc", path), text);
    batch->source.arena = &batch->arena;
    for (size_t length; *text; text += length) {
        for (length = 0; isalnum((unsigned char)text[length]) || text[length] == '_';) length++;
        if (!length) length = 1;
        text_append(&batch->source, text, length);
        if ((length == 4 && !strncmp(text, "main", 4)) || is_numbered(text, length, "g_") ||
            is_numbered(text, length, "func_") || is_numbered(text, length, "S") ||
            is_numbered(text, length, "U"))
            text_format(&batch->source, "_%u", batch->paths.count);
    }
    vec_push(&batch->arena, &batch->paths, path);
}

// Returns how many programs finished in time. The others are dropped.
static unsigned batch_judge(Batch *batch, bool floats) {
    Arena *arena = &batch->arena;
    const char *source = arena_format(arena, "%s/oracle.c", batch->bundle),
               *program = arena_format(arena, "%s/oracle", batch->bundle);
    Vec(const char *) command = {0};
    vec_push(arena, &command, program);
    text_add(&batch->source, "\nint main(int count, char **paths) {\n");
    vec_each (path, &batch->paths) {
        text_format(&batch->source, "program_run(main_%u, paths[%u]);\n", command.count - 1, command.count);
        vec_push(arena, &command, arena_format(arena, "%s.expected", *path));
    }
    vec_push(arena, &command, NULL);
    text_add(&batch->source, "}\n");
    file_put(source, batch->source.data);
    if (floats)
        RUN("clang-19", "-w", "-ffp-contract=on", "-mfma", source, "-o", program, "-lm");
    else
        RUN("gcc", "-w", "-pipe", "-ffp-contract=off", source, "-o", program, "-lm");
    command_run(command.items);
    unsigned finished = 0;
    for (uint32_t i = 0; i < batch->paths.count; i++) {
        if (access(command.items[i + 1], F_OK))
            remove(arena_format(arena, "%s.kc", batch->paths.items[i]));
        else
            finished++;
    }
    remove(source);
    remove(program);
    arena_free(arena);
    *batch = (Batch){.bundle = batch->bundle};
    return finished;
}

// The seed also chooses the program's shape, so that no one feature hides the others' faults.
static void csmith_add(Batch *batch, unsigned seed) {
    Arena *arena = &batch->arena;
    const char *path = arena_format(arena, "%s/csmith.out", batch->bundle);
    RUN("env", "-C", batch->bundle, "csmith", "--seed", arena_format(arena, "%u", seed), "--output",
        "csmith.out", "--concise", "--no-argc", "--no-bitfields", "--no-packed-struct",
        "--max-array-len-per-dim", "4", "--max-funcs", arena_format(arena, "%u", 2 + seed % 3),
        "--max-block-depth", seed % 5 ? "3" : "5", seed % 2 ? "--no-volatiles" : "--volatiles",
        seed % 7 ? "--pointers" : "--no-pointers");
    const char *text = whole_file(arena, path);
    remove(path);
    // A program that computes nothing proves nothing.
    if (strstr(text, "transparent_crc") && strstr(text, "safe_"))
        batch_add(batch, arena_format(arena, "csmith_%u", seed), text);
}

static void random_write(const Options *options, unsigned wanted, bool floats) {
    Batch batch = {.bundle = options->bundle};
    for (unsigned seed = options->seed, written = 0; written < wanted;
         written += batch_judge(&batch, floats)) {
        for (; batch.paths.count < BATCH_SIZE && written + batch.paths.count < wanted; seed++) {
            if (floats)
                batch_add(&batch, arena_format(&batch.arena, "float_%u", seed),
                          float_program(&batch.arena, seed));
            else
                csmith_add(&batch, seed);
        }
    }
}

static void own_write(Arena *arena, const Options *options) {
    glob_t found;
    if (glob(arena_format(arena, "%s/programs/*.kc", options->sources), 0, NULL, &found))
        errx(1, "no programs in %s/programs", options->sources);
    for (char **path = found.gl_pathv; *path; path++) {
        Batch batch = {.bundle = options->bundle};
        const char *name = strrchr(*path, '/') + 1;
        batch_add(&batch, arena_string(arena, name, strcspn(name, ".")), whole_file(arena, *path));
        if (!batch_judge(&batch, !strncmp(name, "float", 5))) errx(1, "%s did not finish natively", *path);
    }
    globfree(&found);
}

void bundle_write(Arena *arena, const Options *options) {
    if (mkdir(options->bundle, 0777) && errno != EEXIST) err(1, "%s", options->bundle);
    RUN("cp", "--", arena_format(arena, "%s/include/emit.h", options->sources),
        arena_format(arena, "%s/include/csmith.h", options->sources), "/usr/include/csmith/safe_math.h",
        options->bundle);
    own_write(arena, options);
    unsigned floats = options->count / 3;
    random_write(options, floats, true);
    random_write(options, options->count - floats, false);
}
