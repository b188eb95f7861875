// Parameter packs and their expansions (C++17 [temp.variadic]). An expansion becomes one copy of its pattern
// for each element. While a copy is checked, a block binds the name of each pack to that element.
#include "frontend/check/cxx.h"

Symbol *pack_new(Checker *checker, const Token *name) { return symbol_new(checker, SYMBOL_PACK, name, NULL); }

void pack_add(Checker *checker, Symbol *pack, Symbol *element) {
    element->pack = pack;
    vec_push(checker->arena, &pack->elements, element);
}

// Within an outer expansion, the name means one element. NULL if it is no pack's.
static const Symbol *pack_of(const Symbol *symbol) {
    return !symbol || symbol->kind == SYMBOL_PACK ? symbol : symbol->pack;
}

static const Symbol *pack_find(Checker *checker, const Token *name) {
    return pack_of(lookup_name(checker, name->name, WANT_ANY).symbol);
}

int64_t pack_length(Checker *checker, const SyntaxExpansion *expansion) {
    int64_t length = -1;
    syntax_each (name, expansion->names) {
        Lookup found = lookup_name(checker, name->token->name, WANT_ANY);
        const Symbol *pack = pack_of(found.symbol);
        if (!steps_take(checker, 1 + (pack ? pack->elements.count : 0), name->token->location)) return -1;
        if (!pack) continue;
        if (found.scope && found.scope->kind == SCOPE_LOCALS && !checker->context.is_unevaluated &&
            pack->elements.count && symbol_is_local(pack->elements.items[0])) {
            capture_refuse(checker, name->token);
            return -1;
        }
        if (length >= 0 && length != pack->elements.count) {
            report_error(checker, name->token->location,
                         "'%s' has %u elements, but the pack before it has %lld", token_text(name->token),
                         pack->elements.count, (long long)length);
            return -1;
        }
        length = pack->elements.count;
    }
    if (length < 0)
        report_error(checker, expansion->dots->location, "there is no pack for this '...' to expand");
    return length;
}

uint32_t pack_enter(Checker *checker, const SyntaxExpansion *expansion, uint32_t index) {
    uint32_t mark = scope_open(checker);
    syntax_each (name, expansion->names) {
        const Symbol *pack = pack_find(checker, name->token);
        if (pack && index < pack->elements.count)
            scope_bind(checker, name->token->name, pack->elements.items[index], SPACE_ORDINARY);
    }
    return mark;
}

static SyntaxExpression *element_new(Checker *checker, const SyntaxExpansion *expansion,
                                     SyntaxExpression *pattern, int64_t index) {
    return checker_new(checker, SyntaxExpression, SYNTAX_ELEMENT, (uint32_t)index, pattern->first,
                       pattern->token, .left = pattern, .expansion = expansion);
}

const SyntaxExpression *expressions_expand(Checker *checker, const SyntaxExpression *first) {
    bool has_expansion = false;
    syntax_each (syntax, first) has_expansion |= syntax->kind == SYNTAX_EXPANSION;
    if (!has_expansion) return first;
    SyntaxExpression *expanded = NULL, **end = &expanded;
    syntax_each (syntax, first) {
        int64_t length = syntax->kind == SYNTAX_EXPANSION ? pack_length(checker, syntax->expansion) : 1;
        if (length < 0) return syntax_checked(checker, &checker->error);
        for (int64_t i = 0; i < length; i++, end = &(*end)->next)
            *end = syntax->kind == SYNTAX_EXPANSION ? element_new(checker, syntax->expansion, syntax->left, i)
                                                    : arena_copy(checker->arena, syntax, sizeof *syntax);
    }
    *end = NULL;
    return expanded;
}

static bool element_expands(const SyntaxInitializer *element) {
    return element->expression && element->expression->kind == SYNTAX_EXPANSION;
}

