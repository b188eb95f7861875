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

#include <assert.h>

enum { WARP = 32, BLOCKS_PER_PROCESSOR = 4 };

// Along one axis, the tile at position p of `first..end` has its lanes at `p * scale + lane * step`.
typedef struct AxisLayout {
    int64_t first, end, scale, step;
    int64_t origin, blocks; // hardware blocks start at a multiple of their size, to keep rows aligned
    uint32_t block;
} AxisLayout;

typedef struct Layout {
    AxisLayout axes[3];
    Box covered; // by the tiles
} Layout;

static AxisLayout axis_plan(Interval interior, int64_t lanes, bool spreads, Interval *covered) {
    AxisLayout along = {.scale = spreads ? 1 : lanes, .step = 1};
    along.first = (int64_t)wide_ceiling(interior.low, along.scale);
    along.end = (int64_t)wide_floor(interior.high + 1, along.scale);
    if (spreads) {
        along.step = (along.end - along.first) / lanes;
        if (along.step >= 256 * WARP) along.step -= along.step % WARP;
        along.end = along.first + along.step;
    }
    *covered = (Interval){along.first * along.scale,
                          along.first * along.scale + (along.end - along.first) * lanes - 1};
    return along;
}

// Blocks shrink to fit narrow data, and to leave no processor without work.
static void blocks_shape(const Dispatcher *dispatch, AxisLayout axes[3]) {
    const uint32_t *wanted = dispatch->plan->block, *launched = dispatch->analysis->kernel->block_size;
    uint32_t width = wanted[0] ?: launched[0], threads = width * (wanted[1] ?: launched[1] * launched[2]);
    Wide tiles = 1;
    for (int axis = 0; axis < 3; axis++) tiles *= axes[axis].end - axes[axis].first;
    while (threads > WARP && tiles < (Wide)threads * BLOCKS_PER_PROCESSOR * dispatch->analysis->processors)
        threads /= 2;
    if (width > threads) width = threads;
    while (width < threads && threads / width / 2 >= axes[1].end - axes[1].first) width *= 2;
    while (width > 1 && width / 2 >= axes[0].end - axes[0].first &&
           threads / width < axes[1].end - axes[1].first)
        width /= 2;
    for (int axis = 0; axis < 3; axis++) {
        AxisLayout *along = &axes[axis];
        along->block = axis == 0 ? width : axis == 1 ? threads / width : 1;
        along->origin = along->first - along->first % along->block;
        along->blocks = (int64_t)wide_ceiling(along->end - along->origin, along->block);
    }
}

static Layout layout_plan(const Dispatcher *dispatch) {
    const ImagePlan *plan = dispatch->plan;
    Layout layout;
    for (int axis = 0; axis < 3; axis++)
        layout.axes[axis] =
            axis_plan(dispatch->analysis->interior.box.axes[axis], axis < 2 ? plan->tile[axis] : 1,
                      plan->spreads && !axis, &layout.covered.axes[axis]);
    blocks_shape(dispatch, layout.axes);
    return layout;
}

static Lane lane_at(Dispatcher *dispatch, IrValue *const global[3]) {
    IrBuilder *builder = &dispatch->builder;
    Lane lane;
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = dispatch->analysis->kernel->block_size[axis];
        lane.global[axis] = global[axis];
        lane.block[axis] =
            ir_resize(builder, ir_binary_with(builder, IR_UDIV, global[axis], size), IR_I32, false);
        lane.thread[axis] =
            ir_resize(builder, ir_binary_with(builder, IR_UREM, global[axis], size), IR_I32, false);
    }
    return lane;
}

// Takes the lowest digit, in base `radix`, off `*number`.
static IrValue *digit_take(IrBuilder *builder, IrValue **number, int64_t radix) {
    IrValue *digit = ir_binary_with(builder, IR_UREM, *number, radix);
    *number = ir_binary_with(builder, IR_UDIV, *number, radix);
    return digit;
}

static void continue_if(IrBuilder *builder, IrValue *condition, IrBlock *otherwise) {
    IrBlock *next = ir_block_new(builder->function);
    ir_branch(builder, condition, next, otherwise);
    builder->block = next;
}

