// Moves to the manifest the extents that tensors must have, which the runtime tests before each launch.
#include "ir/passes/kernel/launch_expressions.h"

bool pass_export_extents(Pass *pass) {
    Exporter exporter = {.pass = pass, .kernel = ir_kernel_of(pass->function)};
    bool changed = false;
    ir_each_instruction (value, pass->function) {
        if (value->op != IR_EXPECT_EXTENT) continue;
        ImageParameter *tensor = &exporter.kernel->parameters.items[value->as.extent.parameter];
        operand_export(&exporter, value, &tensor->extents[value->as.extent.dimension].expression);
        ir_remove(value);
        changed = true;
    }
    return changed;
}
