#include "ir/analysis/ranges.h"

#include "ir/edit.h"

// The largest sizes that the runtime launches, on any device.
static const Wide block_limit = 1024, grid_limit = INT32_MAX, extent_limit = (Wide)1 << 48;

static Interval size_interval(uint32_t fixed, Wide limit) {
    return fixed ? (Interval){fixed, fixed} : (Interval){1, limit};
}

static Interval launch_interval(const Ranges *ranges, IrLaunchKind kind, uint32_t axis) {
    Interval block = size_interval(ranges->function->block_size[axis], block_limit);
    Interval grid = size_interval(ranges->function->grid_size[axis], grid_limit);
    Interval threads = interval_multiply(block, grid);
    // Along a hidden axis, the launch's block may be smaller than the function's.
    if (ranges->function->is_symbolic && grid.low < grid.high) threads.low = 1;
    if (ranges->function->is_symbolic ||
        (ranges->function->kernel >= 0 && ir_kernel_of(ranges->function)->assumes_small))
        threads.high = wide_min(threads.high, small_interval.high);
    Interval global = ranges->box ? ranges->box->axes[axis] : (Interval){0, threads.high - 1};
    switch (kind) {
    case IR_THREAD_IDX: return (Interval){0, block.high - 1};
    case IR_BLOCK_IDX:
        return (Interval){global.low / block.high, wide_min(global.high / block.low, grid.high - 1)};
    case IR_BLOCK_DIM: return block;
    case IR_GRID_DIM: return grid;
    case IR_GLOBAL_IDX: return global;
    default: return threads;
    }
}

static Range *range_new(const Ranges *ranges, IrValue *value) {
    Range *range = arena_new(ranges->arena, Range);
    range->interval = interval_of_type(ir_type_is_integer(value->type) ? value->type : IR_I1);
    range->form = (Linear){.count = 1, .terms = {{value, 1}}};
    if (value->id < ranges->count) ranges->values[value->id] = range;
    return range;
}

static void constant_normalize(Range *range) {
    if (range->interval.low == range->interval.high)
        range->form = (Linear){.constant = (int64_t)range->interval.low};
}

// Tightens each part of a range by what the others say.
static void range_normalize(const Ranges *ranges, Range *range) {
    constant_normalize(range);
    unsigned zeros = form_zeros(ranges, &range->form);
    unsigned constant_zeros =
        range->form.constant ? (unsigned)__builtin_ctzll((uint64_t)range->form.constant) : 64;
    if (constant_zeros < zeros) zeros = constant_zeros;
    if (zeros > range->zeros) range->zeros = zeros;
    if (range->zeros && range->zeros < 32) {
        Wide unit = (Wide)1 << range->zeros;
        Interval aligned = {(range->interval.low + unit - 1) & -unit, range->interval.high & -unit};
        if (aligned.low <= aligned.high) range->interval = aligned;
    }
    constant_normalize(range);
}

static void launch_describe(const Ranges *ranges, IrValue *value, Range *range) {
    IrLaunchKind kind = value->as.launch.kind;
    range->interval = launch_interval(ranges, kind, value->as.launch.axis);
    if (kind != IR_THREAD_IDX && kind != IR_BLOCK_IDX && kind != IR_GLOBAL_IDX) return;
    IrLaunchKind size_kind = kind == IR_THREAD_IDX  ? IR_BLOCK_DIM
                             : kind == IR_BLOCK_IDX ? IR_GRID_DIM
                                                    : IR_GLOBAL_DIM;
    IrValue *size = ir_launch(ranges->function, size_kind, value->as.launch.axis);
    if (value->id < ranges->count) range->own = assume_gap(ranges, value, size, 1, NULL);
}

static void parameter_describe(const IrFunction *function, const IrValue *parameter, Range *range) {
    if (function->kernel < 0 || parameter->as.parameter.index >= ir_kernel_of(function)->slots.count) return;
    const ImageSlot *slot = &ir_kernel_of(function)->slots.items[parameter->as.parameter.index];
    if (parameter->as.parameter.alignment)
        range->zeros = (unsigned)__builtin_ctz(parameter->as.parameter.alignment);
    if (slot->most)
        range->interval = (Interval){slot->least, slot->most};
    else if (slot->kind == IMAGE_SLOT_EXTENT)
        range->interval = (Interval){0, extent_limit};
}

