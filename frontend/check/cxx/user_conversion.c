// Conversions by a constructor or a conversion function (C++17 [class.conv], [over.match.copy]).
#include "frontend/check/cxx.h"

static Symbols conversions_find(Checker *checker, const Expression *object) {
    const Type *type = object->type;
    if (type->kind != TYPE_RECORD || !type_complete(checker, type, object->location) ||
        !type->tag->has_conversions)
        return (Symbols){0};
    return lookup_member(checker, type->tag->scope, checker->conversion_name, WANT_ANY).functions;
}

static Conversion object_rank(Checker *checker, const Expression *object, const Function *function) {
    return conversion_rank_object(checker, object, function->type->signature->parameters.items->symbol->type);
}

static Function *conversion_instance(Checker *checker, const Symbol *symbol, const Type *to,
                                     Location location) {
    if (symbol->problem || !symbol->function->template) return symbol->problem ? NULL : symbol->function;
    Problem *outer = trial_begin(checker, &(Problem){0});
    Function *instance = function_deduce_conversion(checker, symbol->function, to, location);
    return substitution_end(checker, outer) ? instance : NULL;
}

// One of the host's may give a class that kcc cannot lay out.
static Conversion result_rank(Checker *checker, Function *function, const Type *to) {
    Problem ignored = {0},
            *outer = trial_begin(checker, function->is_hosts ? &ignored : checker->context.trial);
    Conversion result = conversion_rank(checker, node_result(checker, function), to, ALLOW_STANDARD);
    checker->context.trial = outer;
    return result;
}

// The best for the object, and then for what its result must become.
static Choice conversion_choose(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    Symbols functions = conversions_find(checker, from);
    Choice best = {0};
    Conversion best_object = {0}, best_result = {0};
    vec_each (symbol, &functions) {
        Function *function = conversion_instance(checker, *symbol, to, from->location);
        if (!function || (function->is_explicit &&
                          (allowed != ALLOW_EXPLICIT ||
                           !type_matches(type_referred(function->type->base), type_referred(to)))))
            continue;
        Conversion object = object_rank(checker, from, function);
        Conversion result = result_rank(checker, function, to);
        if (object.rank == RANK_NONE || result.rank == RANK_NONE) continue;
        int order = best.function ? conversion_compare(&object, &best_object) : -1;
        if (!order) order = conversion_compare(&result, &best_result);
        if (!order) order = !!function->template - !!best.function->template;
        if (order > 0) continue;
        best = (Choice){*symbol, function, !order};
        best_object = object;
        best_result = result;
    }
    return best.is_ambiguous ? (Choice){.is_ambiguous = true} : best;
}

static CallSite site_of(Checker *checker, Expression *from, const Type *to) {
    CallSite site = {.name = to->tag->name, .location = from->location};
    vec_push(checker->arena, &site.arguments, from);
    return site;
}

Choice user_conversion_choose(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    Choice by_function = conversion_choose(checker, from, to, allowed);
    if (to->kind != TYPE_RECORD || !type_complete(checker, to, from->location) ||
        !class_has_constructors(checker, to->tag))
        return by_function;
    CallSite site = site_of(checker, from, to);
    Symbols constructors =
        lookup_member(checker, to->tag->scope, checker->constructor_name, WANT_ANY).functions;
    Choice by_constructor = overload_choose(checker, &constructors, &site, ALLOW_STANDARD, false, NULL);
    if (!by_constructor.symbol || !by_function.symbol)
        return by_function.symbol ? by_function : by_constructor;
    const Signature *signature = by_constructor.function->type->signature;
    if (signature->parameters.count < 2) return by_function;
    Conversion object = object_rank(checker, from, by_function.function);
    Conversion argument =
        conversion_rank(checker, from, signature->parameters.items[1].symbol->type, ALLOW_STANDARD);
    int order = conversion_compare(&object, &argument);
    if (!order) order = !!by_function.function->template - !!by_constructor.function->template;
    return order < 0 ? by_function : order > 0 ? by_constructor : (Choice){.is_ambiguous = true};
}

static Expression *conversion_call(Checker *checker, Expression *object, Function *function) {
    CallSite site = {.name = function->name, object->location, .object = object};
    return call_make(checker, function->symbol, function, &site);
}

Expression *user_conversion_apply(Checker *checker, Expression *from, const Type *to, Allowed allowed) {
    Choice choice = user_conversion_choose(checker, from, to, allowed);
    if (choice.is_ambiguous)
        return report_error(checker, from->location, "more than one conversion makes '%s' of '%s'",
                            NAME_OF(to), NAME_OF(from->type));
    if (!choice.symbol) return NULL;
    if (choice.symbol->name == checker->conversion_name)
        return conversion_call(checker, from, choice.function);
    CallSite site = site_of(checker, from, to);
    return constructor_call(checker, to, choice.function, &site);
}

static int likeness(const Type *type, const Type *preferred) {
    return type_matches(type, preferred) + (type_is_integer(type) && type_is_integer(preferred));
}

Function *user_conversion_to_scalar(Checker *checker, const Expression *object, const Type *preferred) {
    Symbols functions = conversions_find(checker, object);
    Function *best = NULL;
    bool is_ambiguous = false;
    vec_each (symbol, &functions) {
        Function *function = (*symbol)->function;
        if ((*symbol)->problem || function->template || function->is_explicit) continue;
        const Type *result = node_result(checker, function)->type;
        Conversion own = object_rank(checker, object, function);
        if (!type_is_scalar(result) || own.rank == RANK_NONE) continue;
        Conversion other = best ? object_rank(checker, object, best) : (Conversion){.rank = RANK_NONE};
        int order = conversion_compare(&own, &other);
        if (!order && best && preferred)
            order = likeness(type_referred(best->type->base), preferred) - likeness(result, preferred);
        if (order <= 0) is_ambiguous = !order;
        if (order < 0) best = function;
    }
    return is_ambiguous ? NULL : best;
}

Expression *object_to_scalar(Checker *checker, Expression *expression, const Type *preferred) {
    Function *function = checker->cuda && expression->type->kind == TYPE_RECORD
                             ? user_conversion_to_scalar(checker, expression, preferred)
                             : NULL;
    return function ? conversion_call(checker, expression, function) : expression;
}
