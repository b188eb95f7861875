// What all templates of C++ share: their arguments, the scopes that bind those, and the tables of instances.
#include "frontend/check/cxx.h"

// Nested arguments can double a name at each level, so it is cut short.
enum { LONGEST_SPELLING = 1024, NAMED_QUALIFIERS = QUALIFIER_CONST | QUALIFIER_VOLATILE };

Template *template_new(Checker *checker, const SyntaxTemplate *head, const SyntaxDeclaration *declaration) {
    return checker_new(checker, Template, head, declaration, checker->context.scope,
                       .visible_until = scope_horizon(checker));
}

uint32_t template_parameter_count(const Template *template) {
    uint32_t count = 0;
    syntax_each (parameter, template->head->parameters) count++;
    return count;
}

int template_parameter_index(const SyntaxTemplate *head, const Token *name) {
    int index = 0;
    syntax_each (parameter, name && name->kind == TOKEN_IDENTIFIER ? head->parameters : NULL) {
        if (parameter->last->name && parameter->last->name->name == name->name) return index;
        index++;
    }
    return -1;
}

const Token *template_name(const Template *template) {
    const SyntaxDeclaration *declaration = template->declaration;
    return declaration->last ? declaration->last->name : declaration->specifiers->tag->name;
}

static bool symbol_as_argument(const Symbol *symbol, TemplateArgument *argument) {
    if (symbol->kind != SYMBOL_TYPE && symbol->kind != SYMBOL_TEMPLATE) return false;
    *argument = (TemplateArgument){symbol->kind == SYMBOL_TYPE ? symbol->type : NULL,
                                   .template = symbol_template(symbol)};
    return true;
}

static TemplateArgument value_as_argument(Checker *checker, Expression *expression, uint32_t use_count) {
    const Expression *value = constant_fold(checker, expression, use_count);
    if (expression_is_error(value)) return (TemplateArgument){0};
    if (value->flags & IS_PLACEHOLDER || (expression_is_constant(value) && !type_is_float(value->type)))
        return (TemplateArgument){.value = value};
    report_error(checker, value->location,
                 "a template's argument must be a type, an integer constant or a function");
    return (TemplateArgument){0};
}

// The parser cannot always tell what a bare name is.
static TemplateArgument name_as_argument(Checker *checker, const Token *name, const SyntaxPath *path,
                                         bool is_type) {
    uint32_t use_count = uses_count(checker);
    Lookup found = path_require(checker, name, path, WANT_ANY, is_type ? "type" : "name");
    TemplateArgument argument = {0};
    if (!found.symbol || symbol_as_argument(found.symbol, &argument)) return argument;
    return value_as_argument(checker, name_use(checker, &found, name, path), use_count);
}

static TemplateArgument element_as_argument(Checker *checker, const SyntaxExpression *syntax) {
    uint32_t mark = pack_enter(checker, syntax->expansion, syntax->count);
    TemplateArgument argument = template_argument_check(checker, syntax->left);
    scope_close(checker, mark);
    return argument;
}

TemplateArgument template_argument_check(Checker *checker, const SyntaxExpression *syntax) {
    const SyntaxSpecifiers *specifiers = syntax->kind == SYNTAX_TYPE ? syntax->type->specifiers : NULL;
    TemplateArgument argument = {0};
    uint32_t use_count = uses_count(checker);
    if (!nesting_enter(checker, syntax->first->location)) return argument;
    if (syntax->kind == SYNTAX_ELEMENT)
        argument = element_as_argument(checker, syntax);
    else if (syntax->kind == SYNTAX_NAME)
        argument = name_as_argument(checker, syntax->token, syntax->path, false);
    else if (!specifiers)
        argument = value_as_argument(checker, expression_check(checker, syntax), use_count);
    else if (specifiers->name && !specifiers->keywords && !syntax->type->last->derivations)
        argument = name_as_argument(checker, specifiers->name, specifiers->path, true);
    else
        argument.type = type_name_check(checker, syntax->type);
    nesting_leave(checker);
    if (argument.type && type_is_variably_modified(argument.type) && !checker->context.has_placeholders)
        argument.type = report_type_error(checker, syntax->first->location,
                                          "the extents in a template's argument must be constants");
    return argument.type && type_is_error(argument.type) ? (TemplateArgument){0} : argument;
}

