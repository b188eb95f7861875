// From a request to compiled code, by way of the disk cache. Nothing here needs a device.
#pragma once

#include "compiler/compiler.h"
#include "runtime/module/cache.h"

#include <kcc.h>

// A zeroed one is empty. Its holder frees the arena, after a failure too.
typedef struct Build {
    Arena arena;
    Bytes image; // PTX, a cubin, parts of those or a cpu object, followed by a NUL
    ImageManifest manifest;
    bool is_foreign;      // kcc did not make the image, so it has no manifest
    bool is_new;          // it has just been compiled, and was not in the cache
    const char *warnings; // or ""
    const char *ir;       // the prepared IR, from which variants are built; or NULL
    Vec(CompilerDependency) dependencies;
} Build;

// Reads the build from the cache, or compiles it and stores it there.
kcc_status build_obtain(const CompilerRequest *request, bool uses_cache, Build *build);

// Copies PTX or a cubin, and reads its manifest. Parts are only copied.
kcc_status build_from_image(const void *image, size_t size, Build *build);

// The rest allocates in arenas, so it is called under error_guard.

// Covers the request, its variant included, and the compiler's builds. False if there is no compiler.
bool build_key(Arena *scratch, const CompilerRequest *request, CacheKey *key);

// A build as bytes. The unpacked one points into them, and they are aligned to 8.
void build_pack(Text *bytes, const Build *build);
bool build_unpack(Bytes bytes, Build *build);
