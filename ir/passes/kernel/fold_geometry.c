// Folds the launch values that a kernel's fixed block size and grid size decide.
#include "ir/passes/pass.h"

static void launch_fix(IrFunction *function, IrLaunchKind kind, uint32_t axis, int64_t number) {
    IrValue *value = ir_launch(function, kind, axis);
    value->replacement = ir_constant(function, value->type, number);
}

bool pass_fold_geometry(Pass *pass) {
    IrFunction *function = pass->function;
    if (!function->block_size[0]) return false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        int64_t block = function->block_size[axis], grid = function->grid_size[axis];
        launch_fix(function, IR_BLOCK_DIM, axis, block);
        if (block == 1) launch_fix(function, IR_THREAD_IDX, axis, 0);
        if (!grid) continue;
        launch_fix(function, IR_GRID_DIM, axis, grid);
        launch_fix(function, IR_GLOBAL_DIM, axis, block * grid);
        if (grid == 1) launch_fix(function, IR_BLOCK_IDX, axis, 0);
        if (block * grid == 1) launch_fix(function, IR_GLOBAL_IDX, axis, 0);
    }
    ir_tidy(function);
    return true;
}
