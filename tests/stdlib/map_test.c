// Expressions over tensors, and random fills.
#include "tests/stdlib/numbers.h"

Test(map, works_in_place_at_any_size_and_alignment) {
    each_size (size) {
        NUMBERS xs = numbers_random(size, -99, 99);
        NUMBERS ys = numbers_random(size, -99, 99);
        KCC_SCOPED(tensor) x = tensor_of(KCC_I16, KCC_SHAPE(size), size % 3, xs);
        KCC_SCOPED(tensor) y = tensor_of(KCC_F32, KCC_SHAPE(size), size % 2, ys);
        assert_ok(kcc_map("a * x + y + i", y, KCC_INPUTS("a, x, y", 2.5, x, y), NULL));
        for (int64_t i = 0; i < size; i++) ys[i] += 2.5 * xs[i] + i;
        tensor_expect(y, ys, "axpy");
    }
}

Test(map, gives_numbers_the_precision_of_the_tensors) {
    kcc_tensor *narrow = tensor_of(KCC_F16, KCC_SHAPE(1), 0, NULL),
               *wide = tensor_of(KCC_F64, KCC_SHAPE(1), 0, NULL);
    assert_ok(kcc_map("10 * sizeof a + sizeof n", narrow, KCC_INPUTS("a, n", 0.1, 3), NULL));
    assert_ok(kcc_map("10 * sizeof a + sizeof n", wide, KCC_INPUTS("a, n", 0.1, 3), NULL));
    cr_assert_eq(tensor_first(narrow), 48);
    cr_assert_eq(tensor_first(wide), 88);
}

Test(map, leaves_names_to_the_user) {
    kcc_tensor *out = tensor_of(KCC_I32, KCC_SHAPE(2, 2), 0, NULL);
    assert_ok(kcc_map("i * i", out, KCC_INPUTS(""), NULL));
    tensor_expect(out, (Number[]){0, 1, 4, 9}, "no inputs");
    assert_ok(kcc_map("i + RUN + (Out == ';')", out, KCC_INPUTS("i,RUN , Out", out, 10, ';'), NULL));
    tensor_expect(out, (Number[]){11, 12, 15, 20}, "names that the kernel has too");
}

// The first block of seed 0 is Philox's published answer for a counter and a key of zeros.
Test(random, depends_only_on_seed_and_index) {
    kcc_tensor *few = tensor_of(KCC_U32, KCC_SHAPE(7), 1, NULL),
               *many = tensor_of(KCC_U32, KCC_SHAPE(999), 0, NULL);
    assert_ok(kcc_fill_uniform(few, 0, NULL));
    assert_ok(kcc_fill_uniform(many, 0, NULL));
    NUMBERS bits = tensor_numbers(many);
    cr_assert(bits[0] == 0x6627e8d5 && bits[1] == 0xe169c58d && bits[2] == 0xbc57ac4c &&
              bits[3] == 0x9b00dbd8);
    tensor_expect(few, bits, "a shorter fill");
    assert_ok(kcc_fill_uniform(few, 1, NULL));
    cr_assert_neq(tensor_first(few), bits[0]);
}

// The bounds are five standard errors.
static void moments_check(kcc_type type, bool is_normal) {
    enum { COUNT = 40001 };
    KCC_SCOPED(tensor) out = tensor_of(type, KCC_SHAPE(COUNT), 0, NULL);
    assert_ok((is_normal ? kcc_fill_normal : kcc_fill_uniform)(out, 42, NULL));
    NUMBERS drawn = tensor_numbers(out);
    Number mean = 0, second = 0, fourth = 0, neighbours = 0;
    for (int i = 0; i < COUNT; i++) {
        if (!is_normal && !(drawn[i] >= 0 && drawn[i] < 1)) cr_assert_fail("%Lg is out of range", drawn[i]);
        Number x = drawn[i] = is_normal ? drawn[i] : (drawn[i] - 0.5) * sqrtl(12);
        mean += x / COUNT;
        second += x * x / COUNT;
        fourth += x * x * x * x / COUNT;
        neighbours += i ? x * drawn[i - 1] / COUNT : 0;
    }
    cr_assert(fabsl(mean) < 0.025 && fabsl(neighbours) < 0.025 && fabsl(second - 1) < 0.036 &&
                  fabsl(fourth - (is_normal ? 3 : 1.8)) < 0.25,
              "%s: %Lg %Lg %Lg %Lg", kcc_type_name(type), mean, neighbours, second, fourth);
}

Test(random, has_the_right_moments) {
    moments_check(KCC_F16, false);
    moments_check(KCC_F32, false);
    moments_check(KCC_F64, false);
    moments_check(KCC_F32, true);
    moments_check(KCC_F64, true);
}
