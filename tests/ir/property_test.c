// Runs random integer kernels on an interpreter, to see that what the ranges claim is true, and that the
// passes keep a kernel's meaning. KCC_TEST_SEEDS=FIRST,COUNT chooses other seeds.
#include "image/arrangement.h"
#include "image/expression.h"
#include "tests/ir/fixture.h"
#include "tests/ir/machine.h"
#include "tests/ir/sketch.h"

#include <stdlib.h>

enum { BLOCK = 16, GRID = 3, FUEL = 4000, INPUT_AT = 1024, LAUNCHES = 4, OTHER_LAUNCHES = 6 };

static const IrPassOptions options = {.optimize = true, .verify = true};

typedef struct Experiment {
    Arena arena;
    uint64_t seed;
    Random random;
    int64_t arguments[SKETCH_PARAMETERS + IMAGE_MAX_DERIVED];
    uint32_t grid, block;
    Arrangement arrangement; // of the variant under test
} Experiment;

// `run` returns how many launches it judged. Most must end, or the test would show nothing.
static void seeds_run(int (*run)(Experiment *experiment), uint64_t count) {
    TestSeeds seeds = test_seeds(count);
    uint64_t judged = 0;
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        Experiment experiment = {.seed = seed, .random = {~seed}, .grid = GRID, .block = BLOCK};
        judged += run(&experiment) > 0;
        arena_free(&experiment.arena);
    }
    cr_assert_geq(judged, seeds.count / 2);
}

static void arguments_choose(Experiment *experiment, const IrFunction *kernel) {
    Random *random = &experiment->random;
    int64_t *arguments = experiment->arguments;
    arguments[SKETCH_CELLS] = random_of(random, int, 0, 0, 8);
    arguments[SKETCH_INPUT] = INPUT_AT + random_of(random, int, 0, 0, 4);
    arguments[SKETCH_LENGTH] =
        random_of(random, int, 0, 20, 47, 48, 64, SKETCH_LONGEST_INPUT, SKETCH_LONGEST_INPUT);
    for (int i = SKETCH_NUMBERS; i < SKETCH_LENGTH; i++)
        arguments[i] = sketch_number(random, kernel->parameters.items[i]->type);
}

static Machine machine_make(const Experiment *experiment, const IrFunction *kernel) {
    const Arrangement *arranged = ir_kernel_of(kernel)->variant ? &experiment->arrangement : NULL;
    Machine machine = {.function = kernel,
                       .arguments = experiment->arguments,
                       .block_size = arranged ? arranged->block[0] : experiment->block,
                       .grid_size = arranged ? arranged->grid[0] : experiment->grid,
                       .fuel = FUEL};
    for (int i = 0; i < MACHINE_LOCALS; i++) machine.memory[i] = i % 4 ? 0 : (uint8_t)(i * 37 % 61);
    return machine;
}

static void failure_report(Experiment *experiment, const char *error, const IrFunction *before,
                           const IrFunction *after) {
    const int64_t *at = experiment->arguments;
    cr_expect_fail("seed %lu, with (%ld, %ld, %ld, %ld, %ld, %ld): %s%s%s", experiment->seed, at[0], at[1],
                   at[2], at[3], at[4], at[5], error, function_print(&experiment->arena, before),
                   after ? function_print(&experiment->arena, after) : "");
}

static Wide form_value(const Machine *machine, const Linear *form) {
    Wide sum = form->constant;
    linear_each (term, form) sum += (Wide)term->factor * machine_value(machine, term->atom);
    return sum;
}

static bool facts_hold(const Machine *machine, const Fact *fact) {
    while (fact && form_value(machine, &fact->form) >= 0) fact = fact->next;
    return !fact;
}

