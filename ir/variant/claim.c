#include "ir/variant/claim.h"

#include <assert.h>
#include <string.h>

enum { COUNTER_DEPTH = 4 };

// The end of a counter's range at which the term is least, if there is one.
static bool counter_extreme(const Ranges *ranges, Term term, const IrBlock *block, Linear *extreme) {
    const Loop *loop = term.atom->op == IR_PHI ? loop_around(&ranges->loops, term.atom->block) : NULL;
    if (!loop || !range_of(ranges, term.atom)->never_wraps) return false;
    Counter counter = loop_counter(ranges->function, &ranges->loops, loop);
    if (counter.phi != term.atom || !ir_op_is(counter.op, OP_ORDERING)) return false;
    bool is_start = (term.factor < 0) == counter.is_reversed,
         is_strict = counter.op == IR_SLT || counter.op == IR_ULT;
    *extreme = range_of(ranges, is_start ? counter.start : counter.bound)->form;
    return is_start || (block != loop->header && loop_contains(&ranges->loops, loop, block) &&
                        linear_add_constant(extreme, counter.is_reversed ? is_strict : -is_strict));
}

// Gives a form that is never greater, and has the counters' starts and bounds in their place. Those may be
// where the thread's index comes in.
static Linear counters_eliminate(const Ranges *ranges, Linear form, const IrBlock *block) {
    for (int round = 0; round < COUNTER_DEPTH; round++)
        for (uint32_t i = 0; i < form.count; i++) {
            Linear extreme, replaced = form;
            if (counter_extreme(ranges, form.terms[i], block, &extreme) &&
                linear_substitute(&replaced, form.terms[i].atom, &extreme))
                form = replaced;
        }
    return form;
}

static Linear term_remove(Linear form, IrValue *atom) {
    linear_substitute(&form, atom, &(Linear){0});
    return form;
}

// Writes a form as `factor * index + rest`. The index may also be within a product, as in `x * stride`.
static void form_split(Decider *decider, const Linear *form, IrValue *index, const IrBlock *block,
                       DomainBorder *border) {
    Mirror *mirror = &decider->mirror;
    Domain *domain = mirror->domain;
    Linear rest = term_remove(*form, index);
    border->factor = domain_literal(domain, linear_factor_of(form, index));
    border->rest = domain_literal(domain, 0);
    linear_each (term, form) {
        if (term->atom->op != IR_MUL || !range_of(&decider->ranges, term->atom)->never_wraps) continue;
        bool first_is_size = is_function_of_parameters(term->atom->operands[0]);
        IrValue *size = term->atom->operands[!first_is_size];
        const Linear *inner = &range_of(&decider->ranges, term->atom->operands[first_is_size])->form;
        if (!is_function_of_parameters(size) || !linear_factor_of(inner, index)) continue;
        uint32_t scale = domain_operation(domain, INTEGER_MUL, mirror_value(mirror, size, block),
                                          domain_literal(domain, term->factor));
        Linear others = term_remove(*inner, index);
        uint32_t parts[] = {domain_literal(domain, linear_factor_of(inner, index)),
                            mirror_form(mirror, &others, block)};
        uint32_t *sums[] = {&border->factor, &border->rest};
        for (int i = 0; i < 2; i++)
            *sums[i] = domain_operation(domain, INTEGER_ADD, *sums[i],
                                        domain_operation(domain, INTEGER_MUL, parts[i], scale));
        rest = term_remove(rest, term->atom);
    }
    border->rest = domain_operation(domain, INTEGER_ADD, border->rest, mirror_form(mirror, &rest, block));
}

// The interior keeps at least half of the busy threads along each axis.
static bool span_is_enough(const Decider *decider, int axis, Interval span) {
    Wide unit = decider->keeps_blocks ? decider->ranges.function->block_size[axis] : 1;
    span = interval_meet(span, decider->busy.axes[axis]);
    Wide length = (wide_floor(span.high + 1, unit) - wide_ceiling(span.low, unit)) * unit;
    return 2 * length >= box_length(&decider->busy, axis);
}

static bool border_add(Decider *decider, Claim *claim, const Linear *form) {
    IrFunction *body = decider->ranges.function;
    const Domain *domain = decider->mirror.domain;
    for (int i = 0; i < 6; i++) {
        int axis = 2 - i / 2; // a flat index has the slowest axis in its largest term
        DomainBorder border = {(uint32_t)axis, .unit = i % 2 ? body->block_size[axis] : 1};
        form_split(decider, form, ir_launch(body, i % 2 ? IR_BLOCK_IDX : IR_GLOBAL_IDX, (uint32_t)axis),
                   claim->at->block, &border);
        Interval span = domain_border_apply(&border, domain->values.items, claim->box.axes[axis]);
        if (!domain_example(domain, border.factor).low || !span_is_enough(decider, axis, span)) continue;
        claim->box.axes[axis] = span;
        claim->borders[claim->border_count++] = border;
        return true;
    }
    return false;
}

static bool condition_add(Decider *decider, Claim *claim, const Linear *form) {
    DomainCondition condition = {decider->takes_borders ? DOMAIN_HOLDS_INSIDE : DOMAIN_HOLDS_EVERYWHERE,
                                 mirror_form(&decider->mirror, form, claim->at->block)};
    claim->conditions[claim->condition_count++] = condition;
    return domain_condition_holds(
        condition, domain_example_within(decider->mirror.domain, decider->ranges.arena, &claim->box));
}

void claim_add(Claim *claim, const Term *terms, int least, bool is_vital) {
    assert(claim->border_count + claim->condition_count < CLAIM_MOST_PARTS);
    Decider *decider = claim->decider;
    const Ranges *ranges = &decider->ranges;
    Linear form = {.constant = -least};
    for (const Term *term = terms; term->factor; term++)
        claim->has_failed |=
            !linear_combine(&form, &form, 1, &range_of(ranges, term->atom)->form, term->factor);
    if (claim->has_failed || prove_form(ranges, &form, 0, range_of(ranges, claim->at)->context)) return;
    form = counters_eliminate(ranges, form, claim->at->block);
    claim->has_failed = !(decider->takes_borders && border_add(decider, claim, &form)) &&
                        !(is_vital && decider->takes_conditions && condition_add(decider, claim, &form));
}

bool claim_commit(const Claim *claim) {
    Domain *domain = claim->decider->mirror.domain;
    if (claim->has_failed || !domain_has_room(domain)) return false;
    claim->decider->box = claim->box;
    for (int i = 0; i < claim->condition_count; i++) domain_require(domain, claim->conditions[i]);
    for (const DomainBorder *border = claim->borders; border < claim->borders + claim->border_count;
         border++) {
        bool is_new = true;
        vec_each (other, &domain->image.borders) is_new &= memcmp(other, border, sizeof *border) != 0;
        if (is_new) vec_push(domain->arena, &domain->image.borders, *border);
    }
    return true;
}
