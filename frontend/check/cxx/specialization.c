// Which specialization of a template of a class or a variable serves some arguments (C++17
// [temp.class.spec.match]), and which definitions outside a class belong to an instance of it.
#include "frontend/check/cxx.h"

// Those that a specialization is for, with placeholders for its parameters. One that needs more is empty.
static TemplateArguments pattern_placeholders(Checker *checker, const Template *primary,
                                              const Template *template) {
    TemplateArguments placeholders = template_placeholders(checker, template), arguments = {0};
    if (!template->pattern) return placeholders;
    Context outer = template_enter(checker, template, &placeholders);
    checker->context.has_placeholders = true;
    trial_begin(checker, &(Problem){0});
    if (template_arguments_check(checker, template->pattern, &arguments))
        template_arguments_complete(checker, primary, &arguments, 0);
    checker->context = outer;
    return arguments;
}

// Unless the first are whole, they may be fewer.
static bool arguments_agree(Checker *checker, const TemplateArguments *first, const TemplateArguments *second,
                            bool are_whole) {
    TemplateArguments a = template_arguments_flatten(checker, first),
                      b = template_arguments_flatten(checker, second);
    for (uint32_t i = 0; i < a.count && i < b.count; i++) {
        const Expression *x = a.items[i].value, *y = b.items[i].value;
        if (!template_argument_is_empty(a.items[i]) && !template_argument_is_empty(b.items[i]) &&
            !template_argument_equals(checker, a.items[i], b.items[i]))
            return false;
        // They differ in type only for a parameter that is `auto`.
        if (are_whole && x && y && !((x->flags | y->flags) & IS_PLACEHOLDER) &&
            !type_matches(x->type, y->type))
            return false;
    }
    return a.count == b.count || !are_whole || first->count != second->count;
}

// Gives the specialization's own arguments. Among placeholders, what cannot be worked out is taken to agree.
static bool pattern_match(Checker *checker, const Template *primary, Template *template,
                          const TemplateArguments *arguments, TemplateArguments *own) {
    Problem problem = {0}, *outer_trial = trial_begin(checker, &problem);
    Deduction deduction = deduction_start(checker, template, NULL);
    deduce_from_pattern(checker, &deduction, arguments);
    *own = deduction.arguments;
    bool is_lenient = checker->context.has_placeholders;
    bool matches =
        !deduction.failure && (is_lenient || template_arguments_complete(checker, template, own, 0));
    if (matches) {
        TemplateArguments substituted = {0};
        Context outer = template_enter(checker, template, own);
        matches = template_arguments_check(checker, template->pattern, &substituted) &&
                  template_arguments_complete(checker, primary, &substituted, 0);
        checker->context = outer;
        matches = (matches || is_lenient) && arguments_agree(checker, &substituted, arguments, matches);
    }
    return (substitution_end(checker, outer_trial) || is_lenient) && matches;
}

// Whether the first is for all that the second is for. The second may be the primary's definition.
static bool pattern_covers(Checker *checker, const Template *primary, Template *a, const Template *b) {
    TemplateArguments arguments = pattern_placeholders(checker, primary, b), own;
    bool had_placeholders = checker->context.has_placeholders;
    checker->context.has_placeholders = true;
    bool covers = pattern_match(checker, primary, a, &arguments, &own);
    checker->context.has_placeholders = had_placeholders;
    return covers;
}

static bool is_more_specialized(Checker *checker, const Template *primary, Template *a, Template *b) {
    if (!a->head->parameters || !b->head->parameters) return b->head->parameters;
    return pattern_covers(checker, primary, b, a) && !pattern_covers(checker, primary, a, b);
}

Template *specialization_choose(Checker *checker, const Template *primary, TemplateArguments *arguments,
                                Location location) {
    Vec(Template *) matching = {0};
    Template *best = NULL;
    TemplateArguments own, best_own = *arguments;
    for (uint32_t i = 0; i < primary->specializations.count; i++) {
        Template *template = primary->specializations.items[i];
        if (!pattern_match(checker, primary, template, arguments, &own)) continue;
        vec_push(checker->arena, &matching, template);
        if (best && !is_more_specialized(checker, primary, template, best)) continue;
        best = template;
        best_own = own;
    }
    vec_each (other, &matching) {
        if (*other == best || is_more_specialized(checker, primary, best, *other)) continue;
        report_error(checker, location, "more than one specialization of '%s' is for <%s>",
                     token_text(template_name(primary)), template_arguments_spell(checker, arguments));
        return NULL;
    }
    *arguments = best_own;
    return best ? best : primary->definition;
}

