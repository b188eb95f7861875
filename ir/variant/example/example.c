// Gives each integer a value that suits its role. All counts of threads are one power of two: the largest
// with which the launch is still one that a program would make, since those are where speed matters.
#include "ir/variant/example/example.h"

#include "image/rules.h"
#include "ir/variant/example/estimate.h"

#include <math.h>

enum {
    PROCESSORS = 132, // of a large GPU
    MOST_THREADS = 1 << 24,
    MANY_THREADS = 1 << 16,
    FEW_THREADS = 1 << 13,
    MOST_ELEMENTS = 1 << 27,
    LONG = 1024,
    SHORTER = 64,
    SMALL = 16,
    WINDOW = 8, // where its width is open
};

static const double most_work = 0x1p36;

typedef struct Guess {
    Arena *arena;
    const Roles *roles;
    const ImageKernel *general;
    int64_t *slots;
    uint32_t block[3];
    int64_t count, length;
    int64_t window; // for the slots of `folded`, or zero
    Role folded;    // ROLE_WINDOW or ROLE_ROW, or ROLE_NONE if the kernel has neither
    Estimate estimate;
} Guess;

static int64_t extent_value(const ImageKernel *general, const int64_t *slots, const int64_t *expressions,
                            uint32_t parameter, uint32_t dimension) {
    vec_each (slot, &general->slots)
        if (slot->kind == IMAGE_SLOT_EXTENT && slot->parameter == parameter && slot->dimension == dimension)
            return slots[slot - general->slots.items];
    return expressions[general->parameters.items[parameter].extents[dimension].expression];
}

// Tensors are dense.
static void strides_fill(const Guess *guess, int64_t *slots) {
    const ImageKernel *general = guess->general;
    int64_t *expressions = arena_array(guess->arena, int64_t, general->expressions.count + 1);
    ExpressionInputs inputs = inputs_pack(guess->arena, general, slots, guess->block);
    expressions_evaluate(&general->expressions, &inputs, expressions);
    vec_each (slot, &general->slots) {
        if (slot->kind != IMAGE_SLOT_STRIDE) continue;
        int64_t stride = 1;
        for (uint32_t inner = slot->dimension + 1; inner < general->parameters.items[slot->parameter].rank;
             inner++)
            stride = integer_saturate(INTEGER_MUL, stride,
                                      extent_value(general, slots, expressions, slot->parameter, inner));
        slots[slot - general->slots.items] = stride;
    }
}

static void guess_evaluate(Guess *guess) {
    int64_t guarded[3];
    strides_fill(guess, guess->slots);
    guards_evaluate(guess->arena, guess->general, guess->slots, guess->block, guarded);
    for (int axis = 0; axis < 3; axis++)
        guess->estimate.threads[axis] =
            (double)(guess->roles->spans_grid[axis] ? guarded[axis] ?: guess->count : guess->block[axis]);
    estimate_run(&guess->estimate, guess->roles);
}

// The largest power of two that the slot's type holds, if `value` is more.
static int64_t slot_fit(const ImageKernel *general, uint32_t index, double value) {
    const ImageSlot *slot = &general->slots.items[index];
    if (slot->kind == IMAGE_SLOT_ARGUMENT &&
        general->parameters.items[slot->parameter].type.kind == IMAGE_BOOL)
        return 1;
    return (int64_t)fmin(value, exp2(slot->size < 4 ? 8 * slot->size - 2 : 30));
}

// A launch whose threads are mostly beyond a limit would rank plans on what those threads do.
static void limits_raise(Guess *guess) {
    ir_each_instruction (value, guess->roles->kernel) {
        Limit limit = limit_match(value);
        int slot = limit.index ? slot_match(limit.limit) : -1;
        Role role = slot < 0 ? ROLE_NONE : guess->roles->of[slot];
        if (role != ROLE_LIMIT && !(role == ROLE_LENGTH && value->op == IR_CHECK)) continue;
        double needed = estimate_of(&guess->estimate, limit.index) + 1;
        if (needed > (double)guess->slots[slot])
            guess->slots[slot] = slot_fit(guess->general, (uint32_t)slot, exp2(round(log2(needed))));
    }
}

