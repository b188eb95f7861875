// Whole files, read and replaced.
#pragma once

#include "support/text.h"

#include <fcntl.h>

// Appends a file's bytes. `folder` is a descriptor or AT_FDCWD. Sets errno on failure, as do the
// functions that write and remove.
bool file_read(int folder, const char *path, Text *text);

// Makes a file's bytes one string, less the byte-order mark that an editor may have added. Returns NULL, or
// why they are no text.
const char *file_take_text(Text *bytes);

// Ignores case.
bool path_ends_with(const char *path, const char *ending);

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

// Writes all the bytes to a descriptor, and raises no signal.
bool file_write(int file, Bytes bytes);

// Adds a line, which ends in a newline, whole or not at all.
bool file_append_line(const char *path, Bytes line);

// Whether the path is a pipe, a device or an open descriptor such as /dev/stdout. Those are never replaced,
// but written to.
bool path_is_stream(const char *path);

// Whether files_replace may be expected to succeed. Sets errno if not.
bool path_is_writable(const char *path);

// Whether both lead to one regular file, through any kind of link.
bool paths_are_one_file(const char *left, const char *right);

// Whether writing to one path would replace what was written to the other. Neither need exist.
bool paths_collide(const char *left, const char *right);

typedef struct NewFile {
    const char *path;
    const Bytes *parts; // which are joined
    size_t count;
} NewFile;

// Replaces a user's files, all of them whole or none at all, and syncs them. Links are followed, permissions
// are kept, and a read-only file is refused. A new file gets `mode`, less the umask. Returns `count`, or the
// index of the file that failed.
size_t files_replace(const NewFile *files, size_t count, unsigned mode);

// With AT_FDCWD, the same for one file. Any other folder is a cache: whatever has the name is replaced, and
// nothing is synced.
bool file_replace(int folder, const char *path, const Bytes *parts, size_t count, unsigned mode);

// Removes a folder with all that it holds. Links are removed, not followed.
bool folder_remove(const char *path);