const SyntaxInitializer *initializer_expand(Checker *checker, const SyntaxInitializer *list) {
    bool has_expansion = false;
    syntax_each (element, list->elements) has_expansion |= element_expands(element);
    if (!has_expansion) return list;
    SyntaxInitializer *expanded = arena_copy(checker->arena, list, sizeof *list), **end = &expanded->elements;
    syntax_each (element, list->elements) {
        if (!element_expands(element)) {
            end = &(*end = arena_copy(checker->arena, element, sizeof *element))->next;
            continue;
        }
        SyntaxExpression alone = *element->expression;
        alone.next = NULL;
        syntax_each (copy, expressions_expand(checker, &alone))
            end = &(*end = checker_new(checker, SyntaxInitializer, element->token,
                                       .expression = (SyntaxExpression *)copy))
                       ->next;
    }
    *end = NULL;
    return expanded;
}

static Expression *empty_fold(Checker *checker, const Token *token) {
    if (token->kind != TOKEN_AND && token->kind != TOKEN_OR && token->kind != TOKEN_COMMA)
        return report_error(checker, token->location, "'%s' cannot fold an empty pack; give it a first value",
                            token_text(token));
    Expression *truth = constant_integer(checker, BASIC(BOOL), token->kind == TOKEN_AND, token->location);
    return token->kind == TOKEN_COMMA ? convert(checker, truth, BASIC(VOID)) : truth;
}

// A fold starts from the side that has no pack.
Expression *fold_check(Checker *checker, const SyntaxExpression *syntax) {
    const SyntaxExpansion *expansion = syntax->expansion;
    if (checker->context.has_placeholders)
        return report_error(checker, syntax->token->location, "this depends on a template");
    int64_t length = pack_length(checker, expansion);
    if (length < 0) return &checker->error;
    bool is_from_right = !syntax->right;
    syntax_each (name, syntax->left ? expansion->names : NULL)
        is_from_right |= name->token < expansion->dots && pack_find(checker, name->token);
    SyntaxExpression *pattern = is_from_right ? syntax->left : syntax->right,
                     *folded = is_from_right ? syntax->right : syntax->left;
    for (int64_t i = 0; i < length; i++) {
        SyntaxExpression *element =
            element_new(checker, expansion, pattern, is_from_right ? length - 1 - i : i);
        folded = !folded ? element
                         : checker_new(checker, SyntaxExpression, SYNTAX_BINARY, 0, syntax->first,
                                       syntax->token, .left = is_from_right ? element : folded,
                                       .right = is_from_right ? folded : element);
    }
    return folded ? expression_check(checker, folded) : empty_fold(checker, syntax->token);
}

Expression *pack_size_check(Checker *checker, const Token *name) {
    const Symbol *pack = pack_find(checker, name);
    if (!pack || checker->context.has_placeholders)
        return report_error(checker, name->location,
                            pack ? "'%s' depends on a template" : "'%s' is not a pack", token_text(name));
    return constant_integer(checker, BASIC(UNSIGNED_LONG), pack->elements.count, name->location);
}

TemplateArguments template_arguments_flatten(Checker *checker, const TemplateArguments *arguments) {
    TemplateArguments flat = {0};
    vec_each (argument, arguments) {
        if (!argument->pack) vec_push(checker->arena, &flat, *argument);
        if (argument->pack)
            vec_each (element, argument->pack) vec_push(checker->arena, &flat, *element);
    }
    return flat;
}

void template_arguments_group(Checker *checker, const Template *template, TemplateArguments *arguments) {
    uint32_t index = 0;
    const SyntaxDeclaration *parameter = template->head->parameters;
    for (; parameter && !parameter->last->expansion; parameter = parameter->next) index++;
    if (!parameter || index >= arguments->count || arguments->items[index].pack) return;
    TemplateArguments *pack = arena_new(checker->arena, TemplateArguments);
    for (uint32_t i = index; i < arguments->count; i++) vec_push(checker->arena, pack, arguments->items[i]);
    arguments->items[index] = (TemplateArgument){.pack = pack};
    arguments->count = index + 1;
}