const Range *range_of(const Ranges *ranges, IrValue *value) {
    if (value->id < ranges->count && ranges->values[value->id]) return ranges->values[value->id];
    Range *range = range_new(ranges, value);
    if (!ir_type_is_integer(value->type)) return range;
    if (ir_is_constant(value)) range->interval = (Interval){value->as.bits, value->as.bits};
    if (value->op == IR_LAUNCH) launch_describe(ranges, value, range);
    if (value->op == IR_PARAMETER) parameter_describe(ranges->function, value, range);
    if (range->interval.low == range->interval.high) range_normalize(ranges, range);
    return range;
}

static const Fact *edge_context(const Ranges *ranges, const IrBlock *from, const IrBlock *to) {
    const Fact *context = ranges->at_end[from->id];
    if (!from->successors[1]) return context;
    return assume_condition(ranges, from->last->operands[0], from->successors[0] == to, context);
}

// A counter that moves toward its bound. `direction` is 1 if it rises and -1 if it falls, and it passes the
// loop's test while `direction * (bound - phi)` is at least `gap`.
typedef struct Induction {
    Counter counter;
    int direction, gap;
    Interval start, bound, stride; // the stride is positive
} Induction;

// Returns false unless the counter surely moves toward the bound, and stops before it wraps.
static bool induction_find(const Ranges *ranges, const Loop *loop, Induction *induction) {
    Counter counter = loop_counter(ranges->function, &ranges->loops, loop);
    if (!counter.phi || counter.op == IR_EQ) return false;
    const Fact *context = ranges->at_end[loop->preheader->id];
    Interval step = interval_at(ranges, counter.step, context), all = interval_of_type(counter.phi->type);
    int direction = step.low > 0 ? 1 : -1;
    *induction = (Induction){counter,
                             direction,
                             counter.op != IR_SLE && counter.op != IR_ULE,
                             interval_at(ranges, counter.start, context),
                             interval_at(ranges, counter.bound, context),
                             interval_multiply(step, (Interval){direction, direction})};
    if (induction->stride.low <= 0) return false;
    if (counter.op == IR_NE)
        return induction->stride.high == 1 &&
               (direction > 0 ? prove_gap(ranges, counter.start, counter.bound, 0, context)
                              : prove_gap(ranges, counter.bound, counter.start, 0, context));
    if (counter.is_reversed != (direction < 0)) return false;
    if (ir_op_is(counter.op, OP_UNSIGNED)) all.low = 0;
    if (induction->start.low < all.low || induction->bound.low < all.low) return false;
    return direction > 0 ? induction->bound.high - induction->gap + induction->stride.high <= all.high
                         : induction->bound.low + induction->gap - induction->stride.high >= all.low;
}

Interval ranges_trip_count(const Ranges *ranges, const Loop *loop) {
    Induction induction;
    if (!induction_find(ranges, loop, &induction)) return (Interval){-1, -1};
    Interval rise = {induction.bound.low - induction.start.high, induction.bound.high - induction.start.low};
    Linear form;
    if (linear_combine(&form, &range_of(ranges, induction.counter.bound)->form, 1,
                       &range_of(ranges, induction.counter.start)->form, -1))
        rise = interval_meet(rise, form_interval(ranges, &form, ranges->at_end[loop->preheader->id]));
    Interval distance = induction.direction > 0 ? rise : (Interval){-rise.high, -rise.low};
    return (Interval){wide_max(0, wide_floor(distance.low - induction.gap, induction.stride.high) + 1),
                      wide_max(0, wide_floor(distance.high - induction.gap, induction.stride.low) + 1)};
}

uint32_t ranges_expected_trips(const Ranges *ranges, const Loop *loop) {
    enum { GUESSED_TRIPS = 16 };
    Interval trips = ranges_trip_count(ranges, loop);
    return trips.low >= 0 && trips.high <= INT32_MAX / 2 ? (uint32_t)trips.high : GUESSED_TRIPS;
}

static void counter_describe(const Ranges *ranges, const Induction *induction, Range *range) {
    const Counter *counter = &induction->counter;
    Wide overshoot = induction->stride.high - induction->gap;
    range->never_wraps = true;
    if (induction->direction > 0) {
        range->interval = (Interval){induction->start.low,
                                     wide_max(induction->start.high, induction->bound.high + overshoot)};
        range->own = assume_gap(ranges, counter->start, counter->phi, 0, NULL);
    } else {
        range->interval = (Interval){wide_min(induction->start.low, induction->bound.low - overshoot),
                                     induction->start.high};
        range->own = assume_gap(ranges, counter->phi, counter->start, 0, NULL);
    }
    if (counter->op == IR_NE)
        range->own = induction->direction > 0
                         ? assume_gap(ranges, counter->phi, counter->bound, 0, range->own)
                         : assume_gap(ranges, counter->bound, counter->phi, 0, range->own);
}

