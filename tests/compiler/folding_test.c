// Each builtin and operator of floats gives the same bits for constants, which kcc, LLVM and NVIDIA's tools
// may all fold, as for the same values read from memory. Only the bits of a NaN may differ.
#include "ir/ir.h"
#include "tests/compiler/values.h"

#include <math.h>

enum { CASES = 24, APPROXIMATE_CASES = 4, OPERANDS = 4, RESULTS = 2, BATCH = 16 };

// The first few are what approximate functions get, since each of their calls is compiled whole.
static const double reals[CASES][2] = {{0.7, 2.5},
                                       {9.125, 2},
                                       {0.3, -1.7},
                                       {8388608, 0.5},
                                       {0, -0.0},
                                       {-0.0, 0},
                                       {-0.0, -0.0},
                                       {0.5, 0},
                                       {-2.5, 1e-40},
                                       {1e-310, 3},
                                       {1e-40, 3},
                                       {3e38, 3e38},
                                       {-1e300, 1e-9},
                                       {NAN, 1},
                                       {-1, NAN},
                                       {INFINITY, -1},
                                       {-INFINITY, INFINITY},
                                       {0x1p31, 7},
                                       {-0x1p63, 3},
                                       {0x1p64, 0.1},
                                       {65520, 1.0 / 3},
                                       {-0.4, 0.1},
                                       {3.5, 3.5},
                                       {1, 0x1p-25}};
static const int64_t integers[] = {
    2,       1,      3,      0,      -1,        31,        32,        200,
    -150,    0x3c00, 0x8001, 0x7bff, INT32_MIN, INT32_MAX, INT64_MIN, 0x123456789abcdef,
    16777217};

typedef struct Operation {
    const char *name, *signature; // as in ir/builtins.def
    bool is_approximate;
} Operation;

#define OPERATORS(T, t)                                                                                      \
    {"ADD", t t t}, {"SUBTRACT", t t t}, {"MULTIPLY", t t t}, {"DIVIDE", t t t}, {"min", t t t},             \
        {"max", t t t}, {"(int)", "i" t}, {"(unsigned)", "u" t}, {"(long)", "l" t},                          \
        {"(unsigned long)", "L" t}, {"(" T ")", t "l"}, {"(" T ")", t "L"}
static const struct {
    const char *name, *signature;
} operators[] = {OPERATORS("float", "f"), OPERATORS("double", "d"), {"(float)", "fd"}, {"(double)", "df"}};
static const char preamble[] = "#define ADD(a, b) a + b\n#define SUBTRACT(a, b) a - b\n"
                               "#define MULTIPLY(a, b) a * b\n#define DIVIDE(a, b) a / b\n";

_Static_assert(BUILTIN_UMUL_HIGH64 + 1 == BUILTIN_SYNC_THREADS, "the builtins that only compute come first");
enum { OPERATIONS = BUILTIN_SYNC_THREADS + COUNT_OF(operators) };

static Operation operation_at(size_t index) {
    if (index >= BUILTIN_SYNC_THREADS)
        return (Operation){operators[index - BUILTIN_SYNC_THREADS].name,
                           operators[index - BUILTIN_SYNC_THREADS].signature, false};
    const IrBuiltinInfo *info = &ir_builtins[index];
    return (Operation){info->name, info->signature, info->effects & IR_APPROXIMATE};
}

static size_t case_count(Operation operation) { return operation.is_approximate ? APPROXIMATE_CASES : CASES; }

static uint64_t operand_bits(char letter, size_t operand, size_t which) {
    if (letter == 'f' || letter == 'd')
        return real_bits(reals[(which + operand / 2) % CASES][operand % 2], letter == 'f');
    return (uint64_t)integers[(which + operand * (which / 2)) % COUNT_OF(integers)];
}

static const char *real_type(char letter) {
    return strchr("fF", letter) ? "float" : strchr("dD", letter) ? "double" : NULL;
}

