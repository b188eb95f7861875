// Finds the runs of a block: its loads of neighbouring elements of device memory, which may all happen at the
// first. Nothing between them may write them or leave the kernel, so a thread that makes one makes all.
#pragma once

#include "ir/passes/memory/chunks.h"

// A shorter run gains too little from wide loads to pay for shifting their words.
enum { LEAST_RUN_LOADS = 10 };

typedef struct Run {
    Access span;           // from the first element to the last; no gap in it is as long as a word
    uint32_t element_size; // which divides each address
    uint32_t alignment;    // of the addresses without their constants
    Vec(Member) members;   // in the block's order
} Run;

typedef Vec(Run) Runs;

// `stride` is that of its address along x. A load that neighbouring threads share costs less than the selects
// that would replace it, and one of a narrow element that is near theirs less than taking it out of a word.
static inline bool run_is_worth_realigning(uint32_t element_size, Stride stride) {
    int64_t least = element_size < sizeof(int32_t) ? 2 * CHUNK_MAX_SIZE : 1;
    return stride.kind == STRIDE_VARYING || stride.step / least;
}

// Adds the runs of loads with a partial alignment (accesses.h) that would take LEAST_RUN_LOADS or more, even
// when merged (chunks.h). A load whose type promises more alignment is in none.
void runs_find(Accesses *accesses, const IrBlock *block, Runs *runs);
