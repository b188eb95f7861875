// How each plain kernel is launched, and at which sizes.
#include "bench/problems.h"

#define TENSOR(role, type, spread, ...) {ROLE_##role, KCC_##type, KCC_SHAPE(__VA_ARGS__), 0, spread, 0}
#define FLOATS(role, ...) TENSOR(role, F32, 1, __VA_ARGS__)
#define BYTES(role, ...) TENSOR(role, U8, 256, __VA_ARGS__)
#define INT(n) {.role = ROLE_SCALAR, .type = KCC_I32, .value = (n)}
#define FLOAT(x) {.role = ROLE_SCALAR, .type = KCC_F32, .value = (x)}
#define EXTENT(n) {.role = ROLE_EXTENT, .type = KCC_I32, .value = (n)}
#define LINE(n) .threads = {n, 1, 1}, .block = {256, 1, 1}
#define SQUARE(n) .threads = {n, n, 1}, .block = {16, 16, 1}

static Problem add(int64_t n) {
    return (Problem){LINE(n), .operands = {FLOATS(INPUT, n), FLOATS(INPUT, n), FLOATS(OUTPUT, n), EXTENT(n)}};
}

static Problem grayscale(int64_t n) {
    return (Problem){SQUARE(n),
                     .operands = {BYTES(INPUT, n, n, 4), BYTES(OUTPUT, n, n), EXTENT(n), EXTENT(n)},
                     .slack = 1};
}

static Problem box_filter(int64_t n) {
    return (Problem){
        SQUARE(n), .operands = {BYTES(INPUT, n, n, 4), BYTES(OUTPUT, n, n, 4), EXTENT(n), EXTENT(n), INT(3)}};
}

static Problem matmul(int64_t n) {
    return (Problem){SQUARE(n),
                     .operands = {FLOATS(INPUT, n, n), FLOATS(INPUT, n, n), FLOATS(OUTPUT, n, n), EXTENT(n)}};
}

static Problem matmul_tiled(int64_t n) {
    int64_t width = 32, tiles = (n + width - 1) / width;
    Problem problem = matmul(n);
    problem.block[0] = problem.block[1] = width;
    problem.operands[4] = (Operand)INT(width);
    problem.operands[5] = (Operand)INT(tiles);
    return problem;
}

static Problem square_map(int64_t n) {
    return (Problem){SQUARE(n), .operands = {FLOATS(INPUT, n, n), FLOATS(OUTPUT, n, n), EXTENT(n)}};
}

static Problem convolution(int64_t n) {
    return (Problem){SQUARE(n), .operands = {FLOATS(INPUT, n + 8, n + 8), FLOATS(INPUT, 7, 7),
                                             FLOATS(OUTPUT, n, n), EXTENT(n), EXTENT(7)}};
}

static Problem syrk(int64_t n) {
    return (Problem){SQUARE(n),
                     .operands = {FLOATS(INPUT, n, n), FLOATS(OUTPUT, n, n), EXTENT(n), FLOAT(0.5)},
                     .reads_outputs = true};
}

// Pulls from opposite sides cancel, so a sum's rounding follows the number of bodies, not its own size.
static Problem nbody(int64_t n) {
    return (Problem){LINE(n), .operands = {FLOATS(INPUT, n, 4), FLOATS(OUTPUT, n, 4), EXTENT(n)},
                     .slack = 1e-5 * n};
}

static Problem stencil3d(int64_t n) {
    return (Problem){.threads = {n, n, n},
                     .block = {32, 4, 2},
                     .operands = {FLOATS(INPUT, n, n, n), FLOATS(OUTPUT, n, n, n), EXTENT(n)}};
}

static Problem histogram(int64_t n) {
    return (Problem){LINE(n),
                     .operands = {TENSOR(INPUT, I32, 4096, n), TENSOR(OUTPUT, I32, 0, 4096), EXTENT(n)},
                     .reads_outputs = true};
}

// Rows hold 9 to 23 entries, scattered over a band beside the diagonal.
static Problem spmv(int64_t n) {
    int64_t entries = 16 * (n + 1), band = 4096;
    Operand starts = TENSOR(INPUT, I32, 8, n + 1), columns = TENSOR(INPUT, I32, band, entries);
    starts.slope = 16;
    columns.slope = 1.0 / 16;
    return (Problem){LINE(n), .operands = {starts, columns, FLOATS(INPUT, entries),
                                           FLOATS(INPUT, n + 1 + band), FLOATS(OUTPUT, n), EXTENT(n)}};
}

static Problem softmax(int64_t n) {
    int64_t rows = 64 * n + n % 64;
    return (Problem){LINE(rows),
                     .operands = {FLOATS(INPUT, rows, n), FLOATS(OUTPUT, rows, n), EXTENT(rows), EXTENT(n)}};
}

static Problem reduce(int64_t n) {
    return (Problem){LINE(n), .operands = {FLOATS(INPUT, n), FLOATS(OUTPUT, (n + 255) / 256), EXTENT(n)}};
}

static Problem matvec(int64_t n) {
    return (Problem){LINE(n),
                     .operands = {FLOATS(INPUT, n, n), FLOATS(INPUT, n), FLOATS(OUTPUT, n), EXTENT(n)}};
}

