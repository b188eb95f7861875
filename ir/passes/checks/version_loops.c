// Removes the checks that an innermost loop cannot hoist, because they run only under some condition or
// another may fail first.
//
// A copy of the loop runs without its affine checks if each of them holds at both ends (versioning.h). None
// could then fail in any iteration, whatever the conditions, so the copy does just what the loop would.
// Otherwise the loop runs as it was.
#include "ir/passes/loops/versioning.h"

static bool loop_try(CountedLoop *counted) {
    // A loop that is marked never to be unrolled may be the rarely taken side of an earlier versioning.
    if (!version_is_possible(counted) || counted->loop->header->unroll == IR_UNROLL_NEVER) return false;
    IrValues affine = {0};
    vec_each (block, &counted->loop->blocks)
        ir_each (value, *block)
            if (value->op == IR_CHECK && check_is_affine(counted, value))
                vec_push(counted->ranges->arena, &affine, value);
    if (!affine.count) return false;
    Version version = version_begin(counted, &affine, &(IrValues){0});
    version_end(&version, ir_constant(counted->ranges->function, IR_I1, true));
    return true;
}

bool pass_version_loops(Pass *pass) { return counted_loops_transform(pass, IR_FAULTS, loop_try); }
