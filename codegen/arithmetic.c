// Arithmetic, comparisons and conversions. The IR defines the cases that LLVM leaves open
// (image/integer.def), so shifts and divisions get guards unless they are proved or plainly seen to need
// none.
#include "codegen/lowering.h"

static const LLVMOpcode opcodes[IR_OP_COUNT] = {
    [IR_ADD] = LLVMAdd,     [IR_SUB] = LLVMSub,     [IR_MUL] = LLVMMul,     [IR_SDIV] = LLVMSDiv,
    [IR_UDIV] = LLVMUDiv,   [IR_SREM] = LLVMSRem,   [IR_UREM] = LLVMURem,   [IR_AND] = LLVMAnd,
    [IR_OR] = LLVMOr,       [IR_XOR] = LLVMXor,     [IR_SHL] = LLVMShl,     [IR_LSHR] = LLVMLShr,
    [IR_ASHR] = LLVMAShr,   [IR_FADD] = LLVMFAdd,   [IR_FSUB] = LLVMFSub,   [IR_FMUL] = LLVMFMul,
    [IR_FDIV] = LLVMFDiv,   [IR_SEXT] = LLVMSExt,   [IR_ZEXT] = LLVMZExt,   [IR_TRUNC] = LLVMTrunc,
    [IR_FTOS] = LLVMFPToSI, [IR_FTOU] = LLVMFPToUI, [IR_STOF] = LLVMSIToFP, [IR_UTOF] = LLVMUIToFP,
};

static const LLVMIntPredicate integer_predicates[IR_OP_COUNT] = {
    [IR_EQ] = LLVMIntEQ,    [IR_NE] = LLVMIntNE,    [IR_SLT] = LLVMIntSLT,  [IR_SLE] = LLVMIntSLE,
    [IR_ULT] = LLVMIntULT,  [IR_ULE] = LLVMIntULE,  [IR_SMIN] = LLVMIntSLT, [IR_SMAX] = LLVMIntSGT,
    [IR_UMIN] = LLVMIntULT, [IR_UMAX] = LLVMIntUGT,
};

static const LLVMRealPredicate float_predicates[IR_OP_COUNT] = {
    [IR_FEQ] = LLVMRealOEQ, [IR_FNE] = LLVMRealUNE, [IR_FLT] = LLVMRealOLT, [IR_FLE] = LLVMRealOLE};

static bool count_is_in_range(const IrValue *count, unsigned bits) {
    if (ir_is_constant(count)) return (uint64_t)count->as.bits < bits;
    if (count->op == IR_ZEXT || count->op == IR_SEXT)
        return count->operands[0]->type != IR_I1 && count_is_in_range(count->operands[0], bits);
    return count->op == IR_AND && ir_is_constant(count->operands[1]) &&
           count_is_in_range(count->operands[1], bits);
}

static LLVMValueRef shift_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef shifted = operands[0], count = operands[1];
    unsigned bits = ir_type_bits(value->type);
    if (value->flags & IR_DEFINED || count_is_in_range(value->operands[1], bits))
        return LLVMBuildBinOp(builder, opcodes[value->op], shifted, count, "");
    LLVMValueRef lowered = codegen->target->arithmetic(codegen, value, operands);
    if (lowered) return lowered;
    LLVMValueRef last = emit_integer(codegen, value->type, bits - 1);
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULE, count, last, "");
    if (value->op == IR_ASHR)
        return LLVMBuildAShr(builder, shifted, LLVMBuildSelect(builder, fits, count, last, ""), "");
    LLVMValueRef result = LLVMBuildBinOp(builder, opcodes[value->op], shifted, count, "");
    return LLVMBuildSelect(builder, fits, result, emit_integer(codegen, value->type, 0), "");
}

