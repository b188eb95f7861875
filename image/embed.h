// The manifest inside PTX and cubins. It is an initialized global, so any assembler carries it from one to
// the other, and reading it back needs neither a compiler nor a GPU.
#pragma once

#include "image/manifest.h"

#define IMAGE_MANIFEST_SYMBOL "kcc_manifest"

void embed_manifest(Text *ptx, const ImageManifest *manifest);

// Reads the manifest of PTX or a cubin. Returns NULL, or why the image is damaged. `*found` is false for an
// image that kcc did not make.
const char *embed_extract(Arena *arena, const void *image, size_t size, ImageManifest *manifest, bool *found);
