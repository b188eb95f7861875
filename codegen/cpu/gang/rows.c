// A gang that is a warp of several rows of its block. CpuThread.thread[0] then holds the rank of its first
// thread. No index has one stride across such a gang, but many have one within each segment, if the block's
// width is whole segments.
#include "codegen/cpu/gang/gang.h"

enum { SEGMENTS = CPU_WARP_SIZE / GANG_SEGMENT_LANES };

// Exact for all that a block's ranks and extents can be.
static LLVMValueRef ranks_divide(Gang *gang, LLVMValueRef ranks, LLVMValueRef extent) {
    enum { PRECISION = 20 };
    _Static_assert(CPU_MAX_BLOCK_THREADS * CPU_MAX_BLOCK_THREADS <= 1 << PRECISION,
                   "the error stays below 1");
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef rounded =
        LLVMBuildAdd(builder, extent, emit_integer(codegen, IR_I32, (1 << PRECISION) - 1), "");
    LLVMValueRef reciprocal = lanes_splat(gang, LLVMBuildUDiv(builder, rounded, extent, ""));
    return LLVMBuildLShr(builder, LLVMBuildMul(builder, ranks, reciprocal, ""),
                         lanes_splat(gang, emit_integer(codegen, IR_I32, PRECISION)), "");
}

static LLVMValueRef ranks_lower(Gang *gang) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef first = codegen->target->launch(codegen, IR_THREAD_IDX, 0);
    return LLVMBuildAdd(codegen->builder, lanes_splat(gang, first), lanes_count(gang, IR_I32, 1), "");
}

static LLVMValueRef thread_indices_lower(Gang *gang, uint32_t axis) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef rest = ranks_lower(gang);
    for (uint32_t inner = 0; inner < 2; inner++) {
        LLVMValueRef extent = lower_launch(gang->codegen, IR_BLOCK_DIM, inner);
        LLVMValueRef outer = ranks_divide(gang, rest, extent);
        if (inner == axis)
            return LLVMBuildSub(builder, rest, LLVMBuildMul(builder, outer, lanes_splat(gang, extent), ""),
                                "");
        rest = outer;
    }
    return rest;
}

LLVMValueRef rows_index(Gang *gang, const IrValue *index) {
    Codegen *codegen = gang->codegen;
    uint32_t axis = index->as.launch.axis;
    LLVMValueRef indices = thread_indices_lower(gang, axis);
    if (index->as.launch.kind == IR_THREAD_IDX) return indices;
    LLVMValueRef before = LLVMBuildMul(
        codegen->builder, emit_resize(codegen, lower_launch(codegen, IR_BLOCK_IDX, axis), IR_I64),
        emit_resize(codegen, lower_launch(codegen, IR_BLOCK_DIM, axis), IR_I64), "");
    return LLVMBuildAdd(codegen->builder, lanes_splat(gang, before),
                        LLVMBuildZExt(codegen->builder, indices, gang->vectors[IR_I64], ""), "");
}

LLVMValueRef rows_lanes_present(Gang *gang) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef count = lower_launch(codegen, IR_BLOCK_DIM, 0);
    for (uint32_t axis = 1; axis < 3; axis++)
        count = LLVMBuildMul(codegen->builder, count, lower_launch(codegen, IR_BLOCK_DIM, axis), "");
    return LLVMBuildICmp(codegen->builder, LLVMIntULT, ranks_lower(gang), lanes_splat(gang, count), "");
}

void rows_become_lane(Gang *gang, LLVMValueRef lane) {
    Codegen *codegen = gang->codegen;
    for (uint32_t axis = 3; axis--;) // x takes the rank's place
        emit_store(
            codegen,
            cpu_axis_address(codegen, codegen->body.hidden[HIDDEN_THREAD], offsetof(CpuThread, thread), axis),
            LLVMBuildExtractElement(codegen->builder, thread_indices_lower(gang, axis), lane, ""), 0);
}

// `count` lanes of two vectors, from `first` on.
static LLVMValueRef lanes_take(Gang *gang, LLVMValueRef low, LLVMValueRef high, uint32_t first,
                               uint32_t count) {
    LLVMValueRef sources[CPU_WARP_SIZE];
    for (uint32_t i = 0; i < count; i++) sources[i] = emit_lane(gang->codegen, first + i);
    return LLVMBuildShuffleVector(gang->codegen->builder, low, high, LLVMConstVector(sources, count), "");
}

// A value in the first lane of each segment. The other lanes follow by its stride if `holds` is true.
typedef struct Starts {
    LLVMValueRef values[SEGMENTS], holds;
} Starts;

