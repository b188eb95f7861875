// Whole files, read and replaced.
#pragma once

#include "support/text.h"

#include <fcntl.h>

// Appends a file's bytes. `folder` is a descriptor or AT_FDCWD. Sets errno on failure, as do file_write,
// file_replace and folder_remove.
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

// Replaces a file with the joined parts, whole or not at all. A new file gets `mode`, less the umask.
// With AT_FDCWD, a link is followed.
bool file_replace(int folder, const char *path, const Bytes *parts, size_t count, unsigned mode);

// Removes a folder with all that it holds. Links are removed, not followed.
bool folder_remove(const char *path);