static Problem layer_norm(int64_t n) {
    int64_t rows = 16 * n;
    return (Problem){LINE(256 * rows),
                     .operands = {FLOATS(INPUT, rows, n), FLOATS(INPUT, n), FLOATS(INPUT, n),
                                  FLOATS(OUTPUT, rows, n), EXTENT(n)},
                     .slack = 1e-5};
}

static Problem kmeans(int64_t n) {
    return (Problem){LINE(n), .operands = {FLOATS(INPUT, n, 16), FLOATS(INPUT, 64, 16),
                                           TENSOR(OUTPUT, I32, 64, n), EXTENT(n), EXTENT(64), EXTENT(16)}};
}

static Problem sobel(int64_t n) {
    return (Problem){SQUARE(n),
                     .operands = {TENSOR(INPUT, U8, 64, n, n), BYTES(OUTPUT, n, n), EXTENT(n), EXTENT(n)}};
}

static Problem black_scholes(int64_t n) {
    Operand money = TENSOR(INPUT, F32, 25, n), years = TENSOR(INPUT, F32, 10, n);
    money.value = 5;
    years.value = 0.25;
    return (Problem){LINE(n),
                     .operands = {money, money, years, FLOATS(OUTPUT, n), FLOATS(OUTPUT, n), FLOAT(0.02),
                                  FLOAT(0.3), EXTENT(n)},
                     .slack = 1e-4};
}

// nvcc fuses other products than C does, and near the set's edge that changes the count.
static Problem mandelbrot(int64_t n) {
    return (Problem){SQUARE(n), .operands = {TENSOR(OUTPUT, I32, 1, n, n), EXTENT(n), INT(256)},
                     .strays = 0.005};
}

static Problem floyd_warshall(int64_t n) {
    return (Problem){SQUARE(n), .operands = {TENSOR(OUTPUT, I32, 1000, n, n), EXTENT(n), INT(7)},
                     .reads_outputs = true};
}

static Problem life(int64_t n) {
    return (Problem){SQUARE(n), .operands = {TENSOR(INPUT, U8, 2, n, n), BYTES(OUTPUT, n, n), EXTENT(n)}};
}

static Problem max_pool(int64_t n) {
    int64_t channels = n / 2;
    return (Problem){LINE(channels * n * n),
                     .operands = {FLOATS(INPUT, channels, 2 * n, 2 * n), FLOATS(OUTPUT, channels, n, n),
                                  EXTENT(channels), EXTENT(2 * n), EXTENT(n), INT(2)}};
}

static Problem saxpy(int64_t n) {
    int64_t threads = n < 1 << 20 ? n / 4 : 1 << 20;
    return (Problem){LINE(threads), .operands = {FLOATS(INPUT, n), FLOATS(OUTPUT, n), FLOAT(0.5), EXTENT(n)},
                     .reads_outputs = true};
}

static Problem embedding(int64_t n) {
    int64_t tokens = 64 * n, words = 32 * n;
    return (Problem){LINE(tokens * n),
                     .operands = {TENSOR(INPUT, I32, words, tokens), FLOATS(INPUT, words, n),
                                  FLOATS(OUTPUT, tokens, n), EXTENT(tokens), EXTENT(n)}};
}

// nvcc fuses a coordinate's product into its fraction, which then has more digits.
static Problem resize(int64_t n) {
    int64_t m = n * 3 / 5;
    return (Problem){SQUARE(n), .operands = {FLOATS(INPUT, m, m), FLOATS(OUTPUT, n, n), EXTENT(m), EXTENT(n)},
                     .slack = 1e-3};
}

static Problem conv_layer(int64_t n) {
    int64_t channels = n / 4;
    return (Problem){.threads = {n, n, channels},
                     .block = {16, 16, 1},
                     .operands = {FLOATS(INPUT, channels, n, n), FLOATS(INPUT, channels, channels, 3, 3),
                                  FLOATS(OUTPUT, channels, n, n), EXTENT(channels), EXTENT(n), EXTENT(3)}};
}

static Problem bitonic(int64_t n) {
    return (Problem){LINE(n), .operands = {TENSOR(INPUT, I32, 1e9, n), TENSOR(OUTPUT, I32, 1, n), EXTENT(n),
                                           INT(64), INT(512)}};
}

static Problem fft_stage(int64_t rows) {
    int64_t n = 2;
    while (n < rows) n *= 2;
    return (Problem){.threads = {n / 2, rows, 1},
                     .block = {32, 8, 1},
                     .operands = {FLOATS(INPUT, rows, n, 2), FLOATS(INPUT, 16, 2), FLOATS(OUTPUT, rows, n, 2),
                                  EXTENT(rows), EXTENT(n), EXTENT(16)},
                     .slack = 1e-6};
}

static Problem attention(int64_t n) {
    int64_t heads = 12, depth = 64;
    return (Problem){.threads = {n, n, heads},
                     .block = {16, 16, 1},
                     .operands = {FLOATS(INPUT, heads, n, depth), FLOATS(INPUT, heads, n, depth),
                                  FLOATS(OUTPUT, heads, n, n), EXTENT(n), EXTENT(depth)}};
}

