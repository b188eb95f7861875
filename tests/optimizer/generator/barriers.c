// Exchanges within a block: its threads fill an array, wait, read it anywhere, and wait again.
#include "tests/optimizer/generator/generator.h"

static Index block_size(Generator *generator, int axis) {
    int64_t size = generator->program->block[axis];
    if (chance(generator, 50)) return index_constant(generator, size);
    return (Index){spell(generator, "blockDim.%c", "xyz"[axis]), INDEX_UNSIGNED, size, size, true};
}

static Index thread_index(Generator *generator, int axis) {
    return (Index){spell(generator, "threadIdx.%c", "xyz"[axis]), INDEX_UNSIGNED, 0,
                   generator->program->block[axis] - 1, false};
}

// The thread's number in its block, and how many there are.
static Index thread_number(Generator *generator, Index *count) {
    Index number = thread_index(generator, 0);
    *count = block_size(generator, 0);
    for (int axis = 1; axis < 3 && generator->program->block[axis] > 1; axis++) {
        number =
            index_add(generator, index_multiply(generator, thread_index(generator, axis), *count), number);
        *count = index_multiply(generator, *count, block_size(generator, axis));
    }
    return index_declare(generator, name_make(generator, "t"), number);
}

static Tensor *shared_make(Generator *generator, const Element *element, int rank, const Index *extents) {
    Tensor *array = tensor_new(generator, ROLE_HIDDEN, element, rank, extents);
    array->is_exact = chance(generator, 75);
    text_format(&generator->declarations, "    [shared] %s %s", element->name, array->name);
    for (int i = 0; i < rank; i++)
        text_format(&generator->declarations, "[%s%s]", extents[i].text, array->is_exact ? "" : " + 1");
    text_add(&generator->declarations, ";\n");
    return array;
}

// The block's own row of a tensor, which a wrong noalias would keep in registers across the barrier.
static Tensor *row_make(Generator *generator, const Element *element, Index length) {
    const int64_t *grid = generator->program->grid;
    Index extents[] = {size_make(generator, grid[0] * grid[1] * grid[2]), size_make(generator, length.low)};
    Tensor *rows = tensor_new(generator, ROLE_HIDDEN, element, 2, extents);
    tensor_allocate(generator, rows);
    Tensor *row = tensor_new(generator, ROLE_HIDDEN, element, 1, &extents[1]);
    row->name =
        spell(generator, "%s[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x]", rows->name);
    return row;
}

static void element_set(Generator *generator, const Tensor *array, const char *subscripts) {
    say(generator, "%s%s = %s;", array->name, subscripts, value_make(generator));
}

static void tree_reduce(Generator *generator, const Tensor *array, Index thread) {
    const char *name = array->name, *t = thread.text, *length = array->extents[0].text;
    say(generator, "sync_threads();");
    bool halves = chance(generator, 60);
    Scope outer = scope_open(
        generator,
        spell(generator, halves ? "for (int s = %s / 2; s > 0; s >>= 1)" : "for (int s = 1; s < %s; s *= 2)",
              length));
    if (halves)
        say(generator, "if (%s < s) %s[%s] += 0u + %s[%s + s];", t, name, t, name, t);
    else
        say(generator, "if (%s %% (2 * s) == 0 && %s + s < %s) %s[%s] += 0u + %s[%s + s];", t, t, length,
            name, t, name, t);
    say(generator, "sync_threads();");
    scope_close(generator, outer, "");
}

static Tensor *line_fill(Generator *generator, const Element *element) {
    Index count, thread = thread_number(generator, &count);
    bool is_longer = chance(generator, 35);
    Index length = is_longer ? size_make(generator, between(generator, 1, 2 * count.low + 4)) : count;
    Tensor *array = generator->tensors.count < 12 && chance(generator, 25)
                        ? row_make(generator, element, length)
                        : shared_make(generator, element, 1, &length);
    if (!is_longer) {
        element_set(generator, array, spell(generator, "[%s]", thread.text));
        if (chance(generator, 30)) tree_reduce(generator, array, thread);
        return array;
    }
    Index counter = {name_make(generator, "k"), INDEX_INT, 0, length.low - 1, false};
    Scope outer = scope_open(generator, spell(generator, "for (int %1$s = %2$s; %1$s < %3$s; %1$s += %4$s)",
                                              counter.text, thread.text, length.text, count.text));
    variable_add(generator, counter);
    element_set(generator, array, spell(generator, "[%s]", counter.text));
    scope_close(generator, outer, "");
    return array;
}

static Tensor *plane_fill(Generator *generator, const Element *element) {
    Tensor *array =
        shared_make(generator, element, 2, (Index[]){block_size(generator, 1), block_size(generator, 0)});
    element_set(generator, array, "[threadIdx.y][threadIdx.x]");
    return array;
}

static void bins_count(Generator *generator, const Tensor *array) {
    Place bin = place_at(generator, array, (Index[]){index_make(generator, 1), index_make(generator, 1)});
    say(generator, "sync_threads();");
    say(generator, "if (%s) atomic_add(&%s, u);", bin.guard ? bin.guard : "true", bin.text);
}

void exchange_make(Generator *generator) {
    const int64_t *block = generator->program->block;
    const Element *element = element_choose(generator);
    if (!element->scalar) element = word_element;
    Scope outer = scope_open(generator, "");
    generator->scope.may_break = generator->scope.may_continue = false;
    Tensor *array =
        (block[1] > 1 && block[2] == 1 && chance(generator, 70) ? plane_fill : line_fill)(generator, element);
    if (element == word_element && generator->has_atomics) bins_count(generator, array);
    say(generator, "sync_threads();");
    array->role = ROLE_EXCHANGED;
    accumulate(generator, NULL, value_make(generator));
    if (generator->statements_left > 0) statements_make(generator, 1);
    array->role = ROLE_HIDDEN;
    say(generator, "sync_threads();");
    scope_close(generator, outer, "");
}
