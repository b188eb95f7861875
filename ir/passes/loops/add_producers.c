// The producers' half of staging (staging.h), in the kernel that the hardware runs. They are the threads with
// threadIdx.z above zero, which the dispatcher's code never sees.
//
// They copy only what the consumers' loop would read, or the rest of an aligned unit that holds some of it: a
// lane that has made no request takes the witness's addresses, and an iteration past the last takes the last.
// A chunk's place in the ring is filled again only after the barrier that follows its use.
#include "ir/passes/loops/staging.h"

// One copy that a producer makes for each chunk.
typedef struct Copy {
    const StagedStream *stream;
    IrValue *lane, *iteration; // within the chunk
    IrValue *first, *step;     // of the lane's stream
} Copy;

typedef struct Producer {
    Arena *scratch;
    const Staging *staging;
    IrBuilder builder;
    IrValue *rank, *witness, *trips;
    Vec(Copy) copies;
} Producer;

static IrValue *constant(const Producer *producer, int64_t number) {
    return ir_constant(producer->builder.function, IR_I32, number);
}

static IrValue *word_load(IrBuilder *builder, IrValue *address) {
    return ir_load(builder, IR_I32, address, sizeof(uint32_t));
}

static IrValue *lane_loop(Producer *producer, IrValue *lane) {
    return word_load(&producer->builder, REQUEST_ELEMENT(&producer->builder, producer->staging, loops, lane));
}

// Neighbouring producers take neighbouring units: along a row if elements are adjacent, else across the
// lanes. Counts are powers of two. Where there are fewer units than producers, several copy the same one.
static void copies_list(Producer *producer, const StagedStream *placed, uint32_t index) {
    IrBuilder *builder = &producer->builder;
    const Staging *staging = producer->staging;
    const Stream *stream = &placed->stream;
    int64_t elements = stream->unit / stream->size, along = staging->chunk / elements;
    int64_t lanes = stream->is_common ? 1 : STAGING_LANES, minors = stream->is_adjacent ? along : lanes;
    IrValue *rank = ir_binary_with(builder, IR_UREM, producer->rank, along * lanes);
    IrValue *step =
        stream->is_adjacent
            ? ir_constant(builder->function, IR_I64, stream->size)
            : ir_load(builder, IR_I64, REQUEST_FIELD(builder, staging, streams[index].step), sizeof(int64_t));
    for (int64_t done = 0; done < along * lanes; done += STAGING_PRODUCERS) {
        IrValue *minor =
            ir_binary_with(builder, IR_ADD, ir_binary_with(builder, IR_UREM, rank, minors), done % minors);
        IrValue *major =
            ir_binary_with(builder, IR_ADD, ir_binary_with(builder, IR_UDIV, rank, minors), done / minors);
        Copy copy = {placed, stream->is_adjacent ? major : minor,
                     ir_binary_with(builder, IR_MUL, stream->is_adjacent ? minor : major, elements),
                     .step = step};
        IrValue *source =
            ir_select(builder, ir_binary_with(builder, IR_NE, lane_loop(producer, copy.lane), 0), copy.lane,
                      producer->witness);
        copy.first =
            ir_load(builder, IR_PTR, REQUEST_ELEMENT(builder, staging, streams[index].firsts, source),
                    sizeof(uint64_t));
        vec_push(producer->scratch, &producer->copies, copy);
    }
}

static void copy_emit(Producer *producer, const Copy *copy, IrValue *chunk, IrValue *start) {
    IrBuilder *builder = &producer->builder;
    const Stream *stream = &copy->stream->stream;
    IrValue *last = ir_binary_with(builder, IR_AND, ir_binary_with(builder, IR_SUB, producer->trips, 1),
                                   -(int64_t)(stream->unit / stream->size));
    IrValue *iteration =
        ir_binary(builder, IR_UMIN, ir_binary(builder, IR_ADD, start, copy->iteration), last);
    IrValue *offset = ir_binary(builder, IR_MUL, ir_resize(builder, iteration, IR_I64, false), copy->step);
    IrValue *to = chunk_element(builder, chunk, copy->stream, copy->lane, copy->iteration);
    IrValue *made = IR_EMIT(builder, IR_COPY, IR_VOID, to, ir_element(builder, copy->first, offset, 1));
    made->as.memory.size = made->as.memory.alignment = stream->unit;
    made->flags = IR_ASYNC;
}

