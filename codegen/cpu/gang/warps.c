// Warp operations, in a gang that is a whole warp. The schedule has made sure that every lane that is still
// to come to one is running.
#include "codegen/cpu/gang/gang.h"

enum { LAST_LANE = CPU_WARP_SIZE - 1 };

// The operands of a shuffle. A vote has the mask, and its predicate as the value.
enum { OPERAND_MASK, OPERAND_VALUE, OPERAND_LANE, OPERAND_WIDTH };

static LLVMValueRef operand_find(Gang *gang, const IrValue *call, int operand, Part part) {
    return gang_part(gang, call->operands[operand], part);
}

static LLVMValueRef lanes_constant(Gang *gang, uint32_t number) {
    return lanes_splat(gang, emit_integer(gang->codegen, IR_I32, number));
}

// The lanes of each lane's mask that run, and for which `holds` is true.
static LLVMValueRef group_lower(Gang *gang, const IrValue *call, LLVMValueRef holds) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef bits = lanes_bits(gang, LLVMBuildAnd(builder, gang->mask, holds, ""));
    return LLVMBuildAnd(builder, lanes_splat(gang, bits), operand_find(gang, call, OPERAND_MASK, PART_VECTOR),
                        "");
}

static LLVMValueRef vote_lower(Gang *gang, const IrValue *call) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef holds = LLVMBuildFreeze(builder, operand_find(gang, call, OPERAND_VALUE, PART_VECTOR), "");
    if (call->as.builtin == BUILTIN_WARP_ALL)
        return LLVMBuildIsNull(builder, group_lower(gang, call, LLVMBuildNot(builder, holds, "")), "");
    LLVMValueRef ballot = group_lower(gang, call, holds);
    return call->as.builtin == BUILTIN_WARP_ANY ? LLVMBuildIsNotNull(builder, ballot, "") : ballot;
}

// The lane that each lane names, and whether that lies where PTX's shfl lets it read.
typedef struct Source {
    LLVMValueRef lane, is_valid;
} Source;

static Source source_lower(Gang *gang, const IrValue *call) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef own = lanes_count(gang, IR_I32, 1), all = lanes_constant(gang, LAST_LANE);
    LLVMValueRef given = LLVMBuildAnd(builder, operand_find(gang, call, OPERAND_LANE, PART_VECTOR), all, "");
    LLVMValueRef outer = LLVMBuildNeg(builder, operand_find(gang, call, OPERAND_WIDTH, PART_VECTOR), "");
    LLVMValueRef inner = LLVMBuildAnd(builder, LLVMBuildNot(builder, outer, ""), all, "");
    LLVMValueRef first = LLVMBuildAnd(builder, own, outer, ""), last = LLVMBuildOr(builder, own, inner, "");
    LLVMValueRef lane;
    switch (call->as.builtin) {
    case BUILTIN_SHUFFLE_UP:
        lane = LLVMBuildSub(builder, own, given, "");
        return (Source){LLVMBuildAnd(builder, lane, all, ""),
                        LLVMBuildICmp(builder, LLVMIntSGE, lane, first, "")};
    case BUILTIN_SHUFFLE_DOWN: lane = LLVMBuildAdd(builder, own, given, ""); break;
    case BUILTIN_SHUFFLE_XOR: lane = LLVMBuildXor(builder, own, given, ""); break;
    default: lane = LLVMBuildOr(builder, first, LLVMBuildAnd(builder, given, inner, ""), "");
    }
    return (Source){LLVMBuildAnd(builder, lane, all, ""), LLVMBuildICmp(builder, LLVMIntSLE, lane, last, "")};
}

// LLVM permutes only by constants, so each bit of the distance is a step of its own.
static LLVMValueRef values_move(Gang *gang, IrBuiltin builtin, LLVMValueRef values, LLVMValueRef distance) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    for (uint32_t step = 1; step < CPU_WARP_SIZE; step *= 2) {
        LLVMValueRef sources[CPU_WARP_SIZE];
        for (uint32_t lane = 0; lane < CPU_WARP_SIZE; lane++) {
            uint32_t source = builtin == BUILTIN_SHUFFLE_XOR  ? lane ^ step
                              : builtin == BUILTIN_SHUFFLE_UP ? lane - step
                                                              : lane + step;
            sources[lane] = emit_lane(codegen, source % CPU_WARP_SIZE);
        }
        LLVMValueRef moved =
            LLVMBuildShuffleVector(builder, values, values, LLVMConstVector(sources, CPU_WARP_SIZE), "");
        LLVMValueRef bit = LLVMBuildAnd(builder, distance, emit_integer(codegen, IR_I32, step), "");
        values = LLVMBuildSelect(builder, LLVMBuildIsNull(builder, bit, ""), values, moved, "");
    }
    return values;
}

static LLVMValueRef values_gather(Gang *gang, LLVMValueRef values, LLVMValueRef lanes) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef cells = lanes_spill(gang, values, IR_I32);
    LLVMValueRef addresses = LLVMBuildGEP2(codegen->builder, codegen->types[IR_I32], cells, &lanes, 1, "");
    return masked_lower(gang, IR_I32, sizeof(uint32_t), addresses, gang->mask, NULL);
}

// A lane whose source takes no part keeps its own value.
static LLVMValueRef shuffle_lower(Gang *gang, const IrValue *call) {
    LLVMBuilderRef builder = gang->codegen->builder;
    LLVMValueRef own = LLVMBuildFreeze(builder, operand_find(gang, call, OPERAND_VALUE, PART_VECTOR), "");
    Source source = source_lower(gang, call);
    LLVMValueRef taken =
        call->as.builtin != BUILTIN_SHUFFLE && is_uniform(gang->schedule, call->operands[OPERAND_LANE])
            ? values_move(gang, call->as.builtin, own, operand_find(gang, call, OPERAND_LANE, PART_FIRST))
            : values_gather(gang, own, source.lane);
    LLVMValueRef group = LLVMBuildLShr(builder, group_lower(gang, call, gang->mask), source.lane, "");
    LLVMValueRef takes_part = LLVMBuildTrunc(builder, group, gang->vectors[IR_I1], "");
    return LLVMBuildSelect(builder, LLVMBuildAnd(builder, source.is_valid, takes_part, ""), taken, own, "");
}

LLVMValueRef gang_warp_operation(Gang *gang, const IrValue *call) {
    switch (call->as.builtin) {
    case BUILTIN_SYNC_WARP: return NULL;
    case BUILTIN_ACTIVE_MASK: return lanes_splat(gang, lanes_bits(gang, gang->mask));
    default:
        return ir_calls_builtin(call, BUILTINS_VOTE) ? vote_lower(gang, call) : shuffle_lower(gang, call);
    }
}
