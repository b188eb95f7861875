// What docs/language.md adds to C, said once more in plain GNU C. It shares nothing with kcc's own prelude.
#pragma once

#include "model.h"

#include <math.h>

static Model *model;

// ---- Threads and checks

#define threadIdx model->thread
#define blockIdx model->block
#define blockDim model->block_size
#define gridDim model->grid_size
#define global_index(axis) ((long)blockIdx.axis * blockDim.axis + threadIdx.axis)

#define settle() (model->is_unsettled ? model->settle(model) : (void)0, model->is_reached[__LINE__] = true)
#define assert(condition) ((condition) ? (void)0 : model->fail(model, (ModelCheck){__LINE__}))
#define at(name, dimension, extent, index) index_check(__LINE__, name, dimension, extent, index)
#define written(place) (*(typeof(place) *)write_note(&(place), sizeof(place)))

static long index_check(unsigned line, const char *name, int dimension, long extent, long index) {
    if (index >= 0 && index < extent) return index;
    model->fail(model, (ModelCheck){line, name, dimension, index, extent});
    return 0;
}

static void *write_note(void *address, size_t size) {
    model->write(model, address, size);
    return address;
}

// ---- Integers

// Evaluates each operand once.
#define with(first, second, result)                                                                          \
    ({                                                                                                       \
        __auto_type a = (first);                                                                             \
        __auto_type b = (second);                                                                            \
        result;                                                                                              \
    })

#define min(x, y) with(x, y, a < b ? a : b)
#define max(x, y) with(x, y, a < b ? b : a)

#define abs __builtin_abs

// These four take unsigned operands.
#define divide(x, y) with(x, y, b ? a / b : -1)
#define modulo(x, y) with(x, y, b ? a % b : a)
#define shift_left(x, y) with(x, y, b < 8 * sizeof a ? a << b : 0)
#define shift_right(x, y) with(x, y, b < 8 * sizeof a ? a >> b : 0)

// In CUDA source a NaN gives only the top bit, if the integer or the float has 64 bits.
#define of_nan(T, a, is_cuda)                                                                                \
    (T)((uint64_t)(is_cuda && (sizeof(T) == 8 || sizeof a == 8)) << (8 * sizeof(T) - 1))
#define saturate(T, x, is_cuda, low, high)                                                                   \
    with(x, 0,                                                                                               \
         (typeof(a))0.5 == 0 ? (T)a                                                                          \
         : a != a            ? of_nan(T, a, is_cuda)                                                         \
         : a <= (low)        ? (T)(low)                                                                      \
         : a >= (high)       ? (T)(high)                                                                     \
                             : (T)a)
#define to_int(x, is_cuda) saturate(int, x, is_cuda, INT32_MIN, INT32_MAX)
#define to_unsigned(x, is_cuda) saturate(unsigned, x, is_cuda, 0, UINT32_MAX)
#define to_long(x, is_cuda) saturate(long, x, is_cuda, INT64_MIN, INT64_MAX)

// ---- Floats

// A NaN loses, and -0 is below +0.
#define fmin(x, y) with(x, y, a != a || b < a || (b == a && signbit(b)) ? b : a)
#define fmax(x, y) with(x, y, a != a || b > a || (b == a && !signbit(b)) ? b : a)
#define fminf fmin
#define fmaxf fmax

// The nearest float of 16 bits, of which `digits` hold the fraction.
static uint16_t narrow(double x, int digits) {
    int bias = (1 << (14 - digits)) - 1, infinity = (2 * bias + 1) << digits, sign = signbit(x) ? 0x8000 : 0;
    if (isnan(x)) return 0x7fff;
    if (fabs(x) >= ldexp(2, bias)) return sign | infinity;
    int exponent = max(ilogb(x), 1 - bias);
    return sign | (((exponent + bias - 1) << digits) + (int)rint(ldexp(fabs(x), digits - exponent)));
}

static float widen(uint16_t bits, int digits) {
    int bias = (1 << (14 - digits)) - 1, exponent = (bits & 0x7fff) >> digits;
    int fraction = bits & ((1 << digits) - 1);
    float size = exponent > 2 * bias ? fraction ? NAN : INFINITY
                 : exponent          ? ldexpf(fraction + (1 << digits), exponent - bias - digits)
                                     : ldexpf(fraction, 1 - bias - digits);
    return bits & 0x8000 ? -size : size;
}

typedef uint16_t half, bfloat16;
enum { half_digits = 10, bfloat16_digits = 7 };

