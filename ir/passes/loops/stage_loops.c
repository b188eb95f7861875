// The consumers' half of staging (staging.h), in the interior's body. A new loop runs the whole chunks,
// unrolled, and the old one the last chunk. In both, the streams' loads read the ring.
//
// Each thread runs its own instructions in their order, so sums keep theirs. A stream's memory does not
// change during the launch, and the loop would have read all of it, so it may be read early and by others.
// The 32 threads of a block lie along x, and all that remain of them reach the loop and make as many trips,
// so they meet the same barriers.
#include "ir/passes/loops/counted_loop.h"
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/staging.h"

typedef struct Stager {
    const Staging *staging;
    const StagedLoop *staged;
    IrValue *lane;
    IrValue *chunk; // in the ring, that is being read
} Stager;

static IrValue *constant(const IrBuilder *builder, int64_t number) {
    return ir_constant(builder->function, IR_I32, number);
}

static IrValue *trips_emit(const CountedLoop *counted, IrBuilder *builder) {
    IrValue *last = ir_resize(builder, counted_last_iteration(counted, builder), IR_I32, false);
    return ir_select(builder, counter_test(builder, &counted->counter, counted->counter.start),
                     ir_binary_with(builder, IR_ADD, last, 1), constant(builder, 0));
}

static void request_mark(const Stager *stager, IrBuilder *builder, int64_t loop_number) {
    ir_store(builder, REQUEST_ELEMENT(builder, stager->staging, loops, stager->lane),
             constant(builder, loop_number), sizeof(uint32_t));
}

static void request_make(const Stager *stager, IrBuilder *builder, const CountedLoop *counted,
                         IrValue *trips) {
    const Staging *staging = stager->staging;
    const Loops *loops = &counted->ranges->loops;
    request_mark(stager, builder, stager->staged - staging->loops.items + 1);
    ir_store(builder, REQUEST_FIELD(builder, staging, witness), stager->lane, sizeof(uint32_t));
    ir_store(builder, REQUEST_FIELD(builder, staging, trips), trips, sizeof(uint32_t));
    for (uint32_t i = 0; i < stager->staged->count; i++) {
        const Stream *stream = &stager->staged->streams[i].stream;
        ir_store(builder, REQUEST_ELEMENT(builder, staging, streams[i].firsts, stager->lane),
                 stream_first(loops, counted->loop, builder, stream), sizeof(uint64_t));
        if (!stream->is_adjacent)
            ir_store(builder, REQUEST_FIELD(builder, staging, streams[i].step),
                     stream_step(loops, counted->loop, builder, stream), sizeof(int64_t));
    }
    staging_barrier(builder);
}

static void chunk_await(void *context, IrBuilder *builder, IrValue *number) {
    Stager *stager = context;
    staging_barrier(builder);
    stager->chunk =
        ring_chunk(builder, stager->staging, stager->staged, ir_resize(builder, number, IR_I32, false));
}

// `cloner` gives the copies of the loads, or the loads themselves.
static void loads_redirect(const Stager *stager, const Cloner *cloner, IrValue *iteration) {
    for (const StagedStream *own = stager->staged->streams;
         own < stager->staged->streams + stager->staged->count; own++) {
        IrValue *load = cloner_find(cloner, own->stream.load);
        IrBuilder builder = ir_builder_before(cloner->into, load);
        load->operands[0] = chunk_element(&builder, stager->chunk, own, stager->lane, iteration);
        load->as.memory.alignment = own->stream.size;
    }
}

static void copy_redirect(void *stager, const Cloner *cloner, uint32_t copy) {
    loads_redirect(stager, cloner, ir_constant(cloner->into, IR_I32, copy));
}

// Counts the loop's iterations from zero.
static IrValue *iteration_add(IrFunction *function, const Loop *loop) {
    IrValue *iteration = ir_phi(function, loop->header, IR_I32);
    IrBuilder builder = ir_builder_before(function, loop->latch->last);
    *ir_incoming(iteration, loop->preheader) = constant(&builder, 0);
    *ir_incoming(iteration, loop->latch) = ir_binary_with(&builder, IR_ADD, iteration, 1);
    return iteration;
}

static void loop_stage(const Staging *staging, uint32_t index, const CountedLoop *counted) {
    Loop *loop = loop_around(&counted->ranges->loops, counted->loop->header);
    IrFunction *function = counted->ranges->function;
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    IrValue *x = ir_resize(&builder, ir_launch(function, IR_GLOBAL_IDX, 0), IR_I32, false);
    Stager stager = {staging, &staging->loops.items[index],
                     .lane = ir_binary_with(&builder, IR_AND, x, STAGING_LANES - 1)};
    IrValue *trips = trips_emit(counted, &builder);
    request_make(&stager, &builder, counted, trips);
    IrValue *whole =
        ir_resize(&builder, ir_binary_with(&builder, IR_UDIV, trips, staging->chunk), IR_I64, false);
    loop_peel_with(counted->ranges, loop, whole, staging->chunk,
                   (PeelOptions){IR_UNROLL_NEVER, &stager, chunk_await, copy_redirect});
    builder = ir_builder_before(function, loop->preheader->last);
    chunk_await(&stager, &builder, whole);
    request_mark(&stager, &builder, 0);
    loads_redirect(&stager, &(Cloner){.into = function}, iteration_add(function, loop));
}

bool pass_stage_loops(Pass *pass) {
    Staging *staging = pass->staging;
    if (!staging) return false;
    IrModule *module = pass->function->module;
    Accesses accesses = accesses_find(pass->scratch, pass->function, pass->box);
    Uniformity uniformity = uniformity_find(pass->scratch, pass->function, stream_query);
    Vec(CountedLoop) chosen = {0};
    int64_t ring_bytes = 0;
    vec_each (loop, &accesses.ranges.loops.all) {
        Streams streams = streams_find(&accesses, &uniformity, *loop);
        StagedLoop staged = staged_loop_plan(&streams, ranges_trip_count(&accesses.ranges, *loop).high,
                                             (*loop)->size, staging->chunk);
        CountedLoop counted;
        if (!staged.count || !counted_loop_find(&counted, &accesses.ranges, *loop)) continue;
        vec_push(pass->scratch, &chosen, counted);
        vec_push(module->arena, &staging->loops, staged);
        ring_bytes = (int64_t)wide_max(ring_bytes, staged.chunks * staged.chunk_bytes);
    }
    if (!chosen.count) return false;
    staging->request = ir_shared_new(module, "request", sizeof(StagingRequest));
    staging->ring = ir_shared_new(module, "ring", ring_bytes);
    for (uint32_t i = 0; i < chosen.count; i++) loop_stage(staging, i, &chosen.items[i]);
    ir_tidy(pass->function);
    return true;
}