static void guess_size(Guess *guess, int64_t count) {
    const Roles *roles = guess->roles;
    const int64_t values[] = {[ROLE_OTHER] = SMALL,
                              [ROLE_LENGTH] = guess->length,
                              [ROLE_LIMIT] = SHORTER,
                              [ROLE_WINDOW] = guess->window ?: WINDOW,
                              [ROLE_ROW] =
                                  guess->folded == ROLE_ROW && guess->window ? guess->window : guess->length,
                              [ROLE_COUNT] = count,
                              [ROLE_BLOCK] = guess->block[0]};
    guess->count = count;
    for (uint32_t i = 0; i < guess->general->slots.count; i++)
        guess->slots[i] = roles->of[i] ? slot_fit(guess->general, i, (double)values[roles->of[i]]) : 0;
    guess_evaluate(guess);
    limits_raise(guess);
    guess_evaluate(guess);
}

static double guess_threads(const Guess *guess) {
    return guess->estimate.threads[0] * guess->estimate.threads[1] * guess->estimate.threads[2];
}

static bool guess_has_grid(const Guess *guess) {
    const double *along = guess->estimate.threads;
    return along[0] <= INT32_MAX &&
           fmax(along[1] / guess->block[1], along[2] / guess->block[2]) <= IMAGE_MAX_GRID_HEIGHT;
}

static bool guess_is_too_large(const Guess *guess, double most_threads) {
    double threads = guess_threads(guess);
    if (threads > most_threads || !guess_has_grid(guess)) return true;
    return (threads > FEW_THREADS || guess->count > FEW_THREADS) &&
           (estimate_reach(&guess->estimate, guess->roles) > MOST_ELEMENTS ||
            threads * estimate_work(&guess->estimate, guess->roles) > most_work);
}

// From below, since the kernel's own arithmetic may wrap on larger counts.
static void count_search(Guess *guess, double most_threads) {
    int64_t count = SMALL;
    for (; count < MOST_THREADS; count *= 2) {
        guess_size(guess, 2 * count);
        if (guess_is_too_large(guess, most_threads)) break;
    }
    guess_size(guess, count);
}

static int grid_rank(const Roles *roles) {
    return roles->spans_grid[0] + roles->spans_grid[1] + roles->spans_grid[2];
}

// Lengths that are multiplied with each other cannot all be long.
static void guess_search(Guess *guess, const BlockGuess *block, int64_t window) {
    memcpy(guess->block, block->size, sizeof guess->block);
    guess->window = window;
    guess->length = LONG;
    count_search(guess, MOST_THREADS);
    if (!guess->roles->has_nested_lengths && grid_rank(guess->roles) < 3 &&
        guess_threads(guess) >= MANY_THREADS)
        return;
    guess->length = SHORTER;
    count_search(guess, MOST_THREADS);
}

// As many of the narrowest elements as make one widest access.
static uint32_t round_alignment(const ImageKernel *general) {
    uint32_t alignment = 1;
    vec_each (parameter, &general->parameters)
        while (parameter->kind != IMAGE_BY_VALUE && alignment < IMAGE_MOST_ALIGNMENT &&
               2 * alignment * parameter->type.size <= IMAGE_MOST_ALIGNMENT)
            alignment *= 2;
    return alignment;
}

// Two launches of the kind show what holds of the strides in all.
static void example_add(Guess *guess, ExampleKind kind, Examples *examples) {
    if (!guess_has_grid(guess)) return;
    const ImageKernel *general = guess->general;
    uint32_t count = general->slots.count;
    int64_t *one = arena_copy(guess->arena, guess->slots, count * sizeof *one);
    int64_t *other = arena_copy(guess->arena, one, count * sizeof *one);
    for (uint32_t i = 0; i < count; i++) {
        Role role = guess->roles->of[i];
        bool is_size = role == ROLE_COUNT || role == ROLE_LIMIT;
        if (!role || role == ROLE_BLOCK || (role == guess->folded && kind == EXAMPLE_WINDOW)) continue;
        if (kind == EXAMPLE_ROUND || (kind == EXAMPLE_ROUND_INSIDE && !is_size))
            other[i] += is_size || role == ROLE_LENGTH || role == ROLE_ROW ? round_alignment(general) : 1;
        else
            other[i] = (one[i] -= one[i] > 1) + 1;
    }
    strides_fill(guess, one);
    strides_fill(guess, other);
    ImageSlotFact *slots = arena_array(guess->arena, ImageSlotFact, count);
    for (uint32_t i = 0; i < count; i++) {
        const ImageSlot *slot = &general->slots.items[i];
        if (slot_holds_pointer(general, slot))
            slots[i] = (ImageSlotFact){.alignment = IMAGE_MOST_ALIGNMENT, .region = i + 1};
        else if (slot_holds_integer(general, slot) && one[i] == other[i])
            slots[i] = (ImageSlotFact){.known = true, .value = one[i]};
        else if (slot_holds_integer(general, slot))
            slots[i] = (ImageSlotFact){
                .varies = true, .value = one[i], .alignment = integer_alignment(one[i] | other[i])};
    }
    Example example = {kind,
                       {.processors = PROCESSORS, .slot_count = count, .slots = slots, .grid_varies = true},
                       guess->folded && kind != EXAMPLE_WINDOW};
    for (int axis = 0; axis < 3; axis++) {
        example.facts.block[axis] = guess->block[axis];
        example.facts.grid[axis] = (uint32_t)ceil(guess->estimate.threads[axis] / guess->block[axis]);
    }
    vec_push(guess->arena, examples, example);
}

