// Unrolls long innermost loops by the plan's factor, or by less where the budget runs out. A new loop runs
// the iterations that every thread is known to have, several at a time and in their order (peel.h). The old
// loop runs the remainder.
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/runtime_trips.h"
#include "ir/passes/loops/unrolling.h"

enum { SHORT_REMAINDER = 8 };

static int64_t copies_choose(Unroller *unroller, const Loop *loop, int64_t most) {
    int64_t copies = unroller->pass->unroll;
    while (copies > 1 && (copies > most || !unroll_budget_take(unroller, loop, copies))) copies /= 2;
    return copies;
}

static bool loop_unroll(Unroller *unroller, Loop *loop) {
    const Pass *pass = unroller->pass;
    if (loop->height > 1) return false;
    TripFinder finder;
    RuntimeTrips trips = {.example = (int64_t)unroll_trips(unroller, loop).low};
    bool is_known = trips.example >= 0;
    if (!is_known && !(loop_may_unroll(loop) && trip_finder_start(&finder, pass, &unroller->ranges, loop) &&
                       runtime_trips_find(&finder, &trips)))
        return false;
    int64_t copies = copies_choose(unroller, loop, is_known ? trips.example / 2 : trips.example);
    if (copies < 2) return false;
    IrBuilder builder = ir_builder_before(pass->function, loop->preheader->last);
    IrValue *rounds = is_known
                          ? ir_constant(pass->function, IR_I64, trips.example / copies)
                          : ir_binary_with(&builder, IR_UDIV, runtime_trips_emit(&trips, &builder), copies);
    loop_peel(&unroller->ranges, loop, rounds, (uint32_t)copies);
    if (!is_known && copies <= SHORT_REMAINDER) loop->header->unroll = IR_UNROLL_NEVER;
    return true;
}

bool pass_unroll_partly(Pass *pass) { return loops_unroll(pass, loop_unroll); }
