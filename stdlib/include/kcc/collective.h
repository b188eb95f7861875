// Defines the reductions and scans of one associative operation, over a warp and over a block. Include it
// once for each operation:
//
//     #define KCC_OPERATION xor
//     #define KCC_COMBINE(a, b) ((a) ^ (b))
//     #include <kcc/collective.h>
//
// gives warp_xor, warp_scan_xor, warp_scan_exclusive_xor and their block_ forms, for any number or small
// struct. Every thread of the warp or block must make the call. Values combine in the order of the threads'
// ranks and in a fixed tree, so the operation need not commute or have an identity, and floats give the same
// bits every time. Bools and narrow integers are combined and returned as ints, and 16-bit floats as floats.
#include <kcc/warp.h>

#if !defined(KCC_OPERATION) || !defined(KCC_COMBINE)
#error "define KCC_OPERATION and KCC_COMBINE(a, b) before including <kcc/collective.h>"
#endif

#define KCC_JOIN_(prefix, operation) prefix##operation
#define KCC_EXPAND_(prefix, operation) KCC_JOIN_(prefix, operation)
#define KCC_NAME_(prefix) KCC_EXPAND_(prefix##_, KCC_OPERATION)

#define KCC_TYPE_(T)                                                                                         \
    __typeof__(_Generic(*(T *)0, bool: 0, char: 0, signed char: 0, unsigned char: 0, short: 0,               \
                        unsigned short: 0, half: 0.0F, bfloat16: 0.0F, default: *(T *)0))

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

[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(warp)(T own) {
    KCC_TYPE_(T) value = own;
    return warp_shuffle(warp_mask(), KCC_NAME_(kcc_gather)(value, warp_lanes()), 0);
}

[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(warp_scan)(T own) {
    KCC_TYPE_(T) value = own;
    [unroll] for (unsigned distance = 1; distance < warpSize; distance *= 2) {
        KCC_TYPE_(T) before = warp_shuffle_up(warp_mask(), value, distance);
        if (lane_index() >= distance) value = KCC_COMBINE(before, value);
    }
    return value;
}

[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(warp_scan_exclusive)(T value, T first) {
    KCC_TYPE_(T) before = warp_shuffle_up(warp_mask(), KCC_NAME_(warp_scan)(value), 1), start = first;
    if (lane_index()) start = KCC_COMBINE(start, before);
    return start;
}

// The result has a cell of its own, so that a later call may start before every thread has read it.
[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(block)(T own) {
    [shared, unchecked] KCC_TYPE_(T) totals[warpSize], result;
    KCC_TYPE_(T) value = own;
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

[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(block_scan)(T value) {
    KCC_TYPE_(T) scanned = KCC_NAME_(warp_scan)(value), earlier = KCC_NAME_(kcc_earlier_warps)(scanned);
    if (warp_index()) scanned = KCC_COMBINE(earlier, scanned);
    return scanned;
}

[generic(T)] static inline KCC_TYPE_(T) KCC_NAME_(block_scan_exclusive)(T value, T first) {
    KCC_TYPE_(T) scanned = KCC_NAME_(warp_scan)(value), earlier = KCC_NAME_(kcc_earlier_warps)(scanned);
    KCC_TYPE_(T) before = warp_shuffle_up(warp_mask(), scanned, 1), start = first;
    if (warp_index()) start = KCC_COMBINE(start, earlier);
    if (lane_index()) start = KCC_COMBINE(start, before);
    return start;
}

#undef KCC_TYPE_
#undef KCC_JOIN_
#undef KCC_EXPAND_
#undef KCC_NAME_
#undef KCC_OPERATION
#undef KCC_COMBINE
