// Rewrites `blockIdx * blockDim + threadIdx` as globalIdx, and `blockDim * gridDim` as globalDim, before the
// block is known. A kernel that is left with no other launch value of an axis cannot tell how its threads are
// grouped along it, so one variant serves every block.
//
// A symbolic variant has fewer than 2^30 threads along each axis, so none of this wraps in 32 bits or more.
#include "ir/passes/pass.h"

static const IrValue *unresized(const IrValue *value) {
    while (ir_is(value, OP_RESIZE) && ir_type_bits(value->type) >= 32) value = value->operands[0];
    return value;
}

static bool is_launch(const IrValue *value, IrLaunchKind kind, uint32_t axis) {
    value = unresized(value);
    return value->op == IR_LAUNCH && value->as.launch.kind == kind && value->as.launch.axis == axis;
}

static bool is_times_block(const IrValue *value, IrLaunchKind kind, uint32_t axis) {
    value = unresized(value);
    for (int side = 0; side < 2 && value->op == IR_MUL; side++)
        if (is_launch(value->operands[side], kind, axis) &&
            is_launch(value->operands[!side], IR_BLOCK_DIM, axis))
            return true;
    return false;
}

static bool are_index_parts(const IrValue *a, const IrValue *b, uint32_t axis) {
    return (is_times_block(a, IR_BLOCK_IDX, axis) && is_launch(b, IR_THREAD_IDX, axis)) ||
           (is_times_block(b, IR_BLOCK_IDX, axis) && is_launch(a, IR_THREAD_IDX, axis));
}

static IrValue *fused_find(IrBuilder *builder, IrValue *value, uint32_t axis) {
    IrValue **operands = value->operands, *index = ir_launch(builder->function, IR_GLOBAL_IDX, axis);
    if (value->op == IR_MUL && is_times_block(value, IR_GRID_DIM, axis))
        return ir_resize(builder, ir_launch(builder->function, IR_GLOBAL_DIM, axis), value->type, true);
    if (value->op != IR_ADD) return NULL;
    if (are_index_parts(operands[0], operands[1], axis)) return ir_resize(builder, index, value->type, true);
    // A third term may lie between the two parts.
    for (int outer = 0; outer < 2; outer++)
        for (int inner = 0; inner < 2 && operands[outer]->op == IR_ADD; inner++)
            if (are_index_parts(operands[outer]->operands[inner], operands[!outer], axis))
                return ir_binary(builder, IR_ADD, ir_resize(builder, index, value->type, true),
                                 operands[outer]->operands[!inner]);
    return NULL;
}

bool pass_fuse_indices(Pass *pass) {
    bool changed = false;
    ir_each_instruction (value, pass->function) {
        IrBuilder builder = ir_builder_before(pass->function, value);
        IrValue *fused = NULL;
        for (uint32_t axis = 0; axis < 3 && !fused; axis++) fused = fused_find(&builder, value, axis);
        if (fused) ir_replace(value, fused);
        changed |= fused != NULL;
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}
