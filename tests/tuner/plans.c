// Plans that no ranking offers, as a user may write them in a record. Each either gives the general variant's
// results, or is refused and leaves the launch to the general variant.
#include "tests/tuner/spy.h"

TestSuite(plans, .fini = spy_close, .timeout = 120);

enum { ROWS = 45, COLUMNS = 190, CELLS = ROWS * COLUMNS };

typedef struct Case {
    const char *plan;
    bool is_legal;
} Case;

// The kernel takes an input and an output, to which it adds, so that a thread run twice shows.
static void result_read(kcc_kernel *kernel, int *result) {
    kcc_tensor *in = spy_tensor(KCC_SHAPE(ROWS, COLUMNS)), *out = spy_tensor(KCC_SHAPE(ROWS, COLUMNS));
    for (int i = 0; i < CELLS; i++) result[i] = i * 7919 % 1009;
    assert_ok(kcc_tensor_write(in, result, CELLS * sizeof *result));
    assert_ok(kcc_tensor_fill(out, 1));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {16, 5}, .block = {12, 10}), in, out));
    assert_ok(kcc_tensor_read(out, result, CELLS * sizeof *result));
}

#define GEOMETRY "grid 16 5 1 block 12 10 1"

static const char of_tensors[] = GEOMETRY " slots 6 *16,1 *16,2 =45 =190 =190 =190";

static void cases_try(const char *source, const char *signature, const Case *cases, size_t count) {
    static int expected[CELLS], found[CELLS];
    spy_open("auto");
    result_read(spy_kernel(source), expected);
    cr_assert_eq(spy.last, KCC_GENERAL);
    for (const Case *own = cases; own < cases + count; own++) {
        kcc_kernel *kernel = spy_planned(source, signature, own->plan);
        result_read(kernel, found);
        assert_variant(kernel, own->is_legal ? own->plan : "general");
        cr_assert_null(strstr(explanation_of(kernel), "differs"), "%s", explanation_of(kernel));
        cr_assert_arr_eq(found, expected, sizeof found, "%s", own->plan);
        result_read(kernel, found); // the first launch only checked it
        cr_assert_eq(spy.last != KCC_GENERAL, own->is_legal, "%s", own->plan);
        cr_assert_arr_eq(found, expected, sizeof found, "%s", own->plan);
    }
}

static const char stencil[] =
    "[kernel] void stencil(const int in[H][W], int out[H][W]) {\n"
    "    int x = globalIdx.x, y = globalIdx.y, sum = threadIdx.x + 31 * blockIdx.y;\n"
    "    if (x >= W || y >= H) return;\n"
    "    for (int k = 0; k < 70; k++) sum = sum * 3u + in[y][k];\n"
    "    if (x > 0 && y > 1) sum += in[y - 2][x - 1];\n"
    "    out[y][x] += sum;\n"
    "}\n";

Test(plans, odd_ones_for_a_kernel_that_is_free_of_its_blocks) {
    static const Case cases[] = {
        {"tile 3x5", true},
        {"tile 7x1 spread, block 33x3, unroll 5", true},
        {"tile 5x3 spread, block 1x1", true},
        {"tile 1x1, block 1x1024, unroll 1", true},
        {"tile 2x21, block 1024x1", true},
        {"tile 1x1, unroll 65535", true},
        {"specialized, unroll 3", true},
        {"tile 1x43", false}, // as tall as the interior, which starts at no multiple of that
        {"tile 250x1 spread", false},
        {"tile 32x32", false},
        {"tile 65535x65535", false},
        {"tile 2x2, block 33x32", false},
        {"tile 2x2, block 65535x65535", false},
        {"tile 2x2, 4 blocks in turn", false},
        {"tile 2x2, privatize 4", false},
        {"tile 1x1, stage 4", true},
        {"tile 1x1, stage 256", true},
        {"tile 1x1, stage 12", false},
        {"tile 2x1, stage 16", false},
        {"specialized, stage 16", false},
        {"specialized, block 32x1", false},
    };
    cases_try(stencil, of_tensors, cases, COUNT_OF(cases));
}

Test(plans, odd_ones_for_a_kernel_with_a_barrier) {
    static const Case cases[] = {
        {"tile 3x5", true},
        {"tile 6x1 spread, 7 blocks in turn, unroll 3", true},
        {"tile 12x10", true},
        {"tile 1x1, 65535 blocks in turn", true},
        {"tile 2x2, 1 blocks in turn", true},
        {"tile 5x1", false},
        {"tile 2x2, privatize 4", false},
        {"tile 24x1", false},
        {"tile 2x2, block 6x5", false},
        {"specialized, 2 blocks in turn", false},
    };
    cases_try("[kernel] void mirror(const int in[H][W], int out[H][W]) {\n"
              "    [shared] int kept[10][12];\n"
              "    int x = globalIdx.x, y = globalIdx.y, sum = blockIdx.x;\n"
              "    kept[threadIdx.y][threadIdx.x] = x < W && y < H ? in[y][x] : -1;\n"
              "    sync_threads();\n"
              "    for (int k = 0; k < 80; k++) sum = sum * 3u + kept[k % 10][11 - threadIdx.x];\n"
              "    if (x < W && y < H) out[y][x] += sum;\n"
              "}\n",
              of_tensors, cases, COUNT_OF(cases));
}

