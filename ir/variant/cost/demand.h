// What one warp asks of a multiprocessor, given where a plan puts its threads.
#pragma once

#include "ir/variant/cost/featurization.h"
#include "ir/variant/cost/machine.h"

// Arrays are by axis, and steps are in logical threads.
typedef struct Mapping {
    const Machine *machine;
    double lanes[3], lane_step[3]; // of a tile
    double thread_step[3];         // between the tiles of neighbouring hardware threads
    double warp[3], block[3];      // in hardware threads
    double neighbours;             // the blocks that share a cache
    double unroll;                 // the iterations that become one
    uint32_t stage;                // as in ImagePlan
    bool merges;                   // neighbouring accesses become wider ones
} Mapping;

static inline double volume_of(const double sizes[3]) { return sizes[0] * sizes[1] * sizes[2]; }

// For a warp's whole life.
typedef struct Demand {
    double issue, cache; // the cycles for which it holds the issue slots, and the first-level cache
    double sectors;      // that it exchanges with the second level, weighted by their cost
    double atomics;      // its instructions that the second level must carry out
    double latency;      // how long it lives if it has the multiprocessor to itself
    double registers;    // of each thread, before any spill
    double ring_bytes;   // of shared memory, for staging
    double code;         // as in Cost
} Demand;

Demand demand_find(const Mapping *mapping, const Features *features, const BodyFeatures *body);

// From traffic.c.

// For one warp and one run of a basic block.
typedef struct Traffic {
    double instructions;
    double stores;        // the instructions that write device memory
    double words;         // that each thread loads from device memory
    double held_words;    // that it loads before the loop, and keeps throughout
    double cache_cycles;  // of the first-level cache, which also holds shared memory
    double misses;        // the sectors that loads bring from the second level
    double store_sectors; // that stores send there, weighted by their cost
} Traffic;

Traffic traffic_find(const Mapping *mapping, const BlockFeatures *block);
