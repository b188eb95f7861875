// A .ptx or .cubin file of many kernels is compiled in parts, and joined into one module.
#include "image/embed.h"
#include "tests/compiler/fixture.h"

// MIX96 is enough code to fill a part.
#define MIXING                                                                                               \
    "#define MIX x = x * 31 + (x >> 3) ^ 5;\n"                                                               \
    "#define MIX8 MIX MIX MIX MIX MIX MIX MIX MIX\n"                                                         \
    "#define MIX96 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8 MIX8\n"

// Each kernel has all that lives at the module's level. The helper is optimized for one
// value of `n` in each part.
static const char source[] =
    MIXING "[global] int total = 1;\n"
           "[global] int *counter = &total;\n"
           "[constant] int step;\n"
           "const int table[4] = {2, 3, 5, 7};\n"
           "__attribute__((noinline)) int prime(int i, int n) { return table[i & 3] * n; }\n"
           "#define KERNEL(name, n, T) [kernel] void name(double *a, unsigned *out) { \\\n"
           "    [shared] extern T sized[]; \\\n"
           "    unsigned x = out[1] + prime(*counter, n) * step; \\\n"
           "    MIX96 \\\n"
           "    sized[threadIdx.x] = x; \\\n"
           "    sync_threads(); \\\n"
           "    out[0] = sized[0]; \\\n"
           "    a[0] = pow(a[1], a[2]) + sin(a[3]); \\\n"
           "    printf(#name \" %u\\n\", x); \\\n"
           "}\n"
           "KERNEL(first, 1, int) KERNEL(second, 2, double) KERNEL(third, 3, char)\n";

static CompilerRequest request_for(CompilerEmit emit) {
    return (CompilerRequest){
        .path = "k.kc", .text = source, .target = 90, .emit = emit, .for_any_host = true};
}

Test(join, variables_are_one_and_helpers_stay_apart) {
    const char *ptx = request_expect(request_for(COMPILER_EMIT_PTX), COMPILER_OK);
    cr_assert_eq(occurrences(ptx, ".target"), 1);
    cr_assert_eq(occurrences(ptx, " " IMAGE_MANIFEST_SYMBOL "["), 1);
    cr_assert_eq(occurrences(ptx, " total["), 1);
    cr_assert_eq(occurrences(ptx, " step["), 1);
    cr_assert_eq(occurrences(ptx, " kcc_data_table["), 1);
    const char *third = strstr(ptx, ".entry third(");
    assert_contains(third, "kcc_helper_prime$part3,");
    cr_assert_null(strstr(third, "kcc_helper_prime,"));
}

// Without the labels and comments, which are numbered through the module.
static const char *third_body(CompilerRequest request) {
    char *rest = strstr(request_expect(request, COMPILER_OK), ".entry third(");
    const char *body = "";
    for (const char *line; strcmp(line = strsep(&rest, "\n"), "}") != 0;)
        if (!strstr(line, "$L") && !strstr(line, "//")) body = test_format("%s%s\n", body, line);
    return body;
}

// A fault's record has the kernel's index in the manifest.
Test(join, a_kernel_with_checks_is_as_in_one_piece) {
    CompilerRequest request = request_for(COMPILER_EMIT_PTX), whole;
    request.text = MIXING "#define KERNEL(name) [kernel] void name(unsigned a[N], int i) { unsigned x = "
                          "a[i]; MIX96 a[i] = x; }\n"
                          "KERNEL(first) KERNEL(second) KERNEL(third)\n";
    whole = request;
    whole.for_any_host = false;
    cr_assert_str_eq(third_body(request), third_body(whole));
}

Test(join, one_manifest_lists_every_kernel_in_order) {
    static const char *const names[] = {"first", "second", "third"};
    for (CompilerEmit emit = COMPILER_EMIT_PTX; emit <= COMPILER_EMIT_BINARY; emit++) {
        CompilerRequest request = request_for(emit);
        CompilerResult result, again;
        cr_assert_eq(test_compiler()->compile(&request, &result), COMPILER_OK, "%s", result.diagnostics);
        ImageManifest manifest = {0};
        cr_assert_null(
            embed_extract(&result.arena, result.output, result.output_size, &manifest, &(bool){0}));
        cr_assert_eq(manifest.variables.count, 3);
        cr_assert_eq(manifest.kernels.count, COUNT_OF(names));
        for (size_t i = 0; i < COUNT_OF(names); i++)
            cr_assert_str_eq(manifest.kernels.items[i].entry, names[i]);
        cr_assert_eq(test_compiler()->compile(&request, &again), COMPILER_OK);
        cr_assert(again.output_size == result.output_size &&
                  !memcmp(again.output, result.output, again.output_size));
        arena_free(&again.arena);
        arena_free(&result.arena);
    }
}