// The instance that a class is, or lies in.
static const Tag *instance_around(const Scope *scope) {
    while (scope && !(scope->tag && scope->tag->source)) scope = scope->parent;
    return scope ? scope->tag : NULL;
}

// If the definition is for a member of this class, turns to its text, within the class.
static bool member_enter(Checker *checker, const Tag *instance, Scope *owner, Template *member,
                         Context *outer) {
    const char *qualifier = token_text(member->declaration->last->path->qualifier->name);
    const Template *primary = instance->template;
    Template *source = instance->source;
    TemplateArguments own;
    if (!owner->tag->name || strcmp(qualifier, owner->tag->name) != 0 ||
        !pattern_covers(checker, primary, member, source) ||
        (source->pattern && !pattern_covers(checker, primary, source, member)) ||
        !pattern_match(checker, primary, member, &instance->arguments, &own))
        return false;
    *outer = template_enter(checker, member, &own);
    checker->context.scope->parent = owner;
    return true;
}

static bool member_is_named(const Checker *checker, const Template *member, const Name *name) {
    const SyntaxDeclarator *declarator = member->declaration->last;
    if (!member->declaration->specifiers->is_special || declarator->path->conversion)
        return declarator->name->name == name;
    return name == checker->constructor_name && !declarator->path->is_destructor;
}

// From another template of its class.
static bool differs_only_in_result(Checker *checker, const Function *function) {
    for (const Binding *binding =
             scope_member(checker, function->owner->scope, function->symbol->name, SPACE_ORDINARY);
         binding; binding = binding->shadowed) {
        const Function *other = binding->symbol->kind == SYMBOL_FUNCTION ? binding->symbol->function : NULL;
        if (other && other != function && other->template &&
            function_templates_match(checker, function->template, other->template, false))
            return true;
    }
    return false;
}

static void definition_offer(Checker *checker, Function *function, const Template *member) {
    const SyntaxDeclaration *declaration = member->declaration;
    if (declaration->kind != DECLARE_FUNCTION || !member->head->next != !function->template) return;
    if (function->template) {
        Template *inner = template_new(checker, member->head->next, declaration);
        if (function_templates_match(checker, function->template, inner,
                                     differs_only_in_result(checker, function)))
            function->template->definition = inner;
        return;
    }
    Problem *outer = trial_begin(checker, &(Problem){0});
    const Type *type = function_type_check(checker, declaration);
    if (substitution_end(checker, outer) && type_matches(type, function->symbol->type))
        function_redeclare(checker, function, declaration, declaration->last, type);
}

void member_find_definition(Checker *checker, Function *function) {
    const Tag *instance = instance_around(function->owner->scope);
    for (uint32_t i = 0; instance && i < instance->template->members.count; i++) {
        Template *member = instance->template->members.items[i];
        Context outer;
        if (function->template ? function->template->definition != NULL : function->definition != NULL)
            return;
        if (!member_is_named(checker, member, function->symbol->name) ||
            !member_enter(checker, instance, function->owner->scope, member, &outer))
            continue;
        definition_offer(checker, function, member);
        checker->context = outer;
    }
}

void member_find_initializer(Checker *checker, Scope *scope, Symbol *variable) {
    const Tag *instance = instance_around(scope);
    for (uint32_t i = 0; instance && !variable->storage->is_defined && i < instance->template->members.count;
         i++) {
        Template *member = instance->template->members.items[i];
        Context outer;
        if (!member_is_named(checker, member, variable->name) ||
            !member_enter(checker, instance, scope, member, &outer))
            continue;
        variable->storage->is_defined = true;
        if (member->declaration->last->initializer)
            variable_initialize(checker, variable, member->declaration->last->initializer);
        checker->context = outer;
    }
}

void member_find_destructor(Checker *checker, Tag *tag) {
    const Tag *instance = instance_around(tag->scope);
    for (uint32_t i = 0; instance && !tag->destructor && i < instance->template->members.count; i++) {
        Template *member = instance->template->members.items[i];
        const SyntaxDeclarator *declarator = member->declaration->last;
        Context outer;
        if (!declarator->path->is_destructor || !declaration_has_statements(member->declaration) ||
            !member_enter(checker, instance, tag->scope, member, &outer))
            continue;
        tag->destructor = declarator->name->location;
        checker->context = outer;
    }
}
