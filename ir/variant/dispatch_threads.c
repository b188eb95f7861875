// Dispatcher for a kernel whose threads do not cooperate within a block. The hardware grid has one dimension.
// In its first blocks each thread runs one logical thread of the borders, and in the rest a tile of the
// interior.
//
// It needs a kernel with no barrier, shared memory or atomic of block scope. Its threads are then
// independent, and may be grouped in any way as long as each runs once, with its own indices. The tiles cover
// a box within the interior without overlap, so the interior's body is right for them; the rest of the launch
// is cut into slabs (slabs.h), which run the general body.
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/variant/slabs.h"
#include "ir/variant/uniform_branches.h"

static IrValue *constant(const Dispatcher *dispatch, int64_t number) {
    return ir_constant(dispatch->builder.function, IR_I64, number);
}

static IrValue *hardware_value(Dispatcher *dispatch, IrLaunchKind kind, int axis) {
    return ir_resize(&dispatch->builder, ir_launch(dispatch->builder.function, kind, (uint32_t)axis), IR_I64,
                     false);
}

static Lane lane_at(Dispatcher *dispatch, IrValue *const global[3]) {
    IrBuilder *builder = &dispatch->builder;
    Lane lane;
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = dispatch->general->block_size[axis];
        lane.global[axis] = global[axis];
        lane.block[axis] =
            ir_resize(builder, ir_binary_with(builder, IR_UDIV, global[axis], size), IR_I32, false);
        lane.thread[axis] =
            ir_resize(builder, ir_binary_with(builder, IR_UREM, global[axis], size), IR_I32, false);
    }
    return lane;
}

// `index` counts the lanes of the tile at `corner`, row by row.
static Lane lane_of_tile(Dispatcher *dispatch, IrValue *const corner[3], IrValue *index) {
    IrValue *across = ir_binary_with(&dispatch->builder, IR_UREM, index, dispatch->plan->tile[0]),
            *down = ir_binary_with(&dispatch->builder, IR_UDIV, index, dispatch->plan->tile[0]);
    if (dispatch->plan->spreads)
        across = dispatch_index(dispatch, IR_MUL, across, dispatch_number(dispatch, 0, TILING_STEP));
    return lane_at(dispatch, (IrValue *[]){dispatch_index(dispatch, IR_ADD, corner[0], across),
                                           dispatch_index(dispatch, IR_ADD, corner[1], down), corner[2]});
}

static bool lane_emit(Dispatcher *dispatch, Lane lane) {
    Tile tile = dispatch_tile(dispatch, 1, 1);
    tile.lanes[0] = lane;
    return coarsen(dispatch->scratch, &dispatch->builder,
                   clone_function(dispatch->scratch, dispatch->general), &tile);
}

// The scalar fallback runs the lanes of a tile one after another, in a loop.
static bool fallback_emit(Dispatcher *dispatch, IrValue *const corner[3], IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrLoop loop = ir_loop_begin(builder, constant(dispatch, 0),
                                constant(dispatch, dispatch->plan->tile[0] * dispatch->plan->tile[1]));
    if (!lane_emit(dispatch, lane_of_tile(dispatch, corner, loop.counter))) return false;
    ir_loop_end(builder, loop, constant(dispatch, 1));
    ir_jump(builder, end);
    return true;
}

// The first thread of this hardware thread's tile. One that has no tile goes to `end`.
static IrValue *corner_find(Dispatcher *dispatch, int axis, IrValue *block, IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *position = block;
    // A block has one row unless the tiles have more, but it may be wider than a single column.
    if (axis == 0 || (axis == 1 && !dispatch_is_single(dispatch, axis)))
        position = dispatch_index(
            dispatch, IR_ADD,
            dispatch_index(dispatch, IR_MUL, block, hardware_value(dispatch, IR_BLOCK_DIM, axis)),
            hardware_value(dispatch, IR_THREAD_IDX, axis));
    ir_continue_if(&dispatch->builder,
                   ir_binary(builder, IR_SLE, dispatch_number(dispatch, axis, TILING_FIRST), position), end);
    ir_continue_if(&dispatch->builder,
                   ir_binary(builder, IR_SLT, position, dispatch_number(dispatch, axis, TILING_END)), end);
    return dispatch_index(dispatch, IR_MUL, position, constant(dispatch, tiling_scale(dispatch->plan, axis)));
}

