// Threads that share vector registers, or take turns between barriers, must compute what they do alone.
#include "tests/cpu/program.h"
#include "tests/harness/device.h"

#include <stdlib.h>

static kcc_device *cpu;

static void cpu_open(void) { assert_ok(kcc_device_open("cpu", &cpu)); }
static void cpu_close(void) { assert_ok(kcc_device_close(cpu)); }

TestSuite(gangs, .init = cpu_open, .fini = cpu_close);

static kcc_kernel *kernel_compile(const char *source, kcc_options options) {
    kcc_module *module;
    options.no_cache = true;
    cr_assert_eq(kcc_module_compile(cpu, source, &options, &module), KCC_OK, "%s\n%s", source,
                 kcc_last_error());
    return test_kernel(module, "k");
}

enum { GRID = 2, MAX_THREADS = GRID * 256 };

typedef struct Outputs {
    unsigned values[PROGRAM_OUTPUTS][MAX_THREADS];
} Outputs;

static Outputs program_run(kcc_kernel *kernel, kcc_tensor *in, int64_t width, int64_t height) {
    KCC_SCOPED(tensor) out = NULL;
    Outputs outputs;
    assert_ok(kcc_tensor_create(cpu, KCC_U32, KCC_SHAPE(PROGRAM_OUTPUTS, MAX_THREADS), &out));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {GRID}, .block = {width, height}), in, out, 7));
    assert_ok(kcc_tensor_read(out, &outputs, sizeof outputs));
    return outputs;
}

// The oracle is unoptimized and runs on fibers, which a counting barrier asks for. KCC_TEST_PROGRAMS sets how
// many.
Test(gangs, random_programs) {
    unsigned inputs[PROGRAM_INPUTS];
    for (unsigned i = 0; i < PROGRAM_INPUTS; i++) inputs[i] = i * 2654435761U >> 7;
    kcc_tensor *in;
    assert_ok(kcc_tensor_upload(cpu, KCC_U32, KCC_SHAPE(PROGRAM_INPUTS), inputs, &in));
    const char *wanted = getenv("KCC_TEST_PROGRAMS");
    for (uint64_t seed = 1, last = wanted ? strtoul(wanted, NULL, 10) : 40; seed <= last; seed++) {
        Arena arena = {0};
        Text source = {.arena = &arena};
        program_write(&source, "k", seed);
        kcc_kernel *fast = kernel_compile(source.data, (kcc_options){0});
        kcc_kernel *oracle = kernel_compile(
            source.data,
            (kcc_options){.no_optimize = true,
                          .defines = (const char *[]){"sync_threads()=sync_threads_count(1)", NULL}});
        static const int64_t blocks[][2] = {{64, 2}, {37, 3}, {1, 5}, {24, 5}};
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            Outputs found = program_run(fast, in, blocks[i][0], blocks[i][1]),
                    expected = program_run(oracle, in, blocks[i][0], blocks[i][1]);
            cr_assert_arr_eq(&found, &expected, sizeof found, "seed %lu, block %zu:\n%s", seed, i,
                             source.data);
        }
        arena_free(&arena);
    }
}

// Runs `body` in one block of 40 threads, and expects `expected(t)` in out[t].
static void body_expect(const char *body, int (*expected)(int t)) {
    enum { THREADS = 40 };
    int values[THREADS];
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(THREADS), &out));
    const char *source = test_format("[kernel] void k(int out[]) { int t = threadIdx.x; %s }", body);
    assert_ok(kcc_launch(kernel_compile(source, (kcc_options){0}),
                         KCC_CONFIG(.grid = {1}, .block = {THREADS}), out));
    assert_ok(kcc_tensor_read(out, values, sizeof values));
    for (int t = 0; t < THREADS; t++)
        cr_assert_eq(values[t], expected(t), "thread %d has %d after: %s", t, values[t], body);
}

static int mirrored(int t) { return t < 20 ? 39 - t : 0; }
static int counted(int t) { return t; }

