// Unrolls long innermost loops by the plan's factor, or by less where the budget runs out. A new loop runs
// the iterations that every thread is known to have, several at a time and in their order (peel.h). The old
// loop runs the remainder.
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/unrolling.h"

static bool loop_unroll(Unroller *unroller, Loop *loop) {
    const Pass *pass = unroller->pass;
    const Loops *loops = &unroller->ranges.loops;
    int64_t trips = (int64_t)unroll_trips(unroller, loop).low, copies = pass->unroll;
    while (copies > 1 && (2 * copies > trips || !unroll_budget_take(unroller, loop, copies))) copies /= 2;
    if (copies < 2) return false;
    loop_peel(pass->scratch, pass->function, loops, loop, trips / copies, (uint32_t)copies);
    return true;
}

bool pass_unroll_partly(Pass *pass) { return loops_unroll(pass, loop_unroll); }
