// Atomics and fences on the cpu. One core runs all the threads of a block, so they need no lock among
// themselves.
#include "codegen/cpu.h"

bool cpu_is_shared(const IrValue *address) {
    const IrValue *root = ir_address_root(address);
    return root->op == IR_SHARED_AT || (root->op == IR_GLOBAL && root->as.global->space == IR_SPACE_SHARED);
}

bool cpu_is_plain_update(const IrValue *atomic) {
    IrAtomicOp op = atomic->as.atomic.op;
    return op >= IR_ATOMIC_ADD && op <= IR_ATOMIC_UMAX && atomic->as.atomic.order == IR_RELAXED;
}

LLVMValueRef cpu_update_plainly(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands) {
    static const IrOp operations[] = {
        [IR_ATOMIC_ADD] = IR_ADD,   [IR_ATOMIC_AND] = IR_AND,   [IR_ATOMIC_OR] = IR_OR,
        [IR_ATOMIC_XOR] = IR_XOR,   [IR_ATOMIC_SMIN] = IR_SMIN, [IR_ATOMIC_SMAX] = IR_SMAX,
        [IR_ATOMIC_UMIN] = IR_UMIN, [IR_ATOMIC_UMAX] = IR_UMAX};
    IrValue operation = {.op = ir_type_is_float(atomic->type) ? IR_FADD : operations[atomic->as.atomic.op],
                         .type = atomic->type,
                         .operand_count = 2};
    LLVMValueRef pair[] = {emit_load(codegen, codegen->types[atomic->type], operands[0], 0), operands[1]};
    emit_store(codegen, operands[0], lower_arithmetic(codegen, &operation, pair), 0);
    return pair[0];
}

LLVMValueRef cpu_atomic(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands) {
    IrAtomicOp op = atomic->as.atomic.op;
    if (cpu_is_plain_update(atomic) && cpu_is_shared(atomic->operands[0]))
        return cpu_update_plainly(codegen, atomic, operands);
    if (op < IR_ATOMIC_INCREMENT) return lower_atomic(codegen, atomic, operands, atomic->as.atomic.order);
    return emit_call(codegen, op == IR_ATOMIC_INCREMENT ? "kcc_increment" : "kcc_decrement", IR_I32, 2,
                     operands);
}

void cpu_fence(Codegen *codegen, IrOrder order, IrScope scope) {
    if (order != IR_RELAXED)
        LLVMBuildFence(codegen->builder, lower_order(order), scope == IR_SCOPE_BLOCK, "");
}
