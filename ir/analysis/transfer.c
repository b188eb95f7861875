// The range of one instruction, from those of its operands. Each function starts from a range that knows
// nothing, in which the value is its own atom.
#include "ir/analysis/ranges.h"

typedef struct Transfer {
    const Ranges *ranges;
    IrValue *value, *a, *b;
    Interval left, right; // the intervals of `a` and `b` at this instruction
    unsigned left_zeros, right_zeros;
    Range *range;
} Transfer;

// An earlier product, with the constant in the form of one of its operands.
typedef struct Product {
    IrValue *value;
    int64_t constant;
} Product;

static unsigned least(unsigned a, unsigned b) { return a < b ? a : b; }

static const Linear *form_of(const Transfer *transfer, IrValue *value) {
    return &range_of(transfer->ranges, value)->form;
}

static void equal_to(Transfer *transfer, IrValue *operand) {
    const Range *source = range_of(transfer->ranges, operand);
    Range *range = transfer->range;
    range->interval = interval_at(transfer->ranges, operand, range->context);
    range->form = source->form;
    range->zeros = source->zeros;
    if (operand->type == transfer->value->type) range->same = operand;
}

// Sets the range from the exact result, if that provably fits the type. `form` may be NULL.
static void exact_result_set(Transfer *transfer, Interval interval, const Linear *form) {
    Range *range = transfer->range;
    Interval all = range->interval;
    Linear negated;
    if (form) {
        Interval tighter = interval_meet(interval, form_interval(transfer->ranges, form, range->context));
        if (tighter.low <= tighter.high) interval = tighter;
    }
    if (transfer->value->flags & IR_SMALL) interval = interval_meet(interval, small_interval);
    if (interval.low < all.low && !(form && prove_form(transfer->ranges, form, -all.low, range->context)))
        return;
    if (interval.high > all.high && !(form && linear_combine(&negated, form, -1, form, 0) &&
                                      prove_form(transfer->ranges, &negated, all.high, range->context)))
        return;
    range->never_wraps = true;
    range->interval = interval_meet(interval, all);
    if (form) range->form = *form;
}

// What rounding has added to a value, or taken off, is bounded by the facts of the quotient.
static Interval difference_bound(const Ranges *ranges, const Linear *form, Interval interval) {
    linear_each (term, form) {
        const Fact *own =
            ir_is(term->atom, OP_SHIFT | OP_QUOTIENT) ? range_of(ranges, term->atom)->own : NULL;
        Interval tighter = own ? interval_meet(interval, form_interval(ranges, form, own)) : interval;
        if (tighter.low <= tighter.high) interval = tighter;
    }
    return interval;
}

static void sum_transfer(Transfer *transfer, int sign) {
    Interval a = transfer->left, b = interval_multiply(transfer->right, (Interval){sign, sign});
    Linear sum;
    bool is_linear =
        linear_combine(&sum, form_of(transfer, transfer->a), 1, form_of(transfer, transfer->b), sign);
    transfer->range->zeros = least(transfer->left_zeros, transfer->right_zeros);
    Interval interval = {a.low + b.low, a.high + b.high};
    if (is_linear && sign < 0) interval = difference_bound(transfer->ranges, &sum, interval);
    exact_result_set(transfer, interval, is_linear ? &sum : NULL);
}

static void product_transfer(Transfer *transfer, Interval factor, unsigned factor_zeros) {
    const Linear *form = form_of(transfer, transfer->a);
    Linear product;
    bool is_linear =
        factor.low == factor.high && linear_combine(&product, form, (int64_t)factor.low, form, 0);
    transfer->range->zeros = least(transfer->left_zeros + factor_zeros, 64);
    exact_result_set(transfer, interval_multiply(transfer->left, factor), is_linear ? &product : NULL);
}