static bool interior_emit(Dispatcher *dispatch, IrValue *block, IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    Tile tile = dispatch_tile(dispatch, dispatch->plan->tile[0], dispatch->plan->tile[1]);
    IrValue *counts[3], *corner[3];
    for (int axis = 0; axis < 3; axis++) counts[axis] = dispatch_number(dispatch, axis, TILING_BLOCKS);
    coordinates_find(dispatch, block, counts, corner);
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = corner_find(dispatch, axis, corner[axis], end);
        int64_t scale = tiling_scale(dispatch->plan, axis);
        if (scale == 1 || dispatch->general->block_size[axis] % scale) tile.block_axes |= (Axes)(1 << axis);
    }
    for (uint32_t lane = 0; lane < tile.size[0] * tile.size[1]; lane++)
        tile.lanes[lane] = lane_of_tile(dispatch, corner, constant(dispatch, lane));
    if (branches_assume_uniform(dispatch->scratch, dispatch->interior, tile_query(&tile))) {
        IrBlock *together = builder->block;
        builder->block = tile.fallback = ir_block_new(builder->function);
        if (!fallback_emit(dispatch, corner, end)) return false;
        builder->block = together;
    }
    return coarsen(dispatch->scratch, builder, dispatch->interior, &tile);
}

static Cells cells_find(Dispatcher *dispatch) {
    Cells cells;
    for (int axis = 0; axis < 3; axis++) {
        IrValue *first = dispatch_number(dispatch, axis, TILING_FIRST);
        IrValue *positions =
            ir_binary(&dispatch->builder, IR_SUB, dispatch_number(dispatch, axis, TILING_END), first);
        positions = ir_binary_with(&dispatch->builder, IR_SMAX, positions, 1); // for the range analysis
        cells.whole[axis] = dispatch_number(dispatch, axis, TILING_THREADS);
        cells.low[axis] =
            dispatch_index(dispatch, IR_MUL, first, constant(dispatch, tiling_scale(dispatch->plan, axis)));
        cells.covered[axis] = dispatch_index(dispatch, IR_MUL, positions,
                                             constant(dispatch, tiling_lanes(dispatch->plan, axis)));
    }
    return cells;
}

static bool borders_emit(Dispatcher *dispatch, IrValue *block, IrBlock *end) {
    IrValue *number = block, *global[3];
    for (int axis = 1; axis >= 0; axis--)
        number = dispatch_index(
            dispatch, IR_ADD,
            dispatch_index(dispatch, IR_MUL, number, hardware_value(dispatch, IR_BLOCK_DIM, axis)),
            hardware_value(dispatch, IR_THREAD_IDX, axis));
    Cells cells = cells_find(dispatch);
    border_cell_find(dispatch, &cells, number, global, end);
    return lane_emit(dispatch, lane_at(dispatch, global));
}

static bool may_have_borders(const Dispatcher *dispatch) {
    bool may = dispatch->tiling.numbers[0][TILING_BORDER_BLOCKS];
    for (int axis = 0; axis < 3; axis++) may |= !dispatch_is_fixed(dispatch, axis);
    return may;
}

static bool block_emit(Dispatcher *dispatch, IrValue *block) {
    IrBuilder *builder = &dispatch->builder;
    IrBlock *end = ir_block_new(builder->function);
    if (may_have_borders(dispatch)) {
        IrValue *border_blocks = dispatch_number(dispatch, 0, TILING_BORDER_BLOCKS);
        IrBlock *interior = ir_block_new(builder->function);
        ir_continue_if(&dispatch->builder, ir_binary(builder, IR_SLT, block, border_blocks), interior);
        if (!borders_emit(dispatch, block, end)) return false;
        ir_jump(builder, end);
        builder->block = interior;
        block = ir_binary(builder, IR_SUB, block, border_blocks);
    }
    if (!interior_emit(dispatch, block, end)) return false;
    ir_jump(builder, end);
    builder->block = end;
    return true;
}

// As in tiling_thread_blocks.
static IrValue *blocks_count(Dispatcher *dispatch) {
    IrValue *blocks = constant(dispatch, 1);
    for (int axis = 0; axis < 3; axis++)
        blocks = dispatch_index(dispatch, IR_MUL, blocks, dispatch_number(dispatch, axis, TILING_BLOCKS));
    return dispatch_index(dispatch, IR_ADD, dispatch_number(dispatch, 0, TILING_BORDER_BLOCKS), blocks);
}

bool dispatch_threads(Dispatcher *dispatch) {
    IrValue *block = hardware_value(dispatch, IR_BLOCK_IDX, 0);
    if (!dispatch->plan->privatize) return block_emit(dispatch, block);
    IrBuilder *builder = &dispatch->builder;
    IrValue *step = hardware_value(dispatch, IR_GRID_DIM, 0);
    IrLoop loop = ir_loop_begin(builder, block, blocks_count(dispatch));
    if (!block_emit(dispatch, loop.counter)) return false;
    ir_loop_end(builder, loop, step);
    return true;
}
