// Whole pages for stacks and frames, of which only those that are touched cost memory.
#pragma once

#include "runtime/stream/command.h"

// A zeroed one is empty.
typedef struct Region {
    char *start;
    size_t size;
} Region;

// Makes room for one block of the launch, and may discard the contents. The block may touch `used` of the
// bytes. Returns false if the host could not give as much to every block that runs at the same time.
bool region_reserve(Region *region, size_t size, size_t used, const Dispatch *dispatch);
void region_free(Region *region);
