// What a call means: a function, a member function, an object's operator() or a type. call.c then makes it.
#include "frontend/check/cxx.h"

// A function with no rival is just called, so that a message can say which argument is wrong.
Expression *call_resolve(Checker *checker, const Symbols *functions, CallSite *site) {
    const Symbol *first = functions->items[0];
    Function *function = first->kind == SYMBOL_FUNCTION ? first->function : NULL;
    if (checker->context.has_placeholders ||
        (functions->count == 1 && !first->problem && !site->given && !(function && function->template) &&
         !(checker->context.trial && checker->context.is_unevaluated)))
        return call_make(checker, first, function, site);
    Choice choice = overload_choose(checker, functions, site, ALLOW_IMPLICIT, true, NULL);
    if (choice.symbol) return call_make(checker, choice.symbol, choice.function, site);
    overload_report(checker, functions, site, choice.is_ambiguous);
    return &checker->error;
}

static bool arguments_check(Checker *checker, CallSite *site) {
    bool is_valid = true;
    syntax_each (argument, expressions_expand(checker, site->syntax->arguments)) {
        Expression *checked = expression_check(checker, argument);
        vec_push(checker->arena, &site->arguments, checked);
        is_valid &= !expression_is_error(checked);
    }
    return is_valid;
}

static Expression *object_call(Checker *checker, Expression *object, CallSite *site) {
    Name *name = name_of_operator(checker->names, TOKEN_LEFT_PAREN);
    bool is_valid = arguments_check(checker, site) && !expression_is_error(object);
    if (type_is_function_pointer(type_decayed(checker->arena, object->type)))
        return is_valid ? pointer_call(checker, convert_to_value(checker, object), site) : &checker->error;
    Lookup found = object->type->kind == TYPE_RECORD && type_complete(checker, object->type, site->location)
                       ? lookup_member(checker, object->type->tag->scope, name, WANT_ANY)
                       : (Lookup){0};
    if (!found.symbol && !expression_is_error(object))
        return report_error(checker, site->location, "this is '%s', not a function", NAME_OF(object->type));
    if (!is_valid || !lookup_check(checker, &found, site->syntax->token)) return &checker->error;
    site->name = name->text;
    site->object = object;
    return call_resolve(checker, &found.functions, site);
}

// The parser takes a member of a class that it does not know for a function, but it may be a type.
static Expression *type_call(Checker *checker, const Type *type, CallSite *site) {
    SyntaxInitializer list = {site->syntax->token, true, .in_parentheses = true}, **end = &list.elements;
    if (!arguments_check(checker, site)) return &checker->error;
    vec_each (argument, &site->arguments) end = &(*end = syntax_initializer(checker, *argument))->next;
    return construction_check(checker, type, &list);
}

// `object.operator float()` means the one conversion.
static void conversions_narrow(Checker *checker, Lookup *found, const SyntaxDeclaration *syntax) {
    const Type *type = type_name_check(checker, syntax);
    Symbols kept = {0};
    vec_each (symbol, &found->functions)
        if ((*symbol)->type && type_matches((*symbol)->type->base, type))
            vec_push(checker->arena, &kept, *symbol);
    if (kept.count) found->functions = kept;
}

static Expression *named_call(Checker *checker, const SyntaxExpression *name, Lookup found, bool is_reported,
                              CallSite *site) {
    const SyntaxPath *path = name->path;
    const Symbol *symbol = found.symbol;
    if (symbol && symbol->kind == SYMBOL_TYPE && checker->cuda) return type_call(checker, symbol->type, site);
    if (symbol && !symbol_is_callable(symbol))
        return object_call(checker, lookup_use(checker, &found, name->token, site->object), site);
    TemplateArguments given = {0};
    site->name = name->token->name->text;
    site->given = path && path->has_arguments ? &given : NULL;
    bool is_open = checker->cuda && !site->object && (!found.scope || !found.scope->tag) &&
                   (!path || (!path->qualifier && !path->is_global)) && name->first->kind != TOKEN_LEFT_PAREN;
    if (!is_reported && !is_open) report_undeclared(checker, name->token, "function");
    bool is_valid = arguments_check(checker, site);
    if (is_open && is_valid) lookup_by_arguments(checker, &found, name->token->name, site);
    if (!is_reported && !found.symbol && is_open) report_undeclared(checker, name->token, "function");
    if (!is_valid || !lookup_check(checker, &found, name->token) ||
        (site->given && !template_arguments_check(checker, path, &given)))
        return &checker->error;
    if (path && path->conversion) conversions_narrow(checker, &found, path->conversion);
    if (!site->object && found.scope && found.scope->tag)
        site->object = object_implied(checker, found.scope->tag, site->location);
    site->object = object_qualify(checker, site->object, &found);
    return call_resolve(checker, &found.functions, site);
}

static Expression *callee_call(Checker *checker, const SyntaxExpression *callee, CallSite *site) {
    while (!checker->cuda && callee->kind == SYNTAX_PREFIX &&
           (callee->token->kind == TOKEN_STAR || callee->token->kind == TOKEN_AMPERSAND))
        callee = callee->left;
    if (callee->kind == SYNTAX_SELECTION) {
        const SyntaxExpression *chosen = selection_choose(checker, callee);
        return chosen ? callee_call(checker, chosen, site) : &checker->error;
    }
    if (callee->kind == SYNTAX_MEMBER) {
        site->object = object_check(checker, callee);
        if (callee->right->path && callee->right->path->is_destructor)
            return destructor_check(checker, site->object->type, site->location)
                       ? convert(checker, effect_make(checker, site->object), BASIC(VOID))
                       : &checker->error;
        return named_call(checker, callee->right, member_lookup(checker, site->object, callee->right), true,
                          site);
    }
    if (callee->kind != SYNTAX_NAME) return object_call(checker, expression_check(checker, callee), site);
    bool is_reported;
    Lookup found = path_lookup(checker, callee->token, callee->path, WANT_ANY, &is_reported);
    return named_call(checker, callee, found, is_reported, site);
}

Expression *call_check(Checker *checker, const SyntaxExpression *syntax) {
    CallSite site = {.syntax = syntax, .location = syntax->first->location};
    return callee_call(checker, syntax->callee, &site);
}
