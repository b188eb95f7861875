// Loops, with counters of every shape.
#include "tests/optimizer/generator/generator.h"

enum { MOST_TRIPS = 300 };

// The counter stays within `first..end - 1`.
typedef struct Course {
    const char *name;
    Index first, end;
    bool rereads; // each test loads the end
    Index counter;
    const char *start, *test, *step;
} Course;

static Index bound_load(Generator *generator, Index limit) {
    Index data = index_from_data(generator, place_read(generator, place_to_read(generator)));
    data = index_remainder(generator, data, limit);
    data.text = spell(generator, TOPIC("loaded_bound") "%s", data.text);
    return index_declare(generator, name_make(generator, "b"), data);
}

static Index bound_negate(Generator *generator, Index bound) {
    const char *text = spell(generator, TOPIC("negated_bound") "(-%s%s)",
                             bound.type == INDEX_UNSIGNED ? "(int)" : "", bound.text);
    return (Index){text, bound.type == INDEX_LONG ? INDEX_LONG : INDEX_INT, -bound.high, -bound.low,
                   bound.is_uniform};
}

// Both ends follow from one number, of either sign, which a compiler may then try to cancel.
static void ends_mirror(Generator *generator, Course *course, int64_t trips) {
    int64_t reach = (trips + 3) / 4;
    Index r = bound_load(generator, index_constant(generator, reach + 1));
    if (chance(generator, 50))
        r = index_declare(generator, name_make(generator, "b"), index_shift(generator, r, -reach / 2 - 1));
    Index size = {spell(generator, "abs((int)%s)", r.text), INDEX_INT, 0, reach + 1, false},
          negated = bound_negate(generator, r);
    Index ends[] = {negated, r, r, negated, size, r, bound_negate(generator, size), size};
    const Index *pair = &ends[2 * number_of(generator, 0, 0, 1, 2, 3)];
    course->first = pair[0];
    course->end = index_shift(generator, pair[1], number_of(generator, 1, 1, 1, 2, 0));
}

static void end_reread(Generator *generator, Course *course, Index limit) {
    Index row = index_variable(generator);
    const Tensor *ends = input_make(generator, word_element, 1, &row);
    if (!ends) return;
    const char *end = place_read(generator, place_at(generator, ends, &row));
    course->end = (Index){spell(generator, TOPIC("loaded_bound") "(int)(%s %% %s)", end, limit.text),
                          INDEX_INT, 0, limit.low - 1, false};
    course->rereads = true;
}

static void bounds_choose(Generator *generator, Course *course) {
    int64_t room = (generator->is_large ? MOST_TRIPS / 8 : MOST_TRIPS) / generator->scope.trips;
    int64_t trips =
        number_of(generator, 1, 2, 3, 3, 4, 5, 8, 9, 16, 17, 20, 32, 37, 67, 67, 72, 72, 130, 130);
    if (trips > room) trips = between(generator, 1, room > 4 ? 4 : room);
    Index length = size_make(generator, trips), moving = index_make(generator, 1);
    course->first = index_constant(generator, chance(generator, 80) ? 0 : between(generator, 1, 3));
    course->end = length;
    switch (between(generator, 0, generator->is_plain ? 40 : 18)) {
    case 5: course->end = bound_load(generator, length); break;
    case 8 ... 9: end_reread(generator, course, length); break;
    case 10 ... 11: ends_mirror(generator, course, trips); break;
    case 6: // a row of a sparse matrix
        course->first = bound_load(generator, size_make(generator, 200));
        course->end = index_add(generator, course->first, bound_load(generator, length));
        break;
    case 7: // up to zero
        course->first =
            bound_negate(generator, chance(generator, 60) ? bound_load(generator, length) : length);
        course->end = index_constant(generator, between(generator, 0, 1));
        break;
    case 0 ... 1: // a window around zero
        length = size_make(generator, (trips + 3) / 4);
        if (chance(generator, 40)) length = bound_load(generator, index_shift(generator, length, 1));
        course->first = bound_negate(generator, length);
        course->end = index_shift(generator, length, 1);
        break;
    case 2: // or beside the thread
        course->first = moving;
        course->end = index_add(generator, moving, length);
        break;
    case 3:
        if (moving.low >= 0) course->end = index_remainder(generator, moving, length);
        break;
    case 4:
        if (moving.low >= 0) course->first = index_remainder(generator, moving, length);
        break;
    }
    generator->scope.trips *= trips;
}

