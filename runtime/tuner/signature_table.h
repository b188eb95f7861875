// The signatures that an instance has lately been launched with, and what each runs. It only spares a launch
// that repeats the search for its class and its variant: nothing is lost with an entry.
#pragma once

#include "runtime/tuner/size_class.h"

enum { MAX_ENTRIES = 32 };

typedef struct Entry {
    LaunchSignature signature;
    SizeClass *size_class;
    uint32_t version; // the tuner's, when `leader` was chosen
    bool is_settled;  // no more candidates will be tried on it
    uint64_t repeats;
    double time, saving; // of each launch, in seconds
    Fit leader;
    int candidate; // the leader's, or KCC_GENERAL, as for a record's choice

    ImageFacts facts;
    ImageSlotFact *slots;
    uint64_t ordinal;     // among the signatures of its class
    CandidateSet refused; // those found not to admit it
    uint32_t enrolled;    // the pool's variants before this one have been offered to its class
    bool is_hurried;      // a call has asked for its result
    bool awaits_load;     // the next candidate to try could not be loaded just then
    bool is_blocked;      // a faster variant could not be loaded just then
} Entry;

// A zeroed one is empty.
typedef struct SignatureTable {
    Entry *latest;
    uint32_t count;
    uint64_t entered;
    uint32_t hashes[MAX_ENTRIES];
    Entry *entries[MAX_ENTRIES];
} SignatureTable;

// The launch's entry, or NULL.
Entry *table_find(const SignatureTable *table, const LaunchSignature *launched);

// An entry with just the launch's signature and facts, perhaps in place of another. Allocates in the arena.
Entry *table_enter(SignatureTable *table, Arena *arena, const LaunchSignature *launched,
                   const kcc_device *device);
