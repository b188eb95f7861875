#include "ir/variant/interior.h"

#include "ir/analysis/spans.h"
#include "ir/clone.h"

enum { ROUNDS = 3 };

static Interval whole_blocks(Interval span, Wide size) {
    return (Interval){wide_ceiling(span.low, size), wide_floor(span.high + 1, size) - 1};
}

// A grid is rounded up to whole blocks, and a guard mostly sends the surplus threads of the last one home.
static Box busy_find(const Ranges *ranges, Box whole) {
    IrFunction *body = ranges->function;
    for (uint32_t axis = 0; axis < 3; axis++) {
        IrValue *index = ir_launch(body, IR_GLOBAL_IDX, axis);
        Wide last = whole.axes[axis].high + 1 - body->block_size[axis];
        ir_each_instruction (value, body)
            if (last < whole.axes[axis].high && value != value->block->last && ir_effects(value))
                last = wide_max(last, interval_at(ranges, index, range_of(ranges, value)->context).high);
        whole.axes[axis].high = wide_min(last, whole.axes[axis].high);
    }
    return whole;
}

// The interior keeps at least half of the busy threads along each axis.
static Interval axis_narrow(const Interior *interior, const Ranges *ranges, uint32_t axis,
                            bool needs_blocks) {
    IrFunction *body = interior->body;
    Wide size = body->block_size[axis], half = (box_length(&interior->busy, (int)axis) + 1) / 2;
    Interval before = interior->box.axes[axis];
    Interval span = span_restrict(ranges, &body->blocks, ir_launch(body, IR_GLOBAL_IDX, axis),
                                  interval_meet(before, interior->busy.axes[axis]), half);
    Interval touched = {span.low / size, span.high / size};
    Interval blocks =
        span_restrict(ranges, &body->blocks, ir_launch(body, IR_BLOCK_IDX, axis),
                      needs_blocks ? whole_blocks(span, size) : touched, wide_ceiling(half, size));
    span = interval_meet(span, (Interval){blocks.low * size, (blocks.high + 1) * size - 1});
    return span.low <= span.high ? span : before;
}

// Each round simplifies the body, which may let the next decide more comparisons, such as those on an
// unsigned `x - 1`.
Interior interior_find(const Pass *pass, const Legality *legality) {
    Box whole = box_of_launch(pass->function);
    Interior interior = {whole, whole, whole, clone_function(pass->scratch, pass->function)};
    Pass inner = interior_pass(pass, &interior);
    for (int round = 0; round < ROUNDS && !legality->obstacle; round++) {
        Ranges ranges = ranges_find(pass->scratch, interior.body, &interior.box);
        if (!round) interior.busy = busy_find(&ranges, whole);
        Box narrowed;
        for (uint32_t axis = 0; axis < 3; axis++)
            narrowed.axes[axis] = axis_narrow(&interior, &ranges, axis, legality->needs_blocks);
        if (box_volume(&narrowed) == box_volume(&interior.box)) break;
        interior.box = narrowed;
        passes_simplify_ranges(&inner);
    }
    return interior;
}
