// Every builtin that one thread can call alone. On the test device each must agree with unoptimized code on
// the cpu, which for C's own functions is libm: bit for bit, unless its row says that it is approximate.
#include "ir/ir.h"
#include "tests/compiler/values.h"

#include <math.h>
#include <stdlib.h>

static const double reals[] = {0.25, 0.7, 1.5, 2.5, 9.125, -0.3, -3.5, 0, -0.0, 1, 1e-3};
static const double extremes[] = {1e-40, 1e-310, 3e38, -1e300, INFINITY, -INFINITY, NAN};
static const uint64_t integers[] = {
    0,      1,          2,          3,          5,          0x3c00,     0x7bff,
    0x8001, 0x7fffffff, 0x80000000, 0x76543210, UINT64_MAX, 1ULL << 63, 0x123456789abcdef};

enum {
    REALS = COUNT_OF(reals) + COUNT_OF(extremes),
    COLUMNS = REALS * REALS,
    OPERANDS = 4,
    RESULTS = 2,
    BATCH = 32
};
enum { ROW_FLOAT, ROW_DOUBLE, ROW_INTEGER, ROW_SMALL, ROW_KINDS };

static size_t choice(size_t column, size_t operand, size_t count) {
    return (operand == 0 ? column / REALS : operand == 1 ? column % REALS : column / 5) % count;
}

static double real_input(size_t column, size_t operand) {
    size_t index = choice(column, operand, REALS);
    return index < COUNT_OF(reals) ? reals[index] : extremes[index - COUNT_OF(reals)];
}

static void inputs_fill(uint64_t in[OPERANDS][ROW_KINDS][COLUMNS]) {
    for (size_t operand = 0; operand < OPERANDS; operand++)
        for (size_t i = 0; i < COLUMNS; i++) {
            in[operand][ROW_FLOAT][i] = real_bits(real_input(i, operand), true);
            in[operand][ROW_DOUBLE][i] = real_bits(real_input(i, operand), false);
            in[operand][ROW_INTEGER][i] = integers[choice(i, operand, COUNT_OF(integers))];
            in[operand][ROW_SMALL][i] = choice(i, operand, 6) - 2;
        }
}

static const char *bits_of(char letter, const char *value) {
    if (letter == 'f' || letter == 'F') return test_format("__builtin_bit_cast(unsigned, %s)", value);
    return letter == 'd' || letter == 'D' ? test_format("__builtin_bit_cast(long, %s)", value) : value;
}

// `results` receives the letters of what the call returns and writes.
static const char *call_write(IrBuiltin builtin, size_t row, char results[RESULTS + 1]) {
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    const char *arguments = "";
    size_t count = info->signature[0] != 'v';
    results[0] = info->signature[0];
    for (size_t operand = 0; info->signature[operand + 1]; operand++) {
        char letter = info->signature[operand + 1];
        size_t first = operand * ROW_KINDS;
        const char *argument =
            letter == 'f' ? test_format("__builtin_bit_cast(float, (unsigned)in[%zu][i])", first + ROW_FLOAT)
            : letter == 'd'
                ? test_format("__builtin_bit_cast(double, in[%zu][i])", first + ROW_DOUBLE)
                : test_format(
                      "in[%zu][i]",
                      first + (strpbrk(info->signature, "fd") && letter == 'i' ? ROW_SMALL : ROW_INTEGER));
        if (strchr("FDI", letter)) {
            argument = test_format("(%s *)&out[%zu][i]",
                                   letter == 'F'   ? "float"
                                   : letter == 'D' ? "double"
                                                   : "int",
                                   row + count);
            results[count++] = letter;
        }
        arguments = test_format("%s%s%s", arguments, operand ? ", " : "", argument);
    }
    results[count] = '\0';
    const char *call = test_format("%s(%s)", info->name, arguments);
    return info->signature[0] == 'v'
               ? test_format("%s;\n", call)
               : test_format("out[%zu][i] = %s;\n", row, bits_of(info->signature[0], call));
}

static bool is_ordinary(size_t column, const char *signature) {
    for (size_t operand = 0; signature[operand + 1]; operand++)
        if (choice(column, operand, REALS) >= COUNT_OF(reals)) return false;
    return true;
}

static bool results_agree(IrBuiltin builtin, char letter, size_t column, uint64_t found, uint64_t expected) {
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    if (letter == 'h') return found == expected || isnan(real_input(column, 0));
    // C leaves open the exponent of what is not finite, and all but three bits of remquo's quotient.
    if (letter == 'I')
        return !is_ordinary(column, "ff") || (abs((int)found) & 7) == (abs((int)expected) & 7) ||
               ((builtin == BUILTIN_REMQUOF || builtin == BUILTIN_REMQUO) &&
                (!is_ordinary(column, "fff") || real_input(column, 1) == 0));
    if (!strchr("fFdD", letter)) return found == expected;
    bool is_single = letter == 'f' || letter == 'F';
    double a = bits_real(found, is_single), b = bits_real(expected, is_single);
    if (found == expected || (isnan(a) && isnan(b))) return true;
    if (!(info->effects & IR_APPROXIMATE)) return false;
    bool is_fast = ir_builtin_is(builtin, BUILTINS_FAST);
    if (!is_ordinary(column, info->signature) || (builtin == BUILTIN_FAST_POWF && real_input(column, 0) <= 0))
        return true;
    return a == b || fabs(a - b) <= (is_fast ? 1e-4 : is_single ? 1e-5 : 1e-11) * (1 + fabs(b));
}

