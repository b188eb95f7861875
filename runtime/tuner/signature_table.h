// The signatures that an instance has been launched with: a small table, so that a program whose sizes
// never repeat costs neither time nor memory.
#pragma once

#include "runtime/tuner/results.h"
#include "runtime/tuner/search.h"

enum { MAX_ACTIVE = 32, MAX_ENTRIES = 2 * MAX_ACTIVE };

// The tuning of one signature. It is only counted at first, then has a search, and is settled at last.
typedef struct TuningEntry {
    LaunchSignature signature;
    uint64_t launches, next_poll;
    uint64_t last_used;         // by the table's clock
    const TuningResult *stored; // from an earlier run, and not yet restored
    Search *search;             // stays once it is over, until its losers can be unloaded

    bool is_settled, is_restored;
    bool is_exposed; // another library's graph may hold the winner, which must therefore stay
    Variant winner;
    int candidate_count;
    const char *report;
    Arena arena;
} TuningEntry;

// A zeroed one, given its roles, is empty.
typedef struct SignatureTable {
    uint8_t *roles;   // for new entries: the arguments that keep changing are free
    uint8_t *changes; // of each slot
    uint64_t clock;   // counts launches
    TuningEntry *latest;
    uint32_t count;
    uint32_t hashes[MAX_ENTRIES];
    TuningEntry *entries[MAX_ENTRIES];
} SignatureTable;

// The entry that admits a launch, or NULL.
TuningEntry *table_find(const SignatureTable *table, const LaunchSignature *launched, uint32_t hash);

// An entry for a launch that none admits, in place of one that was only being counted. `result` may be
// NULL. Returns NULL if memory runs out.
TuningEntry *table_enter(SignatureTable *table, const LaunchSignature *launched, uint32_t hash,
                         const TuningResult *result);

// Sees that one more entry may be active (have a search or a winner), if need be by clearing one that has
// long been idle, or with `insist` the idlest. Only a quiescent device allows that.
bool table_make_room(SignatureTable *table, kcc_device *device, bool insist);

// Unloads the variants that have lost. The device must be quiescent.
void table_sweep(SignatureTable *table);

void table_free(SignatureTable *table);
