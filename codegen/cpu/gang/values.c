// Lowers a gang's instructions. Arithmetic goes through the scalar lowering, with vector types in place of
// the scalar ones; what has no vector form runs lane by lane. Every form of a value is built, and LLVM drops
// those that nothing reads.
#include "codegen/cpu/gang/gang.h"

bool stride_has(Stride stride, Part part) {
    if (stride.kind == STRIDE_LIKELY) return true;
    return part == (stride.kind == STRIDE_VARYING ? PART_VECTOR : PART_FIRST);
}

static LLVMTypeRef part_type(Gang *gang, const IrValue *value, Part part) {
    if (part == PART_VECTOR) return gang->vectors[value->type];
    return gang->codegen->types[part == PART_EXACT ? IR_I1 : value->type];
}

static LLVMValueRef variable_find(Gang *gang, const IrValue *value, Part part) {
    LLVMValueRef *variable = &gang->values[value->id].variables[part];
    if (!*variable)
        *variable = LLVMBuildAlloca(gang->codegen->output->prologue, part_type(gang, value, part), "");
    return *variable;
}

static LLVMValueRef strides_lower(Gang *gang, IrType type, LLVMValueRef first, int64_t stride) {
    Codegen *codegen = gang->codegen;
    if (!stride) return lanes_splat(gang, first);
    LLVMValueRef steps = lanes_count(gang, type == IR_PTR ? IR_I64 : type, stride);
    return type == IR_PTR ? LLVMBuildGEP2(codegen->builder, codegen->types[IR_I8], first, &steps, 1, "")
                          : LLVMBuildAdd(codegen->builder, lanes_splat(gang, first), steps, "");
}

LLVMValueRef gang_part(Gang *gang, const IrValue *value, Part part) {
    Codegen *codegen = gang->codegen;
    Stride stride = lane_stride(gang->schedule, value);
    if (stride_has(stride, part)) {
        if (!value->block) return part == PART_VECTOR ? rows_index(gang, value) : lower_value(codegen, value);
        if (gang->values[value->id].block == gang->block) return gang->values[value->id].parts[part];
        return emit_load(codegen, part_type(gang, value, part), variable_find(gang, value, part), 0);
    }
    if (part == PART_EXACT) return emit_integer(codegen, IR_I1, true);
    return strides_lower(gang, value->type, gang_part(gang, value, PART_FIRST), stride.step);
}

void gang_assign(Gang *gang, const IrValue *value, const LLVMValueRef parts[PART_COUNT], LLVMValueRef mask) {
    Codegen *codegen = gang->codegen;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (!stride_has(lane_stride(gang->schedule, value), part)) continue;
        if (value->op != IR_PHI) {
            gang->values[value->id].block = gang->block;
            gang->values[value->id].parts[part] = parts[part];
        }
        if (!gang->schedule->live[value->id]) continue;
        LLVMValueRef variable = variable_find(gang, value, part), assigned = parts[part];
        if (gang->schedule->blended[value->id])
            assigned = LLVMBuildSelect(codegen->builder, mask, assigned,
                                       emit_load(codegen, gang->vectors[value->type], variable, 0), "");
        emit_store(codegen, variable, assigned, 0);
    }
}

static bool operands_are_uniform(Gang *gang, const IrValue *value) {
    ir_each_operand (operand, value)
        if (!is_uniform(gang->schedule, *operand)) return false;
    return true;
}

// What was proved of the running lanes does not hold for the others, so only uniform values keep their flags.
static LLVMValueRef operation_lower(Gang *gang, const IrValue *value, Part part) {
    Codegen *codegen = gang->codegen;
    if (value->op == IR_ELEMENT && !operands_are_uniform(gang, value)) return gang_element(gang, value, part);
    LLVMValueRef *operands = arena_array(codegen->arena, LLVMValueRef, value->operand_count);
    for (uint32_t i = 0; i < value->operand_count; i++)
        operands[i] = gang_part(gang, value->operands[i], part);
    if (operands_are_uniform(gang, value)) return lower_instruction(codegen, value, operands);
    IrValue unproved = *value;
    unproved.flags = 0;
    if (part == PART_VECTOR) codegen->types = gang->vectors;
    LLVMValueRef result = lower_instruction(codegen, &unproved, operands);
    codegen->types = codegen->scalars;
    return result;
}

// Whether the operands' strides hold, and this operation keeps them.
static LLVMValueRef exactness_lower(Gang *gang, const IrValue *value) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef exact = emit_integer(codegen, IR_I1, true);
    ir_each_operand (operand, value)
        exact = LLVMBuildAnd(builder, gang_part(gang, *operand, PART_EXACT), exact, "");
    for (uint32_t i = 1; value->op == IR_ELEMENT && i < value->operand_count; i += 2)
        if (lane_stride(gang->schedule, value->operands[i]).step)
            exact = LLVMBuildAnd(builder, exact, gang_dimension_is_dense(gang, value->operands[i + 1]), "");
    if (value->op != IR_SEXT && value->op != IR_ZEXT) return exact;
    int64_t span = lane_stride(gang->schedule, value).step * (gang->schedule->lanes - 1);
    LLVMValueRef first = gang_part(gang, value->operands[0], PART_FIRST);
    LLVMValueRef last = LLVMBuildAdd(builder, first, emit_integer(codegen, IR_I32, span), "");
    LLVMValueRef in_order = LLVMBuildICmp(builder, value->op == IR_SEXT ? LLVMIntSLE : LLVMIntULE,
                                          span < 0 ? last : first, span < 0 ? first : last, "");
    return LLVMBuildAnd(builder, exact, in_order, "");
}

