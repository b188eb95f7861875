// The launch and the kernel's outline.
#include "tests/optimizer/generator/generator.h"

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
        if (!axis && generator->rank > 1 && chance(generator, 5)) size = 1;
        generator->domain[axis] = size_make(generator, size);
        volume *= size;
    }
    return volume;
}

static void launch_choose(Generator *generator, Mapping mapping, int64_t volume) {
    kcc_config *config = &generator->program->config;
    int rank = mapping == MAPPING_FLAT ? 1 : generator->rank;
    int64_t choice =
        generator->is_large && chance(generator, 60) ? 0 : between(generator, 0, COUNT_OF(*blocks) - 1);
    memcpy(config->block, blocks[rank - 1][choice], sizeof config->block);
    if (rank > 1 && generator->domain[0].low == 1) config->block[0] = 1; // a single column of threads
    for (int axis = 0; axis < 3; axis++) {
        int64_t threads = axis >= rank ? 1 : mapping == MAPPING_FLAT ? volume : generator->domain[axis].low;
        config->grid[axis] = (threads + config->block[axis] - 1) / config->block[axis];
    }
    if (mapping == MAPPING_STRIDED) config->grid[0] = between(generator, 1, config->grid[0]);
    if (chance(generator, 5)) config->grid[0]++;
}

static Index global_index(Generator *generator, int axis) {
    const char *format = word_of(generator, KERNEL("globalIdx.%1$c") REFERENCE("global_index(%1$c)"),
                                 "blockIdx.%1$c * blockDim.%1$c + threadIdx.%1$c",
                                 "threadIdx.%1$c + blockDim.%1$c * (long)blockIdx.%1$c");
    if (generator->is_cuda && *format == *KERNEL_MARK)
        format = "blockDim.%1$c * blockIdx.%1$c + threadIdx.%1$c";
    const kcc_config *config = &generator->program->config;
    return (Index){spell(generator, format, "xyz"[axis]), INDEX_LONG, 0,
                   config->grid[axis] * config->block[axis] - 1, false};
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
    array->is_const = !element_half(array->element) && chance(generator, 25);
    const char *sample = array->element->sample;
    say(generator, "%s%s %s[%s] = {%s, %s};", array->is_const ? "static const " : "", array->element->name,
        array->name, length.text, sample, sample);
}

// A float, a struct, a union or a vector, which is passed by value or is a local variable.
static void value_declare(Generator *generator) {
    const Element *element = chance(generator, 55)
                                 ? element_between(generator, ELEMENT_CELL, ELEMENT_HALF2)
                                 : &elements[chance(generator, 75) ? ELEMENT_FLOAT : ELEMENT_DOUBLE];
    Tensor *value = tensor_new(generator, ROLE_PRIVATE, element, 0, NULL);
    if (element->scalar || chance(generator, 70))
        value->home = HOME_PARAMETER;
    else
        say(generator, "%s %s = %s;", element->name, value->name, element->sample);
    if (chance(generator, 50))
        accumulate(generator, NULL, place_read(generator, place_at(generator, value, NULL)));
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
    Scope outer =
        braces_open(generator, spell(generator, "if ((long)%s <= %s%s)", masked->text, bound, also));
    loop_make(generator);
    braces_close(generator, outer, chance(generator, 50) ? " else u = 7;" : "");
}

static void work_make(Generator *generator, bool by_return) {
    Scope outer = domain_enter(generator, by_return);
    generator->scope.may_sync = false;
    generator->scope.may_finish = true;
    if (chance(generator, 10)) mask_make(generator);
    if (generator->approximations) approximations_call(generator);
    if (chance(generator, generator->is_plain ? 30 : 5) && row_walk(generator)) generator->statements_left--;
    if (generator->is_plain && !generator->has_barriers && generator->statements_left > 0) {
        generator->statements_left--;
        loop_make(generator);
    }
    if (generator->statements_left > 0) statements_make(generator, generator->statements_left);
    say(generator, "finish:");
    results_store(generator);
    braces_close(generator, outer, "");
}

