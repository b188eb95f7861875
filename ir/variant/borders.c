// Finds the interior of a symbolic variant. Each comparison, check, minimum and maximum that the example's
// inner threads all answer alike is replaced with that answer, and the inequalities behind it are claimed
// (claim.h). The body is then right for the interior of every launch that the domain admits.
#include "ir/clone.h"
#include "ir/passes/loops/peel.h"
#include "ir/variant/claim.h"
#include "ir/variant/interior.h"

enum { ROUNDS = 8 };

// Settles which operand is the lesser, by at least its gap, and returns its index; or -1.
static int order_decide(Decider *decider, IrValue *value, const int gaps[2]) {
    Claim claims[2];
    for (int side = 0; side < 2; side++) {
        IrValue *lesser = value->operands[side], *greater = value->operands[!side];
        claims[side] = claim_begin(decider, value);
        CLAIM_ADD(&claims[side], gaps[side], false, {greater, 1}, {lesser, -1});
        if (ir_is(value, OP_UNSIGNED)) CLAIM_ADD(&claims[side], 0, true, {lesser, 1});
    }
    int best = claims[0].has_failed ||
               (!claims[1].has_failed && box_volume(&claims[1].box) > box_volume(&claims[0].box));
    return claim_commit(&claims[best]) ? best : -1;
}

static IrValue *comparison_decide(Decider *decider, IrValue *value) {
    bool is_strict = value->op == IR_SLT || value->op == IR_ULT, is_equality = ir_is(value, OP_EQUALITY);
    int lesser = order_decide(decider, value, (int[]){is_strict || is_equality, !is_strict});
    return lesser < 0
               ? NULL
               : ir_constant(decider->ranges.function, IR_I1, is_equality ? value->op == IR_NE : !lesser);
}

static IrValue *extreme_decide(Decider *decider, IrValue *value) {
    int lesser = order_decide(decider, value, (int[]){0, 0});
    return lesser < 0 ? NULL
                      : value->operands[value->op == IR_SMIN || value->op == IR_UMIN ? lesser : !lesser];
}

// An index that wraps around the data, as in `(x - 1 + n) % n`, is linear between the points at which it
// wraps.
static IrValue *remainder_decide(Decider *decider, IrValue *value) {
    IrValue *dividend = value->operands[0], *divisor = value->operands[1];
    for (int wraps = 0; wraps < 2 && is_function_of_parameters(divisor); wraps++) {
        Claim claim = claim_begin(decider, value);
        CLAIM_ADD(&claim, 0, false, {dividend, 1}, {divisor, -wraps});
        CLAIM_ADD(&claim, 1, false, {dividend, -1}, {divisor, wraps + 1});
        if (!claim_commit(&claim)) continue;
        IrBuilder builder = ir_builder_before(decider->ranges.function, value);
        return wraps ? ir_binary(&builder, IR_SUB, dividend, divisor) : dividend;
    }
    return NULL;
}

static IrValue *extension_decide(Decider *decider, IrValue *value) {
    Claim claim = claim_begin(decider, value);
    CLAIM_ADD(&claim, 0, true, {value->operands[0], 1});
    IrBuilder builder = ir_builder_before(decider->ranges.function, value);
    return claim_commit(&claim) ? ir_resize(&builder, value->operands[0], value->type, true) : NULL;
}

static IrValue *check_decide(Decider *decider, IrValue *check) {
    Claim claim = claim_begin(decider, check);
    CLAIM_ADD(&claim, 0, true, {check->operands[0], 1});
    CLAIM_ADD(&claim, 1, true, {check->operands[1], 1}, {check->operands[0], -1});
    return claim_commit(&claim) ? check->operands[0] : NULL;
}

// Returns what replaces the instruction, or NULL. Nothing uses a check, so any value removes one.
static IrValue *instruction_decide(Decider *decider, IrValue *value) {
    if (value->op == IR_CHECK) return check_decide(decider, value);
    if (!ir_is(value, OP_INTEGER) || value->operands[0]->type == IR_PTR ||
        ir_type_bits(value->operands[0]->type) < 32)
        return NULL;
    if (value->op == IR_ZEXT) return extension_decide(decider, value);
    if (ir_is(value, OP_COMPARISON)) return comparison_decide(decider, value);
    if (ir_is(value, OP_MIN_MAX)) return extreme_decide(decider, value);
    return ir_is(value, OP_REMAINDER) ? remainder_decide(decider, value) : NULL;
}

