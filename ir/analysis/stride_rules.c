// The stride of each operation, from those of its operands.
#include "ir/analysis/strides.h"

static const Stride uniform = {STRIDE_UNIFORM, 0}, varying = {STRIDE_VARYING, 0};

Stride stride_of(const Strides *strides, const IrValue *value) {
    if (strides->loop)
        return loop_contains(strides->loops, strides->loop, value->block) ? strides->values[value->id]
                                                                          : uniform;
    if (value->block) return strides->values[value->id];
    if (strides->spans_rows)
        return value->op == IR_LAUNCH && is_thread_index(value, value->as.launch.axis) ? varying : uniform;
    return is_thread_index(value, strides->axis) ? (Stride){STRIDE_EXACT, 1} : uniform;
}

// A tensor may have any outer strides, but one declared `[H][W][4]` is nearly always dense, so its constant
// extents predict them.
int64_t dimension_stride_expected(const IrFunction *function, const IrValue *operand) {
    if (ir_is_constant(operand)) return operand->as.bits;
    if (operand->op != IR_PARAMETER || function->kernel < 0) return 0;
    const ImageKernel *kernel = ir_kernel_of(function);
    const ImageSlot *slot = &kernel->slots.items[operand->as.parameter.index];
    if (slot->kind != IMAGE_SLOT_STRIDE) return 0;
    const ImageParameter *tensor = &kernel->parameters.items[slot->parameter];
    uint64_t dense = 1;
    for (uint32_t inner = slot->dimension + 1; inner < tensor->rank; inner++) {
        if (tensor->extents[inner].kind != IMAGE_EXTENT_CHECKED) return 0;
        const ImageExpression *extent = &kernel->expressions.items[tensor->extents[inner].expression];
        dense *= extent->kind == IMAGE_LITERAL ? (uint64_t)extent->value : 0;
    }
    return (int64_t)dense;
}

// a + factor * b
static Stride stride_sum(Stride a, uint64_t factor, Stride b) {
    return (Stride){a.kind > b.kind ? a.kind : b.kind, (int64_t)((uint64_t)a.step + factor * b.step)};
}

static Stride element_stride(const Strides *strides, const IrValue *element) {
    Stride result = stride_of(strides, element->operands[0]);
    for (uint32_t i = 1; i < element->operand_count; i += 2) {
        const IrValue *index = element->operands[i], *stride = element->operands[i + 1];
        if (!is_uniform_along(strides, stride)) return varying;
        if (is_uniform_along(strides, index)) continue;
        int64_t expected = dimension_stride_expected(strides->function, stride);
        if (!expected && stride_of(strides, index).step) return varying;
        result = stride_sum(result, (uint64_t)expected * element->as.scale, stride_of(strides, index));
        if (expected && !ir_is_constant(stride) && result.kind < STRIDE_LIKELY) result.kind = STRIDE_LIKELY;
    }
    return result;
}

// A run starts at a multiple of its length, so the low bits of a thread's index are its place in the run.
static bool is_place_in_run(const Strides *strides, const IrValue *value) {
    return value->op == IR_AND && !strides->loop && !strides->spans_rows &&
           !(strides->run & (strides->run - 1)) && is_thread_index(value->operands[0], strides->axis) &&
           value->operands[0]->as.launch.kind == IR_THREAD_IDX && ir_is_constant(value->operands[1]) &&
           value->operands[1]->as.bits % strides->run == strides->run - 1;
}

// An extension keeps the stride unless the narrow value wraps within the run, which a thread's index cannot.
static Stride extension_stride(const Strides *strides, const IrValue *narrow) {
    enum { MAX_STEP = 1 << 20 };
    Stride result = stride_of(strides, narrow);
    bool is_long = result.step < -MAX_STEP || result.step > MAX_STEP;
    if (narrow->type != IR_I32 || (is_long && !strides->estimates)) return varying;
    if (narrow->op != IR_LAUNCH && !is_place_in_run(strides, narrow) && result.kind < STRIDE_LIKELY)
        result.kind = STRIDE_LIKELY;
    return result;
}

bool stride_is_guessed(const IrValue *value) {
    IrOp op = value->op;
    return ir_op_is(op, OP_DIVISION | OP_MIN_MAX) || op == IR_AND || op == IR_LSHR || op == IR_ASHR ||
           op == IR_SELECT;
}