// The trips of the innermost loop that a window's slot bounds, or zero.
static double window_width(const Guess *guess) {
    const Roles *roles = guess->roles;
    for (uint32_t i = 0; i < roles->loops.all.count; i++)
        if (roles_bound_loop(roles, guess->folded, i))
            return estimate_trips(&guess->estimate, &roles->counters[i]);
    return 0;
}

// The slot may be a radius or a width, so its value is found by trying. Odd ones go first, for `size / 2`.
static void window_add(Guess *guess, const BlockGuess *block, int width, Examples *examples) {
    static const int64_t values[] = {1, 3, 5, 7, 2, 4, 8, 16, 32};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        guess->window = values[i];
        guess_size(guess, guess->count);
        if (window_width(guess) != width) continue;
        guess_search(guess, block, values[i]);
        example_add(guess, EXAMPLE_WINDOW, examples);
        return;
    }
}

static bool roles_have(const Roles *roles, Role role) {
    for (uint32_t i = 0; i < roles->general->slots.count; i++)
        if (roles->of[i] == role) return true;
    return false;
}

static void windows_add(Guess *guess, const BlockGuess *block, Examples *examples) {
    static const int sliding[] = {3, 5, 7, 0}, patches[] = {2, 3, 0}, rows[] = {2, 3, 4, 8, 16, 32, 0};
    const int *width = guess->folded == ROLE_ROW          ? rows
                       : guess->roles->has_sliding_window ? sliding
                                                          : patches;
    for (; guess->folded && *width; width++) window_add(guess, block, *width, examples);
}

Examples examples_guess(Arena *arena, IrFunction *kernel, const ImageKernel *general) {
    Roles roles = roles_find(arena, kernel, general);
    BlockGuesses blocks = blocks_guess(arena, &roles);
    Guess guess = {arena, &roles, general, .slots = arena_array(arena, int64_t, general->slots.count)};
    guess.estimate =
        (Estimate){guess.slots, guess.block, .values = arena_array(arena, double, kernel->value_count)};
    guess.folded = roles_have(&roles, ROLE_WINDOW) ? ROLE_WINDOW
                   : roles_have(&roles, ROLE_ROW)  ? ROLE_ROW
                                                   : ROLE_NONE;
    Examples examples = {0};
    if (!blocks.count) return examples;
    guess_search(&guess, blocks.items, 0);
    example_add(&guess, EXAMPLE_RAGGED, &examples);
    if (roles_have(&roles, ROLE_LENGTH) || roles_have(&roles, ROLE_ROW))
        example_add(&guess, EXAMPLE_ROUND_INSIDE, &examples);
    example_add(&guess, EXAMPLE_ROUND, &examples);
    count_search(&guess, grid_rank(&roles) > 1 ? MANY_THREADS : FEW_THREADS);
    if (!guess.folded && estimate_work(&guess.estimate, &roles) >= SHORTER)
        example_add(&guess, EXAMPLE_FEW, &examples);
    windows_add(&guess, blocks.items, &examples);
    for (uint32_t i = 1; i < blocks.count; i++) {
        guess_search(&guess, &blocks.items[i], 0);
        example_add(&guess, EXAMPLE_BLOCK, &examples);
    }
    return examples;
}
