// Finds the declarations of a CUDA file that its kernels may need, by following the names that each mentions.
// Nothing else is parsed, so host code may be any C++ at all. Names are matched without their scopes, which
// keeps too much rather than too little: the checker reports an error in a declaration only once it is used.
#include "frontend/cuda/selection.h"
#include "frontend/preprocessor/library.h"

// Host functions and variables are out of a kernel's reach, whatever they are called. A kernel's explicit
// instantiation need not say __global__.
static bool is_reachable(const Selection *selection, const DeclaredName *declared) {
    const Declaration *declaration = name_declaration(selection, declared);
    const Token *tokens = selection->outline.tokens;
    if (tokens[declaration->start].kind == TOKEN_EXTERN &&
        tokens[declaration->start + 1].kind == TOKEN_TEMPLATE)
        return false;
    if (declaration->is_instance && tokens[declaration->start + 1].kind != TOKEN_LESS)
        return declaration->is_function && name_known(selection, declared->name)->kernel_count;
    if (declaration->on_device || declaration->is_constexpr || declaration->is_typedef ||
        declaration->is_using || declaration->is_defaulted || declared->name->is_built_in ||
        (cuda_may_be_device(&selection->outline, declaration) && declared->token == declaration->name))
        return true;
    return !declaration->is_function && (declaration->is_constant || declared->token < declaration->type_end);
}

static Known *name_learn(Selection *selection, Name *name) {
    if (!name->mark) {
        name->mark = selection->known.count;
        vec_push(selection->arena, &selection->known, (Known){.name = name});
    }
    return name_known(selection, name);
}

static void names_learn(Selection *selection, Token *tokens) {
    const Outline *outline = &selection->outline;
    vec_push(selection->arena, &selection->known, (Known){0});
    vec_each (declared, &outline->names)
        if (name_declaration(selection, declared)->is_kernel)
            name_learn(selection, declared->name)->kernel_count++;
    for (uint32_t i = outline->names.count; i--;) {
        const DeclaredName *declared = &outline->names.items[i];
        const Declaration *declaration = name_declaration(selection, declared);
        declared->name->flags |= NAME_IS_DECLARED;
        bool is_hosts = !is_reachable(selection, declared);
        if (is_hosts) declared->name->flags |= NAME_OF_HOST;
        if (is_hosts && !declaration->is_asked) continue;
        Known *known = name_learn(selection, declared->name);
        known->is_type |= declared->is_type;
        known->is_class |= declared->is_type && declaration->type_end;
        selection->next_declared[i] = known->first_declared;
        known->first_declared = i + 1;
        if ((!declaration->is_kernel || declaration->is_template) &&
            !(tokens[declared->token].flags & TOKEN_MAY_BE_HOSTS))
            tokens[declared->token].flags |= TOKEN_IS_DECLARED;
    }
}

static bool token_ends_type(const Selection *selection, const Token *token) {
    return token->kind == TOKEN_IDENTIFIER ? name_known(selection, token->name)->is_type
                                           : token_is_type_keyword(token);
}

bool token_is_variable(const Selection *selection, const Token *first, const Token *token) {
    if (token[1].kind == TOKEN_LEFT_PAREN || token[1].kind == TOKEN_SCOPE || token[1].kind == TOKEN_LESS)
        return false;
    if (token > first && token[-1].kind == TOKEN_IDENTIFIER) return true;
    while (--token >= first) {
        TokenKind kind = token->kind;
        if (kind != TOKEN_STAR && kind != TOKEN_AMPERSAND && kind != TOKEN_CONST && kind != TOKEN_RESTRICT)
            return token_ends_type(selection, token);
    }
    return false;
}

void declaration_reach(Selection *selection, uint32_t index, const Token *kernel) {
    Selected *selected = &selection->selected[index];
    if (selected->kernel) return;
    selected->kernel = kernel;
    vec_push(selection->arena, &selection->pending, index);
}

static void name_reach(Selection *selection, const Name *name, const Token *kernel) {
    Known *known = name_known(selection, name);
    if (known->reached) return;
    known->reached = true;
    for (uint32_t i = known->first_declared; i; i = selection->next_declared[i - 1])
        declaration_reach(selection, selection->outline.names.items[i - 1].declaration, kernel);
    if (name_fallback(name)) name_reach(selection, name->counterpart, kernel);
}

