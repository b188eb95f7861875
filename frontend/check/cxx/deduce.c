// Deduces a template's arguments, and what `auto` stands for (C++17 [temp.deduct]). A type is taken apart
// along the syntax that declares a parameter. Where the two differ in shape the walk goes on without a type,
// and fails only if it meets something to deduce. The caller then checks the whole by substituting.
#include "frontend/check/cxx.h"

Deduction deduction_start(Checker *checker, Template *template, const TemplateArguments *given) {
    Deduction deduction = {.template = template};
    TemplateArguments *arguments = &deduction.arguments;
    if (given) *arguments = template_arguments_flatten(checker, given);
    template_arguments_group(checker, template, arguments);
    const TemplateArguments *pack = arguments->count ? vec_last(arguments).pack : NULL;
    deduction.given_count = arguments->count - (pack != NULL);
    deduction.given_elements = pack ? pack->count : 0;
    uint32_t count = 0;
    syntax_each (parameter, template->head->parameters)
        if (count++ >= arguments->count)
            vec_push(checker->arena, arguments,
                     (TemplateArgument){.pack = parameter->last->expansion
                                                    ? arena_new(checker->arena, TemplateArguments)
                                                    : NULL});
    return deduction;
}

// Where a parameter's argument, or the present element of its pack, goes. NULL if that was spelt out.
static TemplateArgument *slot_find(Checker *checker, Deduction *deduction, uint32_t index) {
    TemplateArguments *pack = deduction->arguments.items[index].pack;
    if (index < deduction->given_count ||
        (index == deduction->given_count && deduction->element < deduction->given_elements))
        return NULL;
    if (!pack) return &deduction->arguments.items[index];
    while (pack->count <= deduction->element) vec_push(checker->arena, pack, (TemplateArgument){0});
    return &pack->items[deduction->element];
}

// Returns whether the name is a parameter's. An empty argument is a mismatch.
static bool parameter_deduce(Checker *checker, Deduction *deduction, const Token *name,
                             TemplateArgument argument) {
    int index = template_parameter_index(deduction->template->head, name);
    TemplateArgument *known =
        index < 0 || deduction->failure ? NULL : slot_find(checker, deduction, (uint32_t)index);
    if (index >= 0 && (uint32_t)index < deduction->given_count && !template_argument_is_empty(argument))
        deduction->strays |= !template_argument_equals(checker, deduction->arguments.items[index], argument);
    if (!known) return index >= 0;
    if (template_argument_is_empty(argument))
        deduction->failure =
            arena_format(checker->arena, "an argument lacks the form that gives '%s'", token_text(name));
    else if (template_argument_is_empty(*known))
        *known = argument;
    else if (!template_argument_equals(checker, *known, argument))
        deduction->failure = arena_format(checker->arena, "'%s' would be both '%s' and '%s'",
                                          token_text(name), template_argument_spell(checker, *known),
                                          template_argument_spell(checker, argument));
    return true;
}

static void extent_deduce(Checker *checker, Deduction *deduction, const SyntaxExpression *length,
                          const Type *array) {
    if (!deduction || !length || length->kind != SYNTAX_NAME || length->path) return;
    TemplateArgument argument = {0};
    if (array && array->array.extent.variable)
        argument.value = array->array.extent.variable->replacement; // if it is a placeholder
    else if (array && type_is_complete(array))
        argument.value =
            constant_integer(checker, BASIC(LONG), array->array.extent.length, length->token->location);
    parameter_deduce(checker, deduction, length->token, argument);
}

void deduce_from_parameters(Checker *checker, Deduction *deduction, const SyntaxDeclaration *first,
                            const Signature *signature) {
    uint32_t index = signature->has_object, outer_element = deduction->element;
    syntax_each (parameter, first) {
        uint32_t count = parameter_share(parameter, signature->parameters.count - index);
        for (uint32_t i = 0; i < count && index < signature->parameters.count; i++) {
            if (parameter->last->expansion) deduction->element = i;
            deduce_from_parameter(checker, deduction, parameter,
                                  signature->parameters.items[index++].symbol->type);
        }
        deduction->element = outer_element;
    }
}

uint32_t parameter_share(const SyntaxDeclaration *parameter, uint32_t count) {
    if (!parameter->last->expansion) return 1;
    syntax_each (later, parameter->next) count -= count && !later->last->expansion;
    return count;
}

