// Dispatcher for a kernel with barriers or shared memory. A hardware block is the logical one divided by the
// tile, and may run several logical blocks along x in turn.
//
// It needs a tile that divides the block, and an interior of whole blocks. Each logical thread is then one
// lane of one hardware thread, and shares memory and barriers with the same others as before. A whole block
// takes the interior's body or the general one, so its threads meet at the same copy of each barrier. Blocks
// are unordered, so they may run in turn; a barrier keeps the next from reusing shared memory too early.
#include "ir/edit.h"
#include "ir/passes/symbolic/domain.h"
#include "ir/variant/slabs.h"

static Tile tile_make(Dispatcher *dispatch, IrValue *const block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    const ImagePlan *plan = dispatch->plan;
    Tile tile = dispatch_tile(dispatch, plan->tile[0], plan->tile[1]);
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
            IrValue *start =
                dispatch_index(dispatch, IR_MUL, ir_resize(builder, lane->block[axis], IR_I64, false),
                               ir_constant(kernel, IR_I64, logical));
            lane->global[axis] = dispatch_index(dispatch, IR_ADD, start,
                                                ir_resize(builder, lane->thread[axis], IR_I64, false));
        }
    }
    return tile;
}

static IrValue *block_is_interior(Dispatcher *dispatch, IrValue *const blocks[3]) {
    IrBuilder *builder = &dispatch->builder;
    if (dispatch->layout == TILING_OF_BLOCKS_BORDERS_FIRST)
        return ir_binary(builder, IR_SLE, dispatch_number(dispatch, 0, TILING_BORDER_BLOCKS),
                         ir_resize(builder, blocks[0], IR_I64, false));
    IrValue *inside = ir_constant(builder->function, IR_I1, true);
    for (int axis = 0; axis < 3; axis++) {
        IrValue *block = ir_resize(builder, blocks[axis], IR_I64, false);
        inside = ir_binary(builder, IR_AND, inside,
                           ir_binary(builder, IR_SLE, dispatch_number(dispatch, axis, TILING_FIRST), block));
        inside = ir_binary(builder, IR_AND, inside,
                           ir_binary(builder, IR_SLT, block, dispatch_number(dispatch, axis, TILING_END)));
    }
    return inside;
}

static bool may_have_borders(const Dispatcher *dispatch) {
    if (dispatch->domain) return dispatch->domain->image.borders.count;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t *numbers = dispatch->tiling.numbers[axis];
        if (numbers[TILING_END] - numbers[TILING_FIRST] < numbers[TILING_GRID]) return true;
    }
    return false;
}

// In a grid that has the borders' blocks first, the logical block of this hardware one.
static void block_locate(Dispatcher *dispatch, bool is_border, IrValue *block[3]) {
    IrBuilder *builder = &dispatch->builder;
    Cells cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.whole[axis] = dispatch_number(dispatch, axis, TILING_GRID);
        cells.low[axis] = dispatch_number(dispatch, axis, TILING_FIRST);
        cells.covered[axis] = dispatch_number(dispatch, axis, TILING_BLOCKS);
    }
    IrValue *number = ir_resize(builder, ir_launch(builder->function, IR_BLOCK_IDX, 0), IR_I64, false);
    if (is_border) {
        border_cell_find(dispatch, &cells, number, block, NULL);
    } else {
        number = ir_binary(builder, IR_SUB, number, dispatch_number(dispatch, 0, TILING_BORDER_BLOCKS));
        coordinates_find(dispatch, number, cells.covered, block);
        for (int axis = 0; axis < 3; axis++)
            block[axis] = dispatch_index(dispatch, IR_ADD, block[axis], cells.low[axis]);
    }
    for (int axis = 0; axis < 3; axis++) block[axis] = ir_resize(builder, block[axis], IR_I32, true);
}

static bool body_emit(Dispatcher *dispatch, bool is_border, IrValue *const block[3], IrBlock *end) {
    IrValue *own[3] = {block[0], block[1], block[2]};
    if (dispatch->layout == TILING_OF_BLOCKS_BORDERS_FIRST) block_locate(dispatch, is_border, own);
    Tile tile = tile_make(dispatch, own);
    if (!coarsen(dispatch->scratch, &dispatch->builder, is_border ? dispatch->general : dispatch->interior,
                 &tile))
        return false;
    ir_jump(&dispatch->builder, end);
    return true;
}

// Few blocks run the general body, and it may be copied for each lane, so it must be quick to compile. But
// the lanes run its short loops in turn, and one such block must not outlast all the interior's.
static void border_loops_hint(Dispatcher *dispatch) {
    enum { SHORT_BODY = 32, COPIES = 4 };
    Loops loops = loops_find(dispatch->scratch, dispatch->general);
    vec_each (at, &loops.all) {
        const Loop *loop = *at;
        bool is_unrolled = dispatch->layout == TILING_OF_BLOCKS_BORDERS_FIRST && loop->height == 1 &&
                           loop->parent && loop->size <= SHORT_BODY && !(loop->effects & IR_BARRIER) &&
                           loop->header->unroll != IR_UNROLL_NEVER;
        loop->header->unroll = is_unrolled ? COPIES : IR_UNROLL_NEVER;
    }
}

static bool block_emit(Dispatcher *dispatch, IrValue *const block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrBlock *end = ir_block_new(builder->function);
    if (may_have_borders(dispatch)) {
        border_loops_hint(dispatch);
        IrBlock *interior = ir_block_new(builder->function), *border = ir_block_new(builder->function);
        ir_branch(builder, block_is_interior(dispatch, block), interior, border);
        builder->block->last->flags = IR_UNIFORM;
        builder->block = border;
        if (!body_emit(dispatch, true, block, end)) return false;
        builder->block = interior;
    }
    if (!body_emit(dispatch, false, block, end)) return false;
    builder->block = end;
    return true;
}

// Runs several logical blocks in one hardware block. A GPU starts only about one block a nanosecond, and that
// can be most of a short kernel's time.
static bool blocks_emit_in_turn(Dispatcher *dispatch, IrValue *block[3]) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    uint32_t turns = dispatch->plan->blocks_in_turn;
    IrValue *count = ir_resize(builder, dispatch_number(dispatch, 0, TILING_GRID), IR_I32, true);
    IrValue *first = dispatch_index(dispatch, IR_MUL, block[0], ir_constant(kernel, IR_I32, turns));
    IrValue *end = ir_binary(builder, IR_UMIN, ir_binary_with(builder, IR_ADD, first, turns), count);
    IrLoop loop = ir_loop_begin(builder, first, end);
    block[0] = loop.counter;
    if (!block_emit(dispatch, block)) return false;
    ir_barrier(builder); // the next block reuses the shared memory
    ir_loop_end(builder, loop, ir_constant(kernel, IR_I32, 1));
    return true;
}

bool dispatch_blocks(Dispatcher *dispatch) {
    IrFunction *kernel = dispatch->builder.function;
    IrValue *block[3];
    for (uint32_t axis = 0; axis < 3; axis++) block[axis] = ir_launch(kernel, IR_BLOCK_IDX, axis);
    return dispatch->plan->blocks_in_turn > 1 ? blocks_emit_in_turn(dispatch, block)
                                              : block_emit(dispatch, block);
}
