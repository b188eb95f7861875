// The two calls through which the front end reaches files.
#include "tests/fuzz/no_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>

static bool are_hidden;

void files_hide(bool hidden) { are_hidden = hidden; }

static int absent(void) {
    errno = ENOENT;
    return -1;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names
int __wrap_stat(const char *path, struct stat *status) {
    return are_hidden ? absent() : fstatat(AT_FDCWD, path, status, 0);
}

int __wrap_open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return are_hidden ? absent() : openat(AT_FDCWD, path, flags, mode);
}
// NOLINTEND(bugprone-reserved-identifier)