// What is left of the type for the specifiers. `deduction` may be NULL.
static const Type *derivations_peel(Checker *checker, Deduction *deduction, const SyntaxDerivation *first,
                                    const SyntaxDerivation *end, const Type *type) {
    if (first == end) return type;
    if (!nesting_enter(checker, first->token->location)) return NULL;
    type = derivations_peel(checker, deduction, first->next, end, type);
    nesting_leave(checker);
    bool fits = type && (first->kind == DERIVE_ARRAY ? type->kind == TYPE_ARRAY
                         : first->kind == DERIVE_FUNCTION
                             ? type->kind == TYPE_FUNCTION
                             : type->kind == TYPE_POINTER && !type->is_null &&
                                   type->is_reference == (first->kind == DERIVE_REFERENCE));
    if (first->kind == DERIVE_ARRAY)
        extent_deduce(checker, deduction, first->array.length, fits ? type : NULL);
    if (first->kind == DERIVE_FUNCTION && fits && deduction)
        deduce_from_parameters(checker, deduction, first->function.parameters, type->signature);
    return fits ? type->base : NULL;
}

// Without the qualifiers that the specifiers have already.
static const Type *qualifiers_remove(Checker *checker, const Type *type, const SyntaxSpecifiers *specifiers) {
    unsigned removed = QUALIFIER_RESTRICT | (has_keyword(specifiers, TOKEN_CONST) ? QUALIFIER_CONST : 0) |
                       (has_keyword(specifiers, TOKEN_VOLATILE) ? QUALIFIER_VOLATILE : 0);
    if (!type || (type->is_reference && removed != QUALIFIER_RESTRICT)) return NULL;
    if (!(type->qualifiers & removed)) return type;
    return type_qualified(checker->arena, type_unqualified(checker->arena, type),
                          type->qualifiers & ~removed);
}

static void argument_deduce(Checker *checker, Deduction *deduction, const SyntaxExpression *syntax,
                            TemplateArgument argument) {
    const SyntaxSpecifiers *specifiers = syntax->kind == SYNTAX_TYPE ? syntax->type->specifiers : NULL;
    if (syntax->kind == SYNTAX_NAME && !syntax->path)
        parameter_deduce(checker, deduction, syntax->token, argument);
    else if (specifiers && !argument.type && argument.template && !specifiers->path)
        parameter_deduce(checker, deduction, specifiers->name, argument);
    else if (specifiers)
        deduce_from_type(checker, deduction, syntax->type, NULL, argument.type);
}

static bool stands_for_many(TemplateArgument argument) {
    const Type *type = argument.type;
    while (type && type->base) type = type->base;
    return type ? type->kind == TYPE_GENERIC && type->generic.is_pack
                : argument.value && argument.value->flags & IS_PACK;
}

// An expansion takes all the arguments that are left. `arguments` is NULL for a mismatch.
static void arguments_deduce(Checker *checker, Deduction *deduction, const SyntaxExpression *first,
                             const TemplateArguments *arguments, bool skips_empty) {
    TemplateArguments flat =
        arguments ? template_arguments_flatten(checker, arguments) : (TemplateArguments){0};
    uint32_t index = 0, outer_element = deduction->element;
    syntax_each (syntax, first) {
        bool expands = syntax->kind == SYNTAX_EXPANSION && syntax->left;
        for (uint32_t start = index, end = expands && arguments ? flat.count : index + 1; index < end;
             index++) {
            TemplateArgument argument = index < flat.count ? flat.items[index] : (TemplateArgument){0};
            if (expands) deduction->element = index - start;
            if (!expands && stands_for_many(argument))
                deduction->failure = "one argument cannot stand for a pack";
            if (!skips_empty || !template_argument_is_empty(argument))
                argument_deduce(checker, deduction, expands ? syntax->left : syntax, argument);
        }
        deduction->element = outer_element;
    }
}

// Whether the instance's arguments agree with all that is known so far.
static bool instance_agrees(Checker *checker, const Deduction *deduction, const SyntaxPath *path,
                            const Tag *tag) {
    Deduction trial = *deduction;
    trial.strays = false;
    trial.arguments = (TemplateArguments){0};
    vec_each (argument, &deduction->arguments) {
        vec_push(checker->arena, &trial.arguments, *argument);
        if (!argument->pack) continue;
        vec_last(&trial.arguments).pack = arena_new(checker->arena, TemplateArguments);
        *vec_last(&trial.arguments).pack = template_arguments_flatten(checker, argument->pack);
    }
    arguments_deduce(checker, &trial, path->arguments, &tag->arguments, false);
    return !trial.failure && !trial.strays;
}