static void rise_spell(Generator *generator, Course *course, const char *end, const char *step) {
    const char *name = course->name;
    bool meets = *step == '1' && !step[1] && course->first.high <= course->end.low;
    course->start = course->first.text;
    course->test = spell(generator,
                         meets && chance(generator, 15) ? "%s != %s"
                                                        : word_of(generator, "%s < %s", "%s < %s", "%s < %s",
                                                                  "%2$s > %1$s", "%s + 1 <= %s"),
                         name, end);
    if (course->end.low > 0 && chance(generator, 12))
        course->test = spell(generator, "%s <= %s - 1", name, end);
    course->step = spell(generator, "%s += %s", name, step);
}

static void fall_spell(Generator *generator, Course *course, const char *first, const char *end,
                       const char *step) {
    const char *name = course->name;
    course->start = spell(generator, "%s - 1", end);
    course->test = spell(generator, word_of(generator, "%s >= %s", "%s > %s - 1"), name, first);
    course->step = spell(generator, "%s -= %s", name, step);
}

static void counter_spell(Generator *generator, Course *course) {
    const char *name = course->name, *type = index_type_names[course->counter.type];
    // An unsigned bound would turn a negative counter into a large one.
    bool casts = course->first.low < 0 || course->end.low < 0;
    const char *first = spell(generator, "(%s)%s", type, course->first.text);
    const char *signed_end = spell(generator, "(%s)%s", type, course->end.text);
    const char *end = casts ? signed_end : course->end.text;
    const char *step = chance(generator, generator->is_plain ? 90 : 70)
                           ? "1"
                           : size_make(generator, number_of(generator, 2, 3, 4, 16)).text;
    int64_t shape = between(generator, 0, generator->is_plain ? 40 : 19);
    if (shape < 3 && course->counter.type != INDEX_UNSIGNED) {
        fall_spell(generator, course, first, signed_end, spell(generator, "(int)%s", step));
    } else if (shape == 3 && course->first.low == 0 && course->first.high == 0 && course->end.low >= 0) {
        course->start = end;
        course->test = spell(generator, word_of(generator, "%s-- > 0", "%s--"), name);
        course->step = "";
    } else if (shape == 4 && !casts) {
        course->start = spell(generator, "%s / 2", end);
        course->test = spell(generator, "%s > %s", name, first);
        course->step = spell(generator, word_of(generator, "%s /= 2", "%s >>= 1"), name);
    } else if (shape == 5 && !casts) {
        rise_spell(generator, course, end, "2");
        course->step = spell(generator, "%s = 2 * %s + 1", name, name);
    } else {
        rise_spell(generator, course, end, casts && *step != '1' ? spell(generator, "(int)%s", step) : step);
    }
}

// A second value that the loop carries: a counter, or a pointer that walks along an input. Returns its step.
static const char *follower_declare(Generator *generator, int64_t trips, const char **use) {
    Index start = index_variable(generator), step = index_constant(generator, between(generator, 1, 4));
    start = index_declare(generator, name_make(generator, "q"), start);
    start.high += (trips + 1) * step.low;
    start.is_uniform = false;
    if (start.low < 0 || chance(generator, 50)) {
        variable_add(generator, start);
        return spell(generator, "%s += %s", start.text, step.text);
    }
    Index extent = size_make(generator, start.high + 1);
    Tensor *input = tensor_new(generator, ROLE_INPUT, word_element, 1, &extent);
    input->is_const = input->is_pointer = true;
    input->is_exact = false;
    tensor_allocate(generator, input);
    const char *walker = name_make(generator, "p");
    say(generator, "const unsigned *%s = %s + %s;", walker, input->name, start.text);
    *use = spell(generator, "*%s", walker);
    return spell(generator, "%s += %s", walker, step.text);
}

// Reads through a table of indices, whose odd entries would leave all memory. So after a failed check on the
// table, an unchecked pointer must not be followed.
static const char *link_follow(Generator *generator, Index index) {
    Index link = index_multiply(generator, index, index_constant(generator, 2));
    Index count = size_make(generator, link.high + (link.high && risk_take(generator, 1) ? 0 : 2));
    bool is_checked = !generator->is_cuda && chance(generator, 60);
    Index limit = size_make(generator, LINK_LIMIT - (is_checked && risk_take(generator, 1) ? 2 : 0));
    Tensor *links = tensor_new(generator, ROLE_HIDDEN, &elements[ELEMENT_INT], 1, &count),
           *targets = tensor_new(generator, ROLE_HIDDEN, &elements[ELEMENT_FLOAT], 1, &limit);
    links->is_const = targets->is_const = true;
    links->is_pointer = generator->is_cuda;
    targets->is_pointer = !is_checked;
    tensor_allocate_apart(generator, links, CONTENT_LINKS);
    tensor_allocate(generator, targets);
    return element_spell(generator, targets, &(Index){.text = element_spell(generator, links, &link)});
}

