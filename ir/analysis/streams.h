// Streams: the loads of a long loop whose addresses are all known before it starts, so that other threads can
// fetch them ahead.
#pragma once

#include "ir/analysis/accesses.h"
#include "ir/analysis/uniformity.h"

// A load of an argument that the kernel never writes. It runs once in every iteration, and each moves its
// address by the same step, which is also the same in all threads along x.
typedef struct Stream {
    IrValue *load;
    uint32_t size;
    // The bytes that may be copied at once: `size`, or more if the elements are adjacent and start aligned.
    uint32_t unit;
    bool is_adjacent; // the step is `size`
    bool is_common;   // all threads along x read the same elements
} Stream;

typedef Vec(Stream) Streams;

// The threads that are compared must be those along x, in any blocks.
static const UniformityQuery stream_query = {.axes = 1, .block_axes = 1};

// There are none unless the loop is innermost and counted, cannot fault, and has at most INT32_MAX
// iterations, the same in all those threads. Hoists the invariant parts of their addresses.
Streams streams_find(const Accesses *accesses, const Uniformity *uniformity, const Loop *loop);

// These emit, before the loop, the first address of a stream, and its step in bytes as an i64.
IrValue *stream_first(const Loops *loops, const Loop *loop, IrBuilder *builder, const Stream *stream);
IrValue *stream_step(const Loops *loops, const Loop *loop, IrBuilder *builder, const Stream *stream);
