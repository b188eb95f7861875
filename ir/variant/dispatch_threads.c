// Dispatcher for a kernel whose threads do not cooperate within a block. The hardware grid has one dimension.
// In its first blocks each thread runs one logical thread of the borders, and in the rest a tile of the
// interior.
//
// It needs a kernel with no barrier, shared memory or atomic of block scope. Its threads are then
// independent, and may be grouped in any way as long as each runs once, with its own indices. The tiles cover
// a box within the interior without overlap, so the interior's body is right for them; the rest of the launch
// is cut into slabs, which run the general body.
#include "ir/clone.h"
#include "ir/edit.h"
#include "ir/variant/dispatch.h"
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

// Takes the lowest digit, in base `radix`, off `*number`.
static IrValue *digit_take(IrBuilder *builder, IrValue **number, IrValue *radix) {
    IrValue *digit = ir_binary(builder, IR_UREM, *number, radix);
    *number = ir_binary(builder, IR_UDIV, *number, radix);
    return digit;
}

static bool axis_is_single(const Dispatcher *dispatch, int axis) {
    return dispatch_is_fixed(dispatch, axis) && dispatch->tiling.numbers[axis][TILING_THREADS] == 1;
}

// The coordinates of the `number`th cell of a box. The last that can vary needs no division.
static void coordinates_find(Dispatcher *dispatch, IrValue *number, IrValue *const lengths[3],
                             IrValue *digits[3]) {
    int last = 2;
    while (last && axis_is_single(dispatch, last)) last--;
    for (int axis = 0; axis < 3; axis++)
        digits[axis] = axis > last    ? constant(dispatch, 0)
                       : axis == last ? number
                                      : digit_take(&dispatch->builder, &number, lengths[axis]);
}

static void continue_if(IrBuilder *builder, IrValue *condition, IrBlock *otherwise) {
    IrBlock *next = ir_block_new(builder->function);
    ir_branch(builder, condition, next, otherwise);
    builder->block = next;
}

// `index` counts the lanes of the tile at `corner`, row by row.
static Lane lane_of_tile(Dispatcher *dispatch, IrValue *const corner[3], IrValue *index) {
    IrValue *across = digit_take(&dispatch->builder, &index, constant(dispatch, dispatch->plan->tile[0]));
    if (dispatch->plan->spreads)
        across = dispatch_index(dispatch, IR_MUL, across, dispatch_number(dispatch, 0, TILING_STEP));
    return lane_at(dispatch, (IrValue *[]){dispatch_index(dispatch, IR_ADD, corner[0], across),
                                           dispatch_index(dispatch, IR_ADD, corner[1], index), corner[2]});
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
    IrBlock *header = ir_block_new(builder->function);
    header->unroll = IR_UNROLL_NEVER;
    ir_jump(builder, header);
    builder->block = header;
    IrValue *index = IR_EMIT(builder, IR_PHI, IR_I64, constant(dispatch, 0));
    continue_if(builder,
                ir_binary_with(builder, IR_SLT, index, dispatch->plan->tile[0] * dispatch->plan->tile[1]),
                end);
    if (!lane_emit(dispatch, lane_of_tile(dispatch, corner, index))) return false;
    ir_operand_add(builder->function, index, ir_binary_with(builder, IR_ADD, index, 1));
    ir_jump(builder, header);
    return true;
}

