// Statements other than loops and barriers. All that a kernel reads ends up in `u`, `w` or `f`, or in memory.
#include "tests/optimizer/generator/generator.h"

enum { DEEPEST = 5 };

void say(Generator *generator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format(&generator->body, "%*s", 4 * generator->scope.depth, "");
    text_vformat(&generator->body, format, arguments);
    text_add(&generator->body, "\n");
    va_end(arguments);
}

const char *name_make(Generator *generator, const char *stem) {
    return spell(generator, "%s%d", stem, generator->names++);
}

Scope scope_open(Generator *generator, const char *heading) {
    Scope outer = generator->scope;
    say(generator, "%s%s{", heading, *heading ? " " : "");
    generator->scope.depth++;
    return outer;
}

void scope_close(Generator *generator, Scope outer, const char *ending) {
    generator->scope = outer;
    generator->variables.count = outer.variable_count;
    say(generator, "}%s", ending);
}

void variable_add(Generator *generator, Index variable) {
    vec_push(generator->arena, &generator->variables, variable);
    generator->scope.variable_count++;
}

static const char *guard_spell(Generator *generator, const char *guard) {
    return guard ? spell(generator, "if (%s) ", guard) : "";
}

void accumulate(Generator *generator, const char *guard, const char *value) {
    const char *format = word_of(generator, "f += %s", "f += %s", "f = f * 0.5f + (%s)",
                                 "u = u * 31 + (int)(%s)", "u += (int)(%s)", "w = w * 3 ^ (long)(%s)");
    say(generator, "%s%s;", guard_spell(generator, guard), spell(generator, format, value));
}

// Reads neighbours, which merge and share their loads.
static void window_make(Generator *generator) {
    Index indices[VIEW_MAX_RANK];
    const Tensor *tensor = source_choose(generator, indices);
    Index *moved = &indices[chance(generator, 75) ? tensor->view.rank - 1 : 0], centre = *moved;
    for (int64_t distance = between(generator, -2, 0), left = between(generator, 1, 3); left--; distance++) {
        *moved = index_shift(generator, centre, distance);
        Place place = place_field(generator, place_at(generator, tensor, indices));
        accumulate(generator, place.guard, place.text);
    }
}

// An integer is updated in unsigned arithmetic.
void place_update(Generator *generator, Place place, const char *value) {
    bool is_real = place.element->float_size && place.element->scalar;
    say(generator, "%s%s %s= %s(%s);", guard_spell(generator, place.guard),
        place_field(generator, place).text, word_of(generator, "", "+", "+", "-"),
        is_real ? "" : "(uint64_t)(long)", value);
}

static void store_make(Generator *generator, Place place) {
    const char *guard = guard_spell(generator, place.guard), *field = place_field(generator, place).text;
    Index index = index_variable(generator);
    const Tensor *records = !place.element->scalar && chance(generator, 70)
                                ? input_make(generator, place.element, 1, &index)
                                : NULL;
    Place other = records ? place_at(generator, records, &index) : (Place){0};
    if (records)
        say(generator, "%s%s%s = %s;", guard, guard_spell(generator, other.guard), place.text, other.text);
    else if (place.element == word_element && generator->has_atomics && chance(generator, 30))
        say(generator, "%su += atomic_add(&%s, u);", guard, field);
    else if (chance(generator, 10))
        say(generator, "%s{ if (%s) %s = u; else %s = f; }", guard, condition_make(generator, 0), field,
            field);
    else if (place.element == word_element && chance(generator, 6) && !generator->may_fault)
        say(generator, "%sstir(&%s, u);", guard, field);
    else
        place_update(generator, place, value_make(generator));
}

// Reads a cell on both sides of a write, which may reach it under another name.
static void echo_make(Generator *generator) {
    const char *read = place_read(generator, cell_choose(generator, false));
    accumulate(generator, NULL, read);
    place_update(generator, cell_choose(generator, true), "u + 7");
    accumulate(generator, NULL, read);
}

// Each tensor of bins has one operation, and that commutes.
static void atomic_make(Generator *generator) {
    Index count = size_make(generator, number_of(generator, 1, 7, 16));
    Tensor *bins = tensor_new(generator, ROLE_HIDDEN, word_element, 1, &count);
    tensor_allocate(generator, bins);
    Place bin = place_at(generator, bins, (Index[]){index_make(generator, 1)});
    say(generator, "%satomic_%s(&%s, (unsigned)%s);", guard_spell(generator, bin.guard),
        word_of(generator, "add", "add", "xor", "max"), bin.text, integer_make(generator, 1));
}

static void branch_make(Generator *generator) {
    Index index = index_variable(generator);
    bool is_switch = chance(generator, 10), is_uniform = index.is_uniform && chance(generator, 70);
    const char *test =
        is_uniform ? spell(generator, "%s != %ld", index.text, index.high) : condition_make(generator, 2);
    Scope outer = scope_open(generator, is_switch ? spell(generator, "switch (%s & 3)", index.text)
                                                  : spell(generator, "if (%s)", test));
    bool may_sync = outer.may_sync && is_uniform;
    for (int arm = 0, arms = is_switch ? 2 : 1 + chance(generator, 35); arm < arms; arm++) {
        if (is_switch) {
            say(generator, "%s:;", arm ? word_of(generator, "case 2", "break; default") : "case 1");
        } else if (arm) {
            scope_close(generator, outer, "");
            scope_open(generator, "else");
        }
        generator->variables.count = generator->scope.variable_count = outer.variable_count;
        generator->scope.may_sync = may_sync;
        statements_make(generator, (int)between(generator, 1, 2));
    }
    scope_close(generator, outer, "");
}

