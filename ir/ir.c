#include "ir/ir.h"

unsigned ir_effects(const IrValue *value) {
    unsigned effects = ir_ops[value->op].effects;
    if (value->op == IR_BUILTIN) return ir_builtins[value->as.builtin].effects;
    if (value->op == IR_CALL) return effects | value->as.callee->effects;
    if (value->op == IR_ATOMIC && value->as.atomic.order != IR_RELAXED) return effects | IR_WAITS;
    if (value->flags & IR_VOLATILE) return effects | IR_ORDERS | IR_WAITS;
    return effects;
}

bool ir_element_offset(const IrValue *element, int64_t *offset) {
    for (uint32_t i = 1; i < element->operand_count; i += 2) {
        const IrValue *index = element->operands[i], *stride = element->operands[i + 1];
        int64_t bytes;
        if (!ir_is_constant(index) || !ir_is_constant(stride) ||
            __builtin_mul_overflow(index->as.bits, stride->as.bits, &bytes) ||
            __builtin_mul_overflow(bytes, element->as.scale, &bytes) ||
            __builtin_add_overflow(*offset, bytes, offset))
            return false;
    }
    return true;
}
