// Takes out of counted loops the checks that run in every iteration. Before the loop, if it runs at all, they
// are made in their order for its first iteration, and again for the first in which one fails, or else for
// the last. So a thread reports the very fault that it would have met, only sooner. A check that stays in the
// loop might fail earlier still; then only the invariant ones before it move.
#include "ir/passes/checks/sweep.h"

// How many more iterations pass a check that the first has passed. All bits are set if its index stands
// still.
static IrValue *iterations_inside(const Sweep *sweep, IrBuilder *builder, const IrValue *check) {
    IrValue *first = sweep_index_at(sweep, builder, check->operands[0], sweep->counter.start);
    IrValue *pace = sweep_pace(sweep, builder, check->operands[0]);
    IrValue *falls = ir_binary_with(builder, IR_SLT, pace, 0);
    IrValue *above =
        ir_binary(builder, IR_SUB, ir_binary_with(builder, IR_ADD, check->operands[1], -1), first);
    IrValue *back = ir_binary(builder, IR_SUB, ir_constant(builder->function, IR_I64, 0), pace);
    IrValue *room = ir_select(builder, falls, first, above);
    return ir_binary(builder, IR_UDIV, room, ir_select(builder, falls, back, pace));
}

// The counter in the first iteration in which one of the checks fails, or else in the last.
static IrValue *counter_at_fault(const Sweep *sweep, IrBuilder *builder, const IrValues *checks) {
    const Counter *counter = &sweep->counter;
    IrValue *last = ir_resize(builder, sweep_last_iteration(sweep, builder), IR_I64, false), *passing = last;
    vec_each (check, checks)
        passing = ir_binary(builder, IR_UMIN, passing, iterations_inside(sweep, builder, *check));
    IrValue *iteration = ir_binary(builder, IR_UMIN, ir_binary_with(builder, IR_ADD, passing, 1), last);
    iteration = ir_resize(builder, iteration, counter->step->type, false);
    return ir_binary(builder, IR_ADD, counter->start, ir_binary(builder, IR_MUL, iteration, counter->step));
}

static bool rises_by_one(const Sweep *sweep, IrValue *index) {
    const Linear *form = &range_of(sweep->ranges, index)->form;
    linear_each (term, form)
        if (term->atom != sweep->counter.phi && sweep_varies(sweep, term->atom)) return false;
    return (Wide)linear_factor_of(form, sweep->counter.phi) * sweep->counter.step->as.bits == 1;
}

static IrValue *check_emit_at(const Sweep *sweep, IrBuilder *builder, const IrValue *check,
                              IrValue *counter) {
    builder->position = check->position;
    IrValue *index = sweep_index_at(sweep, builder, check->operands[0], counter),
            *copy = ir_emit_copy(builder, check);
    copy->operands[0] = index;
    return copy;
}

static void checks_hoist(const Sweep *sweep, const IrValues *checks) {
    IrFunction *function = sweep->ranges->function;
    IrBuilder builder = ir_builder_before(function, sweep->loop->preheader->last);
    ir_begin_if(&builder, counter_test(&builder, &sweep->counter, sweep->counter.start));
    IrValues moving = {0};
    vec_each (check, checks) {
        check_emit_at(sweep, &builder, *check, sweep->counter.start);
        if (sweep_varies(sweep, (*check)->operands[0])) vec_push(sweep->ranges->arena, &moving, *check);
    }
    if (moving.count == 1 && rises_by_one(sweep, moving.items[0]->operands[0])) { // it fails at the extent
        IrValue *last = check_emit_at(sweep, &builder, moving.items[0], sweep_last_counter(sweep, &builder));
        builder = ir_builder_before(function, last);
        last->operands[0] = ir_binary(&builder, IR_SMIN, last->operands[0], last->operands[1]);
    } else if (moving.count) {
        IrValue *counter = counter_at_fault(sweep, &builder, &moving);
        vec_each (check, &moving) check_emit_at(sweep, &builder, *check, counter);
    }
    vec_each (check, checks) ir_remove(*check);
}

static IrValues checks_choose(const Sweep *sweep) {
    IrValues all = {0}, invariant = {0};
    vec_each (block, &sweep->loop->blocks)
        ir_each (check, *block) {
            if (!(ir_effects(check) & IR_FAULTS)) continue;
            if (check->op != IR_CHECK || !sweep_always_runs(sweep, *block) || !sweep_covers(sweep, check))
                return invariant;
            if (invariant.count == all.count && !sweep_varies(sweep, check->operands[0]))
                vec_push(sweep->ranges->arena, &invariant, check);
            vec_push(sweep->ranges->arena, &all, check);
        }
    return all;
}

bool pass_hoist_checks(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_FAULTS)) return false;
    Ranges ranges = ranges_find(pass->scratch, function, pass->box);
    bool changed = false, *waits = arena_array(pass->scratch, bool, function->blocks.count);
    vec_each (at, &ranges.loops.all) {
        const Loop *loop = *at;
        Sweep sweep;
        // Output that precedes a fault must still appear.
        bool is_open = (loop->effects & (IR_FAULTS | IR_EXTERNAL)) == IR_FAULTS && !waits[loop->header->id] &&
                       sweep_begin(&sweep, &ranges, loop);
        IrValues checks = is_open ? checks_choose(&sweep) : (IrValues){0};
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (loop->parent) waits[loop->parent->header->id] |= checks.count || waits[loop->header->id];
        if (checks.count) checks_hoist(&sweep, &checks);
        changed |= checks.count != 0;
    }
    ir_tidy(function);
    return changed;
}
