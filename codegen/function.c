// Lowers one function: its blocks in reverse postorder, so that operands come first, and then the phis'
// operands. Values that sit in no block are made on first use, in a prologue ahead of the entry.
#include "codegen/lowering.h"
#include "image/rules.h"

#include <llvm-c/DebugInfo.h>

LLVMValueRef lower_launch(Codegen *codegen, IrLaunchKind kind, uint32_t axis) {
    const IrFunction *function = codegen->body.ir;
    if (kind == IR_GLOBAL_IDX || kind == IR_GLOBAL_DIM) {
        bool is_index = kind == IR_GLOBAL_IDX;
        LLVMValueRef blocks = lower_launch(codegen, is_index ? IR_BLOCK_IDX : IR_GRID_DIM, axis);
        LLVMValueRef size = emit_resize(codegen, lower_launch(codegen, IR_BLOCK_DIM, axis), IR_I64);
        LLVMValueRef before =
            LLVMBuildNSWMul(codegen->builder, emit_resize(codegen, blocks, IR_I64), size, "nsw");
        if (!is_index) return before;
        LLVMValueRef thread = emit_resize(codegen, lower_launch(codegen, IR_THREAD_IDX, axis), IR_I64);
        return LLVMBuildNSWAdd(codegen->builder, before, thread, "nsw");
    }
    bool in_block = kind == IR_THREAD_IDX || kind == IR_BLOCK_DIM, is_size = ir_launch_is_size(kind);
    uint32_t fixed = (in_block ? function->block_size : function->grid_size)[axis];
    if (fixed && (is_size || fixed == 1)) return emit_integer(codegen, IR_I32, is_size ? fixed : 0);

    static const uint32_t block_limits[] = {IMAGE_MAX_BLOCK_THREADS, IMAGE_MAX_BLOCK_THREADS,
                                            IMAGE_MAX_BLOCK_DEPTH},
                          grid_limits[] = {INT32_MAX, IMAGE_MAX_GRID_HEIGHT, IMAGE_MAX_GRID_HEIGHT};
    uint32_t limit = fixed ? fixed : (in_block ? block_limits : grid_limits)[axis];
    LLVMValueRef range[] = {emit_integer(codegen, IR_I32, is_size),
                            emit_integer(codegen, IR_I32, limit + is_size)};
    LLVMValueRef value = codegen->target->launch(codegen, kind, axis);
    emit_metadata(codegen, value, "range", emit_node(codegen, NULL, COUNT_OF(range), range));
    return value;
}

static LLVMValueRef constant_lower(Codegen *codegen, const IrValue *value) {
    IrType bits_type = ir_bits_type(value->type);
    return emit_reinterpret(codegen, emit_integer(codegen, bits_type, (uint64_t)value->as.bits), value->type);
}

static LLVMValueRef floating_lower(Codegen *codegen, const IrValue *value) {
    if (value->op == IR_PARAMETER) return LLVMGetParam(codegen->body.function, value->as.parameter.index);
    if (value->op == IR_LAUNCH) return lower_launch(codegen, value->as.launch.kind, value->as.launch.axis);
    LLVMValueRef lowered =
        value->op == IR_GLOBAL ? global_address(codegen, value->as.global) : constant_lower(codegen, value);
    // Arithmetic on a constant address would fold to constant expressions, which differ in every LLVM.
    bool is_address = value->type == IR_PTR && LLVMIsConstant(lowered);
    return is_address ? LLVMBuildFreeze(codegen->builder, lowered, "") : lowered;
}

LLVMValueRef lower_value(Codegen *codegen, const IrValue *value) {
    LLVMValueRef *lowered = &codegen->body.values[value->id];
    if (*lowered || value->block) return *lowered;
    codegen->builder = codegen->output->prologue;
    *lowered = floating_lower(codegen, value);
    codegen->builder = codegen->output->builder;
    return *lowered;
}

void lower_early_return(Codegen *codegen) {
    IrType result = codegen->body.ir->result;
    if (result == IR_VOID)
        LLVMBuildRetVoid(codegen->builder);
    else
        LLVMBuildRet(codegen->builder, LLVMConstNull(codegen->types[result]));
}

void lower_refuse(Codegen *codegen, const char *message) {
    if (codegen->output->error) return;
    codegen->output->error = message;
    codegen->output->error_position = codegen->body.position;
}

