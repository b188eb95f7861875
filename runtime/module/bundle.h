// From a bundle's images to a module.
#pragma once

#include "runtime/module/module.h"

#include <kcc/bundle.h>

// The newest image of this kind that runs on `arch`, or NULL.
const kcc_image *bundle_choose(const kcc_bundle *bundle, int kind, int arch);

// The module keeps no pointer into the bundle. The caller frees it, on failure too.
kcc_status bundle_make_module(const kcc_bundle *bundle, kcc_device *device, kcc_module **module);
