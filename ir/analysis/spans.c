#include "ir/analysis/spans.h"

typedef struct Search {
    const Ranges *ranges;
    const IrValue *variable;
    Interval span;
    Wide least;
} Search;

// Narrows the span so that `b - a` is at least `above` throughout it, or at most `below` throughout it,
// whichever leaves more values. NULL stands for zero.
static void threshold_avoid(Search *search, IrValue *a, IrValue *b, Wide below, Wide above,
                            const Fact *context) {
    Linear rest = range_of(search->ranges, b)->form;
    if (a && !linear_combine(&rest, &rest, 1, &range_of(search->ranges, a)->form, -1)) return;
    int64_t factor = linear_factor_of(&rest, search->variable);
    Linear variable = {.count = 1, .terms = {{(IrValue *)search->variable, 1}}};
    if (!factor || !linear_combine(&rest, &rest, 1, &variable, -factor)) return;
    Interval others = form_interval(search->ranges, &rest, context), left = search->span,
             right = search->span;
    // The variable's term must be at least `rising`, or at most `falling`.
    Wide rising = above - others.low, falling = below - others.high;
    left.high = wide_min(left.high, factor > 0 ? wide_floor(falling, factor) : wide_floor(-rising, -factor));
    right.low =
        wide_max(right.low, factor > 0 ? wide_ceiling(rising, factor) : wide_ceiling(-falling, -factor));
    Interval longer = left.high - left.low > right.high - right.low ? left : right;
    if (longer.high - longer.low + 1 >= search->least) search->span = longer;
}

// An index that wraps around the data, as in `(x - 1 + n) % n`, is linear between the few points at which it
// wraps.
static void wraps_avoid(Search *search, IrValue *value, Wide period) {
    enum { MOST_WRAPS = 2 };
    const Fact *context = range_of(search->ranges, value)->context;
    Interval dividend = interval_at(search->ranges, value->operands[0], context);
    Wide first = wide_floor(dividend.low, period) + 1, last = wide_floor(dividend.high, period);
    for (Wide wrap = first; wrap <= last && last - first < MOST_WRAPS; wrap++)
        threshold_avoid(search, NULL, value->operands[0], wrap * period - 1, wrap * period, context);
}

static void instruction_decide(Search *search, IrValue *value) {
    IrOp op = value->op;
    Wide right =
        value->operand_count == 2 && ir_is_constant(value->operands[1]) ? value->operands[1]->as.bits : 0;
    if (right > 0 && (op == IR_SREM || op == IR_UREM)) wraps_avoid(search, value, right);
    if (right > 0 && op == IR_AND && !(right & (right + 1))) wraps_avoid(search, value, right + 1);
    bool orders = ir_op_is(op, OP_MIN_MAX | OP_COMPARISON) || op == IR_CHECK;
    if ((!orders && op != IR_ZEXT) || value->operands[0]->type == IR_PTR) return;
    const Fact *context = range_of(search->ranges, value)->context;
    IrValue *a = value->operands[0];
    if (op == IR_ZEXT || op == IR_CHECK || op == IR_ULT || op == IR_ULE)
        threshold_avoid(search, NULL, a, -1, 0, context);
    if (!orders) return;
    bool is_strict = op == IR_SLT || op == IR_ULT || op == IR_CHECK, is_equality = op == IR_EQ || op == IR_NE;
    bool is_extreme = ir_op_is(op, OP_MIN_MAX); // either operand will do where they are equal
    threshold_avoid(search, a, value->operands[1], is_strict || is_extreme ? 0 : -1, is_strict || is_equality,
                    context);
}

Interval span_restrict(const Ranges *ranges, const IrBlocks *blocks, const IrValue *variable, Interval span,
                       Wide least) {
    Search search = {ranges, variable, span, least};
    vec_each (block, blocks)
        ir_each (value, *block) instruction_decide(&search, value);
    return search.span;
}
