// 16x16 tiles for the tensor cores. A tile is spread over the 32 lanes of a whole warp, which make each call
// together. Every kind of tile has the same layout, so elements can be worked on in place, and a product can
// be the next one's factor. Before sm_80 and on cpu, plain arithmetic stands in for the tensor cores.
#ifndef KCC_TILE_H
#define KCC_TILE_H

#include <kcc/warp.h>

enum { KCC_TILE_SIZE = 16, KCC_TILE_SHARE = 8 }; // a lane's share of the elements

typedef union half_tile {
    half at[KCC_TILE_SHARE];
    unsigned pairs[KCC_TILE_SHARE / 2];
} half_tile;

typedef union bfloat16_tile {
    bfloat16 at[KCC_TILE_SHARE];
    unsigned pairs[KCC_TILE_SHARE / 2];
} bfloat16_tile;

typedef struct float_tile {
    float at[KCC_TILE_SHARE];
} float_tile;

// Where this lane's at[i] lies. A lane has two neighbours from each 8x8 quarter.
static inline int tile_row(int i) { return lane_index() / 4 + i / 2 % 2 * 8; }
static inline int tile_column(int i) { return lane_index() % 4 * 2 + i % 2 + i / 4 * 8; }

// From and to any memory, converting the elements. `stride` is the distance between rows, in elements.
[generic(Tile, T)] static inline void tile_load(Tile *tile, const T *from, long stride) {
    [unroll] for (int i = 0; i < KCC_TILE_SHARE; i++)
        tile->at[i] = from[tile_row(i) * stride + tile_column(i)];
}

[generic(Tile, T)] static inline void tile_load_transposed(Tile *tile, const T *from, long stride) {
    [unroll] for (int i = 0; i < KCC_TILE_SHARE; i++)
        tile->at[i] = from[tile_column(i) * stride + tile_row(i)];
}

[generic(T, Tile)] static inline void tile_store(T *to, long stride, const Tile *tile) {
    [unroll] for (int i = 0; i < KCC_TILE_SHARE; i++) to[tile_row(i) * stride + tile_column(i)] = tile->at[i];
}

[generic(To, From)] static inline void tile_convert(To *to, const From *from) {
    [unroll] for (int i = 0; i < KCC_TILE_SHARE; i++) to->at[i] = from->at[i];
}

#define KCC_SAME_TYPE_(a, b) _Generic(a, __typeof__((void)0, b): true, default: false)

// Each lane names eight neighbours in shared memory: lanes 0 to 15 the left halves of the rows, and the
// others the right halves.
[generic(Tile, T), unchecked]
static inline void kcc_tile_fetch_(Tile *tile, const T *own, [specialize] bool transposes) {
    _Static_assert(sizeof(T) == 2 && KCC_SAME_TYPE_(tile->at[0], (T)0),
                   "the tile and the shared memory must both hold half, or both bfloat16");
#if __KCC_ARCH__ >= 80
    // A transposed tile is most often the second factor, whose registers the hardware wants in this order.
    unsigned *pairs = tile->pairs;
    if (transposes)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs[0]), "=r"(pairs[2]), "=r"(pairs[1]), "=r"(pairs[3])
                     : "l"(__builtin_shared_offset((uintptr_t)own)) : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
                     : "l"(__builtin_shared_offset((uintptr_t)own)) : "memory");
#else
    [unroll(1)] for (int i = 0; i < KCC_TILE_SHARE; i++) {
        int row = transposes ? tile_column(i) : tile_row(i),
            column = transposes ? tile_row(i) : tile_column(i);
        tile->at[i] = ((const T *)warp_shuffle(KCC_ALL_LANES, (uintptr_t)own,
                                               column / 8 * 16 + row))[column % 8];
    }
#endif
}

// The same loads in one instruction, from shared memory whose rows are aligned to 16 bytes.
[generic(Tile, T)] static inline void tile_load_shared(Tile *tile, const T *from, int stride) {
    kcc_tile_fetch_(tile, from + (lane_index() % 16 * stride + lane_index() / 16 * 8), false);
}

