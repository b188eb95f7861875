// Scans and selection. Calls of different sizes follow each other, since they share scratch memory.
#include "tests/stdlib/numbers.h"

Test(scan, sums_in_place) {
    each_size (size) {
        NUMBERS values = numbers_random(size, -5, 5);
        KCC_SCOPED(tensor) data = tensor_of(KCC_F32, KCC_SHAPE(size), size % 3, values);
        assert_ok(kcc_scan(KCC_SUM, data, data, NULL));
        for (int64_t i = 1; i < size; i++) values[i] += values[i - 1];
        tensor_expect(data, values, "inclusive sums");
    }
}

Test(scan, sums_exclusively_into_a_wider_type) {
    each_size (size) {
        NUMBERS values = numbers_random(size, 0, UINT32_MAX);
        NUMBERS sums = numbers_create(size);
        KCC_SCOPED(tensor) in = tensor_of(KCC_U32, KCC_SHAPE(size), size % 2, values);
        KCC_SCOPED(tensor) out = tensor_of(KCC_I64, KCC_SHAPE(size), size % 3, NULL);
        assert_ok(kcc_scan_exclusive(KCC_SUM, out, in, NULL));
        for (int64_t i = 1; i < size; i++) sums[i] = sums[i - 1] + values[i - 1];
        tensor_expect(out, sums, "exclusive sums");
    }
}

Test(scan, carries_a_nan_on) {
    enum { COUNT = 400001, FIRST_NAN = COUNT - 20000 };
    NUMBERS values = numbers_random(COUNT, -2000, 2000);
    values[0] = -INFINITY;
    values[FIRST_NAN] = NAN;
    kcc_tensor *data = tensor_of(KCC_F16, KCC_SHAPE(COUNT), 0, values);
    assert_ok(kcc_scan(KCC_MAX, data, data, NULL));
    for (int i = 1; i < COUNT; i++) values[i] = i >= FIRST_NAN ? NAN : fmaxl(values[i - 1], values[i]);
    tensor_expect(data, values, "running maximums");
}

static void selection_check(int64_t size, double threshold, int64_t capacity) {
    NUMBERS values = numbers_random(size, -99, 99);
    NUMBERS expected = numbers_create(size + 1);
    values[size / 2] = NAN;
    int64_t kept = 0;
    for (int64_t i = 0; i <= size; i++) expected[i] = UNTOUCHED;
    for (int64_t i = 0; i < size; i++)
        if (!(values[i] <= threshold) && kept++ < capacity) expected[kept - 1] = values[i];
    KCC_SCOPED(tensor) in = tensor_of(KCC_F32, KCC_SHAPE(size), size % 3, values);
    KCC_SCOPED(tensor) room = tensor_of(KCC_F32, KCC_SHAPE(size + 1), 0, NULL);
    KCC_SCOPED(tensor) count = tensor_of(KCC_I64, KCC_SHAPE(1), 0, NULL);
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_slice(room, 0, 0, capacity, &out));
    assert_ok(kcc_select("!(x <= t)", out, count, KCC_INPUTS("x, t", in, threshold), NULL));
    tensor_expect(count, &(Number){kept}, "the count");
    tensor_expect(room, expected, "the selection");
}

Test(select, keeps_some_all_or_none_as_far_as_there_is_room) {
    each_size (size) {
        selection_check(size, 0, size);
        selection_check(size, -100, size / 2);
        selection_check(size, 100, size);
    }
}

Test(select, follows_flags) {
    enum { COUNT = 50021 };
    NUMBERS values = numbers_random(COUNT, INT64_MIN, INT64_MAX);
    NUMBERS flags = numbers_random(COUNT, 0, 1);
    kcc_tensor *data = tensor_of(KCC_I64, KCC_SHAPE(COUNT), 0, values),
               *count = tensor_of(KCC_I64, KCC_SHAPE(1), 0, NULL);
    kcc_tensor *out = tensor_of(KCC_I64, KCC_SHAPE(COUNT), 0, values);
    assert_ok(kcc_select("keep", out, count,
                         KCC_INPUTS("x, keep", data, tensor_of(KCC_BOOL, KCC_SHAPE(COUNT), 0, flags)), NULL));
    int64_t kept = 0;
    for (int i = 0; i < COUNT; i++)
        if (flags[i]) values[kept++] = values[i];
    cr_assert_eq(tensor_first(count), kept);
    tensor_expect(out, values, "the selection, then what was there");
}
