// libNVVM and the assembler both evaluate an approximate instruction exactly where they know its operand,
// which changes the last bit from one variant to the next. So an operand that they may be able to fold is
// XORed with a zero that is opaque to them.
#include "codegen/gpu/gpu.h"
#include "ir/analysis/binding_times.h"

// No block has 2^31 bytes of shared memory.
static LLVMValueRef opaque_copy(Codegen *codegen, LLVMValueRef value, IrType type) {
    LLVMValueRef zero =
        gpu_ptx(codegen, "mov.u32 $0, %dynamic_smem_size; shr.s32 $0, $0, 31;", MEMORY_NONE, IR_I32, 0, NULL);
    IrType bits = ir_bits_type(type);
    zero = LLVMBuildIntCast2(codegen->builder, zero, codegen->types[bits], true, "");
    return emit_reinterpret(
        codegen, LLVMBuildXor(codegen->builder, emit_reinterpret(codegen, value, bits), zero, ""), type);
}

void gpu_hide_operands(Codegen *codegen, const IrValue *call, LLVMValueRef *operands) {
    if (!(ir_effects(call) & IR_APPROXIMATE) || codegen->ir->fast_math) return;
    Body *body = &codegen->body;
    if (!body->is_dynamic) body->is_dynamic = dynamic_floats_find(codegen->arena, body->ir);
    // Only exact operations use the exponent, and a known one saves much of pow.
    bool is_power = call->as.builtin == BUILTIN_POWF || call->as.builtin == BUILTIN_POW;
    for (uint32_t i = 0; i < (is_power ? 1 : call->operand_count); i++) {
        const IrValue *operand = call->operands[i];
        if (ir_type_is_float(operand->type) && !body->is_dynamic[operand->id])
            operands[i] = opaque_copy(codegen, operands[i], operand->type);
    }
}
