// Transposes and products, of whole matrices and of columns cut from wider ones.
#include "tests/stdlib/numbers.h"

typedef struct Matrix {
    kcc_tensor *whole, *view;
    Number *numbers; // of the whole
    int64_t margin, stride;
} Matrix;

#define MATRIX __attribute__((cleanup(matrix_free))) Matrix

static void matrix_free(Matrix *matrix) {
    kcc_tensor_free(matrix->whole);
    kcc_tensor_free(matrix->view);
    numbers_cleanup(&matrix->numbers);
}

// Small whole numbers, with `margin` more columns on each side of the view.
static Matrix matrix_random(kcc_type type, int64_t rows, int64_t columns, int64_t margin) {
    Matrix matrix = {.margin = margin, .stride = columns + 2 * margin};
    matrix.numbers = numbers_random(rows * matrix.stride, -2, 2);
    matrix.whole = tensor_of(type, KCC_SHAPE(rows, matrix.stride), 0, matrix.numbers);
    assert_ok(kcc_tensor_slice(matrix.whole, 1, margin, margin + columns, &matrix.view));
    return matrix;
}

static Number *matrix_at(const Matrix *matrix, int64_t row, int64_t column) {
    return &matrix->numbers[row * matrix->stride + matrix->margin + column];
}

static void transpose_check(kcc_type type, int64_t rows, int64_t columns, int64_t margin) {
    MATRIX in = matrix_random(type, rows, columns, margin);
    MATRIX out = matrix_random(type, columns, rows, margin);
    assert_ok(kcc_transpose(out.view, in.view, NULL));
    for (int64_t i = 0; i < rows * columns; i++)
        *matrix_at(&out, i % columns, i / columns) = *matrix_at(&in, i / columns, i % columns);
    tensor_expect(out.whole, out.numbers, test_format("the transpose of %ld x %ld", rows, columns));
}

Test(transpose, takes_any_shape) {
    static const int64_t extents[] = {0, 1, 63, 64, 65, 200};
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        for (size_t j = 0; j < COUNT_OF(extents); j++) {
            transpose_check(KCC_F32, extents[i], extents[j], 0);
            transpose_check(KCC_I8, extents[i], extents[j], 3);
        }
    transpose_check(KCC_F64, 70, 130, 1);
}

Test(transpose, moves_between_columns_of_one_tensor) {
    kcc_tensor *whole = tensor_of(KCC_F32, KCC_SHAPE(2, 4), 0, (Number[]){1, 2, 0, 0, 3, 4, 0, 0}), *left,
               *right, *middle;
    assert_ok(kcc_tensor_slice(whole, 1, 0, 2, &left));
    assert_ok(kcc_tensor_slice(whole, 1, 1, 3, &middle));
    assert_ok(kcc_tensor_slice(whole, 1, 2, 4, &right));
    assert_fails(kcc_transpose(middle, left, NULL), "out overlaps in");
    assert_ok(kcc_transpose(right, left, NULL));
    tensor_expect(whole, (Number[]){1, 2, 1, 3, 3, 4, 2, 4}, "both halves");
}

static void product_check(kcc_type type, kcc_type result, int64_t rows, int64_t columns, int64_t depth,
                          int64_t margin) {
    MATRIX a = matrix_random(type, rows, depth, margin);
    MATRIX b = matrix_random(type, depth, columns, margin);
    MATRIX c = matrix_random(result, rows, columns, margin);
    assert_ok(kcc_matmul(c.view, a.view, b.view, NULL));
    for (int64_t i = 0; i < rows * columns; i++) {
        Number sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += *matrix_at(&a, i / columns, k) * *matrix_at(&b, k, i % columns);
        *matrix_at(&c, i / columns, i % columns) = sum;
    }
    tensor_expect(c.whole, c.numbers,
                  test_format("%s, %ld x %ld x %ld", kcc_type_name(type), rows, columns, depth));
}

// Between them these reach each shape of block on a small device, or with a GPU's sizes on a large one.
static void products_check(kcc_type type, kcc_type result) {
    product_check(type, result, 0, 8, 8, 0);
    product_check(type, result, 8, 8, 0, 0);
    product_check(type, result, 1, 1, 1, 0);
    product_check(type, result, 31, 33, 67, 1);
    product_check(type, result, 24, 16, 1200, 8);
    product_check(type, result, 136, 264, 72, 8);
    if (!test_on_gpu()) return;
    product_check(type, result, 700, 712, 200, 0);
    product_check(type, result, 1400, 1416, 40, 0);
    product_check(type, result, 2000, 2002, 34, 0);
}

Test(matmul, multiplies_floats) { products_check(KCC_F32, KCC_F32); }
Test(matmul, multiplies_bfloat16_into_floats) { products_check(KCC_BF16, KCC_F32); }

Test(matmul, multiplies_halves_and_doubles) {
    product_check(KCC_F16, KCC_F16, 50, 70, 130, 0);
    product_check(KCC_F64, KCC_F64, 50, 70, 130, 0);
    if (test_on_gpu()) product_check(KCC_F64, KCC_F64, 1400, 1416, 40, 0);
}

Test(matmul, lets_nothing_in_from_beyond_its_edges) {
    kcc_tensor *whole = tensor_of(KCC_F32, KCC_SHAPE(2, 3), 0, (Number[]){1, INFINITY, NAN, 2, 3, NAN}), *a;
    kcc_tensor *c = tensor_of(KCC_F32, KCC_SHAPE(2, 2), 0, NULL);
    assert_ok(kcc_tensor_slice(whole, 1, 0, 2, &a));
    assert_ok(kcc_matmul(c, a, tensor_of(KCC_F32, KCC_SHAPE(2, 2), 0, (Number[]){1, 1, 0, -1}), NULL));
    tensor_expect(c, (Number[]){NAN, -INFINITY, 2, -1}, "the product");
}
