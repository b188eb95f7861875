// The check device, and the launch that cases/case.h describes.
#pragma once

#include "tests/harness/device.h"

enum { CASE_BLOCK = 64, CASE_THREADS = 2 * CASE_BLOCK };

// Opened on first use, and closed by check_close.
kcc_device *check_device(void);
void check_close(void);

// Runs the kernel, and returns the report, or "" if there was none.
const char *case_run(kcc_module *module, const char *name);
