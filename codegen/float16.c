// 16-bit floats where the hardware has no instruction for them: a pair goes member by member, and a member
// through float. Rounding twice is harmless for a sum or a product, since a float has over twice the digits.
// Other results are first rounded to odd, after which a second rounding cannot err (Boldo and Melquiond,
// 2008).
#include "support/float16.h"
#include "codegen/lowering.h"

#include <math.h>
enum { MEMBER_BITS = 16 };

static LLVMValueRef bfloat_to_float(Codegen *codegen, LLVMValueRef value) {
    LLVMValueRef bits = LLVMBuildShl(codegen->builder, emit_resize(codegen, value, IR_I32),
                                     emit_integer(codegen, IR_I32, 16), "");
    return emit_reinterpret(codegen, bits, IR_F32);
}

static LLVMValueRef float_to_bfloat(Codegen *codegen, LLVMValueRef value) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef bits = emit_reinterpret(codegen, value, IR_I32),
                 half_word = emit_integer(codegen, IR_I32, 16);
    LLVMValueRef odd = LLVMBuildAnd(builder, LLVMBuildLShr(builder, bits, half_word, ""),
                                    emit_integer(codegen, IR_I32, 1), "");
    LLVMValueRef bias = LLVMBuildAdd(builder, odd, emit_integer(codegen, IR_I32, INT16_MAX), "");
    LLVMValueRef rounded = emit_resize(
        codegen, LLVMBuildLShr(builder, LLVMBuildAdd(builder, bits, bias, ""), half_word, ""), IR_I16);
    LLVMValueRef is_nan = emit_is_nan(codegen, value);
    return LLVMBuildSelect(builder, is_nan, emit_integer(codegen, IR_I16, INT16_MAX), rounded, "");
}

// Of two neighbours, the odd one; of two zeros, the second.
static LLVMValueRef odd_choose(Codegen *codegen, IrBuiltin down, IrBuiltin up, LLVMValueRef *operands) {
    LLVMValueRef below = lower_builtin(codegen, down, operands), above = lower_builtin(codegen, up, operands);
    LLVMValueRef is_odd = emit_resize(codegen, emit_reinterpret(codegen, below, IR_I32), IR_I1);
    return LLVMBuildSelect(codegen->builder, is_odd, below, above, "");
}

static LLVMValueRef wide_to_bfloat(Codegen *codegen, IrBuiltin down, IrBuiltin up, LLVMValueRef *operands) {
    LLVMValueRef odd = odd_choose(codegen, down, up, operands);
    return lower_builtin(codegen, BUILTIN_FLOAT_TO_BFLOAT, &odd);
}

// Without directed rounding: the product is exact in double, and Knuth's TwoSum gives the error of the sum.
static LLVMValueRef fma_in_double(Codegen *codegen, LLVMValueRef *floats) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMTypeRef wide = codegen->types[IR_F64];
    LLVMValueRef x[3], zero = LLVMConstNull(wide);
    for (size_t i = 0; i < COUNT_OF(x); i++) x[i] = LLVMBuildFPExt(builder, floats[i], wide, "");
    LLVMValueRef product = LLVMBuildFMul(builder, x[0], x[1], ""),
                 sum = LLVMBuildFAdd(builder, product, x[2], "");
    LLVMValueRef part = LLVMBuildFSub(builder, sum, product, "");
    LLVMValueRef lost = LLVMBuildFSub(builder, product, LLVMBuildFSub(builder, sum, part, ""), "");
    lost = LLVMBuildFAdd(builder, lost, LLVMBuildFSub(builder, x[2], part, ""), "");

    LLVMValueRef near = LLVMBuildFPTrunc(builder, sum, codegen->types[IR_F32], "");
    LLVMValueRef rest = LLVMBuildFSub(builder, sum, LLVMBuildFPExt(builder, near, wide, ""), "");
    LLVMValueRef outward = LLVMBuildFMul(builder, LLVMBuildFAdd(builder, rest, lost, ""), sum, "");
    LLVMValueRef is_too_far = LLVMBuildFCmp(builder, LLVMRealOLT, outward, zero, ""),
                 is_inexact = LLVMBuildFCmp(builder, LLVMRealONE, outward, zero, "");
    LLVMValueRef cut = LLVMBuildSub(builder, emit_reinterpret(codegen, near, IR_I32),
                                    emit_resize(codegen, is_too_far, IR_I32), "");
    return emit_reinterpret(codegen, LLVMBuildOr(builder, cut, emit_resize(codegen, is_inexact, IR_I32), ""),
                            IR_F32);
}

