#include "ir/variant/plan.h"

enum { WARP = 32, LANE_INSTRUCTION_LIMIT = 40000 };

typedef enum Suits {
    LINES = 1 << 0,  // launches with one row of threads
    PLANES = 1 << 1, // and with more
    STRAIGHT = 1 << 2,
    LOOPING = 1 << 3,
    FREE = 1 << 4,
    IN_BLOCKS = 1 << 5,
    WIDE_ELEMENTS = 1 << 6,
    NARROW_ELEMENTS = 1 << 7,
    ANY_BODY = STRAIGHT | LOOPING,
    ANY_ELEMENTS = WIDE_ELEMENTS | NARROW_ELEMENTS,
} Suits;

typedef struct Row {
    Suits suits;
    Plan plan;
} Row;

#define TILE(x, y, unroll, width, threads) {{x, y}, false, unroll, width, threads}
#define SPREAD(x, y, unroll, width, threads) {{x, y}, true, unroll, width, threads}

static const Row rows[] = {
#include "ir/variant/plans.def"
};

static Suits survey_traits(const Survey *survey) {
    return (box_length(&survey->whole, 1) > 1 ? PLANES : LINES) | (survey->has_loops ? LOOPING : STRAIGHT) |
           (survey->needs_blocks ? IN_BLOCKS : FREE) |
           (survey->narrowest < 4 ? NARROW_ELEMENTS : WIDE_ELEMENTS);
}

static bool plan_fits(const Survey *survey, const Plan *plan) {
    const uint32_t *tile = plan->tile, *block = survey->kernel->block_size;
    uint32_t lanes = tile[0] * tile[1];
    if (survey->obstacle || (uint64_t)survey->size * lanes > LANE_INSTRUCTION_LIMIT) return false;
    if (survey->needs_blocks)
        return block[0] % tile[0] == 0 && block[1] % tile[1] == 0 &&
               block[0] * block[1] * block[2] >= lanes * WARP / 2;
    return box_length(&survey->interior, 0) >= 2 * tile[0] - 1 &&
           box_length(&survey->interior, 1) >= 2 * tile[1] - 1;
}

Plans plans_list(Arena *arena, const Survey *survey) {
    Plans plans = {0};
    Suits traits = survey_traits(survey);
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        if ((row->suits & traits) == traits && plan_fits(survey, &row->plan))
            vec_push(arena, &plans, row->plan);
    if (survey->has_loops && (!plans.count || survey->needs_blocks))
        vec_push(arena, &plans, (Plan){.unroll = 8});
    vec_push(arena, &plans, (Plan){0});
    return plans;
}

const char *plan_title(Arena *arena, const Plan *plan) {
    Text title = {.arena = arena};
    if (plan->tile[0])
        text_format(&title, "tile %ux%u%s", plan->tile[0], plan->tile[1], plan->spreads ? " spread" : "");
    else
        text_add(&title, "specialized");
    if (plan->threads) text_format(&title, ", block %ux%u", plan->width, plan->threads / plan->width);
    if (plan->unroll) text_format(&title, ", unroll %u", plan->unroll);
    return title.data;
}