// `index` counts the lanes of the tile at `corner`, row by row.
static Lane lane_of_tile(Dispatcher *dispatch, const Layout *layout, IrValue *const corner[3],
                         IrValue *index) {
    IrBuilder *builder = &dispatch->builder;
    IrValue *across = ir_binary_with(builder, IR_MUL, digit_take(builder, &index, dispatch->plan->tile[0]),
                                     layout->axes[0].step);
    return lane_at(dispatch, (IrValue *[]){ir_binary(builder, IR_ADD, corner[0], across),
                                           ir_binary(builder, IR_ADD, corner[1], index), corner[2]});
}

static bool lane_emit(Dispatcher *dispatch, Lane lane) {
    return coarsen(dispatch->scratch, &dispatch->builder,
                   clone_function(dispatch->scratch, dispatch->general),
                   &(Tile){.size = {1, 1}, .lanes = &lane});
}

// The scalar fallback runs the lanes of a tile one after another, in a loop.
static bool fallback_emit(Dispatcher *dispatch, const Layout *layout, IrValue *const corner[3],
                          IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrBlock *header = ir_block_new(builder->function);
    header->unroll = IR_UNROLL_NEVER;
    ir_jump(builder, header);
    builder->block = header;
    IrValue *index = IR_EMIT(builder, IR_PHI, IR_I64, ir_constant(builder->function, IR_I64, 0));
    continue_if(builder,
                ir_binary_with(builder, IR_SLT, index, dispatch->plan->tile[0] * dispatch->plan->tile[1]),
                end);
    if (!lane_emit(dispatch, lane_of_tile(dispatch, layout, corner, index))) return false;
    ir_operand_add(builder->function, index, ir_binary_with(builder, IR_ADD, index, 1));
    ir_jump(builder, header);
    return true;
}

static bool interior_emit(Dispatcher *dispatch, const Layout *layout, IrValue *block, IrValue *thread,
                          IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    const ImagePlan *plan = dispatch->plan;
    IrValue *corner[3];
    Tile tile = {.size = {plan->tile[0], plan->tile[1]},
                 .lanes = arena_array(dispatch->scratch, Lane, plan->tile[0] * plan->tile[1])};
    for (int axis = 0; axis < 3; axis++) {
        const AxisLayout *along = &layout->axes[axis];
        IrValue *position =
            ir_binary_with(builder, IR_MUL, digit_take(builder, &block, along->blocks), along->block);
        position = ir_binary_with(
            builder, IR_ADD, ir_binary(builder, IR_ADD, position, digit_take(builder, &thread, along->block)),
            along->origin);
        continue_if(
            builder,
            ir_binary(builder, IR_SLE, ir_constant(builder->function, IR_I64, along->first), position), end);
        continue_if(builder, ir_binary_with(builder, IR_SLT, position, along->end), end);
        corner[axis] = ir_binary_with(builder, IR_MUL, position, along->scale);
        if (along->scale == 1 || dispatch->analysis->kernel->block_size[axis] % along->scale)
            tile.block_axes |= (Axes)(1 << axis);
    }
    for (uint32_t lane = 0; lane < tile.size[0] * tile.size[1]; lane++)
        tile.lanes[lane] =
            lane_of_tile(dispatch, layout, corner, ir_constant(builder->function, IR_I64, lane));
    if (branches_assume_uniform(dispatch->scratch, dispatch->analysis->interior.body, tile_query(&tile))) {
        IrBlock *together = builder->block;
        builder->block = tile.fallback = ir_block_new(builder->function);
        if (!fallback_emit(dispatch, layout, corner, end)) return false;
        builder->block = together;
    }
    return coarsen(dispatch->scratch, builder, dispatch->analysis->interior.body, &tile);
}

// The threads outside the covered box form one slab for each axis. Along its own axis a slab is as thick as
// the borders on both sides together, and it leaves out what the slabs of later axes hold.
static int64_t slab_length(const Dispatcher *dispatch, const Layout *layout, int slab, int axis) {
    Wide whole = box_length(&dispatch->analysis->interior.whole, axis),
         covered = box_length(&layout->covered, axis);
    return (int64_t)(axis < slab ? whole : axis == slab ? whole - covered : covered);
}

