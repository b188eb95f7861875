// Replaces files together. All that is slow or likely to fail comes first and changes no file: finding the
// destinations, and writing and syncing a draft for each. Streams come next, since what they get cannot be
// taken back. Then the drafts are committed, with signals held, and reverted if one of them cannot be.
#include "support/draft.h"
#include "support/file.h"

#include <errno.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // as Linux allows

// Where a path leads, whether or not a file is there yet.
typedef struct Destination {
    int folder;
    char name[NAME_MAX + 1];
    bool exists;
    bool is_descriptor; // as /dev/stdout and /dev/fd/3 are
    struct stat status;
} Destination;

static bool error_raise(int error) {
    errno = error;
    return false;
}

static void descriptor_close(int file) {
    int error = errno;
    if (file >= 0) close(file);
    errno = error;
}

// Moves to `path`, which is relative to the present folder and is overwritten.
static bool destination_step(Destination *destination, char *path) {
    char *name = basename(path);
    if (!*name) return error_raise(*path ? EISDIR : ENOENT);
    if (strlen(name) > NAME_MAX) return error_raise(ENAMETOOLONG);
    memcpy(destination->name, name, strlen(name) + 1);
    *name = '\0';
    int folder = openat(destination->folder, *path ? path : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    descriptor_close(destination->folder);
    destination->folder = folder;
    return folder >= 0;
}

// Follows links, even to a file that is yet to be made. One in /proc stands for an open file, not for a name.
// The caller closes the folder, after failure too.
static bool destination_find(Destination *destination, const char *path) {
    *destination = (Destination){.folder = AT_FDCWD};
    destination->exists = stat(path, &destination->status) == 0;
    if (!destination->exists && errno != ENOENT) return false;
    char next[PATH_MAX];
    (void)snprintf(next, sizeof next, "%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (!destination_step(destination, next)) return false;
        ssize_t length = readlinkat(destination->folder, destination->name, next, sizeof next - 1);
        if (length < 0) return errno == EINVAL || errno == ENOENT;
        next[length] = '\0';
        struct statfs system;
        destination->is_descriptor =
            fstatfs(destination->folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        if (destination->is_descriptor) return true;
    }
    return error_raise(ELOOP);
}

static bool destination_is_stream(const Destination *destination) {
    mode_t mode = destination->status.st_mode;
    return destination->is_descriptor || (destination->exists && !S_ISREG(mode) && !S_ISDIR(mode));
}

static bool files_are_one(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool paths_are_one_file(const char *left, const char *right) {
    struct stat a, b;
    return stat(left, &a) == 0 && S_ISREG(a.st_mode) && stat(right, &b) == 0 && files_are_one(&a, &b);
}

bool path_is_stream(const char *path) {
    Destination destination;
    bool is_stream = destination_find(&destination, path) && destination_is_stream(&destination);
    descriptor_close(destination.folder);
    return is_stream;
}

static bool destinations_collide(const Destination *a, const Destination *b) {
    if (destination_is_stream(a) && destination_is_stream(b)) return false;
    if (a->is_descriptor || b->is_descriptor) return files_are_one(&a->status, &b->status);
    struct stat left, right;
    return strcmp(a->name, b->name) == 0 && fstat(a->folder, &left) == 0 && fstat(b->folder, &right) == 0 &&
           files_are_one(&left, &right);
}

bool paths_collide(const char *left, const char *right) {
    Destination a, b = {.folder = -1};
    bool collide = destination_find(&a, left) && destination_find(&b, right) && destinations_collide(&a, &b);
    descriptor_close(a.folder);
    descriptor_close(b.folder);
    return collide;
}

static bool parts_write(int file, const Bytes *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!file_write(file, parts[i])) return false;
    return true;
}

// One of this process's descriptors is written where it stands: opening it anew would start at the beginning.
static int stream_open(const Destination *destination) {
    char *end;
    int number = (int)strtol(destination->name, &end, 10);
    struct stat own;
    if (destination->is_descriptor && !*end && fstat(number, &own) == 0 &&
        files_are_one(&own, &destination->status))
        return fcntl(number, F_DUPFD_CLOEXEC, 0);
    return openat(destination->folder, destination->name,
                  O_WRONLY | O_NOCTTY | O_CLOEXEC | (destination->is_descriptor ? O_APPEND : 0));
}

static bool stream_write(const Destination *destination, const NewFile *file) {
    int stream = stream_open(destination);
    bool is_written = stream >= 0 && parts_write(stream, file->parts, file->count);
    descriptor_close(stream);
    return is_written;
}

// A rename asks only for the folder's permission. A file that no one may write is spared even by root.
static bool destination_is_writable(const Destination *destination) {
    if (!destination->exists) return true;
    if (S_ISDIR(destination->status.st_mode)) return error_raise(EISDIR);
    if (!(destination->status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) return error_raise(EACCES);
    return faccessat(destination->folder, destination->name, W_OK, AT_EACCESS) == 0;
}

bool path_is_writable(const char *path) {
    Destination destination;
    bool is_writable =
        destination_find(&destination, path) &&
        (destination_is_stream(&destination) || (destination_is_writable(&destination) &&
                                                 faccessat(destination.folder, ".", W_OK, AT_EACCESS) == 0));
    descriptor_close(destination.folder);
    return is_writable;
}

typedef struct Replacement {
    Destination destination;
    Draft draft;
    bool has_draft;
} Replacement;

static bool replacement_prepare(Replacement *replacement, const NewFile *file, unsigned mode) {
    Destination *destination = &replacement->destination;
    Draft *draft = &replacement->draft;
    if (!destination_find(destination, file->path)) return false;
    if (destination_is_stream(destination)) return true;
    if (!destination_is_writable(destination)) return false;
    drafts_sweep(destination->folder);
    replacement->has_draft = draft_open(draft, destination->folder, destination->name,
                                        destination->exists ? S_IRUSR | S_IWUSR : mode);
    if (!replacement->has_draft) return false;
    if (destination->exists) draft_inherit(draft, file->path, &destination->status);
    return parts_write(draft->file, file->parts, file->count) &&
           (TEMP_FAILURE_RETRY(fsync(draft->file)) == 0 || errno == EINVAL);
}

// Each stage returns the index of the file that failed, or `count`.
static size_t replacements_prepare(Replacement *all, const NewFile *files, size_t count, unsigned mode) {
    for (size_t i = 0; i < count; i++)
        if (!replacement_prepare(&all[i], &files[i], mode)) return i;
    for (size_t i = 0; i < count; i++)
        if (!all[i].has_draft && !stream_write(&all[i].destination, &files[i])) return i;
    return count;
}

static size_t replacements_commit(Replacement *all, size_t count) {
    size_t done = 0;
    while (done < count && (!all[done].has_draft || draft_commit(&all[done].draft))) done++;
    int error = errno;
    for (size_t i = done; done < count && i--;)
        if (all[i].has_draft) draft_revert(&all[i].draft);
    errno = error;
    return done;
}

static sigset_t signals_hold(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

// Makes a new name last. The file is in place whether or not this works.
static void folder_sync(int folder) {
    int listing = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (listing >= 0) (void)fsync(listing);
    descriptor_close(listing);
}

size_t files_replace(const NewFile *files, size_t count, unsigned mode) {
    Replacement *all = count ? calloc(count, sizeof *all) : NULL;
    if (!all) return 0;
    for (size_t i = 0; i < count; i++) all[i].destination.folder = -1;
    size_t failed = replacements_prepare(all, files, count, mode);
    sigset_t before = signals_hold();
    if (failed == count) failed = replacements_commit(all, count);
    for (size_t i = 0; i < count; i++)
        if (all[i].has_draft) draft_close(&all[i].draft);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (size_t i = 0; i < count; i++) {
        if (failed == count && all[i].has_draft) folder_sync(all[i].destination.folder);
        descriptor_close(all[i].destination.folder);
    }
    free(all);
    return failed;
}

bool file_replace(int folder, const char *path, const Bytes *parts, size_t count, unsigned mode) {
    if (folder == AT_FDCWD) return files_replace(&(NewFile){path, parts, count}, 1, mode) == 1;
    Draft draft;
    if (!draft_open(&draft, folder, path, mode)) return false;
    if (*draft.name) drafts_sweep(folder);
    bool is_written = parts_write(draft.file, parts, count);
    sigset_t before = signals_hold();
    is_written = is_written && draft_commit(&draft);
    draft_close(&draft);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_written;
}
