// How well an argument fits a parameter: implicit conversion sequences and their order (C++17
// [over.best.ics]).
#include "frontend/check/cxx.h"

enum { DISTANCE_TO_VOID = 1 << 16, DISTANCE_TO_BOOL, QUALIFIERS = QUALIFIER_CONST | QUALIFIER_VOLATILE };

static const Conversion none = {.rank = RANK_NONE};

static bool keeps_qualifiers(const Type *from, const Type *to) {
    return !(from->qualifiers & ~to->qualifiers & QUALIFIERS);
}

// `float **` converts to `const float *const *`, but not to `const float **` (C++17 [conv.qual]).
static bool only_adds_qualifiers(const Type *from, const Type *to) {
    if (to->kind == TYPE_GENERIC || type_matches(from, to)) return keeps_qualifiers(from, to);
    return from->kind == TYPE_POINTER && to->kind == TYPE_POINTER && to->qualifiers & QUALIFIER_CONST &&
           keeps_qualifiers(from, to) && only_adds_qualifiers(from->base, to->base);
}

static Conversion pointer_rank(Checker *checker, const Expression *from, const Type *to) {
    const Type *source = from->type;
    if (source->is_null || to->is_null)
        return (Conversion){.rank = source->is_null == to->is_null              ? RANK_EXACT
                                    : is_null_constant(from) || source->is_null ? RANK_CONVERSION
                                                                                : RANK_NONE};
    if (source->kind != TYPE_POINTER && source->kind != TYPE_ARRAY) {
        bool is_null = is_null_constant(from) && (from->flags & IS_LITERAL || !checker->cuda);
        return (Conversion){.rank = is_null ? RANK_CONVERSION : RANK_NONE};
    }
    Conversion conversion = {RANK_EXACT, .pointee = to->base,
                             .adds_qualifiers = !keeps_qualifiers(to->base, source->base)};
    if (only_adds_qualifiers(source->base, to->base)) {
        conversion.adds_qualifiers |= !type_matches(source->base, to->base) && to->base->kind != TYPE_GENERIC;
        return conversion;
    }
    bool is_void = to->base->kind == TYPE_VOID || (source->base->kind == TYPE_VOID && !checker->cuda);
    conversion.rank = RANK_CONVERSION;
    conversion.distance =
        is_void ? DISTANCE_TO_VOID : class_derivation(checker, source->base, to->base).distance;
    return conversion.distance && keeps_qualifiers(source->base, to->base) ? conversion : none;
}

// CUDA's 16-bit floats are classes, which convert to float best.
static Conversion number_rank(const Checker *checker, const Type *from, const Type *to) {
    if (type_matches(from, to)) return (Conversion){.rank = RANK_EXACT};
    if (type_is_scoped(from) ||
        (checker->cuda && (type_is_enum(to) || (type_is_float16(from) && type_is_float16(to)))))
        return none;
    if (type_is_float16(from) || type_is_float16(to)) {
        Rank second = to->kind == TYPE_FLOAT    ? RANK_EXACT
                      : to->kind == TYPE_DOUBLE ? RANK_PROMOTION
                                                : RANK_CONVERSION;
        return (Conversion){RANK_USER, second, .user = &basic_types[(type_is_float16(to) ? to : from)->kind]};
    }
    if (from->kind == to->kind) return (Conversion){.rank = RANK_PROMOTION};
    TypeKind promoted = from->kind == TYPE_FLOAT ? TYPE_DOUBLE : type_promoted(from)->kind;
    return to->kind == promoted ? (Conversion){RANK_PROMOTION, .distance = 1}
                                : (Conversion){.rank = RANK_CONVERSION};
}

static Conversion standard_rank(Checker *checker, const Expression *from, const Type *to) {
    const Type *source = from->type;
    if (source->kind == TYPE_FUNCTION)
        return standard_rank(
            checker, &(Expression){EXPRESSION_CURRENT, .type = type_decayed(checker->arena, source)}, to);
    if (to->kind == TYPE_GENERIC) return (Conversion){.rank = RANK_EXACT};
    if (to->kind == TYPE_POINTER) return pointer_rank(checker, from, to);
    if (type_is_arithmetic(to) && type_is_arithmetic(source)) return number_rank(checker, source, to);
    if (to->kind == TYPE_BOOL && (source->kind == TYPE_POINTER || source->kind == TYPE_ARRAY) &&
        !source->is_null)
        return (Conversion){RANK_CONVERSION, .distance = DISTANCE_TO_BOOL};
    Derivation derivation = class_derivation(checker, source, to);
    if (derivation.exists)
        return (Conversion){derivation.distance ? RANK_CONVERSION : RANK_EXACT,
                            .distance = derivation.distance};
    return vectors_match(source, to) ? (Conversion){.rank = RANK_CONVERSION} : none;
}

static Conversion user_rank(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    if (allowed == ALLOW_STANDARD || !checker->cuda) return none;
    Choice choice = user_conversion_choose(checker, from, to, allowed);
    if (!choice.symbol) return (Conversion){.rank = choice.is_ambiguous ? RANK_USER : RANK_NONE};
    Conversion second = {0};
    if (choice.function->symbol->name == checker->conversion_name)
        second = conversion_rank(checker, node_result(checker, choice.function), to, ALLOW_STANDARD);
    second.second = second.rank;
    second.rank = RANK_USER;
    second.user = choice.function;
    return second;
}