// Stores the results in column `which` of `out`, from `row` on. `constants` has a bit for each such operand.
static const char *call_write(Operation operation, size_t slot, const char *column, size_t which,
                              unsigned constants, size_t row) {
    const char *arguments = "", *signature = operation.signature;
    size_t outputs = *signature != 'v';
    for (size_t i = 0; signature[i + 1]; i++) {
        char letter = signature[i + 1];
        const char *type = real_type(letter),
                   *bits = constants >> i & 1 ? test_format("%#lxul", operand_bits(letter, i, which))
                                              : test_format("in[%zu][%s]", slot * OPERANDS + i, column);
        const char *argument =
            strchr("FDI", letter)
                ? test_format("(%s *)&out[%zu][%s]", type ? type : "int", row + outputs++, column)
            : type ? test_format("__builtin_bit_cast(%s, (%s)%s)", type, letter == 'f' ? "int" : "long", bits)
                   : test_format("(%s)%s", letter == 'l' ? "long" : "unsigned long", bits);
        arguments = test_format("%s%s%s", arguments, i ? ", " : "", argument);
    }
    if (*signature == 'v') return test_format("%s(%s);\n", operation.name, arguments);
    const char *type = real_type(*signature);
    return test_format("*(%s *)&out[%zu][%s] = %s(%s);\n", type ? type : "long", row, column, operation.name,
                       arguments);
}

// Rows of `out` for an operation: its results from memory, then from constants.
static const char *batch_write(size_t first, size_t count, uint64_t in[BATCH][OPERANDS][CASES]) {
    static const unsigned patterns[] = {~0U, ~0U, 1, ~1U}; // of an approximate function's constants
    const char *loaded = "", *constant = "";
    for (size_t slot = 0; slot < count; slot++) {
        Operation operation = operation_at(first + slot);
        size_t row = 2 * RESULTS * slot;
        loaded = test_format("%s%s", loaded, call_write(operation, slot, "i", 0, 0, row));
        for (size_t which = 0; which < case_count(operation); which++) {
            for (size_t i = 0; operation.signature[i + 1]; i++)
                in[slot][i][which] = operand_bits(operation.signature[i + 1], i, which);
            bool is_mixed = operation.is_approximate && operation.signature[2];
            constant = test_format("%s%s", constant,
                                   call_write(operation, slot, test_format("%zu", which), which,
                                              is_mixed ? patterns[which] : ~0U, row + RESULTS));
        }
    }
    return test_format("%s" VALUES_KERNEL("k") "%s if (i) return;\n%s}", preamble, loaded, constant);
}

// Makes every NaN the same.
static uint64_t canonical(Operation operation, char letter, uint64_t bits) {
    if (real_type(letter)) return isnan(bits_real(bits, strchr("fF", letter))) ? UINT64_MAX : bits;
    uint64_t infinity = strstr(operation.name, "half")     ? 0x7c00
                        : strstr(operation.name, "bfloat") ? 0x7f80
                                                           : INT16_MAX;
    for (int shift = 0; shift < 32; shift += 16)
        if ((bits >> shift & INT16_MAX) > infinity) bits |= (uint64_t)UINT16_MAX << shift;
    return bits;
}

static void operation_check(Operation operation, uint64_t out[2][RESULTS][CASES]) {
    size_t result = 0;
    for (const char *letter = operation.signature; *letter; letter++) {
        if (letter == operation.signature ? *letter == 'v' : !strchr("FDI", *letter)) continue;
        for (size_t which = 0; which < case_count(operation); which++) {
            uint64_t loaded = out[0][result][which], folded = out[1][result][which];
            if (canonical(operation, *letter, loaded) != canonical(operation, *letter, folded))
                cr_expect_fail("%s (%s), case %zu: %#lx when folded, not %#lx", operation.name,
                               operation.signature, which, folded, loaded);
        }
        result++;
    }
}

Test(folding, changes_no_bit, .timeout = 240) {
    if (strcmp(kcc_device_describe(test_device())->id, "check") == 0)
        cr_skip_test("the check device folds nothing");
    for (size_t first = 0; first < OPERATIONS; first += BATCH) {
        size_t count = OPERATIONS - first < BATCH ? OPERATIONS - first : BATCH;
        uint64_t in[BATCH][OPERANDS][CASES] = {0}, out[BATCH][2][RESULTS][CASES];
        KCC_SCOPED(module) module = NULL;
        assert_ok(kcc_module_compile(test_device(), batch_write(first, count, in), NULL, &module));
        values_run(test_device(), test_kernel(module, "k"), CASES, **in, BATCH * OPERANDS, ***out,
                   BATCH * 2 * RESULTS);
        for (size_t slot = 0; slot < count; slot++) operation_check(operation_at(first + slot), out[slot]);
    }
}
