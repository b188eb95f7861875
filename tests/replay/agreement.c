// The rule by which two results agree.
#include "tests/replay/fixture.h"

TestSuite(agreement, .timeout = 120);

Test(agreement, one_byte_differs_wherever_it_is) {
    enum { LENGTH = 40000 };
    kcc_kernel *step = trial_kernel("[kernel] void step(uint8_t a[N], int flaw) {\n"
                                    "    long i = globalIdx.x;\n"
                                    "    if (i < N) a[i] += 1 + (i + 1 == flaw);\n"
                                    "}\n");
    kcc_tensor *whole = trial_tensor(KCC_U8, LENGTH);
    static const int spans[][2] = {{0, LENGTH}, {3, LENGTH - 5}, {17, 18}, {15, 16400}};
    static uint8_t expected[LENGTH], held[LENGTH];
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        int size = spans[i][1] - spans[i][0], places[] = {0, size / 2, size - 1, size > 16384 ? 16384 : 0};
        kcc_tensor *part = trial_slice(whole, spans[i][0], spans[i][1]);
        trials_expect(VERDICT_AGREED, 0, step, THREADS(size), part, 0);
        cr_assert(trial_result.challenger_seconds > 0 && trial_result.incumbent_seconds > 0);
        cr_assert_gt(trial_result.cost, trial_result.challenger_seconds);
        for (size_t k = 0; k < COUNT_OF(places); k++) {
            trials_expect(VERDICT_DIFFERED, places[k] + 1, step, THREADS(size), part, 0);
            cr_assert_str_eq(trial_result.reason, test_format("its 'a' differs at byte %d", places[k]));
        }
        for (int k = spans[i][0]; k < spans[i][1]; k++) expected[k] += 2 * (1 + COUNT_OF(places));
    }
    assert_ok(kcc_tensor_read(whole, held, sizeof held));
    cr_assert_arr_eq(held, expected, sizeof held);
}

Test(agreement, a_skipped_store_does_not_hide_behind_an_earlier_result) {
    enum { LENGTH = 9000 };
    kcc_kernel *fill = trial_kernel("[kernel] void fill(float *a, int *b, int end, int flaw) {\n"
                                    "    int i = globalIdx.x;\n"
                                    "    if (i < end && i + 1 != flaw) a[i] = i;\n"
                                    "    if (i < end) ((short *)b)[2 * i] = i;\n"
                                    "    if (i < end && end == 9000) ((short *)b)[2 * i + 1] = 0;\n"
                                    "}\n");
    kcc_tensor *a = trial_tensor(KCC_F32, LENGTH), *b = trial_tensor(KCC_I32, LENGTH);
    trials_expect(VERDICT_AGREED, 0, fill, THREADS(LENGTH), a, b, LENGTH, 0);
    trials_expect(VERDICT_INCOMPLETE, 77, fill, THREADS(LENGTH), a, b, LENGTH, 0);
    trials_expect(VERDICT_INCOMPLETE, 0, fill, THREADS(LENGTH), a, trial_tensor(KCC_I32, LENGTH), 1000, 0);
    next_trial.is_rehearsal = true;
    trials_expect(VERDICT_DIFFERED, 77, fill, THREADS(LENGTH), a, b, LENGTH, 0);
    trials_expect(VERDICT_AGREED, 0, fill, THREADS(LENGTH), a, b, 1000, 0);
}

Test(agreement, floats_need_the_same_bits_unless_both_are_nan) {
    kcc_kernel *put = trial_kernel(
        "[kernel] void put(float2 *a, double *b, half *c, int flaw) {\n"
        "    *(uint64_t *)a = flaw == 1 ? 0xFFC00001 : flaw == 2 ? 0x800000007FC00000 : 0x7FC00000;\n"
        "    *(uint64_t *)b = 0x3FF0000000000000 + (flaw == 3);\n"
        "    *(uint16_t *)c = flaw == 1 ? 0x7E01 : flaw == 4 ? 0x7C00 : 0x7FFF;\n"
        "}\n");
    kcc_tensor *a = trial_tensor(KCC_F32, 2), *b = trial_tensor(KCC_F64, 1), *c = trial_tensor(KCC_F16, 1);
    for (int flaw = 1; flaw <= 4; flaw++)
        trials_expect(flaw == 1 ? VERDICT_AGREED : VERDICT_DIFFERED, flaw, put, THREADS(1), a, b, c, 0);
}

// Cell 0 cancels to about nothing, and cell 1 is a sentinel.
Test(agreement, only_sums_of_floats_have_a_tolerance) {
    enum { CELLS = 64, TERMS = 64 * CELLS };
    kcc_kernel *sum = trial_kernel(
        "[kernel] void sum(float *sums, int *counts, float *plain, int flaw) {\n"
        "    int i = globalIdx.x, cell = i % 64, turn = i / 64;\n"
        "    float term = cell == 0 ? (turn % 2 ? 1 : -1) : cell == 1 ? 0x1p100f : 1 + turn * 0.37f;\n"
        "    if (flaw && cell != 1) term += 1e-4f;\n"
        "    atomic_add(&sums[cell], flaw == 2 && i == 70 ? 9 * term : term);\n"
        "    atomic_add(&counts[flaw == 3 ? cell ^ 1 : cell], cell);\n"
        "    if (!i) *plain = flaw == 4 ? 1.0000001f : 1;\n"
        "}\n");
    kcc_tensor *counts = trial_tensor(KCC_I32, CELLS), *plain = trial_tensor(KCC_F32, 1);
    for (int flaw = 0; flaw <= 4; flaw++)
        trials_expect(flaw < 2 ? VERDICT_AGREED : VERDICT_DIFFERED, flaw, sum, THREADS(TERMS),
                      trial_tensor(KCC_F32, CELLS), counts, plain, 0);
}