Test(gangs, writes_of_threads_that_return_are_seen_after_a_barrier) {
    body_expect(
        "[shared] int tile[40]; if (t >= 20) { tile[t] = t; return; } sync_threads(); out[t] = tile[39 - t];",
        mirrored);
}

Test(gangs, private_arrays_outlive_barriers) {
    body_expect("int kept[3000]; for (int i = 0; i < 3000; i++) kept[i] = i + out[t]; sync_threads(); out[t] "
                "= kept[t];",
                counted);
}

Test(gangs, a_divergent_barrier_does_not_hang) {
    body_expect("if (t % 3) sync_threads(); out[t] = t;", counted);
}

Test(gangs, a_loop_may_have_two_entries) {
    body_expect("int left = t, sum = 0; if (t % 2) goto odd; while (left) { left--, sum++; odd: left--, "
                "sum++; } out[t] = sum;",
                counted);
}

Test(gangs, an_index_may_wrap_in_lanes_that_do_not_use_it) {
    body_expect("int *p = out + 5; long j = (unsigned)(t - 5); if (t >= 5) p[j] = t; else out[t] = t;",
                counted);
}

Test(gangs, idle_lanes_do_not_divide_or_load) {
    body_expect("if (t) out[t] = (long)t * t / t + out[(long)t + (1L << 40) * !t];", counted);
}

Test(gangs, lanes_may_meet_from_both_sides_of_a_branch) {
    KCC_SCOPED(tensor) out = NULL;
    int values[32];
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(32), &out));
    kcc_kernel *kernel = kernel_compile("[kernel] void k(int out[]) { int t = threadIdx.x;"
                                        "if (t % 2) out[t] = warp_shuffle_xor(~0u, t, 1);"
                                        "else out[t] = -warp_shuffle_xor(~0u, t, 1); }",
                                        (kcc_options){0});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {32}), out));
    assert_ok(kcc_tensor_read(out, values, sizeof values));
    for (int t = 0; t < 32; t++) cr_assert_eq(values[t], t % 2 ? t - 1 : -t - 1);
}

Test(gangs, lanes_that_update_one_word_each_get_their_own_ticket) {
    enum { THREADS = 1 << 14 };
    static int values[THREADS + 1];
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(THREADS + 1), &out));
    kcc_kernel *kernel =
        kernel_compile("[kernel] void k(int out[]) { if (globalIdx.x % 4) out[1 + atomic_add(out, 1)]++; }",
                       (kcc_options){0});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {THREADS}), out));
    assert_ok(kcc_tensor_read(out, values, sizeof values));
    cr_assert_eq(values[0], THREADS / 4 * 3);
    for (int i = 0; i < THREADS; i++) cr_assert_eq(values[1 + i], i < values[0]);
}

Test(gangs, a_fault_names_its_own_thread) {
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(37), &out));
    kcc_kernel *kernel = kernel_compile(
        "[kernel] void k(int out[]) { if (threadIdx.x % 13 == 0) out[threadIdx.x] = 1; }", (kcc_options){0});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {48}), out));
    assert_fails(kcc_sync(cpu), "index 39 is out of bounds");
    assert_contains(kcc_last_error(), "thread (39, 0, 0)");
}

// Each thread of two blocks adds two cells, and its warp's first lane's number from a private array.
static void rows_expect(kcc_kernel *kernel, const int64_t block[3], int shift) {
    enum { MOST = 2 * 1024 };
    static int cells[MOST], found[MOST];
    int width = 2 * (int)block[0], size = (int)(block[0] * block[1] * block[2]);
    for (int i = 0; i < 2 * size; i++) cells[i] = i * i % 1009;
    KCC_SCOPED(tensor) in = NULL;
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_upload(cpu, KCC_I32, KCC_SHAPE(block[2], block[1], width), cells, &in));
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(block[2], block[1], width), &out));
    assert_ok(
        kcc_launch(kernel, KCC_CONFIG(.grid = {2}, .block = {block[0], block[1], block[2]}), in, out, shift));
    assert_ok(kcc_tensor_read(out, found, sizeof(int) * 2 * size));
    for (int i = 0; i < 2 * size; i++) {
        int x = i % width, rank = x % (int)block[0] + i / width * (int)block[0];
        int expected =
            x % 5 == 0 ? 0 : cells[i] + cells[i - x + (x + shift) % width] + rank / 32 * 32 + rank % 3;
        cr_assert_eq(found[i], expected, "cell %d, in blocks of %ldx%ldx%ld", i, block[0], block[1],
                     block[2]);
    }
}

