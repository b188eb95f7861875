// The C library as kcc sees it in these tests. CMakeLists.txt reads the names from the lines that start with
// WRAP. A function whose result is given to free must be here, or the count of blocks comes out wrong.
#include "tests/allocation/shortage.h"

#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WRAP(name, Result, ...) Result __wrap_##name(__VA_ARGS__)
#define FAILS shortage_strikes(__builtin_return_address(0), false)

static void *block_count(void *block) {
    holdings[HELD_BLOCKS] += block != NULL;
    return block;
}

WRAP(malloc, void *, size_t size) { return FAILS ? NULL : block_count(malloc(size)); }
WRAP(calloc, void *, size_t count, size_t size) { return FAILS ? NULL : block_count(calloc(count, size)); }
WRAP(strdup, char *, const char *text) { return FAILS ? NULL : block_count(strdup(text)); }

WRAP(aligned_alloc, void *, size_t alignment, size_t size) {
    return FAILS ? NULL : block_count(aligned_alloc(alignment, size));
}

static void *block_resize(void *old, size_t count, size_t size) {
    return old ? reallocarray(old, count, size) : block_count(reallocarray(NULL, count, size));
}

WRAP(realloc, void *, void *old, size_t size) { return FAILS ? NULL : block_resize(old, 1, size); }

WRAP(reallocarray, void *, void *old, size_t count, size_t size) {
    return FAILS ? NULL : block_resize(old, count, size);
}

WRAP(free, void, void *block) {
    holdings[HELD_BLOCKS] -= block != NULL;
    free(block);
}

static int text_format(char **text, const char *format, va_list arguments) {
    int length = vasprintf(text, format, arguments);
    holdings[HELD_BLOCKS] += length >= 0;
    return length;
}

WRAP(vasprintf, int, char **text, const char *format, va_list arguments) {
    return FAILS ? -1 : text_format(text, format, arguments);
}

// The same under _FORTIFY_SOURCE.
WRAP(__vasprintf_chk, int, char **text, int level, const char *format, va_list arguments) {
    (void)level;
    return FAILS ? -1 : text_format(text, format, arguments);
}

WRAP(mmap, void *, void *address, size_t size, int protection, int flags, int file, off_t offset) {
    if (shortage_strikes(__builtin_return_address(0), file >= 0)) return MAP_FAILED;
    void *mapping = mmap(address, size, protection, flags, file, offset);
    holdings[HELD_MAPPINGS] += mapping != MAP_FAILED;
    return mapping;
}

WRAP(munmap, int, void *address, size_t size) {
    holdings[HELD_MAPPINGS]--;
    return munmap(address, size);
}

WRAP(mprotect, int, void *address, size_t size, int protection) {
    return FAILS ? -1 : mprotect(address, size, protection);
}

WRAP(pthread_create, int, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *context) {
    int error = FAILS ? EAGAIN : pthread_create(thread, attributes, run, context);
    holdings[HELD_THREADS] += !error;
    return error;
}

WRAP(pthread_join, int, pthread_t thread, void **result) {
    holdings[HELD_THREADS]--;
    return pthread_join(thread, result);
}

static int lock_count(int error, int change) {
    holdings[HELD_LOCKS] += error ? 0 : change;
    locks_held_here += error ? 0 : change;
    return error;
}

WRAP(pthread_mutex_lock, int, pthread_mutex_t *lock) { return lock_count(pthread_mutex_lock(lock), 1); }
WRAP(pthread_mutex_trylock, int, pthread_mutex_t *lock) { return lock_count(pthread_mutex_trylock(lock), 1); }
WRAP(pthread_mutex_unlock, int, pthread_mutex_t *lock) { return lock_count(pthread_mutex_unlock(lock), -1); }

// Another thread of the program may start a child at any moment.
static void descriptor_check(bool closes_on_exec, const char *name) {
    if (!closes_on_exec) errx(1, "a child could inherit the descriptor of %s", name);
}

static int file_open(int folder, const char *path, int flags, va_list rest) {
    descriptor_check(flags & O_CLOEXEC, path);
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    return openat(folder, path, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

WRAP(open, int, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = file_open(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return file;
}

WRAP(openat, int, int folder, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = file_open(folder, path, flags, rest);
    va_end(rest);
    return file;
}

// These allocate within the C library or the kernel.

WRAP(fopen, FILE *, const char *path, const char *mode) {
    descriptor_check(strchr(mode, 'e'), path);
    return FAILS ? NULL : fopen(path, mode);
}
WRAP(fdopendir, DIR *, int folder) { return FAILS ? NULL : fdopendir(folder); }
WRAP(memfd_create, int, const char *name, unsigned flags) {
    descriptor_check(flags & MFD_CLOEXEC, name);
    return FAILS ? -1 : memfd_create(name, flags);
}

WRAP(pipe2, int, int ends[2], int flags) {
    descriptor_check(flags & O_CLOEXEC, "a pipe");
    return FAILS ? -1 : pipe2(ends, flags);
}

WRAP(newlocale, locale_t, int mask, const char *name, locale_t base) {
    return FAILS ? (locale_t)0 : newlocale(mask, name, base);
}

WRAP(posix_spawn, int, pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
     const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment) {
    return FAILS ? ENOMEM : posix_spawn(process, path, actions, attributes, arguments, environment);
}

// The driver starts once in a process, whatever kcc does, so it always loads.
WRAP(dlopen, void *, const char *path, int flags) {
    bool fails = !strstr(path, "libcuda") && shortage_strikes(__builtin_return_address(0), true);
    return dlopen(fails ? "/dev/null" : path, flags);
}

WRAP(dlsym, void *, void *library, const char *name) {
    void *symbol = dlsym(library, name);
    return symbol && strcmp(name, "cuGetProcAddress_v2") == 0 ? driver_wrap(symbol) : symbol;
}
