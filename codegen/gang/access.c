// A gang's addresses, loads and stores. Lanes whose addresses lie close together make one masked access, and
// others a gather or a scatter.
#include "codegen/gang/gang.h"

enum { MAX_SPACING = 4, MAX_CELLS = MAX_SPACING * GANG_MAX_LANES, FIRST_LANES_WITH_BYTE_MASKS = 16 };

// The uniform dimensions come first, which leaves a gather one scalar base and a vector of offsets.
LLVMValueRef gang_element(Gang *gang, const IrValue *element, Part part) {
    Codegen *codegen = gang->codegen;
    IrValue *const *operands = element->operands;
    LLVMValueRef address =
        gang_part(gang, operands[0], is_uniform(gang->plan, operands[0]) ? PART_FIRST : part);
    for (int uniform = 1; uniform >= 0; uniform--)
        for (uint32_t i = 1; i < element->operand_count; i += 2) {
            if (uniform != (is_uniform(gang->plan, operands[i]) && is_uniform(gang->plan, operands[i + 1])))
                continue;
            Part form = uniform ? PART_FIRST : part;
            LLVMValueRef index = gang_part(gang, operands[i], form),
                         stride = gang_part(gang, operands[i + 1], form);
            if (form == PART_VECTOR) codegen->types = gang->vectors;
            address = lower_dimension(codegen, address, element->as.scale, index, stride, false);
            codegen->types = codegen->scalars;
        }
    return address;
}

typedef struct Access {
    const IrValue *instruction;
    IrType type;
    LLVMValueRef stored; // NULL for a load
} Access;

// `address` is a vector for a gather or a scatter. Lanes that load nothing get zero.
static LLVMValueRef masked_lower(Gang *gang, const Access *access, LLVMValueRef address, LLVMValueRef mask,
                                 LLVMValueRef stored) {
    Codegen *codegen = gang->codegen;
    bool is_scattered = LLVMGetTypeKind(LLVMTypeOf(address)) == LLVMVectorTypeKind;
    LLVMTypeRef overloads[] = {
        LLVMVectorType(codegen->types[access->type], LLVMGetVectorSize(LLVMTypeOf(mask))),
        LLVMTypeOf(address)};
    const char *name = stored ? (is_scattered ? "masked.scatter" : "masked.store")
                              : (is_scattered ? "masked.gather" : "masked.load");
    LLVMValueRef function = emit_overload(codegen, name, COUNT_OF(overloads), overloads), arguments[4];
    uint32_t count = 0;
    if (stored) arguments[count++] = stored;
    arguments[count++] = address;
    // LLVM 22 has no operand for the alignment.
    if (LLVMCountParams(function) == COUNT_OF(arguments))
        arguments[count++] =
            emit_integer(codegen, IR_I32,
                         ir_type_size(access->type) <= access->instruction->as.memory.alignment
                             ? ir_type_size(access->type)
                             : 1);
    arguments[count++] = mask;
    if (!stored) arguments[count++] = LLVMConstNull(overloads[0]);
    return LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

// Moves lane i to cell i * spacing, with zeros between, or back.
static LLVMValueRef cells_shuffle(Gang *gang, LLVMValueRef vector, uint32_t spacing, bool spreads) {
    uint32_t lanes = gang->plan->lanes, count = spreads ? lanes * spacing : lanes;
    LLVMValueRef sources[MAX_CELLS];
    for (uint32_t i = 0; i < count; i++)
        sources[i] = emit_lane(gang->codegen, !spreads ? i * spacing : i % spacing ? lanes : i / spacing);
    return LLVMBuildShuffleVector(gang->codegen->builder, vector, LLVMConstNull(LLVMTypeOf(vector)),
                                  LLVMConstVector(sources, count), "");
}

static LLVMValueRef close_lower(Gang *gang, const Access *access, uint32_t spacing, LLVMValueRef mask) {
    LLVMValueRef address = gang_part(gang, access->instruction->operands[0], PART_FIRST);
    LLVMValueRef stored = access->stored ? cells_shuffle(gang, access->stored, spacing, true) : NULL;
    LLVMValueRef cells =
        masked_lower(gang, access, address, cells_shuffle(gang, mask, spacing, true), stored);
    return stored ? NULL : cells_shuffle(gang, cells, spacing, false);
}

// No processor gathers bytes.
static LLVMValueRef scattered_lower(Gang *gang, const Access *access) {
    if (access->type < IR_I32) return lanes_each(gang, access->instruction);
    return masked_lower(gang, access, gang_part(gang, access->instruction->operands[0], PART_VECTOR),
                        gang->mask, access->stored);
}

// The idle lanes' cells of a local array are there too. Without a masked access, LLVM can put them in
// registers.
static LLVMValueRef private_lower(Gang *gang, const Access *access) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef address = gang_part(gang, access->instruction->operands[0], PART_FIRST);
    LLVMValueRef held = emit_load(codegen, gang->vectors[access->type], address, ir_type_size(access->type));
    if (!access->stored) return held;
    emit_store(codegen, address, LLVMBuildSelect(codegen->builder, gang->mask, access->stored, held, ""),
               ir_type_size(access->type));
    return NULL;
}

static LLVMValueRef either_lower(Gang *gang, const Access *access, uint32_t spacing, LLVMValueRef is_close,
                                 LLVMValueRef mask) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMBasicBlockRef rare = emit_guard(gang->codegen, is_close), after = emit_block(gang->codegen), ends[2];
    LLVMValueRef results[2];
    for (int path = 0; path < 2; path++) {
        if (path) LLVMPositionBuilderAtEnd(builder, rare);
        results[path] = path ? scattered_lower(gang, access) : close_lower(gang, access, spacing, mask);
        ends[path] = LLVMGetInsertBlock(builder);
        LLVMBuildBr(builder, after);
    }
    LLVMPositionBuilderAtEnd(builder, after);
    if (access->stored) return NULL;
    LLVMValueRef loaded = LLVMBuildPhi(builder, gang->vectors[access->type], "");
    LLVMAddIncoming(loaded, results, ends, 2);
    return loaded;
}

LLVMValueRef gang_access(Gang *gang, const IrValue *instruction) {
    LLVMBuilderRef builder = gang->codegen->builder;
    const IrValue *address = instruction->operands[0];
    Access access = {instruction, instruction->type, NULL};
    if (instruction->op == IR_STORE)
        access = (Access){instruction, instruction->operands[1]->type,
                          gang_part(gang, instruction->operands[1], PART_VECTOR)};
    int64_t stride = shape_of(gang->plan, address).stride, size = ir_type_size(access.type);
    if (stride <= 0 || stride % size || stride / size > MAX_SPACING) return scattered_lower(gang, &access);

    if (ir_address_root(address)->op == IR_LOCAL && shape_of(gang->plan, address).kind == SHAPE_STRIDED)
        return private_lower(gang, &access);

    LLVMValueRef is_close = gang_part(gang, address, PART_EXACT), mask = gang->mask;
    if (access.type < IR_I32 && gang->plan->lanes < FIRST_LANES_WITH_BYTE_MASKS) {
        LLVMValueRef has_gaps = lanes_any(gang, LLVMBuildNot(builder, mask, ""));
        is_close = LLVMBuildAnd(builder, is_close, LLVMBuildNot(builder, has_gaps, ""), "");
        mask = LLVMConstAllOnes(gang->vectors[IR_I1]);
    }
    if (is_close == emit_integer(gang->codegen, IR_I1, true))
        return close_lower(gang, &access, stride / size, mask);
    return either_lower(gang, &access, stride / size, is_close, mask);
}
