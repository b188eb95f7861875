// Initializers (C11 6.7.9). Braces and designators are flattened to a list of values at offsets.
#include "frontend/check/cxx.h"

// An aggregate that is being filled, and the element or member that comes next.
typedef struct Level {
    const Type *type;
    uint64_t offset;
    int64_t index;
    int64_t reached; // all parts before this one are given, or have their defaults
} Level;

typedef struct Filler {
    Checker *checker;
    Initializer entries;
    Vec(Level) levels;
    bool is_designated; // so some part may be given twice
    int64_t length;     // of the outermost array, so far
    Expression *whole;  // constructs the object, where the defaults of members may refer to it
} Filler;

static void object_fill(Filler *filler, const Type *type, uint64_t offset, const SyntaxInitializer *syntax);

static void entry_add(Filler *filler, uint64_t offset, const Type *type, Expression *value) {
    vec_push(filler->checker->arena, &filler->entries, (InitialValue){offset, type, value});
}

// In C++ the parts that are left out before `end` may need more than zeros.
static void defaults_fill(Filler *filler, Level *level, int64_t end, Location location) {
    Checker *checker = filler->checker;
    const Tag *tag = type_class(level->type);
    int64_t first = level->reached;
    if (end > first) level->reached = end;
    if (!tag || !tag->needs_construction || end <= first) return;
    if (level->type->kind == TYPE_ARRAY) {
        const Type *element = level->type->base,
                   *rest = type_array(checker->arena, element, (Extent){.length = end - first}, NULL);
        entry_add(filler, level->offset + (uint64_t)first * type_size(element), rest,
                  object_default(checker, rest, true, location));
        return;
    }
    if (tag->keyword == TOKEN_UNION && (first || end < tag->members.count)) return;
    for (const Member *member = tag->members.items + first; member < tag->members.items + end; member++) {
        if (tag->keyword == TOKEN_UNION && !member->initializer) continue;
        if (!filler->whole) filler->whole = node_construct(checker, BASIC(CHAR), location);
        Expression *value =
            member_default(checker, tag, member, filler->whole->symbol, level->offset, true, location);
        if (value) entry_add(filler, level->offset + member->offset, member->type, value);
    }
}

static void level_close(Filler *filler, Location location) {
    Level *level = &vec_last(&filler->levels);
    if (type_is_aggregate(level->type))
        defaults_fill(filler, level,
                      level->type->kind == TYPE_RECORD ? level->type->tag->members.count
                                                       : level->type->array.extent.length,
                      location);
    filler->levels.count--;
}

// Whether braces list its parts, rather than a constructor's arguments.
static bool takes_parts(const Type *type) {
    return type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && !type->tag->is_encapsulated);
}

static bool level_is_full(const Level *level) {
    if (level->type->kind == TYPE_RECORD) return level->index >= level->type->tag->members.count;
    return level->index == level->type->array.extent.length;
}

static void level_advance(Level *level) {
    bool is_union = level->type->kind == TYPE_RECORD && level->type->tag->keyword == TOKEN_UNION;
    level->index = is_union ? level->type->tag->members.count : level->index + 1;
}

// The part of the innermost level that comes next.
static Level part_next(Filler *filler, Location location) {
    Level *level = &vec_last(&filler->levels);
    defaults_fill(filler, level, level->index, location);
    if (level->reached == level->index) level->reached++;
    if (level->type->kind == TYPE_RECORD) {
        const Member *member = &level->type->tag->members.items[level->index];
        return (Level){.type = member->type, level->offset + member->offset};
    }
    if (filler->levels.count == 1 && level->index >= filler->length) filler->length = level->index + 1;
    return (Level){.type = level->type->base,
                   level->offset + (uint64_t)level->index * type_size(level->type->base)};
}

static bool is_string_for(const Type *type, const SyntaxInitializer *syntax) {
    return type->kind == TYPE_ARRAY && type_is_integer(type->base) && syntax->expression &&
           syntax->expression->kind == SYNTAX_STRING && !syntax->designators;
}

static void string_fill(Filler *filler, const Type *type, uint64_t offset, const SyntaxExpression *syntax) {
    Checker *checker = filler->checker;
    StringLiteral string;
    Location location = syntax->token->location;
    if (!string_check(checker, syntax, &string)) return;
    if (string.element_size != type_size(type->base)) {
        report_error(checker, location, "a string of '%s' cannot fill an array of '%s'",
                     NAME_OF(literal_type(string.element)), NAME_OF(type->base));
        return;
    }
    int64_t room = type->array.extent.length, count = room >= 0 && room < string.count ? room : string.count;
    if (count < string.count - 1)
        report_warning(checker, WARNING_EXCESS_INITIALIZERS, location, "this string is too long for '%s'",
                       NAME_OF(type));
    if (!filler->levels.count) filler->length = count;
    if (!steps_take(checker, (uint64_t)count, location)) return;
    if (filler->is_designated) entry_add(filler, offset, type, NULL);
    const Type *element = type_unqualified(checker->arena, type->base);
    for (int64_t i = 0; i < count; i++) {
        int64_t character = 0;
        memcpy(&character, string.bytes + i * string.element_size, string.element_size);
        entry_add(filler, offset + (uint64_t)i * string.element_size, element,
                  constant_integer(checker, element, character, location));
    }
}

