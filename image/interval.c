#include "image/interval.h"

static const Interval unbounded = {-((Wide)1 << 126), (Wide)1 << 126};

Interval interval_multiply(Interval a, Interval b) {
    if (a.low >= 0 && b.low >= 0 && a.low <= a.high && b.low <= b.high)
        return (Interval){a.low * b.low, a.high * b.high};
    Wide corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    return (Interval){wide_min(wide_min(corners[0], corners[1]), wide_min(corners[2], corners[3])),
                      wide_max(wide_max(corners[0], corners[1]), wide_max(corners[2], corners[3]))};
}

static Interval division_bound(IntegerOp op, Interval a, Interval b) {
    bool is_signed = integer_op_is(op, OP_SIGNED);
    if (b.low <= 0) return unbounded;
    if (integer_op_is(op, OP_REMAINDER))
        return (Interval){a.low < 0 && is_signed ? 1 - b.high : 0,
                          a.low < 0 ? b.high - 1 : wide_min(a.high, b.high - 1)};
    if (a.low < 0 && !is_signed) return unbounded;
    return (Interval){(int64_t)a.low / (int64_t)(a.low < 0 ? b.low : b.high),
                      (int64_t)a.high / (int64_t)(a.high < 0 ? b.high : b.low)};
}

static Interval shift_bound(IntegerOp op, unsigned bits, Interval a, Interval count) {
    if (count.low < 0 || count.high >= wide_min(bits, 63)) return unbounded;
    if (op == INTEGER_SHL)
        return interval_multiply(a, (Interval){(Wide)1 << count.low, (Wide)1 << count.high});
    if (op == INTEGER_LSHR && a.low < 0) return (Interval){0, (((Wide)1 << bits) - 1) >> count.low};
    return (Interval){a.low >> (a.low < 0 ? count.low : count.high),
                      a.high >> (a.high < 0 ? count.high : count.low)};
}

// For a result that is at most each operand, as unsigned numbers.
static Interval lesser_bound(Interval a, Interval b) {
    if (a.low < 0 && b.low < 0) return unbounded;
    return (Interval){0, a.low < 0 ? b.high : b.low < 0 ? a.high : wide_min(a.high, b.high)};
}

static Interval bitwise_bound(IntegerOp op, Interval a, Interval b) {
    if (op == INTEGER_AND) return lesser_bound(a, b);
    if (a.low < 0 || b.low < 0) return unbounded;
    return (Interval){0, ((Wide)1 << (64 - __builtin_clzll((uint64_t)(a.high | b.high | 1)))) - 1};
}

static Interval extreme_bound(IntegerOp op, Interval a, Interval b) {
    if (integer_op_is(op, OP_UNSIGNED) && (a.low < 0 || b.low < 0))
        return op == INTEGER_UMIN ? lesser_bound(a, b) : unbounded;
    Wide (*pick)(Wide, Wide) = op == INTEGER_SMIN || op == INTEGER_UMIN ? wide_min : wide_max;
    return (Interval){pick(a.low, b.low), pick(a.high, b.high)};
}

static Interval unwrapped_bound(IntegerOp op, unsigned bits, Interval a, Interval b) {
    if (op == INTEGER_ADD) return (Interval){a.low + b.low, a.high + b.high};
    if (op == INTEGER_SUB) return (Interval){a.low - b.high, a.high - b.low};
    if (op == INTEGER_MUL) return interval_multiply(a, b);
    if (op == INTEGER_ZEXT && a.low < 0) return (Interval){0, ((Wide)1 << bits) - 1};
    if (integer_op_is(op, OP_RESIZE)) return a;
    if (integer_op_is(op, OP_DIVISION)) return division_bound(op, a, b);
    if (integer_op_is(op, OP_SHIFT)) return shift_bound(op, bits, a, b);
    if (integer_op_is(op, OP_BITWISE)) return bitwise_bound(op, a, b);
    return integer_op_is(op, OP_MIN_MAX) ? extreme_bound(op, a, b) : unbounded;
}

Interval interval_evaluate(IntegerOp op, unsigned bits, unsigned result_bits, Interval a, Interval b) {
    Interval all = interval_of_bits(result_bits), result = unwrapped_bound(op, bits, a, b);
    if (!integer_may_wrap(op) && interval_is_point(a) && interval_is_point(b))
        result.low = result.high = integer_evaluate(op, bits, result_bits, (int64_t)a.low, (int64_t)b.low);
    return interval_contains(all, result) ? result : all;
}
