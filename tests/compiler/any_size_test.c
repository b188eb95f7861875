// Variants for any size: which launches they admit, and what their code gains. tests/ir/property_test.c and
// random_kernels check their results.
#include "image/arrangement.h"
#include "image/rules.h"
#include "tests/compiler/fixture.h"

#include <string.h>

enum { MOST_SLOTS = 12, SIDE = 16 };

typedef struct Sizes {
    int64_t threads[2];
    int64_t integers[MOST_SLOTS]; // the kernel's, in order
    uint32_t block[2];            // by default SIDE by SIDE, or a row as large
    uint32_t alignment;           // by default the most
    bool overlaps;
} Sizes;

static CompilerResult built;

static void built_free(void) { arena_free(&built.arena); }

TestSuite(any_size, .fini = built_free);

static ImageFacts facts_make(const ImageKernel *kernel, Sizes sizes, ImageSlotFact *slots) {
    ImageFacts facts = {{1, 1, 1}, {1, 1, 1}, 132, kernel_given_slots(kernel), .slots = slots};
    for (int axis = 0; axis < 2 && sizes.threads[axis]; axis++) {
        facts.block[axis] = sizes.block[axis] ?: sizes.threads[1] ? SIDE : SIDE * SIDE;
        facts.grid[axis] = (uint32_t)((sizes.threads[axis] + facts.block[axis] - 1) / facts.block[axis]);
    }
    const int64_t *integer = sizes.integers;
    for (uint32_t i = 0; i < facts.slot_count; i++)
        slots[i] = slot_holds_integer(kernel, &kernel->slots.items[i])
                       ? (ImageSlotFact){.known = true, .value = *integer++}
                       : (ImageSlotFact){.alignment = sizes.alignment ?: IMAGE_MOST_ALIGNMENT,
                                         .region = sizes.overlaps ? 1 : i + 1};
    return facts;
}

// Returns the variant's PTX.
static const char *variant_build(const char *path, const char *source, ImagePlan plan, Sizes example) {
    CompilerRequest request = {.path = path, .text = source, .target = 90, .emit = COMPILER_EMIT_NOTHING};
    built_free();
    cr_assert_eq(test_compiler()->compile(&request, &built), COMPILER_OK, "%s", built.diagnostics);
    plan.any_size = true;
    ImageSlotFact slots[MOST_SLOTS];
    request.variant =
        &(CompilerVariant){"k", facts_make(built.manifest.kernels.items, example, slots), .plan = &plan};
    request.emit = COMPILER_EMIT_PTX;
    request.options.verify = true;
    built_free();
    cr_assert_eq(test_compiler()->compile(&request, &built), COMPILER_OK, "%s", built.diagnostics);
    cr_assert(manifest_variant(&built.manifest)->variant->plan.any_size);
    return built.output;
}

static bool is_admitted(Sizes sizes) {
    const ImageKernel *kernel = manifest_variant(&built.manifest);
    ImageFacts launch = facts_make(kernel, sizes, (ImageSlotFact[MOST_SLOTS]){0});
    return variant_arrange(kernel, &launch, &(Arrangement){0});
}

#define ADMITS(...) is_admitted((Sizes){.threads = __VA_ARGS__})
#define EXAMPLE(...) ((Sizes){.threads = __VA_ARGS__})

static const ImagePlan row_tile = {.tile = {4, 1}, .block = {256, 1}, .unroll = 4},
                       square_tile = {.tile = {4, 4}, .block = {16, 8}, .unroll = 4};

#define XY "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"

static const char blur[] = "__global__ void k(const float *in, float *out, int w, int h, int r) {\n" XY
                           "    if (x >= w || y >= h) return;\n"
                           "    float sum = 0;\n"
                           "    for (int v = y - r; v <= y + r; v++)\n"
                           "        for (int u = x - r; u <= x + r; u++)\n"
                           "            if (u >= 0 && v >= 0 && u < w && v < h) sum += in[v * w + u];\n"
                           "    out[y * w + x] = sum;\n"
                           "}\n";

