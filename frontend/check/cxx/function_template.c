// Function templates: declaring them, deducing their instances for calls, and their partial order (C++17
// [temp.fct]). An instance has its type at once, and its body only when that is needed.
#include "frontend/check/cxx.h"

const Type *function_type_check(Checker *checker, const SyntaxDeclaration *declaration) {
    return declarator_check(checker, specifiers_check(checker, declaration->specifiers, false), declaration,
                            declaration->last);
}

// `(void)` is no parameter.
const SyntaxDeclaration *template_function_parameters(const Template *template) {
    const SyntaxDeclaration *first = template->declaration->last->outermost->function.parameters;
    return first && has_keyword(first->specifiers, TOKEN_VOID) && !first->last->derivations ? NULL : first;
}

const Type *function_template_type(Checker *checker, Template *template) {
    if (template->type) return template->type;
    TemplateArguments placeholders = template_placeholders(checker, template);
    Context outer = template_enter(checker, template, &placeholders);
    Problem problem = {0};
    trial_begin(checker, &problem);
    checker->context.has_placeholders = true;
    syntax_each (parameter, template->head->parameters)
        if (parameter->kind != DECLARE_TYPE_PARAMETER && !specifiers_deduce(parameter->specifiers))
            type_name_check(checker, parameter);
    template->type = function_type_check(checker, template->declaration);
    template->is_opaque = problem.message;
    checker->context = outer;
    return template->type;
}

// Parameters of the templates count as the same if they have the same position.
static bool spellings_match(const Template *a, const SyntaxDeclaration *x, const Template *b,
                            const SyntaxDeclaration *y) {
    for (; x && y; x = x->next, y = y->next) {
        const SyntaxPath *p = x->specifiers ? x->specifiers->path : NULL,
                         *q = y->specifiers ? y->specifiers->path : NULL;
        if (!p != !q || (p && p->range.end - p->range.first != q->range.end - q->range.first)) return false;
        for (const Token *s = p ? p->range.first : NULL, *t = q ? q->range.first : NULL;
             p && s < p->range.end; s++, t++) {
            int index = template_parameter_index(a->head, s);
            bool both_close = s + 1 == p->range.end && s->kind != TOKEN_IDENTIFIER &&
                              t->kind != TOKEN_IDENTIFIER; // as `>>` may
            if ((s->kind != t->kind && !both_close) || index != template_parameter_index(b->head, t) ||
                (index < 0 && s->name != t->name))
                return false;
        }
    }
    return !x && !y;
}

static bool heads_match(const SyntaxTemplate *a, const SyntaxTemplate *b) {
    const SyntaxDeclaration *x = a->parameters, *y = b->parameters;
    while (x && y && x->kind == y->kind && !x->last->expansion == !y->last->expansion &&
           (!x->specifiers || x->specifiers->keywords == y->specifiers->keywords)) {
        x = x->next;
        y = y->next;
    }
    return !x && !y;
}

// Where placeholders are not enough to work out the types, as for `enable_if`, the spelling decides.
bool function_templates_match(Checker *checker, Template *a, Template *b, bool spells_result_alike) {
    if (!heads_match(a->head, b->head) ||
        !type_matches(function_template_type(checker, a), function_template_type(checker, b)))
        return false;
    if (!a->is_opaque && !b->is_opaque) return true;
    SyntaxDeclaration x = *a->declaration, y = *b->declaration;
    x.next = x.last->result;
    y.next = y.last->result;
    return spellings_match(a, a->head->parameters, b, b->head->parameters) &&
           spellings_match(a, template_function_parameters(a), b, template_function_parameters(b)) &&
           (!spells_result_alike || spellings_match(a, &x, b, &y));
}

void function_template_declare(Checker *checker, const SyntaxTemplate *head,
                               const SyntaxDeclaration *declaration) {
    Template *template = template_new(checker, head, declaration);
    Function *function = function_enter(checker, declaration, declaration->last, NULL, false, template);
    template->visible_until = scope_horizon(checker);
    if (function && declaration->kind == DECLARE_FUNCTION) function->template->definition = template;
}

static Function *instance_make(Checker *checker, Function *template, TemplateArguments arguments,
                               Location location) {
    Function *instance = arena_copy(checker->arena, template, sizeof *template);
    instance->is_template = false;
    instance->definition = NULL;
    instance->template_arguments = arguments;
    instance->instance = template_arguments_spell(checker, &arguments);
    instance->scope = template_bind(checker, template->template, &arguments);
    instance->visible_until = template->template->visible_until;
    function_note_origin(checker, instance, location);
    Context outer = context_enter(checker, instance);
    Problem problem = {0};
    trial_begin(checker, &problem);
    checker->context.function = NULL;
    instance->type = function_type_check(checker, template->template->declaration);
    checker->context = outer;
    if (problem.message) report_problem(checker, &problem, 0);
    if (outer.trial && function_lacks_type(instance, &problem)) return instance; // only to be ranked
    if (problem.message || type_is_error(instance->type)) return NULL;
    instance->deduces_result = type_is_undeduced(instance->type->base);
    *template_instance(checker, template->template, &arguments) = instance;
    return instance;
}

