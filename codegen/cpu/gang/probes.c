// A gang's probes for the check device. Lanes that share the probe's operands report together, in one call.
#include "codegen/cpu/gang/gang.h"
#include "image/probe.h"

static LLVMValueRef stride_lower(Gang *gang, const IrValue *value) {
    Codegen *codegen = gang->codegen;
    Stride stride = lane_stride(gang->schedule, value);
    LLVMValueRef scattered = emit_integer(codegen, IR_I64, (uint64_t)PROBE_SCATTERED);
    if (stride.kind == STRIDE_VARYING || (uint64_t)stride.step > PROBE_MAX_STRIDE) return scattered;
    return LLVMBuildSelect(codegen->builder, gang_part(gang, value, PART_EXACT),
                           emit_integer(codegen, IR_I64, stride.step), scattered, "");
}

static void lanes_report(Gang *gang, const IrValue *probe, LLVMValueRef bits) {
    Codegen *codegen = gang->codegen;
    const IrValue *value = probe->operands[PROBE_OPERAND_VALUE];
    LLVMValueRef values = lanes_spill(gang, gang_part(gang, value, PART_VECTOR), value->type),
                 stride = stride_lower(gang, value);
    bool is_shared = is_uniform(gang->schedule, probe->operands[PROBE_OPERAND_FIRST]) &&
                     is_uniform(gang->schedule, probe->operands[PROBE_OPERAND_SECOND]);
    if (is_shared) {
        cpu_probe_call(codegen, lane_operands(gang, probe, emit_lane(codegen, 0)), bits, values, stride);
        return;
    }
    EmitLoop loop = emit_loop(codegen, bits);
    LLVMValueRef lane = lanes_first(gang, loop.variable);
    LLVMValueRef bit = LLVMBuildShl(codegen->builder, emit_integer(codegen, IR_I32, 1), lane, "");
    cpu_probe_call(codegen, lane_operands(gang, probe, lane), bit, values, stride);
    lanes_repeat(gang, loop);
}

static void probe_report(Gang *gang, const IrValue *probe) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    const IrValue *when = probe->operands[PROBE_OPERAND_WHEN];
    if (ir_is_constant(when)) {
        if (when->as.bits) lanes_report(gang, probe, lanes_bits(gang, gang->mask));
        return;
    }
    LLVMValueRef holds = LLVMBuildFreeze(builder, gang_part(gang, when, PART_VECTOR), "");
    LLVMValueRef bits = lanes_bits(gang, LLVMBuildAnd(builder, gang->mask, holds, ""));
    LLVMBasicBlockRef next = emit_rarely(codegen, LLVMBuildIsNull(builder, bits, ""));
    lanes_report(gang, probe, bits);
    emit_rejoin(codegen, next);
}

LLVMValueRef gang_probe(Gang *gang, const IrValue *probe) {
    probe_report(gang, probe);
    return probe->type == IR_VOID ? NULL : cpu_probe_results_take(gang->codegen, gang->vectors[IR_I64]);
}
