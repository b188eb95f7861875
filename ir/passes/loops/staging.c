// A stream of adjacent elements has a row for each lane, and rows lie an odd number of widest accesses apart,
// so that neither side has bank conflicts. Any other stream has the lanes side by side.
#include "ir/passes/loops/staging.h"

#include "ir/passes/loops/unrolling.h"

enum { ROW_PADDING = IMAGE_MOST_ALIGNMENT };

static void stream_place(StagedLoop *staged, Stream stream, int64_t chunk) {
    int64_t row = chunk * stream.size;
    while (stream.unit > row) stream.unit /= 2;
    StagedStream placed = {stream, staged->chunk_bytes, .pitch = stream.size};
    if (stream.is_adjacent && !stream.is_common) {
        placed.lane_pitch = (int64_t)size_round_up(row, 2 * ROW_PADDING) + ROW_PADDING;
    } else if (!stream.is_common) {
        placed.lane_pitch = stream.size;
        placed.pitch *= STAGING_LANES;
    }
    int64_t end =
        placed.offset + (STAGING_LANES - 1) * placed.lane_pitch + (chunk - 1) * placed.pitch + stream.size;
    end = (int64_t)size_round_up(end, IMAGE_MOST_ALIGNMENT);
    if (staged->count == MOST_STREAMS || end * LEAST_RING_CHUNKS > STAGING_RING_BYTES) return;
    staged->streams[staged->count++] = placed;
    staged->chunk_bytes = end;
}

StagedLoop staged_loop_plan(const Streams *streams, Wide trips, uint32_t size, uint32_t chunk) {
    StagedLoop staged = {0};
    if ((uint64_t)size * chunk > UNROLL_LANE_BUDGET || trips < 2 * (Wide)chunk) return staged;
    vec_each (stream, streams) stream_place(&staged, *stream, chunk);
    if (staged.count)
        staged.chunks = (int64_t)wide_min(STAGING_RING_BYTES / staged.chunk_bytes, MOST_RING_CHUNKS);
    return staged;
}

static IrValue *element_at(IrBuilder *builder, IrValue *base, IrValue *index, int64_t scale) {
    return scale ? ir_element(builder, base, ir_resize(builder, index, IR_I64, false), scale) : base;
}

IrValue *request_field(IrBuilder *builder, const Staging *staging, size_t offset, IrValue *index,
                       size_t size) {
    IrValue *field = ir_offset(builder, ir_global(builder->function, staging->request), (int64_t)offset);
    return element_at(builder, field, index, (int64_t)size);
}

IrValue *ring_chunk(IrBuilder *builder, const Staging *staging, const StagedLoop *staged, IrValue *number) {
    return element_at(builder, ir_global(builder->function, staging->ring),
                      ir_binary_with(builder, IR_UREM, number, staged->chunks), staged->chunk_bytes);
}

IrValue *chunk_element(IrBuilder *builder, IrValue *chunk, const StagedStream *stream, IrValue *lane,
                       IrValue *iteration) {
    IrValue *row = element_at(builder, ir_offset(builder, chunk, stream->offset), lane, stream->lane_pitch);
    return element_at(builder, row, iteration, stream->pitch);
}
