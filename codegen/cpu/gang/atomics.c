// A gang's atomics. They run lane by lane, but where all lanes update one word, other cores see one update.
#include "codegen/cpu/gang/gang.h"

// The lanes take turns on a copy of the word, which replaces it unless another core came between.
static LLVMValueRef updates_combine(Gang *gang, const IrValue *atomic) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    uint32_t size = ir_type_size(atomic->type);
    LLVMTypeRef word = LLVMIntTypeInContext(codegen->context, ir_type_bits(atomic->type));
    LLVMValueRef *operands = lanes_operands(gang, atomic), address = operands[0];
    LLVMValueRef seen = emit_load(codegen, word, address, size), copy = emit_local(codegen, size, size);
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);

    EmitLoop loop = emit_loop(codegen, seen);
    emit_store(codegen, copy, loop.variable, size);
    operands[0] = copy;
    LLVMValueRef results = lanes_each_with(gang, atomic, operands, lower_atomic_plainly);
    LLVMValueRef outcome =
        LLVMBuildAtomicCmpXchg(builder, address, loop.variable, emit_load(codegen, word, copy, size),
                               LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, false);
    emit_repeat(codegen, loop, LLVMBuildExtractValue(builder, outcome, 0, ""),
                LLVMBuildNot(builder, LLVMBuildExtractValue(builder, outcome, 1, ""), ""));
    return results;
}

LLVMValueRef gang_atomic(Gang *gang, const IrValue *atomic) {
    const IrValue *address = atomic->operands[0];
    return cpu_is_plain_update(atomic) && is_uniform(gang->schedule, address) && !cpu_is_shared(address)
               ? updates_combine(gang, atomic)
               : lanes_each(gang, atomic);
}
