// Exchanges within a block: its threads fill an array, wait, read it anywhere, and wait again.
#include "tests/optimizer/generator/generator.h"

static void barrier_say(Generator *generator) {
    say(generator, "%s();", dialect_name(generator, "sync_threads", "__syncthreads"));
}

static Index block_size(Generator *generator, int axis) {
    int64_t size = generator->program->config.block[axis];
    if (chance(generator, 50)) return index_constant(generator, size);
    return (Index){spell(generator, "blockDim.%c", "xyz"[axis]), INDEX_UNSIGNED, size, size, true};
}

static Index thread_index(Generator *generator, int axis) {
    return (Index){spell(generator, "threadIdx.%c", "xyz"[axis]), INDEX_UNSIGNED, 0,
                   generator->program->config.block[axis] - 1, false};
}

// The thread's number in its block, and how many there are.
static Index thread_number(Generator *generator, Index *count) {
    Index number = thread_index(generator, 0);
    *count = block_size(generator, 0);
    for (int axis = 1; axis < 3 && generator->program->config.block[axis] > 1; axis++) {
        number =
            index_add(generator, index_multiply(generator, thread_index(generator, axis), *count), number);
        *count = index_multiply(generator, *count, block_size(generator, axis));
    }
    return index_declare(generator, name_make(generator, "t"), number);
}

// CUDA has fixed arrays, and one that the launch sizes.
static void shared_declare(Generator *generator, const Tensor *array) {
    const char *type = array->element->name;
    size_t *sized_bytes = &generator->program->config.shared_bytes;
    Text numbers = {.arena = generator->arena}, extents = numbers;
    for (int i = 0; i < array->view.rank; i++) {
        text_format(&numbers, "[%ld]", array->view.extents[i]);
        text_format(&extents, "[%s%s]", array->extents[i].text,
                    array->view.extents[i] > array->extents[i].low ? " + 1" : "");
    }
    text_format(&generator->statics, "static %s %s%s; ", type, array->name, numbers.data);
    if (generator->is_cuda && array->view.rank == 1 && !*sized_bytes && chance(generator, 30)) {
        *sized_bytes = (size_t)array->view.extents[0] * array->element->size;
        text_format(&generator->declarations, "    extern __shared__ %s %s[];\n", type, array->name);
        return;
    }
    text_format(&generator->declarations, "    %s %s %s%s;\n", generator->is_cuda ? "__shared__" : "[shared]",
                type, array->name, generator->is_cuda ? numbers.data : extents.data);
}

static Tensor *shared_make(Generator *generator, const Element *element, int rank, const Index *extents) {
    Tensor *array = tensor_new(generator, ROLE_HIDDEN, element, rank, extents);
    array->is_exact = chance(generator, 75);
    for (int i = 0; i < rank && !array->is_exact; i++) array->view.room[i] = ++array->view.extents[i];
    shared_declare(generator, array);
    return array;
}

// The block's own row of a tensor, which a wrong noalias would keep in registers across the barrier.
static Tensor *row_make(Generator *generator, const Element *element, Index length) {
    const int64_t *grid = generator->program->config.grid;
    Index extents[] = {size_make(generator, grid[0] * grid[1] * grid[2]), size_make(generator, length.low)};
    Tensor *rows = tensor_new(generator, ROLE_HIDDEN, element, 2, extents);
    tensor_allocate(generator, rows);
    Tensor *row = tensor_new(generator, ROLE_HIDDEN, element, 1, &extents[1]);
    row->whole = rows;
    row->name =
        spell(generator, "%s[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x]", rows->name);
    return row;
}

static void element_set(Generator *generator, const Tensor *array, const Index *indices) {
    place_assign(generator, (Place){element_spell(generator, array, indices), NULL, array->element}, "",
                 value_make(generator));
}

// The block's threads fill it in turn.
static void line_set(Generator *generator, const Tensor *array, Index thread, Index count) {
    Index length = array->extents[0],
          counter = {name_make(generator, "k"), INDEX_INT, 0, length.low - 1, false};
    Scope outer = braces_open(generator, spell(generator, "for (int %1$s = %2$s; %1$s < %3$s; %1$s += %4$s)",
                                               counter.text, thread.text, length.text, count.text));
    variable_add(generator, counter);
    element_set(generator, array, &counter);
    braces_close(generator, outer, "");
}

// Within each warp, which needs no barrier.
static void lanes_trade(Generator *generator, const Tensor *array, Index thread) {
    const char *wait = dialect_name(generator, "sync_warp", "__syncwarp");
    say(generator, "%s(~0u);", wait);
    accumulate(generator, NULL,
               spell(generator, "%s[%s ^ %ld]", array->name, thread.text, between(generator, 1, 31)));
    say(generator, "%s(~0u);", wait);
    element_set(generator, array, &thread);
}

