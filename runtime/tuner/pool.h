// All the variants of one instance: embedded in the program, known from earlier runs, or compiled in this
// one. What is known of a variant here holds at every size. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/helpers.h"
#include "runtime/tuner/variant.h"

enum { MOST_VARIANTS = 400 }; // beyond which none is compiled

typedef struct Pool {
    const Instance *instance;
    Arena *arena;
    Vec(Variant *) variants; // oldest first
    bool has_choices;
} Pool;

// Adds the module's embedded variants.
void pool_open(Pool *pool, Arena *arena, const Instance *instance);

void pool_free(Pool *pool);

// NULL if there is none, or the key is zero.
Variant *pool_find(const Pool *pool, CacheKey key);

Variant *pool_add(Pool *pool, const Variant *variant);

// The variant that a finished job has made, which is dropped if the job failed. It may be one that the pool
// already had. `example` must outlive the pool.
Variant *pool_receive(Pool *pool, Job *job, const ImageFacts *example);

// The variant that a tuning record has chosen for this launch, or NULL.
Variant *pool_choice(const Pool *pool, const ImageFacts *launch, Fit *fit);
