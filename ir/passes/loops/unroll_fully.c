// Unrolls short loops whole, by peeling the iterations that every thread runs (peel.h). They keep
// their order. If no thread runs more, the loop's test is then known to fail; otherwise the loop stays for
// the rest.
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/unrolling.h"

static bool loop_unroll(Unroller *unroller, Loop *loop) {
    const Pass *pass = unroller->pass;
    const Loops *loops = &unroller->ranges.loops;
    Interval known = unroll_trips(unroller, loop);
    int64_t trips = (int64_t)known.low;
    if (trips < 0 || trips > MOST_FULL_TRIPS || !unroll_budget_take(unroller, loop, trips)) return false;
    bool stays = loop_stays_if_true(loops, loop);
    if (trips) loop_peel(&unroller->ranges, loop, ir_constant(pass->function, IR_I64, 1), (uint32_t)trips);
    if (known.high == trips) ir_branch_decide(loop->header, !stays);
    return true;
}

bool pass_unroll_fully(Pass *pass) { return loops_unroll(pass, loop_unroll); }
