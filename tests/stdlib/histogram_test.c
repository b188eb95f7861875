// Histograms, against exact integer arithmetic.
#include "tests/stdlib/numbers.h"

static void counts_check(kcc_type type, int64_t size, const Number *values, int bins, double lower,
                         double upper) {
    NUMBERS expected = numbers_create(bins);
    for (int64_t i = 0; i < size; i++)
        if (values[i] >= lower && values[i] < upper)
            expected[((__int128)values[i] - (__int128)lower) * bins / ((__int128)upper - (__int128)lower)]++;
    KCC_SCOPED(tensor) in = tensor_of(type, KCC_SHAPE(size), size % 3, values);
    KCC_SCOPED(tensor) counts = tensor_of(type == KCC_I64 ? KCC_I64 : KCC_U32, KCC_SHAPE(bins), 0, NULL);
    assert_ok(kcc_histogram(counts, in, lower, upper, NULL));
    tensor_expect(counts, expected, test_format("the counts of %ld of %s", size, kcc_type_name(type)));
}

Test(histogram, counts_at_any_size) {
    each_size (size) {
        NUMBERS values = numbers_random(size, -128, 127);
        counts_check(KCC_I8, size, values, 256, -128, 128);
        counts_check(KCC_I8, size, values, 7, -100, 101);
        counts_check(KCC_I32, size, values, 300, -100, 101);
        values[size / 2] = NAN;
        values[size / 3] = INFINITY;
        values[size / 4] = -0.0;
        counts_check(KCC_F32, size, values, 16, 0, 64);
    }
}

Test(histogram, takes_more_bins_than_shared_memory_holds) {
    enum { COUNT = 30011 };
    NUMBERS values = numbers_random(COUNT, INT32_MIN, INT32_MAX);
    counts_check(KCC_I32, COUNT, values, 12287, -0x1p31, 0x1p31);
    counts_check(KCC_I32, COUNT, values, 100003, -0x1p31, 0x1p31);
    counts_check(KCC_I32, 100, values, 100003, -0x1p31, 0x1p31);
}

static void edges_check(kcc_type type, double lower, double upper) {
    enum { BINS = 997 };
    NUMBERS values = numbers_create(2 * BINS);
    __int128 range = (__int128)upper - (__int128)lower;
    for (int bin = 0; bin < BINS; bin++) {
        __int128 first = (range * bin + BINS - 1) / BINS, next = (range * (bin + 1) + BINS - 1) / BINS;
        values[2 * bin] = lower + (Number)first;
        values[2 * bin + 1] = lower + (Number)(next - 1);
    }
    counts_check(type, 2 * BINS, values, BINS, lower, upper);
}

Test(histogram, is_exact_at_the_edges_of_wide_ranges) {
    edges_check(KCC_I32, -0x1p31, 0x1p31 - 5);
    edges_check(KCC_I64, -0x1p63, 0x1p63);
    edges_check(KCC_I64, -3, 7e18);
}