Test(agreement, lists_agree_in_any_order) {
    enum { LENGTH = 1 << 14 };
    kcc_kernel *append =
        trial_kernel("[kernel] void append(int *count, int *list, int *head, int *next, int flaw) {\n"
                     "    int i = flaw ? globalDim.x - 1 - globalIdx.x : globalIdx.x;\n"
                     "    list[atomic_add(count, 1)] = flaw == 2 && i == 9 ? 8 : i;\n"
                     "    next[i] = atomic_exchange(head, i + 1);\n"
                     "}\n");
    kcc_tensor *list = trial_tensor(KCC_I32, LENGTH), *next = trial_tensor(KCC_I32, LENGTH);
    next_trial.is_rehearsal = true;
    for (int flaw = 0; flaw <= 2; flaw++)
        trials_expect(flaw < 2 ? VERDICT_AGREED : VERDICT_DIFFERED, flaw, append, THREADS(LENGTH),
                      trial_tensor(KCC_I32, 1), list, trial_tensor(KCC_I32, 1), next, 0);
}

Test(agreement, overlapping_parameters_move_together) {
    kcc_kernel *chain =
        trial_kernel("[kernel] void chain(int a[], const int b[], int c[], const int *bare, int flaw) {\n"
                     "    a[4] = a[4] * 3 + 1;\n"
                     "    c[0] = b[1] + *bare + (long)a % 256;\n"
                     "    c[1] = b[9] + flaw;\n"
                     "}\n");
    kcc_tensor *whole = trial_tensor(KCC_I32, 100), *a = trial_slice(whole, 1, 7),
               *b = trial_slice(whole, 4, 20), *c = trial_slice(whole, 13, 15);
    void *bare = (int *)kcc_tensor_address(whole) + 5; // NOLINT(*-int-to-ptr)
    trials_expect(VERDICT_AGREED, 0, chain, THREADS(1), a, b, c, KCC_POINTER(bare), 0);
    trials_expect(VERDICT_DIFFERED, 1, chain, THREADS(1), a, b, c, KCC_POINTER(bare), 0);
    int held[2];
    assert_ok(kcc_tensor_read(c, held, sizeof held));
    cr_assert(held[0] == 2 * 40 + 4 && held[1] == held[0], "%d and %d", held[0], held[1]);
}

Test(agreement, beside_other_streams_only_a_rehearsal_finds_a_difference) {
    kcc_kernel *step = trial_kernel("[kernel] void step(int *a, int flaw) { *a += 1 + flaw; }");
    kcc_tensor *a = trial_tensor(KCC_I32, 1);
    kcc_stream *own, *other;
    assert_ok(kcc_stream_create(test_device(), &own));
    trials_expect(VERDICT_DIFFERED, 1, step, KCC_CONFIG(.threads = {1}, .stream = own), a, 0);
    assert_ok(kcc_stream_create(test_device(), &other));
    trials_expect(VERDICT_AGREED, 0, step, KCC_CONFIG(.threads = {1}, .stream = other), a, 0);
    trials_expect(VERDICT_INCOMPLETE, 1, step, KCC_CONFIG(.threads = {1}, .stream = own), a, 0);
    next_trial.is_rehearsal = true;
    trials_expect(VERDICT_DIFFERED, 1, step, KCC_CONFIG(.threads = {1}, .stream = other), a, 0);
    int held;
    assert_ok(kcc_tensor_read(a, &held, sizeof held));
    cr_assert_eq(held, 6);
}

Test(agreement, in_memory_that_others_reach_only_a_rehearsal_finds_a_difference) {
    kcc_kernel *step = trial_kernel("[kernel] void step(int *a, int flaw) { *a += 1 + flaw; }");
    kcc_tensor *own = trial_tensor(KCC_I32, 1), *wrapped;
    assert_ok(kcc_tensor_wrap(test_device(), KCC_I32, KCC_SHAPE(1), NULL, kcc_tensor_data(own), &wrapped));
    assert_ok(kcc_sync(test_device()));
    trials_expect(VERDICT_AGREED, 0, step, THREADS(1), wrapped, 0);
    trials_expect(VERDICT_INCOMPLETE, 1, step, THREADS(1), wrapped, 0);
    trials_expect(VERDICT_INCOMPLETE, 1, step, THREADS(1), own, 0);
    next_trial.is_rehearsal = true;
    trials_expect(VERDICT_DIFFERED, 1, step, THREADS(1), wrapped, 0);
}