// The first thread of this hardware thread's tile. One that has no tile goes to `end`.
static IrValue *corner_find(Dispatcher *dispatch, int axis, IrValue *block, IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *position = block;
    // A block has one row unless the tiles have more, but it may be wider than a single column.
    if (axis == 0 || (axis == 1 && !axis_is_single(dispatch, axis)))
        position = dispatch_index(
            dispatch, IR_ADD,
            dispatch_index(dispatch, IR_MUL, block, hardware_value(dispatch, IR_BLOCK_DIM, axis)),
            hardware_value(dispatch, IR_THREAD_IDX, axis));
    continue_if(builder, ir_binary(builder, IR_SLE, dispatch_number(dispatch, axis, TILING_FIRST), position),
                end);
    continue_if(builder, ir_binary(builder, IR_SLT, position, dispatch_number(dispatch, axis, TILING_END)),
                end);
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

// The threads outside the covered box form one slab for each axis. Along its own axis a slab is as thick as
// the borders on both sides together, and it leaves out what the slabs of later axes hold.
static IrValue *slab_length(Dispatcher *dispatch, int slab, int axis) {
    IrValue *whole = dispatch_number(dispatch, axis, TILING_THREADS),
            *covered = dispatch_number(dispatch, axis, TILING_COVERED);
    return axis < slab    ? whole
           : axis == slab ? ir_binary(&dispatch->builder, IR_SUB, whole, covered)
                          : covered;
}

static IrValue *slab_coordinate(Dispatcher *dispatch, int slab, int axis, IrValue *digit) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *low = dispatch_number(dispatch, axis, TILING_LOW);
    if (axis != slab) return axis < slab ? digit : ir_binary(builder, IR_ADD, digit, low);
    IrValue *beyond = ir_binary(builder, IR_ADD, digit, dispatch_number(dispatch, axis, TILING_COVERED));
    return ir_select(builder, ir_binary(builder, IR_SLT, digit, low), digit, beyond);
}

// Goes to `found` if the slab holds the `*number`th thread of the borders, and else takes its volume off
// that.
static void slab_emit(Dispatcher *dispatch, int slab, IrValue **number, IrValue *const global[3],
                      IrBlock *found) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *lengths[3], *digits[3], *volume = constant(dispatch, 1);
    for (int axis = 0; axis < 3; axis++)
        volume = ir_binary(builder, IR_MUL, volume, lengths[axis] = slab_length(dispatch, slab, axis));
    IrBlock *later = ir_block_new(builder->function);
    continue_if(builder, ir_binary(builder, IR_SLT, *number, volume), later);
    // The slab is not empty here. Saying so lets the divisions by its length become multiplications.
    lengths[slab] = ir_binary_with(builder, IR_SMAX, lengths[slab], 1);
    coordinates_find(dispatch, *number, lengths, digits);
    for (int axis = 0; axis < 3; axis++)
        ir_operand_add(builder->function, global[axis], slab_coordinate(dispatch, slab, axis, digits[axis]));
    ir_jump(builder, found);
    builder->block = later;
    *number = dispatch_index(dispatch, IR_SUB, *number, volume);
}

static bool borders_emit(Dispatcher *dispatch, IrValue *block, IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *number = block, *global[3];
    for (int axis = 1; axis >= 0; axis--)
        number = dispatch_index(
            dispatch, IR_ADD,
            dispatch_index(dispatch, IR_MUL, number, hardware_value(dispatch, IR_BLOCK_DIM, axis)),
            hardware_value(dispatch, IR_THREAD_IDX, axis));
    IrBlock *found = ir_block_new(builder->function);
    for (int axis = 0; axis < 3; axis++) global[axis] = ir_phi(builder->function, found, IR_I64);
    for (int slab = 0; slab < 3; slab++) {
        const int64_t *numbers = dispatch->tiling.numbers[slab];
        if (!dispatch_is_fixed(dispatch, slab) || numbers[TILING_COVERED] < numbers[TILING_THREADS])
            slab_emit(dispatch, slab, &number, global, found);
    }
    ir_jump(builder, end);
    builder->block = found;
    // This changes no index, but tells the range analysis that each lies within the launch.
    for (int axis = 0; axis < 3; axis++)
        global[axis] =
            ir_binary(builder, IR_UMIN, global[axis],
                      ir_binary_with(builder, IR_ADD, dispatch_number(dispatch, axis, TILING_THREADS), -1));
    return lane_emit(dispatch, lane_at(dispatch, global));
}

static bool may_have_borders(const Dispatcher *dispatch) {
    bool may = dispatch->tiling.numbers[0][TILING_BORDER_BLOCKS];
    for (int axis = 0; axis < 3; axis++) may |= !dispatch_is_fixed(dispatch, axis);
    return may;
}

bool dispatch_threads(Dispatcher *dispatch) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *block = hardware_value(dispatch, IR_BLOCK_IDX, 0);
    IrBlock *end = ir_block_new(builder->function);
    if (may_have_borders(dispatch)) {
        IrValue *border_blocks = dispatch_number(dispatch, 0, TILING_BORDER_BLOCKS);
        IrBlock *interior = ir_block_new(builder->function);
        continue_if(builder, ir_binary(builder, IR_SLT, block, border_blocks), interior);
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
