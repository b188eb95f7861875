// Passes a running total from tile to tile within one launch, by decoupled look-back (Merrill and Garland,
// 2016): a tile posts its own total at once, then adds up its predecessors' until it meets one that knows its
// prefix.
//
// Each word of a tile's descriptor holds 32 bits of a total, under a tag with the launch's number. So a
// reader needs no fence, and the descriptors need no clearing between launches. The includer defines Value,
// combine and identity.
#pragma once

#include "claim.h"

#define KCC_OPERATION chain
#define KCC_COMBINE combine
#include <kcc/collective.h>

enum { WARPS = THREADS / warpSize, VALUE_WORDS = (sizeof(Value) + 3) / 4 };

// Once the device is full, polling too soon only slows the posts that a tile is waiting for.
enum { FIRST_DELAYED_TILE = 512, DELAY_NS = 1500 };

typedef enum Posted { POSTED_NOTHING, POSTED_TOTAL, POSTED_PREFIX, POSTED_KINDS = 4 } Posted;

typedef struct Descriptors {
    unsigned launch, tickets;
    _Alignas(128) uint64_t words[][VALUE_WORDS];
} Descriptors;

typedef struct Chain {
    Descriptors *descriptors;
    unsigned tile, tag;
} Chain;

typedef union Words {
    unsigned at[VALUE_WORDS];
    Value value;
} Words;

// A lone tile has no descriptors.
static inline Chain chain_join(Descriptors *descriptors) {
    if (gridDim.x == 1) return (Chain){descriptors};
    unsigned tag = threadIdx.x < warpSize ? atomic_load(&descriptors->launch) * POSTED_KINDS : 0;
    return (Chain){descriptors, tile_claim(&descriptors->tickets), tag};
}

[unchecked] static inline void chain_post(Chain chain, Posted kind, Value value) {
    Words words = {0};
    words.value = value;
    [unroll] for (int i = 0; i < VALUE_WORDS; i++)
        if (threadIdx.x == 0)
            atomic_store(&chain.descriptors->words[chain.tile][i],
                         (uint64_t)(chain.tag + kind) << 32 | words.at[i]);
}

[unchecked] static inline Posted chain_read(Chain chain, int tile, Value *value) {
    uint64_t posts[VALUE_WORDS];
    Words words;
    [unroll] for (int i = 0; i < VALUE_WORDS; i++)
        words.at[i] = posts[i] = atomic_load(&chain.descriptors->words[tile][i]);
    *value = words.value;
    unsigned kind = (unsigned)(posts[0] >> 32) - chain.tag;
    return kind < POSTED_KINDS && posts[0] >> 32 == posts[VALUE_WORDS - 1] >> 32 ? kind : POSTED_NOTHING;
}

// Each lane watches one of the 32 tiles before `end`. Gives their total, back to the latest one with a
// prefix.
static inline Value window_total(Chain chain, int end, bool *has_prefix) {
    int tile = end - warpSize + (int)threadIdx.x;
    for (;;) {
        Value value = identity();
        Posted kind = tile >= 0 ? chain_read(chain, tile, &value) : POSTED_TOTAL;
        unsigned prefixes = warp_ballot(KCC_ALL_LANES, kind == POSTED_PREFIX);
        // None is missing after that one.
        if (warp_ballot(KCC_ALL_LANES, kind == POSTED_NOTHING) <= prefixes) {
            *has_prefix = prefixes;
            return warp_chain(prefixes >> threadIdx.x > 1 ? identity() : value);
        }
    }
}

// For the first warp: the total of all earlier tiles.
static inline Value chain_look_back(Chain chain, Value total) {
    Value before = identity();
    if (gridDim.x == 1) return before;
    if (chain.tile > 0) {
        chain_post(chain, POSTED_TOTAL, total);
        if (__KCC_ARCH__ && chain.tile >= FIRST_DELAYED_TILE) sleep_ns(DELAY_NS);
        bool has_prefix = false;
        for (int end = chain.tile; !has_prefix; end -= warpSize)
            before = combine(window_total(chain, end, &has_prefix), before);
    }
    chain_post(chain, POSTED_PREFIX, combine(before, total));
    // Every tile has posted by now, so every tile has read the number.
    if (chain.tile == gridDim.x - 1 && threadIdx.x == 0)
        atomic_store(&chain.descriptors->launch, chain.tag / POSTED_KINDS + 1);
    return before;
}

// Takes this warp's total, and gives that of all earlier warps, in this tile and in those before it.
[unchecked] static inline Value chain_prefix(Chain chain, Value warp_total) {
    [shared] Value totals[WARPS];
    if (lane_index() == 0) totals[warp_index()] = warp_total;
    sync_threads();
    if (warp_index() == 0) {
        Value through = warp_scan_chain(threadIdx.x < WARPS ? totals[threadIdx.x] : identity());
        Value before = chain_look_back(chain, warp_shuffle(KCC_ALL_LANES, through, WARPS - 1));
        Value earlier = warp_shuffle_up(KCC_ALL_LANES, through, 1);
        if (threadIdx.x < WARPS) totals[threadIdx.x] = threadIdx.x ? combine(before, earlier) : before;
    }
    sync_threads();
    return totals[warp_index()];
}