static LLVMValueRef stride_test(Gang *gang, LLVMValueRef vector, IrType type, int64_t step) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    if (type == IR_PTR) vector = LLVMBuildPtrToInt(builder, vector, gang->vectors[type = IR_I64], "");
    LLVMValueRef level = LLVMBuildSub(builder, vector, lanes_count(gang, type, step), ""),
                 sources[CPU_WARP_SIZE];
    for (uint32_t lane = 0; lane < CPU_WARP_SIZE; lane++)
        sources[lane] = emit_lane(codegen, lane - lane % GANG_SEGMENT_LANES);
    LLVMValueRef firsts =
        LLVMBuildShuffleVector(builder, level, level, LLVMConstVector(sources, CPU_WARP_SIZE), "");
    return LLVMBuildNot(builder, lanes_any(gang, LLVMBuildICmp(builder, LLVMIntNE, level, firsts, "")), "");
}

static Starts starts_lower(Gang *gang, const IrValue *value);

static Starts element_starts(Gang *gang, const IrValue *element) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    Starts starts = starts_lower(gang, element->operands[0]);
    for (uint32_t i = 1; i < element->operand_count; i += 2) {
        Starts index = starts_lower(gang, element->operands[i]),
               stride = starts_lower(gang, element->operands[i + 1]);
        starts.holds = LLVMBuildAnd(builder, starts.holds, index.holds, "");
        for (int segment = 0; segment < SEGMENTS; segment++)
            starts.values[segment] = lower_dimension(codegen, starts.values[segment], element->as.scale,
                                                     index.values[segment], stride.values[segment], false);
        if (stride_of(&gang->schedule->segments, element->operands[i]).step)
            starts.holds = LLVMBuildAnd(builder, starts.holds,
                                        gang_dimension_is_dense(gang, element->operands[i + 1]), "");
    }
    return starts;
}

// Only the operands of this block's own instructions are sure to be at hand.
static Starts starts_lower(Gang *gang, const IrValue *value) {
    Codegen *codegen = gang->codegen;
    Starts starts = {.holds = emit_integer(codegen, IR_I1, true)};
    if (is_uniform(gang->schedule, value)) {
        for (int segment = 0; segment < SEGMENTS; segment++)
            starts.values[segment] = gang_part(gang, value, PART_FIRST);
        return starts;
    }
    if (value->op == IR_ELEMENT && value->block == gang->block) return element_starts(gang, value);
    LLVMValueRef vector = LLVMBuildFreeze(codegen->builder, gang_part(gang, value, PART_VECTOR), "");
    for (int segment = 0; segment < SEGMENTS; segment++)
        starts.values[segment] = LLVMBuildExtractElement(
            codegen->builder, vector, emit_lane(codegen, segment * GANG_SEGMENT_LANES), "");
    Stride stride = stride_of(&gang->schedule->segments, value);
    if (stride.kind == STRIDE_LIKELY) starts.holds = stride_test(gang, vector, value->type, stride.step);
    return starts;
}

LLVMValueRef rows_access(Gang *gang, const LaneAccess *access) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    Starts starts = starts_lower(gang, access->instruction->operands[0]);
    LLVMValueRef ragged = LLVMBuildURem(builder, lower_launch(codegen, IR_BLOCK_DIM, 0),
                                        emit_integer(codegen, IR_I32, GANG_SEGMENT_LANES), "");
    EmitFork fork =
        emit_fork(codegen, LLVMBuildAnd(builder, starts.holds, LLVMBuildIsNull(builder, ragged, ""), ""));
    LLVMValueRef parts[SEGMENTS];
    for (uint32_t segment = 0; segment < SEGMENTS; segment++) {
        uint32_t first = segment * GANG_SEGMENT_LANES;
        LLVMValueRef stored =
            access->stored ? lanes_take(gang, access->stored, access->stored, first, GANG_SEGMENT_LANES)
                           : NULL;
        parts[segment] =
            masked_lower(gang, access->type, access->alignment, starts.values[segment],
                         lanes_take(gang, gang->mask, gang->mask, first, GANG_SEGMENT_LANES), stored);
    }
    for (size_t count = SEGMENTS / 2; count && !access->stored; count /= 2)
        for (size_t i = 0; i < count; i++)
            parts[i] = lanes_take(gang, parts[2 * i], parts[2 * i + 1], 0, CPU_WARP_SIZE / count);
    emit_otherwise(codegen, &fork, access->stored ? NULL : parts[0]);
    LLVMValueRef loaded = scattered_lower(gang, access);
    return emit_join(codegen, &fork, access->stored ? NULL : loaded);
}
