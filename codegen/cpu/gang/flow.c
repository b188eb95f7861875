// A gang's control flow. A branch on which the lanes agree stays a branch. Any other shares the running lanes
// out between its successors, and the gang goes on to the first block that has lanes.
#include "codegen/cpu/gang/gang.h"
#include "ir/edit.h"

static LLVMValueRef mask_load(Gang *gang, uint32_t block) {
    return emit_load(gang->codegen, gang->vectors[IR_I1], gang->masks[block], 0);
}

static void edge_lower(Gang *gang, const IrBlock *to, LLVMValueRef mask) {
    Codegen *codegen = gang->codegen;
    uint32_t index = ir_predecessor_index(to, gang->block), count = 0;
    ir_each_phi (phi, to) count++;
    LLVMValueRef *parts = arena_array(codegen->arena, LLVMValueRef, (size_t)count * PART_COUNT),
                 *next = parts;
    ir_each_phi (phi, to)
        for (Part part = 0; part < PART_COUNT; part++, next++)
            if (stride_has(lane_stride(gang->schedule, phi), part))
                *next = gang_part(gang, phi->operands[index], part);
    ir_each_phi (phi, to) {
        gang_assign(gang, phi, parts, mask);
        parts += PART_COUNT;
    }
    if (gang->schedule->pending[gang->block->id] & block_set(to))
        mask = LLVMBuildOr(codegen->builder, mask, mask_load(gang, to->id), "");
    emit_store(codegen, gang->masks[to->id], mask, 0);
}

// Goes to the first block that has lanes. `certain` has some if no block before it does; it is NULL on
// return.
static void next_lower(Gang *gang, BlockSet candidates, const IrBlock *certain) {
    Codegen *codegen = gang->codegen;
    LLVMBasicBlockRef *starts = codegen->body.starts;
    for (candidates |= gang->schedule->pending[gang->block->id]; candidates; candidates &= candidates - 1) {
        uint32_t id = block_set_first(candidates);
        if (certain && id >= certain->id) break;
        LLVMBasicBlockRef otherwise = emit_block(codegen);
        LLVMBuildCondBr(codegen->builder, lanes_any(gang, mask_load(gang, id)), starts[id], otherwise);
        LLVMPositionBuilderAtEnd(codegen->builder, otherwise);
    }
    if (certain)
        LLVMBuildBr(codegen->builder, starts[certain->id]);
    else
        LLVMBuildRetVoid(codegen->builder);
}

static void jump_lower(Gang *gang, const IrBlock *to) {
    if (to) edge_lower(gang, to, gang->mask);
    next_lower(gang, 0, to);
}

static void branch_lower(Gang *gang, const IrValue *condition) {
    Codegen *codegen = gang->codegen;
    LLVMBuilderRef builder = codegen->builder;
    IrBlock *const *successors = gang->block->successors;
    if (is_uniform(gang->schedule, condition)) {
        LLVMBasicBlockRef sides[] = {emit_block(codegen), emit_block(codegen)};
        LLVMBuildCondBr(builder, gang_part(gang, condition, PART_FIRST), sides[0], sides[1]);
        for (int side = 0; side < 2; side++) {
            LLVMPositionBuilderAtEnd(builder, sides[side]);
            jump_lower(gang, successors[side]);
        }
        return;
    }
    LLVMValueRef holds = LLVMBuildFreeze(builder, gang_part(gang, condition, PART_VECTOR), "");
    edge_lower(gang, successors[0], LLVMBuildAnd(builder, gang->mask, holds, ""));
    edge_lower(gang, successors[1], LLVMBuildAnd(builder, gang->mask, LLVMBuildNot(builder, holds, ""), ""));
    next_lower(gang, block_set(successors[0]) | block_set(successors[1]), successor_last(gang->block));
}

static void block_lower(Gang *gang, const IrBlock *block) {
    Codegen *codegen = gang->codegen;
    LLVMPositionBuilderAtEnd(codegen->builder, codegen->body.starts[block->id]);
    gang->block = block;
    gang->mask = mask_load(gang, block->id);
    emit_store(codegen, gang->masks[block->id], LLVMConstNull(gang->vectors[IR_I1]), 0);
    ir_each (value, block)
        if (value->op != IR_PHI && value != block->last) gang_instruction(gang, value);
    if (block->last->op == IR_BRANCH)
        branch_lower(gang, block->last->operands[0]);
    else
        jump_lower(gang, block->successors[0]);
}

// The last gang of a row may reach past the block.
static LLVMValueRef lanes_present(Gang *gang) {
    Codegen *codegen = gang->codegen;
    if (gang->schedule->strides.spans_rows) return rows_lanes_present(gang);
    uint32_t fixed = gang->schedule->kernel->block_size[0];
    if (fixed && fixed % gang->schedule->lanes == 0) return LLVMConstAllOnes(gang->vectors[IR_I1]);
    LLVMValueRef left = LLVMBuildSub(codegen->builder, lower_launch(codegen, IR_BLOCK_DIM, 0),
                                     lower_launch(codegen, IR_THREAD_IDX, 0), "");
    return LLVMBuildICmp(codegen->builder, LLVMIntULT, lanes_count(gang, IR_I32, 1), lanes_splat(gang, left),
                         "");
}

void gang_lower(Codegen *codegen, const GangSchedule *schedule) {
    const IrFunction *kernel = schedule->kernel;
    Gang gang = {.codegen = codegen,
                 .schedule = schedule,
                 .values = arena_array(codegen->arena, GangValue, kernel->value_count),
                 .masks = arena_array(codegen->arena, LLVMValueRef, kernel->blocks.count)};
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (ir_type_bits(type)) gang.vectors[type] = LLVMVectorType(codegen->types[type], schedule->lanes);
    ir_each_block (block, kernel) {
        gang.masks[block->id] = LLVMBuildAlloca(codegen->output->prologue, gang.vectors[IR_I1], "");
        emit_store(codegen, gang.masks[block->id],
                   block->id ? LLVMConstNull(gang.vectors[IR_I1]) : lanes_present(&gang), 0);
    }
    ir_each_block (block, kernel) block_lower(&gang, block);
}