static void value_fill(Filler *filler, const Type *type, uint64_t offset, Expression *value) {
    Checker *checker = filler->checker;
    if (type->kind == TYPE_ARRAY && !expression_is_error(value))
        value = report_error(checker, value->location, "an array is initialized by a list in braces");
    entry_add(
        filler, offset, type,
        convert_to_assign(checker, value, type, filler->levels.count ? "this element" : "the variable"));
}

// Without braces of its own, a value goes to the first part that can take it.
static void element_fill(Filler *filler, const SyntaxInitializer *syntax) {
    Level part = part_next(filler, syntax->token->location);
    if (!syntax->expression) {
        object_fill(filler, part.type, part.offset, syntax);
        return;
    }
    SyntaxInitializer plain = {.expression = syntax->expression};
    Expression *value = expression_check(filler->checker, syntax->expression);
    while (takes_parts(part.type) && !level_is_full(&part) && !is_string_for(part.type, &plain) &&
           !is_assignable(filler->checker, value, part.type)) {
        vec_push(filler->checker->arena, &filler->levels, part);
        part = part_next(filler, value->location);
    }
    if (is_string_for(part.type, &plain))
        string_fill(filler, part.type, part.offset, syntax->expression);
    else
        value_fill(filler, part.type, part.offset, value);
}

static bool member_designate(Filler *filler, const Token *name) {
    for (;;) {
        Level *level = &vec_last(&filler->levels);
        const Member *member = tag_find_member(filler->checker, level->type, name);
        if (!member) return false;
        level->index = member - level->type->tag->members.items;
        if (member->name) return true;
        vec_push(filler->checker->arena, &filler->levels, part_next(filler, name->location));
    }
}

static bool index_designate(Filler *filler, const SyntaxExpression *syntax) {
    Checker *checker = filler->checker;
    Level *level = &vec_last(&filler->levels);
    const Expression *index = constant_check(checker, syntax, "a designator");
    if (!index || type_is_error(level->type)) return false;
    if (level->type->kind != TYPE_ARRAY) {
        report_error(checker, index->location, "'%s' is not an array", NAME_OF(level->type));
        return false;
    }
    int64_t length = level->type->array.extent.length;
    level->index = index->integer;
    if ((uint64_t)index->integer <
        (length >= 0 ? (uint64_t)length : TYPE_MAX_SIZE / (type_size(level->type->base) + 1)))
        return true;
    report_error(checker, index->location, "index %s is outside '%s'", constant_spell(checker, index),
                 NAME_OF(level->type));
    return false;
}

// `[first ... last]` fills the last element, and its entries are repeated for the others.
static void range_repeat(Filler *filler, uint32_t start, int64_t count, uint64_t step, Location location) {
    uint32_t end = filler->entries.count;
    uint64_t copies = count < LIMIT_CHECKING ? (uint64_t)count : LIMIT_CHECKING;
    if (!steps_take(filler->checker, copies * (end - start), location)) return;
    for (uint32_t i = start; i < end; i++) {
        InitialValue entry = filler->entries.items[i];
        if (entry.value && !expression_is_constant(entry.value) && filler->checker->context.body)
            filler->entries.items[i].value = node_save(filler->checker, &entry.value);
        for (int64_t back = 1; back <= count; back++)
            entry_add(filler, entry.offset - (uint64_t)back * step, entry.type, entry.value);
    }
}

static bool designated_fill(Filler *filler, const SyntaxDesignator *designator,
                            const SyntaxInitializer *syntax) {
    Checker *checker = filler->checker;
    if (!(designator->index ? index_designate(filler, designator->index)
                            : member_designate(filler, designator->token)))
        return false;
    Level first = vec_last(&filler->levels);
    if (designator->last && !index_designate(filler, designator->last)) return false;
    int64_t repeats = vec_last(&filler->levels).index - first.index;
    uint32_t start = filler->entries.count;
    if (designator->next) {
        vec_push(checker->arena, &filler->levels, part_next(filler, designator->token->location));
        if (!designated_fill(filler, designator->next, syntax)) return false;
    } else {
        element_fill(filler, syntax);
    }
    if (repeats < 0)
        report_error(checker, designator->token->location, "this range ends before it starts");
    else if (repeats)
        range_repeat(filler, start, repeats, type_size(first.type->base), designator->token->location);
    return true;
}

