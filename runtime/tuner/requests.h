// Decides which candidates a size class asks the compiler for, and takes them in. All of this allocates in
// arenas.
#pragma once

#include "runtime/tuner/state.h"

// Adds the candidates that have been compiled to the pool and to the class. With `waits`, all of them.
void requests_collect(Tuner *tuner, SizeClass *size_class, bool waits);

// Whether a candidate for the entry's launches is being compiled or is still to be; if so, `*promise` is the
// next one's gain over its price. With `may_ask`, starts the compiles that are due.
bool requests_advance(Tuner *tuner, Entry *entry, const Field *field, bool may_ask, double *promise);

// The request whose candidates are meant for the entry's launches, or NULL.
Request *requests_find(const Entry *entry);
