// The results of contests, kept beyond the process: in the disk cache, and in programs that were built with a
// trial run's record. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/fingerprint.h"

typedef struct Verdict {
    Fingerprint print; // without its shared bytes and whether it is cooperative, which no variant assumes
    uint32_t hash;
    int winner, candidate_count;
    const char *report;   // how the candidates fared
    Bytes build;          // the winner's, packed
    const Preset *preset; // or NULL
} Verdict;

// An instance's verdicts from earlier runs.
typedef struct Archive {
    const Instance *instance;
    bool uses_cache;
    CacheKey key;
    bool knows_compiler, has_compiler;
    CacheKey compiler;     // a stored variant serves only the compiler that made it
    Vec(Verdict) verdicts; // oldest first
} Archive;

// `roles` are those that fold every integer.
void archive_open(Archive *archive, Arena *arena, Arena *scratch, const Instance *instance,
                  const uint8_t *roles);

// Whether variants can be compiled. Finding out takes many system calls, which most programs never need.
bool archive_has_compiler(Archive *archive, Arena *scratch);

// The latest verdict that admits the launch, or NULL.
const Verdict *archive_find(const Archive *archive, const Fingerprint *launched, uint32_t hash);

// Gets the winner's code, without the compiler if it is stored.
kcc_status verdict_build(Arena *scratch, Archive *archive, const Verdict *verdict, Build *build);

// Adds a verdict to the disk cache.
void verdict_store(Arena *scratch, const Archive *archive, const Verdict *verdict);

// Adds its winner to the trial run's record, if there is one.
void verdict_record(Arena *scratch, const Archive *archive, const Verdict *verdict);
