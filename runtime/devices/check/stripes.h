// The records of a group of neighbouring cells. Neighbouring threads mostly touch neighbouring cells, so one
// stripe stands for the records of many, and a gang's access is checked in one step.
#pragma once

#include "runtime/devices/check/checker.h"

enum { GROUP_CELLS = 16, WHOLE_GROUP = (1 << GROUP_CELLS) - 1 };

// What threads of one block did at one site and time. Cell i was touched by thread `thread + i * step`,
// in 16 bits. A stripe without cells is empty.
typedef struct Stripe {
    Time time;
    uint32_t block, site;
    uint16_t cells, thread, step;
    bool writes, is_atomic;
} Stripe;

// No two of its stripes share a cell. If two are not enough, it has one for each cell instead.
typedef struct Group {
    Stripe pair[2];
    Stripe *each;
} Group;

static inline uint32_t stripe_thread(Stripe stripe, uint32_t cell) {
    return (uint16_t)(stripe.thread + cell * stripe.step);
}

// The record of one cell, as a stripe with no step. It is empty if there is none.
Stripe group_get(const Group *group, uint32_t cell);
// The cells that have records.
uint32_t group_cells(const Group *group);
void group_clear(Group *group, uint32_t cells);
// Replaces the records of the stripe's cells. It may do nothing if memory runs out.
void group_put_some(Checker *checker, Group *group, const Stripe *stripe);

static inline void group_put(Checker *checker, Group *group, Stripe stripe) {
    if (group->each || (group->pair[0].cells | group->pair[1].cells) & ~stripe.cells) {
        Stripe copy = stripe; // so that the other path keeps it in registers
        group_put_some(checker, group, &copy);
    } else {
        group->pair[0] = stripe;
        group->pair[1].cells = 0;
    }
}
