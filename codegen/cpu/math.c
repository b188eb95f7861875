// The commonest functions of floats, as straight code that serves scalars and vectors with the same bits.
// libm would take a gang lane by lane, and its vector forms round otherwise. Each sums a series in doubles
// until the rest is a hundredth of a float's last place.
#include "codegen/cpu/cpu.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = DBL_MANT_DIG - 1, EXPONENTIAL_TERMS = 8, LOGARITHM_TERMS = 6 };

static LLVMValueRef real(Codegen *codegen, double value) { return emit_real(codegen, IR_F64, value); }

static LLVMValueRef plus(Codegen *codegen, LLVMValueRef value, double term) {
    return LLVMBuildFAdd(codegen->builder, value, real(codegen, term), "");
}

static LLVMValueRef times(Codegen *codegen, LLVMValueRef value, double factor) {
    return LLVMBuildFMul(codegen->builder, value, real(codegen, factor), "");
}

// `then` where `x` passes `test` against `bound`.
static LLVMValueRef choose(Codegen *codegen, LLVMValueRef x, LLVMRealPredicate test, double bound,
                           LLVMValueRef then, LLVMValueRef otherwise) {
    LLVMValueRef passes = LLVMBuildFCmp(codegen->builder, test, x, real(codegen, bound), "");
    return LLVMBuildSelect(codegen->builder, passes, then, otherwise, "");
}

static LLVMValueRef polynomial(Codegen *codegen, LLVMValueRef x, const double *coefficients, int count) {
    LLVMValueRef sum = real(codegen, coefficients[--count]);
    while (count--) sum = plus(codegen, LLVMBuildFMul(codegen->builder, sum, x, ""), coefficients[count]);
    return sum;
}

// 2 to the power of `x`, less `subtracted`, which is 0 or 1. A NaN passes through the series.
static LLVMValueRef power_lower(Codegen *codegen, LLVMValueRef x, double subtracted) {
    LLVMBuilderRef builder = codegen->builder;
    const double beyond_floats = 200, rounder = 0x1.8p52 + (DBL_MAX_EXP - 1); // leaves a biased exponent
    x = choose(codegen, x, LLVMRealOGT, beyond_floats, real(codegen, beyond_floats), x);
    x = choose(codegen, x, LLVMRealOLT, -beyond_floats, real(codegen, -beyond_floats), x);
    LLVMValueRef rounded = plus(codegen, x, rounder);
    LLVMValueRef rest = LLVMBuildFSub(builder, x, plus(codegen, rounded, -rounder), "");
    LLVMValueRef exponent = LLVMBuildShl(builder, emit_reinterpret(codegen, rounded, IR_I64),
                                         emit_integer(codegen, IR_I64, FRACTION_BITS), "");
    LLVMValueRef scale = emit_reinterpret(codegen, exponent, IR_F64);

    double coefficients[EXPONENTIAL_TERMS] = {M_LN2};
    for (int i = 1; i < EXPONENTIAL_TERMS; i++) coefficients[i] = coefficients[i - 1] * M_LN2 / (i + 1);
    LLVMValueRef excess =
        LLVMBuildFMul(builder, rest, polynomial(codegen, rest, coefficients, EXPONENTIAL_TERMS), "");
    return LLVMBuildFAdd(builder, LLVMBuildFMul(builder, excess, scale, ""),
                         plus(codegen, scale, -subtracted), "");
}

static LLVMValueRef tangent_lower(Codegen *codegen, LLVMValueRef x) {
    LLVMValueRef excess = power_lower(codegen, times(codegen, x, 2 * M_LOG2E), 1);
    LLVMValueRef tangent = LLVMBuildFDiv(codegen->builder, excess, plus(codegen, excess, 2), "");
    return emit_intrinsic(codegen, "copysign", VALUES(tangent, x)); // for a zero
}

