// An atomic as a load and a store, for memory that no other thread can reach meanwhile.
#include "codegen/lowering.h"

static LLVMValueRef combination_lower(Codegen *codegen, const IrValue *atomic, LLVMValueRef *pair) {
    static const IrOp operations[] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,
        [IR_ATOMIC_XOR] = IR_XOR,   [IR_ATOMIC_SMIN] = IR_SMIN, [IR_ATOMIC_SMAX] = IR_SMAX,
        [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX};
    IrValue operation = {.op = ir_type_is_float(atomic->type) ? IR_FADD : operations[atomic->as.atomic.op],
                         .type = atomic->type,
                         .operand_count = 2};
    return lower_arithmetic(codegen, &operation, pair);
}

static LLVMValueRef wrapping_lower(Codegen *codegen, bool rises, LLVMValueRef old, LLVMValueRef limit) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef stepped =
        LLVMBuildAdd(builder, old, emit_integer(codegen, IR_I32, rises ? 1 : UINT32_MAX), "");
    LLVMValueRef wraps = LLVMBuildICmp(builder, LLVMIntUGE, rises ? old : stepped, limit, "");
    return LLVMBuildSelect(builder, wraps, rises ? emit_integer(codegen, IR_I32, 0) : limit, stepped, "");
}

static LLVMValueRef successor_lower(Codegen *codegen, const IrValue *atomic, LLVMValueRef old,
                                    LLVMValueRef *operands) {
    IrAtomicOp op = atomic->as.atomic.op;
    if (op == IR_ATOMIC_EXCHANGE) return operands[1];
    if (ir_atomic_is_float16(op))
        return lower_builtin(codegen, float16_atomic_sum(atomic), (LLVMValueRef[]){old, operands[1]});
    if (ir_atomic_wraps(op)) return wrapping_lower(codegen, op == IR_ATOMIC_INCREMENT, old, operands[1]);
    if (op != IR_ATOMIC_COMPARE)
        return combination_lower(codegen, atomic, (LLVMValueRef[]){old, operands[1]});
    IrType bits = ir_bits_type(atomic->type);
    LLVMValueRef is_expected =
        LLVMBuildICmp(codegen->builder, LLVMIntEQ, emit_reinterpret(codegen, old, bits),
                      emit_reinterpret(codegen, operands[1], bits), "");
    return LLVMBuildSelect(codegen->builder, is_expected, operands[2], old, "");
}

LLVMValueRef lower_atomic_plainly(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands) {
    if (atomic->as.atomic.op == IR_ATOMIC_STORE) return emit_store(codegen, operands[0], operands[1], 0);
    LLVMValueRef old = emit_load(codegen, codegen->types[atomic->type], operands[0], 0);
    if (atomic->as.atomic.op != IR_ATOMIC_LOAD)
        emit_store(codegen, operands[0], successor_lower(codegen, atomic, old, operands), 0);
    return old;
}
