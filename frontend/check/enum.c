// Enums. In C an enumerator is an int; in C++ it has the enum's type, once the enum is whole.
#include "frontend/check/checker.h"

// The narrowest type from `first` on that holds the range, and as in GCC an unsigned one if it can be.
static TypeKind enum_kind(TypeKind first, int64_t least, uint64_t most, bool prefers_signed) {
    for (TypeKind kind = first; kind < TYPE_LONG; kind += 2) {
        uint64_t limit = (uint64_t)1 << (8 * type_size(&basic_types[kind]) - 1);
        if ((least < 0 || prefers_signed) && least >= -(int64_t)limit && most < limit) return kind;
        if (least >= 0 && most < 2 * limit) return kind + 1;
    }
    return least < 0 ? TYPE_LONG : TYPE_UNSIGNED_LONG;
}

static bool enum_is_fixed(const SyntaxTag *syntax) { return syntax->is_scoped || syntax->bases; }

void enum_declare(Checker *checker, Tag *tag, const SyntaxTag *syntax) {
    const Type *base = syntax->bases ? type_name_check(checker, syntax->bases) : BASIC(INT);
    tag->is_scoped = syntax->is_scoped;
    if (type_is_integer(base) && !type_is_enum(base))
        ((Type *)tag->type)->kind = base->kind;
    else if (syntax->bases && !type_is_error(base))
        report_error(checker, syntax->bases->token->location, "an enum is based on an integer type, not '%s'",
                     NAME_OF(base));
}

// Those of C++ have so far been in a block of their own.
static void enumerators_publish(Checker *checker, Tag *tag, const Symbols *enumerators) {
    vec_each (at, enumerators) {
        Symbol *symbol = *at;
        symbol->type = tag->type;
        symbol->replacement = constant_convert(checker, symbol->replacement, tag->type);
        if (!tag->is_scoped) scope_declare(checker, symbol);
    }
}

static const Expression *enumerator_value(Checker *checker, const SyntaxInitializer *initializer) {
    if (initializer && initializer->expression)
        return constant_check(checker, initializer->expression, "an enumerator's value");
    if (initializer)
        report_error(checker, initializer->token->location, "an enumerator's value takes no braces");
    return NULL;
}

void enum_define(Checker *checker, Tag *tag, const SyntaxTag *syntax, const Attributes *attributes) {
    int64_t next = 0, least = 0;
    uint64_t most = 0;
    const Type *wide = BASIC(LONG);
    bool keeps_wide = false; // within the braces of C++, even for a value that fits an int
    Symbols enumerators = {0};
    uint32_t mark = checker->cuda ? scope_open(checker) : 0;
    syntax_each (enumerator, syntax->enumerators) {
        const Expression *given = enumerator_value(checker, enumerator->initializer);
        if (given) {
            next = given->integer;
            wide = type_size(given->type) == 8 || given->type->kind == TYPE_UNSIGNED
                       ? &basic_types[given->type->kind]
                       : BASIC(LONG);
            keeps_wide = checker->cuda && wide->kind == given->type->kind;
        }
        bool is_negative = next < 0 && type_is_signed(wide),
             fits = is_negative ? next >= INT32_MIN : (uint64_t)next <= INT32_MAX;
        if (is_negative && next < least) least = next;
        if (!is_negative && (uint64_t)next > most) most = (uint64_t)next;
        Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, enumerator->name,
                                    enum_is_fixed(syntax) ? &basic_types[tag->type->kind]
                                    : fits && !keeps_wide ? BASIC(INT)
                                                          : wide);
        symbol->replacement = constant_integer(checker, symbol->type, next, symbol->location);
        scope_declare(checker, symbol);
        if (checker->cuda) {
            scope_bind_in(checker, tag->scope, symbol->name, symbol, SPACE_ORDINARY);
            vec_push(checker->arena, &enumerators, symbol);
        }
        tag->enumerator_count++;
        next = (int64_t)((uint64_t)next + 1);
    }
    TypeKind first = attributes->found[ATTRIBUTE_PACKED] ? TYPE_SIGNED_CHAR : TYPE_INT;
    if (!enum_is_fixed(syntax)) ((Type *)tag->type)->kind = enum_kind(first, least, most, checker->cuda);
    if (!checker->cuda) return;
    scope_close(checker, mark);
    enumerators_publish(checker, tag, &enumerators);
}
