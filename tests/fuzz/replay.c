// Stands in for libFuzzer in ordinary builds: gives the target each file that is named, or is in a named
// folder.
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>

static size_t replayed; // nftw passes no context

static int file_replay(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)walk;
    if (kind == FTW_D) return 0;
    Arena arena = {0};
    Text text = {.arena = &arena};
    fuzz_require(file_read(AT_FDCWD, path, &text), "cannot read %s: %s", path, strerror(errno));
    (void)fprintf(stderr, "%s\n", path);
    // The copy has no NUL after it, so that a sanitizer sees a read past the end.
    LLVMFuzzerTestOneInput(arena_copy(&arena, text.data, text.length), text.length);
    arena_free(&arena);
    replayed++;
    return 0;
}

int main(int count, char **arguments) {
    Arena arena = {0};
    // The target may change the working folder.
    char **paths = arena_array(&arena, char *, count);
    for (int i = 1; i < count; i++) {
        paths[i] = arena_array(&arena, char, PATH_MAX);
        fuzz_require(realpath(arguments[i], paths[i]), "cannot find %s: %s", arguments[i], strerror(errno));
    }
    if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&count, &arguments);
    for (int i = 1; i < count; i++)
        fuzz_require(!nftw(paths[i], file_replay, 16, 0), "cannot walk %s", paths[i]);
    arena_free(&arena);
    fuzz_require(replayed, "there was no input to replay");
    return 0;
}
