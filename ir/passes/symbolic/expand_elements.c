// Writes out the offset of each element whose strides are unknown, as a sum of products. The range analysis
// can then follow it, as it does `y * n + x` in a kernel with pointers. An element's own arithmetic wraps at
// 64 bits too, so the address is the same.
#include "ir/passes/pass.h"

static bool has_unknown_stride(const IrValue *element) {
    for (uint32_t i = 2; i < element->operand_count; i += 2)
        if (!ir_is_constant(element->operands[i])) return true;
    return false;
}

bool pass_expand_elements(Pass *pass) {
    bool changed = false;
    ir_each_instruction (element, pass->function) {
        if (element->op != IR_ELEMENT || !has_unknown_stride(element)) continue;
        IrBuilder builder = ir_builder_before(pass->function, element);
        IrValue *sum = NULL, **operands = element->operands;
        for (uint32_t i = 1; i < element->operand_count; i += 2) {
            IrValue *term = ir_binary(&builder, IR_MUL, operands[i], operands[i + 1]);
            sum = sum ? ir_binary(&builder, IR_ADD, sum, term) : term;
        }
        operands[1] = sum;
        operands[2] = ir_constant(pass->function, IR_I64, 1);
        element->operand_count = 3;
        changed = true;
    }
    return changed;
}