static const char *range_observe(const Machine *machine, IrValue *instruction) {
    const Range *range = range_of(machine->context, instruction);
    int64_t number = machine_value(machine, instruction);
    if (!facts_hold(machine, range->context)) return "a fact is false";
    if (!ir_type_is_integer(instruction->type) && instruction->op != IR_CHECK) return NULL;
    if (number < range->interval.low || number > range->interval.high) return "a value leaves its interval";
    if (number && (unsigned)__builtin_ctzll((uint64_t)number) < range->zeros) return "a low bit is set";
    if (form_value(machine, &range->form) != number) return "a value differs from its form";
    if (range->same && machine_value(machine, range->same) != number)
        return "a value differs from the one that it is said to equal";
    return facts_hold(machine, range->own) ? NULL : "a value's own fact is false";
}

static int ranges_try(Experiment *experiment) {
    IrModule *module = sketch_make(&experiment->arena, experiment->seed);
    cr_assert_null(ir_prepare(module, &options));
    IrFunction *kernel = module->functions.items[0];
    for (int axis = 0; axis < 3 && experiment->seed % 2; axis++) {
        kernel->block_size[axis] = axis ? 1 : BLOCK;
        kernel->grid_size[axis] = axis ? 1 : GRID;
    }
    Ranges ranges = ranges_find(&experiment->arena, kernel, NULL);
    for (int i = 0; i < LAUNCHES; i++) {
        arguments_choose(experiment, kernel);
        Machine machine = machine_make(experiment, kernel);
        machine.observe = range_observe;
        machine.context = &ranges;
        if (machine_launch(&experiment->arena, &machine) != OUTCOME_BROKEN) continue;
        failure_report(experiment, machine.error, kernel, NULL);
        break;
    }
    return LAUNCHES;
}

Test(property, ranges_hold) { seeds_run(ranges_try, 1000); }

// Returns false if the original does not end, so that there is nothing to compare.
static bool kernels_compare(Experiment *experiment, const IrFunction *original, const IrFunction *changed) {
    Machine before = machine_make(experiment, original), after = machine_make(experiment, changed);
    bool is_judged;
    const char *difference = machines_compare(&experiment->arena, &before, &after, &is_judged);
    if (before.error || difference) failure_report(experiment, before.error ?: difference, original, changed);
    return is_judged;
}

// NULL facts give the general variant.
static IrFunction *kernel_finish(Experiment *experiment, const ImageFacts *facts, uint32_t candidate) {
    IrModule *module = sketch_make(&experiment->arena, experiment->seed);
    const char *error = ir_prepare(module, &options);
    IrPassOptions chosen = options;
    chosen.launches = experiment->seed % 2 ? IMAGE_SMALL_LAUNCHES : IMAGE_ANY_LAUNCHES;
    chosen.arch = experiment->seed % 4 ? 90 : 0; // a GPU and the cpu have different candidates
    if (!error)
        error =
            facts ? ir_finish_candidate(module, &chosen, "k", facts, candidate) : ir_finish(module, &chosen);
    cr_assert_null(error, "seed %lu: %s", experiment->seed, error);
    return module->functions.items[0];
}

static int64_t expression_value(const Experiment *experiment, const ImageKernel *kernel, uint32_t index) {
    ExpressionInputs inputs = {
        kernel->slots.items, (const char *)experiment->arguments, {BLOCK, 1, 1}, {GRID, 1, 1}};
    int64_t values[kernel->expressions.count];
    expressions_evaluate(&kernel->expressions, &inputs, values);
    return values[index];
}

static bool limits_hold(const Experiment *experiment, const IrFunction *kernel) {
    const int64_t *argument = experiment->arguments;
    vec_each (slot, &ir_kernel_of(kernel)->slots) {
        if (slot->most && (*argument < slot->least || *argument > slot->most)) return false;
        argument++;
    }
    uint32_t assumption = ir_kernel_of(kernel)->assumption;
    return !assumption || expression_value(experiment, ir_kernel_of(kernel), assumption);
}

