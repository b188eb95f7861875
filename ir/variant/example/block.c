// Guesses the block. Each kind of hint fills in the axes that surer ones have left open.
#include "image/rules.h"
#include "ir/variant/example/roles.h"

enum { WARP = 32 };

typedef struct Hints {
    uint32_t size[3]; // zero where there is none
    bool is_wide[3];  // the kernel tells the threads of a block apart along this axis
    int rank;         // the count of those
} Hints;

static uint32_t block_threads(const uint32_t size[3]) {
    return (size[0] ?: 1) * (size[1] ?: 1) * (size[2] ?: 1);
}

static void hint_give(Hints *hints, uint32_t axis, int64_t size) {
    if (!hints->size[axis] && size > 1 && size <= IMAGE_MAX_BLOCK_THREADS / block_threads(hints->size) &&
        (hints->rank > 1 || size >= WARP))
        hints->size[axis] = (uint32_t)size;
}

// The F of `blockIdx * F + threadIdx`, or NULL.
static const IrValue *block_factor(const IrValue *sum, uint32_t *axis) {
    for (int side = 0; sum->op == IR_ADD && side < 2; side++) {
        const IrValue *product = without_resize(sum->operands[!side]);
        if (!is_launch_value(sum->operands[side], IR_THREAD_IDX) || product->op != IR_MUL) continue;
        *axis = without_resize(sum->operands[side])->as.launch.axis;
        for (int i = 0; i < 2; i++)
            if (is_launch_value(product->operands[i], IR_BLOCK_IDX))
                return without_resize(product->operands[!i]);
    }
    return NULL;
}

static bool slot_bounds_loop(const Roles *roles, int slot) {
    for (uint32_t i = 0; i < roles->loops.all.count; i++)
        if (roles->counters[i].phi && slot_match(roles->counters[i].bound) == slot) return true;
    return false;
}

// A tile's side that is passed as an argument is worth folding only if a loop runs over it.
static void side_note(Roles *roles, const IrValue *side) {
    int slot = slot_match(side);
    if (slot >= 0 && roles->of[slot] && roles->of[slot] != ROLE_COUNT &&
        roles->general->guards.blocks == IMAGE_BLOCKS_COOPERATE && slot_bounds_loop(roles, slot))
        roles->of[slot] = ROLE_BLOCK;
}

static void literals_find(Roles *roles, Hints *hints) {
    for (const Counter *counter = roles->counters; counter < roles->counters + roles->loops.all.count;
         counter++)
        if (counter->phi && is_launch_value(counter->start, IR_THREAD_IDX) && ir_is_constant(counter->step))
            hint_give(hints, without_resize(counter->start)->as.launch.axis, counter->step->as.bits);
    ir_each_instruction (value, roles->kernel) {
        uint32_t axis;
        const IrValue *factor = block_factor(value, &axis);
        if (factor && ir_is_constant(factor)) hint_give(hints, axis, factor->as.bits);
        if (factor && hints->rank > 1) side_note(roles, factor);
        if (value->op == IR_CHECK && is_launch_value(value->operands[0], IR_THREAD_IDX) && hints->rank > 1)
            side_note(roles, value->operands[1]);
    }
}

static uint32_t power_below(uint64_t number) { return 1U << (31 - __builtin_clz((uint32_t)number | 1)); }

// Shares out about so many threads, in powers of two.
static void threads_spread(Hints *hints, uint64_t threads) {
    if (threads > 2UL * IMAGE_MAX_BLOCK_THREADS || threads < WARP) return;
    uint32_t size[] = {hints->size[0], hints->size[1], hints->size[2]};
    uint32_t wanted = power_below(threads < IMAGE_MAX_BLOCK_THREADS ? threads : IMAGE_MAX_BLOCK_THREADS);
    for (int turn = 0; turn < 3 * 10 && 2 * block_threads(size) <= wanted; turn++)
        if (hints->is_wide[turn % 3] && !hints->size[turn % 3]) size[turn % 3] = 2 * (size[turn % 3] ?: 1);
    memcpy(hints->size, size, sizeof size);
}

// The elements of the smallest shared array that seems to have one for each thread, or zero.
static uint64_t shared_elements(const Roles *roles) {
    uint64_t least = 0;
    ir_each_instruction (value, roles->kernel) {
        if (value->op != IR_STORE || value->operands[0]->op != IR_ELEMENT) continue;
        const IrValue *address = value->operands[0], *array = ir_address_root(address);
        if (array->op != IR_GLOBAL || !ir_is_shared(array) || address->operand_count < 2) continue;
        uint64_t elements = array->as.global->size / ir_type_size(ir_access_type(value));
        const IrValue *index = address->operands[1];
        bool is_own =
            is_launch_value(index, IR_THREAD_IDX) || (index->block && roles->inputs[index->id].adds_position);
        if (is_own && elements > WARP && (!least || elements < least)) least = elements;
    }
    return least;
}

static bool hints_are_complete(const Hints *hints) {
    for (int axis = 0; axis < 3; axis++)
        if (hints->is_wide[axis] && !hints->size[axis]) return false;
    return true;
}

static void guess_add(Arena *arena, BlockGuesses *guesses, Hints hints, uint32_t threads, uint32_t most) {
    threads_spread(&hints, most && most < threads ? most : threads);
    BlockGuess guess = {{hints.size[0] ?: 1, hints.size[1] ?: 1, hints.size[2] ?: 1}};
    vec_each (earlier, guesses)
        if (memcmp(earlier, &guess, sizeof guess) == 0) return;
    if (image_is_block(guess.size) && (!most || block_threads(guess.size) <= most))
        vec_push(arena, guesses, guess);
}

BlockGuesses blocks_guess(Arena *arena, Roles *roles) {
    enum { USUAL = 256 }; // spread over the axes, it is kcc's default block
    const ImageKernel *general = roles->general;
    Hints hints = {0};
    for (int axis = 0; axis < 3; axis++) {
        hints.rank += hints.is_wide[axis] = general->guards.axes[axis].reads == IMAGE_READS_THREADS;
        if (general->block[0]) hints.size[axis] = general->block[axis] ?: 1;
    }
    literals_find(roles, &hints);
    threads_spread(&hints, general->max_threads);
    bool is_sure = hints_are_complete(&hints);
    BlockGuesses guesses = {0};
    uint64_t elements = shared_elements(roles);
    if (elements && elements <= 2UL * IMAGE_MAX_BLOCK_THREADS)
        guess_add(arena, &guesses, hints, (uint32_t)elements, general->max_threads);
    guess_add(arena, &guesses, hints, USUAL, general->max_threads);
    if (!is_sure && !elements && general->guards.blocks != IMAGE_BLOCKS_HIDDEN)
        guess_add(arena, &guesses, hints, hints.rank == 1 ? USUAL / 2 : IMAGE_MAX_BLOCK_THREADS,
                  general->max_threads);
    return guesses;
}
