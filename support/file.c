// A file is replaced by writing a draft beside it and renaming that, so no reader ever sees half of one.
#include "support/file.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct Reading {
    int file;
    Text *text;
    int error;
} Reading;

static void reading_run(void *context) {
    Reading *reading = context;
    char buffer[16384];
    ssize_t length = 0;
    while ((length = TEMP_FAILURE_RETRY(read(reading->file, buffer, sizeof buffer))) > 0)
        text_append(reading->text, buffer, (size_t)length);
    reading->error = length < 0 ? errno : 0;
}

bool file_read(int folder, const char *path, Text *text) {
    Reading reading = {openat(folder, path, O_RDONLY | O_CLOEXEC), text, ENOMEM};
    if (reading.file < 0) return false;
    arena_try(reading_run, &reading);
    close(reading.file);
    errno = reading.error;
    return reading.error == 0;
}

const char *file_take_text(Text *bytes) {
    static const char mark[] = "\xEF\xBB\xBF";
    if (strlen(text_string(bytes)) != bytes->length)
        return "it holds a NUL byte, so it is damaged or not UTF-8";
    size_t skipped = strncmp(text_string(bytes), mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    if (skipped) memmove(bytes->data, bytes->data + skipped, (bytes->length -= skipped) + 1);
    return NULL;
}

bool path_ends_with(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

static bool bytes_write(int file, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t length = TEMP_FAILURE_RETRY(write(file, (const char *)bytes.data + done, bytes.size - done));
        if (length < 0) return false;
        done += (size_t)length;
    }
    return true;
}

// A closed pipe or the limit on a file's size also raises a signal, which would end the program. It is held
// back and taken, unless it was pending already.
bool file_write(int file, Bytes bytes) {
    sigset_t raised, before, pending;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    sigpending(&pending);
    bool written = bytes_write(file, bytes);
    int error = errno, signal = written ? 0 : error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (signal && !sigismember(&pending, signal)) {
        sigdelset(&raised, signal == SIGPIPE ? SIGXFSZ : SIGPIPE);
        (void)TEMP_FAILURE_RETRY(sigtimedwait(&raised, NULL, &(struct timespec){0}));
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return written;
}

// Writes the parts and closes the file.
static bool file_finish(int file, const Bytes *parts, size_t count) {
    bool written = true;
    for (size_t i = 0; written && i < count; i++) written = file_write(file, parts[i]);
    return close(file) == 0 && written;
}

bool file_replace(int folder, const char *path, const Bytes *parts, size_t count, unsigned mode) {
    struct stat old;
    bool exists = fstatat(folder, path, &old, 0) == 0;
    if (exists && !S_ISREG(old.st_mode)) { // a pipe or a device is written to, never replaced
        int file = openat(folder, path, O_WRONLY | O_CLOEXEC);
        return file >= 0 && file_finish(file, parts, count);
    }
    char target[PATH_MAX]; // a link stays one, and the file that it names is replaced
    if (exists && folder == AT_FDCWD && !(path = realpath(path, target))) return false;
    const char *slash = strrchr(path, '/');
    char draft[PATH_MAX + 64];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    (void)snprintf(draft, sizeof draft, "%.*s.kcc-%d-%lx", slash ? (int)(slash + 1 - path) : 0, path,
                   gettid(), (unsigned long)now.tv_nsec);
    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0) return false;
    if (exists) fchmod(file, old.st_mode & ACCESSPERMS);
    if (file_finish(file, parts, count) && renameat(folder, draft, folder, path) == 0) return true;
    int error = errno;
    unlinkat(folder, draft, 0);
    errno = error;
    return false;
}

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool folder_remove(const char *path) { return nftw(path, entry_remove, 16, FTW_DEPTH | FTW_PHYS) == 0; }