Test(any_size, one_build_serves_other_sizes_and_blocks) {
    variant_build("k.cu", blur, square_tile, EXAMPLE({1024, 256}, {1024, 256, 1}));
    cr_assert(ADMITS({1024, 255}, {1024, 255, 1}));
    cr_assert(ADMITS({100, 37}, {100, 37, 1}));
    cr_assert(ADMITS({20000, 50000}, {20000, 50000, 1}));
    cr_assert(ADMITS({640, 480}, {640, 480, 1}, {32, 3}));
}

Test(any_size, a_launch_that_breaks_an_assumption_is_refused) {
    variant_build("k.cu", blur, square_tile, EXAMPLE({1024, 256}, {1024, 256, 1}));
    cr_assert_not(ADMITS({1024, 256}, {1024, 256, 2}), "another radius");
    cr_assert_not(ADMITS({1022, 256}, {1022, 256, 1}), "rows that are not aligned");
    cr_assert_not(ADMITS({1024, 256}, {1024, 256, 1}, .alignment = 4));
    cr_assert_not(ADMITS({1024, 256}, {1024, 256, 1}, .overlaps = true));
    cr_assert_not(ADMITS({40000, 60000}, {40000, 60000, 1}), "indices that wrap");
    cr_assert_not(ADMITS({1024, 256}, {1024, -256, 1}));
    cr_assert_not(ADMITS({1024, 256}, {1024, 100, 1}), "more border than interior");
}

Test(any_size, a_ragged_example_assumes_no_divisibility) {
    variant_build("k.cu", blur, square_tile, EXAMPLE({1021, 255}, {1021, 255, 1}));
    for (int width = 500; width < 504; width++) cr_assert(ADMITS({width, 300}, {width, 300, 1}));
}

Test(any_size, rows_of_unknown_length_share_their_loads) {
    const char *ptx = variant_build("k.cu", blur, square_tile, EXAMPLE({1024, 256}, {1024, 256, 1}));
    cr_assert_eq(occurrences(ptx, "ld.global.nc.v4.f32"), 6, "%s", ptx);
    cr_assert_eq(occurrences(ptx, "st.global.v4.f32"), 4, "%s", ptx);
}

static const char rows[] = "__global__ void k(const float *in, float *out, int h, int w, int n) {\n"
                           "    int y = blockIdx.x * blockDim.x + threadIdx.x;\n"
                           "    if (y >= h) return;\n"
                           "    float sum = 0;\n"
                           "    for (int x = 0; x < n; x++) sum += in[y * w + x];\n"
                           "    for (int x = 0; x < n; x++) out[y * w + x] = in[y * w + x] * sum;\n"
                           "}\n";

Test(any_size, a_thread_moves_its_own_ragged_row_in_chunks) {
    const char *ptx =
        variant_build("k.cu", rows, (ImagePlan){.unroll = 16}, EXAMPLE({5000}, {5000, 1021, 1021}));
    cr_assert_geq(occurrences(ptx, "ld.global.nc.v4"), 5 + 4, "%s", ptx);
    cr_assert_geq(occurrences(ptx, "st.global.v4"), 4, "%s", ptx);
    cr_assert(ADMITS({300}, {300, 70, 3}));
    cr_assert_not(ADMITS({300}, {300, 70, 2}), "rows that may end before they are aligned");
}

Test(any_size, a_tile_takes_no_argument_for_a_border_that_it_cannot_have) {
    variant_build("k.cu",
                  "__global__ void k(float *a, int w, int h) {\n" XY "if (x < w && y < h) a[y * w + x]++; }",
                  square_tile, EXAMPLE({1021, 255}, {1021, 255}));
    cr_assert_eq(manifest_variant(&built.manifest)->variant->domain->derived.count, 8);
}

