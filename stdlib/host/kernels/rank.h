// The heart of the radix sort: puts one tile in the order of one digit, in shared memory, keeping equal
// digits in their order. Settings: Key and Payload (unsigned types), HAS_PAYLOAD, IS_SIGNED, FRACTION_BITS
// (zero for integers), IS_DESCENDING, THREADS (256 or more) and ITEMS for each thread.
#pragma once

#include <kcc/block.h>

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    PASSES = sizeof(Key),
    WARPS = THREADS / warpSize,
    TILE = THREADS * ITEMS,
};

#define SIGN ((Key)((Key)1 << (8 * sizeof(Key) - 1)))
#define NANS ((Key)(((Key)1 << FRACTION_BITS) - 1)) // how many there are of each sign

// To bits that sort as an unsigned number. Negative NaNs would come first, so all is rotated past them.
static inline Key key_encode(Key key) {
    if (FRACTION_BITS) key = (key ^ (key & SIGN ? (Key)-1 : SIGN)) - NANS;
    if (IS_SIGNED) key ^= SIGN;
    return IS_DESCENDING ? ~key : key;
}

static inline Key key_decode(Key key) {
    if (IS_DESCENDING) key = ~key;
    if (IS_SIGNED) key ^= SIGN;
    key += NANS;
    return FRACTION_BITS ? key ^ (key & SIGN ? SIGN : (Key)-1) : key;
}

static inline unsigned key_digit(Key key, int pass) {
    if (sizeof(Key) <= 4) return __byte_perm(key, 0, 0x4440 + pass);
    return __byte_perm(key, (uint64_t)key >> 32, pass) % DIGITS;
}

typedef struct Share {
    Key keys[ITEMS];
    Payload payloads[HAS_PAYLOAD ? ITEMS : 1];
} Share;

[shared] static Key sorted_keys[TILE];
[shared] static Payload sorted_payloads[HAS_PAYLOAD ? TILE : 1];
[shared] static unsigned cursors[WARPS][DIGITS]; // counts, and then where a warp's next key of a digit goes

// A warp holds a contiguous part of the tile, striped across its lanes.
static inline int share_place(int item) { return (warp_index() * ITEMS + item) * warpSize + lane_index(); }

// The tile is filled up with keys that sort last.
[unchecked] static inline void share_load(Share *share, const Key *keys, const Payload *payloads, int count) {
    keys += share_place(0);
    if (HAS_PAYLOAD) payloads += share_place(0);
    [unroll] for (int i = 0; i < ITEMS; i++)
        share->keys[i] = share_place(i) < count ? keys[i * warpSize] : key_decode((Key)-1);
    [unroll] for (int i = 0; i < HAS_PAYLOAD * ITEMS; i++)
        share->payloads[i] = share_place(i) < count ? payloads[i * warpSize] : 0;
    [unroll] for (int i = 0; i < ITEMS; i++) share->keys[i] = key_encode(share->keys[i]);
}

// Gives thread d how many of the tile's keys have the digit d.
[unchecked] static inline unsigned digits_count(const Share *share, int pass) {
    unsigned *counts = cursors[warp_index()], total = 0;
    [unroll] for (int digit = 0; digit < DIGITS; digit += warpSize) counts[digit + lane_index()] = 0;
    sync_warp(KCC_ALL_LANES);
    [unroll] for (int i = 0; i < ITEMS; i++) atomic_add(&counts[key_digit(share->keys[i], pass)], 1);
    sync_threads();
    if (threadIdx.x < DIGITS)
        [unroll] for (int warp = 0; warp < WARPS; warp++) total += cursors[warp][threadIdx.x];
    return total;
}

// Takes that count, and gives thread d the place of the first key with the digit d.
[unchecked] static inline unsigned cursors_start(unsigned count) {
    unsigned start = block_scan_exclusive_sum(count, 0U), place = start;
    if (threadIdx.x < DIGITS)
        [unroll] for (int warp = 0; warp < WARPS; warp++) {
            unsigned own = cursors[warp][threadIdx.x];
            cursors[warp][threadIdx.x] = place;
            place += own;
        }
    sync_threads();
    return start;
}

// The lanes that have the same digit. On a GPU they vote on each bit, in a form that assembles to a vote and
// a predicated inversion.
static inline unsigned digit_peers(unsigned digit) {
#if __KCC_ARCH__
    unsigned peers = KCC_ALL_LANES, agreeing;
    [unroll] for (int bit = 0; bit < DIGIT_BITS; bit++) {
        asm("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; vote.sync.ballot.b32 %0, set, -1;"
            " @!set not.b32 %0, %0; }" : "=&r"(agreeing) : "r"(digit), "r"(1U << bit));
        peers &= agreeing;
    }
    return peers;
#else
    return warp_match(KCC_ALL_LANES, digit);
#endif
}

[unchecked] static inline void share_scatter(const Share *share, int pass) {
    unsigned below = (1U << lane_index()) - 1, through = 2 * below + 1;
    [unroll] for (int i = 0; i < ITEMS; i++) {
        unsigned digit = key_digit(share->keys[i], pass), peers = digit_peers(digit);
        unsigned *cursor = &cursors[warp_index()][digit], place = *cursor + __builtin_popcount(peers & below);
        sync_warp(KCC_ALL_LANES);
        if (peers <= through) *cursor = place + 1;
        sync_warp(KCC_ALL_LANES);
        sorted_keys[place] = share->keys[i];
        if (HAS_PAYLOAD) sorted_payloads[place] = share->payloads[HAS_PAYLOAD * i];
    }
}