// To the base 2. With x = m * 2^e and m near 1, ln m = 2 atanh((m - 1) / (m + 1)).
static LLVMValueRef logarithm_lower(Codegen *codegen, LLVMValueRef x) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef bits = emit_reinterpret(codegen, x, IR_I64),
                 shift = emit_integer(codegen, IR_I64, FRACTION_BITS);
    LLVMValueRef least = emit_reinterpret(codegen, real(codegen, M_SQRT1_2), IR_I64);
    LLVMValueRef e = LLVMBuildAShr(builder, LLVMBuildSub(builder, bits, least, ""), shift, "");
    LLVMValueRef m = emit_reinterpret(
        codegen, LLVMBuildSub(builder, bits, LLVMBuildShl(builder, e, shift, ""), ""), IR_F64);
    LLVMValueRef ratio = LLVMBuildFDiv(builder, plus(codegen, m, -1), plus(codegen, m, 1), "");

    double coefficients[LOGARITHM_TERMS];
    for (int i = 0; i < LOGARITHM_TERMS; i++) coefficients[i] = 2 * M_LOG2E / (2 * i + 1);
    LLVMValueRef series =
        polynomial(codegen, LLVMBuildFMul(builder, ratio, ratio, ""), coefficients, LOGARITHM_TERMS);
    LLVMValueRef whole = LLVMBuildSIToFP(builder, emit_resize(codegen, e, IR_I32), LLVMTypeOf(x), "");
    LLVMValueRef result = LLVMBuildFAdd(builder, whole, LLVMBuildFMul(builder, ratio, series, ""), "");
    result = choose(codegen, x, LLVMRealUGT, DBL_MAX, x, result);
    result = choose(codegen, x, LLVMRealOEQ, 0, real(codegen, -INFINITY), result);
    return choose(codegen, x, LLVMRealOLT, 0, real(codegen, NAN), result);
}

typedef struct Function {
    enum { FROM_LIBRARY, EXPONENTIAL, LOGARITHM, TANGENT } kind;
    double base_bits; // the base's own logarithm to the base 2
} Function;

static const Function functions[BUILTIN_COUNT] = {
    [BUILTIN_EXPF] = {EXPONENTIAL, M_LOG2E},
    [BUILTIN_FAST_EXPF] = {EXPONENTIAL, M_LOG2E},
    [BUILTIN_EXP2F] = {EXPONENTIAL, 1},
    [BUILTIN_LOGF] = {LOGARITHM, M_LOG2E},
    [BUILTIN_FAST_LOGF] = {LOGARITHM, M_LOG2E},
    [BUILTIN_LOG2F] = {LOGARITHM, 1},
    [BUILTIN_TANHF] = {.kind = TANGENT},
    [BUILTIN_FAST_TANHF] = {.kind = TANGENT},
    [BUILTIN_FAST_LOG2F] = {LOGARITHM, 1},
    [BUILTIN_FAST_LOG10F] = {LOGARITHM, M_LN10 / M_LN2},
    [BUILTIN_FAST_EXP10F] = {EXPONENTIAL, M_LN10 / M_LN2},
};

bool cpu_math_has(IrBuiltin builtin) { return functions[builtin].kind != FROM_LIBRARY; }

LLVMValueRef cpu_math(Codegen *codegen, IrBuiltin builtin, LLVMValueRef operand) {
    const Function *function = &functions[builtin];
    LLVMValueRef x = LLVMBuildFPExt(codegen->builder, operand, codegen->types[IR_F64], "");
    LLVMValueRef result =
        function->kind == EXPONENTIAL ? power_lower(codegen, times(codegen, x, function->base_bits), 0)
        : function->kind == LOGARITHM ? times(codegen, logarithm_lower(codegen, x), 1 / function->base_bits)
                                      : tangent_lower(codegen, x);
    return LLVMBuildFPTrunc(codegen->builder, result, LLVMTypeOf(operand), "");
}