// The class itself if it is an instance of the template, or else a base that is one and agrees.
static const Tag *instance_find(Checker *checker, const Deduction *deduction, const SyntaxPath *path,
                                const Template *template, const Type *type, bool is_base) {
    if (!type || type->kind != TYPE_RECORD || !steps_take(checker, 1, type->tag->location)) return NULL;
    if (type->tag->template == template && (!is_base || instance_agrees(checker, deduction, path, type->tag)))
        return type->tag;
    type_complete(checker, type, type->tag->location);
    vec_each (member, &type->tag->members) {
        const Tag *found =
            member->is_base ? instance_find(checker, deduction, path, template, member->type, true) : NULL;
        if (found) return found;
    }
    return NULL;
}

// Nothing is deduced from a member of a class that depends on a parameter.
static Template *path_template(Checker *checker, const Template *around, const SyntaxPath *path) {
    for (const SyntaxPath *part = path->qualifier; part; part = part->qualifier)
        if (part->arguments || template_parameter_index(around->head, part->name) >= 0) return NULL;
    Context outer = context_turn(checker, around->scope, around->visible_until);
    trial_begin(checker, &(Problem){0});
    Template *template = template_find(checker, path);
    checker->context = outer;
    return template;
}

static void instance_deduce(Checker *checker, Deduction *deduction, const SyntaxPath *path,
                            const Type *type) {
    const Tag *tag = type && type->kind == TYPE_RECORD && type->tag->template ? type->tag : NULL;
    if (path->qualifier || !parameter_deduce(checker, deduction, path->name,
                                             (TemplateArgument){.template = tag ? tag->template : NULL})) {
        Template *template = path_template(checker, deduction->template, path);
        if (!template) return;
        if (template_is_alias(template)) {
            Deduction inner = deduction_start(checker, template, NULL);
            deduce_from_type(checker, &inner, template->declaration, NULL, type);
            arguments_deduce(checker, deduction, path->arguments, inner.failure ? NULL : &inner.arguments,
                             !inner.failure);
            return;
        }
        tag = instance_find(checker, deduction, path, template, type, deduction->given_count);
        if (!tag && deduction->given_count)
            tag = instance_find(checker, deduction, path, template, type, false);
    }
    arguments_deduce(checker, deduction, path->arguments, tag ? &tag->arguments : NULL, false);
}

void deduce_from_type(Checker *checker, Deduction *deduction, const SyntaxDeclaration *declaration,
                      const SyntaxDerivation *end, const Type *type) {
    const SyntaxSpecifiers *specifiers = declaration->specifiers;
    if ((type && type_is_error(type)) || !nesting_enter(checker, specifiers->token->location)) return;
    type = derivations_peel(checker, deduction, declaration->last->derivations, end, type);
    if (!specifiers->path)
        parameter_deduce(checker, deduction, specifiers->name,
                         (TemplateArgument){.type = qualifiers_remove(checker, type, specifiers)});
    else if (specifiers->path->has_arguments)
        instance_deduce(checker, deduction, specifiers->path, type);
    nesting_leave(checker);
}

void deduce_from_pattern(Checker *checker, Deduction *deduction, const TemplateArguments *arguments) {
    arguments_deduce(checker, deduction, deduction->template->pattern->arguments, arguments, true);
}

// An array as a parameter is a pointer.
void deduce_from_parameter(Checker *checker, Deduction *deduction, const SyntaxDeclaration *parameter,
                           const Type *type) {
    const SyntaxDerivation *outermost = parameter->last->outermost;
    type = type_referred(type);
    if (outermost && outermost->kind == DERIVE_REFERENCE) {
        deduce_from_type(checker, deduction, parameter, outermost, type);
        return;
    }
    type = type_decayed(checker->arena, type);
    if (outermost && outermost->kind == DERIVE_FUNCTION)
        deduce_from_type(checker, deduction, parameter, NULL, type->kind == TYPE_POINTER ? type->base : NULL);
    else if (outermost && outermost->kind == DERIVE_ARRAY)
        deduce_from_type(checker, deduction, parameter, outermost,
                         type->kind == TYPE_POINTER ? type->base : NULL);
    else
        deduce_from_type(checker, deduction, parameter, NULL, type);
}

