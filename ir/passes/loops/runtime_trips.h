// Trip counts that a symbolic variant learns only at run time.
#pragma once

#include "ir/analysis/uniformity.h"
#include "ir/passes/pass.h"

// The count is `reach / stride`, or zero if `reach` is negative. It is the same in all threads of a block.
typedef struct RuntimeTrips {
    Linear reach, stride;
    int64_t example; // the count in the example launch
} RuntimeTrips;

typedef struct TripFinder {
    Domain *domain;
    const Ranges *ranges;
    const Loop *loop;
    Counter counter;
    Uniformity uniformity;
} TripFinder;

// Returns false unless the variant is symbolic, and the loop is counted, leaves only at its header, and has a
// length that is neither known nor surely short.
bool trip_finder_start(TripFinder *finder, const Pass *pass, const Ranges *ranges, const Loop *loop);

// The first trips, in which a form that the counter makes fall is not negative in any thread where `context`
// holds.
bool runtime_trips_while(const TripFinder *finder, const Linear *form, const Fact *context,
                         RuntimeTrips *trips);

// The trips that all threads make. Returns false unless they differ by at most one, as they do when they
// stride over ragged data.
bool runtime_trips_find(const TripFinder *finder, RuntimeTrips *trips);

// Takes so many off the trips, and makes it a condition on every launch that it has them. Returns false, and
// does neither, unless the example has.
bool runtime_trips_take(const TripFinder *finder, RuntimeTrips *trips, int64_t count);

// Gives an i64. The builder must be before the loop.
IrValue *runtime_trips_emit(const RuntimeTrips *trips, IrBuilder *builder);
