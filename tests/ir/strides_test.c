// Runs random integer kernels on the interpreter, to see that every uniform or exact stride is true.
#include "ir/analysis/accesses.h"
#include "tests/ir/fixture.h"
#include "tests/ir/machine.h"
#include "tests/ir/sketch.h"

enum { SEEDS = 400, BLOCK = 16, GRID = 2, FUEL = 2000, INPUT_AT = 1024, MOST_DEPTH = 16 };

typedef struct Sample {
    int64_t place, value; // the thread or the iteration, and what it computed
} Sample;

typedef struct Observer {
    Arena *arena;
    Strides strides;
    int64_t *iterations; // by the id of a loop's header
    const IrBlock *previous;
    Map samples;
    uint64_t strided; // comparisons with a step
} Observer;

static void iterations_count(Observer *observer, const IrValue *instruction) {
    const IrBlock *block = instruction->block;
    const Loops *loops = observer->strides.loops;
    const Loop *loop = loop_around(loops, block);
    if (loop && instruction == loop->header->first)
        observer->iterations[block->id] =
            observer->previous == loop->latch ? observer->iterations[block->id] + 1 : 0;
    observer->previous = block;
}

// Neighbours differ in one of the thread and the enclosing loops' iterations, and agree on the others.
static const char *stride_observe(const Machine *machine, IrValue *instruction) {
    Observer *observer = (Observer *)machine->context;
    const Strides *strides = &observer->strides;
    iterations_count(observer, instruction);
    Stride stride = stride_of(strides, instruction);
    if (instruction->type == IR_VOID || instruction->type == IR_TUPLE || stride.kind > STRIDE_EXACT ||
        (strides->loop && !loop_contains(strides->loops, strides->loop, instruction->block)))
        return NULL;
    int64_t key[3 + MOST_DEPTH] = {instruction->id, machine->block, strides->loop ? machine->thread : 0};
    for (const Loop *loop = loop_around(strides->loops, instruction->block); loop; loop = loop->parent)
        key[2 + loop->depth] = loop == strides->loop ? 0 : observer->iterations[loop->header->id];
    Sample now = {strides->loop ? observer->iterations[strides->loop->header->id] : machine->thread,
                  machine_value(machine, instruction)};
    MapEntry *entry = map_enter(observer->arena, &observer->samples, key, sizeof key);
    if (!entry->value) entry->value = arena_copy(observer->arena, &now, sizeof now);
    const Sample *first = entry->value;
    observer->strided += stride.step && now.place != first->place;
    uint64_t expected = (uint64_t)first->value + (uint64_t)stride.step * (uint64_t)(now.place - first->place);
    return integer_wrap((int64_t)expected, ir_type_bits(instruction->type)) == now.value
               ? NULL
               : "a stride is false";
}

static uint64_t strides_try(Arena *arena, Strides strides, const int64_t *arguments, uint64_t seed) {
    Observer observer = {arena, strides,
                         .iterations = arena_array(arena, int64_t, strides.function->blocks.count)};
    Machine machine = {.function = strides.function,
                       .arguments = arguments,
                       .block_size = BLOCK,
                       .grid_size = GRID,
                       .fuel = FUEL,
                       .observe = stride_observe,
                       .context = &observer};
    for (int i = 0; i < MACHINE_LOCALS; i++) machine.memory[i] = i % 4 ? 0 : (uint8_t)(i * 37 % 61);
    cr_expect_neq(machine_launch(arena, &machine), OUTCOME_BROKEN, "seed %lu: %s%s", seed, machine.error,
                  function_print(arena, strides.function));
    return observer.strided;
}

Test(strides, hold_along_threads_and_loops) {
    uint64_t along_threads = 0, along_loops = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Arena arena = {0};
        IrModule *module = sketch_make(&arena, seed);
        cr_assert_null(ir_prepare(module, &(IrPassOptions){.optimize = true}));
        IrFunction *kernel = module->functions.items[0];
        Random random = {~seed};
        int64_t arguments[SKETCH_PARAMETERS] = {
            [SKETCH_INPUT] = INPUT_AT, [SKETCH_LENGTH] = SKETCH_LONGEST_INPUT};
        for (int i = SKETCH_NUMBERS; i < SKETCH_LENGTH; i++)
            arguments[i] = sketch_number(&random, kernel->parameters.items[i]->type);
        Accesses accesses = accesses_find(&arena, kernel, NULL);
        Strides strides = strides_along_axis(&accesses.ranges, 0, BLOCK);
        along_threads += strides_try(&arena, strides, arguments, seed);
        vec_each (loop, &accesses.ranges.loops.all) {
            strides = strides_along_loop(&accesses.ranges, &accesses.origins, *loop, &strides);
            along_loops += strides_try(&arena, strides, arguments, seed);
        }
        arena_free(&arena);
    }
    cr_assert_gt(along_threads, SEEDS);
    cr_assert_gt(along_loops, SEEDS);
}
