// Reports each barrier that only some of a block's threads may reach.
#include "ir/analysis/uniformity.h"
#include "ir/passes/pass.h"

bool pass_barrier_warnings(Pass *pass) {
    IrFunction *function = pass->function;
    if (!pass->options->report || !(ir_function_effects(function) & IR_BARRIER)) return false;
    Axes axes = 0;
    for (int axis = 0; axis < 3; axis++) axes |= (Axes)((ir_kernel_of(function)->block[axis] != 1) << axis);
    Uniformity uniformity = uniformity_find(pass->scratch, function, (UniformityQuery){.axes = axes});
    const Divergence *reported = NULL;
    ir_each_instruction (value, function) {
        const Divergence *within = uniformity.within[value->block->id];
        if (!within || within == reported || !(ir_effects(value) & IR_BARRIER)) continue;
        pass_report(pass, IR_FINDING_DIVERGENT_BARRIER, value->position, within->entry->last->position);
        reported = within;
    }
    return false;
}