#define from_real(T, x) narrow(x, T##_digits)
#define to_float(T, x) widen(x, T##_digits)
#define operate(T, x, op, y) from_real(T, to_float(T, x) op to_float(T, y))
#define update(T, place, op, value) with(&(place), value, *a = operate(T, *a, op, b))
#define operate_pairs(left, op, right)                                                                       \
    with(left, right, ((half2){operate(half, a.x, op, b.x), operate(half, a.y, op, b.y)}))

// ---- Vectors

// clang-format off
typedef struct { _Alignas(4) half x; half y; } half2;
typedef struct { _Alignas(8) float x; float y; } float2;
typedef struct { _Alignas(16) float x; float y, z, w; } float4;
typedef struct { _Alignas(16) double x; double y; } double2;
typedef struct { _Alignas(8) int x; int y; } int2;
typedef struct { _Alignas(4) unsigned char x; unsigned char y, z, w; } uchar4;
// clang-format on

// ---- Atomics. No other thread runs meanwhile.

#define modify(address, value, result)                                                                       \
    with(address, (typeof(*(address)))(value), ({                                                            \
             typeof(b) old = *a, new = (result);                                                             \
             if (new != old) written(*a) = new;                                                              \
             old;                                                                                            \
         }))
#define atomic_load(address) (*(address))
#define atomic_add(address, value) modify(address, value, old + b)
#define atomic_sub(address, value) modify(address, value, old - b)
#define atomic_and(address, value) modify(address, value, b &old)
#define atomic_or(address, value) modify(address, value, old | b)
#define atomic_xor(address, value) modify(address, value, old ^ b)
#define atomic_min(address, value) modify(address, value, b < old ? b : old)
#define atomic_max(address, value) modify(address, value, b > old ? b : old)
#define atomic_inc(address, limit) modify(address, limit, old >= b ? 0 : old + 1)
#define atomic_dec(address, limit) modify(address, limit, !old || old > b ? b : old - 1)
#define atomic_exchange(address, value) modify(address, value, b)
#define atomic_cas(address, expected, value) modify(address, value, old == (expected) ? b : old)

// ---- Barriers and warps

#define sync_threads() sync_threads_count(false)
#define sync_threads_count(condition) model->barrier(model, condition)
#define sync_threads_or(condition) (sync_threads_count(condition) > 0)
#define sync_threads_and(condition) (sync_threads_count(!(condition)) == 0)

static unsigned warp_match(unsigned mask, uint64_t value) {
    uint64_t values[MODEL_WARP_SIZE];
    unsigned same = 0;
    model->gather(model, mask, value, values);
    for (int lane = 0; lane < MODEL_WARP_SIZE; lane++) same |= (unsigned)(values[lane] == value) << lane;
    return same & mask;
}

static unsigned warp_ballot(unsigned mask, bool holds) {
    return warp_match(mask, holds) ^ (holds ? 0 : mask);
}

#define warp_any(mask, condition) (warp_ballot(mask, condition) != 0)
#define warp_all(mask, condition) (warp_ballot(mask, !(condition)) == 0)
#define sync_warp(mask) warp_match(mask, 0)

static uint64_t lane_read(unsigned mask, uint64_t value, unsigned lane) {
    uint64_t values[MODEL_WARP_SIZE];
    model->gather(model, mask, value, values);
    return values[lane];
}

// `source` may use `own`, `first` and `last`: this lane, and the ends of its segment.
#define shuffle(mask, x, operand, width, source)                                                             \
    with(x, (unsigned)(operand), ({                                                                          \
             unsigned own = model->lane, first = own & -(width), last = first + (width) - 1;                 \
             union {                                                                                         \
                 typeof(a) value;                                                                            \
                 uint64_t bits;                                                                              \
             } word = {a};                                                                                   \
             word.bits = lane_read(mask, word.bits, source);                                                 \
             word.value;                                                                                     \
         }))
#define warp_shuffle(mask, x, lane, width) shuffle(mask, x, lane, width, first + b % (width))
#define warp_shuffle_up(mask, x, by, width) shuffle(mask, x, by, width, own >= first + b ? own - b : own)
#define warp_shuffle_down(mask, x, by, width) shuffle(mask, x, by, width, own + b <= last ? own + b : own)
#define warp_shuffle_xor(mask, x, by, width) shuffle(mask, x, by, width, (own ^ b) <= last ? own ^ b : own)
