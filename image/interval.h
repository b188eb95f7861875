// Intervals of mathematical integers, which never wrap.
#pragma once

#include "image/integer.h"

typedef __int128 Wide;

typedef struct Interval {
    Wide low, high; // both included; empty in code that never runs
} Interval;

static inline Wide wide_min(Wide a, Wide b) { return a < b ? a : b; }
static inline Wide wide_max(Wide a, Wide b) { return a > b ? a : b; }
// `divisor` is positive.
static inline Wide wide_floor(Wide a, Wide divisor) {
    return divisor == 1 ? a : a / divisor - (a % divisor < 0);
}
static inline Wide wide_ceiling(Wide a, Wide divisor) { return -wide_floor(-a, divisor); }

static inline Interval interval_of_bits(unsigned bits) {
    Wide half = (Wide)1 << (bits - 1);
    return (Interval){-half, half - 1};
}
static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){wide_max(a.low, b.low), wide_min(a.high, b.high)};
}
static inline Interval interval_join(Interval a, Interval b) {
    return (Interval){wide_min(a.low, b.low), wide_max(a.high, b.high)};
}
static inline bool interval_is_point(Interval interval) { return interval.low == interval.high; }
static inline bool interval_contains(Interval outer, Interval inner) {
    return inner.low >= outer.low && inner.high <= outer.high;
}
// The ends of both intervals must fit 64 bits.
Interval interval_multiply(Interval a, Interval b);

// Holds every result of integer_evaluate on operands from `a` and `b`. It is the whole range of the result if
// the operation may wrap.
Interval interval_evaluate(IntegerOp op, unsigned bits, unsigned result_bits, Interval a, Interval b);

// Some of a launch's threads, by their globalIdx.
typedef struct Box {
    Interval axes[3];
} Box;

static inline Wide box_length(const Box *box, int axis) {
    return box->axes[axis].high - box->axes[axis].low + 1;
}
static inline Wide box_volume(const Box *box) {
    return box_length(box, 0) * box_length(box, 1) * box_length(box, 2);
}
static inline Box box_of_grid(const uint32_t grid[3], const uint32_t block[3]) {
    Box box;
    for (int axis = 0; axis < 3; axis++) box.axes[axis] = (Interval){0, (Wide)block[axis] * grid[axis] - 1};
    return box;
}
