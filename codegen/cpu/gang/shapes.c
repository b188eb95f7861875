// Finds how values differ between lanes. Strides matter for addresses: they turn gathers into plain loads.
#include "codegen/cpu/gang/plan.h"

static const Shape uniform = {SHAPE_UNIFORM, 0}, varying = {SHAPE_VARYING, 0};

Shape shape_of(const GangPlan *plan, const IrValue *value) {
    if (value->block) return plan->shapes[value->id];
    return counts_lanes(value) ? (Shape){SHAPE_STRIDED, 1} : uniform;
}

// A tensor's outer strides are free, but those of `[H][W][4]` nearly always follow from its fixed extents.
int64_t stride_expected(const GangPlan *plan, const IrValue *stride) {
    if (ir_is_constant(stride)) return stride->as.bits;
    if (stride->op != IR_PARAMETER) return 0;
    const ImageKernel *kernel = ir_kernel_of(plan->kernel);
    const ImageSlot *slot = &kernel->slots.items[stride->as.parameter.index];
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
static Shape shape_sum(Shape a, uint64_t factor, Shape b) {
    return (Shape){a.kind > b.kind ? a.kind : b.kind, (int64_t)((uint64_t)a.stride + factor * b.stride)};
}

static Shape element_shape(const GangPlan *plan, const IrValue *element) {
    Shape shape = shape_of(plan, element->operands[0]);
    for (uint32_t i = 1; i < element->operand_count; i += 2) {
        const IrValue *index = element->operands[i], *stride = element->operands[i + 1];
        if (!is_uniform(plan, stride)) return varying;
        if (is_uniform(plan, index)) continue;
        int64_t expected = stride_expected(plan, stride);
        if (!expected && shape_of(plan, index).stride) return varying;
        shape = shape_sum(shape, (uint64_t)expected * element->as.scale, shape_of(plan, index));
        if (expected && !ir_is_constant(stride) && shape.kind < SHAPE_LIKELY) shape.kind = SHAPE_LIKELY;
    }
    return shape;
}

// A gang starts at a multiple of its size, so the low bits of a thread's index are its lane.
static bool is_lane(const GangPlan *plan, const IrValue *value) {
    return value->op == IR_AND && counts_lanes(value->operands[0]) &&
           value->operands[0]->as.launch.kind == IR_THREAD_IDX && ir_is_constant(value->operands[1]) &&
           value->operands[1]->as.bits % plan->lanes == plan->lanes - 1;
}

// An extension keeps the stride unless the narrow value wraps within the gang, which a thread's index cannot.
static Shape extension_shape(const GangPlan *plan, const IrValue *narrow) {
    enum { MAX_STRIDE = 1 << 20 };
    Shape shape = shape_of(plan, narrow);
    if (narrow->type != IR_I32 || shape.stride < -MAX_STRIDE || shape.stride > MAX_STRIDE) return varying;
    if (narrow->op != IR_LAUNCH && !is_lane(plan, narrow) && shape.kind < SHAPE_LIKELY)
        shape.kind = SHAPE_LIKELY;
    return shape;
}

bool stride_is_guessed(const IrValue *value) {
    IrOp op = value->op;
    return ir_op_is(op, OP_DIVISION | OP_MIN_MAX) || op == IR_AND || op == IR_LSHR || op == IR_ASHR ||
           op == IR_SELECT;
}

// Most gangs lie within one row of a flat index, so they agree on the row and keep their stride in the
// column. `length` is that of a row, or 0 if it is not known.
static Shape row_shape(const GangPlan *plan, const IrValue *value, uint64_t length, bool is_column) {
    Shape index = shape_of(plan, value->operands[0]);
    if (index.kind == SHAPE_VARYING || !is_uniform(plan, value->operands[1]) ||
        (length && length / plan->lanes < (uint64_t)index.stride))
        return varying;
    return (Shape){SHAPE_LIKELY, is_column ? index.stride : 0};
}

// Most gangs lie away from the border that an index is clamped to.
static Shape choice_shape(Shape a, Shape b) {
    if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING) return varying;
    return (Shape){SHAPE_LIKELY, a.stride ? a.stride : b.stride};
}

