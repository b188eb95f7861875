// The cases that C leaves open have one meaning in the IR (image/integer.def), whatever the device.
#include "image/integer.h"
#include "tests/compiler/values.h"

#include <math.h>

static const int64_t edges[] = {0,         1,         -1,         2,         7,         -7,       31,
                                32,        33,        63,         64,        65,        256,      1000003,
                                INT32_MAX, INT32_MIN, UINT32_MAX, 1LL << 32, INT64_MAX, INT64_MIN};
enum { EDGES = COUNT_OF(edges), PAIRS = EDGES * EDGES };

static const struct {
    const char *text;
    IntegerOp op;
} operators[] = {{"a / b", INTEGER_SDIV},    {"a % b", INTEGER_SREM}, {"u / v", INTEGER_UDIV},
                 {"u % v", INTEGER_UREM},    {"u << v", INTEGER_SHL}, {"u >> v", INTEGER_LSHR},
                 {"a >> v", INTEGER_ASHR},   {"u * v", INTEGER_MUL},  {"min(a, b)", INTEGER_SMIN},
                 {"max(u, v)", INTEGER_UMAX}};

static void integers_test(const char *type, unsigned bits) {
    static uint64_t in[2][PAIRS], out[COUNT_OF(operators)][PAIRS];
    const char *source = test_format(
        VALUES_KERNEL("k") "%s a = in[0][i], b = in[1][i]; unsigned %s u = a, v = b;\n", type, type);
    for (size_t row = 0; row < COUNT_OF(operators); row++)
        source = test_format("%sout[%zu][i] = (%s)(%s);\n", source, row, type, operators[row].text);
    for (int i = 0; i < PAIRS; i++) {
        in[0][i] = integer_wrap(edges[i / EDGES], bits);
        in[1][i] = integer_wrap(edges[i % EDGES], bits);
    }
    values_run(test_device(), test_kernel(test_module(test_format("%s}", source)), "k"), PAIRS, *in, 2, *out,
               COUNT_OF(out));
    for (size_t row = 0; row < COUNT_OF(operators); row++)
        for (int i = 0; i < PAIRS; i++)
            if ((int64_t)out[row][i] != integer_evaluate(operators[row].op, bits, bits, in[0][i], in[1][i]))
                cr_assert_fail("%s %s gave %ld for %ld and %ld", type, operators[row].text, out[row][i],
                               in[0][i], in[1][i]);
}

static void integers_skip_on_check(void) {
    if (strcmp(kcc_device_describe(test_device())->id, "check") == 0)
        cr_skip_test("the check device reports these");
}

Test(operations, integers, .init = integers_skip_on_check) {
    integers_test("int", 32);
    integers_test("long", 64);
}

static uint64_t saturate(double value, int64_t least, uint64_t most) {
    if (isnan(value)) return 0;
    if (value <= (double)least) return least;
    return value >= (double)most ? most : value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

Test(operations, conversions_to_integers_saturate) {
    static const double reals[] = {
        0,   -0.0,   0.9,    -0.9,    -1,     2.5,    -2.5, 0x1p31 - 128, 0x1p31,   -0x1p31,   -0x1p31 - 256,
        4e9, 0x1p32, 0x1p63, -0x1p63, 1.5e19, 0x1p64, 1e30, -1e30,        INFINITY, -INFINITY, NAN};
    static const struct {
        const char *type;
        int64_t least;
        uint64_t most;
    } targets[] = {{"int", INT32_MIN, INT32_MAX},
                   {"unsigned", 0, UINT32_MAX},
                   {"long", INT64_MIN, INT64_MAX},
                   {"unsigned long", 0, UINT64_MAX}};
    uint64_t in[COUNT_OF(reals)], out[2 * COUNT_OF(targets)][COUNT_OF(reals)];
    const char *source = VALUES_KERNEL("k") "double x = __builtin_bit_cast(double, in[0][i]);\n";
    for (size_t row = 0; row < COUNT_OF(out); row++)
        source = test_format("%sout[%zu][i] = (%s)(%s)x;\n", source, row, targets[row / 2].type,
                             row % 2 ? "float" : "double");
    for (size_t i = 0; i < COUNT_OF(reals); i++) in[i] = real_bits(reals[i], false);
    values_run(test_device(), test_kernel(test_module(test_format("%s}", source)), "k"), COUNT_OF(in), in, 1,
               *out, COUNT_OF(out));
    for (size_t row = 0; row < COUNT_OF(out); row++)
        for (size_t i = 0; i < COUNT_OF(reals); i++)
            cr_expect_eq(
                out[row][i],
                saturate(row % 2 ? (float)reals[i] : reals[i], targets[row / 2].least, targets[row / 2].most),
                "%g to %s gave %ld", reals[i], targets[row / 2].type, out[row][i]);
}

// Every operation of each type, under every order and scope in turn, by one thread.
Test(operations, atomics) {
    const char *source =
        "#if __KCC_ARCH__ / 10 == 5\n#define memory_scope_system memory_scope_device\n#endif\n"
        "#define STEP(operation, ...) out[row++][i] = operation(cell __VA_ARGS__, ORDER, SCOPE);\n"
        "#define COMMON(T) T *cell = (T *)&out[31][i]; int row = 0; atomic_store(cell, 5, ORDER, SCOPE);"
        "  STEP(atomic_add, , 3) STEP(atomic_sub, , 1) STEP(atomic_exchange, , 12) STEP(atomic_cas, , 11, 0) "
        "STEP(atomic_cas, , 12, 14)\n"
        "#define BITS STEP(atomic_and, , 7) STEP(atomic_or, , 9) STEP(atomic_xor, , 3) STEP(atomic_min, , "
        "10) STEP(atomic_max, , 11)\n"
        "#define WRAPS STEP(atomic_inc, , 11) STEP(atomic_dec, , 4)\n";
    static const uint64_t expected[] = {5, 8, 7, 12, 12, 14, 6, 15, 12, 10, 11, 0, 4};
    static const struct {
        const char *type, *steps, *order, *scope;
        size_t count;
    } cases[] = {{"int", "BITS", "relaxed", "device", 11},
                 {"unsigned", "BITS WRAPS", "acquire", "block", 13},
                 {"long", "BITS", "release", "system", 11},
                 {"unsigned long", "BITS", "seq_cst", "device", 11},
                 {"unsigned", "BITS WRAPS", "relaxed", "device", 13},
                 {"float", "", "relaxed", "block", 6},
                 {"double", "", "acq_rel", "system", 6},
                 {"double", "", "relaxed", "device", 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        source = test_format("%s#undef ORDER\n#undef SCOPE\n#define ORDER memory_order_%s\n#define SCOPE "
                             "memory_scope_%s\n" VALUES_KERNEL("k%zu") "COMMON(%s) %s STEP(atomic_load) }\n",
                             source, cases[i].order, cases[i].scope, i, cases[i].type, cases[i].steps);
    kcc_module *module = test_module(source);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t in = 0, out[32];
        values_run(test_device(), test_kernel(module, test_format("k%zu", i)), 1, &in, 1, out, COUNT_OF(out));
        cr_expect_arr_eq(out, expected, cases[i].count * sizeof *out, "%s, %s", cases[i].type,
                         cases[i].order);
    }
}
