// What the runtime's tests share.
#pragma once

#include "tests/harness/device.h"
#include "tests/runtime/shared.h"

#define ONE_THREAD KCC_CONFIG(.threads = {1}, .block = {1})

#define assert_status(call, status, part)                                                                    \
    do {                                                                                                     \
        cr_assert_eq((call), status, "%s: %s", #call, kcc_last_error());                                     \
        assert_contains(kcc_last_error(), part);                                                             \
    } while (0)

#define assert_refused(call, part) assert_status(call, KCC_ERROR_ARGUMENT, part)

// The tensor holds exactly these values of type T.
#define assert_holds(tensor, T, ...)                                                                         \
    do {                                                                                                     \
        T expected_[] = {__VA_ARGS__}, actual_[COUNT_OF(expected_)];                                         \
        assert_ok(kcc_tensor_read(tensor, actual_, sizeof actual_));                                         \
        for (size_t i_ = 0; i_ < COUNT_OF(expected_); i_++)                                                  \
            cr_assert(actual_[i_] == expected_[i_], "%s[%zu] is %g, not %g", #tensor, i_,                    \
                      (double)actual_[i_], (double)expected_[i_]);                                           \
    } while (0)

// A kernel of kernels.kc.
kcc_kernel *kernel(const char *name);

kcc_tensor *zeros(kcc_type type, kcc_shape shape);
kcc_tensor *upload(kcc_type type, kcc_shape shape, const void *host);

// Holds 0, 1, 2... as int.
kcc_tensor *counting(kcc_shape shape);
kcc_tensor *slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t end);
kcc_stream *stream_new(void);
kcc_event *event_new(void);

// Holds up the stream until gate_open.
kcc_tensor *gate_close(kcc_stream *stream);
void gate_open(kcc_tensor *gate);

// Runs `work` in a child process, which must then be awaited: it passes if `work` returned true.
int child_start(bool (*work)(void));
void child_await(int child);