[generic(Tile, T)] static inline void tile_load_shared_transposed(Tile *tile, const T *from, int stride) {
    kcc_tile_fetch_(tile, from + (lane_index() % 16 * stride + lane_index() / 16 * 8), true);
}

// The place of an element in a swizzled matrix, whose width is 32 or a multiple of 64. Runs of eight elements
// change places within their row, so that neither filling the matrix nor loading tiles has bank conflicts.
static inline int tile_swizzle([specialize] int width, int row, int column) {
    _Static_assert(width == 32 || width % 64 == 0, "a swizzled matrix is 32 wide, or a multiple of 64");
    return row * width + (column ^ (width == 32 ? row >> 1 & 3 : row & 7) * 8);
}

// In this form, tiles at constant distances share one address register.
[generic(T)]
static inline const T *kcc_tile_swizzled_(const T *matrix, [specialize] int width, int row, int column) {
    return matrix + tile_swizzle(width, lane_index() % 16, (column & 63) + lane_index() / 16 * 8) +
           (row * width + (column & ~63));
}

// `row` and `column` are the tile's corner in the matrix, and multiples of 16.
[generic(Tile, T)]
static inline void tile_load_swizzled(Tile *tile, const T *matrix, [specialize] int width, int row,
                                      int column) {
    kcc_tile_fetch_(tile, kcc_tile_swizzled_(matrix, width, row, column), false);
}

[generic(Tile, T)]
static inline void tile_load_swizzled_transposed(Tile *tile, const T *matrix, [specialize] int width, int row,
                                                 int column) {
    kcc_tile_fetch_(tile, kcc_tile_swizzled_(matrix, width, row, column), true);
}

#if __KCC_ARCH__ >= 80

#define KCC_MULTIPLY_ADD_(type)                                                                              \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                              \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                           \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                \
                 : "r"(a->pairs[0]), "r"(a->pairs[1]), "r"(a->pairs[2]), "r"(a->pairs[3]),                   \
                   "r"(b->pairs[side]), "r"(b->pairs[side + 2]))

// The left or the right eight columns of the product.
[generic(Tile), unchecked]
static inline void kcc_tile_side_(float *sums, const Tile *a, const Tile *b, int side) {
    if (KCC_SAME_TYPE_(a->at[0], (half)0))
        KCC_MULTIPLY_ADD_("f16");
    else
        KCC_MULTIPLY_ADD_("bf16");
}

#undef KCC_MULTIPLY_ADD_

#else

// Four neighbouring lanes hold a row of each quarter between them.
[generic(Tile), unchecked]
static inline void kcc_tile_side_(float *sums, const Tile *a, const Tile *b, int side) {
    [unroll(1)] for (int holder = 0; holder < 4; holder++) {
        Tile rows;
        [unroll] for (int i = 0; i < 4; i++)
            rows.pairs[i] = warp_shuffle(KCC_ALL_LANES, a->pairs[i], holder, 4);
        [unroll] for (int column = 0; column < 2; column++) {
            Tile other;
            [unroll] for (int i = side; i < 4; i += 2)
                other.pairs[i] = warp_shuffle(KCC_ALL_LANES, b->pairs[i], tile_column(column) * 4 + holder);
            [unroll] for (int k = 0; k < 4; k++) {
                int i = k / 2 * 4 + k % 2;
                float factor = other.at[i + 2 * side];
                sums[column] += (float)rows.at[i] * factor;
                sums[column + 2] += (float)rows.at[i + 2] * factor;
            }
        }
    }
}

#endif

// Adds a times the transpose of b: sum[i][j] += a[i][k] * b[j][k]. So for the usual product, load b
// transposed.
[generic(Tile)] static inline void tile_multiply_add(float_tile *sum, const Tile *a, const Tile *b) {
    _Static_assert(sizeof a->at[0] == 2, "the factors must be tiles of half or of bfloat16");
    kcc_tile_side_(sum->at, a, b, 0);
    kcc_tile_side_(sum->at + 4, a, b, 1);
}

#undef KCC_SAME_TYPE_

#endif
