#include "ir/passes/loops/unrolling.h"

#include "ir/analysis/accesses.h"

enum {
    BRANCH_WEIGHT = 16, // NVIDIA's tools slow down with the square of the blocks
    STORE_WEIGHT = 24,  // and faster still with the stores to device memory in one block
    LOOP_BUDGET = 12000,
    FUNCTION_BUDGET = 3 * LOOP_BUDGET,
    EVALUATION_DEPTH = 6
};

// The trip count of a loop that is not counted, such as one that halves a stride, is found by evaluating it
// on its constants.
typedef struct Simulation {
    IrFunction *function;
    Map now; // from a phi's id to a constant, or NULL if the value is unknown
} Simulation;

static IrValue *evaluate(const Simulation *simulation, IrValue *value, int depth) {
    if (ir_is_constant(value)) return value;
    if (value->op == IR_PHI) return map_find(&simulation->now, &value->id, sizeof value->id);
    if (!ir_is(value, OP_INTEGER) || !depth) return NULL;
    IrValue *a = evaluate(simulation, value->operands[0], depth - 1);
    IrValue *b = a && value->operand_count == 2 ? evaluate(simulation, value->operands[1], depth - 1) : a;
    if (!b) return NULL;
    return ir_constant(simulation->function, value->type,
                       integer_evaluate((IntegerOp)value->op, ir_type_bits(a->type),
                                        ir_type_bits(value->type), a->as.bits, b->as.bits));
}

static int64_t trips_simulate(const Pass *pass, const Ranges *ranges, const Loop *loop) {
    Simulation simulation = {.function = pass->function};
    IrValues next = {0};
    for (int64_t trips = 0; trips <= MOST_FULL_TRIPS; trips++) {
        next.count = 0;
        ir_each_phi (phi, loop->header)
            vec_push(pass->scratch, &next,
                     evaluate(&simulation, *ir_incoming(phi, trips ? loop->latch : loop->preheader),
                              EVALUATION_DEPTH));
        uint32_t i = 0;
        ir_each_phi (phi, loop->header)
            map_enter(pass->scratch, &simulation.now, &phi->id, sizeof phi->id)->value = next.items[i++];
        const IrValue *test = evaluate(&simulation, loop->header->last->operands[0], EVALUATION_DEPTH);
        if (!test) break;
        if ((test->as.bits != 0) != loop_stays_if_true(&ranges->loops, loop)) return trips;
    }
    return -1;
}

// A local array can live in registers once all its indices are constants. Where an inner loop's length
// depends on the counter, as in a sort, that takes unrolling the outer one first.
static bool unrolling_frees_local(const Ranges *ranges, const Loop *loop) {
    bool indexes_local = false, has_uneven_loop = false;
    vec_each (block, &loop->blocks) {
        const Loop *inner = loop_around(&ranges->loops, *block);
        Interval trips =
            inner != loop && inner->header == *block ? ranges_trip_count(ranges, inner) : (Interval){0};
        if (trips.low < 0 || trips.high > MOST_FULL_TRIPS) return false;
        has_uneven_loop |= trips.low < trips.high;
        ir_each (value, *block)
            indexes_local |= value->op == IR_ELEMENT && ir_address_root(value)->op == IR_LOCAL;
    }
    return indexes_local && has_uneven_loop;
}

Interval unroll_trips(const Unroller *unroller, const Loop *loop) {
    const Ranges *ranges = &unroller->ranges;
    const Interval none = {-1, -1};
    if (!loop_may_unroll(loop) || (loop->height > 1 && !unrolling_frees_local(ranges, loop))) return none;
    Interval trips = ranges_trip_count(ranges, loop);
    if (trips.low < 0) trips.low = trips.high = trips_simulate(unroller->pass, ranges, loop);
    return trips.high - trips.low <= (trips.low > 0) && trips.low <= INT32_MAX ? trips : none;
}

static bool load_is_invariant(const Ranges *ranges, const Loop *loop, IrValue *load) {
    Address address = address_of(ranges, load->operands[0]);
    bool moves = loop_contains(&ranges->loops, loop, address.base->block);
    linear_each (term, &address.offset) moves |= loop_contains(&ranges->loops, loop, term->atom->block);
    return !moves && !(loop->effects & (IR_WRITES | IR_ORDERS));
}

bool loop_has_many_loads(const Ranges *ranges, const Loop *loop) {
    enum { FEW_LOADS = 16 };
    uint32_t count = 0;
    vec_each (block, &loop->blocks)
        ir_each (value, *block) count += value->op == IR_LOAD && !load_is_invariant(ranges, loop, value);
    return count > FEW_LOADS;
}

static bool is_device_memory(const IrValue *object) {
    return !ir_is_private(object) && !ir_is_shared(object);
}

// What an instruction adds to the time of a compile. After unrolling, addresses differ by constants and their
// arithmetic has gone.
static int instruction_weight(const Ranges *ranges, const Loop *loop, IrValue *value) {
    if ((value->op == IR_BRANCH && value->block != loop->header) || value->op == IR_CHECK)
        return BRANCH_WEIGHT;
    if (value->op == IR_STORE && is_device_memory(ir_address_root(value->operands[0]))) return STORE_WEIGHT;
    return value->op != IR_ELEMENT && value->op != IR_PHI && value->op != IR_JUMP &&
           !ir_is_extension(value) && !range_of(ranges, value)->never_wraps;
}

static int64_t loop_weight(const Ranges *ranges, const Loop *loop) {
    int64_t weight = 0;
    vec_each (block, &loop->blocks)
        ir_each (value, *block) weight += instruction_weight(ranges, loop, value);
    return weight;
}

bool loops_unroll(Pass *pass, bool (*unroll)(Unroller *unroller, Loop *loop)) {
    Unroller unroller = {pass, .ranges = ranges_find(pass->scratch, pass->function, pass->box)};
    unroller.spent = (int64_t)ir_instruction_count(pass->function) * pass->lanes / 4;
    bool changed = false, *is_stale = arena_array(pass->scratch, bool, pass->function->blocks.count);
    vec_each (loop, &unroller.ranges.loops.all) {
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (!is_stale[(*loop)->header->id] && !unroll(&unroller, *loop)) continue;
        changed = true;
        if ((*loop)->parent) is_stale[(*loop)->parent->header->id] = true;
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}

bool unroll_budget_take(Unroller *unroller, const Loop *loop, int64_t copies) {
    int64_t cost = copies * loop_weight(&unroller->ranges, loop) * unroller->pass->lanes;
    if (copies * loop->size > UNROLL_LANE_BUDGET || cost > LOOP_BUDGET ||
        unroller->spent + cost > FUNCTION_BUDGET)
        return false;
    unroller->spent += cost;
    return true;
}