// Sums along a row or a column, which may end before the loop does, in a variable or in memory.
static void sweep_make(Generator *generator, Index counter) {
    Index indices[2] = {index_shift(generator, counter, number_of(generator, 0, 0, 0, -1, 2)),
                        generator->scope.coordinates[between(generator, 0, generator->rank - 1)]};
    if (chance(generator, 50)) {
        indices[0] = indices[1];
        indices[1] = counter;
    }

    const Tensor *input = input_make(generator, element_choose(generator), 2, indices);
    if (!input) return;
    const char *value = place_read(generator, place_at(generator, input, indices));
    if (generator->scope.owns && chance(generator, 15)) { // a scatter
        place_assign(generator, cell_at(generator, true, index_from_data(generator, value)), "+", "1");
        return;
    }
    if (generator->tensors.count < 12 && chance(generator, 25)) {
        value = link_follow(generator, counter.low >= 0 && chance(generator, 50)
                                           ? counter
                                           : index_from_data(generator, value));
    } else if (chance(generator, 45)) { // a gather
        indices[0] = index_from_data(generator, value);
        value = place_read(
            generator,
            place_at(generator, input_make(generator, element_choose(generator), 1, indices), indices));
    }
    Place sum = chance(generator, 40) ? place_to_write(generator) : (Place){0};
    if (sum.text)
        place_update(generator, sum, value);
    else
        accumulate(generator, NULL, value);
}

static void body_make(Generator *generator, const Course *course, const char *use) {
    Scope *scope = &generator->scope;
    scope->may_sync &= course->counter.is_uniform;
    scope->may_break = !scope->may_sync;
    scope->may_continue &= !scope->may_sync;
    variable_add(generator, course->counter);
    if (use) accumulate(generator, NULL, use);
    bool sweeps = generator->is_plain || chance(generator, generator->loves_loops ? 70 : 30);
    if (sweeps) sweep_make(generator, course->counter);
    if (sweeps && generator->risks_left > 1) sweep_make(generator, course->counter);
    if (!sweeps || chance(generator, generator->is_plain ? 10 : 40))
        statements_make(generator, (int)number_of(generator, 1, 1, 2, 3));
}

// The test comes first, last, or inside, where some threads may skip it.
static void statement_write(Generator *generator, const Course *course, const char *start, const char *step,
                            const char *use) {
    int64_t form = *step ? between(generator, 0, 15) : 15;
    bool tests_last = form == 0, tests_inside = form == 1;
    generator->scope.may_continue = !tests_last;
    if (tests_last) say(generator, "%s;", start);
    const char *hint = chance(generator, 90) ? ""
                                             : spell(generator,
                                                     generator->is_cuda ? KERNEL("_Pragma(\"unroll %ld\") ")
                                                                        : KERNEL("[unroll(%ld)] "),
                                                     number_of(generator, 1, 3));
    Scope around = braces_open(generator, tests_last ? spell(generator, "if (%s) do", course->test)
                                                     : spell(generator, "%sfor (%s; %s; %s)", hint, start,
                                                             tests_inside ? "" : course->test, step));
    if (tests_inside && !around.may_sync && chance(generator, 50))
        say(generator, "if (%s && (%s)) continue;", course->test, condition_make(generator, 0));
    if (tests_inside) say(generator, "if (!(%s)) break;", course->test);
    body_make(generator, course, use);
    braces_close(generator, around,
                 tests_last ? spell(generator, " while (%s, %s);", step, course->test) : "");
}

// Bounds are kept in variables unless they are cheap, since data that they were made from may change.
static Index bound_keep(Generator *generator, Index bound) {
    return bound.is_uniform ? bound : index_declare(generator, name_make(generator, "b"), bound);
}

static Index offset_loop(Generator *generator, Index radius) {
    const char *name = name_make(generator, "k");
    braces_open(generator, spell(generator,
                                 word_of(generator, "for (%1$s %2$s = %3$s; %2$s < %4$s + 1; %2$s++)",
                                         "for (%1$s %2$s = %3$s; %2$s <= %4$s; %2$s++)",
                                         "for (%1$s %2$s = %4$s; %2$s >= %3$s; %2$s--)"),
                                 index_type_names[radius.type], name, bound_negate(generator, radius).text,
                                 radius.text));
    return (Index){name, radius.type, -radius.high, radius.high, false};
}

