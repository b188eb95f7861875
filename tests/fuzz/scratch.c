#include "tests/fuzz/scratch.h"

#include "support/file.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[PATH_MAX];

static void scratch_remove(void) { folder_remove(root); }

void scratch_enter(void) {
    const char *parent = getenv("TMPDIR");
    (void)snprintf(root, sizeof root, "%s/kcc-fuzz-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    fuzz_require(mkdtemp(root) && !atexit(scratch_remove) && !chdir(root) && !mkdir("work", S_IRWXU) &&
                     !chdir("work"),
                 "cannot make %s: %s", root, strerror(errno));
}

void scratch_write(const char *name, const void *data, size_t size) {
    int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    fuzz_require(file >= 0 && write(file, data, size) == (ssize_t)size && !ftruncate(file, (off_t)size) &&
                     !close(file),
                 "cannot write %s: %s", name, strerror(errno));
}
