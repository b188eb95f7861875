// Checks. Each is a comparison and a branch that is never taken; all the failing sides of a function meet in
// one block, which reports (image/fault.h) and leaves.
#include "image/fault.h"
#include "codegen/lowering.h"
#include "support/set.h"

#include <stdalign.h>

void fault_declare_channel(Codegen *codegen) {
    const char *name = arena_format(codegen->arena, "%s" IMAGE_FAULT_SYMBOL, codegen->target->export_prefix);
    LLVMTypeRef type = emit_bytes_type(codegen, sizeof(ImageFaultChannel), alignof(ImageFaultChannel));
    LLVMSetInitializer(global_add(codegen, type, name, SPACE_GLOBAL, alignof(ImageFaultChannel)),
                       LLVMConstNull(type));
}

static bool checks_find(Arena *arena, const IrFunction *function, Map *visited) {
    if (!set_add(arena, visited, function)) return false;
    ir_each_instruction (value, function)
        if (value->op == IR_CHECK || value->op == IR_ASSERT ||
            (value->op == IR_CALL && checks_find(arena, value->as.callee, visited)))
            return true;
    return false;
}

bool function_has_checks(Arena *arena, const IrFunction *function) {
    return checks_find(arena, function, &(Map){0});
}

static void fault_start(Codegen *codegen) {
    Body *body = &codegen->body;
    LLVMBuilderRef builder = codegen->builder;
    body->fault_block = emit_block(codegen);
    LLVMPositionBuilderAtEnd(builder, body->fault_block);
    body->fault.site = LLVMBuildPhi(builder, codegen->types[IR_I32], "");
    body->fault.index = LLVMBuildPhi(builder, codegen->types[IR_I64], "");
    body->fault.extent = LLVMBuildPhi(builder, codegen->types[IR_I64], "");
    for (uint32_t axis = 0; axis < 3 && body->ir->logical_block_size[0]; axis++)
        body->fault.thread[axis] = LLVMBuildPhi(builder, codegen->types[IR_I64], "");
}

LLVMValueRef check_passes(Codegen *codegen, const IrValue *check, LLVMValueRef *operands) {
    return check->op == IR_CHECK ? LLVMBuildICmp(codegen->builder, LLVMIntULT, operands[0], operands[1], "")
                                 : operands[0];
}

void fault_raise(Codegen *codegen, const IrValue *check, LLVMValueRef *operands) {
    Body *body = &codegen->body;
    bool is_index = check->op == IR_CHECK;
    LLVMBasicBlockRef failing = LLVMGetInsertBlock(codegen->builder);
    if (!body->fault_block) fault_start(codegen);
    LLVMPositionBuilderAtEnd(codegen->builder, failing);
    LLVMValueRef site = codegen->target->fault_site(codegen, check->as.site),
                 zero = emit_integer(codegen, IR_I64, 0);
    LLVMAddIncoming(body->fault.site, &site, &failing, 1);
    LLVMAddIncoming(body->fault.index, is_index ? &operands[0] : &zero, &failing, 1);
    LLVMAddIncoming(body->fault.extent, is_index ? &operands[1] : &zero, &failing, 1);
    for (uint32_t axis = 0, at = is_index ? 2 : 1; axis < 3 && body->fault.thread[axis]; axis++, at++) {
        LLVMValueRef thread =
            at < check->operand_count ? operands[at] : lower_launch(codegen, IR_GLOBAL_IDX, axis);
        LLVMAddIncoming(body->fault.thread[axis], &thread, &failing, 1);
    }
    LLVMBuildBr(codegen->builder, body->fault_block);
}

void lower_check(Codegen *codegen, const IrValue *check, LLVMValueRef *operands) {
    LLVMBasicBlockRef next = emit_rarely(codegen, check_passes(codegen, check, operands));
    fault_raise(codegen, check, operands);
    LLVMPositionBuilderAtEnd(codegen->builder, next);
}

static LLVMValueRef logical_block_lower(Codegen *codegen, uint32_t axis) {
    const IrFunction *function = codegen->body.ir;
    if (!function->logical_block_parameter)
        return emit_integer(codegen, IR_I32, function->logical_block_size[axis]);
    return lower_value(codegen, function->parameters.items[function->logical_block_parameter - 1 + axis]);
}

void fault_finish(Codegen *codegen) {
    Body *body = &codegen->body;
    if (!body->fault_block) return;
    LLVMPositionBuilderAtEnd(codegen->builder, body->fault_block);
    lines_set(codegen, body->ir->position);
    for (uint32_t axis = 0; axis < 3 && body->ir->logical_block_size[0]; axis++)
        body->fault.block_size[axis] = logical_block_lower(codegen, axis);
    codegen->target->fault_report(codegen, &body->fault);
    lower_early_return(codegen);
}