static LLVMValueRef call_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    uint32_t count = value->operand_count;
    for (uint32_t i = 0; i < codegen->target->hidden_count; i++) operands[count++] = codegen->body.hidden[i];
    LLVMValueRef callee = object_find(&codegen->objects, value->as.callee);
    LLVMValueRef call =
        LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(callee), callee, operands, count, "");
    if (value->as.callee->effects & IR_FAULTS && codegen->target->after_faulting_call)
        codegen->target->after_faulting_call(codegen);
    return call;
}

// A loop's identity is a node that holds itself.
static LLVMMetadataRef loop_describe(Codegen *codegen, uint32_t unroll) {
    LLVMMetadataRef members[2];
    if (unroll == IR_UNROLL_NEVER || unroll == IR_UNROLL_FULLY)
        members[1] = emit_node(
            codegen, unroll == IR_UNROLL_NEVER ? "llvm.loop.unroll.disable" : "llvm.loop.unroll.enable", 0,
            NULL);
    else
        members[1] =
            emit_node(codegen, "llvm.loop.unroll.count", VALUES(emit_integer(codegen, IR_I32, unroll)));
    members[0] = LLVMTemporaryMDNode(codegen->context, NULL, 0); // last, since only the replacement frees it
    LLVMMetadataRef loop = LLVMMDNodeInContext2(codegen->context, members, COUNT_OF(members));
    LLVMMetadataReplaceAllUsesWith(members[0], loop);
    return loop;
}

static void jump_lower(Codegen *codegen, const IrBlock *block, LLVMValueRef condition) {
    Body *body = &codegen->body;
    LLVMBasicBlockRef first = body->starts[block->successors[0]->id];
    LLVMValueRef jump = condition ? LLVMBuildCondBr(codegen->builder, condition, first,
                                                    body->starts[block->successors[1]->id])
                                  : LLVMBuildBr(codegen->builder, first);
    ir_each_successor (header, block) {
        if (!header->unroll || header->id > block->id) continue;
        if (!body->loops[header->id]) body->loops[header->id] = loop_describe(codegen, header->unroll);
        emit_metadata(codegen, jump, "llvm.loop", body->loops[header->id]);
    }
}

LLVMValueRef lower_instruction(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const Target *target = codegen->target;
    codegen->body.position = value->position;
    if ((value->flags & (IR_ASYNC | IR_UNALIGNED) || value->op == IR_AWAIT_COPIES) && target->async &&
        target->async(codegen, value, operands))
        return NULL;
    if (ir_is(value, OP_ADDRESS | OP_MEMORY)) return lower_memory(codegen, value, operands);
    switch (value->op) {
    case IR_EXTRACT: return codegen->body.tuples[value->operands[0]->id][value->as.index];
    case IR_CALL: return call_lower(codegen, value, operands);
    case IR_BUILTIN:
        if (target->hide_operands) target->hide_operands(codegen, value, operands);
        return lower_builtin(codegen, value->as.builtin, operands);
    case IR_PRINTF: return target->print(codegen, value, operands);
    case IR_ASM: return target->assembly(codegen, value, operands);
    case IR_FENCE: target->fence(codegen, value->as.atomic.order, value->as.atomic.scope); return NULL;
    case IR_AWAIT_COPIES: return NULL;
    case IR_POLL: target->poll(codegen, value); return NULL;
    case IR_PROBE:
    case IR_READ_ONLY_BYTES: return target->probe(codegen, value, operands);
    case IR_CHECK:
    case IR_ASSERT: lower_check(codegen, value, operands); return NULL;
    case IR_JUMP: jump_lower(codegen, value->block, NULL); return NULL;
    case IR_BRANCH: jump_lower(codegen, value->block, operands[0]); return NULL;
    case IR_RETURN:
        return value->operand_count ? LLVMBuildRet(codegen->builder, operands[0])
                                    : LLVMBuildRetVoid(codegen->builder);
    default: return lower_arithmetic(codegen, value, operands);
    }
}