Function *function_instantiate(Checker *checker, Function *template, TemplateArguments arguments,
                               Location location) {
    if (!template_arguments_complete(checker, template->template, &arguments, location)) return NULL;
    Function *instance = *template_instance(checker, template->template, &arguments);
    if (instance || !instance_take(checker, location)) return instance;
    return instance_make(checker, template, arguments, location);
}

static Function *deduction_finish(Checker *checker, Function *template, const Deduction *deduction,
                                  Location location) {
    if (!deduction->failure) return function_instantiate(checker, template, deduction->arguments, location);
    report_error(checker, location, "%s", deduction->failure);
    return NULL;
}

Function *function_deduce(Checker *checker, Function *template, const CallSite *site,
                          const Expressions *arguments) {
    Deduction deduction = deduction_start(checker, template->template, site->given);
    uint32_t count = 0;
    bool lacks_some = false;
    syntax_each (parameter, template_function_parameters(template->template)) {
        uint32_t share = parameter_share(parameter, count < arguments->count ? arguments->count - count : 0);
        for (deduction.element = 0; deduction.element < share; deduction.element++, count++) {
            if (count < arguments->count)
                deduce_from_argument(checker, &deduction, parameter, arguments->items[count]);
            lacks_some |= count >= arguments->count && !parameter->last->initializer;
        }
    }
    if (lacks_some ||
        (arguments->count > count && !template->template->declaration->last->outermost->function.is_variadic))
        deduction.failure =
            arena_format(checker->arena, "it has %u parameter%s", count, count == 1 ? "" : "s");
    return deduction_finish(checker, template, &deduction, site->location);
}

Function *function_deduce_conversion(Checker *checker, Function *template, const Type *result,
                                     Location location) {
    Deduction deduction = deduction_start(checker, template->template, NULL);
    deduce_from_parameter(checker, &deduction, template->template->declaration->last->path->conversion,
                          result);
    return deduction_finish(checker, template, &deduction, location);
}

void instance_find_definition(Checker *checker, Function *instance) {
    if (instance->is_specialization || instance->definition) return;
    if (instance->owner) member_find_definition(checker, instance->symbol->function);
    const Template *definition = instance->template->definition;
    if (!definition) return;
    const SyntaxDeclaration *declaration = definition->declaration;
    if (definition == instance->template) {
        instance->definition = declaration;
        return;
    }
    Context outer = template_enter(checker, definition, &instance->template_arguments);
    checker->context.origin = &instance->origin;
    checker->context.trial = NULL;
    const Type *type = function_type_check(checker, declaration);
    if (!type_is_error(type)) function_redeclare(checker, instance, declaration, declaration->last, type);
    checker->context = outer;
}

// The parameters that partial ordering compares: those of the call, less an object that only one has.
typedef struct Compared {
    const SyntaxDeclaration *syntax;
    const Parameter *parameters;
    uint32_t count;
} Compared;

static Compared compared_make(Checker *checker, const Function *function, const Function *other,
                              uint32_t count) {
    const Signature *signature = function_template_type(checker, function->template)->signature;
    Compared compared = {template_function_parameters(function->template), .count = 0};
    uint32_t first = signature->has_object;
    if (!function->owner && other->owner && compared.syntax) {
        compared.syntax = compared.syntax->next;
        first++;
    }
    if (first >= signature->parameters.count) return compared;
    compared.parameters = signature->parameters.items + first;
    compared.count =
        signature->parameters.count - first < count ? signature->parameters.count - first : count;
    return compared;
}

// As parameters, without references and qualifiers. What cannot be worked out is taken to agree.
static bool types_agree(Checker *checker, const Type *own, const Type *other) {
    if (type_is_error(own) || type_is_error(other)) return true;
    const Type *(*strip)(Arena *, const Type *) = own->is_reference ? type_unqualified : type_decayed;
    return template_argument_equals(checker,
                                    (TemplateArgument){.type = strip(checker->arena, type_referred(own))},
                                    (TemplateArgument){.type = strip(checker->arena, type_referred(other))});
}

// Whether the template takes whatever the other's parameters stand for.
static bool template_covers(Checker *checker, Template *template, Compared own, Compared other) {
    Deduction deduction = deduction_start(checker, template, NULL);
    uint32_t count = own.count < other.count ? own.count : other.count;
    Context outer = checker->context;
    trial_begin(checker, &(Problem){0});
    checker->context.has_placeholders = true;
    const SyntaxDeclaration *syntax = own.syntax, *others = other.syntax;
    for (uint32_t i = 0; syntax && others && i < other.count; i++, others = others->next) {
        if (others->last->expansion && !syntax->last->expansion)
            deduction.failure = "one parameter cannot take a pack";
        deduce_from_parameter(checker, &deduction, syntax, other.parameters[i].symbol->type);
        if (syntax->last->expansion)
            deduction.element++;
        else
            syntax = syntax->next;
    }
    template_enter(checker, template, &deduction.arguments);
    bool covers = !deduction.failure;
    syntax = own.syntax;
    for (uint32_t i = 0; covers && syntax && !syntax->last->expansion && i < count;
         i++, syntax = syntax->next) {
        const Type *type = derivations_apply(checker, specifiers_type(checker, syntax->specifiers),
                                             syntax->last->derivations, NULL);
        covers = types_agree(checker, type, other.parameters[i].symbol->type);
    }
    checker->context = outer;
    return covers;
}