static void body_make(Generator *generator, Mapping mapping) {
    coordinates_declare(generator, mapping);
    say(generator, "unsigned u = 1, m = 0; uint64_t w = 2; float f = 0;");
    if (chance(generator, 15)) array_declare(generator);
    while (generator->tensors.count < 6 && chance(generator, 25)) value_declare(generator);
    if (generator->has_barriers && !generator->is_large && chance(generator, 20)) {
        shared_exhaust(generator);
    } else if (generator->has_barriers) {
        generator->scope.may_sync = true;
        if (chance(generator, 8)) say(generator, "if (blockIdx.x == 1) return;");
        if (generator->is_plain || chance(generator, generator->has_warps ? 25 : 50))
            exchange_make(generator);
        if (!generator->is_plain) statements_make(generator, 2);
    }
    if (mapping != MAPPING_STRIDED) {
        work_make(generator, chance(generator, 50));
        return;
    }
    Scope outer = braces_open(generator, spell(generator, "for (; x < %s; x += gridDim.x * blockDim.x)",
                                               generator->domain[0].text));
    generator->scope.coordinates[0].high = generator->domain[0].low - 1;
    work_make(generator, false);
    braces_close(generator, outer, "");
}

static void traits_choose(Generator *generator) {
    Program *program = generator->program;
    generator->rank = (int)number_of(generator, 1, 1, 1, 1, 2, 2, 2, 2, 3);
    generator->usual_type =
        (IndexType)number_of(generator, INDEX_INT, INDEX_INT, INDEX_UNSIGNED, INDEX_LONG, INDEX_LONG);
    generator->is_cuda = chance(generator, 18);
    generator->pointer_percent =
        generator->is_cuda ? 100 : (int)number_of(generator, 0, 0, 0, 0, 30, 30, 100);
    program->may_fault = generator->pointer_percent < 100 && chance(generator, 40);
    generator->risk_percent = program->may_fault ? 80 : 0;
    generator->risks_left = program->may_fault ? (int)number_of(generator, 1, 1, 3) : 0;
    generator->loves_loops = chance(generator, program->may_fault ? 60 : 20);
    generator->loves_reals = chance(generator, program->may_fault ? 10 : 30);
    generator->is_large = chance(generator, 12);
    generator->is_plain = chance(generator, generator->is_large ? 50 : 30);
    if (generator->is_plain && chance(generator, 50)) generator->usual_type = INDEX_LONG;
    generator->has_warps = !generator->is_plain && chance(generator, 17);
    generator->has_barriers = chance(generator, generator->is_large   ? 65
                                                : generator->is_plain ? 15
                                                                      : 25) ||
                              generator->has_warps;
    generator->scope.may_return = !generator->has_barriers;
    program->cooperates = generator->has_barriers;
    generator->has_atomics = !generator->is_plain && chance(generator, 25);
    generator->has_helpers = chance(generator, 25);
    generator->has_variables = chance(generator, 20);
    generator->statements_left =
        (int)number_of(generator, 1, 2, 2, 2, 3, 3, 4, 6) + generator->has_helpers + generator->has_warps;
    if (generator->is_plain) generator->statements_left = (int)between(generator, 1, 2);
    // What follows a fault would start from unspecified memory.
    generator->launch_count = program->may_fault ? 1 : (uint32_t)number_of(generator, 1, 1, 1, 1, 2, 3);
    program->is_tuned = generator->launch_count > 1 && chance(generator, 20);
}

Program program_generate(Arena *arena, uint64_t seed, size_t shared_limit) {
    Program program = {.seed = seed};
    Text empty = {.arena = arena};
    Generator *generator = &(Generator){.arena = arena,
                                        .random = {seed},
                                        .program = &program,
                                        .shared_limit = shared_limit,
                                        .scope = {.depth = 1, .trips = 1},
                                        .helpers = empty,
                                        .declarations = empty,
                                        .body = empty,
                                        .statics = empty};
    traits_choose(generator);
    Mapping mapping = generator->rank > 1 && chance(generator, 20) ? MAPPING_FLAT
                      : chance(generator, 8)                       ? MAPPING_STRIDED
                                                                   : MAPPING_DIRECT;
    launch_choose(generator, mapping, domain_choose(generator));
    outputs_make(generator);
    body_make(generator, mapping);
    source_assemble(generator);
    launches_make(generator);
    return program;
}
