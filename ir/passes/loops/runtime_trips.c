#include "ir/passes/loops/runtime_trips.h"

#include "ir/analysis/uniformity.h"
#include "ir/passes/symbolic/domain.h"

enum { LONG_LOOP = 1 << 20 };

// Replaces each thread index with the value that makes the form least. Fails if anything else varies.
static bool threads_eliminate(const Ranges *ranges, Linear *form) {
    IrFunction *function = ranges->function;
    Uniformity uniformity = uniformity_find(ranges->arena, function, (UniformityQuery){.axes = 7});
    const Linear varying = *form;
    linear_each (term, &varying) {
        if (!varying_axes(&uniformity, term->atom)) continue;
        if (term->atom->op != IR_LAUNCH) return false;
        IrLaunchKind size = term->atom->as.launch.kind == IR_GLOBAL_IDX ? IR_GLOBAL_DIM : IR_BLOCK_DIM;
        const Linear *count = &range_of(ranges, ir_launch(function, size, term->atom->as.launch.axis))->form;
        if (!linear_combine(form, form, 1, &(Linear){.count = 1, .terms = {*term}}, -1) ||
            (term->factor < 0 && !(linear_combine(form, form, 1, count, term->factor) &&
                                   linear_add_constant(form, -term->factor))))
            return false;
    }
    return true;
}

bool runtime_trips_find(const Pass *pass, const Ranges *ranges, const Loop *loop, RuntimeTrips *trips) {
    Counter counter = loop_counter(ranges->function, &ranges->loops, loop);
    if (!pass->domain || !loop->leaves_at_header || ranges_trip_count(ranges, loop).low < 0 ||
        counter.op == IR_NE)
        return false;
    int direction = counter.is_reversed ? -1 : 1;
    const Linear *step = &range_of(ranges, counter.step)->form;
    Linear own, lost;
    if (!linear_combine(&trips->stride, step, direction, step, 0) ||
        !linear_combine(&own, &range_of(ranges, counter.bound)->form, direction,
                        &range_of(ranges, counter.start)->form, -direction) ||
        !linear_combine(&own, &own, 1, &trips->stride, 1) ||
        !linear_add_constant(&own, counter.op == IR_SLE || counter.op == IR_ULE ? 0 : -1))
        return false;
    trips->reach = own;
    Linear stride = trips->stride;
    if (!threads_eliminate(ranges, &trips->reach) || !threads_eliminate(ranges, &stride) ||
        !linear_is_parallel(&stride, &trips->stride, 1) ||
        !linear_combine(&lost, &own, 1, &trips->reach, -1) ||
        !interval_fits(form_interval(ranges, &trips->reach, NULL), IR_I64))
        return false;
    Mirror mirror = {pass->domain, .ranges = ranges};
    Wide size = wide_max(1, domain_example(pass->domain, mirror_form(&mirror, &stride, loop->preheader)).low);
    Wide reach = domain_example(pass->domain, mirror_form(&mirror, &trips->reach, loop->preheader)).high;
    trips->example = (int64_t)wide_min(wide_max(reach, 0) / size, LONG_LOOP);
    return domain_example(pass->domain, mirror_form(&mirror, &lost, loop->preheader)).high <= size;
}

IrValue *runtime_rounds_emit(const RuntimeTrips *trips, IrFunction *function, const Loop *loop,
                             int64_t copies) {
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    IrValue *reach = ir_binary_with(&builder, IR_SMAX, linear_emit(&builder, &trips->reach, IR_I64), 0);
    IrValue *count = ir_binary(&builder, IR_UDIV, reach, linear_emit(&builder, &trips->stride, IR_I64));
    return ir_binary_with(&builder, IR_UDIV, count, copies);
}
