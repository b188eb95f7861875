// For the checks that an innermost loop cannot hoist, because they run only under some condition or another
// may fail first: if they would pass in every iteration, a copy of the loop runs without them.
#include "ir/passes/loops/versioning.h"

static bool loop_try(Sweep *sweep) {
    // One that is not to be unrolled may be the rarely taken side of an earlier versioning.
    if (!version_is_possible(sweep) || sweep->loop->header->unroll == IR_UNROLL_NEVER) return false;
    IrValues covered = {0};
    vec_each (block, &sweep->loop->blocks)
        ir_each (value, *block)
            if (value->op == IR_CHECK && sweep_covers(sweep, value))
                vec_push(sweep->ranges->arena, &covered, value);
    if (!covered.count) return false;
    Version version = version_begin(sweep, &covered, &(IrValues){0});
    version_end(&version, ir_constant(sweep->ranges->function, IR_I1, true));
    return true;
}

bool pass_version_loops(Pass *pass) { return sweeps_change(pass, IR_FAULTS, loop_try); }
