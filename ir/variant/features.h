// The features of a specialized kernel: estimates from which plans are ranked. They decide only speed.
#pragma once

#include "ir/variant/interior.h"

typedef struct Features {
    uint32_t size;      // in instructions
    double work;        // the instructions that a thread runs
    uint32_t narrowest; // the size of the smallest element that it loads or stores
    bool has_loops;
    bool is_divergent[2]; // by axis: the lanes of a tile would do most of their work one after another
    // For one of the launch's blocks, in bytes of device memory: all that it loads and stores, the distinct
    // bytes among them, and the traffic that is not coalesced.
    double traffic, footprint, uncoalesced;
} Features;

// Measures the interior's body, where the time goes.
Features features_find(const Pass *pass, const Legality *legality, const Interior *interior);

// Appends a line on memory, for people.
void features_explain(Text *text, const Features *features);