static bool exit_make(Generator *generator) {
    const Scope *scope = &generator->scope;
    const char *exit = scope->may_continue && chance(generator, 45) ? "continue"
                       : scope->may_break && chance(generator, 80)  ? "break"
                       : scope->may_finish && chance(generator, 40) ? "goto finish"
                       : generator->has_barriers                    ? NULL
                                                                    : "return";
    if (exit) say(generator, "if (%s) %s;", condition_make(generator, 1), exit);
    return exit;
}

static void variable_make(Generator *generator) {
    Index value = index_make(generator, 3);
    variable_add(generator, index_declare(generator, name_make(generator, "i"), value));
}

static void section_make(Generator *generator) {
    Scope outer = domain_enter(generator, false);
    statements_make(generator, 2);
    scope_close(generator, outer, "");
}

// Returns false if what it chose does not suit the place.
static bool statement_try(Generator *generator) {
    const Scope *scope = &generator->scope;
    bool may_nest = scope->depth < DEEPEST && generator->statements_left > 0;
    int64_t choice = between(generator, 0, 99);
    Place place;
    const int64_t *block = generator->program->block;
    if (scope->may_sync && block[0] * block[1] * block[2] % 32 == 0 && chance(generator, 4))
        say(generator, "u += warp_shuffle_xor(~0u, u, %ld);", between(generator, 1, 31));
    else if (scope->owns && chance(generator, generator->tensors.items[0]->has_twin ? 35 : 2))
        echo_make(generator);
    else if (scope->may_sync && may_nest && chance(generator, 30))
        (scope->owns || chance(generator, 70) ? exchange_make : section_make)(generator);
    else if (choice < 28 ? may_nest : generator->scope.trips == 1 && generator->loves_loops && may_nest)
        loop_make(generator);
    else if (choice >= 28 && choice < 40 && may_nest)
        branch_make(generator);
    else if (choice >= 40 && choice < 55)
        accumulate(generator, NULL, value_make(generator));
    else if (choice >= 55 && choice < 68)
        window_make(generator);
    else if (choice >= 68 && choice < 86 && (place = place_to_write(generator)).text)
        store_make(generator, place);
    else if (choice >= 86 && choice < 90)
        return exit_make(generator);
    else if (choice >= 90 && choice < 98 && generator->has_atomics && generator->tensors.count < 12)
        atomic_make(generator);
    else if (choice >= 98 && risk_take(generator, 1))
        say(generator, "assert(%s);", condition_make(generator, 1));
    else
        return false;
    return true;
}

void statements_make(Generator *generator, int count) {
    do {
        if (chance(generator, 10)) variable_make(generator);
        generator->statements_left--;
        while (!statement_try(generator)) continue;
    } while (--count > 0 && generator->statements_left > 0);
}

static bool outputs_are_exact(const Generator *generator) {
    vec_each (tensor, &generator->tensors)
        if ((*tensor)->role == ROLE_OWNED && !(*tensor)->is_exact) return false;
    return true;
}

// Where checks would catch it, the guard may be off by one.
Scope domain_enter(Generator *generator, bool by_return) {
    Text inside = {.arena = generator->arena}, outside = inside;
    Index coordinates[3] = {0};
    for (int axis = 0; axis < generator->rank; axis++) {
        Index *coordinate = &coordinates[axis], size = generator->domain[axis];
        *coordinate = generator->scope.coordinates[axis];
        if (coordinate->high < size.low && chance(generator, 50)) continue;
        if (outputs_are_exact(generator) && risk_take(generator, 4)) size = index_shift(generator, size, 1);
        coordinate->high = size.low - 1;
        text_format(&inside, "%s%s < %s", inside.length ? " && " : "", coordinate->text, size.text);
        text_format(&outside, "%s%s >= %s", outside.length ? " || " : "", coordinate->text, size.text);
    }
    if (by_return && outside.length) say(generator, "if (%s) return;", outside.data);
    Scope outer =
        scope_open(generator, inside.length && !by_return ? spell(generator, "if (%s)", inside.data) : "");
    for (int axis = 0; axis < generator->rank; axis++) generator->scope.coordinates[axis] = coordinates[axis];
    generator->scope.owns = true;
    generator->scope.may_sync &= !inside.length;
    return outer;
}

void results_store(Generator *generator) {
    const Tensor *output = generator->tensors.items[0];
    bool has_channels = output->view.rank > generator->rank;
    for (int channel = 0; channel <= has_channels; channel++) {
        Place place = place_owned(generator, output, index_constant(generator, channel));
        const char *value =
            place.element->float_size ? "f + (u ^ w ^ w >> 32) % 1021" : "u ^ w ^ w >> 32 ^ (int)(f * 16)";
        say(generator, "%s%s%s %s= %s;", guard_spell(generator, place.guard), place.text,
            place.element->fields[0], word_of(generator, "", "+"), value);
    }
}