// For the row `i / length` or the column `i % length` of a flat index. Most runs lie within one row, so the
// row is likely uniform and the column likely keeps the stride of `i`. `length` is 0 if it is not known.
static Stride row_stride(const Strides *strides, const IrValue *value, uint64_t length, bool is_column) {
    Stride index = stride_of(strides, value->operands[0]);
    if (index.kind == STRIDE_VARYING || !is_uniform_along(strides, value->operands[1]) ||
        (length && length / strides->run < (uint64_t)index.step))
        return varying;
    return (Stride){STRIDE_LIKELY, is_column ? index.step : 0};
}

// For a select, min or max, which usually clamps an index to a border. Most runs lie away from that border,
// and keep the index's stride.
static Stride choice_stride(Stride a, Stride b) {
    if (a.kind == STRIDE_VARYING || b.kind == STRIDE_VARYING) return varying;
    return (Stride){STRIDE_LIKELY, a.step ? a.step : b.step};
}

static Stride guess_stride(const Strides *strides, const IrValue *value) {
    IrValue *const *operands = value->operands;
    uint64_t known = ir_is_constant(operands[1]) ? (uint64_t)operands[1]->as.bits : 0;
    switch (value->op) {
    case IR_SDIV:
    case IR_UDIV: return row_stride(strides, value, known, false);
    case IR_SREM:
    case IR_UREM: return row_stride(strides, value, known, true);
    case IR_LSHR:
    case IR_ASHR: return row_stride(strides, value, known ? 1ULL << known % 64 : 0, false);
    case IR_AND: return row_stride(strides, value, known ? ~known & (known + 1) : 0, true);
    default:
        operands += value->op == IR_SELECT;
        if (is_uniform_along(strides, operands[0]) && is_uniform_along(strides, operands[1])) return varying;
        return choice_stride(stride_of(strides, operands[0]), stride_of(strides, operands[1]));
    }
}

static Stride product_stride(const Strides *strides, const IrValue *a, const IrValue *b) {
    if (ir_is_constant(a)) return stride_sum(uniform, a->as.bits, stride_of(strides, b));
    if (ir_is_constant(b)) return stride_sum(uniform, b->as.bits, stride_of(strides, a));
    if (stride_of(strides, a).step || stride_of(strides, b).step) return varying;
    return stride_sum(stride_of(strides, a), 0, stride_of(strides, b));
}

// For an instruction with an operand that is not uniform.
static Stride operation_stride(const Strides *strides, const IrValue *value) {
    IrValue *const *operands = value->operands;
    Stride first = stride_of(strides, operands[0]);
    if (is_place_in_run(strides, value)) return first;
    if (stride_is_guessed(value)) return guess_stride(strides, value);
    switch (value->op) {
    case IR_ADD: return stride_sum(first, 1, stride_of(strides, operands[1]));
    case IR_SUB: return stride_sum(first, UINT64_MAX, stride_of(strides, operands[1]));
    case IR_MUL: return product_stride(strides, operands[0], operands[1]);
    case IR_SHL:
        if (!ir_is_constant(operands[1]) || (uint64_t)operands[1]->as.bits >= ir_type_bits(value->type))
            return varying;
        return stride_sum(uniform, 1ULL << operands[1]->as.bits, first);
    case IR_TRUNC: return first;
    case IR_SEXT:
    case IR_ZEXT: return extension_stride(strides, operands[0]);
    case IR_ELEMENT: return element_stride(strides, value);
    default: return varying;
    }
}

static Stride stride_join(Stride a, Stride b) {
    if (a.kind < b.kind) return stride_join(b, a);
    if (b.kind == STRIDE_UNSET) return a;
    return a.step == b.step ? a : varying;
}

Stride stride_transfer(const Strides *strides, const IrValue *value) {
    Stride result = {STRIDE_UNSET, 0};
    if (value->op == IR_PHI) {
        ir_each_operand (operand, value) result = stride_join(result, stride_of(strides, *operand));
        return result;
    }
    bool all_uniform = true, all_still = true;
    ir_each_operand (operand, value) {
        Stride own = stride_of(strides, *operand);
        all_uniform &= own.kind <= STRIDE_UNIFORM;
        all_still &= own.kind != STRIDE_VARYING && !own.step;
    }
    if (all_uniform) return uniform;
    if (all_still && strides->estimates) return (Stride){STRIDE_LIKELY, 0}; // such as `table[i / length]`
    result = operation_stride(strides, value);
    if (result.kind == STRIDE_VARYING || ir_type_bits(value->type) < 32 || ir_type_is_float(value->type))
        return varying;
    return (Stride){result.kind, integer_wrap(result.step, ir_type_bits(value->type))};
}

bool stride_widen(Strides *strides, const IrValue *value, Stride stride) {
    Stride *known = &strides->values[value->id], old = *known;
    *known = stride_join(old, stride);
    return known->kind != old.kind;
}
