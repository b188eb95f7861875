// The data that a kernel computes, and the conditions that it tests.
#include "tests/optimizer/generator/generator.h"

const char *place_read(Generator *generator, Place place) {
    const char *half = element_half(place.element);
    place = place_field(generator, place);
    if (half)
        place.text = spell(generator, KERNEL("(float)") REFERENCE("to_float(%s, ") "%s" REFERENCE(")"), half,
                           place.text);
    return place.guard ? spell(generator, "(%s ? %s : 1)", place.guard, place.text) : place.text;
}

const char *integer_cast(Generator *generator, const char *type, const char *value) {
    return spell(generator, KERNEL("(%1$s)") REFERENCE("to_%1$s") "(%2$s" REFERENCE(", %3$d") ")", type,
                 value, generator->is_cuda);
}

// C leaves some results of these undefined, and kcc does not.
static const char *total_make(Generator *generator, const char *a, const char *b) {
    static const char *const forms[][2] = {
        {"/", "divide"}, {"%", "modulo"}, {"<<", "shift_left"}, {">>", "shift_right"}};
    const char *const *form = random_item(&generator->random, forms);
    return spell(generator, REFERENCE("%s") "(%s" KERNEL(" %s") REFERENCE(",") " %s)", form[1], a, form[0],
                 b);
}

// Many lie where a type's range ends, which is where an analysis of ranges goes wrong.
static const char *edge_make(Generator *generator) {
    return word_of(generator, "1u", "3u", "4u", "7u", "16u", "31u", "33u", "255u", "0x7ffffff0u",
                   "0x80000000u", "0xfffffff8u", "0x4000000u", "2654435761u", "0x100000000ul",
                   "0x7fffffffffffffe0ul");
}

// Its type is unsigned or unsigned long.
const char *integer_make(Generator *generator, int depth) {
    switch (between(generator, 0, depth > 0 ? 11 : 3)) {
    case 0: return word_of(generator, "u", "u", "w");
    case 1 ... 3:
        return spell(generator, "(%s)%s", word_of(generator, "unsigned", "uint64_t"),
                     index_make(generator, depth).text);
    case 4 ... 6:
        return spell(generator, "(unsigned)%s",
                     integer_cast(generator, word_of(generator, "int", "int", "int", "unsigned"),
                                  place_read(generator, place_to_read(generator))));
    case 7 ... 8:
        return spell(generator, "(%s %s %s)", integer_make(generator, depth - 1),
                     word_of(generator, "+", "-", "*", "*", "/", "%", "&", "|", "^"), edge_make(generator));
    case 9: {
        const char *a = integer_make(generator, depth - 1), *b = integer_make(generator, depth - 1);
        if (chance(generator, 45)) return total_make(generator, a, b);
        return spell(generator, "(%s %s %s)", a, word_of(generator, "+", "-", "*", "&", "^"), b);
    }
    case 10:
        return spell(
            generator, "(uint64_t)((%s)%s %s %ld)", word_of(generator, "int", "int8_t", "uint8_t", "long"),
            integer_make(generator, depth - 1), word_of(generator, "/", "%", ">>"), between(generator, 1, 8));
    default:
        return spell(generator, "(%s ? %s : %s)", condition_make(generator, 0),
                     integer_make(generator, depth - 1), edge_make(generator));
    }
}

// Its type is any number's, but for the 16-bit floats.
const char *value_make(Generator *generator) {
    if (chance(generator, 30)) return integer_make(generator, 2);
    if (chance(generator, generator->loves_reals ? 70 : 30))
        return real_make(generator, generator->loves_reals);
    return place_read(generator, place_to_read(generator));
}

// A bound near either end of the index's range makes a border, and one in the middle splits tiles.
static const char *comparison_make(Generator *generator) {
    const char *order = word_of(generator, "<", "<", "<=", ">", ">=", "==", "!=");
    Index index = index_make(generator, 2);
    int64_t inside = between(generator, 0, 3);
    switch (between(generator, 0, 9)) {
    case 0 ... 1: return spell(generator, "%s %s %ld", index.text, order, index.low + inside);
    case 2 ... 4:
        return spell(generator, "%s %s %s - %ld", index.text, order,
                     size_make(generator, index.high > 0 ? index.high + 1 : 1).text, inside);
    case 5:
        return spell(generator, "%s %s %ld", index.text, order, between(generator, index.low, index.high));
    case 6: return spell(generator, "%s %s %s", index.text, order, index_make(generator, 1).text);
    case 7:
        return spell(generator, "%s%s %s %s", word_of(generator, "", "(int)", "(long)"),
                     integer_make(generator, 2), order,
                     chance(generator, 50) ? index.text : edge_make(generator));
    case 8: return spell(generator, "(%s & %ld)", integer_make(generator, 1), inside + 1);
    default: return spell(generator, "%s %s 3", place_read(generator, place_to_read(generator)), order);
    }
}

const char *condition_make(Generator *generator, int depth) {
    if (!depth || chance(generator, 60)) return comparison_make(generator);
    return spell(generator, "%s((%s) %s (%s))", word_of(generator, "", "", "!"),
                 condition_make(generator, depth - 1), word_of(generator, "&&", "&&", "||", "&", "|"),
                 condition_make(generator, depth - 1));
}
