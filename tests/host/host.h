// A program that uses libkcc under one odd circumstance. It prints nothing and exits with 0 if all is well.
#pragma once

#include <err.h>
#include <kcc.h>

#define MUST(call) ((call) == KCC_OK ? (void)0 : errx(1, "%s: %s", #call, kcc_last_error()))
#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "not %s: %s", #condition, kcc_last_error()))

kcc_device *device_open(const char *id);
kcc_kernel *kernel_compile(kcc_device *device, const char *source); // the one named k

// Compiles, launches, tunes and saves, and checks the values.
void work_do(kcc_device *device);

// A path in the cache's folder. It lasts until the next call.
const char *scratch_path(const char *name);

// clang-format off
#define HOSTS(X)                                                                                             \
    X(exits_beside_kernels) X(exits_beside_compiles) X(works_as_it_exits) X(has_a_small_stack)               \
    X(limits_its_files) X(saves_to_a_closed_pipe) X(traps_float_exceptions) X(has_a_decimal_comma)           \
    X(has_no_standard_files) X(has_no_descriptors_left) X(starts_children)                                \
    X(exits_beside_a_backlog) X(reads_a_backlog_as_it_exits) X(polls_a_backlog_as_it_exits)                  \
    X(forks_beside_a_backlog)                                                                                \
    X(exits_in_a_first_compile) X(exits_as_a_device_opens) X(ends_its_main_thread) X(joins_as_it_exits) X(loads_as_it_exits)
// clang-format on

#define DECLARE(name) void name(void);
HOSTS(DECLARE)
#undef DECLARE
