// Defines the reductions and scans of one associative operation, over a warp and over a block. Include it
// once for each operation:
//
//     #define KCC_OPERATION xor
//     #define KCC_COMBINE(a, b) ((a) ^ (b))
//     #include <kcc/collective.h>
//
// gives warp_xor, warp_scan_xor, warp_scan_exclusive_xor and their block_ twins, for any number or small
// struct. Every thread of the warp or block must make the call. Values combine in the order of the threads'
// ranks and in a fixed tree, so the operation need not commute or have an identity, and floats give the same
// bits every time.
#include <kcc/warp.h>

#if !defined(KCC_OPERATION) || !defined(KCC_COMBINE)
#error "define KCC_OPERATION and KCC_COMBINE(a, b) before including <kcc/collective.h>"
#endif

#define KCC_JOIN_(prefix, operation) prefix##operation
#define KCC_EXPAND_(prefix, operation) KCC_JOIN_(prefix, operation)
#define KCC_NAME_(prefix) KCC_EXPAND_(prefix##_, KCC_OPERATION)

// Lane 0 gets the result of the first `count` lanes.
[generic(T)] static inline T KCC_NAME_(kcc_gather)(T value, unsigned count) {
    [unroll] for (unsigned distance = 1; distance < warpSize; distance *= 2) {
        if (distance >= count) break;
        T next = warp_shuffle_down(warp_mask(), value, distance);
        // Lane 0's result comes through lanes that are multiples of twice the distance.
        if (count == warpSize || lane_index() + distance < count) value = KCC_COMBINE(value, next);
    }
    return value;
}

[generic(T)] static inline T KCC_NAME_(warp)(T value) {
    return warp_shuffle(warp_mask(), KCC_NAME_(kcc_gather)(value, warp_lanes()), 0);
}

[generic(T)] static inline T KCC_NAME_(warp_scan)(T value) {
    [unroll] for (unsigned distance = 1; distance < warpSize; distance *= 2) {
        T before = warp_shuffle_up(warp_mask(), value, distance);
        if (lane_index() >= distance) value = KCC_COMBINE(before, value);
    }
    return value;
}

[generic(T)] static inline T KCC_NAME_(warp_scan_exclusive)(T value, T first) {
    T before = warp_shuffle_up(warp_mask(), KCC_NAME_(warp_scan)(value), 1);
    return lane_index() ? (T)KCC_COMBINE(first, before) : first;
}

// The result has a cell of its own, so that a later call may start before every thread has read it.
[generic(T)] static inline T KCC_NAME_(block)(T value) {
    [shared, unchecked] T totals[warpSize], result;
    value = KCC_NAME_(kcc_gather)(value, warp_lanes());
    if (lane_index() == 0) totals[warp_index()] = value;
    sync_threads();
    if (warp_index() == 0) {
        value = KCC_NAME_(kcc_gather)(totals[min(lane_index(), block_warps() - 1)], block_warps());
        if (lane_index() == 0) result = value;
    }
    sync_threads();
    return result;
}

// Takes the warp's inclusive scan, and gives the result of all earlier warps: of no meaning in warp 0.
[generic(T)] static inline T KCC_NAME_(kcc_earlier_warps)(T scanned) {
    [shared, unchecked] T totals[warpSize], running[warpSize];
    if (lane_index() == warp_lanes() - 1) totals[warp_index()] = scanned;
    sync_threads();
    if (warp_index() == 0)
        running[lane_index()] = KCC_NAME_(warp_scan)(totals[min(lane_index(), block_warps() - 1)]);
    sync_threads();
    return running[max(warp_index(), 1U) - 1];
}

[generic(T)] static inline T KCC_NAME_(block_scan)(T value) {
    T scanned = KCC_NAME_(warp_scan)(value), earlier = KCC_NAME_(kcc_earlier_warps)(scanned);
    return warp_index() ? (T)KCC_COMBINE(earlier, scanned) : scanned;
}

[generic(T)] static inline T KCC_NAME_(block_scan_exclusive)(T value, T first) {
    T scanned = KCC_NAME_(warp_scan)(value), earlier = KCC_NAME_(kcc_earlier_warps)(scanned);
    T before = warp_shuffle_up(warp_mask(), scanned, 1);
    if (warp_index()) first = KCC_COMBINE(first, earlier);
    return lane_index() ? (T)KCC_COMBINE(first, before) : first;
}

#undef KCC_JOIN_
#undef KCC_EXPAND_
#undef KCC_NAME_
#undef KCC_OPERATION
#undef KCC_COMBINE
