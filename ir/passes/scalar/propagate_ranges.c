// Acts on what the ranges prove: folds values and comparisons, removes checks that cannot fail, and marks the
// arithmetic that cannot overflow, divide by zero or shift too far. Returns whether it removed anything.
//
// A proof uses only the branches and checks that dominate the instruction, and `pass->box`. So a check is
// removed only for reasons that hold whenever it is reached, and a pass that later moves marked arithmetic
// must drop the marks (ir_speculate).
#include "ir/passes/pass.h"

static void flags_prove(const Ranges *ranges, IrValue *value, const Range *range) {
    if (ir_is(value, OP_WRAPPING) && range->never_wraps) value->flags |= IR_NO_SIGNED_WRAP;
    bool shifts = ir_is(value, OP_SHIFT);
    if (!shifts && !ir_is(value, OP_DIVISION)) return;
    Interval right = interval_at(ranges, value->operands[1], range->context);
    if (shifts ? right.low < 0 || right.high >= ir_type_bits(value->type) : right.low <= 0) return;
    value->flags |= IR_DEFINED;
    if (!shifts && prove_gap(ranges, NULL, value->operands[0], 0, range->context))
        value->op = ir_is(value, OP_QUOTIENT) ? IR_UDIV : IR_UREM;
}

// A number that divides what the operation divides by.
static uint64_t divisor_factor(const Ranges *ranges, IrValue *value) {
    const Range *right = range_of(ranges, value->operands[1]);
    if (right->interval.low <= 0 || right->interval.low == INT64_MAX) return 1;
    if (right->form.count) return ir_is(value, OP_DIVISION) && right->zeros < 32 ? 1ULL << right->zeros : 1;
    uint64_t number = (uint64_t)right->interval.low;
    if (value->op == IR_AND) return number & (number + 1) ? 1 : number + 1;
    return ir_is(value, OP_DIVISION) ? number : number < 32 ? 1ULL << number : 1;
}

// (x + c) / d is x / d when x and d are both multiples of something above c, and the remainders differ by c.
// The lanes of a tile then share one division, and their addresses are seen to be neighbours.
static IrValue *division_share(const Ranges *ranges, IrValue *value) {
    IrValue *dividend = value->operands[0], *right = value->operands[1];
    uint64_t divisor = divisor_factor(ranges, value);
    const Linear *form = &range_of(ranges, dividend)->form;
    unsigned zeros = form_zeros(ranges, form);
    if (zeros >= 32) return NULL;
    uint64_t unit = greatest_common_divisor(divisor, 1ULL << zeros);
    int64_t excess = form->constant & (int64_t)(unit - 1);
    if (!excess) return NULL;
    IrBuilder builder = ir_builder_before(ranges->function, value);
    IrValue *shared =
        ir_binary(&builder, value->op, ir_binary_with(&builder, IR_ADD, dividend, -excess), right);
    return value->op == IR_UREM || value->op == IR_AND ? ir_binary_with(&builder, IR_ADD, shared, excess)
                                                       : shared;
}

static IrValue *replacement_find(const Ranges *ranges, IrValue *value, const Range *range) {
    if (range->interval.low == range->interval.high)
        return ir_constant(ranges->function, value->type, (int64_t)range->interval.low);
    if (range->same) return range->same;
    flags_prove(ranges, value, range);
    bool divides = value->op == IR_UDIV || value->op == IR_UREM || value->op == IR_LSHR ||
                   value->op == IR_ASHR || value->op == IR_AND;
    return divides && (ranges->function->grid_size[0] || ranges->function->is_symbolic)
               ? division_share(ranges, value)
               : NULL;
}

bool pass_propagate_ranges(Pass *pass) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    bool changed = false;
    ir_each_instruction (value, pass->function) {
        if (value->op != IR_CHECK && !ir_type_is_integer(value->type)) continue;
        const Range *range = range_of(&ranges, value);
        if (value->op == IR_CHECK) {
            if (range->interval.high == 0) continue;
            ir_remove(value);
            changed = true;
            continue;
        }
        IrValue *replacement = ir_is(value, OP_INTEGER) || value->op == IR_PHI || value->op == IR_SELECT
                                   ? replacement_find(&ranges, value, range)
                                   : NULL;
        if (replacement) ir_replace(value, replacement);
        changed |= replacement != NULL;
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}
