// Sorting, against qsort with each key's first place as the tie-breaker.
#include "tests/stdlib/numbers.h"

#include <stdlib.h>

typedef struct Ranking {
    const Number *keys;
    kcc_order order;
} Ranking;

static int keys_compare(Number a, Number b) {
    if (isnan(a) || isnan(b)) return !isnan(b) - !isnan(a);
    return a == b ? !signbit(a) - !signbit(b) : a < b ? -1 : 1;
}

static int places_compare(const void *left, const void *right, void *context) {
    const Ranking *ranking = context;
    int64_t a = (int64_t)*(const Number *)left, b = (int64_t)*(const Number *)right;
    int difference = keys_compare(ranking->keys[a], ranking->keys[b]);
    if (ranking->order == KCC_DESCENDING) difference = -difference;
    return difference ? difference : (a > b) - (a < b);
}

// Without a type for the values, sorts the keys alone.
static void sort_check(kcc_order order, kcc_type key_type, kcc_type value_type, int64_t size,
                       const Number *numbers, bool in_place) {
    NUMBERS places = numbers_create(size);
    NUMBERS sorted = numbers_create(size);
    for (int64_t i = 0; i < size; i++) places[i] = i;
    KCC_SCOPED(tensor) keys = tensor_of(key_type, KCC_SHAPE(size), size % 3, numbers);
    KCC_SCOPED(tensor) values = value_type ? tensor_of(value_type, KCC_SHAPE(size), 0, places) : NULL;
    KCC_SCOPED(tensor) other_keys = tensor_of(key_type, KCC_SHAPE(size), size % 2, NULL);
    KCC_SCOPED(tensor) other_values = value_type ? tensor_of(value_type, KCC_SHAPE(size), 1, NULL) : NULL;
    kcc_tensor *keys_out = in_place ? keys : other_keys, *values_out = in_place ? values : other_values;
    if (values)
        assert_ok(kcc_sort_pairs(order, keys_out, values_out, keys, values, NULL));
    else
        assert_ok(kcc_sort(order, keys_out, keys, NULL));

    qsort_r(places, (size_t)size, sizeof *places, places_compare, &(Ranking){numbers, order});
    for (int64_t i = 0; i < size; i++) sorted[i] = numbers[(int64_t)places[i]];
    tensor_expect(keys_out, sorted, "the keys");
    if (values) tensor_expect(values_out, places, "the values");
    if (!in_place) tensor_expect(keys, numbers, "the input");
}

Test(sort, sorts_keys_of_any_count) {
    each_size (size) {
        NUMBERS keys = numbers_random(size, 0, UINT32_MAX);
        keys[size / 2] = UINT32_MAX;
        sort_check(KCC_ASCENDING, KCC_U32, KCC_NO_TYPE, size, keys, size % 2);
    }
}

Test(sort, is_stable_and_orders_special_floats) {
    static const Number special[] = {NAN, INFINITY, -INFINITY, 0, -0.0, 0x1p-149, -0x1p-149};
    static const int64_t sizes[] = {1000, 20011};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        NUMBERS keys = numbers_random(sizes[i], -50, 50);
        for (int64_t j = 0; j < sizes[i]; j += 10) keys[j] = special[j / 10 % COUNT_OF(special)];
        sort_check(KCC_ASCENDING, KCC_F32, KCC_I32, sizes[i], keys, false);
        sort_check(KCC_DESCENDING, KCC_F64, KCC_I64, sizes[i], keys, true);
    }
}

// On a GPU these are enough for the large tiles, whose shape depends on the sizes of a key and a value.
Test(sort, sorts_many_pairs) {
    int64_t size = test_on_gpu() ? 1700003 : 30011;
    NUMBERS keys = numbers_random(size, INT32_MIN, INT32_MAX);
    sort_check(KCC_ASCENDING, KCC_I32, KCC_I32, size, keys, true);
    if (test_on_gpu()) sort_check(KCC_DESCENDING, KCC_I64, KCC_I32, size, keys, false);
}

Test(sort, puts_negative_nans_last) {
    kcc_tensor *keys = tensor_of(KCC_F16, KCC_SHAPE(4), 0, NULL);
    uint16_t bits[] = {0xFE00, 0x7C00, 0xFC01, 0xFC00};
    assert_ok(kcc_tensor_write(keys, bits, sizeof bits));
    assert_ok(kcc_sort(KCC_ASCENDING, keys, keys, NULL));
    tensor_expect(keys, (Number[]){-INFINITY, INFINITY, NAN, NAN}, "the keys");
}

Test(sort, sorts_bytes_in_their_one_pass) {
    enum { COUNT = 30011 };
    NUMBERS keys = numbers_random(COUNT, -128, 127);
    sort_check(KCC_ASCENDING, KCC_I8, KCC_U16, COUNT, keys, false);
    sort_check(KCC_ASCENDING, KCC_I8, KCC_U16, COUNT, keys, true);
}