Test(any_size, a_kernel_that_sees_its_block_assumes_it) {
    variant_build(
        "k.cu",
        "__global__ void k(int *a, int n) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) a[i]++; }",
        row_tile, EXAMPLE({100000}, {100000}));
    cr_assert(ADMITS({777}, {777}));
    cr_assert_not(ADMITS({777}, {777}, {128}));
}

Test(any_size, the_interior_of_a_product_has_no_checks) {
    const char *ptx =
        variant_build("k.kc",
                      "[kernel] void k(const float a[M][K], const float b[K][N], float c[M][N]) {\n"
                      "    long i = globalIdx.y, j = globalIdx.x;\n"
                      "    if (i >= M || j >= N) return;\n"
                      "    for (int k = 0; k < K; k++) c[i][j] += a[i][k] * b[k][j];\n"
                      "}\n",
                      square_tile, EXAMPLE({512, 512}, {512, 512, 512, 512, 512, 512}));
    cr_assert_geq(occurrences(ptx, "ld.global.nc.v4.f32"), 8, "%s", ptx);
    assert_contains(manifest_variant(&built.manifest)->explanation, "checks left: none");
}

Test(any_size, a_flat_index_is_split_without_dividing) {
    const char *ptx = variant_build("k.cu",
                                    "__global__ void k(const float *bias, float *a, int n, int width) {\n"
                                    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                    "    if (i < n) a[i] += bias[i % width];\n"
                                    "}\n",
                                    row_tile, EXAMPLE({768000}, {768000, 768}));
    cr_assert_eq(occurrences(ptx, "rem.") + occurrences(ptx, "div."), 0, "%s", ptx);
    assert_contains(ptx, "ld.global.nc.v4.f32");
    cr_assert(ADMITS({30000}, {30000, 100}));
    cr_assert_not(ADMITS({30000}, {30000, 0}));
}

Test(any_size, a_divisor_that_wraps_has_no_reciprocal) {
    variant_build("k.cu",
                  "__global__ void k(int *a, unsigned seed) {\n"
                  "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "    a[i] = i % ((seed * 1664525 & 255) + 1);\n"
                  "}\n",
                  row_tile, EXAMPLE({4096}, {100}));
    cr_assert(ADMITS({4096}, {1000}));
    cr_assert_not(ADMITS({4096}, {100000}));
}

Test(any_size, a_launch_may_have_fewer_threads_than_the_block_of_the_example) {
    const char *ptx = variant_build(
        "k.kc", "[kernel] void k(int *a) { a[globalIdx.x] = globalDim.x < 64 ? 12345 : 54321; }", row_tile,
        EXAMPLE({4096}));
    cr_assert(ADMITS({32}, .block = {32}));
    assert_contains(ptx, "12345");
}

Test(any_size, a_loop_over_the_grid_that_runs_once_is_tiled) {
    const char *ptx = variant_build(
        "k.cu",
        "__global__ void k(float *a, int n) {\n"
        "    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)\n"
        "        a[i] *= 2;\n"
        "}\n",
        row_tile, EXAMPLE({100000}, {100000}));
    assert_contains(ptx, "st.global.v4.f32");
    cr_assert(ADMITS({5000}, {5000}));
    cr_assert_not(ADMITS({5000}, {50000}));
}

static bool hides_a_sum(const char *term) {
    const char *source = test_format("__global__ void k(const int *a, int *b, int step) {\n"
                                     "    int i = blockIdx.x * blockDim.x + threadIdx.x, at = i, sum = 0;\n"
                                     "    for (int j = 0; j < 12; j++, at += step) sum %s= a[at];\n"
                                     "    b[i] = sum;\n"
                                     "}\n",
                                     term);
    return strstr(variant_build("k.cu", source, row_tile, EXAMPLE({4096}, {4096})),
                  "inline asm\n\tmov.b32 %r");
}

Test(any_size, a_long_sum_of_loads_is_hidden_from_libnvvm_and_an_index_is_not) {
    cr_assert(hides_a_sum("+"));
    cr_assert_not(hides_a_sum("^"));
}