// Whether a list can make an aggregate or an object is found by trying.
static Conversion list_rank(Checker *checker, const Expression *list, const Type *to, Allowed allowed) {
    const Type *element = initializer_list_element(checker, to);
    if (element) return initializer_list_rank(checker, list, element);
    const SyntaxInitializer *first = list->list->elements;
    Expression *only = first && !first->next && first->expression && first->expression->kind == SYNTAX_CHECKED
                           ? first->expression->checked
                           : NULL;
    if (only && (type_is_scalar(to) || class_derivation(checker, only->type, to).exists))
        return conversion_rank(checker, only, to, allowed);
    if (to->kind == TYPE_GENERIC || (to->kind == TYPE_RECORD && allowed == ALLOW_STANDARD)) return none;
    Problem *outer = trial_begin(checker, &(Problem){0});
    bool was_unevaluated = checker->context.is_unevaluated;
    checker->context.is_unevaluated = true;
    list_convert(checker, list, to);
    checker->context.is_unevaluated = was_unevaluated;
    if (!trial_end(checker, outer)) return none;
    return to->kind == TYPE_RECORD ? (Conversion){RANK_USER, .user = to->tag}
                                   : (Conversion){.rank = RANK_EXACT};
}

static Conversion reference_rank(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    const Type *target = to->base;
    bool is_lvalue = expression_is_lvalue(from);
    bool takes_rvalue = to->is_rvalue || (target->qualifiers & QUALIFIERS) == QUALIFIER_CONST;
    Derivation derivation = class_derivation(checker, from->type, target);
    Conversion conversion = {derivation.distance ? RANK_CONVERSION : RANK_EXACT,
                             .distance = derivation.distance};
    if (derivation.exists || target->kind == TYPE_GENERIC || type_matches(from->type, target)) {
        if (!keeps_qualifiers(from->type, target) || (is_lvalue ? to->is_rvalue : !takes_rvalue)) return none;
    } else if (from->type->kind == TYPE_RECORD && (!takes_rvalue || type_is_scalar(target))) {
        conversion = user_rank(checker, from, to, allowed);
    } else {
        conversion = takes_rvalue ? conversion_rank(checker, from, target, allowed) : none;
        // A pointer that only gains qualifiers is still the same lvalue.
        if (is_lvalue && to->is_rvalue && from->type->kind == TYPE_POINTER && conversion.rank == RANK_EXACT)
            return none;
    }
    conversion.binds_rvalue = to->is_rvalue;
    conversion.referred = target;
    return conversion;
}

Conversion conversion_rank(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    if (type_is_error(to) || !nesting_enter(checker, from->location)) return none;
    Conversion conversion = to->is_reference                ? reference_rank(checker, from, to, allowed)
                            : from->kind == EXPRESSION_LIST ? list_rank(checker, from, to, allowed)
                                                            : standard_rank(checker, from, to);
    if (conversion.rank == RANK_NONE && !to->is_reference && from->kind != EXPRESSION_LIST &&
        (to->kind == TYPE_RECORD || from->type->kind == TYPE_RECORD))
        conversion = user_rank(checker, from, to, allowed);
    nesting_leave(checker);
    return conversion;
}

// A member function takes an rvalue too, and one from a base counts as the derived class's own.
Conversion conversion_rank_object(Checker *checker, const Expression *object, const Type *to) {
    if (!keeps_qualifiers(object->type, to->base) ||
        !class_derivation(checker, object->type, to->base).exists)
        return none;
    return (Conversion){RANK_EXACT,
                        .referred = type_qualified(checker->arena, object->type, to->base->qualifiers)};
}

static int order(unsigned a, unsigned b) { return (a > b) - (a < b); }

// The less qualified is better. Either may be NULL.
static int targets_order(const Type *a, const Type *b) {
    if (!a || !b) return 0;
    if (a->kind == TYPE_GENERIC || b->kind == TYPE_GENERIC)
        return keeps_qualifiers(b, a) - keeps_qualifiers(a, b);
    return only_adds_qualifiers(b, a) - only_adds_qualifiers(a, b);
}

// C++17 [over.ics.rank]
int conversion_compare(const Conversion *a, const Conversion *b) {
    if (a->is_any || b->is_any) return 0;
    if (a->makes_list != b->makes_list) return order(b->makes_list, a->makes_list);
    if (a->rank != b->rank) return order(a->rank, b->rank);
    if (a->rank == RANK_USER && (a->user != b->user || !a->user)) return 0;
    if (a->second != b->second) return order(a->second, b->second);
    if (a->distance != b->distance) return order(a->distance, b->distance);
    if (a->adds_qualifiers != b->adds_qualifiers) return order(a->adds_qualifiers, b->adds_qualifiers);
    if (a->referred && b->referred && a->binds_rvalue != b->binds_rvalue) return a->binds_rvalue ? -1 : 1;
    int by_pointees = targets_order(a->pointee, b->pointee);
    return by_pointees ? by_pointees : targets_order(a->referred, b->referred);
}

bool conversions_match(const Conversion *a, const Conversion *b, uint32_t count, bool *is_better) {
    *is_better = false;
    for (uint32_t i = 0; i < count; i++) {
        int order = conversion_compare(&a[i], &b[i]);
        if (order > 0) return false;
        *is_better |= order < 0;
    }
    return true;
}
