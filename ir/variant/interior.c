#include "ir/variant/interior.h"

#include "ir/analysis/spans.h"
#include "ir/clone.h"

enum { ROUNDS = 3 };

static Interval whole_blocks(Interval span, Wide size) {
    return (Interval){wide_ceiling(span.low, size), wide_floor(span.high + 1, size) - 1};
}

// The interior keeps at least half of each axis.
static Interval axis_narrow(const Interior *interior, const Ranges *ranges, uint32_t axis,
                            bool needs_blocks) {
    IrFunction *body = interior->body;
    Wide size = body->block_size[axis], half = (box_length(&interior->whole, (int)axis) + 1) / 2;
    Interval before = interior->box.axes[axis];
    Interval span = span_restrict(ranges, &body->blocks, ir_launch(body, IR_GLOBAL_IDX, axis), before, half);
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
    Interior interior = {whole, whole, clone_function(pass->scratch, pass->function)};
    Pass inner = interior_pass(pass, &interior);
    for (int round = 0; round < ROUNDS && !legality->obstacle; round++) {
        Ranges ranges = ranges_find(pass->scratch, interior.body, &interior.box);
        Box narrowed;
        for (uint32_t axis = 0; axis < 3; axis++)
            narrowed.axes[axis] = axis_narrow(&interior, &ranges, axis, legality->needs_blocks);
        if (box_volume(&narrowed) == box_volume(&interior.box)) break;
        interior.box = narrowed;
        passes_simplify_ranges(&inner);
    }
    return interior;
}
