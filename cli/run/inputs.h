// Tensors that come from files.
#pragma once

#include "cli/run/call.h"

bool input_is_file(const char *value);

// The file's path, without what says how to read it.
const char *input_path(const char *value);

// Loads the file as parameter `index` takes it, with elements of `type`, or the file's own for KCC_NO_TYPE.
// An array is converted only to a type that is declared or given, and never to one that another file
// determined.
kcc_tensor *input_load(Call *call, size_t index, kcc_type type, const char *value);
