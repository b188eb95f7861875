// A size class: launches that have the same block, alignments and overlaps, and sizes within a factor of two
// of the first one's. They share their candidates and the times of those. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/pool.h"
#include "runtime/tuner/statistics.h"

enum { MAX_CLASSES = 64, MAX_REQUESTS = 8, MAX_REQUESTED = 32 };

// The compiler's candidates for one example.
typedef struct Request {
    ImageFacts facts;      // with no grid in a request that is free
    uint32_t count;        // of candidates; zero until one tells
    uint32_t asked, ended; // a bit for each candidate
    int64_t asked_at;      // in nanoseconds, when its jobs began
    bool was_cut_short;    // an earlier run ended while it was being compiled
    int outliving;         // the jobs of this run that may therefore outlive it
    int64_t outlived_at;   // the date, in seconds, when a run last started such jobs; zero once one is in
    uint64_t last_used;    // in launches
    Job *jobs;
} Request;

// The launch that a class is timing.
typedef struct Trial {
    bool is_pending;
    bool is_awaited;          // what the next launch runs depends on it
    const kcc_stream *stream; // only ever compared
    void *start, *stop;       // events
    Replay *replay;           // NULL if it only measures the leader
    Pairing pairing;
    Variant *challenger, *incumbent;
    double host_seconds; // that a measured launch took to queue
} Trial;

typedef struct SizeClass {
    uint64_t bit; // among the instance's classes
    ImageFacts first;
    bool is_cooperative;

    Statistics statistics;
    CandidateSet candidates;
    CandidateSet own; // those that were compiled for this class
    Variant *variants[MAX_CANDIDATES];
    Request requests[MAX_REQUESTS];
    Trial trial;
    double credit; // what earlier runs earned and left unspent

    // The rest is of this run alone.
    ImageFacts seen; // covers all its launches
    ImageSlotFact *seen_slots;
    uint64_t signatures, launches;
    uint64_t next_poll, next_measure, next_check, next_retry, saved_at; // in launches
    double launched, saved; // seconds that the budget has not yet heard of
    double spent;
    double overhead, rehearsal_overhead;
    uint8_t ranked[MAX_CANDIDATES]; // those that may lead, fastest first
    int ranked_count;
    uint32_t ranked_version; // the tuner's, when they were ranked
    uint32_t misses;         // the polls that no request has served
    int setbacks;            // the trials in a row that could not start, or told nothing
    const char *refusal;     // why its launches cannot be checked; or NULL
    const char *setback;     // the reason for the latest
    bool has_searched;       // it has had a compile or a trial
    bool is_eager;           // it expects a trial soon
    bool was_paced, is_recorded;
} SizeClass;

typedef struct ClassTable {
    uint32_t count;
    SizeClass *classes[MAX_CLASSES];
} ClassTable;

// The class of a launch, which is made if it is new. NULL if the table is full.
SizeClass *class_find(ClassTable *table, Pool *pool, const ImageFacts *launch, bool is_cooperative);

// Notes a launch whose signature is new.
void class_see(SizeClass *size_class, const ImageFacts *launch);

// The candidate that a variant is, which it becomes if need be. KCC_GENERAL if there is no room.
int class_enrol(SizeClass *size_class, Variant *variant);

// A request for these facts, if need be in place of the idlest and its exact candidates. No trial may be
// pending. Its facts are copied.
Request *class_add_request(SizeClass *size_class, Arena *arena, const ImageFacts *facts);

// Drops the requests that have brought nothing yet, and whose example `wider` covers.
void class_withdraw(SizeClass *size_class, const ImageFacts *wider);

// The candidates that are still in, less those that are `refused`.
Field class_field(const SizeClass *size_class, CandidateSet refused);

// Notes a trial that could not start or told nothing. `reason` is a literal.
void class_set_back(SizeClass *size_class, const char *reason);

// Ends the rest that follows a run of setbacks, if it has been long enough.
void class_retry(SizeClass *size_class);

// Why the class has no trials, or NULL.
const char *class_obstacle(const SizeClass *size_class);

// Fills `ranked`.
void class_rank(SizeClass *size_class);

bool class_is_compiling(const SizeClass *size_class);

// Kills the helpers of a class, and does not wait.
void class_cancel(SizeClass *size_class);

void class_free(SizeClass *size_class, kcc_device *device);
