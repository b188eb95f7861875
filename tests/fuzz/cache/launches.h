// Uses a kernel or a module in every way that reads its manifest. Any call may fail.
#pragma once

#include <kcc.h>

void kernel_exercise(kcc_device *device, kcc_kernel *kernel);
void module_exercise(kcc_device *device, kcc_module *module);
