#include "ir/analysis/spans.h"

typedef struct Settler {
    const Ranges *ranges;
    const IrValue *variable;
    Interval span;
    Wide least;
} Settler;

// Keeps the side on which `b - a` is always at least `above`, or the side on which it is always at most
// `below`. NULL stands for zero.
static void threshold_settle(Settler *settler, IrValue *a, IrValue *b, int below, int above,
                             const Fact *context) {
    Linear rest = range_of(settler->ranges, b)->form;
    if (a && !linear_combine(&rest, &rest, 1, &range_of(settler->ranges, a)->form, -1)) return;
    int64_t factor = linear_factor_of(&rest, settler->variable);
    Linear variable = {.count = 1, .terms = {{(IrValue *)settler->variable, 1}}};
    if (!factor || !linear_combine(&rest, &rest, 1, &variable, -factor)) return;
    Interval others = form_interval(settler->ranges, &rest, context), left = settler->span,
             right = settler->span;
    Wide rising = above - others.low,
         falling = below - others.high; // the variable's term must pass one of these
    left.high = wide_min(left.high, factor > 0 ? wide_floor(falling, factor) : wide_floor(-rising, -factor));
    right.low =
        wide_max(right.low, factor > 0 ? wide_ceiling(rising, factor) : wide_ceiling(-falling, -factor));
    Interval longer = left.high - left.low > right.high - right.low ? left : right;
    if (longer.high - longer.low + 1 >= settler->least) settler->span = longer;
}

static void instruction_settle(Settler *settler, IrValue *value) {
    IrOp op = value->op;
    bool orders = (op >= IR_SMIN && op <= IR_ULE) || op == IR_CHECK;
    if ((!orders && op != IR_ZEXT) || value->operands[0]->type == IR_PTR) return;
    const Fact *context = range_of(settler->ranges, value)->context;
    IrValue *a = value->operands[0];
    if (op == IR_ZEXT || op == IR_CHECK || op == IR_ULT || op == IR_ULE)
        threshold_settle(settler, NULL, a, -1, 0, context);
    if (!orders) return;
    bool is_strict = op == IR_SLT || op == IR_ULT || op == IR_CHECK, is_equality = op == IR_EQ || op == IR_NE;
    bool is_extreme = op <= IR_UMAX; // either operand will do where they are equal
    threshold_settle(settler, a, value->operands[1], is_strict || is_extreme ? 0 : -1,
                     is_strict || is_equality, context);
}

Interval span_settle(const Ranges *ranges, const IrBlocks *blocks, const IrValue *variable, Interval span,
                     Wide least) {
    Settler settler = {ranges, variable, span, least};
    vec_each (block, blocks)
        ir_each (value, *block) instruction_settle(&settler, value);
    return settler.span;
}
