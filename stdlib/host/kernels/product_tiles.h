// A warp's part of a product of 16-bit floats, in tensor-core tiles.
#pragma once

#include <kcc/tile.h>

enum { SIZE = KCC_TILE_SIZE, TILES_DOWN = WARP_ROWS / SIZE, TILES_ACROSS = WARP_COLUMNS / SIZE };
enum { STEPS = DEPTH / SIZE, A_CHUNK = CHUNK, A_ACROSS = DEPTH / CHUNK };

typedef __typeof__(_Generic((T)0, half: (half_tile){0}, bfloat16: (bfloat16_tile){0})) Tile;

typedef struct Slab {
    _Alignas(128) T a[ROWS * DEPTH];
    _Alignas(128) T b[DEPTH * COLUMNS];
} Slab;

typedef struct Factors {
    Tile a[TILES_DOWN], b[TILES_ACROSS];
} Factors;

typedef struct Sums {
    float_tile at[TILES_DOWN][TILES_ACROSS];
} Sums;

static inline int a_place(int row, int k) { return tile_swizzle(DEPTH, row, k); }
static inline int b_place(int k, int column) { return tile_swizzle(COLUMNS, k, column); }

[unchecked] static inline void factors_load(Factors *factors, const Slab *slab, int top, int left, int step) {
    [unroll] for (int i = 0; i < TILES_DOWN; i++)
        tile_load_swizzled(&factors->a[i], slab->a + top * DEPTH, DEPTH, i * SIZE, step * SIZE);
    [unroll] for (int i = 0; i < TILES_ACROSS; i++)
        tile_load_swizzled_transposed(&factors->b[i], slab->b, COLUMNS, step * SIZE, left + i * SIZE);
}

[unchecked] static inline void sums_add(Sums *sums, const Factors *factors) {
    [unroll] for (int row = 0; row < TILES_DOWN; row++)
        [unroll] for (int column = 0; column < TILES_ACROSS; column++)
            tile_multiply_add(&sums->at[row][column], &factors->a[row], &factors->b[column]);
}

// Neighbouring lanes trade pairs, so that four lanes store a tile's whole row and leave no sector half
// written.
[unchecked] static inline void sums_store_tile(Output output, int top, int left, const float_tile *tile) {
    bool is_odd = lane_index() % 2;
    [unroll] for (int i = 0; i < 4; i += 2) {
        float2 near = {tile->at[i], tile->at[i + 1]}, far = {tile->at[i + 4], tile->at[i + 5]};
        float2 traded = warp_shuffle_xor(KCC_ALL_LANES, is_odd ? near : far, 1);
        float2 first = is_odd ? traded : near, second = is_odd ? far : traded;
        output_store(output, top + tile_row(i), left + tile_column(0) + (is_odd ? 6 : 0),
                     (float[]){first.x, first.y, second.x, second.y}, 4);
    }
}

[unchecked] static inline void sums_store(Output output, const Sums *sums) {
    [unroll] for (int row = 0; row < TILES_DOWN; row++)
        [unroll] for (int column = 0; column < TILES_ACROSS; column++)
            sums_store_tile(output, row * SIZE, column * SIZE, &sums->at[row][column]);
}
