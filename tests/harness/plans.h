// For tests of one plan, which must not depend on what the tuner would try.
#pragma once

#include <kcc.h>

// Makes the module behave as if it had been built with a record of this plan for its first kernel, which must
// not have been looked up yet. `signature` is the record's line from `grid` to the last slot. KCC_TUNE must
// not be off.
void test_plan_add(kcc_module *module, const char *signature, const char *plan);

// The kernel's latest launch has this plan, or "general".
void assert_variant(kcc_kernel *kernel, const char *plan);