// No processor divides vectors of integers. A quotient of doubles is too near the true one to cross an
// integer.
static LLVMValueRef lanes_divide(Codegen *codegen, IrOp op, LLVMValueRef dividend, LLVMValueRef divisor) {
    LLVMBuilderRef builder = codegen->builder;
    if (LLVMIsConstant(divisor)) return LLVMBuildBinOp(builder, opcodes[op], dividend, divisor, "");
    bool is_signed = op == IR_SDIV || op == IR_SREM;
    LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef real = LLVMBuildCast(builder, widen, dividend, codegen->types[IR_F64], "");
    real =
        LLVMBuildFDiv(builder, real, LLVMBuildCast(builder, widen, divisor, codegen->types[IR_F64], ""), "");
    LLVMValueRef quotient =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real, LLVMTypeOf(dividend), "");
    if (ir_op_is(op, OP_QUOTIENT)) return quotient;
    return LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

// Vectors of longs nearly always hold numbers that fit an int.
static LLVMValueRef longs_divide(Codegen *codegen, IrOp op, LLVMValueRef dividend, LLVMValueRef divisor) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef both = LLVMBuildFreeze(builder, LLVMBuildOr(builder, dividend, divisor, ""), "");
    LLVMValueRef are_large =
        LLVMBuildICmp(builder, LLVMIntUGT, both, emit_integer(codegen, IR_I64, INT32_MAX), "");
    LLVMTypeRef bits = LLVMIntTypeInContext(codegen->context, LLVMGetVectorSize(LLVMTypeOf(both)));
    EmitFork fork =
        emit_fork(codegen, LLVMBuildIsNull(builder, LLVMBuildBitCast(builder, are_large, bits, ""), ""));
    LLVMValueRef small =
        lanes_divide(codegen, ir_op_is(op, OP_QUOTIENT) ? IR_SDIV : IR_SREM,
                     emit_resize(codegen, dividend, IR_I32), emit_resize(codegen, divisor, IR_I32));
    emit_otherwise(codegen, &fork, emit_resize(codegen, small, IR_I64));
    return emit_join(codegen, &fork, LLVMBuildBinOp(builder, opcodes[op], dividend, divisor, ""));
}

static LLVMValueRef divide(Codegen *codegen, const IrValue *value, LLVMValueRef dividend,
                           LLVMValueRef divisor) {
    const IrValue *known = value->operands[1];
    bool is_shift = ir_is_constant(known) && __builtin_popcountll((uint64_t)known->as.bits) == 1;
    if (codegen->types == codegen->scalars || is_shift)
        return LLVMBuildBinOp(codegen->builder, opcodes[value->op], dividend, divisor, "");
    return (value->type == IR_I64 ? longs_divide : lanes_divide)(codegen, value->op, dividend, divisor);
}

// The special cases divide by one instead. They depend on the divisor alone, so that divisions by one value
// still share their reciprocal.
static LLVMValueRef division_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef dividend = operands[0], divisor = operands[1];
    const IrValue *known = value->operands[1];
    if (value->flags & IR_DEFINED || (ir_is_constant(known) && known->as.bits != 0 && known->as.bits != -1))
        return divide(codegen, value, dividend, divisor);
    LLVMValueRef all_set = emit_integer(codegen, value->type, UINT64_MAX);
    LLVMValueRef by_zero = LLVMBuildIsNull(builder, divisor, ""), special = by_zero;
    LLVMValueRef by_minus_one = LLVMBuildICmp(builder, LLVMIntEQ, divisor, all_set, "");
    if (value->op == IR_SDIV || value->op == IR_SREM)
        special = LLVMBuildOr(builder, by_zero, by_minus_one, "");
    divisor = LLVMBuildSelect(builder, special, emit_integer(codegen, value->type, 1), divisor, "");
    LLVMValueRef result = divide(codegen, value, dividend, divisor);
    if (value->op == IR_SDIV)
        result = LLVMBuildSelect(builder, by_minus_one, LLVMBuildNeg(builder, dividend, ""), result, "");
    bool is_quotient = value->op == IR_SDIV || value->op == IR_UDIV;
    return LLVMBuildSelect(builder, by_zero, is_quotient ? all_set : dividend, result, "");
}

