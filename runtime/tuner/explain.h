// Words for people about tuning. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/state.h"

// Its plan, or "general" for NULL.
const char *variant_title(Arena *arena, const Variant *variant);

// Why no candidate is tried on the entry's launches, or NULL.
const char *entry_obstacle(const Tuner *tuner, const Entry *entry);

// The candidates of its class that are meant for the entry's launches, whether they are still in or not.
CandidateSet entry_candidates(const Entry *entry);

// How far the entry's tuning has come.
const char *entry_state(const Entry *entry);

// What the optimizer did to a variant, and how it fills the device. Either of the last two may be NULL.
void fit_explain(Text *text, const Tuner *tuner, const Fit *fit, const Geometry *geometry);

// A table of the entry's candidates.
void candidates_explain(Text *text, Tuner *tuner, const Entry *entry);
