// Words for people about a variant.
#pragma once

#include "runtime/tuner/variant.h"

// What the optimizer did to the function, and how it fills the device. `geometry` may be NULL.
void function_explain(Text *text, kcc_device *device, const Function *function, const Geometry *geometry);
