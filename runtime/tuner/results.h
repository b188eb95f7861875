// The results of searches, kept beyond the process: in the disk cache, and in programs that were built with a
// tuning run's record. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/variant.h"

typedef struct TuningResult {
    LaunchSignature signature; // with `sized_shared` and `is_cooperative` zero: no variant assumes them
    uint32_t hash;
    int candidate_count;
    const char *report;   // how the candidates fared
    Bytes build;          // the winner's, packed; empty if the general variant won
    const Preset *preset; // or NULL
} TuningResult;

// An instance's results from earlier runs.
typedef struct ResultStore {
    const Instance *instance;
    bool uses_cache;
    CacheKey key;
    bool knows_compiler, has_compiler;
    CacheKey compiler;         // a stored variant serves only the compiler that made it
    Vec(TuningResult) results; // the cache's, oldest first, and then the embedded ones
} ResultStore;

// `roles` are those that fold every integer.
void store_open(ResultStore *store, Arena *arena, Arena *scratch, const Instance *instance,
                const uint8_t *roles);

// Whether variants can be compiled. Finding out takes many system calls, which most programs never need.
bool store_has_compiler(ResultStore *store, Arena *scratch);

// The last result that admits the launch, or NULL.
const TuningResult *store_find(const ResultStore *store, const LaunchSignature *launched, uint32_t hash);

// The last before `result` that has the very same signature, or NULL.
const TuningResult *store_find_earlier(const ResultStore *store, const TuningResult *result);

// Gets the winner's code, without the compiler if it is stored.
kcc_status result_build(Arena *scratch, ResultStore *store, const TuningResult *result, Build *build);

// Adds a result to the disk cache.
void result_save(Arena *scratch, const ResultStore *store, const TuningResult *result, Variant winner);

// Adds a winner to the tuning run's record, if one is kept.
void winner_record(Arena *scratch, const ResultStore *store, const LaunchSignature *signature,
                   Variant winner);