Test(gangs, a_warp_may_span_rows) {
    kcc_kernel *kernel =
        kernel_compile("[kernel] void k(const int in[D][H][W], int out[D][H][W], int shift) {"
                       "    int x = globalIdx.x, y = threadIdx.y, z = threadIdx.z, kept[3];"
                       "    int rank = threadIdx.x + blockDim.x * (y + blockDim.y * z);"
                       "    for (int i = 0; i < 3; i++) kept[(rank + i) % 3] = (rank + i) % 3 + rank;"
                       "    sync_threads();"
                       "    int first = warp_shuffle(~0u, rank, 0) + kept[rank % 3] - rank;"
                       "    if (x % 5) out[z][y][x] = in[z][y][x] + in[z][y][(x + shift) % W] + first; }",
                       (kcc_options){0});
    static const int64_t blocks[][3] = {{8, 8, 4},  {16, 16, 1},  {24, 3, 5},   {10, 10, 1},
                                        {1, 1, 64}, {1, 1023, 1}, {1023, 1, 1}, {3, 31, 11}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) rows_expect(kernel, blocks[i], 3 * (int)i);
}

Test(gangs, a_fault_in_a_warp_of_rows_names_its_own_thread) {
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(37), &out));
    kcc_kernel *kernel =
        kernel_compile("[kernel] void k(int out[]) { int y = warp_shuffle_xor(~0u, threadIdx.y, 1);"
                       "out[threadIdx.x * y * threadIdx.z] = 1; }",
                       (kcc_options){0});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {8, 4, 3}), out));
    assert_fails(kcc_sync(cpu), "index 42 is out of bounds");
    assert_contains(kcc_last_error(), "thread (7, 3, 2)");
}

Test(gangs, a_slice_keeps_its_own_stride) {
    enum { ROWS = 32, WIDE = 3 };
    int values[ROWS][WIDE];
    KCC_SCOPED(tensor) whole = NULL;
    KCC_SCOPED(tensor) pairs = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(ROWS, WIDE), &whole));
    assert_ok(kcc_tensor_slice(whole, 1, 0, 2, &pairs));
    kcc_kernel *kernel =
        kernel_compile("[kernel] void k(int a[N][2]) { a[globalIdx.x][1] = globalIdx.x; }", (kcc_options){0});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {ROWS}), pairs));
    assert_ok(kcc_tensor_read(whole, values, sizeof values));
    for (int row = 0; row < ROWS; row++)
        cr_assert(values[row][0] == 0 && values[row][1] == row && values[row][2] == 0);
}

// LLVM 19's SLP vectorizer drops the sign extension here.
Test(gangs, a_negative_short_is_a_large_unsigned) {
    short in[97] = {-1, [32] = -1, [64] = -1, [96] = -1};
    float values[101];
    KCC_SCOPED(tensor) shorts = NULL;
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_upload(cpu, KCC_I16, KCC_SHAPE(97), in, &shorts));
    assert_ok(kcc_tensor_create(cpu, KCC_F32, KCC_SHAPE(101), &out));
    kcc_kernel *kernel =
        kernel_compile("[kernel] void k(const short *restrict s, float *restrict f) {"
                       "    unsigned a = s[0], b = s[32], c = s[64], d = s[96];"
                       "    f[0] = f[4] + a; f[1] = f[36] + b; f[2] = f[68] + c; f[3] = f[100] + d; }",
                       (kcc_options){.debug = true});
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {1}), shorts, out));
    assert_ok(kcc_tensor_read(out, values, sizeof values));
    for (int i = 0; i < 4; i++) cr_assert_eq(values[i], 0x1p32F);
}
