// One call of an algorithm: its stream, its operands and its scratch memory. Only call.c and operands.c see
// inside the runtime's handles; the algorithms launch through its public interface.
#pragma once

#include "runtime/error.h"

#include <kcc/algorithms.h>

enum { WARP_SIZE = 32, WIDEST_ACCESS = 16, SECTOR = 32 };

typedef enum Scratch {
    // Zero at first, and left by each kernel as the next one needs it.
    SCRATCH_COUNTERS,
    SCRATCH_CHAIN,
    // Holding anything.
    SCRATCH_PARTS,
    SCRATCH_TOTALS,
    SCRATCH_KEYS,
    SCRATCH_PAYLOADS,
    SCRATCH_COUNT
} Scratch;

typedef struct Workspace Workspace;
typedef struct Programs Programs;

typedef struct Call {
    const char *name; // of the public function
    kcc_device *device;
    const kcc_device_info *info;
    kcc_stream *stream;
    Programs *programs;   // the device's
    Workspace *workspace; // the stream's, locked once the call has taken scratch memory
    kcc_tensor *recorded[SCRATCH_COUNT];
} Call;

void call_end(Call *call);

// Declares `call`, which ends with the enclosing function, on the device of the tensor `out`.
#define CALL_BEGIN(out, stream)                                                                              \
    REQUIRE(out);                                                                                            \
    __attribute__((cleanup(call_end))) Call call = {.name = __func__};                                       \
    TRY(call_begin(&call, out, stream))

kcc_status call_begin(Call *call, const kcc_tensor *out, kcc_stream *stream);

// Fails the call for a wrong argument.
#define call_refuse(call, ...)                                                                               \
    (error_set(__VA_ARGS__), fail(KCC_ERROR_ARGUMENT, "%s: %s", (call)->name, kcc_last_error()))

// A tensor of at least `size` bytes, for a kernel's `void *`. It serves until the call ends.
kcc_status call_scratch(Call *call, Scratch kind, int64_t size, kcc_tensor **scratch);

static inline int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

static inline int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}
