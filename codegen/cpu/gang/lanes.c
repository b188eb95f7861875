// Masks, and the passage between vectors and single lanes.
#include "codegen/cpu/gang/gang.h"

LLVMValueRef lanes_splat(Gang *gang, LLVMValueRef scalar) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), gang->schedule->lanes));
    LLVMValueRef one = LLVMBuildInsertElement(codegen->builder, empty, scalar, emit_lane(codegen, 0), "");
    return LLVMBuildShuffleVector(codegen->builder, one, empty, LLVMConstNull(gang->vectors[IR_I32]), "");
}

LLVMValueRef lanes_count(Gang *gang, IrType type, int64_t step) {
    LLVMValueRef numbers[GANG_MAX_LANES];
    for (uint32_t lane = 0; lane < gang->schedule->lanes; lane++)
        numbers[lane] = emit_integer(gang->codegen, type, (uint64_t)step * lane);
    return LLVMConstVector(numbers, gang->schedule->lanes);
}

LLVMValueRef lanes_bits(Gang *gang, LLVMValueRef mask) {
    Codegen *codegen = gang->codegen;
    LLVMTypeRef packed = LLVMIntTypeInContext(codegen->context, gang->schedule->lanes);
    return emit_resize(codegen, LLVMBuildBitCast(codegen->builder, mask, packed, ""), IR_I32);
}

LLVMValueRef lanes_any(Gang *gang, LLVMValueRef mask) {
    return LLVMBuildIsNotNull(gang->codegen->builder, lanes_bits(gang, mask), "");
}

LLVMValueRef lanes_first(Gang *gang, LLVMValueRef bits) {
    return emit_intrinsic(gang->codegen, "cttz", VALUES(bits, emit_integer(gang->codegen, IR_I1, true)));
}

void lanes_repeat(Gang *gang, EmitLoop loop) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef below = LLVMBuildSub(builder, loop.variable, emit_integer(gang->codegen, IR_I32, 1), "");
    LLVMValueRef rest = LLVMBuildAnd(builder, loop.variable, below, "");
    emit_repeat(gang->codegen, loop, rest, LLVMBuildIsNotNull(builder, rest, ""));
}

LLVMValueRef *lanes_operands(Gang *gang, const IrValue *value) {
    LLVMValueRef *operands = arena_array(gang->codegen->arena, LLVMValueRef, value->operand_count);
    for (uint32_t i = 0; i < value->operand_count; i++)
        operands[i] = gang_part(gang, value->operands[i],
                                is_uniform(gang->schedule, value->operands[i]) ? PART_FIRST : PART_VECTOR);
    return operands;
}

LLVMValueRef *lane_operands(Gang *gang, const IrValue *value, LLVMValueRef lane) {
    LLVMValueRef *operands = lanes_operands(gang, value);
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_uniform(gang->schedule, value->operands[i]))
            operands[i] = LLVMBuildExtractElement(gang->codegen->builder, operands[i], lane, "");
    return operands;
}

// An array with a cell for each lane. Indexing a vector by a variable would spill it in every iteration.
static LLVMValueRef cells_make(Gang *gang, IrType type) {
    return emit_local(gang->codegen, (uint64_t)gang->schedule->lanes * ir_type_size(type),
                      ir_type_size(type));
}

static LLVMValueRef cell_address(Gang *gang, LLVMValueRef cells, IrType type, LLVMValueRef lane) {
    return LLVMBuildInBoundsGEP2(gang->codegen->builder, gang->codegen->types[type], cells, &lane, 1, "");
}

LLVMValueRef lanes_spill(Gang *gang, LLVMValueRef vector, IrType type) {
    LLVMValueRef cells = cells_make(gang, type);
    emit_store(gang->codegen, cells, vector, ir_type_size(type));
    return cells;
}

LLVMValueRef lanes_each(Gang *gang, const IrValue *value) {
    return lanes_each_with(gang, value, lanes_operands(gang, value), lower_instruction);
}

LLVMValueRef lanes_each_with(Gang *gang, const IrValue *value, LLVMValueRef *operands,
                             LLVMValueRef (*lower)(Codegen *, const IrValue *, LLVMValueRef *)) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_uniform(gang->schedule, value->operands[i]))
            operands[i] = lanes_spill(gang, operands[i], value->operands[i]->type);
    LLVMValueRef results = value->type ? cells_make(gang, value->type) : NULL;

    EmitLoop loop = emit_loop(codegen, lanes_bits(gang, gang->mask));
    LLVMValueRef lane = emit_resize(codegen, lanes_first(gang, loop.variable), IR_I64);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        IrType type = value->operands[i]->type;
        if (!is_uniform(gang->schedule, value->operands[i]))
            operands[i] =
                emit_load(codegen, codegen->types[type], cell_address(gang, operands[i], type, lane), 0);
    }
    LLVMValueRef result = lower(codegen, value, operands);
    if (results) emit_store(codegen, cell_address(gang, results, value->type, lane), result, 0);
    lanes_repeat(gang, loop);
    if (!results) return NULL;
    return LLVMBuildFreeze(builder, emit_load(codegen, gang->vectors[value->type], results, 1), "");
}
