// Proves linear inequalities from facts, by a shallow Fourier-Motzkin search: `goal >= 0` holds if `goal - k
// * fact >= 0` does, for some positive k. Each query has fixed fuel, so the analysis stays linear.
#include "ir/analysis/ranges.h"

#include <stdlib.h>

enum { FACTS_SCANNED = 48, PROOF_DEPTH = 3, PROOF_FUEL = 96, CONDITION_PARTS = 32 };

#define facts_each(fact, list)                                                                               \
    for (struct {                                                                                            \
             const Fact *at;                                                                                 \
             int left;                                                                                       \
         } fact = {list, FACTS_SCANNED};                                                                     \
         fact.at && fact.left--; fact.at = fact.at->next)

static Interval interval_bound(Interval interval, const Linear *form, const Linear *fact) {
    if (linear_is_parallel(form, fact, 1))
        interval.low = wide_max(interval.low, (Wide)form->constant - fact->constant);
    if (linear_is_parallel(form, fact, -1))
        interval.high = wide_min(interval.high, (Wide)form->constant + fact->constant);
    return interval;
}

Interval form_interval(const Ranges *ranges, const Linear *form, const Fact *context) {
    Interval atoms[LINEAR_MAX_TERMS], sum = {form->constant, form->constant};
    Interval whole = {-((Wide)1 << 126), (Wide)1 << 126};
    if (!form->count) return sum;
    for (uint32_t i = 0; i < form->count; i++) atoms[i] = range_of(ranges, form->terms[i].atom)->interval;
    uint64_t bits = linear_atoms(form);
    facts_each(fact, context) {
        if (fact.at->atoms & ~bits) continue;
        const Linear *known = &fact.at->form;
        if (known->count > 1 && fact.at->atoms == bits) whole = interval_bound(whole, form, known);
        for (uint32_t i = 0; i < form->count && known->count == 1; i++) {
            if (known->terms[0].atom != form->terms[i].atom) continue;
            if (known->terms[0].factor > 0)
                atoms[i].low = wide_max(atoms[i].low, -(Wide)known->constant);
            else
                atoms[i].high = wide_min(atoms[i].high, known->constant);
        }
    }
    for (uint32_t i = 0; i < form->count; i++) {
        Interval term = interval_multiply(atoms[i], (Interval){form->terms[i].factor, form->terms[i].factor});
        sum = (Interval){sum.low + term.low, sum.high + term.high};
    }
    return interval_meet(sum, whole);
}

unsigned form_zeros(const Ranges *ranges, const Linear *form) {
    unsigned zeros = 64;
    linear_each (term, form) {
        unsigned own =
            (unsigned)__builtin_ctzll((uint64_t)term->factor) + range_of(ranges, term->atom)->zeros;
        if (own < zeros) zeros = own;
    }
    return zeros;
}

Interval interval_at(const Ranges *ranges, IrValue *value, const Fact *context) {
    const Range *range = range_of(ranges, value);
    if (!context) return range->interval;
    Interval known = interval_meet(range->interval, form_interval(ranges, &range->form, context));
    return known.low <= known.high ? known : range->interval;
}

// Keeps the meaning of `form >= 0`, with the smallest factors and the tightest constant.
static void inequality_reduce(const Ranges *ranges, Linear *form) {
    uint64_t divisor = 0;
    linear_each (term, form) divisor = greatest_common_divisor(divisor, (uint64_t)llabs(term->factor));
    if (!divisor) return;
    for (uint32_t i = 0; i < form->count; i++) form->terms[i].factor /= (int64_t)divisor;
    if (divisor > 1) form->constant = (int64_t)wide_floor(form->constant, divisor);
    unsigned zeros = form_zeros(ranges, form);
    if (zeros < 32) form->constant &= -((int64_t)1 << zeros);
}

typedef struct Proof {
    const Ranges *ranges;
    const Fact *context;
    int fuel;
} Proof;

static bool goal_prove(Proof *proof, const Linear *goal, int depth);

// Tries to cancel a term of the goal with each fact. The context's facts about a single atom are skipped,
// since form_interval has already used them.
static bool facts_try(Proof *proof, const Linear *goal, const Fact *facts, int depth) {
    uint64_t bits = linear_atoms(goal);
    facts_each(fact, facts) {
        const Linear *known = &fact.at->form;
        if (!(fact.at->atoms & bits) || (known->count == 1 && facts == proof->context)) continue;
        linear_each (term, known) {
            int64_t factor = linear_factor_of(goal, term->atom);
            if (!factor || (factor > 0) != (term->factor > 0)) continue;
            Linear rest;
            if (--proof->fuel < 0) return false;
            if (!linear_combine(&rest, goal, llabs(term->factor), known, -llabs(factor))) break;
            // The goal is an integer, so `k * goal > -k` is enough to prove `goal >= 0`.
            if (linear_add_constant(&rest, llabs(term->factor) - 1) && goal_prove(proof, &rest, depth - 1))
                return true;
            break;
        }
    }
    return false;
}

static bool goal_prove(Proof *proof, const Linear *goal, int depth) {
    Interval interval = form_interval(proof->ranges, goal, proof->context);
    if (interval.low >= 0) return true;
    if (!depth || interval.high < 0) return false;
    linear_each (term, goal)
        if (facts_try(proof, goal, range_of(proof->ranges, term->atom)->own, depth)) return true;
    return facts_try(proof, goal, proof->context, depth);
}

