// From a bundle's images to a module.
#pragma once

#include "runtime/module/module.h"

#include <kcc/bundle.h>

// The newest image of this kind that runs on `arch`, or NULL.
const kcc_image *bundle_choose(const kcc_bundle *bundle, int kind, int arch);

// A copy of its contents, decompressed and followed by a NUL; or none, if it is damaged.
Bytes bundle_image_read(Arena *arena, const kcc_image *image);

// Also gives the image that it was made of. The module keeps no pointer into the bundle, whose library may be
// unloaded. The caller frees it, on failure too.
kcc_status bundle_make_module(const kcc_bundle *bundle, kcc_device *device, kcc_module **module,
                              const kcc_image **general);

// Adds to the module's presets the kernel's candidates that go with the image `general`: all, or on failure
// none. The caller holds the module's lock.
kcc_status bundle_offer_candidates(const kcc_bundle *bundle, const kcc_image *general, kcc_kernel *kernel);