static void locals_end(Selection *selection, uint32_t depth) {
    while (selection->locals.count && vec_last(&selection->locals).depth >= depth)
        name_known(selection, vec_pop(&selection->locals).name)->hidden--;
}

static void word_reach(Selection *selection, const char *word, const Token *kernel) {
    name_reach(selection, name_intern(selection->names, word, strlen(word)), kernel);
}

// A range-based `for` may call functions that it does not name.
static void loop_follow(Selection *selection, const Token *token, const Token *end, const Token *kernel) {
    while (token < end && token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_COLON) token++;
    if (token == end || token->kind != TOKEN_COLON) return;
    word_reach(selection, "begin", kernel);
    word_reach(selection, "end", kernel);
}

// A parameter or local variable hides an outer name, which may well be some host object's.
static void mentions_follow(Selection *selection, const Token *first, const Token *end, const Token *kernel) {
    uint32_t braces = 0, parentheses = 0;
    for (const Token *token = first; token < end; token++) {
        if (token->kind == TOKEN_RIGHT_BRACE) locals_end(selection, braces);
        if (token->kind == TOKEN_FOR) loop_follow(selection, token, end, kernel);
        braces += (token->kind == TOKEN_LEFT_BRACE) - (token->kind == TOKEN_RIGHT_BRACE);
        parentheses += (token->kind == TOKEN_LEFT_PAREN) - (token->kind == TOKEN_RIGHT_PAREN);
        Known *known = token->kind == TOKEN_IDENTIFIER ? name_known(selection, token->name) : NULL;
        TokenKind before = token > first ? token[-1].kind : TOKEN_END;
        if (!known || !known->name || before == TOKEN_DOT || before == TOKEN_ARROW ||
            token->flags & TOKEN_OF_HOST)
            continue;
        if ((!braces && !parentheses) || token + 1 == end || !token_is_variable(selection, first, token)) {
            if (!known->hidden || known->is_type || before == TOKEN_SCOPE)
                name_reach(selection, token->name, kernel);
        } else if (!braces || !parentheses) { // the end of a `for` is not known, so its names hide nothing
            known->hidden++;
            vec_push(selection->arena, &selection->locals, (Local){token->name, braces});
        }
    }
    locals_end(selection, 0);
}

static void pending_follow(Selection *selection) {
    while (selection->done < selection->pending.count) {
        uint32_t index = selection->pending.items[selection->done++];
        Selected *selected = &selection->selected[index];
        selected->start = selection->stripped.count;
        cuda_strip(&selection->outline, &selection->outline.declarations.items[index], &selection->stripped);
        selected->end = selection->stripped.count;
        mentions_follow(selection, selection->stripped.items + selected->start,
                        selection->stripped.items + selected->end, selected->kernel);
        if (selection->done == selection->pending.count) operators_reach(selection);
    }
}

// What only the host's prototypes mention changes no kernel's code, so it comes after the check for taint.
static void prototypes_follow(Selection *selection) {
    const Tokens *stripped = &selection->stripped;
    for (uint32_t i = 0; i < stripped->count; i++) {
        const Token *token = &stripped->items[i];
        if (token->flags & TOKEN_OF_HOST && token->kind == TOKEN_IDENTIFIER &&
            !token_is_variable(selection, stripped->items, token))
            name_reach(selection, token->name, first_kernel(selection));
        if (i + 1 == stripped->count) pending_follow(selection);
    }
}

// Kernels that share a name are told apart by words before and after it.
static bool kernel_is_meant(const Selection *selection, const Name *name, const char *wanted) {
    const char *colon = strrchr(wanted, ':');
    return name_known(selection, name)->kernel_count > 1
               ? strstr(wanted, name->text) != NULL
               : strcmp(colon ? colon + 1 : wanted, name->text) == 0;
}

static bool kernel_is_wanted(const Selection *selection, const DeclaredName *declared) {
    const PreprocessorOptions *options = selection->options;
    for (size_t i = 0; i < options->instance_count; i++)
        if (kernel_is_meant(selection, declared->name, options->instances[i].kernel)) return true;
    for (size_t i = 0; i < options->kernel_count; i++)
        if (kernel_is_meant(selection, declared->name, options->kernels[i])) return true;
    return !options->kernel_count && !name_declaration(selection, declared)->is_template;
}

