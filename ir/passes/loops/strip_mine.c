// Runs a loop with a small body and a 64-bit counter in strips that an int can count. NVIDIA's assembler
// unrolls only loops with an int counter far enough to hide the latency of their loads.
//
// An outer loop carries the phis from one strip to the next, and each strip is no longer than the iterations
// that remain, so the same ones run in the same order. The header runs once more for each strip, so it may
// hold nothing but its test.
#include "ir/passes/loops/counted_loop.h"

enum { SIZE_LIMIT = 32, STRIP = 1 << 30 };

static IrValue *strip_length(CountedLoop *counted, IrBuilder *builder) {
    const Counter *counter = &counted->counter;
    IrValue *more = ir_binary_with(builder, IR_UMIN, counted_last_iteration(counted, builder), STRIP);
    IrValue *length = ir_binary_with(builder, IR_ADD, ir_resize(builder, more, IR_I32, false), 1);
    return ir_select(builder, counter_test(builder, counter, counter->start), length,
                     ir_constant(builder->function, IR_I32, 0));
}

static void loop_strip_mine(CountedLoop *counted) {
    IrFunction *function = counted->ranges->function;
    const Loop *loop = counted->loop;
    IrBlock *header = loop->header, *preheader = loop->preheader;
    bool stays = loop_stays_if_true(&counted->ranges->loops, loop);
    IrBlock *exit = loop_exit_new(function, &counted->ranges->loops, loop);
    IrBlock *again = ir_edges_gather(function, &header, 1, exit),
            *outer = ir_edges_gather(function, &preheader, 1, header);
    outer->unroll = IR_UNROLL_NEVER;
    IrBuilder builder = ir_builder_before(function, again->last);
    ir_remove(again->last);
    ir_edge_drop(again, exit);
    builder.before = NULL;
    ir_branch(&builder, header->last->operands[0], stays ? outer : exit, stays ? exit : outer);

    builder = ir_builder_before(function, outer->last);
    ir_each_phi (phi, header)
        *ir_incoming(phi, outer) = IR_EMIT(&builder, IR_PHI, phi->type, *ir_incoming(phi, outer), phi);
    counted->counter.start = *ir_incoming(counted->counter.phi, outer);
    IrValue *length = strip_length(counted, &builder), *count = ir_phi(function, header, IR_I32);
    *ir_incoming(count, outer) = ir_constant(function, IR_I32, 0);
    builder = ir_builder_before(function, header->last);
    *ir_incoming(count, loop->latch) = ir_binary_with(&builder, IR_ADD, count, 1);
    header->last->operands[0] =
        stays ? ir_binary(&builder, IR_SLT, count, length) : ir_binary(&builder, IR_SLE, length, count);
}

static bool loop_try(CountedLoop *counted) {
    const Loop *loop = counted->loop;
    // The header will run once more for each strip.
    bool only_tests = ir_first_non_phi(loop->header)->next == loop->header->last;
    bool is_long =
        counted->counter.phi->type == IR_I64 && ranges_trip_count(counted->ranges, loop).high > STRIP;
    if (!only_tests || !is_long || loop->size > SIZE_LIMIT || loop->effects & ~(IR_READS | IR_APPROXIMATE) ||
        loop->header->unroll)
        return false;
    loop_strip_mine(counted);
    return true;
}

bool pass_strip_mine(Pass *pass) { return counted_loops_transform(pass, IR_READS, loop_try); }
