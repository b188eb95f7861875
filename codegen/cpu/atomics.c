// Atomics and fences on the cpu. One core runs all the threads of a block, so they need no lock among
// themselves.
#include "codegen/cpu/cpu.h"

bool cpu_is_shared(const IrValue *address) { return ir_is_shared(ir_address_root(address)); }

bool cpu_is_plain_update(const IrValue *atomic) {
    return ir_atomic_is_arithmetic(atomic->as.atomic.op) && atomic->as.atomic.order == IR_RELAXED;
}

LLVMValueRef cpu_atomic(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands) {
    IrAtomicOp op = atomic->as.atomic.op;
    if (cpu_is_plain_update(atomic) && cpu_is_shared(atomic->operands[0]))
        return lower_atomic_plainly(codegen, atomic, operands);
    if (!ir_atomic_wraps(op)) return lower_atomic(codegen, atomic, operands, atomic->as.atomic.order);
    return emit_call(codegen, op == IR_ATOMIC_INCREMENT ? "kcc_increment" : "kcc_decrement", IR_I32, 2,
                     operands);
}

void cpu_fence(Codegen *codegen, IrOrder order, IrScope scope) {
    if (order != IR_RELAXED)
        LLVMBuildFence(codegen->builder, lower_order(order), scope == IR_SCOPE_BLOCK, "");
}
