#include "ir/analysis/slices.h"

void slice_mark(Arena *scratch, bool *marks, IrValue *root) {
    IrValues pending = {0};
    for (IrValue *value = root; value; value = pending.count ? vec_pop(&pending) : NULL)
        ir_each_operand (operand, value) {
            IrOp op = (*operand)->op;
            bool computes = ir_op_is(op, OP_INTEGER) || op == IR_PHI || op == IR_SELECT || op == IR_PARAMETER;
            if (marks[(*operand)->id] || !computes) continue;
            marks[(*operand)->id] = true;
            vec_push(scratch, &pending, *operand);
        }
}

bool *indices_mark(Arena *scratch, const IrFunction *function) {
    bool *marks = arena_array(scratch, bool, function->value_count);
    ir_each_instruction (value, function)
        if (value->op == IR_ELEMENT || value->op == IR_CHECK || ir_is(value, OP_COMPARISON))
            slice_mark(scratch, marks, value);
    return marks;
}

bool slice_ends_in(const IrValue *value, IrOp source, unsigned depth) {
    if (ir_is_constant(value) || value->op == source) return true;
    if (!depth || !ir_is(value, OP_INTEGER)) return false;
    ir_each_operand (operand, value)
        if (!slice_ends_in(*operand, source, depth - 1)) return false;
    return true;
}
