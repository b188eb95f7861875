// A gang's events for the check device. Lanes that share the event's operands report together, in one call.
#include "codegen/gang/gang.h"

static LLVMValueRef values_spill(Gang *gang, const IrValue *watch) {
    LLVMValueRef cells = emit_local(gang->codegen, gang->plan->lanes * sizeof(uint64_t), sizeof(uint64_t));
    emit_store(gang->codegen, cells, gang_part(gang, watch->operands[WATCH_OPERAND_VALUE], PART_VECTOR),
               sizeof(uint64_t));
    return cells;
}

static void lanes_report(Gang *gang, const IrValue *watch, LLVMValueRef bits) {
    Codegen *codegen = gang->codegen;
    LLVMValueRef values = values_spill(gang, watch);
    bool is_shared = is_uniform(gang->plan, watch->operands[WATCH_OPERAND_FIRST]) &&
                     is_uniform(gang->plan, watch->operands[WATCH_OPERAND_SECOND]);
    if (is_shared) {
        cpu_watch_call(codegen, lane_operands(gang, watch, emit_lane(codegen, 0)), bits, values);
        return;
    }
    EmitLoop loop = emit_loop(codegen, bits);
    LLVMValueRef lane = lanes_first(gang, loop.variable);
    LLVMValueRef bit = LLVMBuildShl(codegen->builder, emit_integer(codegen, IR_I32, 1), lane, "");
    cpu_watch_call(codegen, lane_operands(gang, watch, lane), bit, values);
    lanes_repeat(gang, loop);
}

void gang_watch(Gang *gang, const IrValue *watch) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    const IrValue *when = watch->operands[WATCH_OPERAND_WHEN];
    if (ir_is_constant(when)) {
        if (when->as.bits) lanes_report(gang, watch, lanes_bits(gang, gang->mask));
        return;
    }
    LLVMValueRef holds = LLVMBuildFreeze(builder, gang_part(gang, when, PART_VECTOR), "");
    LLVMValueRef bits = lanes_bits(gang, LLVMBuildAnd(builder, gang->mask, holds, ""));
    LLVMBasicBlockRef next = emit_rarely(codegen, LLVMBuildIsNull(builder, bits, ""));
    lanes_report(gang, watch, bits);
    emit_rejoin(codegen, next);
}
