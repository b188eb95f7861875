// Removes the instructions on which no effect depends, cycles of phis included.
#include "ir/passes/pass.h"

static bool is_needed_itself(const IrValue *value) {
    return value->op == IR_CALL || ir_effects(value) & ~(IR_READS | IR_APPROXIMATE | IR_UNIQUE);
}

bool pass_dead_code(Pass *pass) {
    IrFunction *function = pass->function;
    bool *is_live = arena_array(pass->scratch, bool, function->value_count), changed = false;
    IrValues pending = {0};
    ir_each_instruction (root, function) {
        if (!is_needed_itself(root) || is_live[root->id]) continue;
        is_live[root->id] = true;
        for (IrValue *value = root; value; value = pending.count ? vec_pop(&pending) : NULL)
            ir_each_operand (operand, value) {
                if (is_live[(*operand)->id]) continue;
                is_live[(*operand)->id] = true;
                vec_push(pass->scratch, &pending, *operand);
            }
    }
    ir_each_instruction (value, function) {
        if (is_live[value->id]) continue;
        ir_remove(value);
        changed = true;
    }
    return changed;
}