bool template_arguments_check(Checker *checker, const SyntaxPath *path, TemplateArguments *arguments) {
    bool is_valid = true;
    syntax_each (syntax, expressions_expand(checker, path->arguments)) {
        vec_push(checker->arena, arguments, template_argument_check(checker, syntax));
        is_valid &= !template_argument_is_empty(vec_last(arguments));
    }
    return is_valid;
}

static Symbol *argument_symbol(Checker *checker, const Token *name, TemplateArgument argument) {
    Symbol *symbol =
        argument.pack ? pack_new(checker, name) : symbol_new(checker, SYMBOL_TYPE, name, argument.type);
    symbol->is_template_parameter = true;
    if (argument.pack) {
        vec_each (element, argument.pack) pack_add(checker, symbol, argument_symbol(checker, name, *element));
    } else if (argument.value) {
        symbol->kind = SYMBOL_VARIABLE;
        symbol->type = argument.value->type;
        symbol->replacement = argument.value;
    } else if (argument.template && !argument.type) {
        symbol->kind = SYMBOL_TEMPLATE;
        symbol->template = argument.template;
    } else if (!argument.type) {
        symbol->type = BASIC(ERROR); // an element that could not be deduced
    }
    return symbol;
}

static void parameter_bind(Checker *checker, Scope *scope, const SyntaxDeclaration *parameter,
                           TemplateArgument argument) {
    const Token *name = parameter->last->name;
    if (name && !template_argument_is_empty(argument))
        scope_bind_in(checker, scope, name->name, argument_symbol(checker, name, argument), SPACE_ORDINARY);
}

Scope *template_bind(Checker *checker, const Template *template, const TemplateArguments *arguments) {
    Scope *scope = scope_new(checker, SCOPE_TEMPLATE, template->scope);
    scope->template = template_name(template)->name;
    scope->arguments = *arguments;
    const SyntaxDeclaration *parameter = template->head->parameters;
    for (uint32_t i = 0; parameter && i < arguments->count; i++, parameter = parameter->next)
        parameter_bind(checker, scope, parameter, arguments->items[i]);
    return scope;
}

Context template_enter(Checker *checker, const Template *template, const TemplateArguments *arguments) {
    return context_turn(checker, template_bind(checker, template, arguments), template->visible_until);
}

// A value's placeholder is no constant, so nothing is concluded from it. A pack has just one.
TemplateArguments template_placeholders(Checker *checker, const Template *template) {
    TemplateArguments placeholders = {0};
    syntax_each (parameter, template->head->parameters) {
        const Token *name = parameter->last->name;
        bool is_pack = parameter->last->expansion;
        TemplateArgument argument = {0};
        if (parameter->kind == DECLARE_TYPE_PARAMETER) {
            argument.type =
                checker_new(checker, Type, TYPE_GENERIC,
                            .generic = {placeholders.count, name ? name->name->text : "?", is_pack});
        } else {
            argument.value = checker_new(checker, Expression, EXPRESSION_CURRENT,
                                         .flags = IS_PLACEHOLDER | (is_pack ? IS_PACK : 0),
                                         .type = BASIC(INT), .integer = placeholders.count);
        }
        if (is_pack)
            argument = (TemplateArgument){
                .pack = checker_new(checker, TemplateArguments,
                                    arena_copy(checker->arena, &argument, sizeof argument), 1, 1)};
        vec_push(checker->arena, &placeholders, argument);
    }
    return placeholders;
}

static bool value_convert(Checker *checker, const SyntaxDeclaration *parameter, const Expression **value,
                          Location location) {
    const Expression *given = *value;
    const Type *type =
        specifiers_deduce(parameter->specifiers) ? given->type : type_name_check(checker, parameter);
    if (type_is_error(type)) return false;
    if (given->flags & IS_PLACEHOLDER) return true;
    type = type_decayed(checker->arena,
                        type->is_reference && type_is_function_pointer(type) ? type->base : type);
    bool is_related =
        type_is_integer(type)
            ? type_is_integer(given->type) &&
                  (type_matches(type, given->type) || (!type_is_enum(type) && !type_is_scoped(given->type)))
            : type->kind == TYPE_POINTER && (is_null_constant(given) || type_matches(type, given->type));
    *value = is_related ? constant_convert(checker, given, type) : NULL;
    if (*value && (*value)->integer == given->integer) return true;
    report_error(checker, location, "the argument %s, of type '%s', is no value of '%s'",
                 template_argument_spell(checker, (TemplateArgument){.value = given}), NAME_OF(given->type),
                 NAME_OF(type));
    return false;
}

