// Splits a counted loop where the comparisons on its counter change their minds. The many iterations in the
// middle then lose their guards, and only the few at the ends keep them.
#include "ir/analysis/spans.h"
#include "ir/passes/pass.h"
#include "ir/passes/peel.h"

enum { FEWEST_TRIPS = 8, SIZE_LIMIT = 400 };

static bool loop_split(Pass *pass, const Ranges *ranges, Loop *loop) {
    Interval trips = ranges_trip_count(ranges, loop);
    Counter counter = loop_counter(pass->function, &ranges->loops, loop);
    if (!loop->leaves_at_header || loop->size > SIZE_LIMIT || trips.low < FEWEST_TRIPS ||
        trips.low != trips.high || trips.low > INT32_MAX || !ir_is_constant(counter.step) ||
        counter.step->as.bits < 0)
        return false;
    Wide step = counter.step->as.bits;
    Interval start = range_of(ranges, counter.start)->interval,
             all = {start.low, start.high + (trips.low - 1) * step};
    IrBlocks body = {.items = loop->blocks.items + 1, .count = loop->blocks.count - 1};
    Interval kept = span_settle(ranges, &body, counter.phi, all, (all.high - all.low) * 3 / 4);
    int64_t first = (int64_t)wide_ceiling(kept.low - start.low, step),
            end = (int64_t)wide_floor(kept.high - start.high, step) + 1;
    if (end <= first || end - first == trips.low) return false;
    if (first) loop_peel(pass->scratch, pass->function, &ranges->loops, loop, first, 1);
    if (end < trips.low) loop_peel(pass->scratch, pass->function, &ranges->loops, loop, end - first, 1);
    return true;
}

// Of nested loops, the outermost that gains is split.
bool pass_split(Pass *pass) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    bool changed = false, *is_split = arena_array(pass->scratch, bool, pass->function->blocks.count);
    for (uint32_t i = ranges.loops.all.count; i-- > 0;) {
        Loop *loop = ranges.loops.all.items[i];
        bool is_inside_split = loop->parent && is_split[loop->parent->header->id];
        is_split[loop->header->id] = is_inside_split || loop_split(pass, &ranges, loop);
        changed |= is_split[loop->header->id];
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}