// Fetching runs ahead of the barriers by all but two of the ring's chunks: one is being read, and one
// awaited.
static void loop_serve(Producer *producer, const StagedLoop *staged) {
    IrBuilder *builder = &producer->builder;
    int64_t chunk = producer->staging->chunk, ahead = staged->chunks - 2;
    producer->copies.count = 0;
    for (uint32_t i = 0; i < staged->count; i++) copies_list(producer, &staged->streams[i], i);
    IrValue *whole = ir_binary_with(builder, IR_UDIV, producer->trips, chunk);
    IrLoop loop =
        ir_loop_begin(builder, constant(producer, 0), ir_binary_with(builder, IR_ADD, whole, 1 + ahead));
    IrValue *start = ir_binary_with(builder, IR_MUL, loop.counter, chunk);
    IrBlock *fetched = ir_fork(builder, ir_binary(builder, IR_ULT, start, producer->trips));
    IrValue *place = ring_chunk(builder, producer->staging, staged, loop.counter);
    vec_each (copy, &producer->copies) copy_emit(producer, copy, place, start);
    ir_continue_in(builder, fetched);
    IR_EMIT(builder, IR_AWAIT_COPIES, IR_VOID, constant(producer, ahead));
    IrBlock *met = ir_fork(builder, ir_binary(builder, IR_SLE, constant(producer, ahead), loop.counter));
    staging_barrier(builder);
    ir_continue_in(builder, met);
    ir_loop_end(builder, loop, constant(producer, 1));
}

static void requests_serve(Producer *producer) {
    IrBuilder *builder = &producer->builder;
    const Staging *staging = producer->staging;
    IrBlock *header = ir_block_new(builder->function);
    header->unroll = IR_UNROLL_NEVER;
    ir_continue_in(builder, header);
    staging_barrier(builder);
    producer->witness = ir_binary_with(
        builder, IR_AND, word_load(builder, REQUEST_FIELD(builder, staging, witness)), STAGING_LANES - 1);
    producer->trips = word_load(builder, REQUEST_FIELD(builder, staging, trips));
    IrValue *wanted = lane_loop(producer, producer->witness);
    for (uint32_t i = 0; i < staging->loops.count; i++) {
        IrBlock *other = ir_fork(builder, ir_binary_with(builder, IR_EQ, wanted, i + 1));
        loop_serve(producer, &staging->loops.items[i]);
        ir_jump(builder, header);
        builder->block = other;
    }
}

bool pass_add_producers(Pass *pass) {
    if (!pass->staging) return false;
    IrFunction *kernel = pass->function;
    Producer producer = {pass->scratch, pass->staging,
                         .builder = {kernel, kernel->blocks.items[0], .position = kernel->position}};
    IrBuilder *builder = &producer.builder;
    IrBlock *body = ir_entry_split(kernel);
    IrValue *lane = ir_launch(kernel, IR_THREAD_IDX, 0), *warp = ir_launch(kernel, IR_THREAD_IDX, 2);
    IrBlock *consuming = ir_fork(builder, ir_binary_with(builder, IR_NE, warp, 0));
    IrValue *before =
        ir_binary_with(builder, IR_MUL, ir_binary_with(builder, IR_SUB, warp, 1), STAGING_LANES);
    producer.rank = ir_binary(builder, IR_ADD, before, lane);
    if (pass->staging->loops.count) requests_serve(&producer);
    ir_return(builder, NULL);
    builder->block = consuming;
    if (pass->staging->loops.count)
        ir_store(builder, REQUEST_ELEMENT(builder, pass->staging, loops, lane), constant(&producer, 0),
                 sizeof(uint32_t));
    ir_jump(builder, body);
    ir_tidy(kernel);
    kernel->effects = ir_function_effects(kernel);
    return true;
}
