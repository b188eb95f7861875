// A device that never runs code, so that fuzzed programs and manifests can be loaded and launched. It claims
// to be a GPU, has little memory, accepts any image and drops every launch. Tensors work as on the cpu.
#pragma once

#include <kcc.h>

// Changes a cpu device that has just been opened.
void device_make_inert(kcc_device *device);
