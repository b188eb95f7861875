// All that tuning has learned of an instance, kept in the disk cache for later runs. The caller holds the
// tuner's lock.
#pragma once

#include "runtime/tuner/state.h"

// Finds out whether there is a compiler, and adds what earlier runs have learned to the pool and the classes.
// Allocates in arenas.
void history_open(Tuner *tuner, Arena *scratch);

// Saves the news, if they are major or the budget allows. With `insists`, it waits a little for another
// process that is saving.
void history_save(Tuner *tuner, bool insists);
