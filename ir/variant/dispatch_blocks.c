#include "ir/variant/dispatch.h"

static Tile tile_make(Dispatch *dispatch) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    const Plan *plan = dispatch->plan;
    Tile tile = {.size = {plan->tile[0], plan->tile[1]},
                 .lanes = arena_array(dispatch->scratch, Lane, plan->tile[0] * plan->tile[1])};
    for (uint32_t i = 0; i < tile.size[0] * tile.size[1]; i++) {
        Lane *lane = &tile.lanes[i];
        const uint32_t offsets[] = {i % tile.size[0], i / tile.size[0], 0};
        for (uint32_t axis = 0; axis < 3; axis++) {
            int64_t logical = kernel->logical_block_size[axis], hardware = kernel->block_size[axis];
            bool spreads = plan->spreads && !axis;
            IrValue *first = ir_binary_with(builder, IR_MUL, ir_launch(kernel, IR_THREAD_IDX, axis),
                                            spreads ? 1 : logical / hardware);
            lane->thread[axis] =
                ir_binary_with(builder, IR_ADD, first, offsets[axis] * (spreads ? hardware : 1));
            lane->block[axis] = ir_launch(kernel, IR_BLOCK_IDX, axis);
            IrValue *start = ir_binary_with(builder, IR_MUL,
                                            ir_resize(builder, lane->block[axis], IR_I64, false), logical);
            lane->global[axis] =
                ir_binary(builder, IR_ADD, start, ir_resize(builder, lane->thread[axis], IR_I64, false));
        }
    }
    return tile;
}

static IrValue *block_is_interior(Dispatch *dispatch) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    IrValue *inside = ir_constant(kernel, IR_I1, true);
    for (uint32_t axis = 0; axis < 3; axis++) {
        Interval span = dispatch->survey->interior.axes[axis];
        IrValue *block = ir_launch(kernel, IR_BLOCK_IDX, axis);
        IrValue *first = ir_constant(kernel, IR_I32, (int64_t)(span.low / kernel->logical_block_size[axis]));
        inside = ir_binary(builder, IR_AND, inside, ir_binary(builder, IR_SLE, first, block));
        inside = ir_binary(
            builder, IR_AND, inside,
            ir_binary_with(builder, IR_SLE, block, (int64_t)(span.high / kernel->logical_block_size[axis])));
    }
    return inside;
}

bool dispatch_blocks(Dispatch *dispatch) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    for (int axis = 0; axis < 2; axis++) kernel->block_size[axis] /= dispatch->plan->tile[axis];
    Tile tile = tile_make(dispatch);
    if (box_volume(&dispatch->survey->interior) == box_volume(&dispatch->survey->whole))
        return coarsen(dispatch->scratch, builder, dispatch->interior, &tile);
    IrBlock *sides[] = {ir_block_new(kernel), ir_block_new(kernel)}, *end = ir_block_new(kernel);
    ir_branch(builder, block_is_interior(dispatch), sides[0], sides[1]);
    builder->block->last->flags = IR_UNIFORM;
    for (int side = 0; side < 2; side++) {
        builder->block = sides[side];
        if (!coarsen(dispatch->scratch, builder, side ? dispatch->general : dispatch->interior, &tile))
            return false;
        ir_jump(builder, end);
    }
    builder->block = end;
    return true;
}
