// Takes checks out of counted loops. A check that runs in every iteration, on an index that only rises or
// only falls, passes throughout if it passes in the first iteration and in the last. Those two are tested
// before the loop, if it runs at all. So a thread faults exactly when it would have, only sooner.
#include "ir/passes/pass.h"

enum { INDEX_DEPTH = 8 };

typedef struct Hoister {
    const Ranges *ranges;
    const Loop *loop;
    Counter counter;
    IrBuilder builder; // where the loop is known to run
    IrValue *last;     // the counter in the last iteration
} Hoister;

static bool is_inside(const Hoister *hoister, const IrValue *value) {
    return loop_contains(&hoister->ranges->loops, hoister->loop, value->block);
}

// Whether `value` is `a * counter + b`, for some invariant `a` and `b`, with no step that wraps. What the
// ranges proved inside the loop may not hold before it, so this finds the value's interval anew.
static bool is_affine(const Hoister *hoister, IrValue *value, int depth, Interval *interval) {
    *interval = range_of(hoister->ranges, value)->interval;
    if (value == hoister->counter.phi || loop_hoist(&hoister->ranges->loops, hoister->loop, value))
        return true;
    if (!depth || (value->op > IR_MUL && value->op != IR_SEXT)) return false;
    if (value->op == IR_SEXT) return is_affine(hoister, value->operands[0], depth - 1, interval);
    IrValue *a = value->operands[0], *b = value->operands[1];
    Interval x, y;
    if (!is_affine(hoister, a, depth - 1, &x) || !is_affine(hoister, b, depth - 1, &y)) return false;
    if (value->op == IR_MUL && is_inside(hoister, a) && is_inside(hoister, b)) return false;
    *interval = value->op == IR_MUL   ? interval_multiply(x, y)
                : value->op == IR_ADD ? (Interval){x.low + y.low, x.high + y.high}
                                      : (Interval){x.low - y.high, x.high - y.low};
    return interval_fits(*interval, value->type);
}

static IrValue *value_when(Hoister *hoister, IrValue *value, IrValue *counter) {
    if (value == hoister->counter.phi) return counter;
    if (!is_inside(hoister, value)) return value;
    IrValue *operands[2];
    for (uint32_t i = 0; i < value->operand_count; i++)
        operands[i] = value_when(hoister, value->operands[i], counter);
    return ir_emit(&hoister->builder, value->op, value->type, value->operand_count, operands);
}

static void guard_begin(Hoister *hoister) {
    const Counter *counter = &hoister->counter;
    IrBuilder *builder = &hoister->builder;
    *builder = ir_builder_before(hoister->ranges->function, hoister->loop->preheader->last);
    ir_begin_if(builder, counter_test(builder, counter, counter->start));
    int64_t step = counter->step->as.bits;
    IrValue *last = counter->op == IR_SLE || counter->op == IR_ULE
                        ? counter->bound
                        : ir_binary_with(builder, IR_ADD, counter->bound, step > 0 ? -1 : 1);
    if (step != 1 && step != -1) {
        IrValue *span = step > 0 ? ir_binary(builder, IR_SUB, last, counter->start)
                                 : ir_binary(builder, IR_SUB, counter->start, last);
        last = ir_binary(builder, step > 0 ? IR_SUB : IR_ADD, last,
                         ir_binary_with(builder, IR_UREM, span, step > 0 ? step : -step));
    }
    hoister->last = last;
}

// An index that moves by one would have failed just outside the array, and is reported so.
static IrValue *first_outside(Hoister *hoister, const IrValue *check, IrValue *last) {
    const Linear *form = &range_of(hoister->ranges, check->operands[0])->form;
    Wide pace = (Wide)linear_factor_of(form, hoister->counter.phi) * hoister->counter.step->as.bits;
    linear_each (term, form)
        if (term->atom != hoister->counter.phi && is_inside(hoister, term->atom)) return last;
    if (pace == -1) return ir_binary_with(&hoister->builder, IR_SMAX, last, -1);
    return pace == 1 ? ir_binary(&hoister->builder, IR_SMIN, last, check->operands[1]) : last;
}

static void check_hoist(Hoister *hoister, IrValue *check) {
    IrValue *index = check->operands[0];
    hoister->builder.position = check->position;
    IrValue *first = value_when(hoister, index, hoister->counter.start);
    ir_emit_copy(&hoister->builder, check)->operands[0] = first;
    if (first != index) {
        IrValue *last = first_outside(hoister, check, value_when(hoister, index, hoister->last));
        ir_emit_copy(&hoister->builder, check)->operands[0] = last;
    }
    ir_remove(check);
}

static IrValues checks_choose(Hoister *hoister) {
    const Ranges *ranges = hoister->ranges;
    const Loop *loop = hoister->loop;
    IrValues checks = {0};
    vec_each (block, &loop->blocks) {
        if (*block == loop->header || loop_around(&ranges->loops, *block) != loop ||
            !dominates(&ranges->loops.dominators, *block, loop->latch))
            continue;
        ir_each (check, *block)
            if (check->op == IR_CHECK && loop_hoist(&ranges->loops, loop, check->operands[1]) &&
                is_affine(hoister, check->operands[0], INDEX_DEPTH, &(Interval){0}))
                vec_push(ranges->arena, &checks, check);
    }
    return checks;
}

bool pass_hoist_checks(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_FAULTS)) return false;
    Ranges ranges = ranges_find(pass->scratch, function, pass->box);
    bool changed = false, *waits = arena_array(pass->scratch, bool, function->blocks.count);
    vec_each (at, &ranges.loops.all) {
        const Loop *loop = *at;
        Hoister hoister = {
            .ranges = &ranges, .loop = loop, .counter = loop_counter(function, &ranges.loops, loop)};
        // Output that precedes a fault must still appear.
        bool is_open = loop->effects & IR_FAULTS && !(loop->effects & IR_EXTERNAL) &&
                       loop->leaves_at_header && !waits[loop->header->id];
        IrValues checks = {0};
        if (is_open && ranges_trip_count(&ranges, loop).low >= 0 && ir_is_constant(hoister.counter.step) &&
            hoister.counter.step->as.bits > INT32_MIN)
            checks = checks_choose(&hoister);
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (loop->parent) waits[loop->parent->header->id] |= checks.count || waits[loop->header->id];
        if (!checks.count) continue;
        guard_begin(&hoister);
        vec_each (check, &checks) check_hoist(&hoister, *check);
        changed = true;
    }
    ir_tidy(function);
    return changed;
}
