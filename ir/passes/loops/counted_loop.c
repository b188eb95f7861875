#include "ir/passes/loops/counted_loop.h"

#include <assert.h>

enum { INDEX_DEPTH = 8 };

bool counted_loop_find(CountedLoop *counted, const Ranges *ranges, const Loop *loop) {
    *counted = (CountedLoop){ranges, loop, loop_counter(ranges->function, &ranges->loops, loop)};
    return loop->leaves_at_header && ranges_trip_count(ranges, loop).low >= 0 &&
           counter_is_steady(&counted->counter);
}

bool counted_loops_transform(Pass *pass, IrEffect effect, bool (*change)(CountedLoop *counted)) {
    if (!(ir_function_effects(pass->function) & effect)) return false;
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    bool changed = false;
    CountedLoop counted;
    vec_each (loop, &ranges.loops.all)
        if ((*loop)->height == 1 && (*loop)->effects & effect && counted_loop_find(&counted, &ranges, *loop))
            changed |= change(&counted);
    ir_tidy(pass->function);
    return changed;
}

// Whether `value` is `a * counter + b`, for some invariant `a` and `b`, with no operation that wraps. What
// the range analysis proved of those operations inside the loop may not hold before it, so this finds their
// intervals anew.
static bool is_affine(const CountedLoop *counted, IrValue *value, int depth, Interval *interval) {
    *interval = range_of(counted->ranges, value)->interval;
    if (value == counted->counter.phi || loop_hoist(&counted->ranges->loops, counted->loop, value))
        return true;
    if (!depth || (!ir_is(value, OP_WRAPPING) && value->op != IR_SEXT)) return false;
    if (value->op == IR_SEXT) return is_affine(counted, value->operands[0], depth - 1, interval);
    IrValue *a = value->operands[0], *b = value->operands[1];
    Interval x, y;
    if (!is_affine(counted, a, depth - 1, &x) || !is_affine(counted, b, depth - 1, &y)) return false;
    if (value->op == IR_MUL && counted_varies(counted, a) && counted_varies(counted, b)) return false;
    *interval = value->op == IR_MUL   ? interval_multiply(x, y)
                : value->op == IR_ADD ? (Interval){x.low + y.low, x.high + y.high}
                                      : (Interval){x.low - y.high, x.high - y.low};
    return interval_fits(*interval, value->type);
}

bool check_is_affine(const CountedLoop *counted, IrValue *check) {
    return loop_hoist(&counted->ranges->loops, counted->loop, check->operands[1]) &&
           is_affine(counted, check->operands[0], INDEX_DEPTH, &(Interval){0});
}

// The furthest value of the counter that passes the test.
static IrValue *counter_limit(const Counter *counter, IrBuilder *builder) {
    if (counter->op == IR_SLE || counter->op == IR_ULE) return counter->bound;
    return ir_binary_with(builder, IR_ADD, counter->bound, counter->step->as.bits > 0 ? -1 : 1);
}

// Divides the distance from the start to `limit` by the size of a step.
static IrValue *span_divide(const Counter *counter, IrBuilder *builder, IrOp op, IrValue *limit) {
    int64_t step = counter->step->as.bits;
    IrValue *span = step > 0 ? ir_binary(builder, IR_SUB, limit, counter->start)
                             : ir_binary(builder, IR_SUB, counter->start, limit);
    return ir_binary_with(builder, op, span, step > 0 ? step : -step);
}

IrValue *counted_last_iteration(const CountedLoop *counted, IrBuilder *builder) {
    return span_divide(&counted->counter, builder, IR_UDIV, counter_limit(&counted->counter, builder));
}

IrValue *counted_last_counter(const CountedLoop *counted, IrBuilder *builder) {
    const Counter *counter = &counted->counter;
    int64_t step = counter->step->as.bits;
    IrValue *limit = counter_limit(counter, builder);
    if (step == 1 || step == -1) return limit;
    return ir_binary(builder, step > 0 ? IR_SUB : IR_ADD, limit,
                     span_divide(counter, builder, IR_UREM, limit));
}

IrValue *counted_index_step(const CountedLoop *counted, IrBuilder *builder, IrValue *index) {
    if (index == counted->counter.phi)
        return ir_constant(builder->function, IR_I64, counted->counter.step->as.bits);
    if (!counted_varies(counted, index)) return ir_constant(builder->function, IR_I64, 0);
    if (index->op == IR_SEXT) return counted_index_step(counted, builder, index->operands[0]);
    assert(ir_is(index, OP_WRAPPING));
    IrValue *terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = index->op == IR_MUL && !counted_varies(counted, index->operands[i])
                       ? ir_resize(builder, index->operands[i], IR_I64, true)
                       : counted_index_step(counted, builder, index->operands[i]);
    return ir_binary(builder, index->op, terms[0], terms[1]);
}

IrValue *counted_index_at(const CountedLoop *counted, IrBuilder *builder, IrValue *index, IrValue *counter) {
    if (index == counted->counter.phi) return counter;
    if (!counted_varies(counted, index)) return index;
    assert(ir_is(index, OP_WRAPPING) || index->op == IR_SEXT);
    IrValue *operands[2];
    for (uint32_t i = 0; i < index->operand_count; i++)
        operands[i] = counted_index_at(counted, builder, index->operands[i], counter);
    return ir_emit(builder, index->op, index->type, index->operand_count, operands);
}
