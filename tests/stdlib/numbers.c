// Conversions between long doubles and elements.
#include "tests/stdlib/numbers.h"

#include "support/float16.h"

#include <inttypes.h>
#include <stdlib.h>

// clang-format off
#define EACH_PLAIN_TYPE(X)                                                                                   \
    X(KCC_BOOL, bool) X(KCC_I8, int8_t) X(KCC_U8, uint8_t) X(KCC_I16, int16_t) X(KCC_U16, uint16_t)          \
    X(KCC_I32, int32_t) X(KCC_U32, uint32_t) X(KCC_I64, int64_t) X(KCC_U64, uint64_t) X(KCC_F32, float)      \
    X(KCC_F64, double)
// clang-format on

static int fraction_bits(kcc_type type) {
    return type == KCC_F16 ? HALF_FRACTION_BITS : BFLOAT16_FRACTION_BITS;
}

static void element_set(kcc_type type, void *elements, int64_t index, Number number) {
#define SET(constant, T)                                                                                     \
    case constant: ((T *)elements)[index] = (T)number; break;
    switch (type) {
        EACH_PLAIN_TYPE(SET)
    default: ((uint16_t *)elements)[index] = float16_narrow((double)number, fraction_bits(type));
    }
}

static Number element_get(kcc_type type, const void *elements, int64_t index) {
#define GET(constant, T)                                                                                     \
    case constant: return ((const T *)elements)[index];
    switch (type) {
        EACH_PLAIN_TYPE(GET)
    default: return float16_widen(((const uint16_t *)elements)[index], fraction_bits(type));
    }
}

void numbers_cleanup(Number **numbers) { free(*numbers); }

Number *numbers_create(int64_t count) {
    Number *numbers = calloc((size_t)count + 1, sizeof *numbers);
    if (!numbers) abort();
    return numbers;
}

Number *numbers_random(int64_t count, Number low, Number high) {
    static uint64_t state = 1;
    Number *numbers = numbers_create(count);
    __int128 range = (__int128)high - (__int128)low + 1;
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        numbers[i] = low + (Number)(uint64_t)((unsigned __int128)range * state >> 64);
    }
    return numbers;
}

int64_t shape_count(kcc_shape shape) {
    int64_t count = 1;
    for (int i = 0; i < shape.rank; i++) count *= shape.extents[i];
    return count;
}

kcc_tensor *tensor_of(kcc_type type, kcc_shape shape, int64_t skip, const Number *numbers) {
    int64_t count = shape_count(shape);
    Number *elements = numbers_create(skip + count);
    for (int64_t i = 0; i < count; i++)
        element_set(type, elements, skip + i, numbers ? numbers[i] : UNTOUCHED);
    KCC_SCOPED(tensor) whole = NULL;
    KCC_SCOPED(tensor) part = NULL;
    kcc_tensor *tensor = NULL;
    kcc_status uploaded = kcc_tensor_upload(test_device(), type, KCC_SHAPE(skip + count), elements, &whole);
    free(elements);
    assert_ok(uploaded);
    assert_ok(kcc_tensor_slice(whole, 0, skip, skip + count, &part));
    assert_ok(kcc_tensor_reshape(part, shape, &tensor));
    return tensor;
}

Number *tensor_numbers(const kcc_tensor *tensor) {
    int64_t count = shape_count(kcc_tensor_shape(tensor));
    kcc_type type = kcc_tensor_type(tensor);
    NUMBERS elements = numbers_create(count);
    assert_ok(kcc_tensor_read(tensor, elements, kcc_tensor_bytes(tensor)));
    Number *numbers = numbers_create(count);
    for (int64_t i = 0; i < count; i++) numbers[i] = element_get(type, elements, i);
    return numbers;
}

Number tensor_first(const kcc_tensor *tensor) {
    NUMBERS numbers = tensor_numbers(tensor);
    return numbers[0];
}

static bool numbers_match(Number a, Number b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

void tensor_expect(const kcc_tensor *tensor, const Number *expected, const char *what) {
    NUMBERS found = tensor_numbers(tensor);
    int64_t count = shape_count(kcc_tensor_shape(tensor)), i = 0;
    while (i < count && numbers_match(found[i], expected[i])) i++;
    if (i < count)
        cr_assert_fail("%s: %s %" PRId64 " of %" PRId64 " is %.20Lg, not %.20Lg", what,
                       kcc_type_name(kcc_tensor_type(tensor)), i, count, found[i], expected[i]);
}

const int64_t *test_sizes(void) {
    static const int64_t sizes[] = {2500003, 1 << 20, 300001, 0,     1,     31,    33,    1023,
                                    1024,    1025,    2047,   2048,  2049,  4095,  4096,  4097,
                                    8191,    8192,    8193,   12288, 12289, 32768, 70001, -1};
    return test_on_gpu() ? sizes : sizes + 3;
}