static bool argument_convert(Checker *checker, const SyntaxDeclaration *parameter, TemplateArgument *argument,
                             const char *label, Location location) {
    bool is_type = parameter->kind == DECLARE_TYPE_PARAMETER;
    if (argument->pack) {
        if (argument->pack->count > LIMIT_PACK) report_limit(checker, location, OVER_LIMIT(PACK));
        vec_each (element, argument->pack)
            if (!argument_convert(checker, parameter, element, label, location)) return false;
        return steps_take(checker, argument->pack->count, location);
    }
    if (!is_type && argument->value) return value_convert(checker, parameter, &argument->value, location);
    if (is_type && (parameter->templates ? argument->template != NULL : argument->type != NULL)) {
        *argument = parameter->templates ? (TemplateArgument){.template = argument->template}
                                         : (TemplateArgument){.type = argument->type};
        return true;
    }
    report_error(checker, location, "%s takes %s, not '%s'", label,
                 !is_type               ? "a value"
                 : parameter->templates ? "a template"
                                        : "a type",
                 template_argument_spell(checker, *argument));
    return false;
}

// Either the first declaration or the definition may hold it.
static TemplateArgument default_find(Checker *checker, const Template *template,
                                     const SyntaxDeclaration *parameter, const TemplateArguments *arguments,
                                     uint32_t index, bool *exists) {
    const SyntaxInitializer *initializer = parameter->last->initializer;
    *exists = initializer && initializer->expression;
    if (*exists) return template_argument_check(checker, initializer->expression);
    const Template *definition = template->definition;
    if (!definition || definition == template) return (TemplateArgument){0};
    parameter = definition->head->parameters;
    for (uint32_t i = 0; i < index; i++) parameter = parameter->next;
    Context outer = template_enter(checker, definition, arguments);
    TemplateArgument argument = default_find(checker, definition, parameter, arguments, index, exists);
    checker->context = outer;
    return argument;
}

static bool argument_complete(Checker *checker, const Template *template, const SyntaxDeclaration *parameter,
                              TemplateArguments *arguments, uint32_t index, Location location) {
    if (index == arguments->count) vec_push(checker->arena, arguments, (TemplateArgument){0});
    TemplateArgument *argument = &arguments->items[index];
    const Token *name = parameter->last->name;
    const char *label = name ? name->name->text : "a parameter";
    bool has_default = true;
    if (template_argument_is_empty(*argument))
        *argument = parameter->last->expansion
                        ? (TemplateArgument){.pack = arena_new(checker->arena, TemplateArguments)}
                        : default_find(checker, template, parameter, arguments, index, &has_default);
    if (!has_default)
        report_error(checker, location, "nothing says what '%s' of '%s' is", label,
                     token_text(template_name(template)));
    if (template_argument_is_empty(*argument) ||
        !argument_convert(checker, parameter, argument, label, location))
        return false;
    parameter_bind(checker, checker->context.scope, parameter, *argument);
    return true;
}

bool template_arguments_complete(Checker *checker, const Template *template, TemplateArguments *arguments,
                                 Location location) {
    uint32_t count = template_parameter_count(template), index = 0;
    template_arguments_group(checker, template, arguments);
    if (arguments->count > count) {
        report_error(checker, location, "'%s' takes %u template argument%s, not %u",
                     token_text(template_name(template)), count, count == 1 ? "" : "s", arguments->count);
        return false;
    }
    // A default may need its own template again, before there is any instance to count.
    if (checker->completion_depth > LIMIT_INSTANCE_DEPTH)
        report_limit(checker, location, OVER_LIMIT(INSTANCE_DEPTH));
    if (!steps_take(checker, count, location)) return false;
    checker->completion_depth++;
    Context outer = template_enter(checker, template, &(TemplateArguments){0});
    bool is_valid = true;
    syntax_each (parameter, template->head->parameters)
        is_valid = is_valid && argument_complete(checker, template, parameter, arguments, index++, location);
    checker->context = outer;
    checker->completion_depth--;
    return is_valid;
}

// Two types are the same just if these words are.
typedef Vec(uint64_t) Key;