LLVMValueRef lower_float_to_integer(Codegen *codegen, LLVMValueRef value, IrType type, bool is_signed) {
    IrValue conversion = {.op = is_signed ? IR_FTOS : IR_FTOU, .type = type};
    return codegen->target->arithmetic(codegen, &conversion, &value);
}

// The name tells the NVVM writer of the flag where LLVM's C API, before version 18, cannot.
static LLVMValueRef no_wrap_lower(LLVMBuilderRef builder, IrOp op, LLVMValueRef *operands) {
    return (op == IR_ADD   ? LLVMBuildNSWAdd
            : op == IR_SUB ? LLVMBuildNSWSub
                           : LLVMBuildNSWMul)(builder, operands[0], operands[1], "nsw");
}

static LLVMValueRef conversion_lower(Codegen *codegen, const IrValue *value, LLVMValueRef operand) {
    LLVMTypeRef type = codegen->types[value->type];
    if (value->op == IR_FNEG) return LLVMBuildFNeg(codegen->builder, operand, "");
    if (value->op == IR_FCONVERT) return LLVMBuildFPCast(codegen->builder, operand, type, "");
    if (value->op == IR_BITCAST) return emit_reinterpret(codegen, operand, value->type);
    if ((value->op == IR_FTOS || value->op == IR_FTOU) && !(value->flags & IR_DEFINED))
        return lower_float_to_integer(codegen, operand, value->type, value->op == IR_FTOS);
    return LLVMBuildCast(codegen->builder, opcodes[value->op], operand, type, "");
}

// Fast math divides floats as nvcc's does. LLVM has better for a reciprocal, and for a power of two.
static bool divides_fast(const Codegen *codegen, const IrValue *value) {
    enum { ONE = 0x3F800000, FRACTION = 0x7FFFFF };
    if (value->op != IR_FDIV || value->type != IR_F32 || !codegen->ir->fast_math) return false;
    const IrValue *divisor = value->operands[1];
    return !ir_is_integer(value->operands[0], ONE) &&
           (!ir_is_constant(divisor) || divisor->as.bits & FRACTION);
}

static LLVMValueRef floats_compare(Codegen *codegen, IrOp op, LLVMValueRef a, LLVMValueRef b) {
    if (a != b || op == IR_FLT) return LLVMBuildFCmp(codegen->builder, float_predicates[op], a, b, "");
    LLVMValueRef is_nan = emit_is_nan(codegen, a);
    return op == IR_FNE ? is_nan : LLVMBuildNot(codegen->builder, is_nan, "");
}

LLVMValueRef lower_arithmetic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMBuilderRef builder = codegen->builder;
    IrOp op = value->op;
    if (value->operand_count == 1) return conversion_lower(codegen, value, operands[0]);
    if (op == IR_FMA) return emit_intrinsic(codegen, "fma", 3, operands);
    if (divides_fast(codegen, value)) return lower_builtin(codegen, BUILTIN_FAST_FDIVIDEF, operands);
    if (op == IR_SELECT) return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    if (ir_op_is(op, OP_SHIFT)) return shift_lower(codegen, value, operands);
    if (ir_op_is(op, OP_DIVISION)) return division_lower(codegen, value, operands);
    if (ir_op_is(op, OP_WRAPPING) && value->flags & IR_NO_SIGNED_WRAP)
        return no_wrap_lower(builder, op, operands);
    if (float_predicates[op]) return floats_compare(codegen, op, operands[0], operands[1]);
    if (!integer_predicates[op]) return LLVMBuildBinOp(builder, opcodes[op], operands[0], operands[1], "");
    LLVMValueRef holds = LLVMBuildICmp(builder, integer_predicates[op], operands[0], operands[1], "");
    return ir_op_is(op, OP_MIN_MAX) ? LLVMBuildSelect(builder, holds, operands[0], operands[1], "") : holds;
}
