// Files that the build stores inside a program. CMake's kcc_embed_files defines a table of them, which its
// user declares as `extern const EmbeddedFile table[]`. It is sorted by name and ends with a NULL name.
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *name; // relative to the embedded folder, such as "kcc/types.h"
    const char *text; // followed by a zero byte that `size` does not count
    size_t size;
} EmbeddedFile;
