// The launch, the kernel's outline and its signature.
#include "tests/optimizer/generator/generator.h"

#include <string.h>

static const char preamble[] =
    "typedef struct { float weight; int count; short low, high; } Cell;\n"
    "typedef struct { uint8_t red, green, blue, alpha; } Pixel;\n"
    "typedef struct { _Alignas(16) unsigned x; unsigned y, z, w; } Quad;\n"
    "__attribute__((noinline)) void stir(unsigned *to, unsigned by) { *to = *to * 5 + by; }\n";

// How threads map to the data.
typedef enum Mapping { MAPPING_DIRECT, MAPPING_FLAT, MAPPING_STRIDED } Mapping;

static const int64_t blocks[3][6][3] = {
    {{128, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {96, 1, 1}, {22, 1, 1}},
    {{16, 16, 1}, {32, 16, 1}, {8, 8, 1}, {32, 8, 1}, {8, 16, 1}, {7, 3, 1}},
    {{8, 8, 4}, {8, 8, 1}, {16, 4, 2}, {4, 8, 2}, {8, 2, 1}, {5, 3, 2}},
};

static int64_t domain_choose(Generator *generator) {
    // Only large launches get the largest tiles, whole hardware blocks, and blocks that run in turn.
    static const int64_t largest[2][3][3] = {{{1500}, {80, 60}, {30, 24, 5}},
                                             {{120000}, {400, 300}, {80, 60, 14}}};
    int64_t volume = 1;
    bool is_round = chance(generator, 40);
    for (int axis = 0; axis < generator->rank; axis++) {
        int64_t most = largest[generator->is_large][generator->rank - 1][axis],
                size = between(generator, chance(generator, 90) ? most / 2 : 1, most);
        if (is_round && axis < 2) size += -size & (generator->rank == 1 ? 127 : 15);
        generator->domain[axis] = size_make(generator, size);
        volume *= size;
    }
    return volume;
}

static void launch_choose(Generator *generator, Mapping mapping, int64_t volume) {
    Program *program = generator->program;
    int rank = mapping == MAPPING_FLAT ? 1 : generator->rank;
    int64_t choice =
        generator->is_large && chance(generator, 60) ? 0 : between(generator, 0, COUNT_OF(*blocks) - 1);
    memcpy(program->block, blocks[rank - 1][choice], sizeof program->block);
    for (int axis = 0; axis < 3; axis++) {
        int64_t threads = axis >= rank ? 1 : mapping == MAPPING_FLAT ? volume : generator->domain[axis].low;
        program->grid[axis] = (threads + program->block[axis] - 1) / program->block[axis];
    }
    if (mapping == MAPPING_STRIDED) program->grid[0] = between(generator, 1, program->grid[0]);
    if (chance(generator, 5)) program->grid[0]++;
}

static Index global_index(Generator *generator, int axis) {
    const char *format =
        word_of(generator, "globalIdx.%1$c", "blockIdx.%1$c * blockDim.%1$c + threadIdx.%1$c",
                "threadIdx.%1$c + blockDim.%1$c * (long)blockIdx.%1$c");
    const Program *program = generator->program;
    return (Index){spell(generator, format, "xyz"[axis]), INDEX_LONG, 0,
                   program->grid[axis] * program->block[axis] - 1, false};
}

static void coordinates_declare(Generator *generator, Mapping mapping) {
    static const char *const names[] = {"x", "y", "z"};
    Index rest =
        mapping == MAPPING_FLAT ? index_declare(generator, "i", global_index(generator, 0)) : (Index){0};
    for (int axis = 0; axis < generator->rank; axis++) {
        Index value = mapping == MAPPING_FLAT ? rest : global_index(generator, axis);
        if (mapping == MAPPING_FLAT && axis + 1 < generator->rank) {
            value = index_remainder(generator, rest, generator->domain[axis]);
            rest = index_divide(generator, rest, generator->domain[axis]);
        }
        generator->scope.coordinates[axis] = index_declare(generator, names[axis], value);
    }
}

static void array_declare(Generator *generator) {
    Index length = index_constant(generator, number_of(generator, 2, 4, 5, 16));
    Tensor *array = tensor_new(generator, ROLE_PRIVATE, element_choose(generator), 1, &length);
    array->is_const = chance(generator, 25);
    say(generator, "%s%s %s[%s] = {%s};", array->is_const ? "static const " : "", array->element->name,
        array->name, length.text, array->element->scalar ? "3, 5" : "{1, 2, 3, 4}, {5}");
}

// A loop that only some threads run, before any has written.
static void mask_make(Generator *generator) {
    const Index *at = generator->scope.coordinates;
    const Index *masked = at + between(generator, 0, generator->rank - 1),
                *other = at + (masked == at && generator->rank > 1);
    const char *bound =
        other != masked && chance(generator, 50) ? other->text : spell(generator, "%ld", masked->high / 3);
    const char *also = chance(generator, 50)
                           ? ""
                           : spell(generator, " && (%s)",
                                   chance(generator, 50) ? condition_make(generator, 1)
                                                         : spell(generator, "%s %% 3", other->text));
    Scope outer = scope_open(generator, spell(generator, "if ((long)%s <= %s%s)", masked->text, bound, also));
    loop_make(generator);
    scope_close(generator, outer, chance(generator, 50) ? " else u = 7;" : "");
}

static void work_make(Generator *generator, bool by_return) {
    Scope outer = domain_enter(generator, by_return);
    generator->scope.may_sync = false;
    generator->scope.may_finish = true;
    if (chance(generator, 10)) mask_make(generator);
    if (generator->statements_left > 0) statements_make(generator, generator->statements_left);
    say(generator, "finish:");
    results_store(generator);
    scope_close(generator, outer, "");
}

static void body_make(Generator *generator, Mapping mapping) {
    coordinates_declare(generator, mapping);
    say(generator, "unsigned u = 1; uint64_t w = 2; float f = 0;");
    if (chance(generator, 15)) array_declare(generator);
    if (generator->has_barriers) {
        generator->scope.may_sync = true;
        if (chance(generator, 8)) say(generator, "if (blockIdx.x == 1) return;");
        if (chance(generator, 50)) exchange_make(generator);
        statements_make(generator, 2);
    }
    if (mapping != MAPPING_STRIDED) {
        work_make(generator, chance(generator, 50));
        return;
    }
    Scope outer = scope_open(generator, spell(generator, "for (; x < %s; x += gridDim.x * blockDim.x)",
                                              generator->domain[0].text));
    generator->scope.coordinates[0].high = generator->domain[0].low - 1;
    work_make(generator, false);
    scope_close(generator, outer, "");
}

// A long size may be bound by the brackets that name it.
static void extent_spell(Generator *generator, Text *text, Index extent) {
    vec_each (size, &generator->sizes)
        size->is_bound |= size->index.text == extent.text && extent.type == INDEX_LONG;
    text_format(text, "[%s]", extent.text);
}

static void tensor_declare(Generator *generator, Text *text, const Tensor *tensor) {
    Argument argument = {
        .name = tensor->name, .view = tensor->view, .is_written = tensor->role != ROLE_INPUT};
    text_format(text, "%s%s %s%s", tensor->is_const ? "const " : "", tensor->element->name,
                !tensor->is_pointer                         ? ""
                : tensor->has_twin || chance(generator, 75) ? "*"
                                                            : "*restrict ",
                tensor->name);
    if (tensor->is_flat) {
        int64_t length = view_stride(&tensor->view, -1);
        argument.view = (View){tensor->view.buffer, tensor->view.offset, 1, {length}, {length}};
    }
    for (int i = 0; i < argument.view.rank && !tensor->is_pointer; i++) {
        if (tensor->is_flat || chance(generator, 15))
            text_add(text, "[]");
        else
            extent_spell(generator, text, tensor->extents[i]);
    }
    vec_push(generator->arena, &generator->program->arguments, argument);
}

static const char *source_assemble(Generator *generator) {
    Program *program = generator->program;
    Text text = {.arena = generator->arena};
    text_format(&text, "%s[kernel", preamble);
    if (chance(generator, 20))
        text_format(&text, ", block(%ld, %ld, %ld)", program->block[0], program->block[1], program->block[2]);
    text_add(&text, "] void random(");
    vec_each (tensor, &generator->tensors) {
        if (!(*tensor)->is_parameter) continue;
        if (program->arguments.count) text_add(&text, ", ");
        tensor_declare(generator, &text, *tensor);
    }
    vec_each (size, &generator->sizes) {
        if (size->is_bound) continue;
        text_format(&text, ", %s %s", index_type_names[size->index.type], size->index.text);
        vec_push(generator->arena, &program->arguments,
                 (Argument){.name = size->index.text, .number = size->index.low});
    }
    text_format(&text, ") {\n%s%s}\n", text_string(&generator->declarations), generator->body.data);
    return text.data;
}

Program program_generate(Arena *arena, uint64_t seed) {
    Program program = {.seed = seed};
    Generator *generator = &(Generator){.arena = arena,
                                        .random = {seed},
                                        .program = &program,
                                        .scope = {.depth = 1, .trips = 1},
                                        .declarations.arena = arena,
                                        .body.arena = arena};
    generator->rank = (int)number_of(generator, 1, 1, 1, 1, 2, 2, 2, 2, 3);
    generator->usual_type =
        (IndexType)number_of(generator, INDEX_INT, INDEX_INT, INDEX_UNSIGNED, INDEX_LONG, INDEX_LONG);
    generator->pointer_percent = (int)number_of(generator, 0, 0, 30, 100);
    generator->risk_percent = generator->pointer_percent < 100 && chance(generator, 40) ? 80 : 0;
    generator->may_fault = generator->risk_percent;
    generator->loves_loops = chance(generator, generator->risk_percent ? 60 : 20);
    generator->is_large = chance(generator, 14);
    generator->has_barriers = chance(generator, generator->is_large ? 65 : 20);
    generator->has_atomics = chance(generator, 15);
    generator->statements_left = (int)number_of(generator, 1, 2, 2, 2, 3, 3, 4, 6);
    Mapping mapping = generator->rank > 1 && chance(generator, 20) ? MAPPING_FLAT
                      : chance(generator, 8)                       ? MAPPING_STRIDED
                                                                   : MAPPING_DIRECT;
    launch_choose(generator, mapping, domain_choose(generator));
    outputs_make(generator);
    body_make(generator, mapping);
    program.source = source_assemble(generator);
    return program;
}

static void shape_print(Text *text, const int64_t *extents, int rank) {
    for (int i = 0; i < rank; i++) text_format(text, "[%ld]", extents[i]);
}

void program_print(Text *text, const Program *program) {
    const int64_t *grid = program->grid, *block = program->block;
    text_format(text, "// seed %lu: grid %ld,%ld,%ld, block %ld,%ld,%ld\n", program->seed, grid[0], grid[1],
                grid[2], block[0], block[1], block[2]);
    vec_each (argument, &program->arguments) {
        const View *view = &argument->view;
        if (!view->rank) {
            text_format(text, "// %s = %ld\n", argument->name, argument->number);
            continue;
        }
        text_format(text, "// %s", argument->name);
        shape_print(text, view->extents, view->rank);
        text_add(text, " within ");
        shape_print(text, view->room, view->rank);
        text_format(text, ", at element %ld of buffer %u\n", view->offset, view->buffer);
    }
    text_add(text, program->source);
}
