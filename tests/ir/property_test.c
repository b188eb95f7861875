// Runs random integer kernels on an interpreter, to see that what the ranges claim is true, and that the
// passes keep a kernel's meaning. KCC_TEST_SEEDS=FIRST,COUNT chooses other seeds.
#include "image/expression.h"
#include "tests/ir/fixture.h"
#include "tests/ir/machine.h"
#include "tests/ir/sketch.h"

#include <stdlib.h>

enum { BLOCK = 16, GRID = 3, FUEL = 4000, INPUT_AT = 1024, LAUNCHES = 4 };

static const IrPassOptions options = {.optimize = true, .verify = true};

typedef struct Experiment {
    Arena arena;
    uint64_t seed;
    Random random;
    int64_t arguments[SKETCH_PARAMETERS];
} Experiment;

// `run` returns how many launches it judged. Most must end, or the test would show nothing.
static void seeds_run(int (*run)(Experiment *experiment), uint64_t count) {
    uint64_t first = 0, judged = 0;
    char *seeds = getenv("KCC_TEST_SEEDS");
    if (seeds) {
        first = strtoull(seeds, &seeds, 10);
        count = *seeds ? strtoull(seeds + 1, NULL, 10) : 1;
    }
    for (uint64_t seed = first; seed < first + count; seed++) {
        Experiment experiment = {.seed = seed, .random = {~seed}};
        judged += run(&experiment) > 0;
        arena_free(&experiment.arena);
    }
    cr_assert_geq(judged, count / 2);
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
    Machine machine = {.function = kernel,
                       .arguments = experiment->arguments,
                       .block_size = kernel->grid_size[0] ? kernel->block_size[0] : BLOCK,
                       .grid_size = kernel->grid_size[0] ? kernel->grid_size[0] : GRID,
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
    if (!error)
        error =
            facts ? ir_finish_candidate(module, &options, "k", facts, candidate) : ir_finish(module, &chosen);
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

static int variants_try(Experiment *experiment) {
    const IrFunction *original = sketch_make(&experiment->arena, experiment->seed)->functions.items[0];
    arguments_choose(experiment, original);
    ImageSlotFact slots[SKETCH_PARAMETERS];
    for (uint32_t i = 0; i < SKETCH_PARAMETERS; i++) {
        int64_t value = experiment->arguments[i], low_bits = value | SKETCH_CELL_SIZE;
        slots[i] = i < SKETCH_NUMBERS
                       ? (ImageSlotFact){.alignment = (uint32_t)(low_bits & -low_bits), .region = i + 1}
                       : (ImageSlotFact){.known = random_chance(&experiment->random, 70), .value = value};
    }
    ImageFacts facts = {.grid = {GRID, 1, 1},
                        .block = {BLOCK, 1, 1},
                        .processors = experiment->seed % 2, // with none, every tile is worth a trial
                        .slot_count = SKETCH_PARAMETERS,
                        .slots = slots};
    for (uint32_t candidate = 0, count = 1; candidate < count; candidate++) {
        const IrFunction *variant = kernel_finish(experiment, &facts, candidate);
        if (!kernels_compare(experiment, original, variant)) return 0;
        count = ir_kernel_of(variant)->variant->candidate_count;
    }
    return 1;
}

Test(property, candidates_keep_the_meaning) { seeds_run(variants_try, 200); }