// Between references to one type, `&` is more specialized than `&&`, and then `const &` than `&`.
static int references_order(Compared a, Compared b) {
    int order = 0;
    for (uint32_t i = 0; !order && i < a.count && i < b.count; i++) {
        const Type *x = a.parameters[i].symbol->type, *y = b.parameters[i].symbol->type;
        if (!x->is_reference || !y->is_reference) continue;
        order = x->is_rvalue != y->is_rvalue ? x->is_rvalue - y->is_rvalue
                                             : !!(y->base->qualifiers & ~x->base->qualifiers) -
                                                   !!(x->base->qualifiers & ~y->base->qualifiers);
    }
    return order;
}

static bool takes_pack(Compared compared) {
    syntax_each (parameter, compared.syntax)
        if (parameter->last->expansion) return true;
    return false;
}

int function_templates_order(Checker *checker, const Function *a, const Function *b, uint32_t count) {
    if (type_is_error(function_template_type(checker, a->template)) ||
        type_is_error(function_template_type(checker, b->template)))
        return 0;
    Compared first = compared_make(checker, a, b, count), second = compared_make(checker, b, a, count);
    bool first_covers = template_covers(checker, a->template, first, second),
         second_covers = template_covers(checker, b->template, second, first);
    if (!first_covers || !second_covers) return first_covers - second_covers;
    int order = references_order(first, second);
    return order ? order : takes_pack(first) - takes_pack(second);
}

// The instance of one template that has this type, or NULL.
static Function *instance_match(Checker *checker, Function *template, const TemplateArguments *given,
                                const Type *type, Location location) {
    const SyntaxDeclaration *declaration = template->template->declaration;
    const Signature *signature = type->signature;
    Problem *outer = trial_begin(checker, &(Problem){0});
    Deduction deduction = deduction_start(checker, template->template, given);
    deduce_from_parameters(checker, &deduction, template_function_parameters(template->template), signature);
    if (!type_is_undeduced(type->base))
        deduce_from_type(checker, &deduction, declaration, declaration->last->outermost, type->base);
    Function *instance = deduction_finish(checker, template, &deduction, location);
    return substitution_end(checker, outer) && instance &&
                   signature_matches(instance->type->signature, signature)
               ? instance
               : NULL;
}

static Function *instance_choose(Checker *checker, const Symbols *functions,
                                 const SyntaxDeclarator *declarator, const Type *type) {
    TemplateArguments given = {0};
    if (declarator->path && !template_arguments_check(checker, declarator->path, &given)) return NULL;
    Function *best = NULL;
    vec_each (symbol, functions) {
        if ((*symbol)->kind != SYMBOL_FUNCTION || !(*symbol)->function->template) continue;
        Function *instance =
            instance_match(checker, (*symbol)->function, &given, type, declarator->name->location);
        if (instance && (!best || function_templates_order(checker, instance, best, UINT32_MAX) < 0))
            best = instance;
    }
    return best;
}

// Only a kernel's explicit instantiation adds anything. An error in a specialization spoils its templates, so
// that no call falls back to those unnoticed.
void function_instance_declare(Checker *checker, const SyntaxTemplate *head,
                               const SyntaxDeclaration *declaration) {
    const SyntaxDeclarator *declarator = declaration->last;
    Name *name = member_name(checker, declaration, declarator);
    Lookup found = name ? lookup_member(checker, checker->context.scope, name, WANT_ANY) : (Lookup){0};
    const Type *type = function_type_check(checker, declaration);
    Function *instance =
        type_is_error(type) ? NULL : instance_choose(checker, &found.functions, declarator, type);
    const Problem *trial = checker->context.trial;
    if (trial && trial->message) {
        vec_each (symbol, &found.functions)
            if (!head->is_instantiation && !trial->is_absence) scope_note(checker, *symbol);
        return;
    }
    if (!instance) { // it may be a plain member of an instance of a class, or belong to a template of the
                     // host
        if (!head->is_instantiation && class_here(checker))
            declarators_check(checker, declaration);
        else if (found.symbol && !found.symbol->problem && name && !(name->flags & NAME_OF_HOST))
            report_error(checker, declarator->name->location, "this matches no template '%s'", name->text);
        return;
    }
    if (instance->is_kernel) vec_push(checker->arena, &instance->template->exports, instance);
    if (head->is_instantiation) return;
    if (instance->state != BODY_UNCHECKED) {
        report_error(checker, declarator->name->location, "'%s' is specialized after its use",
                     instance->name);
        return;
    }
    instance->is_specialization = true;
    instance->is_deleted = false;
    function_redeclare(checker, instance, declaration, declarator, type);
}
