#include "ir/passes/loops/peel.h"

#include <assert.h>

typedef struct Carried {
    IrValue *phi, *start;
    IrValue *step;  // if it is an induction variable, which is computed from the round and needs no phi
    IrValue *round; // its phi in the new loop
    unsigned flags; // for the arithmetic of an induction variable
} Carried;

typedef struct Peeler {
    Cloner cloner;
    IrBuilder builder;
    Vec(Carried) carried;
    PeelOptions options;
} Peeler;

// The value of an induction variable after some iterations. As a product, it shows its alignment to later
// passes.
static IrValue *value_after(IrBuilder *builder, const Carried *carried, IrValue *iterations) {
    IrValue *moved =
        ir_binary(builder, IR_MUL, ir_resize(builder, iterations, carried->step->type, true), carried->step);
    if (carried->phi->type == IR_PTR) return ir_element(builder, carried->start, moved, 1);
    IrValue *sum = ir_binary(builder, IR_ADD, carried->start, moved);
    sum->flags = moved->flags = carried->flags;
    return sum;
}

// An induction variable that rises from zero or more, and is small after each step, has also moved by a small
// amount. Saying so spares the domain a condition for each copy.
static unsigned induction_flags(const Ranges *ranges, const Loop *loop, const Carried *carried) {
    bool is_small =
        carried->step && (*ir_incoming(carried->phi, loop->latch))->flags & IR_SMALL &&
        range_of(ranges, carried->step)->interval.low > 0 &&
        interval_contains((Interval){0, small_interval.high}, range_of(ranges, carried->start)->interval);
    return is_small ? IR_SMALL : 0;
}

static void inductions_set(Peeler *peeler, IrValue *iterations) {
    vec_each (carried, &peeler->carried)
        if (carried->step)
            cloner_set(&peeler->cloner, carried->phi, value_after(&peeler->builder, carried, iterations));
}

static void copies_emit(Peeler *peeler, const Loop *loop, IrValue *round, uint32_t copies) {
    Region iteration = {ir_first_non_phi(loop->header),
                        {.items = loop->blocks.items + 1, .count = loop->blocks.count - 1},
                        loop->header};
    const PeelOptions *options = &peeler->options;
    if (options->round_begins) options->round_begins(options->context, &peeler->builder, round);
    IrValue *first = ir_binary_with(&peeler->builder, IR_MUL, round, copies);
    for (uint32_t i = 0; i < copies; i++) {
        inductions_set(peeler, ir_binary_with(&peeler->builder, IR_ADD, first, i));
        clone_region(&peeler->cloner, &peeler->builder, &iteration);
        if (options->copy_ends) options->copy_ends(options->context, &peeler->cloner, i);
    }
}

static void rounds_emit(Peeler *peeler, const Loop *loop, IrValue *rounds, uint32_t copies) {
    IrBuilder *builder = &peeler->builder;
    IrFunction *function = builder->function;
    IrBlock *header = ir_block_new(function), *body = ir_block_new(function), *exit = ir_block_new(function);
    header->unroll = peeler->options.unroll;
    ir_jump(builder, header);
    builder->block = header;
    IrValue *round = IR_EMIT(builder, IR_PHI, IR_I64, ir_constant(function, IR_I64, 0));
    vec_each (carried, &peeler->carried)
        if (!carried->step)
            carried->round = cloner_set(&peeler->cloner, carried->phi,
                                        IR_EMIT(builder, IR_PHI, carried->phi->type, carried->start));
    ir_branch(builder, ir_binary(builder, IR_SLT, round, rounds), body, exit);
    builder->block = body;
    copies_emit(peeler, loop, round, copies);
    ir_operand_add(function, round, ir_binary_with(builder, IR_ADD, round, 1));
    vec_each (carried, &peeler->carried) {
        if (carried->step) continue;
        ir_operand_add(function, carried->round, cloner_find(&peeler->cloner, carried->phi));
        cloner_set(&peeler->cloner, carried->phi, carried->round);
    }
    ir_jump(builder, header);
    builder->block = exit;
}

Cloner loop_peel_with(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies,
                      PeelOptions options) {
    Arena *scratch = ranges->arena;
    IrFunction *function = ranges->function;
    assert(loop->leaves_at_header && rounds->type == IR_I64 && copies > 0);
    IrBlock *preheader = loop->preheader, *after = ir_block_new(function);
    Peeler peeler = {{scratch, .into = function},
                     {.function = function, .block = preheader, .position = loop->header->last->position},
                     .options = options};
    ir_each_phi (phi, loop->header) {
        IrValue *start = cloner_set(&peeler.cloner, phi, *ir_incoming(phi, preheader));
        vec_push(
            scratch, &peeler.carried,
            (Carried){.phi = phi, .start = start, .step = loop_step_of(function, &ranges->loops, loop, phi)});
        vec_last(&peeler.carried).flags = induction_flags(ranges, loop, &vec_last(&peeler.carried));
    }
    ir_block_move_tail(preheader->last, after);
    if (ir_is_integer(rounds, 1))
        copies_emit(&peeler, loop, ir_constant(function, IR_I64, 0), copies);
    else
        rounds_emit(&peeler, loop, rounds, copies);
    inductions_set(&peeler, ir_binary_with(&peeler.builder, IR_MUL, rounds, copies));
    ir_jump(&peeler.builder, after);
    ir_each_phi (phi, loop->header) *ir_incoming(phi, after) = cloner_find(&peeler.cloner, phi);
    loop->preheader = after;
    return peeler.cloner;
}

Cloner loop_peel(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies) {
    return loop_peel_with(ranges, loop, rounds, copies,
                          (PeelOptions){.unroll = copies == 1 ? loop->header->unroll : 0});
}

bool loops_split(Pass *pass, bool (*split)(Pass *pass, const Ranges *ranges, Loop *loop)) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    bool changed = false, *is_split = arena_array(pass->scratch, bool, pass->function->blocks.count);
    for (uint32_t i = ranges.loops.all.count; i-- > 0;) {
        Loop *loop = ranges.loops.all.items[i];
        bool is_inside_split = loop->parent && is_split[loop->parent->header->id];
        is_split[loop->header->id] = is_inside_split || split(pass, &ranges, loop);
        changed |= is_split[loop->header->id];
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}