// Gives `(y + 1) * n` the form `y * n + n`, if an earlier product is `y * n`. Rows whose length is unknown
// are then seen to lie a row apart, and threads of a tile to read the same elements.
static void product_relate(const Transfer *transfer, int side) {
    const Ranges *ranges = transfer->ranges;
    IrValue *value = transfer->value;
    const Linear *varying = form_of(transfer, value->operands[side]),
                 *size = form_of(transfer, value->operands[!side]);
    int64_t key[2 + 4 * LINEAR_MAX_TERMS] = {size->constant, size->count},
                        *end = linear_terms_write(varying, linear_terms_write(size, key + 2));
    MapEntry *entry = map_enter(ranges->arena, ranges->products, key, (size_t)(end - key) * sizeof *key);
    const Product *earlier = entry->value;
    int64_t more;
    if (!earlier || !dominates(&ranges->loops.dominators, earlier->value->block, value->block))
        entry->value = arena_copy(ranges->arena, &(Product){value, varying->constant}, sizeof(Product));
    else if (!__builtin_sub_overflow(varying->constant, earlier->constant, &more))
        linear_combine(&transfer->range->form, form_of(transfer, earlier->value), 1, size, more);
}

static void multiplication_transfer(Transfer *transfer) {
    product_transfer(transfer, transfer->right, transfer->right_zeros);
    const Linear *a = form_of(transfer, transfer->a), *b = form_of(transfer, transfer->b);
    if (!transfer->ranges->products || !transfer->range->never_wraps || !a->count || !b->count || a == b)
        return;
    product_relate(transfer, 0);
    product_relate(transfer, 1);
}

// Splits `a` into `divisor * quotient + remainder`, if the terms that `divisor` does not divide add up to a
// remainder within one multiple of it.
static bool form_divide(const Transfer *transfer, int64_t divisor, Linear *quotient, Linear *remainder) {
    const Linear *form = form_of(transfer, transfer->a);
    *quotient = (Linear){0};
    *remainder = (Linear){.constant = form->constant};
    linear_each (term, form) {
        if (term->factor % divisor)
            remainder->terms[remainder->count++] = *term;
        else
            quotient->terms[quotient->count++] = (Term){term->atom, term->factor / divisor};
    }
    Interval rest = form_interval(transfer->ranges, remainder, transfer->range->context);
    Wide whole = wide_floor(rest.low, divisor);
    return whole == wide_floor(rest.high, divisor) && linear_add_constant(quotient, whole) &&
           linear_add_constant(remainder, -whole * divisor);
}

// Division that rounds down, by a positive constant.
static void quotient_transfer(Transfer *transfer, int64_t divisor) {
    Range *range = transfer->range;
    Linear quotient, remainder;
    range->interval =
        (Interval){wide_floor(transfer->left.low, divisor), wide_floor(transfer->left.high, divisor)};
    unsigned lost = (unsigned)__builtin_ctzll((uint64_t)divisor);
    if (divisor == (int64_t)1 << lost && transfer->left_zeros > lost)
        range->zeros = transfer->left_zeros - lost;
    if (form_divide(transfer, divisor, &quotient, &remainder)) {
        range->form = quotient;
    } else if (linear_combine(&remainder, form_of(transfer, transfer->a), 1, &range->form, -divisor)) {
        range->own = assume_form(transfer->ranges, &remainder, 0, NULL);
        linear_combine(&remainder, &remainder, -1, &remainder, 0);
        range->own = assume_form(transfer->ranges, &remainder, divisor - 1, range->own);
    }
}

static void remainder_transfer(Transfer *transfer, int64_t divisor) {
    Linear quotient, remainder;
    transfer->range->zeros = least(transfer->left_zeros, (unsigned)__builtin_ctzll((uint64_t)divisor));
    transfer->range->interval = (Interval){0, divisor - 1};
    if (transfer->left.low >= 0 && transfer->left.high < divisor)
        equal_to(transfer, transfer->a);
    else if (form_divide(transfer, divisor, &quotient, &remainder))
        exact_result_set(transfer, transfer->range->interval, &remainder);
}

