// A warp's part of a product, by ordinary multiply-adds. The lanes form a 4x8 grid, and each holds groups of
// 4x4 sums. A slab of `a` is transposed on its way to shared memory, so that a lane reads both factors four
// at a time.
#pragma once

enum {
    GROUP = 4,
    LANES_DOWN = 4,
    LANES_ACROSS = 8,
    OWN_ROWS = WARP_ROWS / LANES_DOWN,
    OWN_COLUMNS = WARP_COLUMNS / LANES_ACROSS,
};
enum { STEPS = DEPTH, A_CHUNK = 1, A_ACROSS = 8 };

typedef struct Slab {
    _Alignas(16) T a[DEPTH * (ROWS + GROUP)];
    _Alignas(16) T b[DEPTH * COLUMNS];
} Slab;

typedef struct Factors {
    T a[OWN_ROWS], b[OWN_COLUMNS];
} Factors;

typedef struct Sums {
    Sum at[OWN_ROWS][OWN_COLUMNS];
} Sums;

static inline int a_place(int row, int k) { return k * (ROWS + GROUP) + row; }
static inline int b_place(int k, int column) { return k * COLUMNS + column; }

static inline int own_row(int i) {
    return (i / GROUP * LANES_DOWN + lane_index() / LANES_ACROSS) * GROUP + i % GROUP;
}
static inline int own_column(int i) {
    return (i / GROUP * LANES_ACROSS + lane_index() % LANES_ACROSS) * GROUP;
}

[unchecked] static inline void factors_load(Factors *factors, const Slab *slab, int top, int left, int step) {
    const T *a = slab->a + (top + own_row(0)), *b = slab->b + (left + own_column(0));
    [unroll] for (int i = 0; i < OWN_ROWS; i += GROUP)
        load_aligned(factors->a + i, a + a_place(i * LANES_DOWN, step), GROUP);
    [unroll] for (int i = 0; i < OWN_COLUMNS; i += GROUP)
        load_aligned(factors->b + i, b + b_place(step, i * LANES_ACROSS), GROUP);
}

// Back and forth, so that each multiply-add has a factor in common with the one before.
[unchecked] static inline void sums_add(Sums *sums, const Factors *factors) {
    [unroll] for (int row = 0; row < OWN_ROWS; row++)
        [unroll] for (int i = 0; i < OWN_COLUMNS; i++) {
            int column = row % 2 ? OWN_COLUMNS - 1 - i : i;
            sums->at[row][column] += factors->a[row] * factors->b[column];
        }
}

[unchecked] static inline void sums_store(Output output, const Sums *sums) {
    [unroll] for (int row = 0; row < OWN_ROWS; row++)
        [unroll] for (int i = 0; i < OWN_COLUMNS; i += GROUP)
            output_store(output, own_row(row), own_column(i), &sums->at[row][i], GROUP);
}
