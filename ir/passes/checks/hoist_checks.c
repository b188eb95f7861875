// Takes out of counted loops the checks that run in every iteration.
//
// It needs a loop that ends only at its header and has no output, and checks whose extents are invariant and
// whose indices are affine (counted_loop.h). If the loop runs at all, the checks are made before it, twice
// and in their order: for its first iteration, and for the first iteration in which one fails, or the last if
// none does.
//
// An affine index that is in bounds at both ends is in bounds in between, so a loop that had no fault still
// has none. A loop that had a fault gets the same fault, only sooner. The stores that it then skips do not
// matter, since the outputs of a launch that faults are unspecified. If some check must stay in the loop, it
// might be the first to fail, so only the invariant checks before it move.
#include "ir/passes/loops/counted_loop.h"

// How many iterations after the first pass a check, given that the first does. All bits are set if the index
// does not change.
static IrValue *iterations_inside(const CountedLoop *counted, IrBuilder *builder, const IrValue *check) {
    IrValue *first = counted_index_at(counted, builder, check->operands[0], counted->counter.start);
    IrValue *step = counted_index_step(counted, builder, check->operands[0]);
    IrValue *falls = ir_binary_with(builder, IR_SLT, step, 0);
    IrValue *above =
        ir_binary(builder, IR_SUB, ir_binary_with(builder, IR_ADD, check->operands[1], -1), first);
    IrValue *back = ir_binary(builder, IR_SUB, ir_constant(builder->function, IR_I64, 0), step);
    IrValue *room = ir_select(builder, falls, first, above);
    return ir_binary(builder, IR_UDIV, room, ir_select(builder, falls, back, step));
}

// The counter in the first iteration in which one of the checks fails, or else in the last.
static IrValue *counter_at_fault(const CountedLoop *counted, IrBuilder *builder, const IrValues *checks) {
    const Counter *counter = &counted->counter;
    IrValue *last = ir_resize(builder, counted_last_iteration(counted, builder), IR_I64, false),
            *passing = last;
    vec_each (check, checks)
        passing = ir_binary(builder, IR_UMIN, passing, iterations_inside(counted, builder, *check));
    IrValue *iteration = ir_binary(builder, IR_UMIN, ir_binary_with(builder, IR_ADD, passing, 1), last);
    iteration = ir_resize(builder, iteration, counter->step->type, false);
    return ir_binary(builder, IR_ADD, counter->start, ir_binary(builder, IR_MUL, iteration, counter->step));
}

static bool rises_by_one(const CountedLoop *counted, IrValue *index) {
    const Linear *form = &range_of(counted->ranges, index)->form;
    linear_each (term, form)
        if (term->atom != counted->counter.phi && counted_varies(counted, term->atom)) return false;
    return (Wide)linear_factor_of(form, counted->counter.phi) * counted->counter.step->as.bits == 1;
}

static IrValue *check_emit_at(const CountedLoop *counted, IrBuilder *builder, const IrValue *check,
                              IrValue *counter) {
    builder->position = check->position;
    IrValue *index = counted_index_at(counted, builder, check->operands[0], counter),
            *copy = ir_emit_copy(builder, check);
    copy->operands[0] = index;
    return copy;
}

static void checks_hoist(const CountedLoop *counted, const IrValues *checks) {
    IrFunction *function = counted->ranges->function;
    IrBuilder builder = ir_builder_before(function, counted->loop->preheader->last);
    ir_begin_if(&builder, counter_test(&builder, &counted->counter, counted->counter.start));
    IrValues moving = {0};
    vec_each (check, checks) {
        check_emit_at(counted, &builder, *check, counted->counter.start);
        if (counted_varies(counted, (*check)->operands[0])) vec_push(counted->ranges->arena, &moving, *check);
    }
    // It first fails when the index equals the extent.
    if (moving.count == 1 && rises_by_one(counted, moving.items[0]->operands[0])) {
        IrValue *last =
            check_emit_at(counted, &builder, moving.items[0], counted_last_counter(counted, &builder));
        builder = ir_builder_before(function, last);
        last->operands[0] = ir_binary(&builder, IR_SMIN, last->operands[0], last->operands[1]);
    } else if (moving.count) {
        IrValue *counter = counter_at_fault(counted, &builder, &moving);
        vec_each (check, &moving) check_emit_at(counted, &builder, *check, counter);
    }
    vec_each (check, checks) ir_remove(*check);
}

static IrValues checks_choose(const CountedLoop *counted) {
    IrValues all = {0}, invariant = {0};
    vec_each (block, &counted->loop->blocks)
        ir_each (check, *block) {
            if (!(ir_effects(check) & IR_FAULTS)) continue;
            if (check->op != IR_CHECK || !counted_always_runs(counted, *block) ||
                !check_is_affine(counted, check))
                return invariant;
            if (invariant.count == all.count && !counted_varies(counted, check->operands[0]))
                vec_push(counted->ranges->arena, &invariant, check);
            vec_push(counted->ranges->arena, &all, check);
        }
    return all;
}

bool pass_hoist_checks(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_FAULTS)) return false;
    Ranges ranges = ranges_find(pass->scratch, function, pass->box);
    bool changed = false, *is_stale = arena_array(pass->scratch, bool, function->blocks.count);
    vec_each (at, &ranges.loops.all) {
        const Loop *loop = *at;
        CountedLoop counted;
        // Output that precedes a fault must still appear.
        bool is_eligible = (loop->effects & (IR_FAULTS | IR_EXTERNAL)) == IR_FAULTS &&
                           !is_stale[loop->header->id] && counted_loop_find(&counted, &ranges, loop);
        IrValues checks = is_eligible ? checks_choose(&counted) : (IrValues){0};
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (loop->parent) is_stale[loop->parent->header->id] |= checks.count || is_stale[loop->header->id];
        if (checks.count) checks_hoist(&counted, &checks);
        changed |= checks.count != 0;
    }
    ir_tidy(function);
    return changed;
}
