// Rewrites `blockIdx * blockDim + threadIdx`, however it is spelled, as globalIdx. The thread's position is
// then one variable, whose range can be narrowed to the interior of the data.
//
// It matches linear forms, which exist only where arithmetic is proved not to wrap, so the 64-bit globalIdx
// has the same value.
#include "ir/passes/pass.h"

// Returns whether `form` contained that sum along any axis.
static bool form_rebase(IrFunction *function, Linear *form) {
    bool found = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        IrValue *thread = ir_launch(function, IR_THREAD_IDX, axis),
                *block = ir_launch(function, IR_BLOCK_IDX, axis);
        int64_t factor = linear_factor_of(form, thread), size = function->block_size[axis];
        if (!factor || linear_factor_of(form, block) != (Wide)factor * size) continue;
        const Term changes[] = {{thread, -1}, {block, -size}, {ir_launch(function, IR_GLOBAL_IDX, axis), 1}};
        Linear rebased = *form;
        bool fits = true;
        for (size_t i = 0; i < COUNT_OF(changes); i++)
            fits &=
                linear_combine(&rebased, &rebased, 1, &(Linear){.count = 1, .terms = {changes[i]}}, factor);
        if (fits) *form = rebased;
        found |= fits;
    }
    return found;
}

// Where the grid has one block, folding has left only threadIdx of the sum. Threads that cooperate keep that,
// since their interior is made of whole blocks.
static bool lone_blocks_rebase(IrFunction *function) {
    if (function->effects & IR_CONVERGENT) return false;
    IrBuilder builder = ir_builder_before(function, function->blocks.items[0]->first);
    IrValue *indices[3] = {0};
    ir_each_instruction (value, function)
        ir_each_operand (operand, value) {
            if ((*operand)->op != IR_LAUNCH || (*operand)->as.launch.kind != IR_THREAD_IDX) continue;
            uint32_t axis = (*operand)->as.launch.axis;
            if (function->grid_size[axis] != 1) continue;
            if (!indices[axis])
                indices[axis] =
                    ir_resize(&builder, ir_launch(function, IR_GLOBAL_IDX, axis), (*operand)->type, false);
            *operand = indices[axis];
        }
    return indices[0] || indices[1] || indices[2];
}

bool pass_global_index(Pass *pass) {
    IrFunction *function = pass->function;
    bool changed = lone_blocks_rebase(function);
    if (changed) ir_tidy(function);
    Ranges ranges = ranges_find(pass->scratch, function, pass->box);
    ir_each_instruction (value, function) {
        if (value->op != IR_ADD && value->op != IR_SUB && value->op != IR_OR) continue;
        Linear form = range_of(&ranges, value)->form;
        if (!form_rebase(function, &form)) continue;
        IrBuilder builder = ir_builder_before(function, value);
        ir_replace(value, linear_emit(&builder, &form, value->type));
        changed = true;
    }
    if (changed) ir_tidy(function);
    return changed;
}