static void block_lower(Codegen *codegen, IrBlock *block) {
    Body *body = &codegen->body;
    LLVMPositionBuilderAtEnd(codegen->builder, body->starts[block->id]);
    ir_each (value, block) {
        lines_set(codegen, value->position);
        if (value->op == IR_PHI) {
            body->values[value->id] = LLVMBuildPhi(codegen->builder, codegen->types[value->type], "");
            continue;
        }
        uint32_t hidden_count = value->op == IR_CALL ? HIDDEN_COUNT : 0;
        LLVMValueRef *operands =
            arena_array(codegen->arena, LLVMValueRef, value->operand_count + hidden_count);
        for (uint32_t i = 0; i < value->operand_count; i++)
            operands[i] = lower_value(codegen, value->operands[i]);
        LLVMValueRef lowered = lower_instruction(codegen, value, operands);
        if (codegen->target->cut_sum) lowered = codegen->target->cut_sum(codegen, value, lowered);
        body->values[value->id] = lowered;
    }
    body->ends[block->id] = LLVMGetInsertBlock(codegen->builder);
}

static void phis_fill(Codegen *codegen, IrBlock *block) {
    Body *body = &codegen->body;
    ir_each_phi (phi, block) {
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            LLVMValueRef incoming = lower_value(codegen, phi->operands[i]);
            LLVMAddIncoming(body->values[phi->id], &incoming, &body->ends[block->predecessors.items[i]->id],
                            1);
        }
    }
}

static void body_start(Codegen *codegen, IrFunction *function) {
    Arena *arena = codegen->arena;
    Body *body = &codegen->body;
    *body = (Body){.ir = function,
                   .function = object_find(&codegen->objects, function),
                   .values = arena_array(arena, LLVMValueRef, function->value_count),
                   .is_used = arena_array(arena, bool, function->value_count),
                   .tuples = arena_array(arena, LLVMValueRef *, function->value_count),
                   .starts = arena_array(arena, LLVMBasicBlockRef, function->blocks.count),
                   .ends = arena_array(arena, LLVMBasicBlockRef, function->blocks.count),
                   .loops = arena_array(arena, LLVMMetadataRef, function->blocks.count),
                   .shared = shared_layout(codegen, function)};
    ir_each_instruction (value, function)
        ir_each_operand (operand, value) body->is_used[(*operand)->id] = true;
    for (uint32_t i = function->parameters.count; i < LLVMCountParams(body->function); i++)
        body->hidden[i - function->parameters.count] = LLVMGetParam(body->function, i);
    LLVMPositionBuilderAtEnd(codegen->output->prologue,
                             LLVMAppendBasicBlockInContext(codegen->context, body->function, ""));
    ir_each_block (block, function)
        body->starts[block->id] = LLVMAppendBasicBlockInContext(codegen->context, body->function, "");
    lines_start_function(codegen);
}

// Each thread may change its own copy of a struct parameter.
static void structs_copy(Codegen *codegen, IrFunction *kernel) {
    vec_each (at, &kernel->parameters) {
        const IrDetail *detail = &(*at)->as;
        if (!detail->parameter.size) continue;
        LLVMValueRef copy = emit_local(codegen, detail->parameter.size, detail->parameter.alignment);
        LLVMBuildMemCpy(codegen->builder, copy, 1, lower_value(codegen, *at), 1,
                        emit_integer(codegen, IR_I64, detail->parameter.size));
        codegen->body.values[(*at)->id] = copy;
    }
}

static void kernel_start(Codegen *codegen, IrFunction *kernel) {
    Body *body = &codegen->body;
    if (!body->hidden[HIDDEN_PORT])
        body->hidden[HIDDEN_PORT] = body->hidden[HIDDEN_NUMBER] = emit_integer(codegen, IR_I64, 0);
    body->hidden[HIDDEN_KERNEL] =
        emit_integer(codegen, IR_I32, codegen->options.first_kernel + (uint32_t)kernel->kernel);
    body->hidden[HIDDEN_SIZED_BASE] = emit_integer(codegen, IR_I32, body->shared.placed_bytes);
    shared_publish(codegen, ir_kernel_of(kernel), &body->shared);
    LLVMPositionBuilderAtEnd(codegen->builder, body->starts[0]);
    globals_link(codegen);
    if (!codegen->target->copies_struct_arguments) structs_copy(codegen, kernel);
}

void function_lower(Codegen *codegen, IrFunction *function) {
    body_start(codegen, function);
    if (function->kernel >= 0) kernel_start(codegen, function);
    if (!codegen->target->lower_blocks || !codegen->target->lower_blocks(codegen)) {
        ir_each_block (block, function) block_lower(codegen, block);
        ir_each_block (block, function) phis_fill(codegen, block);
    }
    fault_finish(codegen);
    LLVMBuildBr(codegen->output->prologue, codegen->body.starts[0]);
}
