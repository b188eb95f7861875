// From a bundle's images to a module.
#pragma once

#include "runtime/module.h"

#include <kcc/bundle.h>

// The module keeps no pointer into the bundle. The caller frees it, on failure too.
kcc_status bundle_make_module(const kcc_bundle *bundle, kcc_device *device, kcc_module **module);
