// Staging: a block's first warp, the consumers, runs 32 logical threads. Its other warps, the producers,
// fetch the streams of the long loops (ir/analysis/streams.h) into a ring in shared memory, a chunk of
// iterations at a time. The two run different code, and meet at barriers:
//
//     consumers (stage_loops.c)          producers (add_producers.c)
//     write a request for the loop
//     barrier                            barrier; read the request, or leave if there is none
//     for each chunk                     for each chunk
//         barrier; run its iterations        fetch a later chunk; await this one; barrier
//     withdraw the request
//
// The last chunk is partial, or empty. Consumers that have left, or faulted, count as having arrived and have
// no request, so the producers end when all of them have.
#pragma once

#include "image/plan.h"
#include "ir/analysis/streams.h"
#include "ir/passes/pass.h"

enum { MOST_STREAMS = 8, STAGING_RING_BYTES = 45 * 1024, LEAST_RING_CHUNKS = 3, MOST_RING_CHUNKS = 8 };

// Where a chunk holds a stream's element, in bytes: `offset + lane * lane_pitch + iteration * pitch`.
typedef struct StagedStream {
    Stream stream;
    int64_t offset, lane_pitch, pitch;
} StagedStream;

typedef struct StagedLoop {
    StagedStream streams[MOST_STREAMS];
    uint32_t count;
    int64_t chunk_bytes, chunks; // of the ring
} StagedLoop;

// The streams that fit the ring, in chunks of `chunk` iterations, for a loop of `size` instructions and at
// most `trips` iterations. There are none if it is too short for that, or too large to unroll so far.
StagedLoop staged_loop_plan(const Streams *streams, Wide trips, uint32_t size, uint32_t chunk);

// The layout of a request in shared memory. Each consumer writes its own entries, and all write the rest.
typedef struct StagingRequest {
    uint32_t loops[STAGING_LANES]; // counted from one; or zero
    uint32_t witness;              // a consumer that has made the request
    uint32_t trips;
    struct StreamRequest {
        int64_t step;
        uint64_t firsts[STAGING_LANES];
    } streams[MOST_STREAMS];
} StagingRequest;

struct Staging {
    uint32_t chunk; // as in ImagePlan.stage
    IrGlobal *request, *ring;
    Vec(StagedLoop) loops;
};

static inline void staging_barrier(IrBuilder *builder) { ir_barrier(builder)->flags = IR_UNALIGNED; }

// Where the request has a field. `index` is NULL, or chooses among its elements of `size` bytes.
IrValue *request_field(IrBuilder *builder, const Staging *staging, size_t offset, IrValue *index,
                       size_t size);
#define REQUEST_FIELD(builder, staging, field)                                                               \
    request_field(builder, staging, offsetof(StagingRequest, field), NULL, 0)
#define REQUEST_ELEMENT(builder, staging, field, index)                                                      \
    request_field(builder, staging, offsetof(StagingRequest, field), index,                                  \
                  sizeof((StagingRequest){0}.field[0]))

// Where the ring has the chunk with this number, and where that has a stream's element. The indices are i32.
IrValue *ring_chunk(IrBuilder *builder, const Staging *staging, const StagedLoop *staged, IrValue *number);
IrValue *chunk_element(IrBuilder *builder, IrValue *chunk, const StagedStream *stream, IrValue *lane,
                       IrValue *iteration);