// A value that is halved, or otherwise shrinks toward zero, as the stride of a reduction does.
static bool only_shrinks(const IrValue *phi, const IrValue *next) {
    if (next->op != IR_SDIV && next->op != IR_UDIV && next->op != IR_LSHR && next->op != IR_ASHR)
        return false;
    return next->operands[0] == phi && ir_is_constant(next->operands[1]) && next->operands[1]->as.bits > 0;
}

static void carried_describe(const Ranges *ranges, const Loop *loop, IrValue *phi, Range *range) {
    IrValue *start = *ir_incoming(phi, loop->preheader);
    IrValue *step = loop_step_of(ranges->function, &ranges->loops, loop, phi);
    Interval first = interval_at(ranges, start, ranges->at_end[loop->preheader->id]);
    if (first.low >= 0 && only_shrinks(phi, *ir_incoming(phi, loop->latch))) {
        range->interval = (Interval){0, first.high};
        range->own = assume_gap(ranges, phi, start, 0, NULL);
    }
    if (!step) return;
    range->zeros = (unsigned)wide_min(range_of(ranges, start)->zeros, range_of(ranges, step)->zeros);
    Induction induction;
    if (!induction_find(ranges, loop, &induction)) return;
    if (induction.counter.phi == phi) {
        counter_describe(ranges, &induction, range);
        return;
    }
    Wide trips = wide_min(ranges_trip_count(ranges, loop).high, INT64_MAX);
    Interval moved = interval_multiply(range_of(ranges, step)->interval, (Interval){0, trips});
    Interval reach = {first.low + moved.low, first.high + moved.high};
    if (trips < INT64_MAX && interval_fits(reach, phi->type)) range->interval = reach;
}

static void phi_describe(const Ranges *ranges, IrValue *phi, Range *range) {
    const IrBlock *block = phi->block;
    const Loop *loop = loop_around(&ranges->loops, block);
    if (loop && loop->header == block) {
        carried_describe(ranges, loop, phi, range);
        return;
    }
    Interval all = {range->interval.high, range->interval.low};
    unsigned zeros = 64;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const IrBlock *from = block->predecessors.items[i];
        if (from->id >= block->id) return;
        all = interval_join(all, interval_at(ranges, phi->operands[i], ranges->at_end[from->id]));
        zeros = (unsigned)wide_min(zeros, range_of(ranges, phi->operands[i])->zeros);
    }
    range->interval = all;
    range->zeros = zeros;
}

// Returns what holds after the instruction.
static const Fact *instruction_describe(const Ranges *ranges, IrValue *value, const Fact *context) {
    Range *range = range_new(ranges, value);
    IrValue **operands = value->operands;
    range->context = context;
    if (value->op == IR_ASSERT) return assume_condition(ranges, operands[0], true, context);
    if (value->op == IR_CHECK) {
        if (!prove_gap(ranges, NULL, operands[0], 0, context) ||
            !prove_gap(ranges, operands[0], operands[1], 1, context))
            return assume_comparison(ranges, IR_ULT, operands[0], operands[1], context);
        range->interval = (Interval){-1, -1};
    }
    if (!ir_type_is_integer(value->type)) return context;
    (value->op == IR_PHI ? phi_describe : range_transfer)(ranges, value, range);
    if (range->interval.low > range->interval.high) range->interval = interval_of_type(value->type);
    range_normalize(ranges, range);
    return context;
}

Ranges ranges_find(Arena *arena, IrFunction *function, const Box *box) {
    Ranges ranges = {.arena = arena, .function = function, .box = box, .loops = loops_find(arena, function)};
    ranges.count = function->value_count + 64; // with room for the launch values that facts name
    ranges.values = arena_array(arena, Range *, ranges.count);
    if (function->is_symbolic) ranges.products = arena_new(arena, Map);
    ranges.at_end = arena_array(arena, const Fact *, function->blocks.count);
    ir_each_block (block, function) {
        const IrBlock *parent = ranges.loops.dominators.parent[block->id];
        const Fact *context = !parent                          ? NULL
                              : block->predecessors.count == 1 ? edge_context(&ranges, parent, block)
                                                               : ranges.at_end[parent->id];
        ir_each (value, block) context = instruction_describe(&ranges, value, context);
        ranges.at_end[block->id] = context;
    }
    return ranges;
}
