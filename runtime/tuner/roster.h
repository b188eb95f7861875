// The fingerprints that an instance has been launched with: a small table, so that a program whose sizes
// never repeat costs neither time nor memory.
#pragma once

#include "runtime/tuner/race.h"
#include "runtime/tuner/verdicts.h"

enum { MAX_INVESTED = 32, MAX_CONTESTS = 2 * MAX_INVESTED };

// The tuning of one fingerprint. It is only counted at first, then has a race, and is settled at last.
typedef struct Contest {
    Fingerprint print;
    uint64_t launches, next_look;
    uint64_t last_used;         // by the roster's clock
    const Verdict *inheritance; // from an earlier run, and not yet taken up
    Race *race;                 // stays once it is over, until its losers can be unloaded

    bool is_settled, is_inherited;
    bool is_exposed; // another library's graph may hold the winner, which must therefore stay
    Variant winner;
    int candidate_count;
    const char *report;
    Arena arena;
} Contest;

// A zeroed one, given its roles, is empty.
typedef struct Roster {
    uint8_t *roles;   // for new contests: the arguments that keep changing are free
    uint8_t *changes; // of each slot
    uint64_t clock;   // counts launches
    Contest *latest;
    uint32_t count;
    uint32_t hashes[MAX_CONTESTS];
    Contest *contests[MAX_CONTESTS];
} Roster;

// The contest that admits a launch, or NULL.
Contest *roster_find(const Roster *roster, const Fingerprint *launched, uint32_t hash);

// A contest for a launch that none admits, in place of one that was only being counted. `verdict` may be
// NULL. Returns NULL if memory runs out.
Contest *roster_enter(Roster *roster, const Fingerprint *launched, uint32_t hash, const Verdict *verdict);

// Sees that one more contest may have variants, if need be by clearing one that has long been idle, or with
// `insist` the idlest. Only a calm device allows that.
bool roster_make_room(Roster *roster, kcc_device *device, bool insist);

// Unloads the variants that have lost. The device must be calm.
void roster_sweep(Roster *roster);

void roster_free(Roster *roster);