// A GPU's doubles may be slow, and so is directed rounding on the cpu.
static LLVMValueRef fma_to_odd(Codegen *codegen, LLVMValueRef *floats) {
    return codegen->target->has_directed_rounding
               ? odd_choose(codegen, BUILTIN_FMAF_IEEE_RD, BUILTIN_FMAF_IEEE_RU, floats)
               : fma_in_double(codegen, floats);
}

static LLVMValueRef extreme_in_float(Codegen *codegen, IrBuiltin operation, LLVMValueRef *x) {
    bool is_least = operation == BUILTIN_FLOAT16_MIN || operation == BUILTIN_FLOAT16_MIN_NAN;
    LLVMValueRef extreme = lower_builtin(codegen, is_least ? BUILTIN_FMINF : BUILTIN_FMAXF, x);
    if (operation == BUILTIN_FLOAT16_MIN || operation == BUILTIN_FLOAT16_MAX) return extreme;
    return LLVMBuildSelect(codegen->builder, LLVMBuildFCmp(codegen->builder, LLVMRealUNO, x[0], x[1], ""),
                           emit_real(codegen, IR_F32, NAN), extreme, "");
}

static LLVMValueRef operation_in_float(Codegen *codegen, IrBuiltin operation, LLVMValueRef *x) {
    LLVMBuilderRef builder = codegen->builder;
    switch (operation) {
    case BUILTIN_FLOAT16_ADD: return lower_builtin(codegen, BUILTIN_FADD_RN, x);
    case BUILTIN_FLOAT16_SUB: return lower_builtin(codegen, BUILTIN_FSUB_RN, x);
    case BUILTIN_FLOAT16_MUL: return lower_builtin(codegen, BUILTIN_FMUL_RN, x);
    case BUILTIN_FLOAT16_FMA: return fma_to_odd(codegen, x);
    case BUILTIN_FLOAT16_NEGATE: return LLVMBuildFNeg(builder, x[0], "");
    case BUILTIN_FLOAT16_ABS: return lower_builtin(codegen, BUILTIN_FABSF, x);
    case BUILTIN_FLOAT16_EQUAL: return LLVMBuildFCmp(builder, LLVMRealOEQ, x[0], x[1], "");
    case BUILTIN_FLOAT16_UNEQUAL: return LLVMBuildFCmp(builder, LLVMRealONE, x[0], x[1], "");
    case BUILTIN_FLOAT16_LESS: return LLVMBuildFCmp(builder, LLVMRealOLT, x[0], x[1], "");
    case BUILTIN_FLOAT16_AT_MOST: return LLVMBuildFCmp(builder, LLVMRealOLE, x[0], x[1], "");
    default: return extreme_in_float(codegen, operation, x);
    }
}

static LLVMValueRef member_lower(Codegen *codegen, IrBuiltin operation, bool is_bfloat, uint32_t count,
                                 LLVMValueRef *operands) {
    LLVMValueRef floats[3] = {0};
    for (uint32_t i = 0; i < count; i++)
        floats[i] =
            lower_builtin(codegen, is_bfloat ? BUILTIN_BFLOAT_TO_FLOAT : BUILTIN_HALF_TO_FLOAT, &operands[i]);
    LLVMValueRef result = operation_in_float(codegen, operation, floats);
    if (ir_builtin_is(operation, BUILTINS_FLOAT16_COMPARISON)) return result;
    return lower_builtin(codegen, is_bfloat ? BUILTIN_FLOAT_TO_BFLOAT : BUILTIN_FLOAT_TO_HALF, &result);
}

// A comparison's result is sign-extended, to fill its member.
static LLVMValueRef pair_make(Codegen *codegen, LLVMValueRef low, LLVMValueRef high) {
    LLVMBuilderRef builder = codegen->builder;
    low = emit_resize(codegen, LLVMBuildSExtOrBitCast(builder, low, codegen->types[IR_I16], ""), IR_I32);
    high = emit_resize(codegen, LLVMBuildSExtOrBitCast(builder, high, codegen->types[IR_I16], ""), IR_I32);
    return LLVMBuildOr(builder, low,
                       LLVMBuildShl(builder, high, emit_integer(codegen, IR_I32, MEMBER_BITS), ""), "");
}

static LLVMValueRef pair_lower(Codegen *codegen, IrBuiltin for_member, uint32_t count,
                               LLVMValueRef *operands) {
    LLVMValueRef lows[3] = {0}, highs[3] = {0}, shift = emit_integer(codegen, IR_I32, MEMBER_BITS);
    for (uint32_t i = 0; i < count; i++) {
        lows[i] = emit_resize(codegen, operands[i], IR_I16);
        highs[i] = emit_resize(codegen, LLVMBuildLShr(codegen->builder, operands[i], shift, ""), IR_I16);
    }
    LLVMValueRef low = lower_builtin(codegen, for_member, lows);
    return pair_make(codegen, low, lower_builtin(codegen, for_member, highs));
}

