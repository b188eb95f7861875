// The cost model's ranking, on kernels for which the better plan follows from first principles.
#include "frontend/frontend.h"
#include "ir/variant/ranking.h"
#include "tests/ir/fixture.h"

enum { HOPPER = 90, PROCESSORS = 132, MOST_SLOTS = 3 };

// The kernel has the parameters `const float *a, const float *b, float *out`, and `x` and `y` for globalIdx.
typedef struct Example {
    const char *body;
    uint32_t grid[2], block[2];
    uint32_t arch, processors;
    uint32_t alignment; // of the pointers, if it is less than the most
} Example;

static Arena arena;

static void arena_release(void) { arena_free(&arena); }

TestSuite(ranking, .fini = arena_release);

static const ImageKernel *candidate_build(const Example *example, uint32_t rank) {
    Sources sources = {.arena = &arena};
    Diagnostics diagnostics = {.sources = &sources, .text.arena = &arena};
    const char *text = test_format("[kernel] void k(const float *a, const float *b, float *out) {\n"
                                   "    long x = globalIdx.x, y = globalIdx.y;\n%s\n}\n",
                                   example->body);
    FrontendOptions source = {.source = {.path = "k.kc", .text = text, .length = strlen(text)}};
    IrModule *module = frontend_compile(&arena, &source, &diagnostics).module;
    cr_assert_not_null(module, "%s", diagnostics.text.data);
    ImageSlotFact slots[MOST_SLOTS];
    for (uint32_t i = 0; i < MOST_SLOTS; i++)
        slots[i] = (ImageSlotFact){.alignment = example->alignment ?: IMAGE_MOST_ALIGNMENT, .region = i + 1};
    ImageFacts facts = {.grid = {example->grid[0], example->grid[1], 1},
                        .block = {example->block[0], example->block[1], 1},
                        .processors = example->processors,
                        .slot_count = MOST_SLOTS,
                        .slots = slots};
    IrPassOptions options = {.optimize = true, .arch = example->arch};
    cr_assert_null(ir_prepare(module, &options));
    cr_assert_null(ir_finish_candidate(module, &options, "k", &facts, candidate_number(rank, false)));
    return manifest_variant(&module->manifest);
}

static ImagePlan first_plan(Example example) { return candidate_build(&example, 0)->variant->plan; }
static uint32_t plan_lanes(ImagePlan plan) { return plan.tile[0] ? plan.tile[0] * plan.tile[1] : 1; }

static Example line(const char *body, uint32_t threads) {
    return (Example){body, {threads / 256, 1}, {256, 1}, HOPPER, .processors = PROCESSORS};
}

static Example square(const char *body, uint32_t side) {
    return (Example){body, {side / 16, side / 16}, {16, 16}, HOPPER, .processors = PROCESSORS};
}

#define plan_expect(plan, condition) cr_expect(condition, "%s", plan_print(&arena, &(plan)))

static const char stream[] = "out[x] = a[x] - b[x];";
static const char product[] = "float sum = 0;\n"
                              "for (int k = 0; k < 1024; k++) sum += a[y * 1024 + k] * b[k * 2048 + x];\n"
                              "out[y * 2048 + x] = sum;";
static const char row_sums[] = "float sum = 0;\n"
                               "for (int k = 0; k < 4096; k++) sum += a[k * 2048 + x];\n"
                               "out[x] = sum;";
static const char tree[] =
    "[shared] float part[256];\n"
    "part[threadIdx.x] = a[x];\n"
    "for (int half = 128; half; half /= 2) {\n"
    "    sync_threads();\n"
    "    if (threadIdx.x < half) part[threadIdx.x] = fmaxf(part[threadIdx.x], part[threadIdx.x + half]);\n"
    "}\n"
    "if (!threadIdx.x) out[blockIdx.x] = part[0];";

Test(ranking, merges_a_stream_only_if_it_is_aligned) {
    Example example = line(stream, 1 << 26);
    ImagePlan plan = first_plan(example);
    plan_expect(plan, plan.tile[0] > 1 && !plan.spreads);
    example.alignment = sizeof(float);
    plan = first_plan(example);
    plan_expect(plan, plan.tile[0] > 1 && plan.spreads);
}

Test(ranking, shares_loads_along_both_axes_of_a_product) {
    Example example = square(product, 2048);
    const ImageKernel *kernel = candidate_build(&example, 0);
    ImagePlan plan = kernel->variant->plan;
    plan_expect(plan, plan.tile[0] >= 4 && plan.tile[1] >= 4);
    cr_expect_lt(kernel->variant->predicted, 500);
    assert_contains(kernel->explanation,
                    test_format("predicted: %.2fx", 1000.0 / kernel->variant->predicted));
}

Test(ranking, keeps_the_threads_of_a_launch_that_is_small_for_the_device) {
    Example example = square(product, 64);
    ImagePlan plan = first_plan(example);
    plan_expect(plan, plan_lanes(plan) <= 2);
    example.processors = 1;
    plan = first_plan(example);
    plan_expect(plan, plan_lanes(plan) >= 8);
}

Test(ranking, hides_latency_by_staging_where_threads_are_few) {
    Example example = line(row_sums, 2048);
    ImagePlan plan = first_plan(example);
    plan_expect(plan, plan.stage);
    example.arch = 0;
    plan = first_plan(example);
    plan_expect(plan, !plan.stage);
}

