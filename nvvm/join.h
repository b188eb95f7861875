// One PTX module from several that were compiled apart.
#pragma once

#include "support/map.h"
#include "support/text.h"

typedef struct PtxJoin {
    Text whole;
    Map declarations; // for each name at the module's level, the line that declared it
    uint32_t part_count;
} PtxJoin;

// The parts must have the same variables, no kernel in common and no line tables.
void ptx_join_add(PtxJoin *join, const Text *ptx);