static void division_transfer(Transfer *transfer, bool is_quotient, bool is_signed) {
    Interval a = transfer->left, b = transfer->right;
    Range *range = transfer->range;
    if (b.low <= 0) return;
    if (a.low >= 0 && b.low == b.high) {
        (is_quotient ? quotient_transfer : remainder_transfer)(transfer, (int64_t)b.low);
    } else if (is_quotient) {
        if (a.low < 0 && !is_signed) return;
        range->interval =
            (Interval){a.low / (a.low < 0 ? b.low : b.high), a.high / (a.high < 0 ? b.high : b.low)};
        if (a.low >= 0) range->own = assume_gap(transfer->ranges, transfer->value, transfer->a, 0, NULL);
    } else {
        range->interval = (Interval){a.low < 0 && is_signed ? 1 - b.high : 0, b.high - 1};
        range->zeros = least(transfer->left_zeros, transfer->right_zeros);
        range->own = assume_gap(transfer->ranges, transfer->value, transfer->b, 1, NULL);
    }
}

static void shift_transfer(Transfer *transfer) {
    Interval count = transfer->right, shifted = transfer->left;
    unsigned bits = ir_type_bits(transfer->value->type);
    if (count.low < 0 || count.high >= least(bits, 63)) return;
    Interval scale = {(Wide)1 << count.low, (Wide)1 << count.high};
    if (transfer->value->op == IR_SHL)
        product_transfer(transfer, scale, (unsigned)count.low);
    else if (count.low == count.high && (shifted.low >= 0 || transfer->value->op == IR_ASHR))
        quotient_transfer(transfer, (int64_t)scale.low);
    else if (shifted.low >= 0)
        transfer->range->interval = (Interval){shifted.low / scale.high, shifted.high / scale.low};
    else if (transfer->value->op == IR_LSHR && count.low)
        transfer->range->interval = (Interval){0, (((Wide)1 << bits) - 1) / scale.low};
}

static void and_transfer(Transfer *transfer) {
    Interval a = transfer->left, b = transfer->right;
    Range *range = transfer->range;
    if (b.low == b.high && b.low >= 0 && b.low < INT64_MAX && !(b.low & (b.low + 1))) {
        remainder_transfer(transfer, (int64_t)b.low + 1);
        return;
    }
    range->zeros =
        transfer->left_zeros > transfer->right_zeros ? transfer->left_zeros : transfer->right_zeros;
    if (a.low >= 0) range->interval = interval_meet(range->interval, (Interval){0, a.high});
    if (b.low >= 0) range->interval = interval_meet(range->interval, (Interval){0, b.high});
    if (b.low >= 0) range->own = assume_gap(transfer->ranges, transfer->value, transfer->b, 0, NULL);
}

static bool fits_below(Interval interval, unsigned zeros) {
    return interval.low >= 0 && interval.high < (Wide)1 << zeros;
}

// An `or` or `xor` of values that have no set bit in common is their sum.
static void or_transfer(Transfer *transfer) {
    Interval a = transfer->left, b = transfer->right;
    transfer->range->zeros = least(transfer->left_zeros, transfer->right_zeros);
    if (fits_below(a, transfer->right_zeros) || fits_below(b, transfer->left_zeros)) {
        sum_transfer(transfer, 1);
    } else if (a.low >= 0 && b.low >= 0) {
        unsigned width = 64 - (unsigned)__builtin_clzll((uint64_t)(a.high | b.high | 1));
        transfer->range->interval = (Interval){0, ((Wide)1 << width) - 1};
    }
}

