// Declarations that have a template or a qualified name, and the instances of the templates of classes,
// aliases and variables. An instance of a class has no members until it must be complete.
#include "frontend/check/cxx.h"

Template *symbol_template(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_TEMPLATE) return symbol->template;
    return symbol->kind == SYMBOL_TYPE && symbol->type->kind == TYPE_RECORD ? symbol->type->tag->template
                                                                            : NULL;
}

Template *template_find(Checker *checker, const SyntaxPath *path) {
    SyntaxPath bare = *path;
    bare.has_arguments = false;
    const Symbol *symbol = path_require(checker, path->name, &bare, WANT_TYPE, "template").symbol;
    if (symbol && !symbol_template(symbol))
        report_error(checker, path->name->location, "'%s' is not a template", token_text(path->name));
    return symbol ? symbol_template(symbol) : NULL;
}

bool template_is_alias(const Template *template) {
    return has_keyword(template->declaration->specifiers, TOKEN_TYPEDEF);
}

const SyntaxPath *declaration_path(const SyntaxDeclaration *declaration) {
    const SyntaxTag *tag = declaration->specifiers->tag;
    if (tag && (tag->open || !declaration->last)) return tag->path;
    return declaration->last ? declaration->last->path : NULL;
}

static bool declaration_defines(const SyntaxDeclaration *declaration) {
    return declaration->last || declaration->specifiers->tag->open;
}

static void primary_declare(Checker *checker, Template *template) {
    const Token *name = template_name(template);
    Symbol *symbol = scope_find_here(checker, name->name);
    bool defines = declaration_defines(template->declaration);
    if (symbol && symbol->kind == SYMBOL_TEMPLATE && !(defines && symbol->template->definition) &&
        template_parameter_count(symbol->template) == template_parameter_count(template)) {
        scope_note(checker, symbol);
    } else {
        symbol = symbol_new(checker, SYMBOL_TEMPLATE, name, NULL);
        symbol->template = template;
        scope_declare(checker, symbol);
    }
    template->visible_until = scope_horizon(checker);
    if (defines) symbol->template->definition = template;
}

static void class_template_declare(Checker *checker, const SyntaxTemplate *head,
                                   const SyntaxDeclaration *declaration) {
    const SyntaxTag *tag = declaration->specifiers->tag;
    const SyntaxPath *path = declaration_path(declaration);
    if (declaration->last ? !declaration->last->name || declaration->last->next || (tag && tag->open)
                          : !tag || !tag->name || tag->keyword->kind == TOKEN_ENUM) {
        report_error(checker, head->token->location,
                     "a template declares one class, function, alias or variable");
        return;
    }
    Template *template = template_new(checker, head, declaration);
    if (!path || !path->has_arguments) {
        primary_declare(checker, template);
        return;
    }
    Template *primary = template_find(checker, path);
    template->pattern = path;
    if (primary && !primary->declaration->last != !declaration->last)
        report_error(checker, path->name->location, "'%s' is another kind of template",
                     token_text(path->name));
    else if (primary && declaration_defines(declaration))
        vec_push(checker->arena, &primary->specializations, template);
}

// The `Box<T>` of `template <class T> T Box<T>::get()`, or NULL.
static const SyntaxPath *dependent_qualifier(const SyntaxTemplate *head, const SyntaxPath *path) {
    const SyntaxPath *outermost = NULL;
    for (const SyntaxPath *part = path->qualifier; part; part = part->qualifier)
        if (part->has_arguments) outermost = part;
    for (const Token *token = path->range.first; outermost && token < path->range.end; token++)
        if (template_parameter_index(head, token) >= 0) return outermost;
    return NULL;
}

static void member_template_declare(Checker *checker, const SyntaxDeclaration *declaration,
                                    const SyntaxPath *qualifier) {
    Template *primary = template_find(checker, qualifier),
             *member = template_new(checker, declaration->templates, declaration);
    member->pattern = qualifier;
    if (!declaration->last || declaration->last->path != declaration_path(declaration))
        report_error(checker, declaration->token->location,
                     "defining a template's nested class outside it is not supported");
    else if (primary)
        vec_push(checker->arena, &primary->members, member);
}

// In the scope that any qualifier names.
static void unqualified_check(Checker *checker, const SyntaxDeclaration *declaration,
                              const SyntaxPath *path) {
    const SyntaxTemplate *head = declaration->templates;
    const SyntaxDerivation *outermost = declaration->last ? declaration->last->outermost : NULL;
    bool is_function = outermost && outermost->kind == DERIVE_FUNCTION &&
                       !has_keyword(declaration->specifiers, TOKEN_TYPEDEF);
    while (head && head->next && !head->parameters) head = head->next;
    if (head && is_function)
        (head->parameters ? function_template_declare : function_instance_declare)(checker, head,
                                                                                   declaration);
    else if (head && head->is_instantiation)
        return;
    else if (head && (head->parameters || (path && path->has_arguments)))
        class_template_declare(checker, head, declaration);
    else if (path && path->has_arguments && !declaration->specifiers->is_special)
        report_error(checker, path->name->location, "a specialization needs 'template <>' in front");
    else
        declarators_check(checker, declaration);
}