// The analysis must see the old instructions until the last has been decided.
static bool instructions_decide(Decider *decider) {
    IrValues pairs = {0};
    ir_each_instruction (value, decider->ranges.function) {
        IrValue *replacement = instruction_decide(decider, value);
        if (!replacement) continue;
        vec_push(decider->ranges.arena, &pairs, value);
        vec_push(decider->ranges.arena, &pairs, replacement);
    }
    for (uint32_t i = 0; i < pairs.count; i += 2) ir_replace(pairs.items[i], pairs.items[i + 1]);
    return pairs.count;
}

// A loop that strides over the grid is often given threads enough to run once.
static bool single_trip_decide(Decider *decider, Loop *loop) {
    const Ranges *ranges = &decider->ranges;
    Counter counter = loop_counter(ranges->function, &ranges->loops, loop);
    if (loop->parent || !loop->leaves_at_header || !counter.phi || ir_is_constant(counter.step) ||
        counter.is_reversed || (counter.op != IR_SLT && counter.op != IR_ULT) ||
        !range_of(ranges, counter.phi)->never_wraps)
        return false;
    Claim claim = claim_begin(decider, loop->preheader->last);
    CLAIM_ADD(&claim, 1, false, {counter.bound, 1}, {counter.start, -1});
    CLAIM_ADD(&claim, 0, false, {counter.start, 1}, {counter.step, 1}, {counter.bound, -1});
    if (!claim_commit(&claim)) return false;
    bool stays = loop_stays_if_true(&ranges->loops, loop);
    loop_peel(ranges, loop, ir_constant(ranges->function, IR_I64, 1), 1);
    ir_branch_decide(loop->header, !stays);
    return true;
}

static bool round_decide(Decider *decider, const Pass *pass) {
    decider->ranges = ranges_find(pass->scratch, pass->function, NULL);
    decider->mirror = (Mirror){pass->domain, .ranges = &decider->ranges};
    vec_each (loop, &decider->ranges.loops.all)
        if (single_trip_decide(decider, *loop)) return true;
    return instructions_decide(decider);
}

// Whether a check would fail in whole blocks or whole launches, if at all. It is then no border of the data.
static bool is_about_launch(const Ranges *ranges, IrValue *check) {
    linear_each (term, &range_of(ranges, check->operands[0])->form) {
        const IrValue *atom = term->atom;
        if (atom->op == IR_LAUNCH ? atom->as.launch.kind == IR_GLOBAL_IDX &&
                                        ranges->function->block_size[atom->as.launch.axis] > 1
                                  : !is_function_of_parameters(atom))
            return false;
    }
    return true;
}

// Such checks become conditions on the whole launch, which spares the borders' body too.
static void launch_checks_decide(Pass *pass) {
    Decider decider = {ranges_find(pass->scratch, pass->function, NULL), .box = pass->domain->whole,
                       .takes_conditions = true};
    decider.mirror = (Mirror){pass->domain, .ranges = &decider.ranges};
    ir_each_instruction (check, pass->function)
        if (check->op == IR_CHECK && is_about_launch(&decider.ranges, check) && check_decide(&decider, check))
            ir_remove(check);
    passes_clean(pass);
}

// Conditions wait until the borders have made the interior as small as it will be.
Interior interior_decide(Pass *pass, const Legality *legality, const Box *busy, bool takes_borders) {
    launch_checks_decide(pass);
    Interior interior = {pass->domain->whole, *busy,
                         .body =
                             takes_borders ? clone_function(pass->scratch, pass->function) : pass->function};
    Pass inner = interior_pass(pass, &interior);
    Decider decider = {.busy = *busy,
                       .box = interior.whole,
                       .takes_borders = takes_borders,
                       .keeps_blocks = legality->needs_blocks};
    for (int round = 0; round < ROUNDS && !*pass->error; round++) {
        bool changed = round_decide(&decider, &inner);
        ir_tidy(interior.body);
        if (changed) passes_simplify_ranges(&inner);
        if (!changed && decider.takes_conditions) break;
        decider.takes_conditions |= !changed || round == ROUNDS / 2;
    }
    interior.box = decider.box;
    return interior;
}
