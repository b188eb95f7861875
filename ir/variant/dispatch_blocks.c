// Dispatcher for a kernel with barriers or shared memory. A hardware block is the logical one divided by the
// tile, and may run several logical blocks along x in turn.
//
// It needs a tile that divides the block, and an interior of whole blocks. Each logical thread is then one
// lane of one hardware thread, and shares memory and barriers with the same others as before. A whole block
// takes the interior's body or the general one, so its threads meet at the same copy of each barrier. Blocks
// are unordered, so they may run in turn; a barrier keeps the next from reusing shared memory too early.
#include "ir/edit.h"
#include "ir/variant/dispatch.h"

#include <assert.h>

static Tile tile_make(Dispatcher *dispatch, IrValue *const block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    const ImagePlan *plan = dispatch->plan;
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
            lane->block[axis] = block[axis];
            IrValue *start = ir_binary_with(builder, IR_MUL,
                                            ir_resize(builder, lane->block[axis], IR_I64, false), logical);
            lane->global[axis] =
                ir_binary(builder, IR_ADD, start, ir_resize(builder, lane->thread[axis], IR_I64, false));
        }
    }
    return tile;
}

static IrValue *block_is_interior(Dispatcher *dispatch, IrValue *const blocks[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    IrValue *inside = ir_constant(kernel, IR_I1, true);
    for (uint32_t axis = 0; axis < 3; axis++) {
        Interval span = dispatch->analysis->interior.box.axes[axis];
        assert(span.low % kernel->logical_block_size[axis] == 0 &&
               (span.high + 1) % kernel->logical_block_size[axis] == 0);
        IrValue *block = blocks[axis];
        IrValue *first = ir_constant(kernel, IR_I32, (int64_t)(span.low / kernel->logical_block_size[axis]));
        inside = ir_binary(builder, IR_AND, inside, ir_binary(builder, IR_SLE, first, block));
        inside = ir_binary(
            builder, IR_AND, inside,
            ir_binary_with(builder, IR_SLE, block, (int64_t)(span.high / kernel->logical_block_size[axis])));
    }
    return inside;
}

static bool block_emit(Dispatcher *dispatch, IrValue *const block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    Tile tile = tile_make(dispatch, block);
    if (box_volume(&dispatch->analysis->interior.box) == box_volume(&dispatch->analysis->interior.whole))
        return coarsen(dispatch->scratch, builder, dispatch->analysis->interior.body, &tile);
    // Few blocks run the general body, and it may be copied for each lane: it must be quick to compile.
    Loops loops = loops_find(dispatch->scratch, dispatch->general);
    vec_each (loop, &loops.all) (*loop)->header->unroll = IR_UNROLL_NEVER;
    IrBlock *sides[] = {ir_block_new(kernel), ir_block_new(kernel)}, *end = ir_block_new(kernel);
    ir_branch(builder, block_is_interior(dispatch, block), sides[0], sides[1]);
    builder->block->last->flags = IR_UNIFORM;
    for (int side = 0; side < 2; side++) {
        builder->block = sides[side];
        if (!coarsen(dispatch->scratch, builder, side ? dispatch->general : dispatch->analysis->interior.body,
                     &tile))
            return false;
        ir_jump(builder, end);
    }
    builder->block = end;
    return true;
}

// Runs several logical blocks in one hardware block. A GPU starts only about one block a nanosecond, and that
// can be most of a short kernel's time.
static bool blocks_emit_in_turn(Dispatcher *dispatch, IrValue *block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    uint32_t count = kernel->grid_size[0], turns = dispatch->plan->blocks_in_turn;
    kernel->grid_size[0] = (count + turns - 1) / turns;
    IrValue *first = ir_binary_with(builder, IR_MUL, block[0], turns);
    IrValue *end = ir_binary_with(builder, IR_UMIN, ir_binary_with(builder, IR_ADD, first, turns), count);
    IrBlock *header = ir_block_new(kernel), *body = ir_block_new(kernel), *exit = ir_block_new(kernel);
    header->unroll = IR_UNROLL_NEVER;
    ir_jump(builder, header);
    builder->block = header;
    block[0] = IR_EMIT(builder, IR_PHI, IR_I32, first);
    ir_branch(builder, ir_binary(builder, IR_SLT, block[0], end), body, exit);
    builder->block = body;
    if (!block_emit(dispatch, block)) return false;
    // The next block reuses the shared memory.
    ir_emit(builder, IR_BUILTIN, IR_VOID, 0, NULL)->as.builtin = BUILTIN_SYNC_THREADS;
    ir_operand_add(kernel, block[0], ir_binary_with(builder, IR_ADD, block[0], 1));
    ir_jump(builder, header);
    builder->block = exit;
    return true;
}

bool dispatch_blocks(Dispatcher *dispatch) {
    IrFunction *kernel = dispatch->builder.function;
    IrValue *block[3];
    for (uint32_t axis = 0; axis < 3; axis++) block[axis] = ir_launch(kernel, IR_BLOCK_IDX, axis);
    for (int axis = 0; axis < 2; axis++) {
        assert(kernel->block_size[axis] % dispatch->plan->tile[axis] == 0);
        kernel->block_size[axis] /= dispatch->plan->tile[axis];
    }
    return dispatch->plan->blocks_in_turn > 1 ? blocks_emit_in_turn(dispatch, block)
                                              : block_emit(dispatch, block);
}
