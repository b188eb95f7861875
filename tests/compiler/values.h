// Runs a kernel over rows of 64-bit cells, each of which holds the bits of one value.
#pragma once

#include "tests/harness/device.h"

#include <stdint.h>

// The kernel is k(const unsigned long in[A][N], unsigned long out[B][N]), with a thread for each of N
// columns.
#define VALUES_KERNEL(name)                                                                                  \
    "[kernel] void " name                                                                                    \
    "(const unsigned long in[][N], unsigned long out[][N]) { long i = globalIdx.x; if (i >= N) return;\n"

static inline void values_run(kcc_device *device, kcc_kernel *kernel, int64_t columns, const uint64_t *in,
                              int64_t in_rows, uint64_t *out, int64_t out_rows) {
    KCC_SCOPED(tensor) inputs = NULL;
    KCC_SCOPED(tensor) outputs = NULL;
    assert_ok(kcc_tensor_upload(device, KCC_U64, KCC_SHAPE(in_rows, columns), in, &inputs));
    assert_ok(kcc_tensor_create(device, KCC_U64, KCC_SHAPE(out_rows, columns), &outputs));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {columns}), inputs, outputs));
    assert_ok(kcc_tensor_read(outputs, out, kcc_tensor_bytes(outputs)));
}

static inline uint64_t real_bits(double value, bool is_single) {
    uint64_t bits = 0;
    if (is_single)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

static inline double bits_real(uint64_t bits, bool is_single) {
    union {
        uint64_t bits;
        float single;
        double twice;
    } cell = {bits};
    return is_single ? cell.single : cell.twice;
}