static void tree_reduce(Generator *generator, const Tensor *array, Index thread) {
    const char *name = array->name, *t = thread.text, *length = array->extents[0].text;
    barrier_say(generator);
    bool halves = chance(generator, 60);
    Scope outer = braces_open(
        generator,
        spell(generator, halves ? "for (int s = %s / 2; s > 0; s >>= 1)" : "for (int s = 1; s < %s; s *= 2)",
              length));
    if (halves)
        say(generator, "if (%s < s) %s[%s] += 0u + %s[%s + s];", t, name, t, name, t);
    else
        say(generator, "if (%s %% (2 * s) == 0 && %s + s < %s) %s[%s] += 0u + %s[%s + s];", t, t, length,
            name, t, name, t);
    barrier_say(generator);
    braces_close(generator, outer, "");
}

static Tensor *line_fill(Generator *generator, const Element *element) {
    Index count, thread = thread_number(generator, &count);
    bool is_longer = chance(generator, 35);
    Index length = is_longer ? size_make(generator, between(generator, 1, 2 * count.low + 4)) : count;
    Tensor *array = !generator->is_cuda && generator->tensors.count < 12 && chance(generator, 25)
                        ? row_make(generator, element, length)
                        : shared_make(generator, element, 1, &length);
    if (is_longer) {
        line_set(generator, array, thread, count);
        return array;
    }
    element_set(generator, array, &thread);
    if (generator->has_warps && count.low >= 32) lanes_trade(generator, array, thread);
    if (chance(generator, 30)) tree_reduce(generator, array, thread);
    return array;
}

static Tensor *plane_fill(Generator *generator, const Element *element) {
    Tensor *array =
        shared_make(generator, element, 2, (Index[]){block_size(generator, 1), block_size(generator, 0)});
    Index own[] = {thread_index(generator, 1), thread_index(generator, 0)};
    element_set(generator, array, own);
    if (generator->scope.trips == 1 && chance(generator, 50)) {
        barrier_say(generator);
        neighbours_sum(generator, array, own);
    }
    return array;
}

static void bins_count(Generator *generator, const Tensor *array) {
    Place bin = place_at(generator, array, (Index[]){index_make(generator, 1), index_make(generator, 1)});
    barrier_say(generator);
    bin_count(generator, bin);
}

static int64_t shared_total(Generator *generator) {
    enum { FIXED_LIMIT = 48 << 10 }; // of CUDA's fixed arrays, and of all unless a launch asks for more
    int64_t limit = (int64_t)generator->shared_limit;
    int64_t total = number_of(generator, FIXED_LIMIT, FIXED_LIMIT, FIXED_LIMIT + 8, 64 << 10, limit);
    if (generator->is_cuda || total > limit) total = FIXED_LIMIT;
    return total - number_of(generator, 0, 0, 0, 8, 64);
}

// Arrays of odd lengths that leave no room for padding, except what the language asks for beside one that is
// sized at launch.
void shared_exhaust(Generator *generator) {
    enum { SIZED_PADDING = 16, MOST_PARTS = 3 };
    const Element *element = &elements[number_of(generator, ELEMENT_UNSIGNED, ELEMENT_FLOAT, ELEMENT_UINT64)];
    int64_t left = shared_total(generator) / (int64_t)element->size,
            parts = between(generator, 1, MOST_PARTS);
    bool fills_device = left * element->size + MOST_PARTS * SIZED_PADDING > generator->shared_limit;
    int64_t padding = fills_device ? SIZED_PADDING / (int64_t)element->size : 0;
    Scope outer = braces_open(generator, "");
    Index count, thread = thread_number(generator, &count);
    Tensor *arrays[MOST_PARTS];
    for (int64_t i = 0; i < parts; i++) {
        int64_t number = i + 1 < parts ? left / 2 - between(generator, 0, 3) : left;
        Index length = generator->is_cuda || chance(generator, 75)
                           ? index_constant(generator, number)
                           : parameter_make(generator, number - padding);
        arrays[i] = tensor_new(generator, ROLE_HIDDEN, element, 1, &length);
        shared_declare(generator, arrays[i]);
        line_set(generator, arrays[i], thread, count);
        left -= number;
    }
    barrier_say(generator);
    for (int64_t i = 0; i < parts; i++) {
        Index index = {.text = spell(generator, TOPIC("full_shared") "(%s * 2654435761u + u) %% %s",
                                     thread.text, arrays[i]->extents[0].text)};
        accumulate(generator, NULL, element_spell(generator, arrays[i], &index));
        accumulate(
            generator, NULL,
            spell(generator, "%s[%s - 1 - %s]", arrays[i]->name, arrays[i]->extents[0].text, thread.text));
    }
    braces_close(generator, outer, "");
}

void exchange_make(Generator *generator) {
    const int64_t *block = generator->program->config.block;
    const Element *element = element_choose(generator);
    if (!element->scalar || element_half(element)) element = word_element;
    Scope outer = braces_open(generator, "");
    generator->scope.may_break = generator->scope.may_continue = false;
    Tensor *array =
        (block[1] > 1 && block[2] == 1 && chance(generator, 70) ? plane_fill : line_fill)(generator, element);
    if (element == word_element && generator->has_atomics) bins_count(generator, array);
    barrier_say(generator);
    array->role = ROLE_EXCHANGED;
    accumulate(generator, NULL, value_make(generator));
    if (generator->statements_left > 0) statements_make(generator, 1);
    array->role = ROLE_HIDDEN;
    barrier_say(generator);
    braces_close(generator, outer, "");
}
