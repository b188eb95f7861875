#pragma once

#include "image/manifest.h"
#include "tests/fuzz/fuzz.h"

// The runtime refuses a build whose manifest does not read back. Aborts on a finding.
static inline void fuzz_check_manifest(Arena *arena, const ImageManifest *manifest) {
    Text text = {.arena = arena};
    manifest_write(&text, manifest);
    const char *error = manifest_read(arena, &(const char *){text.data}, &(ImageManifest){0});
    fuzz_require(!error, "%s, in the manifest:\n%s", error, text.data);
}
