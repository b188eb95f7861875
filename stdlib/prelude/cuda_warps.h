// Warp operations. The forms without a mask, from before CUDA 9, take the lanes that are active.

INLINE unsigned __activemask(void) { return warp_active_mask(); }
INLINE unsigned __ballot_sync(unsigned mask, int predicate) { return warp_ballot(mask, predicate); }
INLINE int __any_sync(unsigned mask, int predicate) { return warp_any(mask, predicate); }
INLINE int __all_sync(unsigned mask, int predicate) { return warp_all(mask, predicate); }
INLINE int __uni_sync(unsigned mask, int predicate) {
    return warp_all(mask, predicate) | warp_all(mask, !predicate);
}
INLINE unsigned __ballot(int predicate) { return warp_ballot(warp_active_mask(), predicate); }
INLINE int __any(int predicate) { return warp_any(warp_active_mask(), predicate); }
INLINE int __all(int predicate) { return warp_all(warp_active_mask(), predicate); }

// clang-format off
#define SHUFFLE(name, operation) \
    [generic(T)] INLINE T name##_sync(unsigned mask, T value, int lane, int width = 32) { \
        return operation(mask, value, lane, width); \
    } \
    [generic(T)] INLINE T name(T value, int lane, int width = 32) { \
        return operation(warp_active_mask(), value, lane, width); \
    }
SHUFFLE(__shfl, warp_shuffle)
SHUFFLE(__shfl_up, warp_shuffle_up)
SHUFFLE(__shfl_down, warp_shuffle_down)
SHUFFLE(__shfl_xor, warp_shuffle_xor)
#undef SHUFFLE

[generic(T)] INLINE unsigned __match_any_sync(unsigned mask, T value) { return warp_match(mask, value); }

[generic(T)] INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {
    *same = warp_match(mask, value) == warp_ballot(mask, true);
    return *same ? mask : 0;
}

// A whole warp combines in five steps, and any other set of lanes one by one.
#define REDUCE(name, combined) \
    [generic(T)] INLINE T name(unsigned mask, T value) { \
        unsigned lanes = warp_ballot(mask, true); \
        T a = warp_shuffle(mask, value, __builtin_ctz(lanes)), b; \
        if (lanes == ~0U) { \
            a = value; \
            for (int distance = 16; distance; distance /= 2) b = warp_shuffle_xor(mask, a, distance), a = combined; \
        } else { \
            while (lanes &= lanes - 1) b = warp_shuffle(mask, value, __builtin_ctz(lanes)), a = combined; \
        } \
        return a; \
    }
// clang-format on
REDUCE(__reduce_add_sync, a + b)
REDUCE(__reduce_min_sync, min(a, b))
REDUCE(__reduce_max_sync, max(a, b))
REDUCE(__reduce_and_sync, (a & b))
REDUCE(__reduce_or_sync, a | b)
REDUCE(__reduce_xor_sync, a ^ b)
#undef REDUCE