// The guard is on each index, or on the whole window and so the same in every iteration.
void neighbours_sum(Generator *generator, const Tensor *plane, const Index centre[2]) {
    Scope outer = braces_open(generator, "");
    Index radius = bound_load(generator, index_constant(generator, number_of(generator, 3, 4, 6)));
    Index indices[2];
    const char *guard = "true";
    radius.text = spell(generator, "(%s)%s", radius.type == INDEX_LONG ? "long" : "int", radius.text);
    if (radius.type == INDEX_UNSIGNED) radius.type = INDEX_INT;
    for (int i = 0; i < 2; i++) {
        indices[i] = index_declare(generator, name_make(generator, "i"), centre[i]);
        guard = spell(generator, "%1$s && (int)%2$s - %3$s >= 0 && (int)%2$s + %3$s < (int)%4$s", guard,
                      indices[i].text, radius.text, plane->extents[i].text);
    }
    Scope rows = generator->scope;
    indices[0] = index_add(generator, indices[0], offset_loop(generator, radius));
    Scope columns = generator->scope;
    indices[1] = index_add(generator, indices[1], offset_loop(generator, radius));
    bool guards_whole = chance(generator, 60);
    for (int i = 0; i < 2 && guards_whole; i++) {
        indices[i].low = 0;
        indices[i].high = plane->extents[i].low - 1;
    }
    Place place = place_at(generator, plane, indices);
    accumulate(generator, guards_whole ? guard : place.guard,
               place_read(generator, (Place){place.text, NULL, place.element}));
    braces_close(generator, columns, "");
    braces_close(generator, rows, "");
    braces_close(generator, outer, "");
}

static bool coordinates_are_inside(const Generator *generator) {
    for (int axis = 0; axis < generator->rank; axis++)
        if (generator->scope.coordinates[axis].high >= generator->domain[axis].low) return false;
    return generator->scope.owns;
}

// It sums a row, searches it or copies it. The rows mostly have odd lengths, so they start at every
// alignment.
bool row_walk(Generator *generator) {
    if (!coordinates_are_inside(generator) || generator->scope.trips > 1 || generator->is_large ||
        generator->tensors.count > 9)
        return false;
    Index length = size_make(generator, generator->rank > 1 ? number_of(generator, 13, 22, 67)
                                                            : number_of(generator, 13, 22, 67, 70, 101, 131));
    Index counter = {name_make(generator, "k"), index_type_choose(generator), number_of(generator, 0, 0, 1),
                     length.low - 1, true};
    Index indices[] = {generator->scope.coordinates[0], counter};
    const Tensor *input =
        input_make(generator, element_between(generator, ELEMENT_UNSIGNED, ELEMENT_BFLOAT), 2, indices);
    if (!input) return false;
    Scope outer =
        braces_open(generator, spell(generator, "for (%1$s %2$s = %3$ld; %2$s < %4$s; %2$s++)",
                                     index_type_names[counter.type], counter.text, counter.low, length.text));
    generator->scope.trips = length.low;
    const char *value = place_read(generator, place_at(generator, input, indices));
    bool searches = chance(generator, 30);
    if (searches)
        say(generator, "if ((u + bitsf(%s)) %% %ld == 3) break;", value, number_of(generator, 7, 61));
    if (chance(generator, searches ? 70 : 35)) {
        accumulate(generator, NULL, searches ? counter.text : value);
    } else {
        const Tensor *rows =
            rows_make(generator, element_between(generator, ELEMENT_UNSIGNED, ELEMENT_BYTE), length);
        place_update(generator, place_owned(generator, rows, counter), value);
    }
    braces_close(generator, outer, "");
    return true;
}

void loop_make(Generator *generator) {
    Scope outer = braces_open(generator, "");
    Course course = {.name = name_make(generator, "k")};
    bounds_choose(generator, &course);
    int64_t trips = generator->scope.trips / outer.trips + 3;
    course.first = bound_keep(generator, course.first);
    if (!course.rereads) course.end = bound_keep(generator, course.end);
    IndexType type = index_type_choose(generator);
    if (type == INDEX_UNSIGNED && (course.first.low < 0 || course.end.low < 0)) type = INDEX_INT;
    int64_t low = course.first.low, high = course.end.high > low ? course.end.high - 1 : low;
    course.counter = (Index){course.name, type, low, high, course.first.is_uniform && course.end.is_uniform};
    counter_spell(generator, &course);
    const char *use = NULL, *step = course.step, *type_name = index_type_names[type];
    if (type == INDEX_INT && high < 1000 && low > -1000 && chance(generator, 8)) type_name = "short";
    if (*step && generator->tensors.count < 12 && chance(generator, 15))
        step = spell(generator, "%s, %s", step, follower_declare(generator, trips, &use));
    const char *start = spell(generator, "%s %s = %s", type_name, course.name, course.start);
    statement_write(generator, &course, start, step, use);
    braces_close(generator, outer, "");
}
