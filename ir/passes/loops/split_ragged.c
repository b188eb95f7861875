// Splits the ragged end off a loop of a symbolic variant, as split_loops.c does where sizes are known. A copy
// of the loop runs the iterations in which comparisons such as `tile * 32 + k < n` cannot yet have changed,
// and has their results as constants. It also has a counter that all threads share.
//
// It only peels iterations that every thread is known to run (peel.h), and the same number in all threads of
// a block, so barriers still meet.
#include "ir/passes/loops/peel.h"
#include "ir/passes/loops/runtime_trips.h"

enum { FEWEST_TRIPS = 2, SIZE_LIMIT = 400 };

typedef struct Decision {
    IrValue *instruction;
    bool result;
    RuntimeTrips trips; // in which it has that result
} Decision;

typedef Vec(Decision) Decisions;

// Finds the trips in which one operand stays the lesser.
static bool decision_find(const TripFinder *finder, IrValue *value, Decision *decision) {
    const Ranges *ranges = finder->ranges;
    if ((!ir_is(value, OP_ORDERING) && value->op != IR_CHECK) || value->operands[0]->type == IR_PTR)
        return false;
    const Fact *context = range_of(ranges, value)->context;
    bool is_strict = value->op != IR_SLE && value->op != IR_ULE;
    for (int side = 0; side < (value->op == IR_CHECK ? 1 : 2); side++) {
        IrValue *lesser = value->operands[side], *greater = value->operands[!side];
        Linear gap;
        *decision = (Decision){value, .result = !side};
        if ((ir_is(value, OP_SIGNED) || prove_gap(ranges, NULL, lesser, 0, context)) &&
            linear_combine(&gap, &range_of(ranges, greater)->form, 1, &range_of(ranges, lesser)->form, -1) &&
            linear_add_constant(&gap, -(is_strict != side)) &&
            runtime_trips_while(finder, &gap, context, &decision->trips))
            return true;
    }
    return false;
}

static Decisions decisions_find(const TripFinder *finder, const RuntimeTrips *all) {
    Decisions decisions = {0};
    Decision decision;
    for (uint32_t i = 1; i < finder->loop->blocks.count; i++)
        ir_each (value, finder->loop->blocks.items[i])
            if (decision_find(finder, value, &decision) && 4 * decision.trips.example >= 3 * all->example)
                vec_push(finder->ranges->arena, &decisions, decision);
    return decisions;
}

static bool loop_split(Pass *pass, const Ranges *ranges, Loop *loop) {
    IrFunction *function = pass->function;
    TripFinder finder;
    RuntimeTrips all;
    if (loop->size > SIZE_LIMIT || !trip_finder_start(&finder, pass, ranges, loop) ||
        !runtime_trips_find(&finder, &all) || all.example < FEWEST_TRIPS)
        return false;
    Decisions decisions = decisions_find(&finder, &all);
    if (!decisions.count && (pass->lanes == 1 || !varying_axes(&finder.uniformity, finder.counter.start)))
        return false;
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    IrValue *rounds = runtime_trips_emit(&all, &builder);
    vec_each (decision, &decisions)
        rounds = ir_binary(&builder, IR_SMIN, rounds, runtime_trips_emit(&decision->trips, &builder));
    Cloner copy = loop_peel(ranges, loop, rounds, 1);
    vec_each (decision, &decisions)
        ir_replace(cloner_find(&copy, decision->instruction), ir_constant(function, IR_I1, decision->result));
    // What is left runs seldom, and should be quick to compile.
    vec_each (other, &ranges->loops.all)
        if (loop_contains(&ranges->loops, loop, (*other)->header)) (*other)->header->unroll = IR_UNROLL_NEVER;
    return true;
}

bool pass_split_ragged(Pass *pass) { return pass->domain && loops_split(pass, loop_split); }