// The loop reads what the kernel writes.
Test(ranking, hides_latency_by_unrolling_where_it_cannot_stage) {
    ImagePlan plan = first_plan(line("float sum = 0;\n"
                                     "for (int k = 0; k < 4096; k++) sum += out[k * 2048 + x];\n"
                                     "out[x] = sum;",
                                     2048));
    plan_expect(plan, plan_lanes(plan) == 1 && plan.unroll >= 32);
}

Test(ranking, gathers_the_atomics_of_a_small_table_only) {
    Example example = line("atomic_add((int *)out + (int)a[x], 1);", 1 << 24);
    ImagePlan plan = first_plan(example);
    plan_expect(plan, plan.privatize >= 4096);
    plan = candidate_build(&example, 2)->variant->plan;
    plan_expect(plan, !plan.privatize);
    plan = first_plan(line("atomic_add((int *)out + x, (int)a[x]);", 1 << 24));
    plan_expect(plan, !plan.privatize);
}

Test(ranking, fills_the_sectors_that_a_transpose_writes) {
    ImagePlan plan = first_plan(square("out[x * 4096 + y] = a[y * 4096 + x];", 4096));
    plan_expect(plan, plan.tile[0] && plan.block[0] < 32 && plan.tile[1] * (32 / plan.block[0]) >= 8);
}

Test(ranking, writes_whole_lines_of_a_transpose_with_ragged_rows) {
    Example example = square("out[x * 4099 + y] = a[y * 4099 + x];", 4096);
    bool has_tall_warps = false;
    for (uint32_t rank = 0; rank < 3; rank++)
        has_tall_warps |= candidate_build(&example, rank)->variant->plan.block[0] == 2;
    cr_expect(has_tall_warps);
}

Test(ranking, leaves_each_thread_its_own_ragged_row) {
    ImagePlan plan =
        first_plan(line("for (int k = 0; k < 1021; k++) out[x * 1021 + k] = 2 * a[x * 1021 + k];", 1 << 16));
    plan_expect(plan, plan_lanes(plan) == 1 && plan.unroll);
}

Test(ranking, spreads_a_tree_so_that_its_warps_stay_full) {
    ImagePlan plan = first_plan(line(tree, 1 << 26));
    plan_expect(plan, plan.spreads && plan.tile[0] >= 4);
}

Test(ranking, does_not_coarsen_long_loops_that_diverge) {
    ImagePlan plan = first_plan(line("float v = a[x]; int steps = 0;\n"
                                     "for (; v > 1; steps++) v = sinf(v) * b[steps] + expf(-v) * v;\n"
                                     "out[x] = steps;",
                                     1 << 16));
    plan_expect(plan, plan_lanes(plan) == 1);
}

Test(ranking, offers_small_code_soon_where_the_best_is_large) {
    Example example =
        square("float sum = 0;\n"
               "for (int j = 0; j < 9; j++)\n"
               "    for (int i = 0; i < 9; i++) sum += a[(y + j) * 8192 + x + i] * b[j * 9 + i];\n"
               "out[y * 8192 + x] = sum;",
               8192);
    ImagePlan best = first_plan(example), quick = candidate_build(&example, 3)->variant->plan;
    plan_expect(best, plan_lanes(best) >= 16);
    plan_expect(quick, plan_lanes(quick) <= 8);
}

Test(ranking, keeps_the_vectors_of_a_cpu_dense) {
    Example examples[] = {line(stream, 1 << 20), square(product, 1024)};
    for (Example *example = examples; example < examples + COUNT_OF(examples); example++) {
        example->arch = 0;
        example->processors = 4;
        ImagePlan plan = first_plan(*example);
        plan_expect(plan, plan.tile[0] <= 1 || plan.spreads);
    }
}

// Returns the number of plans.
static uint32_t list_check(const Example *example) {
    ImagePlan plans[MOST_PLANS];
    bool has_plain = false;
    uint32_t count = candidate_rank(candidate_build(example, 0)->variant->candidate_count);
    cr_assert(count >= 1 && count <= MOST_PLANS, "%u", count);
    for (uint32_t rank = 0; rank < count; rank++) {
        const ImageVariant *variant = candidate_build(example, rank)->variant;
        cr_expect(variant->predicted, "%s", example->body);
        plans[rank] = variant->plan;
        has_plain |= plan_equals(&plans[rank], &(ImagePlan){.unroll = 0});
        for (uint32_t earlier = 0; earlier < rank; earlier++)
            plan_expect(plans[rank], !plan_equals(&plans[earlier], &plans[rank]));
    }
    cr_expect(has_plain, "%s", example->body);
    return count;
}

Test(ranking, lists_different_plans_and_the_plain_one_on_every_device) {
    const uint32_t archs[] = {0, 50, 75, 86, HOPPER, 120, 990};
    Example examples[] = {line(stream, 1 << 20), square(product, 512), line(tree, 1 << 20)};
    for (Example *example = examples; example < examples + COUNT_OF(examples); example++)
        for (size_t i = 0; i < COUNT_OF(archs); i++) {
            example->arch = archs[i];
            cr_expect_eq(list_check(example), MOST_PLANS);
        }
}

Test(ranking, has_a_plan_for_kernels_that_defy_estimates) {
    const char *endless = "for (int i = 0; i < 1 << 29; i++)\n"
                          "    for (int j = 0; j < 1 << 29; j++)\n"
                          "        for (int k = 0; k < 1 << 29; k++) out[i ^ j] += a[k];";
    const char *bodies[] = {
        "",
        "out[x] = warp_any(~0u, a[x] > 0);",
        "out[x * (1L << 58)] = a[x + (1L << 60)] + a[x - (1L << 60)];",
        endless,
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Example example = line(bodies[i], 1024);
        list_check(&example);
    }
}