static void key_add_type(Arena *arena, Key *key, const Type *type) {
    for (; type; type = type->base) {
        vec_push(arena, key,
                 type->kind | (type->qualifiers & NAMED_QUALIFIERS) << 8 | type->is_reference << 16 |
                     type->is_rvalue << 17 | type->is_null << 18 |
                     (type->kind == TYPE_GENERIC && type->generic.is_pack) << 19);
        if (type->kind == TYPE_FUNCTION) {
            vec_push(arena, key, type->signature->parameters.count);
            vec_each (parameter, &type->signature->parameters)
                key_add_type(arena, key, parameter->symbol->type);
        } else if (type->kind == TYPE_ARRAY && type->array.extent.variable) {
            const Expression *placeholder = type->array.extent.variable->replacement;
            vec_push(arena, key, (uint64_t)INT64_MIN + (placeholder ? (uint32_t)placeholder->integer : 0));
        } else if (type->kind != TYPE_POINTER) {
            vec_push(arena, key,
                     type->kind == TYPE_ARRAY     ? (uint64_t)type->array.extent.length
                     : type->kind == TYPE_GENERIC ? type->generic.index
                                                  : (uintptr_t)type->tag);
        }
    }
}

// The types of the values count for an instance, for the sake of `template <auto>`.
static void key_add(Arena *arena, Key *key, const TemplateArgument *arguments, uint32_t count,
                    bool has_value_types) {
    vec_push(arena, key, count);
    for (const TemplateArgument *argument = arguments; count--; argument++) {
        const Expression *value = argument->value;
        vec_push(arena, key,
                 argument->type   ? 0
                 : argument->pack ? 1
                 : !value         ? 2
                                  : 3 + (value->flags & (IS_PLACEHOLDER | IS_PACK)));
        if (argument->type)
            key_add_type(arena, key, argument->type);
        else if (argument->pack)
            key_add(arena, key, argument->pack->items, argument->pack->count, has_value_types);
        else
            vec_push(arena, key, value ? (uint64_t)value->integer : (uintptr_t)argument->template);
        if (value && has_value_types) key_add_type(arena, key, value->type);
    }
}

bool template_argument_equals(Checker *checker, TemplateArgument a, TemplateArgument b) {
    if (a.type && a.type == b.type) return true;
    Key first = {0}, second = {0};
    key_add(checker->arena, &first, &a, 1, false);
    key_add(checker->arena, &second, &b, 1, false);
    return first.count == second.count &&
           memcmp(first.items, second.items, first.count * sizeof *first.items) == 0;
}

void **template_instance(Checker *checker, Template *template, const TemplateArguments *arguments) {
    Key key = {0};
    key_add(checker->arena, &key, arguments->items, arguments->count, true);
    return &map_enter(checker->arena, &template->instances, key.items, key.count * sizeof *key.items)->value;
}

bool type_is_dependent(const Type *type) {
    if (type_is_variably_modified(type)) return true;
    while (type->base) type = type->base;
    return type->kind == TYPE_GENERIC || (type->kind == TYPE_RECORD && type->tag->is_dependent);
}

bool template_arguments_are_dependent(const TemplateArguments *arguments) {
    vec_each (argument, arguments)
        if (argument->type   ? type_is_dependent(argument->type)
            : argument->pack ? template_arguments_are_dependent(argument->pack)
                             : argument->value && argument->value->flags & IS_PLACEHOLDER)
            return true;
    return false;
}

const char *template_argument_spell(Checker *checker, TemplateArgument argument) {
    const Expression *value = argument.value;
    if (argument.type) return NAME_OF(argument.type);
    if (argument.template) return token_text(template_name(argument.template));
    if (!value || value->flags & IS_PLACEHOLDER) return "?";
    if (value->type->kind == TYPE_BOOL) return value->integer ? "true" : "false";
    const Function *function = function_pointed(checker, value);
    if (!function) return constant_spell(checker, value);
    const char *name =
        function->owner ? function->name : scope_qualify(checker->arena, function->scope, function->name);
    return function->instance ? arena_format(checker->arena, "%s<%s>", name, function->instance) : name;
}

const char *template_arguments_spell(Checker *checker, const TemplateArguments *arguments) {
    Text text = {.arena = checker->arena};
    TemplateArguments flat = template_arguments_flatten(checker, arguments);
    vec_each (argument, &flat)
        text_format(&text, "%s%s", text.length ? "," : "", template_argument_spell(checker, *argument));
    return text.length > LONGEST_SPELLING
               ? arena_format(checker->arena, "%.*s...", LONGEST_SPELLING, text.data)
               : text_string(&text);
}
