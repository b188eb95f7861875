// Integer operations that C leaves undefined. The IR gives each a meaning, so the kernel reports and goes on.
#include "ir/instrument/instrument.h"

static IrValue *literal(IrBuilder *builder, const IrValue *like, int64_t bits) {
    return ir_constant(builder->function, like->type, bits);
}

static IrValue *product_overflows(IrBuilder *builder, IrValue *a, IrValue *b, IrValue *product) {
    if (a->type != IR_I64) {
        IrValue *wide_a = ir_resize(builder, a, IR_I64, true), *wide_b = ir_resize(builder, b, IR_I64, true);
        IrValue *exact = ir_binary(builder, IR_MUL, wide_a, wide_b);
        return ir_binary(builder, IR_NE, exact, ir_resize(builder, product, IR_I64, true));
    }
    IrValue *high = IR_EMIT(builder, IR_BUILTIN, IR_I64, a, b);
    high->as.builtin = BUILTIN_MUL_HIGH64;
    return ir_binary(builder, IR_NE, high, ir_binary(builder, IR_ASHR, product, literal(builder, a, 63)));
}

// A sum wraps if it falls although what was added is not negative, or the reverse.
static IrValue *overflows(IrBuilder *builder, IrValue *result) {
    IrValue *a = result->operands[0], *b = result->operands[1];
    if (result->op == IR_MUL) return product_overflows(builder, a, b, result);
    IrValue *falls =
        result->op == IR_ADD ? ir_binary(builder, IR_SLT, result, a) : ir_binary(builder, IR_SLT, a, result);
    return ir_binary(builder, IR_XOR, falls, ir_binary(builder, IR_SLT, b, literal(builder, b, 0)));
}

static void undefined_probe(Instrumenter *instrumenter, IrBuilder *builder, IrValue *value, ProbeKind kind,
                            IrValue *when) {
    static const char *const operators[] = {
        [IR_ADD] = "+",  [IR_SUB] = "-",  [IR_MUL] = "*",  [IR_SDIV] = "/",  [IR_UDIV] = "/",
        [IR_SREM] = "%", [IR_UREM] = "%", [IR_SHL] = "<<", [IR_LSHR] = ">>", [IR_ASHR] = ">>"};
    probe_emit(instrumenter, builder->before, value,
               (Probe){kind, .size = ir_type_size(value->type), .detail = operators[value->op], .when = when,
                       .operands = {value->operands[0], value->operands[1]}});
}

static void division_probe(Instrumenter *instrumenter, IrBuilder *builder, IrValue *value) {
    IrValue *a = value->operands[0], *b = value->operands[1];
    if (ir_is_constant(b) && b->as.bits != 0 && b->as.bits != -1) return;
    undefined_probe(instrumenter, builder, value, PROBE_DIVISION,
                    ir_binary(builder, IR_EQ, b, literal(builder, b, 0)));
    if (value->op != IR_SDIV && value->op != IR_SREM) return;
    IrValue *is_least =
        ir_binary(builder, IR_EQ, a, literal(builder, a, INT64_MIN >> (64 - ir_type_bits(a->type))));
    IrValue *negates = ir_binary(builder, IR_EQ, b, literal(builder, b, -1));
    undefined_probe(instrumenter, builder, value, PROBE_OVERFLOW,
                    ir_binary(builder, IR_AND, is_least, negates));
}

static void operation_probe(Instrumenter *instrumenter, IrValue *value) {
    IrBuilder builder = ir_builder_before(instrumenter->function, value->next);
    builder.position = value->position;
    if (ir_is(value, OP_WRAPPING) && value->flags & IR_NO_SIGNED_WRAP) {
        value->flags &= ~IR_NO_SIGNED_WRAP; // or LLVM would take the test for false
        undefined_probe(instrumenter, &builder, value, PROBE_OVERFLOW, overflows(&builder, value));
    } else if (ir_is(value, OP_DIVISION)) {
        division_probe(instrumenter, &builder, value);
    } else if (ir_is(value, OP_SHIFT)) {
        IrValue *count = value->operands[1], *width = literal(&builder, count, ir_type_bits(value->type));
        if (!ir_is_constant(count) || (uint64_t)count->as.bits >= ir_type_bits(value->type))
            undefined_probe(instrumenter, &builder, value, PROBE_SHIFT,
                            ir_binary(&builder, IR_ULE, width, count));
    }
}

// The loop has already read each instruction's successor, so it skips what is added after it.
void instrument_arithmetic(Instrumenter *instrumenter) {
    ir_each_instruction (value, instrumenter->function)
        if (ir_is(value, OP_WRAPPING | OP_DIVISION | OP_SHIFT)) operation_probe(instrumenter, value);
}