static void extreme_transfer(Transfer *transfer, bool is_minimum, bool is_signed) {
    const Ranges *ranges = transfer->ranges;
    Interval a = transfer->left, b = transfer->right;
    Range *range = transfer->range;
    IrOp order = is_signed ? IR_SLE : IR_ULE;
    for (int side = 0; side < 2; side++) {
        IrValue *smaller = transfer->value->operands[side], *larger = transfer->value->operands[!side];
        if (prove_comparison(ranges, order, smaller, larger, range->context) != TRUTH_TRUE) continue;
        equal_to(transfer, is_minimum ? smaller : larger);
        return;
    }
    range->zeros = least(transfer->left_zeros, transfer->right_zeros);
    if (!is_signed && (a.low < 0 || b.low < 0)) {
        if (is_minimum && (a.low >= 0 || b.low >= 0))
            range->interval = (Interval){0, a.low >= 0 ? a.high : b.high};
        return;
    }
    Wide (*pick)(Wide, Wide) = is_minimum ? wide_min : wide_max;
    range->interval = (Interval){pick(a.low, b.low), pick(a.high, b.high)};
    ir_each_operand (operand, transfer->value)
        range->own = is_minimum ? assume_gap(ranges, transfer->value, *operand, 0, range->own)
                                : assume_gap(ranges, *operand, transfer->value, 0, range->own);
}

static void conversion_transfer(Transfer *transfer) {
    IrValue *value = transfer->value, *a = transfer->a;
    transfer->range->zeros = transfer->left_zeros;
    if (value->op == IR_TRUNC)
        exact_result_set(transfer, transfer->left, form_of(transfer, a));
    else if (value->op == IR_SEXT || prove_gap(transfer->ranges, NULL, a, 0, transfer->range->context))
        equal_to(transfer, a);
    else
        transfer->range->interval = (Interval){0, ((Wide)1 << ir_type_bits(a->type)) - 1};
}

static void select_transfer(const Ranges *ranges, IrValue *value, Range *range) {
    Interval sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = interval_at(ranges, value->operands[1 + side],
                                  assume_condition(ranges, value->operands[0], !side, range->context));
    range->interval = interval_join(sides[0], sides[1]);
    range->zeros =
        least(range_of(ranges, value->operands[1])->zeros, range_of(ranges, value->operands[2])->zeros);
}

static void truth_set(Range *range, Truth truth) {
    if (truth) range->interval = truth == TRUTH_TRUE ? (Interval){-1, -1} : (Interval){0, 0};
}

void range_transfer(const Ranges *ranges, IrValue *value, Range *range) {
    if (value->op == IR_SELECT) select_transfer(ranges, value, range);
    if (!ir_is(value, OP_INTEGER)) return;
    IrValue *a = value->operands[0], *b = value->operands[value->operand_count - 1];
    if (ir_is(value, OP_COMPARISON)) {
        truth_set(range, prove_comparison(ranges, value->op, a, b, range->context));
        return;
    }
    Transfer transfer = {ranges,
                         value,
                         a,
                         b,
                         interval_at(ranges, a, range->context),
                         interval_at(ranges, b, range->context),
                         range_of(ranges, a)->zeros,
                         range_of(ranges, b)->zeros,
                         range};
    IrOp op = value->op;
    if (value->type == IR_I1 && op != IR_AND) return;
    if (op == IR_MUL)
        multiplication_transfer(&transfer);
    else if (ir_op_is(op, OP_WRAPPING))
        sum_transfer(&transfer, op == IR_ADD ? 1 : -1);
    else if (ir_op_is(op, OP_DIVISION))
        division_transfer(&transfer, ir_op_is(op, OP_QUOTIENT), ir_op_is(op, OP_SIGNED));
    else if (op == IR_AND)
        and_transfer(&transfer);
    else if (ir_op_is(op, OP_BITWISE))
        or_transfer(&transfer);
    else if (ir_op_is(op, OP_SHIFT))
        shift_transfer(&transfer);
    else if (ir_op_is(op, OP_MIN_MAX))
        extreme_transfer(&transfer, op == IR_SMIN || op == IR_UMIN, ir_op_is(op, OP_SIGNED));
    else
        conversion_transfer(&transfer);
}
