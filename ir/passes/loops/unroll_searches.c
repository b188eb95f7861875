// Unrolls a search: a short counted loop that may also leave early, and whose bound is known only at run
// time. A new loop runs several iterations at a time without the counter's test, for as long as the counter
// allows. The old loop takes over where that ends, or at the start of the iteration that would leave.
//
// So the start of that iteration runs twice. It may only read and check, which changes nothing.
#include "ir/clone.h"
#include "ir/passes/loops/counted_loop.h"
#include "ir/passes/loops/unrolling.h"

enum { SIZE_LIMIT = 32, MOST_COPIES = 8 };

// Whether the loop is one chain of blocks, which can run again up to its last exit.
static bool loop_is_search(const Loops *loops, const Loop *loop) {
    bool can_repeat = true;
    vec_each (at, &loop->blocks) {
        const IrBlock *block = *at;
        can_repeat &= ir_block_can_run_again(block);
        bool leaves = loop_leaves_from(loops, loop, block);
        if (leaves ? !can_repeat : block->successors[1] != NULL) return false;
    }
    return !loop->leaves_at_header && !(loop->effects & (IR_ORDERS | IR_CONVERGENT));
}

// Gives the first phis of `to` the latest copies of the loop's own, for a new edge.
static void state_pass(const Cloner *cloner, const Loop *loop, IrBlock *to) {
    IrValue *joined = to->first;
    ir_each_phi (phi, loop->header) {
        ir_operand_add(cloner->into, joined, cloner_find(cloner, phi));
        joined = joined->next;
    }
}

static void iteration_emit(Cloner *cloner, IrBuilder *builder, const CountedLoop *counted, IrBlock *join) {
    const Loop *loop = counted->loop;
    vec_each (at, &loop->blocks) {
        const IrBlock *block = *at;
        for (const IrValue *value = ir_first_non_phi(block); value->next; value = value->next)
            clone_instruction(cloner, builder, value);
        if (block == loop->header || !block->successors[1]) continue;
        IrBlock *next = ir_block_new(builder->function);
        bool stays = loop_contains(&counted->ranges->loops, loop, block->successors[0]);
        ir_branch(builder, cloner_find(cloner, block->last->operands[0]), stays ? next : join,
                  stays ? join : next);
        state_pass(cloner, loop, join);
        builder->block = next;
    }
    IrValues next = {0};
    ir_each_phi (phi, loop->header)
        vec_push(cloner->scratch, &next, cloner_find(cloner, *ir_incoming(phi, loop->latch)));
    IrValue **carried = next.items;
    ir_each_phi (phi, loop->header) cloner_set(cloner, phi, *carried++);
}

// The last iteration is left out of the count, which then cannot wrap.
static IrValue *rounds_emit(const CountedLoop *counted, IrBuilder *builder, uint32_t copies) {
    const Counter *counter = &counted->counter;
    IrValue *rounds = ir_binary_with(builder, IR_UDIV, counted_last_iteration(counted, builder), copies);
    return ir_select(builder, counter_test(builder, counter, counter->start), rounds,
                     ir_constant(builder->function, rounds->type, 0));
}

static void search_unroll(const CountedLoop *counted, uint32_t copies) {
    IrFunction *function = counted->ranges->function;
    const Loop *loop = counted->loop;
    IrBlock *header = ir_block_new(function), *body = ir_block_new(function), *join = ir_block_new(function);
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    IrValue *rounds = rounds_emit(counted, &builder, copies);
    ir_block_move_tail(loop->preheader->last, join);
    builder.before = NULL;
    ir_jump(&builder, header);
    builder.block = header;
    Cloner cloner = {counted->ranges->arena, .into = function};
    IrBuilder joining = ir_builder_before(function, join->last);
    ir_each_phi (phi, loop->header) {
        cloner_set(&cloner, phi, IR_EMIT(&builder, IR_PHI, phi->type, *ir_incoming(phi, join)));
        *ir_incoming(phi, join) = ir_emit(&joining, IR_PHI, phi->type, 0, NULL);
    }
    IrValue *round = IR_EMIT(&builder, IR_PHI, rounds->type, ir_constant(function, rounds->type, 0));
    ir_branch(&builder, ir_binary(&builder, IR_SLT, round, rounds), body, join);
    state_pass(&cloner, loop, join);
    builder.block = body;
    for (uint32_t i = 0; i < copies; i++) iteration_emit(&cloner, &builder, counted, join);
    ir_operand_add(function, round, ir_binary_with(&builder, IR_ADD, round, 1));
    ir_jump(&builder, header);
    state_pass(&cloner, loop, header);
    header->unroll = loop->header->unroll = IR_UNROLL_NEVER;
}

static bool loop_unroll(Unroller *unroller, Loop *loop) {
    const Ranges *ranges = &unroller->ranges;
    uint32_t copies = unroller->pass->unroll < MOST_COPIES ? unroller->pass->unroll : MOST_COPIES;
    CountedLoop counted = {ranges, loop, loop_counter(ranges->function, &ranges->loops, loop)};
    Interval trips = ranges_trip_count(ranges, loop);
    if (copies < 2 || loop->height > 1 || loop->size > SIZE_LIMIT || loop->header->unroll ||
        trips.high <= MOST_FULL_TRIPS || trips.low == trips.high || !counter_is_steady(&counted.counter) ||
        !loop_is_search(&ranges->loops, loop) || !unroll_budget_take(unroller, loop, copies))
        return false;
    search_unroll(&counted, copies);
    return true;
}

bool pass_unroll_searches(Pass *pass) { return loops_unroll(pass, loop_unroll); }
