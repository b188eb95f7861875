// A variant that may become a candidate: it has been through kcc's own passes, which cost little beside
// NVIDIA's tools, so its manifest shows whether it is worth the rest.
#pragma once

#include "compiler/pipeline.h"
#include "ir/variant/example/example.h"

// In instructions. NVIDIA's tools take about a tenth of a millisecond for each, and the longest job sets the
// time of the whole command.
enum { PROPOSAL_MOST_SIZE = 6000 };

typedef struct Proposal {
    const CompilerRequest *request; // for the whole module
    const char *ir;                 // portable, of this kernel alone
    const char *symbol;
    const Example *example;
    uint32_t rank;
    Arena *arena; // its own

    const char *identity; // equal for two that are the same code; NULL if there is no such variant
    ImagePlan plan;
    bool assumes_block;
    uint32_t predicted; // as in ImageVariant
    uint32_t size;      // in instructions
    NvvmJob job;
} Proposal;

// Fills in the second half.
void proposal_build(Proposal *proposal);
