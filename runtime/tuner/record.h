// The record of a tuning run, for `kcc --tuned`.
#pragma once

#include "runtime/tuner/state.h"

// Tells the log and the file that KCC_TUNE_RECORD names what a settled entry runs. Returns false if they
// already know that of its class. Allocates in the arena.
bool entry_record(Arena *scratch, Tuner *tuner, const Entry *entry);
