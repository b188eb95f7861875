// std::initializer_list, which points into an array that a list in braces fills (C++17 [dcl.init.list]).
#include "frontend/check/cxx.h"

bool tag_is_library(const Checker *checker, const Tag *tag, const char *name) {
    return tag->template && strcmp(tag->name, name) == 0 &&
           source_is_built_in(checker->diagnostics->sources, tag->location);
}

const Type *initializer_list_element(const Checker *checker, const Type *type) {
    type = type_referred(type);
    return type->kind == TYPE_RECORD && tag_is_library(checker, type->tag, "initializer_list")
               ? type->tag->arguments.items[0].type
               : NULL;
}

Expression *initializer_list_make(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    Location location = syntax->token->location;
    const Type *element =
        type_qualified(checker->arena, initializer_list_element(checker, type), QUALIFIER_CONST);
    int64_t length = 0;
    syntax_each (part, syntax->elements) length++;
    if (!type_complete(checker, element, location))
        return report_error(checker, location, "the elements have the incomplete type '%s'",
                            NAME_OF(element));
    Expression *array = variable_temporary(
        checker, array_check(checker, element, (Extent){.length = length}, location), syntax);
    if (expression_is_error(array)) return array;
    Expressions arguments = {0};
    vec_push(checker->arena, &arguments, convert_to_value(checker, node_materialize(checker, array)));
    vec_push(checker->arena, &arguments, constant_integer(checker, BASIC(UNSIGNED_LONG), length, location));
    return object_construct(checker, type, arguments, true, location);
}

// That of the element that fits worst.
Conversion initializer_list_rank(Checker *checker, const Expression *list, const Type *element) {
    Conversion worst = {.rank = RANK_EXACT};
    syntax_each (part, list->list->elements) {
        Expression *value =
            part->expression ? expression_check(checker, part->expression) : list_check(checker, part);
        Conversion own = conversion_rank(checker, value, element, ALLOW_IMPLICIT);
        if (own.rank > worst.rank) worst = own;
    }
    worst.makes_list = true;
    return worst;
}

Function *list_constructor_choose(Checker *checker, const Symbols *constructors, const CallSite *site) {
    Symbols takers = {0};
    vec_each (symbol, constructors) {
        Function *function = (*symbol)->problem ? NULL : (*symbol)->function;
        const Type *type = !function            ? BASIC(ERROR)
                           : function->template ? function_template_type(checker, function->template)
                                                : function->type;
        if (!type_is_error(type) && type->signature->parameters.count > 1 &&
            initializer_list_element(checker, type->signature->parameters.items[1].symbol->type))
            vec_push(checker->arena, &takers, *symbol);
    }
    if (!takers.count) return NULL;
    Choice choice = overload_choose(checker, &takers, site, ALLOW_IMPLICIT, true, NULL);
    if (choice.is_ambiguous) overload_report(checker, &takers, site, true);
    return choice.function;
}
