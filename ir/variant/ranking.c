// Prices every plan of the space, and takes the cheapest first. Where the model errs about one plan it errs
// alike about its neighbours, so each later choice pays for being like the earlier ones.
#include "ir/variant/ranking.h"

#include "ir/variant/cost/cost.h"
#include "ir/variant/plan_space.h"

#include <math.h>

// In instructions, as in Cost. Small code compiles in some 30 ms. The time grows faster than the size from
// large code on, and for the most it is several seconds.
enum { SMALL_CODE = 100, QUICK_CODE = 1000, LARGE_CODE = 3000, MOST_CODE = 12000 };

enum { MOST_SLOWDOWN = 1000 }; // also for a time that is too large to compute

static const double code_price = 0.02; // the share of its time that a plan must gain to double its compile

// These are fitted as the cost model's constants are. Twice the tile's width or height is a distance of one.
static const double likeness_price = 0.056; // the share that a plan pays for an earlier one at no distance
static const double likeness_reach = 0.97;  // the distance at which that falls to a third, for each rank
static const double block_distance = 0.43;  // of twice the block's width or height
static const double unroll_distance = 0.16; // of twice the unrolling

typedef struct Choice {
    ImagePlan plan;
    Cost cost;
} Choice;

typedef Vec(Choice) Choices;
typedef bool ChoiceTest(const Choice *choice);

// Blocks shrink to fit the launch and unrolling stops at a loop's end, so two plans may give one variant.
static bool choices_hold(const Choices *choices, const Choice *choice) {
    const ImagePlan *plan = &choice->plan;
    vec_each (other, choices)
        if (other->cost.cycles == choice->cost.cycles && other->plan.tile[0] == plan->tile[0] &&
            other->plan.tile[1] == plan->tile[1] && other->plan.spreads == plan->spreads &&
            !other->plan.unroll == !plan->unroll)
            return true;
    return false;
}

static Choices choices_find(Arena *arena, const KernelAnalysis *analysis) {
    Choices choices = {0};
    PlanSpace space = plan_space(arena, analysis);
    vec_each (plan, &space) {
        Choice choice = {*plan, plan_cost(&analysis->features, &analysis->machine, plan)};
        bool can_build = isfinite(choice.cost.cycles) && choice.cost.code <= MOST_CODE;
        if (!choices.count || (can_build && !choices_hold(&choices, &choice)))
            vec_push(arena, &choices, choice);
    }
    return choices;
}

static double doublings(uint32_t a, uint32_t b) { return fabs(log2((double)(a ?: 1) / (b ?: 1))); }

// A plan with no tile is one step from a tile of a single lane in the launch's block.
static double plan_distance(const uint32_t launched[3], const ImagePlan *a, const ImagePlan *b) {
    double tiles = (!a->tile[0] != !b->tile[0]) + (a->spreads != b->spreads) +
                   (!a->privatize != !b->privatize) + (!a->stage != !b->stage);
    double blocks = doublings(a->blocks_in_turn, b->blocks_in_turn);
    for (int axis = 0; axis < 2; axis++) {
        tiles += doublings(a->tile[axis], b->tile[axis]);
        blocks += doublings(a->block[axis] ?: launched[axis], b->block[axis] ?: launched[axis]);
    }
    return tiles + block_distance * blocks + unroll_distance * doublings(a->unroll, b->unroll);
}

// The more plans come before, the likelier it is that the model was wrong, and the further a choice must
// look.
static double choice_price(const KernelAnalysis *analysis, const Choice *choice, const Choices *earlier) {
    double code = choice->cost.code, likeness = 0;
    vec_each (ranked, earlier)
        likeness += exp(-plan_distance(analysis->kernel->block_size, &choice->plan, &ranked->plan) /
                        (likeness_reach * earlier->count));
    double compiling = log2(1 + code / SMALL_CODE) + pow(code / LARGE_CODE, 2);
    return choice->cost.cycles * (1 + code_price * compiling) * (1 + likeness_price * likeness);
}

static bool choice_is_quick(const Choice *choice) { return choice->cost.code <= QUICK_CODE; }
static bool choice_keeps_atomics(const Choice *choice) { return !choice->plan.privatize; }
static bool choice_only_specializes(const Choice *choice) {
    return !choice->plan.tile[0] && !choice->plan.unroll;
}
static bool choice_only_unrolls(const Choice *choice) {
    return choice->plan.tile[0] * choice->plan.tile[1] == 1 && choice->plan.unroll;
}

// One place is kept for a plan that leaves atomics alone, since they may seldom run, and one for a plan that
// can serve while the best are still being compiled. The last are for plans that do not coarsen, in case the
// model overrates every tile.
static ChoiceTest *const reserved[MOST_PLANS] = {[QUICK_RANK - 1] = choice_keeps_atomics,
                                                 choice_is_quick,
                                                 [MOST_PLANS - 2] = choice_only_unrolls,
                                                 choice_only_specializes};

// The test that the next plan should pass, or NULL.
static ChoiceTest *next_test(const Choices *earlier) {
    ChoiceTest *test = reserved[earlier->count];
    vec_each (ranked, earlier)
        if (test && test(ranked)) return NULL;
    return test;
}

static Choice *choice_cheapest(const KernelAnalysis *analysis, const Choices *choices, const Choices *earlier,
                               ChoiceTest *test) {
    Choice *cheapest = NULL;
    double least = 0;
    vec_each (choice, choices) {
        if (test && !test(choice)) continue;
        double price = choice_price(analysis, choice, earlier);
        if (cheapest && price >= least) continue;
        least = price;
        cheapest = choice;
    }
    return cheapest;
}

Plans plans_rank(Arena *arena, const KernelAnalysis *analysis) {
    Choices choices = choices_find(arena, analysis), chosen = {0};
    double general = general_cycles(&analysis->features, &analysis->machine);
    Plans plans = {0};
    while (choices.count && plans.count < MOST_PLANS) {
        Choice *next = choice_cheapest(analysis, &choices, &chosen, next_test(&chosen))
                           ?: choice_cheapest(analysis, &choices, &chosen, NULL);
        vec_push(arena, &chosen, *next);
        vec_push(arena, &plans, (RankedPlan){next->plan, fmin(next->cost.cycles / general, MOST_SLOWDOWN)});
        *next = vec_pop(&choices);
    }
    return plans;
}