static void list_fill(Filler *filler, const Type *type, uint64_t offset, const SyntaxInitializer *list) {
    Checker *checker = filler->checker;
    if (filler->is_designated) entry_add(filler, offset, type, NULL);

    vec_push(checker->arena, &filler->levels, (Level){.type = type, offset});
    uint32_t depth = filler->levels.count;
    syntax_each (element, list->elements) {
        if (element->designators) {
            while (filler->levels.count > depth) level_close(filler, element->token->location);
            filler->is_designated = true;
            if (!designated_fill(filler, element->designators, element)) break;
        } else if (level_is_full(&vec_last(&filler->levels))) {
            const char *message =
                arena_format(checker->arena, "'%s' has no room for this value", NAME_OF(type));
            if (checker->cuda)
                report_error(checker, element->token->location, "%s", message);
            else
                report_warning(checker, WARNING_EXCESS_INITIALIZERS, element->token->location, "%s", message);
            continue;
        } else {
            element_fill(filler, element);
        }
        level_advance(&vec_last(&filler->levels));
        while (filler->levels.count > depth && level_is_full(&vec_last(&filler->levels))) {
            level_close(filler, element->token->location);
            level_advance(&vec_last(&filler->levels));
        }
    }
    while (filler->levels.count >= depth) level_close(filler, list->token->location);
}

// C++ lets braces hold a whole object of the same class.
static void aggregate_fill(Filler *filler, const Type *type, uint64_t offset, const SyntaxInitializer *list) {
    Checker *checker = filler->checker;
    const SyntaxInitializer *only = list->elements;
    if (!checker->cuda || type->kind != TYPE_RECORD || !only || only->next || only->designators ||
        !only->expression || only->expression->kind == SYNTAX_STRING) {
        list_fill(filler, type, offset, list);
        return;
    }
    Expression *value = expression_check(checker, only->expression);
    if (class_derivation(checker, value->type, type).exists)
        value_fill(filler, type, offset, value);
    else
        list_fill(filler, type, offset,
                  &(SyntaxInitializer){list->token, .elements = syntax_initializer(checker, value)});
}

// CUDA's pairs of 16-bit floats have a constructor that takes both. Its `_raw` forms of them are aggregates,
// so the prelude's take designators, though they have constructors.
static bool is_constructed(const Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    if (syntax->in_parentheses) return !type_is_pair(type) || !syntax->elements || !syntax->elements->next;
    if (syntax->elements && syntax->elements->designators && type->kind == TYPE_RECORD &&
        type->tag->scope->parent == checker->prelude)
        return false;
    return checker->cuda &&
           (type->kind == TYPE_RECORD ? !takes_parts(type) : type_is_scalar(type) && !syntax->elements);
}

static void object_fill(Filler *filler, const Type *type, uint64_t offset, const SyntaxInitializer *syntax) {
    Checker *checker = filler->checker;
    syntax = initializer_expand(checker, syntax);
    const SyntaxInitializer *first = syntax->elements;
    if (!nesting_enter(checker, syntax->token->location)) return;
    if (is_string_for(type, syntax)) {
        string_fill(filler, type, offset, syntax->expression);
    } else if (syntax->expression) {
        value_fill(filler, type, offset, expression_check(checker, syntax->expression));
    } else if (is_constructed(checker, type, syntax)) {
        entry_add(filler, offset, type, object_initialize(checker, type, syntax));
    } else if (type_is_aggregate(type) && !(first && !first->next && is_string_for(type, first))) {
        aggregate_fill(filler, type, offset, syntax);
    } else if (!first) {
        entry_add(filler, offset, type, NULL);
    } else if (checker->cuda && type_is_scoped(type) && syntax->is_direct && !first->next &&
               first->expression) {
        entry_add(filler, offset, type,
                  cxx_cast(checker, expression_check(checker, first->expression), type, syntax->token));
    } else if (type_is_error(type) || (!first->next && !first->designators)) {
        object_fill(filler, type, offset, first);
    } else {
        report_error(checker, (first->next ? first->next : first)->token->location,
                     "'%s' takes just one value", NAME_OF(type));
    }
    nesting_leave(checker);
}

Initializer initializer_check(Checker *checker, const Type **type, const SyntaxInitializer *syntax) {
    Filler filler = {.checker = checker};
    Location location = syntax->token->location;
    if (!type_complete(checker, *type, location) && (*type)->kind != TYPE_ARRAY)
        *type = report_type_error(checker, location, "the incomplete type '%s' cannot be initialized",
                                  NAME_OF(*type));
    entry_add(&filler, 0, *type, NULL);
    object_fill(&filler, *type, 0, syntax);
    if (!type_is_complete(*type))
        *type = array_check(checker, (*type)->base, (Extent){.length = filler.length}, location);
    filler.entries.items[0].type = *type;
    uint64_t given = 0, size = type_size(*type);
    for (const InitialValue *entry = filler.entries.items + 1;
         entry < filler.entries.items + filler.entries.count; entry++) {
        given += type_size(entry->type);
        if (checker->context.body && !type_is_error(*type) && entry->offset + type_size(entry->type) > size)
            report_error(checker, location,
                         "only a static variable's flexible array member can be initialized");
    }
    if (given == size && !filler.is_designated) { // nothing is left to zero
        filler.entries.items++;
        filler.entries.count--;
    }
    if (!filler.whole || type_is_error(*type)) return filler.entries;
    filler.whole->type = type_unqualified(checker->arena, *type);
    filler.whole->initializer = filler.entries;
    return (Initializer){checker_new(checker, InitialValue, 0, *type, filler.whole), 1, 1};
}
