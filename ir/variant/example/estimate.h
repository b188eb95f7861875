// How large a kernel's integers get in one launch: in its last thread, and in each loop's last iteration.
#pragma once

#include "ir/variant/example/roles.h"

typedef struct Estimate {
    const int64_t *slots;
    const uint32_t *block;
    double threads[3];
    double *values; // by value id
} Estimate;

// Fills in `values`. What is read from memory counts as zero.
void estimate_run(Estimate *estimate, const Roles *roles);

double estimate_of(const Estimate *estimate, const IrValue *value);
double estimate_trips(const Estimate *estimate, const Counter *counter);

// The iterations of a thread's longest nest of loops, and the elements that its farthest access skips.
double estimate_work(const Estimate *estimate, const Roles *roles);
double estimate_reach(const Estimate *estimate, const Roles *roles);