static int general_try(Experiment *experiment) {
    const IrFunction *original = sketch_make(&experiment->arena, experiment->seed)->functions.items[0];
    const IrFunction *general = kernel_finish(experiment, NULL, 0);
    int judged = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        arguments_choose(experiment, original);
        judged += limits_hold(experiment, general) && kernels_compare(experiment, original, general);
    }
    return judged;
}

Test(property, the_general_variant_keeps_the_meaning) { seeds_run(general_try, 1000); }

// `slots` says already which integers are known, and which vary.
static ImageFacts facts_take(const Experiment *experiment, ImageSlotFact *slots) {
    for (uint32_t i = 0; i < SKETCH_PARAMETERS; i++) {
        slots[i].value = i < SKETCH_NUMBERS ? 0 : experiment->arguments[i];
        slots[i].alignment =
            i < SKETCH_NUMBERS || slots[i].varies ? integer_alignment(experiment->arguments[i]) : 0;
        slots[i].region = i < SKETCH_NUMBERS ? i + 1 : 0;
    }
    return (ImageFacts){.grid = {experiment->grid, 1, 1},
                        .block = {experiment->block, 1, 1},
                        .processors = 1,
                        .slot_count = SKETCH_PARAMETERS,
                        .slots = slots};
}

static bool variant_admits(Experiment *experiment, const IrFunction *variant) {
    ImageFacts launch = facts_take(experiment, (ImageSlotFact[SKETCH_PARAMETERS]){0});
    if (!variant_arrange(ir_kernel_of(variant), &launch, &experiment->arrangement)) return false;
    for (uint32_t i = SKETCH_PARAMETERS; i < variant->parameters.count; i++)
        experiment->arguments[i] = experiment->arrangement.derived[i - SKETCH_PARAMETERS];
    return true;
}

static void launch_change(Experiment *experiment, const IrFunction *kernel) {
    Random *random = &experiment->random;
    int64_t before[SKETCH_PARAMETERS];
    memcpy(before, experiment->arguments, sizeof before);
    arguments_choose(experiment, kernel);
    for (int i = 0; i < SKETCH_PARAMETERS; i++)
        if (random_chance(random, i < SKETCH_NUMBERS ? 90 : 50)) experiment->arguments[i] = before[i];
    experiment->grid = (uint32_t)random_between(random, 1, GRID);
    experiment->block = random_of(random, uint32_t, BLOCK, BLOCK, BLOCK, 7);
}

// Each candidate must admit its example. Returns how many other launches were admitted and judged.
static int variants_try(Experiment *example) {
    const IrFunction *original = sketch_make(&example->arena, example->seed)->functions.items[0];
    arguments_choose(example, original);
    ImageSlotFact slots[SKETCH_PARAMETERS] = {0};
    for (uint32_t i = SKETCH_NUMBERS; i < SKETCH_PARAMETERS; i++) {
        slots[i].known = random_chance(&example->random, 70);
        slots[i].varies = !slots[i].known && example->seed % 3;
    }
    ImageFacts facts = facts_take(example, slots);
    int judged = 0;
    for (uint32_t candidate = 0, count = 1; candidate < count; candidate++) {
        const IrFunction *variant = kernel_finish(example, &facts, candidate);
        count = ir_kernel_of(variant)->variant->candidate_count;
        cr_assert(variant_admits(example, variant), "seed %lu, candidate %u", example->seed, candidate);
        if (!kernels_compare(example, original, variant)) return 0;
        for (int i = 0; i < OTHER_LAUNCHES; i++) {
            Experiment other = *example;
            other.arena = (Arena){0};
            launch_change(&other, original);
            judged += variant_admits(&other, variant) && kernels_compare(&other, original, variant);
            example->random = other.random;
            arena_free(&other.arena);
        }
    }
    return judged;
}

Test(property, candidates_keep_the_meaning_in_all_launches_that_they_admit) { seeds_run(variants_try, 200); }