static LLVMValueRef floats_to_pair(Codegen *codegen, IrBuiltin for_member, LLVMValueRef *operands) {
    LLVMValueRef low = lower_builtin(codegen, for_member, &operands[0]);
    return pair_make(codegen, low, lower_builtin(codegen, for_member, &operands[1]));
}

LLVMValueRef float16_constant(Codegen *codegen, unsigned form, float value) {
    uint32_t bits =
        float16_narrow(value, form & FLOAT16_BFLOAT ? BFLOAT16_FRACTION_BITS : HALF_FRACTION_BITS);
    return emit_integer(codegen, form & FLOAT16_PAIR ? IR_I32 : IR_I16, bits << MEMBER_BITS | bits);
}

static LLVMValueRef clamped_fma_lower(Codegen *codegen, IrBuiltin operation, unsigned form,
                                      LLVMValueRef *operands) {
    LLVMValueRef pair[] = {lower_builtin(codegen, BUILTIN_FLOAT16_FMA + form, operands),
                           float16_constant(codegen, form, 0)};
    if (operation == BUILTIN_FLOAT16_FMA_RECTIFIED)
        return lower_builtin(codegen, BUILTIN_FLOAT16_MAX_NAN + form, pair);
    pair[0] = lower_builtin(codegen, BUILTIN_FLOAT16_MAX + form, pair);
    pair[1] = float16_constant(codegen, form, 1);
    return lower_builtin(codegen, BUILTIN_FLOAT16_MIN + form, pair);
}

static LLVMValueRef operation_lower(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    unsigned form = float16_form(builtin);
    IrBuiltin operation = builtin - form;
    uint32_t count = ir_builtin_operand_count(builtin);
    if (operation == BUILTIN_FLOAT16_FMA_SATURATED || operation == BUILTIN_FLOAT16_FMA_RECTIFIED)
        return clamped_fma_lower(codegen, operation, form, operands);
    if (form & FLOAT16_PAIR) return pair_lower(codegen, builtin - FLOAT16_PAIR, count, operands);
    return member_lower(codegen, operation, form & FLOAT16_BFLOAT, count, operands);
}

LLVMValueRef lower_float16(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    LLVMValueRef lowered =
        codegen->target->float16 ? codegen->target->float16(codegen, builtin, operands) : NULL;
    if (lowered) return lowered;
    switch (builtin) {
    case BUILTIN_BFLOAT_TO_FLOAT: return bfloat_to_float(codegen, operands[0]);
    case BUILTIN_FLOAT_TO_BFLOAT: return float_to_bfloat(codegen, operands[0]);
#define TO_BFLOAT(from)                                                                                      \
    case BUILTIN_##from##_TO_BFLOAT:                                                                         \
        return wide_to_bfloat(codegen, BUILTIN_##from##_TO_FLOAT_RD, BUILTIN_##from##_TO_FLOAT_RU, operands)
        TO_BFLOAT(DOUBLE);
        TO_BFLOAT(INT);
        TO_BFLOAT(UNSIGNED);
        TO_BFLOAT(LONG);
        TO_BFLOAT(UNSIGNED_LONG);
#undef TO_BFLOAT
    case BUILTIN_FLOATS_TO_HALF2: return floats_to_pair(codegen, BUILTIN_FLOAT_TO_HALF, operands);
    case BUILTIN_FLOATS_TO_BFLOAT2: return floats_to_pair(codegen, BUILTIN_FLOAT_TO_BFLOAT, operands);
    default: return operation_lower(codegen, builtin, operands);
    }
}

// A loop of compare-and-swap. The first guess is zero: a wrong one costs a round, and needs no load that
// could race.
LLVMValueRef lower_float16_atomic(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands) {
    if (codegen->target->has_float16_atomic && codegen->target->has_float16_atomic(codegen, atomic))
        return codegen->target->atomic(codegen, atomic, operands);
    IrValue compare = *atomic;
    compare.as.atomic.op = IR_ATOMIC_COMPARE;
    compare.operand_count = 3;
    compare.operands = (IrValue *[]){atomic->operands[0], atomic->operands[1], atomic->operands[1]};
    EmitLoop loop = emit_loop(codegen, emit_integer(codegen, atomic->type, 0));
    LLVMValueRef sum =
        lower_builtin(codegen, float16_atomic_sum(atomic), (LLVMValueRef[]){loop.variable, operands[1]});
    LLVMValueRef found =
        codegen->target->atomic(codegen, &compare, (LLVMValueRef[]){operands[0], loop.variable, sum});
    emit_repeat(codegen, loop, found, LLVMBuildICmp(codegen->builder, LLVMIntNE, found, loop.variable, ""));
    return found;
}
