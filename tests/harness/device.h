// The device that KCC_DEVICE names, so that one suite serves cpu and the GPU. Starting CUDA takes a fifth
// of a second and each test is a process, so a test should hold many cases.
#pragma once

#include <kcc.h>
#include <stdbool.h>

#include "tests/harness/harness.h"

#define assert_ok(call) cr_assert_eq((call), KCC_OK, "%s: %s", #call, kcc_last_error())

// The call fails, with a message that holds `part`.
#define assert_fails(call, part)                                                                             \
    do {                                                                                                     \
        cr_assert_neq((call), KCC_OK, "%s succeeded", #call);                                                \
        assert_contains(kcc_last_error(), part);                                                             \
    } while (0)

// Opens the device on first use. It is closed when the test ends.
kcc_device *test_device(void);

bool test_on_gpu(void);

// Skips the test, and says so, unless the device is a GPU.
void test_require_gpu(void);
// Likewise if the device is a GPU too old for sync_grid.
void test_require_grid_barrier(void);

// A module on the test device, from source text or from a file. Where the device is no GPU, the source also
// goes through test_assemble.
kcc_module *test_module(const char *source);
kcc_module *test_module_load(const char *path);

kcc_kernel *test_kernel(kcc_module *module, const char *name);
