// Builtins on the cpu: an LLVM intrinsic, or else a call under the builtin's own name, which the loader finds
// in jit/ or in libm. Such a call passes bools and 16-bit values as 32 bits, and one that involves other
// threads gets the fiber first.
#include "codegen/cpu/cpu.h"
#include "codegen/cpu/jit/jit.h"

static const char *const intrinsics[BUILTIN_COUNT] = {
    [BUILTIN_FABSF] = "fabs",         [BUILTIN_FABS] = "fabs",         [BUILTIN_FLOORF] = "floor",
    [BUILTIN_FLOOR] = "floor",        [BUILTIN_CEILF] = "ceil",        [BUILTIN_CEIL] = "ceil",
    [BUILTIN_ROUNDF] = "round",       [BUILTIN_ROUND] = "round",       [BUILTIN_TRUNCATEF] = "trunc",
    [BUILTIN_TRUNCATE] = "trunc",     [BUILTIN_RINTF] = "rint",        [BUILTIN_RINT] = "rint",
    [BUILTIN_COPYSIGNF] = "copysign", [BUILTIN_COPYSIGN] = "copysign", [BUILTIN_SQRTF] = "sqrt",
};

// libm and LLVM may give either zero when both are; merging the sign bits gives the GPU's answer.
static LLVMValueRef extreme_lower(Codegen *codegen, IrBuiltin builtin, LLVMValueRef a, LLVMValueRef b) {
    LLVMBuilderRef builder = codegen->builder;
    bool is_minimum = builtin == BUILTIN_FMINF || builtin == BUILTIN_FMIN;
    IrType type = ir_signature_type(ir_builtins[builtin].signature[0]), bits = ir_bits_type(type);
    LLVMValueRef a_bits = emit_reinterpret(codegen, a, bits), b_bits = emit_reinterpret(codegen, b, bits);
    LLVMValueRef merged = emit_reinterpret(
        codegen, LLVMBuildBinOp(builder, is_minimum ? LLVMOr : LLVMAnd, a_bits, b_bits, ""), type);
    LLVMValueRef chosen = LLVMBuildSelect(
        builder, LLVMBuildFCmp(builder, is_minimum ? LLVMRealOLT : LLVMRealOGT, a, b, ""), a, b, "");
    chosen = LLVMBuildSelect(builder, emit_is_nan(codegen, b), a, chosen, "");
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealOEQ, a, b, ""), merged, chosen, "");
}

// `type`, or a vector of it while a gang lowers an operation.
static LLVMTypeRef type_spread(Codegen *codegen, LLVMTypeRef type) {
    return codegen->types == codegen->scalars
               ? type
               : LLVMVectorType(type, LLVMGetVectorSize(codegen->types[IR_I1]));
}

static LLVMValueRef high_product_lower(Codegen *codegen, IrBuiltin builtin, LLVMValueRef a, LLVMValueRef b) {
    LLVMBuilderRef builder = codegen->builder;
    bool is_signed = builtin == BUILTIN_MUL_HIGH || builtin == BUILTIN_MUL_HIGH64;
    IrType type = ir_signature_type(ir_builtins[builtin].signature[0]);
    LLVMTypeRef wide = type_spread(codegen, LLVMIntTypeInContext(codegen->context, 2 * ir_type_bits(type)));
    LLVMValueRef bits = LLVMBuildZExt(builder, emit_integer(codegen, type, ir_type_bits(type)), wide, "");
    LLVMValueRef wide_a = LLVMBuildIntCast2(builder, a, wide, is_signed, "");
    LLVMValueRef product =
        LLVMBuildMul(builder, wide_a, LLVMBuildIntCast2(builder, b, wide, is_signed, ""), "");
    return LLVMBuildTrunc(builder, LLVMBuildLShr(builder, product, bits, ""), LLVMTypeOf(a), "");
}

static IrType type_passed(char letter) {
    return letter == 'b' || letter == 'h' ? IR_I32 : ir_signature_type(letter);
}

static LLVMValueRef library_call(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    Vec(LLVMValueRef) arguments = {0};
    if (info->effects & (IR_CONVERGENT | IR_WAITS))
        vec_push(codegen->arena, &arguments, codegen->body.hidden[HIDDEN_FIBER]);
    if (builtin == BUILTIN_ACTIVE_MASK)
        vec_push(codegen->arena, &arguments, emit_integer(codegen, IR_I32, codegen->next_call_site++));
    for (const char *letter = info->signature + 1; *letter; letter++, operands++)
        vec_push(codegen->arena, &arguments,
                 type_passed(*letter) == IR_I32 ? emit_resize(codegen, *operands, IR_I32) : *operands);
    IrType result = type_passed(info->signature[0]);
    LLVMValueRef call = emit_call(codegen, info->name, result, arguments.count, arguments.items);
    // LLVM would otherwise rewrite or fold the calls of some variants, and so change their last bits.
    emit_call_attribute(codegen, call, "nobuiltin");
    emit_call_effects(codegen, call, info->effects & ~(unsigned)IR_APPROXIMATE ? MEMORY_ANY : MEMORY_NONE);
    return result == IR_I32 ? emit_resize(codegen, call, ir_signature_type(info->signature[0])) : call;
}

