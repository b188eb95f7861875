// The candidate that is compiled before an instance's first launch. The caller holds the tuner's lock.
#pragma once

#include "runtime/tuner/state.h"

// Adds it to the pool, if it is ready and of use. Allocates in arenas.
void guess_collect(Tuner *tuner, const Entry *entry);

void guess_free(Tuner *tuner);
