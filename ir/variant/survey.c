#include "ir/variant/survey.h"

#include "ir/analysis/spans.h"
#include "ir/clone.h"
#include "ir/variant/coarsen.h"
#include "ir/variant/guards.h"

enum { INTERIOR_ROUNDS = 3, GUESSED_TRIPS = 16, PARTED_RATIO = 4, WIDEST_ELEMENT = 8 };

static bool needs_blocks(const IrFunction *kernel) {
    ir_each_instruction (value, kernel) {
        if (value->op == IR_SHARED_AT || ir_effects(value) & IR_BARRIER) return true;
        if (value->op == IR_ATOMIC && value->as.atomic.scope == IR_SCOPE_BLOCK) return true;
        ir_each_operand (operand, value)
            if ((*operand)->op == IR_GLOBAL && (*operand)->as.global->space == IR_SPACE_SHARED) return true;
    }
    return false;
}

static Interval whole_blocks(Interval span, Wide size) {
    return (Interval){wide_ceiling(span.low, size), wide_floor(span.high + 1, size) - 1};
}

// The interior keeps at least half of each axis.
static Interval axis_narrow(const Survey *survey, const Ranges *ranges, uint32_t axis) {
    IrFunction *body = ranges->function;
    Wide size = body->block_size[axis], half = (box_length(&survey->whole, (int)axis) + 1) / 2;
    Interval before = survey->interior.axes[axis];
    Interval span = span_settle(ranges, &body->blocks, ir_launch(body, IR_GLOBAL_IDX, axis), before, half);
    Interval touched = {span.low / size, span.high / size};
    Interval blocks =
        span_settle(ranges, &body->blocks, ir_launch(body, IR_BLOCK_IDX, axis),
                    survey->needs_blocks ? whole_blocks(span, size) : touched, wide_ceiling(half, size));
    span = interval_meet(span, (Interval){blocks.low * size, (blocks.high + 1) * size - 1});
    return span.low <= span.high ? span : before;
}

// Each round may show comparisons that the last one hid, such as those on an unsigned `x - 1`.
static void interior_find(Pass *pass, Survey *survey) {
    for (int round = 0; round < INTERIOR_ROUNDS; round++) {
        Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
        Box narrowed;
        for (uint32_t axis = 0; axis < 3; axis++) narrowed.axes[axis] = axis_narrow(survey, &ranges, axis);
        if (box_volume(&narrowed) == box_volume(&survey->interior)) break;
        survey->interior = narrowed;
        passes_simplify_ranges(pass);
    }
}

static double block_frequency(const Ranges *ranges, const IrBlock *block) {
    double frequency = 1;
    for (const Loop *loop = loop_around(&ranges->loops, block); loop; loop = loop->parent) {
        Interval trips = ranges_trip_count(ranges, loop);
        frequency *= trips.low >= 0 && trips.high <= INT32_MAX / 2 ? (double)trips.high : GUESSED_TRIPS;
    }
    return frequency;
}

static void body_measure(Pass *pass, Survey *survey) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    survey->has_loops = ranges.loops.all.count;
    ir_each_block (block, pass->function) {
        double frequency = block_frequency(&ranges, block);
        ir_each (value, block) {
            survey->size++;
            survey->work += frequency;
            if (value->op != IR_LOAD && value->op != IR_STORE) continue;
            uint32_t size = ir_type_size(ir_access_type(value));
            if (size < survey->narrowest) survey->narrowest = size;
        }
    }
}

// Whether the lanes along an axis would do most of their work one after another.
static bool axis_is_parted(Pass *pass, int axis) {
    Pass trial = *pass;
    trial.function = clone_function(pass->scratch, pass->function);
    trial.lanes = 2;
    trial.unroll = 2;
    RUN(&trial, split_loops);
    RUN(&trial, unroll_partly); // which gives a loop a counter that the lanes share
    passes_simplify_ranges(&trial);
    UniformityQuery query = {.axes = (Axes)(1 << axis), .self_contained = true};
    Ranges ranges = ranges_find(pass->scratch, trial.function, pass->box);
    guards_mark(pass->scratch, trial.function, query);
    Uniformity uniformity = uniformity_find(pass->scratch, trial.function, query);
    double apart = 0, together = 0;
    ir_each_block (block, trial.function) {
        double frequency = block_frequency(&ranges, block);
        ir_each (value, block) *(uniformity.within[block->id] ? &apart : &together) += frequency;
    }
    return apart > PARTED_RATIO * together;
}

Survey survey_kernel(Pass *pass, uint32_t processors, IrFunction **interior) {
    IrFunction *kernel = pass->function;
    Survey survey = {.kernel = kernel,
                     .needs_blocks = needs_blocks(kernel),
                     .narrowest = WIDEST_ELEMENT,
                     .processors = processors};
    for (int axis = 0; axis < 3; axis++)
        survey.whole.axes[axis] = (Interval){0, (Wide)kernel->block_size[axis] * kernel->grid_size[axis] - 1};
    survey.interior = survey.whole;
    survey.obstacle = box_volume(&survey.whole) > (Wide)1 << 48 ? "the launch is too large"
                                                                : coarsen_obstacle(pass->scratch, kernel);
    Pass inner = *pass;
    inner.function = *interior = clone_function(pass->scratch, kernel);
    inner.box = &survey.interior;
    if (!survey.obstacle) interior_find(&inner, &survey);
    body_measure(&inner, &survey);
    for (int axis = 0; axis < 2 && survey.has_loops && !survey.obstacle && !survey.needs_blocks; axis++)
        survey.is_parted[axis] = axis_is_parted(&inner, axis);
    if (survey.needs_blocks && !survey.obstacle) {
        Axes axes = 0; // z too: a thread that skipped a barrier would run on into the next block in turn
        for (int axis = 0; axis < 3; axis++) axes |= (Axes)((kernel->block_size[axis] > 1) << axis);
        survey.obstacle =
            coarsen_obstacle_along(pass->scratch, clone_function(pass->scratch, kernel), axes, 0);
    }
    return survey;
}
