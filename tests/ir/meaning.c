#include "tests/ir/meaning.h"

#include "tests/harness/random.h"

#include <string.h>

enum { TRIALS = 400, FEWEST_JUDGED = 10, FUEL = 2000, REGION_SIZE = 256 };

Machine launch_make(const IrFunction *function, const int64_t *arguments) {
    uint32_t side = function->kernel < 0 ? 1 : 2;
    return (Machine){.function = function,
                     .arguments = arguments,
                     .block_size = function->block_size[0] ?: side,
                     .block_height = function->block_size[1] ?: side,
                     .grid_size = function->grid_size[0] ?: 1,
                     .fuel = FUEL};
}

int64_t pointer_apart(uint32_t index) { return (int64_t)REGION_SIZE * (index + 1); }

static int64_t integer_choose(Random *random, unsigned bits) {
    int64_t edge =
        random_of(random, int64_t, 0, 1 << 30, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN);
    uint64_t number = random_chance(random, 70)   ? (uint64_t)random_between(random, -1, 12)
                      : random_chance(random, 80) ? (uint64_t)edge + (uint64_t)random_between(random, -1, 1)
                                                  : random_bits(random);
    return integer_wrap(number, bits);
}

// It overlaps others and is misaligned as far as its declaration allows.
static int64_t pointer_choose(Random *random, const IrValue *parameter) {
    uint32_t region = parameter->as.parameter.region, alignment = parameter->as.parameter.alignment;
    int64_t offset = random_of(random, int, 0, 0, 0, 0, 8, 8, 4, 1);
    return pointer_apart(region ?: (uint32_t)random_between(random, 0, 1)) +
           (alignment ? offset & -(int64_t)alignment : offset);
}

static int64_t argument_choose(Random *random, const IrValue *parameter) {
    switch (parameter->type) {
    case IR_PTR: return pointer_choose(random, parameter);
    case IR_F32: return random_of(random, int32_t, 0, INT32_MIN, 1, 0x3f800001, -0x3f000000, 0x7f800000);
    case IR_F64: return random_of(random, int64_t, 0, INT64_MIN, 1, 0x3ff0000000000001, 0x7ff0000000000000);
    default: return integer_choose(random, ir_type_bits(parameter->type));
    }
}

// Mostly small numbers, which serve as counts and indices whether they are read as 32 bits or as 64.
static void memory_fill(Random *random, uint8_t *memory) {
    int wild_percent = random_of(random, int, 0, 0, 10, 40);
    for (int at = 0; at < MACHINE_LOCALS; at += (int)sizeof(int64_t)) {
        int64_t number =
            random_chance(random, wild_percent) ? integer_choose(random, 64) : random_between(random, 0, 10);
        memcpy(memory + at, &number, sizeof number);
    }
}

const char *meanings_compare(Arena *arena, const IrFunction *before, const IrFunction *after) {
    int64_t *arguments = arena_array(arena, int64_t, before->parameters.count);
    int judged = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Random random = {seed};
        for (uint32_t i = 0; i < before->parameters.count; i++)
            arguments[i] = argument_choose(&random, before->parameters.items[i]);
        Machine first = launch_make(before, arguments), second = launch_make(after, arguments);
        memory_fill(&random, first.memory);
        memcpy(second.memory, first.memory, sizeof first.memory);
        bool is_judged;
        const char *difference = machines_compare(arena, &first, &second, &is_judged);
        judged += is_judged;
        if (!difference) continue;
        Text text = {.arena = arena};
        text_format(&text, "%s with seed %lu and the arguments", difference, seed);
        for (uint32_t i = 0; i < before->parameters.count; i++) text_format(&text, " %ld", arguments[i]);
        return text.data;
    }
    return judged < FEWEST_JUDGED ? "too few of the original's launches end well" : NULL;
}