enum { BUILTINS = BUILTIN_SYNC_THREADS };

static const char *source_write(char results[BUILTINS][RESULTS + 1]) {
    const char *source = "";
    for (size_t first = 0; first < BUILTINS; first += BATCH) {
        const char *kernel = test_format(VALUES_KERNEL("k%zu"), first);
        for (size_t i = first; i < first + BATCH && i < BUILTINS; i++)
            kernel = test_format("%s%s", kernel, call_write(i, (i - first) * RESULTS, results[i]));
        source = test_format("%s%s}\n", source, kernel);
    }
    return source;
}

typedef uint64_t Results[RESULTS][COLUMNS];

static void builtin_check(IrBuiltin builtin, const char *letters, Results found, Results expected) {
    for (size_t row = 0; letters[row]; row++)
        for (size_t i = 0; i < COLUMNS; i++) {
            if (results_agree(builtin, letters[row], i, found[row][i], expected[row][i])) continue;
            cr_expect_fail("%s, result %zu of column %zu (%g, %g): %#lx, not %#lx", ir_builtins[builtin].name,
                           row, i, real_input(i, 0), real_input(i, 1), found[row][i], expected[row][i]);
            return;
        }
}

Test(builtins, agree_between_devices) {
    static uint64_t in[OPERANDS][ROW_KINDS][COLUMNS];
    static Results found[BATCH], expected[BATCH];
    static char results[BUILTINS][RESULTS + 1];
    inputs_fill(in);
    const char *source = source_write(results);
    KCC_SCOPED(device) cpu = NULL;
    kcc_module *module = test_module(source), *plain;
    assert_ok(kcc_device_open("cpu", &cpu));
    assert_ok(kcc_module_compile(cpu, source, &(kcc_options){.no_optimize = true}, &plain));
    for (size_t first = 0; first < BUILTINS; first += BATCH) {
        const char *name = test_format("k%zu", first);
        values_run(test_device(), test_kernel(module, name), COLUMNS, **in, OPERANDS * ROW_KINDS, **found,
                   BATCH * RESULTS);
        values_run(cpu, test_kernel(plain, name), COLUMNS, **in, OPERANDS * ROW_KINDS, **expected,
                   BATCH * RESULTS);
        for (size_t i = first; i < first + BATCH && i < BUILTINS; i++)
            builtin_check(i, results[i], found[i - first], expected[i - first]);
    }
}

// What libm lacks, against its definition. Each must hold at 0.3.
Test(builtins, additions_meet_their_definitions) {
    static const char *const claims[] = {
        "NEAR(erf(erfinv(x)), x)",
        "NEAR(erfc(erfcinv(x / 1e9)), x / 1e9)",
        "NEAR(normcdf(normcdfinv(x)), x)",
        "NEAR(normcdf(x), erfc(-x / sqrt(2.)) / 2)",
        "NEAR(erfcx(50 * x), exp(2500 * x * x) * erfc(50 * x))",
        "NEAR(sinpi(x + 7), sin(M_PI * (x + 7)))",
        "NEAR(cospi(x), cos(M_PI * x))",
        "NEAR(rcbrt(x) * cbrt(x), 1)",
        "NEAR(rnorm3d(x, x, x), rsqrt(3 * x * x))",
        "NEAR(rhypot(x, x) * norm3d(x, x, 0), 1)",
        "__dadd_ru(1, x / 1e20) == nextafter(1., 2.) && __dadd_rz(1, x / 1e20) == 1",
        "__fdiv_rd(-1, x) == -__fdiv_ru(1, x) && __fdiv_rz(1, x) < __fdiv_ru(1, x)",
        "__double2float_rd(x) < x && __double2float_ru(x) > x",
        "signbit(fmin(0 * x, -0. * x)) && !signbit(fmax(-0. * x, 0 * x)) && fmin(NAN * x, x) == x",
        "__builtin_double_to_half(x) == 0x34cd && __builtin_double_to_bfloat(x) == 0x3e9a",
        "__byte_perm(0x33221100, 0x77665544, 0x7140 * (x > 0)) == 0x77114400",
        "__umul64hi(-1ul, 10 * (x > 0)) == 9 && __mulhi(-2, 3 * (x > 0)) == -1",
        "ilogb(0 * x) == INT_MIN && ilogb(NAN * x) == INT_MIN && lround(1e30 * x) == LONG_MAX"};
    const char *source = "#define NEAR(a, b) (fabs((a) / (b) - 1) < 1e-11)\n" VALUES_KERNEL(
        "k") "double x = __builtin_bit_cast(double, in[0][i]);\n";
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        source = test_format("%sout[%zu][i] = %s;\n", source, i, claims[i]);
    uint64_t in = real_bits(0.3, false), out[COUNT_OF(claims)];
    values_run(test_device(), test_kernel(test_module(test_format("%s}", source)), "k"), 1, &in, 1, out,
               COUNT_OF(out));
    for (size_t i = 0; i < COUNT_OF(claims); i++) cr_expect_eq(out[i], 1, "%s", claims[i]);
}