static void kernels_reach(Selection *selection, bool all) {
    vec_each (declared, &selection->outline.names)
        if (name_declaration(selection, declared)->is_kernel &&
            (all || kernel_is_wanted(selection, declared)))
            name_reach(selection, declared->name, &selection->outline.tokens[declared->token]);
    pending_follow(selection);
}

// Whether it specializes what a kernel may reach by another name: a class of the library, as is_arithmetic_v
// does is_arithmetic, or the member of a class that has an alias.
static bool specializes_unseen(const Selection *selection, const DeclaredName *declared) {
    const Declaration *declaration = name_declaration(selection, declared);
    if (declared->is_type)
        return selection->outline.tokens[declared->token + 1].kind == TOKEN_LESS &&
               library_next(library_choose(true), declared->name, NULL);
    const Known *known = name_known(selection, declared->name);
    return declaration->is_instance && declaration->on_device && declared->token == declaration->qualifier &&
           known->is_type && !known->is_class;
}

static void specializations_reach(Selection *selection) {
    vec_each (declared, &selection->outline.names)
        if (selection->done && specializes_unseen(selection, declared))
            declaration_reach(selection, declared->declaration, first_kernel(selection));
}

// A template that has no instance is kept only to be listed, so no missing header can change its code. If no
// kernel has a wanted name, all go on, so that the checker can say which there are.
static void declarations_choose(Selection *selection, const Tokens *requests, const TaintedTokens *tainted) {
    kernels_reach(selection, false);
    if (selection->done && requests->count)
        mentions_follow(selection, requests->items, requests->items + requests->count,
                        first_kernel(selection));
    specializations_reach(selection);
    pending_follow(selection);
    taints_check(selection, tainted);
    macro_lines_check(selection);
    if (!selection->options->kernel_count || !selection->done) kernels_reach(selection, true);
    const Token *tokens = selection->outline.tokens;
    vec_each (declaration, &selection->outline.declarations) // which may name an alias
        if (declaration->kind == OUTLINE_DIRECTIVE)
            mentions_follow(selection, tokens + declaration->start, tokens + declaration->end, tokens);
    pending_follow(selection);
    prototypes_follow(selection);
}

// A namespace from which nothing is kept stays, since a using-directive may name it.
static void declarations_keep(Selection *selection, Tokens *kept) {
    const Outline *outline = &selection->outline;
    // With room for the prelude, which goes in front.
    vec_reserve(selection->arena, kept, selection->stripped.count + selection->stripped.count / 8);
    for (uint32_t i = 0; i < outline->declarations.count; i++) {
        const Declaration *declaration = &outline->declarations.items[i];
        uint32_t start = kept->count;
        if (declaration->kind != OUTLINE_PLAIN) cuda_strip(outline, declaration, kept);
        for (uint32_t j = selection->selected[i].start; j < selection->selected[i].end; j++)
            vec_push(selection->arena, kept, selection->stripped.items[j]);
        if (kept->count > start) kept->items[start].flags |= TOKEN_STARTS_ITEM;
    }
}

Tokens cuda_select(const PreprocessorOptions *options, const Preprocessed *source, Names *names,
                   Diagnostics *diagnostics) {
    const Tokens *tokens = &source->tokens;
    Arena *arena = names->arena;
    Selection selection = {.options = options, .names = names, .diagnostics = diagnostics, .arena = arena};
    const Outline *outline = &selection.outline;
    Tokens kept = {0};
    if (outline_make(&selection.outline, arena, tokens, diagnostics)) {
        selection.selected = arena_array(arena, Selected, outline->declarations.count);
        selection.next_declared = arena_array(arena, uint32_t, outline->names.count);
        vec_reserve(arena, &selection.stripped, tokens->count);
        cuda_spaces_inherit(&selection.outline, tokens->items);
        cuda_asked_find(&selection.outline);
        cuda_macro_lines_find(&selection.outline);
        names_learn(&selection, tokens->items);
        declarations_choose(&selection, &source->requests, &source->tainted);
        declarations_keep(&selection, &kept);
    }
    vec_each (known, &selection.known)
        if (known->name) known->name->mark = 0;
    vec_each (token, &source->requests) vec_push(arena, &kept, *token);
    vec_push(arena, &kept, vec_last(tokens));
    return kept;
}
