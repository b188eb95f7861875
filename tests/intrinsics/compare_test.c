// Runs each table on the test device. On a GPU it meets nvcc's build of the same source, with and without
// fast math. Everywhere it meets the table's digests of nvcc's results.
#include "support/text.h"
#include "tests/harness/device.h"
#include "tests/harness/random.h"
#include "tests/intrinsics/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_COMPLETE_ARCH = 90 }; // before which nvcc lacks some of the rows

typedef struct Trial {
    Arena arena;
    const char *name, *source, *source_path, *folder;
    Table table;
    size_t kernel_count, row_words;
} Trial;

static Operands operands;
static Trial trial;

static uint32_t digest_add(uint32_t digest, uint64_t word) {
    return (uint32_t)(random_bits(&(Random){word ^ (uint64_t)digest << 32 ^ digest}) >> 32);
}

static size_t results_size(void) { return trial.table.rows.count * trial.row_words * sizeof(uint64_t); }

static uint64_t *kcc_results(kcc_device *device, bool fast_math) {
    kcc_options options = {.include_dirs = (const char *[]){trial.folder, NULL},
                           .warnings = (const char *[]){"no-unused-variable", NULL},
                           .fast_math = fast_math};
    KCC_SCOPED(module) module = NULL;
    KCC_SCOPED(tensor) in = NULL;
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_module_load(device, trial.source_path, &options, &module));
    assert_ok(kcc_tensor_upload(device, KCC_I8, KCC_SHAPE(sizeof operands), operands, &in));
    assert_ok(kcc_tensor_create(device, KCC_U64, KCC_SHAPE(trial.table.rows.count, trial.row_words), &out));
    for (size_t i = 0; i < trial.kernel_count; i++)
        assert_ok(kcc_launch(test_kernel(module, test_format("k%zu", i)),
                             KCC_CONFIG(.grid = {trial.table.threads / BLOCK}, .block = {BLOCK}), in, out));
    uint64_t *results = arena_array(&trial.arena, uint64_t, results_size() / sizeof *results);
    assert_ok(kcc_tensor_read(out, results, results_size()));
    return results;
}

static void run_expect_success(TestRun run) { cr_assert_eq(run.status, 0, "%s%s", run.output, run.errors); }

static void reference_run(bool fast_math, const char *results_path) {
    test_require_tool("nvcc");
    const char *program = test_scratch("reference"), *operands_path = test_scratch("operands");
    FILE *file = fopen(operands_path, "wb");
    cr_assert(file && fwrite(operands, sizeof operands, 1, file) == 1 && fclose(file) == 0);
    int arch = kcc_device_describe(test_device())->arch;
    run_expect_success(test_run("nvcc", "-w", "--expt-relaxed-constexpr",
                                test_format("-gencode=arch=compute_%d,code=sm_%d", arch, arch), "-I",
                                trial.folder, trial.source_path, "-o", program,
                                fast_math ? "--use_fast_math" : "-fmad=true"));
    run_expect_success(test_run(program, operands_path, results_path));
}

// NULL if there is no GPU to make them, and none were kept.
static const uint64_t *nvcc_results(bool fast_math) {
    uint32_t digest = fast_math;
    for (const char *at = trial.source; *at; at++) digest = digest_add(digest, (uint64_t)*at);
    const char *kept = getenv("KCC_TEST_RESULTS"), *name = test_format("%s-%08x", trial.name, digest);
    const char *path = kept ? test_format("%s/%s", kept, name) : test_scratch(name);
    if (access(path, R_OK) != 0) {
        if (!test_on_gpu() || kcc_device_describe(test_device())->arch < FIRST_COMPLETE_ARCH) return NULL;
        reference_run(fast_math, path);
    }
    size_t size;
    const char *bytes = test_read(path, &size);
    cr_assert_eq(size, results_size(), "%s", path);
    return arena_copy(&trial.arena, bytes, size);
}

// The language leaves open which NaN a float or a double is.
static uint64_t result_canonical(const TypeInfo *type, uint64_t word) {
    if (type->kind != REAL || type->size * type->count > sizeof word) return word;
    if (type->size == sizeof(double)) return word << 1 > 0x7FFULL << 53 ? INT64_MAX : word;
    for (unsigned shift = 0; shift < 64; shift += 32)
        if ((uint32_t)(word >> shift << 1) > 0xFFU << 24) word |= (uint64_t)UINT32_MAX << shift;
    return word;
}

static const TypeInfo *row_type(const uint64_t *row) {
    cr_assert_lt(row[trial.table.threads], TYPE_COUNT);
    return &types[row[trial.table.threads]];
}

