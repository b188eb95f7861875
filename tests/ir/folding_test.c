// Folding gives the bits that the device computes. Each expression is run twice in one kernel: on constants,
// which the passes fold, and on the same numbers read from memory.
#include "support/text.h"
#include "tests/harness/device.h"
#include "tests/harness/random.h"

#include <math.h>

enum { CASES = 400 };

static const struct {
    const char *types; // of the operands, and the integer of that size
    const char *expressions[12];
} families[] = {
    {"float, unsigned",
     {"a + b", "a - b", "a * b", "a / b", "a * b + c", "-a", "a < b", "a != b", "(int)a", "(uint64_t)a",
      "(double)a / b", "a <= b"}},
    {"double, uint64_t",
     {"a + b", "a - b", "a * b", "a / b", "a * b - c", "-a", "a == b", "a >= b", "(long)a", "(unsigned)a",
      "(float)a", "(float)a + (float)b"}},
    {"int, unsigned",
     {"a / b", "a % b", "a >> b", "a & b", "a < b", "min(a, b)", "(float)a", "(double)a", "(int8_t)a",
      "(uint64_t)a", "(short)a * (uint8_t)b", "a ? b : c"}},
    {"uint64_t, uint64_t",
     {"a + b", "a * b - c", "a / b", "a % b", "a << b", "a >> b", "a <= b", "max(a, b)", "(float)a",
      "(double)a", "(float)(long)a", "(unsigned)a / (unsigned)b"}},
};

// Numbers near the limits of conversions, ties in rounding, and plain noise.
static uint64_t bits_choose(Random *random, const char *type) {
    uint64_t bits = random_bits(random) >> random_of(random, int, 0, 0, 9, 38, 58, 63);
    if (*type != 'f' && *type != 'd') return random_chance(random, 30) ? -bits : bits;
    double number = random_chance(random, 50) ? random_of(random, double, 0, 1, 0.5, 0x1p31, 0x1p32, 0x1p63,
                                                          0x1p64, 1e-40, 3e38, INFINITY, NAN)
                                              : ldexp((double)bits, (int)random_between(random, -70, 4));
    if (random_chance(random, 40)) number = -number;
    memcpy(&bits, *type == 'f' ? (void *)&(float){(float)number} : &number,
           *type == 'f' ? sizeof(float) : sizeof number);
    return bits;
}

// All NaNs are stored as one.
static const char preamble[] =
    "#define AS(T, U, bits) __builtin_bit_cast(T, (U)(bits))\n"
    "#define RUN(T, U, expression, x, y, z, to) { T a = AS(T, U, x), b = AS(T, U, y), c = AS(T, U, z); \\\n"
    "    __typeof__(expression) result = expression; *(__typeof__(result) *)&to = result == result ? result "
    ": 1; }\n"
    "[kernel] void fold(const uint64_t in[][3], uint64_t out[][2]) {\n";

Test(folding, agrees_with_the_device) {
    if (strcmp(kcc_device_describe(test_device())->id, "check") == 0)
        cr_skip_test("the check device reports these");
    static uint64_t in[CASES][3], out[CASES][2];
    const char *lines[CASES];
    Arena arena = {0};
    Random random = {0};
    Text source = {.arena = &arena};
    text_add(&source, preamble);
    for (int i = 0; i < CASES; i++) {
        const char *type = families[i % COUNT_OF(families)].types;
        const char *expression = random_item(&random, families[i % COUNT_OF(families)].expressions);
        for (int j = 0; j < 3; j++) in[i][j] = bits_choose(&random, type);
        lines[i] = test_format("RUN(%s, %s, %#lx, %#lx, %#lx, out[%d][0])", type, expression, in[i][0],
                               in[i][1], in[i][2], i);
        text_format(&source, "%s\nRUN(%s, %s, in[%d][0], in[%d][1], in[%d][2], out[%d][1])\n", lines[i], type,
                    expression, i, i, i, i);
    }
    text_add(&source, "}\n");
    kcc_module *module;
    kcc_tensor *inputs, *outputs;
    assert_ok(kcc_module_compile(test_device(), source.data, NULL, &module));
    assert_ok(kcc_tensor_upload(test_device(), KCC_U64, KCC_SHAPE(CASES, 3), in, &inputs));
    assert_ok(kcc_tensor_create(test_device(), KCC_U64, KCC_SHAPE(CASES, 2), &outputs));
    assert_ok(
        kcc_launch(test_kernel(module, "fold"), KCC_CONFIG(.grid = {1}, .block = {1}), inputs, outputs));
    assert_ok(kcc_tensor_read(outputs, out, sizeof out));
    for (int i = 0; i < CASES; i++)
        cr_expect_eq(out[i][0], out[i][1], "%s folds to %#lx, and runs to %#lx", lines[i], out[i][0],
                     out[i][1]);
    arena_free(&arena);
}
