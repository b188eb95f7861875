// Words for people about a variant.
#pragma once

#include "runtime/tuner/variant.h"

// Its plan, or "general". NULL stands for the general function.
const char *variant_title(Arena *arena, const Function *function);

// What the optimizer did to the function, and how it fills the device. `geometry` may be NULL.
void function_explain(Text *text, kcc_device *device, const Function *function, const Geometry *geometry);
