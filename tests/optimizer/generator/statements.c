// Statements, and the choice among them. All that a kernel reads ends up in `u`, `w` or `f`, or in memory.
#include "tests/optimizer/generator/generator.h"

enum { DEEPEST = 5 };

static void line_write(Generator *generator, int depth, const char *text) {
    text_format(&generator->body, "%*s%s\n", 4 * depth, "", text);
}

// The reference settles the line before, and notes that this one is reached.
void say(Generator *generator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(generator->arena, format, arguments);
    va_end(arguments);
    line_write(generator, generator->scope.depth, spell(generator, REFERENCE("settle(); ") "%s", text));
}

void say_guarded(Generator *generator, const char *guard, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(generator->arena, format, arguments);
    va_end(arguments);
    if (!guard) {
        say(generator, "%s", text);
        return;
    }
    say(generator, "if (%s)", guard);
    line_write(generator, generator->scope.depth + 1,
               spell(generator, REFERENCE("{ settle(); ") "%s" REFERENCE(" }"), text));
}

const char *name_make(Generator *generator, const char *stem) {
    return spell(generator, "%s%d", stem, generator->names++);
}

Scope braces_open(Generator *generator, const char *heading) {
    Scope outer = generator->scope;
    say(generator, "%s%s{", heading, *heading ? " " : "");
    generator->scope.depth++;
    return outer;
}

void braces_close(Generator *generator, Scope outer, const char *ending) {
    generator->scope = outer;
    generator->variables.count = outer.variable_count;
    say(generator, "}%s", ending);
}

void variable_add(Generator *generator, Index variable) {
    vec_push(generator->arena, &generator->variables, variable);
    generator->scope.variable_count++;
}

void accumulate(Generator *generator, const char *guard, const char *value) {
    switch (between(generator, 0, 6)) {
    case 0 ... 1: say_guarded(generator, guard, "f += %s;", value); break;
    case 2:
        say_guarded(generator, guard,
                    "f = " KERNEL("f * 0.7f + ") REFERENCE("fmaf(f, 0.7f, ") "(float)%s" REFERENCE(")") ";",
                    value);
        break;
    case 3: say_guarded(generator, guard, "u = u * 31 + %s;", integer_cast(generator, "int", value)); break;
    case 4: say_guarded(generator, guard, "u += %s;", integer_cast(generator, "int", value)); break;
    case 5: say_guarded(generator, guard, "u += bitsf(%s);", value); break;
    default: say_guarded(generator, guard, "w = w * 3 ^ %s;", integer_cast(generator, "long", value));
    }
}

// Reads neighbours, which merge and share their loads.
static void window_make(Generator *generator) {
    Index indices[VIEW_MAX_RANK] = {index_constant(generator, 0)};
    const Tensor *tensor = source_choose(generator, indices);
    if (tensor->view.rank == 2 && generator->scope.trips == 1 && !generator->is_large &&
        chance(generator, 15)) {
        neighbours_sum(generator, tensor, indices);
        return;
    }
    Index *moved = &indices[tensor->view.rank > 1 && chance(generator, 75) ? tensor->view.rank - 1 : 0],
          centre = *moved;
    for (int64_t distance = between(generator, -2, 0), left = between(generator, 1, 3); left--; distance++) {
        *moved = index_shift(generator, centre, distance);
        Place place = place_at(generator, tensor, indices);
        accumulate(generator, place.guard, place_read(generator, (Place){place.text, NULL, place.element}));
    }
}

// Reads a cell on both sides of a write, which may reach it under another name.
static void echo_make(Generator *generator) {
    const char *read = place_read(generator, cell_choose(generator, false));
    accumulate(generator, NULL, read);
    place_update(generator, cell_choose(generator, true), "(u + 7)");
    accumulate(generator, NULL, read);
}

static void branch_make(Generator *generator) {
    Index index = index_variable(generator);
    bool is_switch = chance(generator, 10), is_uniform = index.is_uniform && chance(generator, 70);
    const char *test =
        is_uniform ? spell(generator, "%s != %ld", index.text, index.high) : condition_make(generator, 2);
    Scope outer = braces_open(generator, is_switch ? spell(generator, "switch (%s & 3)", index.text)
                                                   : spell(generator, "if (%s)", test));
    bool may_sync = outer.may_sync && is_uniform;
    for (int arm = 0, arms = is_switch ? 2 : 1 + chance(generator, 35); arm < arms; arm++) {
        if (is_switch) {
            say(generator, "%s:;", arm ? word_of(generator, "case 2", "break; default") : "case 1");
        } else if (arm) {
            generator->scope.depth--;
            braces_open(generator, "} else");
        }
        generator->variables.count = generator->scope.variable_count = outer.variable_count;
        generator->scope.may_sync = may_sync;
        statements_make(generator, (int)between(generator, 1, 2));
    }
    braces_close(generator, outer, "");
}

static bool exit_make(Generator *generator) {
    const Scope *scope = &generator->scope;
    const char *exit = scope->may_continue && chance(generator, 45) ? "continue"
                       : scope->may_break && chance(generator, 80)  ? "break"
                       : scope->may_finish && chance(generator, 40) ? "goto finish"
                       : scope->may_return                          ? "return"
                                                                    : NULL;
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
    braces_close(generator, outer, "");
}

// Returns false if what it chose does not suit the place.
static bool statement_try(Generator *generator) {
    const Scope *scope = &generator->scope;
    bool may_nest = scope->depth < DEEPEST && generator->statements_left > 0;
    int64_t choice = between(generator, 0, 99);
    Place place;
    if (generator->has_helpers && may_nest && chance(generator, 30))
        helper_make(generator);
    else if (generator->has_helpers && scope->trips < 40 && generator->tensors.count < 12 &&
             chance(generator, 20))
        span_make(generator);
    else if (scope->may_sync && generator->has_warps && chance(generator, 55))
        warp_make(generator);
    else if (generator->approximations && chance(generator, 10))
        approximations_call(generator);
    else if (generator->loves_reals && chance(generator, 45))
        (chance(generator, 25) ? zeros_make : arithmetic_make)(generator);
    else if (generator->has_atomics && generator->tensors.count < 12 && chance(generator, 25))
        contention_make(generator);
    else if (scope->owns && chance(generator, generator->tensors.items[0]->has_twin ? 35 : 2))
        echo_make(generator);
    else if (scope->may_sync && may_nest && chance(generator, 30))
        (scope->owns || chance(generator, 70) ? exchange_make : section_make)(generator);
    else if (choice < 28 ? may_nest : generator->scope.trips == 1 && generator->loves_loops && may_nest)
        loop_make(generator);
    else if (choice >= 28 && choice < 40 && may_nest)
        branch_make(generator);
    else if (choice >= 40 && choice < 44)
        product_accumulate(generator);
    else if (choice >= 44 && choice < 55)
        accumulate(generator, NULL, value_make(generator));
    else if (choice >= 55 && choice < 68)
        window_make(generator);
    else if (choice >= 68 && choice < 86 && (place = place_to_write(generator)).text)
        store_make(generator, place);
    else if (choice >= 86 && choice < 90)
        return exit_make(generator);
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
        if (((*tensor)->role == ROLE_OWNED || *tensor == generator->approximations) && !(*tensor)->is_exact)
            return false;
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
        braces_open(generator, inside.length && !by_return ? spell(generator, "if (%s)", inside.data) : "");
    for (int axis = 0; axis < generator->rank; axis++) generator->scope.coordinates[axis] = coordinates[axis];
    generator->scope.owns = true;
    generator->scope.may_sync &= !inside.length;
    return outer;
}
