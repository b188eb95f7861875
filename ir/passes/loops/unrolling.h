// Which loops the two unrolling passes can take, and what they may spend. Unrolling lets neighbouring
// iterations share and merge their loads.
#pragma once

#include "ir/passes/pass.h"

enum {
    MOST_FULL_TRIPS = 64,
    UNROLL_LANE_BUDGET = 3000, // the instructions that one lane's loop may grow to
};

typedef struct Unroller {
    const Pass *pass;
    Ranges ranges;
    int64_t spent;
} Unroller;

// Offers each loop to `unroll`, inner ones first. Returns whether that changed any.
bool loops_unroll(Pass *pass, bool (*unroll)(Unroller *unroller, Loop *loop));

static inline bool loop_may_unroll(const Loop *loop) {
    return loop->leaves_at_header && loop->header->unroll != IR_UNROLL_NEVER;
}

// Whether one iteration has so many loads that they hide each other's latency. Unless the loop's length is
// known, copies of it would only take registers.
bool loop_has_many_loads(const Ranges *ranges, const Loop *loop);

// The trip count of a loop in which threads differ by at most one trip, as they do when they stride over
// ragged data. Negative for any other loop, and for one that must not be unrolled.
Interval unroll_trips(const Unroller *unroller, const Loop *loop);

// Returns false if the budget has no room. It counts the further copies that coarsening will make.
bool unroll_budget_take(Unroller *unroller, const Loop *loop, int64_t copies);
