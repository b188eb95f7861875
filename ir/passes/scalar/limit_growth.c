// Bounds what the back end makes of a function. LLVM and libNVVM limit each loop that they are asked to
// unroll and each call that they inline, but not their sum or their product. Past the limit, calls stay calls
// and requests to unroll are dropped. Callees come first in the module, so their sizes are known.
#include "ir/passes/pass.h"

// An inner loop with no more trips than this may get a fixed count once the loop around it is unrolled.
enum { TRIANGLE_TRIPS = 256 };

typedef struct Grower {
    Pass *pass;
    Ranges ranges;   // only where some loop asks to be unrolled
    uint64_t *added; // by the id of a loop's header: the growth within one iteration
    uint64_t total, allowance;
} Grower;

// Counts a growth within `loop`, or outside all loops if that is NULL. Returns false if it does not fit.
static bool growth_take(Grower *grower, const Loop *loop, uint64_t growth) {
    if (growth > grower->allowance - grower->total) return false;
    grower->total += growth;
    if (loop) grower->added[loop->header->id] += growth;
    return true;
}

static void call_weigh(Grower *grower, const IrValue *call) {
    IrFunction *callee = call->as.callee;
    if (callee->inlining == IR_INLINE_NEVER) return;
    if (!growth_take(grower, loop_around(&grower->ranges.loops, call->block), callee->grown_size))
        callee->inlining = IR_INLINE_NEVER;
}

static uint64_t copies_asked(const Grower *grower, const Loop *loop) {
    uint32_t unroll = loop->header->unroll;
    if (unroll <= IR_UNROLL_NEVER) return 1;
    Interval trips = ranges_trip_count(&grower->ranges, loop);
    if (unroll != IR_UNROLL_FULLY) return (uint64_t)(trips.low < 0 ? unroll : wide_min(unroll, trips.high));
    bool is_triangle = loop->parent && loop->parent->header->unroll > IR_UNROLL_NEVER;
    bool is_fixed = trips.low == trips.high || (is_triangle && trips.high <= TRIANGLE_TRIPS);
    return is_fixed && trips.low >= 0 ? (uint64_t)wide_min(trips.high, IR_UNROLL_FULLY) : 1;
}

// Each unrolled copy may keep its exit test, and the time of NVIDIA's tools grows with the square of the
// number of blocks.
static bool has_too_many_exits(const Grower *grower, const Loop *loop, uint64_t copies) {
    if (loop->header->unroll == IR_UNROLL_FULLY || copies <= LIMIT_UNROLL_FACTOR) return false;
    Interval trips = ranges_trip_count(&grower->ranges, loop);
    return trips.low < 0 || trips.low != trips.high;
}

// Drops a loop's request to unroll if it does not fit, and returns whether it did. Inner loops come first, so
// they get the budget.
static bool loop_weigh(Grower *grower, const Loop *loop) {
    uint64_t within = grower->added[loop->header->id], copies = copies_asked(grower, loop);
    if (loop->parent) grower->added[loop->parent->header->id] += within;
    if (copies <= 1) return false;
    if (!has_too_many_exits(grower, loop, copies) &&
        growth_take(grower, loop->parent, (copies - 1) * (loop->size + within)))
        return false;
    loop->header->unroll = 0;
    pass_report(grower->pass, IR_FINDING_NOT_UNROLLED, loop->header->last->position, (IrPosition){0});
    return true;
}

static bool asks_to_unroll(const IrFunction *function) {
    ir_each_block (block, function)
        if (block->unroll > IR_UNROLL_NEVER) return true;
    return false;
}

bool pass_limit_growth(Pass *pass) {
    IrFunction *function = pass->function;
    Grower grower = {pass, .allowance = (uint64_t)wide_min(LIMIT_GROWTH, LIMIT_MODULE_GROWTH - pass->growth)};
    if (asks_to_unroll(function)) grower.ranges = ranges_find(pass->scratch, function, NULL);
    grower.added = arena_array(pass->scratch, uint64_t, function->blocks.count);
    uint32_t size = 0;
    ir_each_instruction (value, function) {
        size++;
        if (value->op == IR_CALL) call_weigh(&grower, value);
    }
    bool changed = false;
    vec_each (loop, &grower.ranges.loops.all) changed |= loop_weigh(&grower, *loop);
    function->grown_size = size + (uint32_t)grower.total;
    pass->growth += (uint32_t)grower.total;
    return changed;
}