static Problem block_scan(int64_t n) {
    return (Problem){LINE(n),
                     .operands = {TENSOR(INPUT, I32, 1000, n), TENSOR(OUTPUT, I32, 1, n), EXTENT(n)}};
}

static Problem median(int64_t n) {
    return (Problem){SQUARE(n), .operands = {BYTES(INPUT, n, n), BYTES(OUTPUT, n, n), EXTENT(n)}};
}

// A particle that only just reaches the floor may bounce a step later under other rounding.
static Problem particles(int64_t n) {
    return (Problem){LINE(n), .operands = {FLOATS(OUTPUT, n, 6), EXTENT(n), FLOAT(0.05)}, .slack = 1e-4,
                     .strays = 0.001, .reads_outputs = true};
}

const char *const size_names[SIZE_COUNT] = {"round", "ragged", "small", "tiny"};

const Plain plains[] = {
    {"add", add, GROUP_TEN, {1 << 27, (1 << 27) - 3, 1 << 16, 1001}},
    {"grayscale", grayscale, GROUP_TEN, {8192, 8189, 256, 37}},
    {"box_filter", box_filter, GROUP_TEN, {8192, 8189, 256, 37}},
    {"matmul", matmul, GROUP_TEN, {4096, 4093, 128, 37}},
    {"matmul_tiled", matmul_tiled, GROUP_TEN, {4096, 4093, 128, 37}},
    {"jacobi", square_map, GROUP_TEN, {8192, 8189, 256, 37}},
    {"transpose", square_map, GROUP_TEN, {8192, 8189, 256, 37}},
    {"convolution", convolution, GROUP_TEN, {8192, 8189, 256, 37}},
    {"syrk", syrk, GROUP_TEN, {2048, 2045, 128, 37}},
    {"nbody", nbody, GROUP_TEN, {270336, 270333, 1024, 301}},
    {"stencil3d", stencil3d, GROUP_OTHER, {512, 509, 32, 11}},
    {"histogram", histogram, GROUP_INDIRECT, {1 << 25, (1 << 25) - 3, 1 << 16, 1001}},
    {"spmv", spmv, GROUP_INDIRECT, {1 << 22, (1 << 22) - 3, 4096, 301}},
    {"softmax", softmax, GROUP_OTHER, {1024, 1021, 32, 5}},
    {"reduce", reduce, GROUP_OTHER, {1 << 27, (1 << 27) - 3, 1 << 16, 1001}},
    {"matvec", matvec, GROUP_OTHER, {16384, 16381, 256, 37}},
    {"vecmat", matvec, GROUP_OTHER, {16384, 16381, 256, 37}},
    {"layer_norm", layer_norm, GROUP_OTHER, {2048, 2045, 32, 5}},
    {"kmeans", kmeans, GROUP_OTHER, {1 << 22, (1 << 22) - 3, 4096, 301}},
    {"sobel", sobel, GROUP_OTHER, {8192, 8189, 256, 37}},
    {"black_scholes", black_scholes, GROUP_OTHER, {1 << 25, (1 << 25) - 3, 1 << 16, 1001}},
    {"mandelbrot", mandelbrot, GROUP_OTHER, {4096, 4093, 256, 37}},
    {"floyd_warshall", floyd_warshall, GROUP_OTHER, {8192, 8189, 256, 37}},
    {"life", life, GROUP_OTHER, {8192, 8189, 256, 37}},
    {"max_pool", max_pool, GROUP_OTHER, {384, 381, 32, 11}},
    {"saxpy", saxpy, GROUP_UNSEEN, {1 << 27, (1 << 27) - 3, 1 << 16, 1001}},
    {"embedding", embedding, GROUP_UNSEEN, {768, 765, 32, 5}},
    {"resize", resize, GROUP_UNSEEN, {8192, 8189, 256, 37}},
    {"conv_layer", conv_layer, GROUP_UNSEEN, {256, 253, 32, 11}},
    {"bitonic", bitonic, GROUP_UNSEEN, {1 << 27, (1 << 27) - 3, 1 << 16, 1001}},
    {"fft_stage", fft_stage, GROUP_UNSEEN, {8192, 8189, 256, 37}},
    {"attention", attention, GROUP_UNSEEN, {2048, 2045, 64, 21}},
    {"block_scan", block_scan, GROUP_UNSEEN, {1 << 27, (1 << 27) - 3, 1 << 16, 1001}},
    {"median", median, GROUP_UNSEEN, {8192, 8189, 256, 37}},
    {"particles", particles, GROUP_UNSEEN, {1 << 24, (1 << 24) - 3, 1 << 14, 301}},
    {0},
};

size_t plains_count(void) { return sizeof plains / sizeof *plains - 1; }

kcc_config problem_config(const Problem *problem) {
    kcc_config config = {0};
    for (int axis = 0; axis < 3; axis++) {
        config.block[axis] = problem->block[axis];
        config.grid[axis] = (problem->threads[axis] + problem->block[axis] - 1) / problem->block[axis];
    }
    return config;
}