static int64_t slab_volume(const Dispatcher *dispatch, const Layout *layout, int slab) {
    return slab_length(dispatch, layout, slab, 0) * slab_length(dispatch, layout, slab, 1) *
           slab_length(dispatch, layout, slab, 2);
}

static IrValue *slab_coordinate(IrBuilder *builder, const Layout *layout, int slab, int axis,
                                IrValue *digit) {
    int64_t low = (int64_t)layout->covered.axes[axis].low;
    if (axis != slab) return ir_binary_with(builder, IR_ADD, digit, axis < slab ? 0 : low);
    IrValue *beyond = ir_binary_with(builder, IR_ADD, digit, (int64_t)box_length(&layout->covered, axis));
    return ir_select(builder, ir_binary_with(builder, IR_SLT, digit, low), digit, beyond);
}

static bool borders_emit(Dispatcher *dispatch, const Layout *layout, IrValue *number, IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    IrBlock *found = ir_block_new(builder->function);
    IrValue *global[3];
    for (int axis = 0; axis < 3; axis++) global[axis] = ir_phi(builder->function, found, IR_I64);
    for (int slab = 0; slab < 3; slab++) {
        int64_t volume = slab_volume(dispatch, layout, slab);
        if (!volume) continue;
        IrBlock *later = ir_block_new(builder->function);
        IrValue *digits = number;
        continue_if(builder, ir_binary_with(builder, IR_SLT, number, volume), later);
        for (int axis = 0; axis < 3; axis++)
            ir_operand_add(
                builder->function, global[axis],
                slab_coordinate(builder, layout, slab, axis,
                                digit_take(builder, &digits, slab_length(dispatch, layout, slab, axis))));
        ir_jump(builder, found);
        builder->block = later;
        number = ir_binary_with(builder, IR_SUB, number, volume);
    }
    ir_jump(builder, end);
    builder->block = found;
    return lane_emit(dispatch, lane_at(dispatch, global));
}

bool dispatch_threads(Dispatcher *dispatch) {
    IrBuilder *builder = &dispatch->builder;
    IrFunction *kernel = builder->function;
    assert(!dispatch->analysis->legality.obstacle && !dispatch->analysis->legality.needs_blocks);
    Layout layout = layout_plan(dispatch);
    uint32_t threads = layout.axes[0].block * layout.axes[1].block;
    Wide border_blocks =
        wide_ceiling(box_volume(&dispatch->analysis->interior.whole) - box_volume(&layout.covered), threads);
    Wide blocks = border_blocks + (Wide)layout.axes[0].blocks * layout.axes[1].blocks * layout.axes[2].blocks;
    if (blocks > INT32_MAX || box_volume(&layout.covered) <= 0) return false;
    for (int axis = 0; axis < 3; axis++) {
        kernel->block_size[axis] = axis ? 1 : threads;
        kernel->grid_size[axis] = axis ? 1 : (uint32_t)blocks;
    }
    IrValue *block = ir_resize(builder, ir_launch(kernel, IR_BLOCK_IDX, 0), IR_I64, false);
    IrValue *thread = ir_resize(builder, ir_launch(kernel, IR_THREAD_IDX, 0), IR_I64, false);
    IrBlock *end = ir_block_new(kernel);
    if (border_blocks) {
        IrBlock *interior = ir_block_new(kernel);
        continue_if(builder, ir_binary_with(builder, IR_SLT, block, (int64_t)border_blocks), interior);
        if (!borders_emit(dispatch, &layout,
                          ir_binary(builder, IR_ADD, ir_binary_with(builder, IR_MUL, block, threads), thread),
                          end))
            return false;
        ir_jump(builder, end);
        builder->block = interior;
    }
    if (!interior_emit(dispatch, &layout, ir_binary_with(builder, IR_SUB, block, (int64_t)border_blocks),
                       thread, end))
        return false;
    ir_jump(builder, end);
    builder->block = end;
    return true;
}
