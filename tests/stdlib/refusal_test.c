// Wrong calls get a clear message and leave the output alone.
#include "tests/stdlib/numbers.h"

static kcc_tensor *untouched(kcc_type type, kcc_shape shape) { return tensor_of(type, shape, 0, NULL); }

static void assert_untouched(const kcc_tensor *tensor) {
    NUMBERS numbers = tensor_numbers(tensor);
    for (int64_t i = 0; i < shape_count(kcc_tensor_shape(tensor)); i++) cr_assert_eq(numbers[i], UNTOUCHED);
}

Test(refusal, wrong_types_and_shapes) {
    kcc_tensor *floats = untouched(KCC_F32, KCC_SHAPE(4)), *ints = untouched(KCC_I32, KCC_SHAPE(4));
    kcc_tensor *one = untouched(KCC_I64, KCC_SHAPE(1)), *wide = untouched(KCC_F32, KCC_SHAPE(2, 3));
    kcc_tensor *square = untouched(KCC_F32, KCC_SHAPE(2, 2)), *other = untouched(KCC_F32, KCC_SHAPE(2, 2));
    assert_fails(kcc_reduce(KCC_SUM, one, floats, NULL),
                 "kcc_reduce: out holds long, which cannot take the float of in");
    assert_fails(kcc_reduce(KCC_MIN, one, ints, NULL), "out must hold int, but holds long");
    assert_fails(kcc_reduce(KCC_SUM, floats, wide, NULL),
                 "out must have the shape [2], but has [4]; it takes one");
    assert_fails(kcc_reduce((kcc_reduction)9, one, ints, NULL), "9 is no reduction");
    assert_fails(kcc_reduce(KCC_SUM, NULL, ints, NULL), "kcc_reduce: 'out' is NULL");
    assert_fails(kcc_argmax(ints, floats, NULL), "out must hold long");
    assert_fails(kcc_scan(KCC_SUM, floats, square, NULL), "out must have the shape [2][2]");
    assert_fails(kcc_scan(KCC_SUM, floats, NULL, NULL), "'in' is NULL");
    assert_fails(kcc_select("x", floats, one, KCC_INPUTS("x", ints), NULL), "out must hold int");
    assert_fails(kcc_select("x", floats, one, KCC_INPUTS("x", 1), NULL),
                 "the first input must be the tensor");
    assert_fails(kcc_histogram(floats, ints, 0, 1, NULL), "counts must hold 32-bit or 64-bit integers");
    assert_fails(kcc_histogram(one, ints, 0, 0.5, NULL), "whole numbers from -2147483648 to 2147483648");
    assert_fails(kcc_histogram(one, floats, 1, NAN, NULL), "is empty");
    assert_fails(kcc_histogram(one, floats, 0, INFINITY, NULL), "cannot be cut into bins of float");
    assert_fails(kcc_sort(KCC_ASCENDING, square, square, NULL), "keys must have the shape [4]");
    assert_fails(kcc_sort(KCC_ASCENDING, floats, NULL, NULL), "'keys' is NULL");
    assert_fails(kcc_sort_pairs(KCC_ASCENDING, floats, one, floats, one, NULL),
                 "values must have the shape [4]");
    assert_fails(kcc_transpose(square, floats, NULL), "in must have rank 2");
    assert_fails(kcc_matmul(square, wide, other, NULL), "b must have the shape [3][2], but has [2][2]");
    assert_fails(kcc_fill_normal(ints, 1, NULL), "out must hold floating-point numbers");
    const kcc_tensor *all[] = {floats, ints, one, wide, square};
    for (size_t i = 0; i < COUNT_OF(all); i++) assert_untouched(all[i]);
}

Test(refusal, wrong_memory) {
    kcc_tensor *line = untouched(KCC_F32, KCC_SHAPE(5)), *square = untouched(KCC_F32, KCC_SHAPE(2, 2));
    kcc_tensor *front, *back, *column, *structs, *foreign;
    KCC_SCOPED(device) elsewhere = NULL;
    assert_ok(kcc_tensor_slice(line, 0, 0, 4, &front));
    assert_ok(kcc_tensor_slice(line, 0, 1, 5, &back));
    assert_ok(kcc_tensor_slice(square, 1, 0, 1, &column));
    assert_ok(kcc_tensor_create(test_device(), KCC_STRUCT(kcc_shape), KCC_SHAPE(4), &structs));
    assert_ok(kcc_device_open("cpu", &elsewhere));
    assert_ok(kcc_tensor_create(elsewhere, KCC_F32, KCC_SHAPE(4), &foreign));
    assert_fails(kcc_scan(KCC_SUM, front, back, NULL), "out overlaps in");
    assert_fails(kcc_map("x + y", front, KCC_INPUTS("x, y", front, back), NULL), "out overlaps y");
    assert_fails(kcc_sort_pairs(KCC_ASCENDING, front, front, front, front, NULL),
                 "keys_out overlaps values_out");
    assert_fails(kcc_matmul(square, square, square, NULL), "c overlaps a");
    assert_fails(kcc_fill_uniform(column, 1, NULL), "out must be contiguous");
    assert_fails(kcc_sort(KCC_ASCENDING, front, structs, NULL),
                 "keys must hold numbers, but holds kcc_shape");
    assert_fails(kcc_map("x", front, KCC_INPUTS("x", foreign), NULL), "x is on another device");
    assert_fails(kcc_fill_uniform(front, 1, kcc_device_stream(elsewhere)),
                 "the stream belongs to another device");
    assert_untouched(line);
    assert_untouched(square);
}

Test(refusal, wrong_expressions) {
    kcc_tensor *out = untouched(KCC_F32, KCC_SHAPE(4)), *one = untouched(KCC_F32, KCC_SHAPE(1));
    assert_fails(kcc_map("x + z", out, KCC_INPUTS("x", out), NULL), "expression:1:5: error");
    assert_fails(kcc_map("1); } int f(void) { return (2", out, KCC_INPUTS(""), NULL), "parentheses");
    assert_fails(kcc_map("1; 2", out, KCC_INPUTS(""), NULL), "one expression, with no ';'");
    assert_fails(kcc_map("1\n#include <kcc/block.h>", out, KCC_INPUTS(""), NULL), "with no '#'");
    assert_fails(kcc_map("1 /* ( */ )", out, KCC_INPUTS(""), NULL), "with no '/*'");
    assert_fails(kcc_map("x", out, KCC_INPUTS("x, y", out), NULL), "\"x, y\" must be 1 name");
    assert_fails(kcc_map("x", out, KCC_INPUTS("x", out, out), NULL), "must be 2 names");
    assert_fails(kcc_map("x", out, KCC_INPUTS("x[4]", out), NULL), "must be 1 name");
    assert_fails(kcc_map("x", out, KCC_INPUTS("x", one), NULL), "x must have the shape [4], but has [1]");
    assert_fails(kcc_map("x", out, KCC_INPUTS("x", NULL), NULL), "x must be a tensor or a number");
    assert_fails(kcc_map(NULL, out, KCC_INPUTS(""), NULL), "the expression is NULL");
    assert_fails(kcc_map_reduce("i", KCC_SUM, one, KCC_INPUTS(""), NULL), "no input is a tensor");
    assert_fails(kcc_map_fold("x", "a + c", "0", one, KCC_INPUTS("x", out), NULL), "combination:1:5: error");
    assert_untouched(out);
    assert_untouched(one);
}