bool prove_form(const Ranges *ranges, const Linear *form, Wide constant, const Fact *context) {
    Linear goal = *form;
    if (!linear_add_constant(&goal, constant)) return false;
    inequality_reduce(ranges, &goal);
    Proof proof = {ranges, context, PROOF_FUEL};
    for (int depth = 1, before = -1; depth <= PROOF_DEPTH && proof.fuel > 0 && proof.fuel != before;
         depth++) {
        before = proof.fuel;
        if (goal_prove(&proof, &goal, depth)) return true;
    }
    return false;
}

static bool difference_find(const Ranges *ranges, IrValue *a, IrValue *b, Linear *difference) {
    static const Linear zero;
    return linear_combine(difference, b ? &range_of(ranges, b)->form : &zero, 1,
                          a ? &range_of(ranges, a)->form : &zero, -1);
}

bool prove_gap(const Ranges *ranges, IrValue *a, IrValue *b, int64_t gap, const Fact *context) {
    Interval below = a ? interval_at(ranges, a, context) : (Interval){0};
    Interval above = b ? interval_at(ranges, b, context) : (Interval){0};
    if (above.low - below.high >= gap) return true;
    Linear difference;
    return above.high - below.low >= gap && difference_find(ranges, a, b, &difference) &&
           prove_form(ranges, &difference, -gap, context);
}

static bool comparison_holds(const Ranges *ranges, IrOp op, IrValue *a, IrValue *b, const Fact *context) {
    switch (op) {
    case IR_EQ: return prove_gap(ranges, a, b, 0, context) && prove_gap(ranges, b, a, 0, context);
    case IR_NE: return prove_gap(ranges, a, b, 1, context) || prove_gap(ranges, b, a, 1, context);
    case IR_SLT:
    case IR_SLE: return prove_gap(ranges, a, b, op == IR_SLT, context);
    default:
        return prove_gap(ranges, NULL, a, 0, context) &&
               (interval_at(ranges, b, context).high < 0 || prove_gap(ranges, a, b, op == IR_ULT, context));
    }
}

Truth prove_comparison(const Ranges *ranges, IrOp op, IrValue *a, IrValue *b, const Fact *context) {
    if (a->type == IR_PTR) return TRUTH_UNKNOWN;
    if (comparison_holds(ranges, op, a, b, context)) return TRUTH_TRUE;
    return comparison_holds(ranges, ir_comparison_inverse(op), b, a, context) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

const Fact *assume_form(const Ranges *ranges, const Linear *form, Wide constant, const Fact *context) {
    Fact fact = {context, linear_atoms(form), *form};
    if (!form->count || !linear_add_constant(&fact.form, constant)) return context;
    inequality_reduce(ranges, &fact.form);
    if (form_interval(ranges, &fact.form, context).low >= 0) return context;
    return arena_copy(ranges->arena, &fact, sizeof fact);
}

const Fact *assume_gap(const Ranges *ranges, IrValue *a, IrValue *b, int64_t gap, const Fact *context) {
    Linear difference;
    return difference_find(ranges, a, b, &difference) ? assume_form(ranges, &difference, -gap, context)
                                                      : context;
}

const Fact *assume_comparison(const Ranges *ranges, IrOp op, IrValue *a, IrValue *b, const Fact *context) {
    if (a->type == IR_PTR) return context;
    switch (op) {
    case IR_EQ: return assume_gap(ranges, a, b, 0, assume_gap(ranges, b, a, 0, context));
    case IR_NE:
        if (prove_gap(ranges, a, b, 0, context)) return assume_gap(ranges, a, b, 1, context);
        return prove_gap(ranges, b, a, 0, context) ? assume_gap(ranges, b, a, 1, context) : context;
    case IR_SLT:
    case IR_SLE: return assume_gap(ranges, a, b, op == IR_SLT, context);
    default:
        if (!prove_gap(ranges, NULL, b, 0, context)) return context;
        return assume_gap(ranges, a, b, op == IR_ULT, assume_gap(ranges, NULL, a, 0, context));
    }
}

static const Fact *parts_assume(const Ranges *ranges, IrValue *condition, bool truth, const Fact *context,
                                int *fuel) {
    IrValue **operands = condition->operands;
    if (--*fuel < 0) return context;
    if (ir_is(condition, OP_COMPARISON))
        return truth ? assume_comparison(ranges, condition->op, operands[0], operands[1], context)
                     : assume_comparison(ranges, ir_comparison_inverse(condition->op), operands[1],
                                         operands[0], context);
    if (condition->op == (truth ? IR_AND : IR_OR))
        return parts_assume(ranges, operands[1], truth,
                            parts_assume(ranges, operands[0], truth, context, fuel), fuel);
    if (condition->op == IR_XOR && ir_is_integer(operands[1], -1))
        return parts_assume(ranges, operands[0], !truth, context, fuel);
    return context;
}

const Fact *assume_condition(const Ranges *ranges, IrValue *condition, bool truth, const Fact *context) {
    int fuel = CONDITION_PARTS;
    return parts_assume(ranges, condition, truth, context, &fuel);
}
