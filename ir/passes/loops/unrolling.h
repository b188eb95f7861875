// Which loops the two unrolling passes can take, and what they may spend. Unrolling lets neighbouring
// iterations share and merge their loads.
#pragma once

#include "ir/passes/pass.h"

enum { MOST_FULL_TRIPS = 64 };

typedef struct Unroller {
    const Pass *pass;
    Ranges ranges;
    int64_t spent;
} Unroller;

Unroller unroller_begin(const Pass *pass);

// The trips that a loop makes in every thread, or in some one more, as a loop that strides over ragged data
// does. Negative if it is not one to unroll.
Interval unroll_trips(const Unroller *unroller, const Loop *loop);

// Returns false if the budget has no room. It counts the further copies that coarsening will make.
bool unroll_budget_take(Unroller *unroller, const Loop *loop, int64_t copies);
