// Strides: how each value changes between neighbouring threads along one axis, or between the iterations of
// one loop. An address with a small stride makes a coalesced access on a GPU, and a vector access on a cpu.
#pragma once

#include "ir/analysis/origins.h"
#include "ir/analysis/ranges.h"

// The kinds form a lattice, in this order.
typedef struct Stride {
    enum {
        STRIDE_UNSET,
        STRIDE_UNIFORM,
        STRIDE_EXACT,  // the value is `step` more in each neighbour than in the one before
        STRIDE_LIKELY, // as STRIDE_EXACT in most runs; code that relies on it must test it
        STRIDE_VARYING,
    } kind;
    int64_t step; // wraps as the value does; in bytes for a pointer
} Stride;

typedef struct Strides {
    IrFunction *function;
    uint32_t axis;    // if `loop` is NULL, the neighbours are threads along this axis
    const Loop *loop; // otherwise they are this loop's iterations
    const Loops *loops;
    // The length of a run: the neighbours that are compared. A run of threads starts at a multiple of its
    // length.
    uint32_t run;
    Stride *values;  // by id; use stride_of
    bool spans_rows; // the neighbours are threads of consecutive ranks, so no index has a stride
    bool estimates;  // no code relies on them, so a likely stride need not be one that code can test
} Strides;

// `run` threads must lie in one block.
Strides strides_along_axis(const Ranges *ranges, uint32_t axis, uint32_t run);
// For estimates. The runs are as short as a tile, so that short rows have strides too.
Strides strides_estimate_along_axis(const Ranges *ranges, uint32_t axis);
// Takes over the table of `earlier`, so that many loops cost no more memory than one.
Strides strides_along_loop(const Ranges *ranges, const Origins *origins, const Loop *loop, Strides *earlier);

Stride stride_of(const Strides *strides, const IrValue *value);

static inline bool is_uniform_along(const Strides *strides, const IrValue *value) {
    return stride_of(strides, value).kind <= STRIDE_UNIFORM;
}

// The distance in elements from one neighbour's load or store to the next one's; -1 if it varies, is negative
// or is not a whole number.
int64_t access_spacing(const Strides *strides, const IrValue *access);

// From stride_rules.c. A caller that knows better where threads diverge runs its own fixed point on these.

// The stride of an instruction without effects, from those of its operands, where no neighbours diverge.
Stride stride_transfer(const Strides *strides, const IrValue *value);
// Joins `stride` into what is known of the instruction. Returns whether that changed.
bool stride_widen(Strides *strides, const IrValue *value, Stride stride);
// Whether the instruction's likely stride is a guess, which must be tested in every neighbour. Any other
// likely stride holds if those of the operands do, tensors are dense and extensions do not wrap.
bool stride_is_guessed(const IrValue *value);
// What an operand of IR_ELEMENT that is a dimension's stride probably equals, or 0.
int64_t dimension_stride_expected(const IrFunction *function, const IrValue *operand);

static inline bool is_thread_index(const IrValue *value, uint32_t axis) {
    return value->op == IR_LAUNCH && value->as.launch.axis == axis &&
           (value->as.launch.kind == IR_THREAD_IDX || value->as.launch.kind == IR_GLOBAL_IDX);
}
