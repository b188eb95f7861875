#include "ir/ir.h"

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define INTEGER(id, text, commutes) {text, IR_##id >= IR_SEXT ? 1 : 2, 0, commutes},
#include "image/integer.def"
#undef INTEGER
#define OP(id, text, operands, effects) {text, operands, effects, false},
#include "ir/ops.def"
#undef OP
};

const IrBuiltinInfo ir_builtins[BUILTIN_COUNT] = {
#define BUILTIN_SINCE(arch, id, name, signature, effects) {name, signature, effects, arch},
#include "ir/builtins.def"
#undef BUILTIN_SINCE
};

IrType ir_signature_type(char letter) {
    switch (letter) {
    case 'v': return IR_VOID;
    case 'b': return IR_I1;
    case 'h': return IR_I16;
    case 'i':
    case 'u': return IR_I32;
    case 'l':
    case 'L': return IR_I64;
    case 'f': return IR_F32;
    case 'd': return IR_F64;
    default: return IR_PTR;
    }
}

unsigned ir_effects(const IrValue *value) {
    unsigned effects = ir_ops[value->op].effects;
    if (value->op == IR_BUILTIN) return ir_builtins[value->as.builtin].effects;
    if (value->op == IR_CALL) return effects | value->as.callee->effects;
    if (value->op == IR_ATOMIC && value->as.atomic.order != IR_RELAXED) return effects | IR_WAITS;
    if (value->flags & IR_VOLATILE) return effects | IR_ORDERS | IR_WAITS;
    return effects;
}

unsigned ir_type_bits(IrType type) {
    static const unsigned char bits[IR_TUPLE + 1] = {
        [IR_I1] = 1,   [IR_I8] = 8,   [IR_I16] = 16, [IR_I32] = 32,
        [IR_I64] = 64, [IR_F32] = 32, [IR_F64] = 64, [IR_PTR] = 64};
    return bits[type];
}

IrOp ir_comparison_inverse(IrOp op) {
    static const IrOp inverses[] = {[IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_SLT] = IR_SLE,
                                    [IR_SLE] = IR_SLT, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT};
    return inverses[op];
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
