// The builtins that are the same on every target: those that LLVM has an intrinsic for, and those made of
// others.
#include "codegen/lowering.h"

static LLVMValueRef zeros_count(Codegen *codegen, const char *end, LLVMValueRef value) {
    return emit_resize(
        codegen, emit_intrinsic(codegen, end, VALUES(value, LLVMConstNull(codegen->scalars[IR_I1]))), IR_I32);
}

static LLVMValueRef first_set(Codegen *codegen, LLVMValueRef value) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef position =
        LLVMBuildAdd(builder, zeros_count(codegen, "cttz", value), emit_integer(codegen, IR_I32, 1), "");
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, value, ""), emit_integer(codegen, IR_I32, 0),
                           position, "");
}

static LLVMValueRef absolute(Codegen *codegen, LLVMValueRef value) {
    LLVMValueRef is_negative =
        LLVMBuildICmp(codegen->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
    return LLVMBuildSelect(codegen->builder, is_negative, LLVMBuildNeg(codegen->builder, value, ""), value,
                           "");
}

static LLVMValueRef rounded_to_long(Codegen *codegen, IrBuiltin rounding, LLVMValueRef *operands) {
    return lower_float_to_integer(codegen, lower_builtin(codegen, rounding, operands), IR_I64, true);
}

LLVMValueRef lower_nearest(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    LLVMBuilderRef builder = codegen->builder;
    switch (builtin) {
    case BUILTIN_FADD_RN:
    case BUILTIN_DADD_RN: return LLVMBuildFAdd(builder, operands[0], operands[1], "");
    case BUILTIN_FSUB_RN:
    case BUILTIN_DSUB_RN: return LLVMBuildFSub(builder, operands[0], operands[1], "");
    case BUILTIN_FMUL_RN:
    case BUILTIN_DMUL_RN: return LLVMBuildFMul(builder, operands[0], operands[1], "");
    case BUILTIN_FDIV_RN: return LLVMBuildFDiv(builder, operands[0], operands[1], "");
    case BUILTIN_FRCP_RN: return LLVMBuildFDiv(builder, emit_real(codegen, IR_F32, 1), operands[0], "");
    default:
        return lower_builtin(codegen, builtin == BUILTIN_FSQRT_RN ? BUILTIN_SQRTF : BUILTIN_FMAF, operands);
    }
}

LLVMValueRef lower_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    if (ir_builtin_is(builtin, BUILTINS_BFLOAT_CONVERSION | BUILTINS_FLOAT16 | BUILTINS_PACKING))
        return lower_float16(codegen, builtin, operands);
    switch (builtin) {
    case BUILTIN_SQRTF:
        if (codegen->ir->fast_math) return codegen->target->builtin(codegen, builtin, operands);
        return emit_intrinsic(codegen, "sqrt", 1, operands);
    case BUILTIN_SQRT: return emit_intrinsic(codegen, "sqrt", 1, operands);
    case BUILTIN_FMAF:
    case BUILTIN_FMA: return emit_intrinsic(codegen, "fma", 3, operands);
    case BUILTIN_NEARBYINTF: return lower_builtin(codegen, BUILTIN_RINTF, operands);
    case BUILTIN_NEARBYINT: return lower_builtin(codegen, BUILTIN_RINT, operands);
    case BUILTIN_LRINTF:
    case BUILTIN_LLRINTF: return rounded_to_long(codegen, BUILTIN_RINTF, operands);
    case BUILTIN_LRINT:
    case BUILTIN_LLRINT: return rounded_to_long(codegen, BUILTIN_RINT, operands);
    case BUILTIN_LROUNDF:
    case BUILTIN_LLROUNDF: return rounded_to_long(codegen, BUILTIN_ROUNDF, operands);
    case BUILTIN_LROUND:
    case BUILTIN_LLROUND: return rounded_to_long(codegen, BUILTIN_ROUND, operands);
    case BUILTIN_ABS:
    case BUILTIN_LABS:
    case BUILTIN_LLABS: return absolute(codegen, operands[0]);
    case BUILTIN_POPCOUNT:
    case BUILTIN_POPCOUNTL:
        return emit_resize(codegen, emit_intrinsic(codegen, "ctpop", 1, operands), IR_I32);
    case BUILTIN_CLZ:
    case BUILTIN_CLZL: return zeros_count(codegen, "ctlz", operands[0]);
    case BUILTIN_CTZ:
    case BUILTIN_CTZL: return zeros_count(codegen, "cttz", operands[0]);
    case BUILTIN_FFS:
    case BUILTIN_FFSL: return first_set(codegen, operands[0]);
    case BUILTIN_BIT_REVERSE32:
    case BUILTIN_BIT_REVERSE64: return emit_intrinsic(codegen, "bitreverse", 1, operands);
    case BUILTIN_BSWAP16:
    case BUILTIN_BSWAP32:
    case BUILTIN_BSWAP64: return emit_intrinsic(codegen, "bswap", 1, operands);
    default: return codegen->target->builtin(codegen, builtin, operands);
    }
}