// `T &&` makes T a reference for an lvalue.
static bool forwards_lvalue(const SyntaxSpecifiers *specifiers, const SyntaxDerivation *first,
                            const SyntaxDerivation *end, const Expression *value) {
    return first != end && first->next == end && first->token->kind == TOKEN_AND && !specifiers->path &&
           !has_keyword(specifiers, TOKEN_CONST) && expression_is_lvalue(value);
}

// Only a std::initializer_list or a reference to an array takes anything from a list.
static void deduce_from_list(Checker *checker, Deduction *deduction, const SyntaxDeclaration *parameter,
                             const SyntaxInitializer *list) {
    const SyntaxPath *path = parameter->specifiers->path;
    syntax_each (element, path && path->arguments && token_is_word(path->name, "initializer_list")
                              ? list->elements
                              : NULL)
        if (element->expression && element->expression->kind == SYNTAX_CHECKED)
            argument_deduce(
                checker, deduction, path->arguments,
                (TemplateArgument){.type = type_decayed(checker->arena, element->expression->checked->type)});
    const SyntaxDerivation *array = parameter->last->derivations;
    while (array && array->next && array->next != parameter->last->outermost) array = array->next;
    if (!list->elements || !array || array->kind != DERIVE_ARRAY || !array->next ||
        array->next->kind != DERIVE_REFERENCE)
        return;
    int64_t length = 0;
    syntax_each (element, list->elements) {
        const SyntaxExpression *value = element->expression;
        if (value && value->kind == SYNTAX_CHECKED)
            deduce_from_type(checker, deduction, parameter, array,
                             type_decayed(checker->arena, value->checked->type));
        length++;
    }
    extent_deduce(checker, deduction, array->array.length,
                  type_array(checker->arena, BASIC(CHAR), (Extent){.length = length}, NULL));
}

void deduce_from_argument(Checker *checker, Deduction *deduction, const SyntaxDeclaration *parameter,
                          const Expression *argument) {
    const SyntaxDerivation *first = parameter->last->derivations;
    if (argument->kind == EXPRESSION_LIST)
        deduce_from_list(checker, deduction, parameter, argument->list);
    else if (forwards_lvalue(parameter->specifiers, first, NULL, argument))
        deduce_from_type(checker, deduction, parameter, first,
                         type_reference(checker->arena, argument->type));
    else
        deduce_from_parameter(checker, deduction, parameter, argument->type);
}

bool specifiers_deduce(const SyntaxSpecifiers *specifiers) {
    const SyntaxPath *path = specifiers->path;
    if (path)
        return path->name->kind == TOKEN_DECLTYPE && path->arguments->kind == SYNTAX_TYPE &&
               specifiers_deduce(path->arguments->type->specifiers);
    return has_keyword(specifiers, TOKEN_AUTO) && !specifiers->type_count;
}

const Type *auto_deduce(Checker *checker, const SyntaxSpecifiers *specifiers, const SyntaxDerivation *first,
                        const SyntaxDerivation *end, const SyntaxExpression *syntax,
                        const Expression *value) {
    Location location = syntax->first->location;
    if (expression_is_error(value)) return BASIC(ERROR);
    if (value->kind == EXPRESSION_LIST)
        return report_type_error(checker, location, "'auto' cannot take its type from a list");
    if (specifiers->path) return decltype_of(checker, syntax, value);
    const SyntaxDerivation *last = NULL;
    for (const SyntaxDerivation *derivation = first; derivation != end; derivation = derivation->next)
        last = derivation;
    const Type *type =
        forwards_lvalue(specifiers, first, end, value) ? type_reference(checker->arena, value->type)
        : last && last->kind == DERIVE_REFERENCE
            ? derivations_peel(checker, NULL, first, last, value->type)
            : derivations_peel(checker, NULL, first, end, type_decayed(checker->arena, value->type));
    if (!type)
        return report_type_error(checker, location,
                                 "this is '%s', which lacks the form that is declared with 'auto'",
                                 NAME_OF(value->type));
    type = type_qualified(checker->arena, type, qualifiers_check(checker, specifiers->keywords, location));
    return derivations_apply(checker, type, first, end);
}
