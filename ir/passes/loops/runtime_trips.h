// Trip counts that a symbolic variant learns only at run time.
#pragma once

#include "ir/passes/pass.h"

// All threads of a block make at least `reach / stride` trips, or none if `reach` is negative.
typedef struct RuntimeTrips {
    Linear reach, stride;
    int64_t example; // that count in the example launch
} RuntimeTrips;

// Returns false unless the loop is counted, and threads differ by at most one trip, as they do when they
// stride over ragged data.
bool runtime_trips_find(const Pass *pass, const Ranges *ranges, const Loop *loop, RuntimeTrips *trips);

// Emits, before the loop, the i64 number of rounds of `copies` trips that every thread makes.
IrValue *runtime_rounds_emit(const RuntimeTrips *trips, IrFunction *function, const Loop *loop,
                             int64_t copies);
