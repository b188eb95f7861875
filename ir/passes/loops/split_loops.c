// Splits a counted loop where the comparisons on its counter change their results (index-set splitting). The
// many iterations in the middle then lose their guards, and only the few at the ends keep them. The middle
// gets a counter of its own that starts at zero, so that it is uniform even among threads that start the loop
// at different values.
//
// It only peels iterations that every thread is known to run (peel.h), so they and their effects keep their
// order. It removes no guard itself: range propagation does, where it can prove them.
#include "ir/analysis/spans.h"
#include "ir/passes/loops/peel.h"
#include "ir/passes/pass.h"

enum { FEWEST_TRIPS = 8, SIZE_LIMIT = 400 };

// The iterations, out of the first `trips`, in which the comparisons on the counter are decided.
static Interval middle_find(const Ranges *ranges, const Loop *loop, const Counter *counter, Wide trips) {
    Interval whole = {0, trips - 1};
    if (trips < FEWEST_TRIPS || !ir_is_constant(counter->step) || counter->step->as.bits < 0) return whole;
    Wide step = counter->step->as.bits;
    Interval start = range_of(ranges, counter->start)->interval,
             all = {start.low, start.high + (trips - 1) * step};
    IrBlocks body = {.items = loop->blocks.items + 1, .count = loop->blocks.count - 1};
    Interval kept = span_restrict(ranges, &body, counter->phi, all, (all.high - all.low) * 3 / 4);
    Interval middle = {wide_ceiling(kept.low - start.low, step), wide_floor(kept.high - start.high, step)};
    return middle.low <= middle.high ? middle : whole;
}

static bool loop_split(Pass *pass, const Ranges *ranges, Loop *loop) {
    Interval trips = ranges_trip_count(ranges, loop);
    if (!loop->leaves_at_header || loop->size > SIZE_LIMIT || trips.low < 2 || trips.high > trips.low + 1 ||
        trips.low > INT32_MAX)
        return false;
    Counter counter = loop_counter(pass->function, &ranges->loops, loop);
    Interval middle = middle_find(ranges, loop, &counter, trips.low);
    // An innermost loop gets a uniform counter when it is unrolled.
    bool is_uniform = ir_is_constant(counter.start) || loop->height == 1 || pass->lanes == 1;
    if (middle.low) loop_peel(ranges, loop, ir_constant(pass->function, IR_I64, (int64_t)middle.low), 1);
    if (middle.high == trips.low - 1 && is_uniform) return middle.low;
    loop_peel(ranges, loop, ir_constant(pass->function, IR_I64, (int64_t)(middle.high - middle.low + 1)), 1);
    return true;
}

bool pass_split_loops(Pass *pass) { return loops_split(pass, loop_split); }
