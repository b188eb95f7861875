// A gang's addresses, loads and stores. Lanes whose addresses lie close together make one masked access, and
// others a gather or a scatter.
#include "codegen/cpu/gang/gang.h"

enum { MAX_CELLS = GANG_MAX_SPACING * GANG_MAX_LANES, FIRST_LANES_WITH_BYTE_MASKS = 16 };

// The uniform dimensions come first, which leaves a gather one scalar base and a vector of offsets.
LLVMValueRef gang_element(Gang *gang, const IrValue *element, Part part) {
    Codegen *codegen = gang->codegen;
    IrValue *const *operands = element->operands;
    LLVMValueRef address =
        gang_part(gang, operands[0], is_uniform(gang->schedule, operands[0]) ? PART_FIRST : part);
    for (int uniform = 1; uniform >= 0; uniform--)
        for (uint32_t i = 1; i < element->operand_count; i += 2) {
            if (uniform !=
                (is_uniform(gang->schedule, operands[i]) && is_uniform(gang->schedule, operands[i + 1])))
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

LLVMValueRef gang_dimension_is_dense(Gang *gang, const IrValue *stride) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef expected =
        emit_integer(codegen, IR_I64, dimension_stride_expected(gang->schedule->kernel, stride));
    return LLVMBuildICmp(codegen->builder, LLVMIntEQ, gang_part(gang, stride, PART_FIRST), expected, "");
}

LLVMValueRef masked_lower(Gang *gang, IrType type, uint32_t alignment, LLVMValueRef address,
                          LLVMValueRef mask, LLVMValueRef stored) {
    Codegen *codegen = gang->codegen;
    bool is_scattered = LLVMGetTypeKind(LLVMTypeOf(address)) == LLVMVectorTypeKind;
    LLVMTypeRef overloads[] = {LLVMVectorType(codegen->types[type], LLVMGetVectorSize(LLVMTypeOf(mask))),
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
            emit_integer(codegen, IR_I32, ir_type_size(type) <= alignment ? ir_type_size(type) : 1);
    arguments[count++] = mask;
    if (!stored) arguments[count++] = LLVMConstNull(overloads[0]);
    return LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

// Moves lane i to cell i * spacing, with zeros between, or back.
static LLVMValueRef cells_shuffle(Gang *gang, LLVMValueRef vector, uint32_t spacing, bool spreads) {
    uint32_t lanes = gang->schedule->lanes, count = spreads ? lanes * spacing : lanes;
    LLVMValueRef sources[MAX_CELLS];
    for (uint32_t i = 0; i < count; i++)
        sources[i] = emit_lane(gang->codegen, !spreads ? i * spacing : i % spacing ? lanes : i / spacing);
    return LLVMBuildShuffleVector(gang->codegen->builder, vector, LLVMConstNull(LLVMTypeOf(vector)),
                                  LLVMConstVector(sources, count), "");
}

// Masked accesses gain little from the processor's own prefetching, and a block's rows are too short for it.
// The gangs and blocks that come next in x will want what lies ahead.
static void prefetch_lower(Codegen *codegen, LLVMValueRef address, bool writes) {
    enum { BYTES_AHEAD = 256, INTO_EVERY_LEVEL = 3, AS_DATA = 1 };
    LLVMValueRef distance = emit_integer(codegen, IR_I64, BYTES_AHEAD);
    LLVMValueRef ahead = LLVMBuildGEP2(codegen->builder, codegen->types[IR_I8], address, &distance, 1, "");
    emit_intrinsic(codegen, "prefetch",
                   VALUES(ahead, emit_lane(codegen, writes), emit_lane(codegen, INTO_EVERY_LEVEL),
                          emit_lane(codegen, AS_DATA)));
}

static LLVMValueRef strided_lower(Gang *gang, const LaneAccess *access, uint32_t spacing, LLVMValueRef mask) {
    LLVMValueRef address = gang_part(gang, access->instruction->operands[0], PART_FIRST);
    if (!spacing)
        return lanes_splat(
            gang, emit_load(gang->codegen, gang->codegen->types[access->type], address, access->alignment));
    const IrValue *root = ir_address_root(access->instruction->operands[0]);
    if (root->op != IR_LOCAL && !cpu_is_shared(root)) prefetch_lower(gang->codegen, address, access->stored);
    LLVMValueRef stored = access->stored ? cells_shuffle(gang, access->stored, spacing, true) : NULL;
    LLVMValueRef cells = masked_lower(gang, access->type, access->alignment, address,
                                      cells_shuffle(gang, mask, spacing, true), stored);
    return stored ? NULL : cells_shuffle(gang, cells, spacing, false);
}

// No processor gathers bytes. Where lanes would store to one address, there is seldom more than one.
LLVMValueRef scattered_lower(Gang *gang, const LaneAccess *access) {
    const GangSchedule *schedule = gang->schedule;
    const Strides *strides = schedule->strides.spans_rows ? &schedule->segments : &schedule->strides;
    if (ir_type_bits(access->type) < 32 || (access->stored && !access_spacing(strides, access->instruction)))
        return lanes_each(gang, access->instruction);
    return masked_lower(gang, access->type, access->alignment,
                        gang_part(gang, access->instruction->operands[0], PART_VECTOR), gang->mask,
                        access->stored);
}

// The idle lanes' cells of a local array are there too. Without a masked access, LLVM can put them in
// registers.
static LLVMValueRef private_lower(Gang *gang, const LaneAccess *access) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef address = gang_part(gang, access->instruction->operands[0], PART_FIRST);
    LLVMValueRef held = emit_load(codegen, gang->vectors[access->type], address, ir_type_size(access->type));
    if (!access->stored) return held;
    emit_store(codegen, address, LLVMBuildSelect(codegen->builder, gang->mask, access->stored, held, ""),
               ir_type_size(access->type));
    return NULL;
}

LLVMValueRef gang_access(Gang *gang, const IrValue *instruction) {
    LLVMBuilderRef builder = gang->codegen->builder;
    const IrValue *address = instruction->operands[0];
    LaneAccess access = {instruction, ir_access_type(instruction), instruction->as.memory.alignment, NULL};
    if (instruction->op == IR_STORE) access.stored = gang_part(gang, instruction->operands[1], PART_VECTOR);
    // A masked access cannot be volatile, so a barrier for the compiler keeps it apart from the one before.
    if (instruction->flags & IR_VOLATILE) cpu_fence(gang->codegen, IR_SEQ_CST, IR_SCOPE_BLOCK);
    if (gang->schedule->strides.spans_rows && access_spacing(&gang->schedule->segments, instruction) == 1)
        return rows_access(gang, &access);
    if (access_scatters(gang->schedule, instruction)) return scattered_lower(gang, &access);

    int64_t stride = lane_stride(gang->schedule, address).step, size = ir_type_size(access.type);
    if (ir_address_root(address)->op == IR_LOCAL &&
        lane_stride(gang->schedule, address).kind == STRIDE_EXACT && stride)
        return private_lower(gang, &access);

    LLVMValueRef is_strided = gang_part(gang, address, PART_EXACT), mask = gang->mask;
    if (ir_type_bits(access.type) < 32 && gang->codegen->options.lanes < FIRST_LANES_WITH_BYTE_MASKS) {
        LLVMValueRef has_gaps = lanes_any(gang, LLVMBuildNot(builder, mask, ""));
        is_strided = LLVMBuildAnd(builder, is_strided, LLVMBuildNot(builder, has_gaps, ""), "");
        mask = LLVMConstAllOnes(gang->vectors[IR_I1]);
    }
    if (is_strided == emit_integer(gang->codegen, IR_I1, true))
        return strided_lower(gang, &access, stride / size, mask);
    EmitFork fork = emit_fork(gang->codegen, is_strided);
    emit_otherwise(gang->codegen, &fork, strided_lower(gang, &access, stride / size, mask));
    LLVMValueRef loaded = scattered_lower(gang, &access);
    return emit_join(gang->codegen, &fork, access.stored ? NULL : loaded);
}
