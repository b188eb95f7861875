// Unrolls long innermost loops by the plan's factor, or by less where the budget runs out. A new loop runs
// the iterations that every thread is known to have, several at a time and in their order (peel.h). The old
// loop runs the remainder. A few iterations may run before both, to align a row (row_alignment.h).
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/row_alignment.h"
#include "ir/passes/loops/runtime_trips.h"
#include "ir/passes/loops/unrolling.h"

// LLVM unrolls the new loop further, which takes many registers and serves only a long one.
enum { SHORT_REMAINDER = 8, LONG_LOOP = 32 };

static int64_t copies_choose(Unroller *unroller, const Loop *loop, int64_t most) {
    int64_t copies = unroller->pass->unroll;
    while (copies > 1 && (copies > most || !unroll_budget_take(unroller, loop, copies))) copies /= 2;
    return copies;
}

// Whether each thread's row is worth aligning first. The lanes of a tile would then fall out of step.
static bool row_should_align(RowAlignment *row, const Unroller *unroller, const Loop *loop, int64_t trips,
                             int64_t copies) {
    return unroller->pass->lanes == 1 && trips >= LEAST_ALIGNED_ROW &&
           row_alignment_find(row, &unroller->ranges, loop) && copies % row->elements == 0;
}

static bool known_loop_unroll(Unroller *unroller, Loop *loop, int64_t trips) {
    const Ranges *ranges = &unroller->ranges;
    int64_t copies = copies_choose(unroller, loop, trips / 2);
    if (copies < 2) return false;
    RowAlignment row;
    if (row_should_align(&row, unroller, loop, trips, copies)) {
        row_align(&row, unroller, loop);
        trips -= row.elements - 1;
    }
    loop_peel(ranges, loop, ir_constant(ranges->function, IR_I64, trips / copies), (uint32_t)copies);
    return true;
}

static bool runtime_loop_unroll(Unroller *unroller, Loop *loop) {
    const Ranges *ranges = &unroller->ranges;
    TripFinder finder;
    RuntimeTrips trips;
    if (!loop_may_unroll(loop) || loop_has_many_loads(ranges, loop) ||
        !trip_finder_start(&finder, unroller->pass, ranges, loop) || !runtime_trips_find(&finder, &trips))
        return false;
    int64_t copies = copies_choose(unroller, loop, trips.example);
    if (copies < 2) return false;
    RowAlignment row;
    if (row_should_align(&row, unroller, loop, trips.example, copies) &&
        runtime_trips_take(&finder, &trips, row.elements - 1))
        row_align(&row, unroller, loop);
    IrBuilder builder = ir_builder_before(ranges->function, loop->preheader->last);
    IrValue *rounds = ir_binary_with(&builder, IR_UDIV, runtime_trips_emit(&trips, &builder), copies);
    loop_peel_with(ranges, loop, rounds, (uint32_t)copies,
                   (PeelOptions){.unroll = trips.example < LONG_LOOP ? IR_UNROLL_NEVER : 0});
    if (copies <= SHORT_REMAINDER) loop->header->unroll = IR_UNROLL_NEVER;
    return true;
}

static bool loop_unroll(Unroller *unroller, Loop *loop) {
    if (loop->height > 1) return false;
    int64_t trips = (int64_t)unroll_trips(unroller, loop).low;
    return trips >= 0 ? known_loop_unroll(unroller, loop, trips) : runtime_loop_unroll(unroller, loop);
}

bool pass_unroll_partly(Pass *pass) { return loops_unroll(pass, loop_unroll); }
