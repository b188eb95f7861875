#include "runtime/devices/check/stripes.h"

// A group's array while no group has it.
struct __attribute__((may_alias)) SpareStripes {
    SpareStripes *next;
};

Stripe group_get(const Group *group, uint32_t cell) {
    if (group->each) return group->each[cell];
    Stripe stripe = group->pair[group->pair[1].cells >> cell & 1];
    stripe.thread = stripe_thread(stripe, cell);
    stripe.step = 0;
    stripe.cells &= 1U << cell;
    return stripe;
}

uint32_t group_cells(const Group *group) {
    if (!group->each) return group->pair[0].cells | group->pair[1].cells;
    uint32_t cells = 0;
    for (uint32_t cell = 0; cell < GROUP_CELLS; cell++) cells |= group->each[cell].cells;
    return cells;
}

void group_clear(Group *group, uint32_t cells) {
    if (group->each)
        each_lane (cell, cells) group->each[cell].cells = 0;
    group->pair[0].cells &= ~cells;
    group->pair[1].cells &= ~cells;
}

static bool has_one_cell(const Stripe *stripe) { return !(stripe->cells & (stripe->cells - 1)); }

// Takes in `added` if it has the same site, time and block, and its threads continue the same progression.
static bool stripe_absorb(Stripe *stripe, const Stripe *added) {
    if (!stripe->cells || stripe->time != added->time || stripe->block != added->block ||
        stripe->site != added->site)
        return false;
    uint32_t cell = __builtin_ctz(added->cells), thread = stripe_thread(*added, cell);
    if (stripe->cells << 1 == 1 << cell) { // the second cell sets the step
        stripe->step = thread - stripe_thread(*stripe, cell - 1);
        stripe->thread = thread - cell * stripe->step;
    }
    if (stripe_thread(*stripe, cell) != thread || (stripe->step != added->step && !has_one_cell(added)))
        return false;
    stripe->cells |= added->cells;
    return true;
}

static bool pair_put(Stripe pair[2], const Stripe *stripe) {
    if (stripe_absorb(&pair[0], stripe) || stripe_absorb(&pair[1], stripe)) return true;
    if (pair[0].cells && pair[1].cells) return false;
    pair[pair[0].cells != 0] = *stripe;
    return true;
}

static bool group_spread(Checker *checker, Group *group) {
    Stripe *each = (Stripe *)checker->spare_stripes;
    if (each)
        checker->spare_stripes = checker->spare_stripes->next;
    else if (!(each = checker_allocate(checker, GROUP_CELLS * sizeof *each)))
        return false;
    for (uint32_t cell = 0; cell < GROUP_CELLS; cell++) each[cell] = group_get(group, cell);
    *group = (Group){.each = each};
    return true;
}

void group_put_some(Checker *checker, Group *group, const Stripe *stripe) {
    if (group->each && stripe->cells == WHOLE_GROUP) {
        SpareStripes *spare = (SpareStripes *)group->each;
        spare->next = checker->spare_stripes;
        checker->spare_stripes = spare;
        group->each = NULL;
    }
    if (!group->each) {
        group_clear(group, stripe->cells);
        if (pair_put(group->pair, stripe) || !group_spread(checker, group)) return;
    }
    each_lane (cell, stripe->cells)
        group->each[cell] = (Stripe){
            stripe->time,   stripe->block,    stripe->site, 1U << cell, stripe_thread(*stripe, cell), 0,
            stripe->writes, stripe->is_atomic};
}
