// CUDA's intrinsics on two shorts or four bytes in one word. `x` and `y` are the lanes of `a` and `b`.

#define LANES(name, Lane, parameters, other, combined) \
    INLINE unsigned name parameters { \
        const int bits = 8 * sizeof(Lane); \
        const int high = ((Lane)-1 < 0 ? 1 << (bits - 1) : 1 << bits) - 1, low = high + 1 - (1 << bits); \
        unsigned word = 0; \
        for (int shift = 0; shift < 32; shift += bits) { \
            int x = (Lane)(a >> shift), y = (Lane)(other >> shift); \
            word += combined; \
        } \
        return word; \
    }
#define PLACED(result) ((unsigned)(result) & ((1 << bits) - 1)) << shift
#define WIDTHS(name, sign, parameters, other, combined) \
    LANES(__v##name##2, sign short, parameters, other, combined) \
    LANES(__v##name##4, sign char, parameters, other, combined)
#define UNARY(name, result) WIDTHS(name, signed, (unsigned a), 0, PLACED(result))
#define BINARY(name, sign, result) WIDTHS(name, sign, (unsigned a, unsigned b), b, PLACED(result))
#define SIGNS(name, result) BINARY(name##s, signed, result) BINARY(name##u, unsigned, result)
#define SATURATED(name, result) \
    BINARY(name, signed, result) \
    BINARY(name##ss, signed, clamp(result, low, high)) \
    BINARY(name##us, unsigned, clamp(result, low, high))
#define ORDER(name, result) SIGNS(cmp##name, -(result)) SIGNS(set##name, result)

UNARY(abs, abs(x)) UNARY(absss, min(abs(x), high)) UNARY(neg, -x) UNARY(negss, min(-x, high))
SATURATED(add, x + y) SATURATED(sub, x - y)
SIGNS(min, min(x, y)) SIGNS(max, max(x, y)) SIGNS(absdiff, abs(x - y))
SIGNS(avg, (x + y + (x + y >= 0)) >> 1) BINARY(haddu, unsigned, (x + y) >> 1)
ORDER(lt, x < y) ORDER(le, x <= y) ORDER(gt, x > y) ORDER(ge, x >= y)
BINARY(cmpeq, signed, -(x == y)) BINARY(seteq, signed, x == y)
BINARY(cmpne, signed, -(x != y)) BINARY(setne, signed, x != y)
WIDTHS(sads, signed, (unsigned a, unsigned b), b, abs(x - y))
WIDTHS(sadu, unsigned, (unsigned a, unsigned b), b, abs(x - y))

#undef LANES
#undef PLACED
#undef WIDTHS
#undef UNARY
#undef BINARY
#undef SIGNS
#undef SATURATED
#undef ORDER

// The DPX intrinsics. Sums wrap in their lanes.
#define EXTREMES(name, lanes, T, pick, add) \
    INLINE T __vi##name##3_##lanes(T a, T b, T c) { return pick(pick(a, b), c); } \
    INLINE T __viadd##name##_##lanes(T a, T b, T c) { return pick((T)add(a, b), c); }
#define RECTIFIED(name, lanes, T, pick, greater) \
    INLINE T __vi##name##_##lanes##_relu(T a, T b) { return greater(pick(a, b), 0); } \
    INLINE T __vi##name##3_##lanes##_relu(T a, T b, T c) { return greater(__vi##name##3_##lanes(a, b, c), 0); } \
    INLINE T __viadd##name##_##lanes##_relu(T a, T b, T c) { return greater(__viadd##name##_##lanes(a, b, c), 0); }
#define WORD_CHOICE(name, lanes, T) \
    INLINE T __vib##name##_##lanes(T a, T b, bool *is_first) { return *is_first = name(a, b) == a, name(a, b); }
#define PAIR_CHOICE(name, lanes, pick) \
    INLINE unsigned __vib##name##_##lanes(unsigned a, unsigned b, bool *high_is_first, bool *low_is_first) { \
        *high_is_first = !((pick(a, b) ^ a) >> 16); \
        *low_is_first = !((pick(a, b) ^ a) & 0xFFFF); \
        return pick(a, b); \
    }
#define WRAPPED(a, b) ((unsigned)a + b)
#define DPX(name) \
    EXTREMES(name, s32, int, name, WRAPPED) EXTREMES(name, s16x2, unsigned, __v##name##s2, __vadd2) \
    EXTREMES(name, u32, unsigned, name, WRAPPED) EXTREMES(name, u16x2, unsigned, __v##name##u2, __vadd2) \
    RECTIFIED(name, s32, int, name, max) RECTIFIED(name, s16x2, unsigned, __v##name##s2, __vmaxs2) \
    WORD_CHOICE(name, s32, int) WORD_CHOICE(name, u32, unsigned) \
    PAIR_CHOICE(name, s16x2, __v##name##s2) PAIR_CHOICE(name, u16x2, __v##name##u2)
DPX(min) DPX(max)

#undef EXTREMES
#undef RECTIFIED
#undef WORD_CHOICE
#undef PAIR_CHOICE
#undef WRAPPED
#undef DPX
