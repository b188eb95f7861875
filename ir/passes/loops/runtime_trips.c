#include "ir/passes/loops/runtime_trips.h"

#include "ir/passes/loops/unrolling.h"
#include "ir/passes/symbolic/domain.h"

enum { LONG_LOOP = 1 << 20 };

bool trip_finder_start(TripFinder *finder, const Pass *pass, const Ranges *ranges, const Loop *loop) {
    Interval known = pass->domain ? ranges_trip_count(ranges, loop) : (Interval){0};
    if (!loop->leaves_at_header || known.high <= MOST_FULL_TRIPS || known.high - known.low <= 1) return false;
    *finder = (TripFinder){pass->domain, ranges, loop, loop_counter(ranges->function, &ranges->loops, loop),
                           uniformity_find(ranges->arena, ranges->function, (UniformityQuery){.axes = 7})};
    return finder->counter.op != IR_NE;
}

// Whether all threads of a block know the value before the loop, and agree on it.
static bool is_shared(const TripFinder *finder, const IrValue *value) {
    return !loop_contains(&finder->ranges->loops, finder->loop, value->block) &&
           !varying_axes(&finder->uniformity, value);
}

// The value of an atom that makes its term least.
static Linear atom_extreme(const TripFinder *finder, Term term, const Fact *context) {
    Interval interval = interval_at(finder->ranges, term.atom, context);
    if (term.factor > 0) return (Linear){.constant = (int64_t)interval.low};
    if (term.atom->op != IR_LAUNCH || term.atom->as.launch.kind != IR_GLOBAL_IDX)
        return (Linear){.constant = (int64_t)interval.high};
    Linear last = range_of(finder->ranges,
                           ir_launch(finder->ranges->function, IR_GLOBAL_DIM, term.atom->as.launch.axis))
                      ->form;
    last.constant--;
    return last;
}

// Makes the form a lower bound that all threads of a block share.
static bool unshared_eliminate(const TripFinder *finder, Linear *form, const Fact *context) {
    const Linear before = *form;
    linear_each (term, &before) {
        Linear extreme = atom_extreme(finder, *term, context);
        if (!is_shared(finder, term->atom) && !linear_substitute(form, term->atom, &extreme)) return false;
    }
    return interval_fits(form_interval(finder->ranges, form, NULL), IR_I64);
}

static Interval form_example(const TripFinder *finder, const Linear *form) {
    Mirror mirror = {finder->domain, .ranges = finder->ranges};
    return domain_example(finder->domain, mirror_form(&mirror, form, finder->loop->preheader));
}

// A form that starts at `first` and falls by `stride` is not negative for `(first + stride) / stride` trips.
// Sets `*own` to that dividend in a single thread, and the trips' reach to its least in any.
static bool trips_measure(const TripFinder *finder, const Linear *form, const Fact *context,
                          RuntimeTrips *trips, Linear *own) {
    const Ranges *ranges = finder->ranges;
    const Counter *counter = &finder->counter;
    int64_t factor = linear_factor_of(form, counter->phi);
    const Linear *step = &range_of(ranges, counter->step)->form;
    *own = *form;
    if (!factor || (factor > 0) != counter->is_reversed ||
        !linear_combine(&trips->stride, step, -factor, step, 0) ||
        !linear_substitute(own, counter->phi, &range_of(ranges, counter->start)->form) ||
        !linear_combine(own, own, 1, &trips->stride, 1))
        return false;
    linear_each (term, step)
        if (!is_shared(finder, term->atom)) return false;
    trips->reach = *own;
    if (!unshared_eliminate(finder, &trips->reach, context) ||
        !interval_fits(form_interval(ranges, &trips->stride, NULL), IR_I64))
        return false;
    Wide reach = wide_max(0, form_example(finder, &trips->reach).high);
    trips->example =
        (int64_t)wide_min(reach / wide_max(1, form_example(finder, &trips->stride).low), LONG_LOOP);
    return true;
}

bool runtime_trips_while(const TripFinder *finder, const Linear *form, const Fact *context,
                         RuntimeTrips *trips) {
    return trips_measure(finder, form, context, trips, &(Linear){0});
}

bool runtime_trips_find(const TripFinder *finder, RuntimeTrips *trips) {
    const Counter *counter = &finder->counter;
    int direction = counter->is_reversed ? -1 : 1;
    Linear distance, own;
    return linear_combine(&distance, &range_of(finder->ranges, counter->bound)->form, direction,
                          &range_of(finder->ranges, counter->phi)->form, -direction) &&
           linear_add_constant(&distance, counter->op == IR_SLE || counter->op == IR_ULE ? 0 : -1) &&
           trips_measure(finder, &distance, NULL, trips, &own) &&
           linear_combine(&own, &own, 1, &trips->reach, -1) &&
           form_example(finder, &own).high <= form_example(finder, &trips->stride).low;
}

bool runtime_trips_take(const TripFinder *finder, RuntimeTrips *trips, int64_t count) {
    Domain *domain = finder->domain;
    Linear spare;
    if (!domain_has_room(domain) || !linear_combine(&spare, &trips->reach, 1, &trips->stride, -count))
        return false;
    Mirror mirror = {domain, .ranges = finder->ranges};
    DomainCondition condition = {DOMAIN_HOLDS_EVERYWHERE,
                                 mirror_form(&mirror, &spare, finder->loop->preheader)};
    if (!domain_condition_holds(condition, domain->values.items)) return false;
    domain_require(domain, condition);
    trips->reach = spare;
    return true;
}

IrValue *runtime_trips_emit(const RuntimeTrips *trips, IrBuilder *builder) {
    IrValue *reach = ir_binary_with(builder, IR_SMAX, linear_emit(builder, &trips->reach, IR_I64), 0);
    return ir_binary(builder, IR_UDIV, reach, linear_emit(builder, &trips->stride, IR_I64));
}