static LLVMValueRef vector_lower(Gang *gang, const IrValue *value) {
    if (is_warp_operation(value)) return gang_warp_operation(gang, value);
    if (value->op == IR_PROBE) return gang_probe(gang, value);
    if (value->op == IR_ATOMIC) return gang_atomic(gang, value);
    if (runs_for_each_thread(value)) return lanes_each(gang, value);
    if (operands_are_uniform(gang, value)) return lanes_splat(gang, operation_lower(gang, value, PART_FIRST));
    if (value->op == IR_LOAD) return gang_access(gang, value);
    if (value->op == IR_BUILTIN && !cpu_builtin_is_inline(value->as.builtin)) return lanes_each(gang, value);
    return operation_lower(gang, value, PART_VECTOR);
}

// The first lane that fails reports, and the whole gang leaves: the launch's outputs are unspecified by then.
static void check_lower(Gang *gang, const IrValue *check) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    bool is_index = check->op == IR_CHECK;
    bool agrees = is_uniform(gang->schedule, check->operands[0]) &&
                  (!is_index || is_uniform(gang->schedule, check->operands[1]));
    LLVMValueRef operands[2] = {0}, failing = gang->mask;
    for (int i = 0; i <= is_index; i++)
        operands[i] = gang_part(gang, check->operands[i], agrees ? PART_FIRST : PART_VECTOR);
    LLVMValueRef passes = check_passes(codegen, check, operands);
    if (!agrees) {
        failing = LLVMBuildAnd(builder, failing, LLVMBuildNot(builder, passes, ""), "");
        passes = LLVMBuildNot(builder, lanes_any(gang, failing), "");
    }
    LLVMBasicBlockRef next = emit_rarely(codegen, passes);
    LLVMValueRef lane = lanes_first(gang, lanes_bits(gang, failing));
    LLVMValueRef *own = lane_operands(gang, check, lane);
    if (gang->schedule->strides.spans_rows)
        rows_become_lane(gang, lane);
    else
        cpu_become_lane(codegen, lane);
    fault_raise(codegen, check, own);
    LLVMPositionBuilderAtEnd(builder, next);
}

static void effect_lower(Gang *gang, const IrValue *value) {
    if (value->op == IR_CHECK || value->op == IR_ASSERT)
        check_lower(gang, value);
    else if (is_warp_operation(value))
        gang_warp_operation(gang, value);
    else if (value->op == IR_PROBE)
        gang_probe(gang, value);
    else if (!runs_for_each_thread(value) && operands_are_uniform(gang, value))
        operation_lower(gang, value, PART_FIRST);
    else if (value->op == IR_STORE)
        gang_access(gang, value);
    else
        lanes_each(gang, value);
}

static void parts_derive(Gang *gang, const IrValue *value, Stride stride, LLVMValueRef parts[PART_COUNT]) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef vector = parts[PART_VECTOR] = LLVMBuildFreeze(builder, vector_lower(gang, value), "");
    parts[PART_FIRST] = LLVMBuildExtractElement(builder, vector, emit_lane(codegen, 0), "");
    if (stride.kind != STRIDE_LIKELY) return;
    LLVMValueRef expected = strides_lower(gang, value->type, parts[PART_FIRST], stride.step);
    LLVMValueRef strays = LLVMBuildICmp(builder, LLVMIntNE, vector, expected, "");
    parts[PART_EXACT] = LLVMBuildNot(builder, lanes_any(gang, strays), "");
}

void gang_instruction(Gang *gang, const IrValue *value) {
    if (value->type == IR_VOID) {
        effect_lower(gang, value);
        return;
    }
    Stride stride = lane_stride(gang->schedule, value);
    LLVMValueRef parts[PART_COUNT] = {0};
    if (is_warp_operation(value) || (stride.kind == STRIDE_LIKELY && stride_is_guessed(value))) {
        parts_derive(gang, value, stride, parts);
    } else {
        if (stride_has(stride, PART_FIRST)) parts[PART_FIRST] = operation_lower(gang, value, PART_FIRST);
        if (stride_has(stride, PART_VECTOR)) parts[PART_VECTOR] = vector_lower(gang, value);
        if (stride_has(stride, PART_EXACT)) parts[PART_EXACT] = exactness_lower(gang, value);
    }
    gang_assign(gang, value, parts, gang->mask);
}