static const char *binning(const char *updates) {
    return test_format(
        "extern \"C\" __global__ void bin(const int *in, int *out) {\n"
        "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "    if (x >= 190 || y >= 45) return;\n"
        "    int key = in[y * 190 + x];\n"
        "    %s;\n"
        "}\n",
        updates);
}

static const char of_pointers[] = GEOMETRY " slots 2 *16,1 *16,2";

Test(plans, gather_atomics_in_windows_of_any_size) {
    static const Case cases[] = {
        {"tile 1x1, privatize 1", true},
        {"tile 3x2, block 5x3, privatize 500", true},
        {"tile 4x1 spread, block 1024x1, privatize 12288, any size", true},
        {"tile 1x1, privatize 12289", false},
        {"specialized, privatize 16", false},
    };
    cases_try(binning("atomicAdd(&out[key], x), atomicSub(out + 7, y)"), of_pointers, cases, COUNT_OF(cases));
}

Test(plans, gather_each_operation_that_commutes) {
    static const char *const updates[] = {
        "atomicMin(&out[key], y - x)",
        "atomicMax(&out[key], x - y)",
        "atomicMin((unsigned *)out + key, x % 50)",
        "atomicMax((unsigned *)out + key, y - x)",
        "atomicAnd(&out[key], ~(x % 20 == 0))",
        "atomicOr(&out[key % 16u + 100], x)",
        "atomicXor(&out[key], x)",
        "atomicAdd((unsigned long long *)out + key, x * 0x40000000ull)",
    };
    for (size_t i = 0; i < COUNT_OF(updates); i++) {
        cases_try(binning(updates[i]), of_pointers, &(Case){"tile 2x1, block 32x2, privatize 700", true}, 1);
        spy_close();
    }
}

Test(plans, keep_within_the_launch_bounds) {
    static const Case cases[] = {
        {"tile 2x2, block 40x3", true}, {"tile 2x2", true}, {"tile 2x2, block 11x11", false}};
    cases_try(
        "extern \"C\" __global__ void __launch_bounds__(120) add(const int *in, int *out) {\n"
        "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "    if (x < 190 && y < 45) out[y * 190 + x] += in[x];\n"
        "}\n",
        of_pointers, cases, COUNT_OF(cases));
}

Test(plans, run_a_single_column_of_threads_once) {
    static const char source[] = "[kernel] void count(int *out) { out[globalIdx.y] += 1; }";
    static const char *const plans[] = {"tile 1x2, block 64x1", "tile 1x2, block 64x1, any size"};
    spy_open("auto");
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        kcc_kernel *kernel = spy_planned(source, "grid 1 2 1 block 1 8 1 slots 1 *16,1", plans[i]);
        int counts[16];
        kcc_tensor *out = spy_tensor(KCC_SHAPE(COUNT_OF(counts)));
        assert_ok(kcc_tensor_fill(out, 0));
        for (int launch = 0; launch < 2; launch++)
            assert_ok(kcc_launch(kernel, KCC_CONFIG(.grid = {1, 2}, .block = {1, 8}), out));
        assert_ok(kcc_tensor_read(out, counts, sizeof counts));
        assert_variant(kernel, plans[i]);
        for (size_t row = 0; row < COUNT_OF(counts); row++) cr_assert_eq(counts[row], 2);
    }
}

Test(plans, have_no_tile_where_none_is_legal) {
    static const Case cases[] = {{"specialized, unroll 2", true}, {"tile 1x1", false}};
    cases_try(
        "[kernel] void copy(const int in[H][W], volatile int out[H][W]) {\n"
        "    if (globalIdx.x < W && globalIdx.y < H) out[globalIdx.y][globalIdx.x] += in[globalIdx.y][0];\n"
        "}\n",
        of_tensors, cases, COUNT_OF(cases));
}

Test(plans, one_that_is_not_ranked_has_a_number_that_can_be_pinned) {
    static int expected[CELLS], found[CELLS];
    spy_open("auto");
    kcc_kernel *kernel = spy_planned(stencil, of_tensors, "tile 3x5");
    result_read(kernel, expected);
    kcc_tuning tuning = tuning_of(kernel);
    cr_assert(tuning.settled && tuning.chosen == tuning.candidates - 1 &&
              tuning.finished == tuning.candidates);
    for (int candidate = 0; candidate < tuning.candidates; candidate++) {
        assert_ok(kcc_tuning_pin(kernel, candidate));
        result_read(kernel, found);
        cr_assert_eq(tuning_of(kernel).chosen, candidate);
        cr_assert_arr_eq(found, expected, sizeof found);
    }
    assert_variant(kernel, "tile 3x5");
}

Test(plans, can_be_pinned_by_their_text) {
    static int expected[CELLS], found[CELLS];
    spy_open("off");
    kcc_kernel *kernel = spy_kernel(stencil);
    result_read(kernel, expected);
    static const char *const plans[] = {"tile 3x5", "tile 3x5, unroll 2, any size"};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        assert_ok(kcc_tuning_pin_plan(kernel, plans[i]));
        result_read(kernel, found);
        assert_variant(kernel, plans[i]);
        cr_assert_arr_eq(found, expected, sizeof found, "%s", plans[i]);
    }
    assert_fails(kcc_tuning_pin_plan(kernel, "tile 2x2, unrol 2"), "the plan has 'unrol 2'");
    assert_variant(kernel, plans[1]);
    assert_ok(kcc_tuning_pin(kernel, 0));
    result_read(kernel, found);
    cr_assert_eq(tuning_of(kernel).chosen, 0);
}
