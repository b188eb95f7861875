// What a line of a tuning record means. The ranking is wrapped, so that a test can be a later kcc with
// another.
#include "frontend/frontend.h"
#include "image/tuning_record.h"
#include "ir/pipeline/optimize.h"
#include "ir/text/text.h"
#include "ir/variant/ranking.h"
#include "tests/harness/harness.h"

static Arena arena;

static void arena_release(void) { arena_free(&arena); }

TestSuite(choices, .fini = arena_release);

typedef enum Ranking { RANKING_TODAY, RANKING_REVERSED, RANKING_REPLACED } Ranking;

static Ranking ranking;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
Plans __real_plans_rank(Arena *owner, const KernelAnalysis *analysis);

Plans __wrap_plans_rank(Arena *owner, const KernelAnalysis *analysis) {
    Plans today = __real_plans_rank(owner, analysis), plans = {0};
    if (ranking == RANKING_TODAY) return today;
    if (ranking == RANKING_REPLACED) vec_push(owner, &plans, ((RankedPlan){.plan.tile = {3, 1}}));
    while (ranking == RANKING_REVERSED && today.count) vec_push(owner, &plans, today.items[--today.count]);
    return plans;
}
// NOLINTEND(bugprone-reserved-identifier)

static const char source[] = "[kernel] void k(int a[N]) {\n"
                             "    for (int j = 0; j < 100; j++) a[globalIdx.x] = a[globalIdx.x] * 3 + j;\n"
                             "}\n";

#define SIGNATURE " \"k\" arch 0 processors 2 grid 64 1 1 block 256 1 1 slots 2 *16,1 =16384 "

static const char *line_of(const char *plan) {
    return test_format("kcc-choice 2" SIGNATURE "plan \"%s\"\n", plan);
}

typedef struct Built {
    const char *code;
    ImageVariant variant;
} Built;

static Built line_build(const char *line) {
    Reader reader = {&arena, line, .cursor = line};
    ImageChoice choice = choice_read(&reader);
    cr_assert_null(reader.error, "%s", reader.error);
    Sources sources = {.arena = &arena};
    Diagnostics diagnostics = {.sources = &sources, .text.arena = &arena};
    FrontendOptions input = {.source = {.path = "k.kc", .text = source, .length = strlen(source)}};
    IrModule *module = frontend_compile(&arena, &input, &diagnostics).module;
    IrPassOptions options = {.optimize = true, .verify = true};
    cr_assert_null(ir_prepare(module, &options));
    cr_assert_null(
        choice.plan ? ir_finish_variant(module, &options, "k", &choice.facts, choice.plan, &(const char *){0})
                    : ir_finish_candidate(module, &options, "k", &choice.facts, choice.candidate));
    Text code = {.arena = &arena};
    vec_each (function, &module->functions) ir_print_function(&code, *function);
    return (Built){code.data, *manifest_variant(&module->manifest)->variant};
}

static Built rank_build(uint32_t rank) {
    return line_build(test_format("kcc-choice 1" SIGNATURE "candidate %u", rank));
}

Test(choices, a_plan_builds_the_same_whatever_the_ranking) {
    uint32_t count = candidate_rank(rank_build(0).variant.candidate_count);
    cr_assert_gt(count, 1);
    for (uint32_t rank = 0; rank < count; rank++) {
        ranking = RANKING_TODAY;
        Built tried = rank_build(rank);
        const char *line = line_of(plan_print(&arena, &tried.variant.plan));
        const uint32_t numbers[] = {[RANKING_TODAY] = candidate_number(rank, false),
                                    [RANKING_REVERSED] = candidate_number(count - 1 - rank, false),
                                    [RANKING_REPLACED] = 2};
        for (; ranking <= RANKING_REPLACED; ranking++) {
            Built recorded = line_build(line);
            cr_assert_str_eq(recorded.code, tried.code, "%s", line);
            cr_assert_arr_eq(recorded.variant.grid, tried.variant.grid, sizeof tried.variant.grid);
            cr_assert_arr_eq(recorded.variant.block, tried.variant.block, sizeof tried.variant.block);
            cr_assert_eq(recorded.variant.candidate, numbers[ranking]);
        }
    }
}

Test(choices, version_1_names_a_rank_in_the_ranking_of_the_day) {
    Built first = rank_build(0);
    ranking = RANKING_REVERSED;
    cr_assert_str_neq(rank_build(0).code, first.code);
    cr_assert_str_eq(rank_build(candidate_rank(first.variant.candidate_count - 1)).code, first.code);
}

// The line as it is written again, or the error.
static const char *plan_reprint(const char *plan) {
    const char *line = line_of(plan);
    Reader reader = {&arena, line, .cursor = line};
    ImageChoice choice = choice_read(&reader);
    cr_assert_not(reader.is_cut_short);
    if (reader.error) return reader.error;
    Text text = {.arena = &arena};
    choice_write(&text, &choice);
    return text.data;
}

Test(choices, plans_read_back) {
    static const char *const plans[] = {"specialized", "specialized, unroll 8", "tile 65535x1",
                                        "tile 4x2 spread, block 32x8, 3 blocks in turn, unroll 16"};
    for (size_t i = 0; i < COUNT_OF(plans); i++) cr_assert_str_eq(plan_reprint(plans[i]), line_of(plans[i]));
    cr_assert_str_eq(plan_reprint(" tile  4x010\tspread ,unroll 2 , block 8x8 "),
                     line_of("tile 4x10 spread, block 8x8, unroll 2"));
}

Test(choices, what_is_no_plan_is_named) {
    static const char *const cases[][2] = {
        {"", "has '' where it may have 'specialized'"},
        {"unroll 4", "has 'unroll 4' where it may have 'specialized'"},
        {"tile 4", "has 'tile 4' where"},
        {"tile 0x4", "numbers from 1 to 65535"},
        {"tile 65536x1", "numbers from 1 to 65535"},
        {"tile 4x-1", "numbers from 1 to 65535"},
        {"tile 4x4294967297", "numbers from 1 to 65535"},
        {"tile 4x4 staged", "has 'tile 4x4 staged' where"},
        {"tile 4x4 unroll 2", "has 'tile 4x4 unroll 2' where"},
        {"tile 4x4, stage a", "has 'stage a' where it may have 'block XxY'"},
        {"tile 4x4, tile 2x2", "has 'tile 2x2' where"},
        {"tile 4x4,", "has '' where"},
        {"tile 4x4, unroll 2, unroll 4", "'unroll 4' repeats"},
        {"tile 4x4\\00, staged", "NUL"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_contains(plan_reprint(cases[i][0]), cases[i][1]);
}