void template_declaration_check(Checker *checker, const SyntaxDeclaration *declaration) {
    const SyntaxPath *path = declaration_path(declaration);
    if (!scope_is_file(checker)) {
        report_error(checker, declaration->token->location, "this can be declared only outside functions");
        return;
    }
    const SyntaxPath *qualifier =
        declaration->templates && path ? dependent_qualifier(declaration->templates, path) : NULL;
    if (qualifier) {
        member_template_declare(checker, declaration, qualifier);
        return;
    }
    Context outer = checker->context;
    if (path && (path->qualifier || path->is_global)) {
        checker->context.scope = path_scope(checker, path);
        checker->context.layout = NULL;
    }
    if (checker->context.scope) unqualified_check(checker, declaration, path);
    checker->context = outer;
}

static const Origin *origin_new(Checker *checker, const char *name, Location location) {
    const Origin *outer = checker->context.origin;
    return checker_new(checker, Origin, outer, location, (outer ? outer->depth : 0) + 1, name,
                       .is_instance = true);
}

static const char *instance_name(Checker *checker, const Template *template,
                                 const TemplateArguments *arguments) {
    return arena_format(checker->arena, "%s<%s>", token_text(template_name(template)),
                        template_arguments_spell(checker, arguments));
}

static Symbol *class_apply(Checker *checker, Template *template, const TemplateArguments *arguments) {
    const SyntaxTag *syntax = template->declaration->specifiers->tag;
    Tag *tag = tag_new(checker, syntax->keyword->kind, syntax->name, syntax->name->location);
    tag->scope->parent = template->scope;
    tag->template = template;
    tag->arguments = *arguments;
    tag->is_dependent = template_arguments_are_dependent(arguments);
    tag->typedef_name = instance_name(checker, template, arguments);
    return symbol_new(checker, SYMBOL_TYPE, syntax->name, tag->type);
}

static Symbol *alias_apply(Checker *checker, const Template *template, const TemplateArguments *arguments,
                           Location location) {
    const Origin *origin = origin_new(checker, instance_name(checker, template, arguments), location);
    Context outer = template_enter(checker, template, arguments);
    checker->context.origin = origin;
    const Type *type = type_name_check(checker, template->declaration);
    checker->context = outer;
    return type_is_error(type) ? NULL : symbol_new(checker, SYMBOL_TYPE, template_name(template), type);
}

// The variable gets the instance's name, so that its initializer can still name the template.
static Symbol *variable_apply(Checker *checker, const Template *primary, TemplateArguments arguments,
                              Location location) {
    const char *name = instance_name(checker, primary, &arguments);
    if (template_arguments_are_dependent(&arguments)) {
        report_error(checker, location, "'%s' depends on a template", name);
        return NULL;
    }
    const Template *template = specialization_choose(checker, primary, &arguments, location);
    if (!template) return NULL;
    SyntaxDeclaration declaration = *template->declaration;
    SyntaxDeclarator declarator = *declaration.last;
    declarator.name = syntax_invent_name(checker->arena, declarator.name, checker_word(checker, name));
    declarator.path = NULL;
    declaration.declarators = declaration.last = &declarator;
    const Origin *origin = origin_new(checker, name, location);
    Context outer = template_enter(checker, template, &arguments);
    checker->context.origin = origin;
    checker->context.has_placeholders = false;
    Problem problem = {0};
    trial_begin(checker, &problem);
    declarators_check(checker, &declaration);
    Symbol *variable = scope_find_here(checker, declarator.name->name);
    checker->context = outer;
    const Problem *kept = problem_keep(checker, &problem);
    if (variable) variable->problem = kept;
    if (!variable) report_problem(checker, kept, location);
    return variable;
}

Symbol *template_apply(Checker *checker, Template *template, const SyntaxPath *path) {
    Location location = path->name->location;
    TemplateArguments arguments = {0};
    if (!template_arguments_check(checker, path, &arguments) ||
        !template_arguments_complete(checker, template, &arguments, location))
        return NULL;
    Symbol *symbol = *template_instance(checker, template, &arguments);
    if (!symbol && instance_take(checker, location)) {
        symbol = !template->declaration->last  ? class_apply(checker, template, &arguments)
                 : template_is_alias(template) ? alias_apply(checker, template, &arguments, location)
                                               : variable_apply(checker, template, arguments, location);
        *template_instance(checker, template, &arguments) = symbol;
    }
    return symbol && !report_problem(checker, symbol->problem, location) ? symbol : NULL;
}

// An error is kept with the class, since whatever needs it first may be in a trial.
void class_instantiate(Checker *checker, Tag *tag, Location location) {
    if (tag->is_dependent || tag->problem || !nesting_enter(checker, location)) return;
    Context outer = checker->context;
    Problem problem = {0};
    TemplateArguments arguments = tag->arguments;
    trial_begin(checker, &problem);
    checker->context.has_placeholders = false;
    checker->context.origin = origin_new(checker, tag->typedef_name, location);
    tag->source = instance_depth_check(checker, location)
                      ? specialization_choose(checker, tag->template, &arguments, location)
                      : NULL;
    if (tag->source && !tag->is_being_defined) {
        template_enter(checker, tag->source, &arguments);
        tag_define(checker, tag, tag->source->declaration->specifiers->tag);
    }
    checker->context = outer;
    tag->problem = problem_keep(checker, &problem);
    nesting_leave(checker);
}