static Shape guess_shape(const GangPlan *plan, const IrValue *value) {
    IrValue *const *operands = value->operands;
    uint64_t known = ir_is_constant(operands[1]) ? (uint64_t)operands[1]->as.bits : 0;
    switch (value->op) {
    case IR_SDIV:
    case IR_UDIV: return row_shape(plan, value, known, false);
    case IR_SREM:
    case IR_UREM: return row_shape(plan, value, known, true);
    case IR_LSHR:
    case IR_ASHR: return row_shape(plan, value, known ? 1ULL << known % 64 : 0, false);
    case IR_AND: return row_shape(plan, value, known ? ~known & (known + 1) : 0, true);
    default:
        operands += value->op == IR_SELECT;
        if (is_uniform(plan, operands[0]) && is_uniform(plan, operands[1])) return varying;
        return choice_shape(shape_of(plan, operands[0]), shape_of(plan, operands[1]));
    }
}

static Shape product_shape(const GangPlan *plan, const IrValue *a, const IrValue *b) {
    if (ir_is_constant(a)) return shape_sum(uniform, a->as.bits, shape_of(plan, b));
    if (ir_is_constant(b)) return shape_sum(uniform, b->as.bits, shape_of(plan, a));
    if (shape_of(plan, a).stride || shape_of(plan, b).stride) return varying;
    return shape_sum(shape_of(plan, a), 0, shape_of(plan, b));
}

// For an instruction with an operand that is not uniform.
static Shape operation_shape(const GangPlan *plan, const IrValue *value) {
    IrValue *const *operands = value->operands;
    Shape first = shape_of(plan, operands[0]);
    if (is_lane(plan, value)) return first;
    if (stride_is_guessed(value)) return guess_shape(plan, value);
    switch (value->op) {
    case IR_ADD: return shape_sum(first, 1, shape_of(plan, operands[1]));
    case IR_SUB: return shape_sum(first, UINT64_MAX, shape_of(plan, operands[1]));
    case IR_MUL: return product_shape(plan, operands[0], operands[1]);
    case IR_SHL:
        if (!ir_is_constant(operands[1]) || (uint64_t)operands[1]->as.bits >= ir_type_bits(value->type))
            return varying;
        return shape_sum(uniform, 1ULL << operands[1]->as.bits, first);
    case IR_TRUNC: return first;
    case IR_SEXT:
    case IR_ZEXT: return extension_shape(plan, operands[0]);
    case IR_ELEMENT: return element_shape(plan, value);
    default: return varying;
    }
}

static Shape shape_join(Shape a, Shape b) {
    if (a.kind < b.kind) return shape_join(b, a);
    if (b.kind == SHAPE_UNKNOWN) return a;
    return a.stride == b.stride ? a : varying;
}

// Lanes that give one mask get one answer from a vote.
static Shape warp_shape(const GangPlan *plan, const IrValue *call) {
    if (call->as.builtin == BUILTIN_ACTIVE_MASK) return uniform;
    return ir_calls_builtin(call, BUILTINS_VOTE) && is_uniform(plan, call->operands[0]) ? uniform : varying;
}

// Threads that load from one address get one value, or the kernel has a race.
static Shape instruction_shape(const GangPlan *plan, const IrValue *value) {
    if (plan->blended[value->id]) return varying;
    if (is_warp_operation(value)) return warp_shape(plan, value);
    if (runs_for_each_thread(value)) return varying;
    Shape shape = {SHAPE_UNKNOWN, 0};
    if (value->op == IR_PHI) {
        ir_each_operand (operand, value) shape = shape_join(shape, shape_of(plan, *operand));
        return shape;
    }
    bool all_uniform = true;
    ir_each_operand (operand, value) all_uniform &= is_uniform(plan, *operand);
    if (all_uniform) return uniform;
    shape = operation_shape(plan, value);
    if (shape.kind == SHAPE_VARYING || ir_type_bits(value->type) < 32 || ir_type_is_float(value->type))
        return varying;
    return (Shape){shape.kind, integer_wrap(shape.stride, ir_type_bits(value->type))};
}

bool shape_update(GangPlan *plan, const IrValue *value) {
    Shape *known = &plan->shapes[value->id], old = *known;
    *known = shape_join(old, instruction_shape(plan, value));
    return known->kind != old.kind;
}

bool access_scatters(const GangPlan *plan, const IrValue *access) {
    Shape address = shape_of(plan, access->operands[0]);
    int64_t size = ir_type_size(ir_access_type(access));
    if (address.kind == SHAPE_VARYING || (!address.stride && access->op == IR_STORE)) return true;
    return address.stride < 0 || address.stride % size || address.stride / size > GANG_MAX_SPACING;
}