static const char *operands_describe(const char *row, size_t thread) {
    Text text = {.arena = &trial.arena};
    for (const TypeInfo *type = types; type < types + TYPE_COUNT; type++)
        for (size_t i = 0, size = type->size * type->count; i < OPERAND_BYTES / size; i++) {
            const char *operand = arena_format(&trial.arena, "%s[%zu]", type->name, i);
            if (!text_mentions(row, operand)) continue;
            text_format(&text, ", %s = 0x", operand);
            for (size_t byte = size; byte--;)
                text_format(&text, "%02x", operands[thread % COLUMNS][type - types][i * size + byte]);
        }
    return text_string(&text);
}

static void row_compare(const char *label, const char *row, bool with_bits, const uint64_t *found,
                        const uint64_t *expected) {
    const TypeInfo *type = row_type(expected);
    if (row_type(found) != type) {
        cr_expect_fail("%s: %s is '%s', not '%s'", label, row, row_type(found)->spelling, type->spelling);
        return;
    }
    size_t count = 0, first = 0;
    for (size_t i = trial.table.threads; with_bits && i--;)
        if (result_canonical(type, found[i]) != result_canonical(type, expected[i])) count++, first = i;
    if (count)
        cr_expect_fail("%s: %s is %#lx, not %#lx, in thread %zu%s; %zu differ", label, row, found[first],
                       expected[first], first, operands_describe(row, first), count);
}

static void results_compare(kcc_device *device, bool fast_math, const uint64_t *found,
                            const uint64_t *expected) {
    const kcc_device_info *info = kcc_device_describe(device);
    vec_each (line, &trial.table.lines) {
        const char *label = test_format("%s.txt:%d on %s%s", trial.name, line->number, info->id,
                                        fast_math ? " with fast math" : "");
        bool with_bits = fast_math ? line->under_fast_math : info->is_gpu ? line->on_gpu : line->on_cpu;
        for (size_t i = line->first_row; i < line->first_row + line->row_count; i++)
            row_compare(label, trial.table.rows.items[i], with_bits, found + i * trial.row_words,
                        expected + i * trial.row_words);
    }
}

// A digest holds the types, and the bits that are the same on every device.
static void digests_compare(const uint64_t *results, const char *whose) {
    vec_each (line, &trial.table.lines) {
        uint32_t digest = 0;
        for (size_t i = line->first_row; i < line->first_row + line->row_count; i++) {
            const uint64_t *row = results + i * trial.row_words;
            const TypeInfo *type = row_type(row);
            digest = digest_add(digest, (uint64_t)(type - types));
            for (size_t thread = 0; line->on_cpu && thread < trial.table.threads; thread++)
                digest = digest_add(digest, result_canonical(type, row[thread]));
        }
        cr_expect_eq(digest, line->digest, "%s.txt:%d: %s digest is %08x", trial.name, line->number, whose,
                     digest);
    }
}

static void table_check(const char *name, bool assembles) {
    trial.name = name;
    trial.folder = test_data("tests/intrinsics");
    trial.table = table_read(&trial.arena, test_format("%s/rows/%s.txt", trial.folder, name));
    trial.row_words = trial.table.threads + 1;
    trial.source = table_source(&trial.arena, &trial.table, &trial.kernel_count);
    trial.source_path = test_write("rows.cu", trial.source);
    operands_fill(operands);

    const uint64_t *found = kcc_results(test_device(), false);
    digests_compare(found, "kcc's");
    const uint64_t *expected = nvcc_results(false);
    if (expected) {
        digests_compare(expected, "nvcc's");
        results_compare(test_device(), false, found, expected);
    }
    if (test_on_gpu() && expected)
        results_compare(test_device(), true, kcc_results(test_device(), true), nvcc_results(true));
    if (!test_on_gpu() && assembles)
        test_assemble(trial.source_path, (const char *const[]){"-w", "-I", trial.folder, NULL});
    arena_free(&trial.arena);
}

// tests/compiler/builtins_test.c assembles the math library, which is slow to do.
#define TABLE(name, assembles)                                                                               \
    Test(intrinsics, name) { table_check(#name, assembles); }
TABLE(bessel, false)
TABLE(casts, true)
TABLE(constants, false)
TABLE(conversions, true)
TABLE(every_half, true)
TABLE(halves, true)
TABLE(integers, true)
TABLE(math, false)
TABLE(memory, true)
TABLE(ordered, true)
TABLE(overloads, false)
TABLE(warps, true)

Test(intrinsics, spaces) {
    test_require_gpu();
    table_check("spaces", false);
}
