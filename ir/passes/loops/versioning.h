// Loop versioning: a copy of a counted loop, with fewer checks, runs ahead of the loop itself. The loop takes
// over where the copy ended, and so finds nothing left to do; or from the start, if the copy did not run or
// its work is dropped. Either way the loop's own values reach their uses. Its header runs once more than
// before, so it may only read.
#pragma once

#include "ir/clone.h"
#include "ir/passes/loops/counted_loop.h"

typedef struct Version {
    const CountedLoop *counted;
    Cloner cloner;
    IrBlock *entry, *join; // the blocks before the copy and before the original loop
    IrBuilder after;       // emits after the copy
} Version;

// Threads may take different copies, so neither may hold a barrier or a warp operation.
bool version_is_possible(const CountedLoop *counted);

// Makes the copy, which lacks the checks in `affine` (check_is_affine) and runs only if they pass in every
// iteration. It keeps the checks in `clamped`, whose extents must be invariant, and runs only if none of
// those extents is zero.
Version version_begin(const CountedLoop *counted, const IrValues *affine, const IrValues *clamped);

// The copy's work is kept if `is_kept` is true.
void version_end(Version *version, IrValue *is_kept);