// Two roundings stay within the two units in the last place that CUDA allows.
static LLVMValueRef reciprocal_root_lower(Codegen *codegen, LLVMValueRef *operands) {
    return LLVMBuildFDiv(codegen->builder, emit_real(codegen, IR_F32, 1),
                         emit_intrinsic(codegen, "sqrt", 1, operands), "");
}

// Every processor that runs gangs converts halves itself.
static LLVMValueRef half_lower(Codegen *codegen, IrBuiltin builtin, LLVMValueRef value) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMTypeRef half = type_spread(codegen, LLVMHalfTypeInContext(codegen->context));
    if (builtin == BUILTIN_HALF_TO_FLOAT)
        return LLVMBuildFPExt(builder, LLVMBuildBitCast(builder, value, half, ""), codegen->types[IR_F32],
                              "");
    LLVMValueRef bits =
        LLVMBuildBitCast(builder, LLVMBuildFPTrunc(builder, value, half, ""), codegen->types[IR_I16], "");
    return LLVMBuildSelect(builder, emit_is_nan(codegen, value), emit_integer(codegen, IR_I16, INT16_MAX),
                           bits, "");
}

static LLVMValueRef pause_lower(Codegen *codegen) {
    LLVMValueRef call = emit_call(codegen, JIT_PAUSE, IR_VOID, 0, NULL);
    emit_rejoin(codegen, emit_block(codegen));
    return call;
}

bool cpu_builtin_is_inline(IrBuiltin builtin) {
    if (ir_builtin_is(builtin, BUILTINS_ROUNDING | BUILTINS_MIN_MAX | BUILTINS_TO_LONG | BUILTINS_NEAREST |
                                   BUILTINS_FLOAT16 | BUILTINS_PACKING | BUILTINS_BITS |
                                   BUILTINS_HIGH_PRODUCT))
        return true;
    switch (builtin) {
    case BUILTIN_SQRTF:
    case BUILTIN_SQRT:
    case BUILTIN_FABSF:
    case BUILTIN_FABS:
    case BUILTIN_COPYSIGNF:
    case BUILTIN_COPYSIGN:
    case BUILTIN_FMAF:
    case BUILTIN_FMA:
    case BUILTIN_RSQRTF:
    case BUILTIN_FAST_FDIVIDEF:
    case BUILTIN_HALF_TO_FLOAT:
    case BUILTIN_FLOAT_TO_HALF:
    case BUILTIN_BFLOAT_TO_FLOAT:
    case BUILTIN_FLOAT_TO_BFLOAT: return true;
    default: return cpu_math_has(builtin);
    }
}

LLVMValueRef cpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    if (intrinsics[builtin])
        return emit_intrinsic(codegen, intrinsics[builtin], ir_builtin_operand_count(builtin), operands);
    if (cpu_math_has(builtin)) return cpu_math(codegen, builtin, operands[0]);
    if (ir_builtin_is(builtin, BUILTINS_MIN_MAX))
        return extreme_lower(codegen, builtin, operands[0], operands[1]);
    if (ir_builtin_is(builtin, BUILTINS_HIGH_PRODUCT))
        return high_product_lower(codegen, builtin, operands[0], operands[1]);
    if (ir_builtin_is(builtin, BUILTINS_NEAREST)) return lower_nearest(codegen, builtin, operands);
    if ((builtin == BUILTIN_HALF_TO_FLOAT || builtin == BUILTIN_FLOAT_TO_HALF) && codegen->options.lanes > 1)
        return half_lower(codegen, builtin, operands[0]);
    if (builtin == BUILTIN_SHARED_OFFSET) return operands[0];
    if (builtin == BUILTIN_RSQRTF) return reciprocal_root_lower(codegen, operands);
    if (builtin == BUILTIN_FAST_FDIVIDEF)
        return LLVMBuildFDiv(codegen->builder, operands[0], operands[1], "");
    const ImageKernel *kernel = codegen->body.ir->kernel < 0 ? NULL : ir_kernel_of(codegen->body.ir);
    if (builtin == BUILTIN_SYNC_THREADS && kernel && !kernel->needs_fibers) return pause_lower(codegen);
    return library_call(codegen, builtin, operands);
}
