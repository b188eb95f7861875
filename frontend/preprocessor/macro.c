// Macro definitions (C11 6.10.3). A body is checked once, here, so that substitution can trust its shape.
#include "frontend/preprocessor/state.h"

// While a definition is read, each parameter's Name.mark is its number plus one.
typedef struct Definition {
    Preprocessor *pp;
    Macro *macro;
    Tokens line, parameters;
    uint32_t next;
} Definition;

static bool definition_refuse(Definition *definition, uint32_t index, const char *problem) {
    if (index >= definition->line.count) index = definition->line.count - 1;
    diagnostic_error(definition->pp->diagnostics, definition->line.items[index].location, "%s", problem);
    return false;
}

static bool definition_take(Definition *definition, TokenKind kind) {
    if (definition->next >= definition->line.count || definition->line.items[definition->next].kind != kind)
        return false;
    definition->next++;
    return true;
}

static bool parameters_read(Definition *definition) {
    Macro *macro = definition->macro;
    if (definition_take(definition, TOKEN_RIGHT_PAREN)) return true;
    do {
        uint32_t at = definition->next;
        Name *name = definition_take(definition, TOKEN_IDENTIFIER) ? definition->line.items[at].name : NULL;
        macro->variadic = definition_take(definition, TOKEN_ELLIPSIS);
        if (!name && !macro->variadic)
            return definition_refuse(definition, at, "expected a parameter's name");
        if (!name) name = definition->pp->va_args;
        if (name->mark)
            return definition_refuse(definition, at, "the macro already has a parameter of this name");
        if (macro->parameter_count == LIMIT_MACRO_PARAMETERS)
            return definition_refuse(definition, at, OVER_LIMIT(MACRO_PARAMETERS));
        name->mark = ++macro->parameter_count;
        vec_push(definition->pp->arena, &definition->parameters, (Token){.name = name});
    } while (!macro->variadic && definition_take(definition, TOKEN_COMMA));
    return definition_take(definition, TOKEN_RIGHT_PAREN) ||
           definition_refuse(definition, definition->next, "expected ')' after the macro's parameters");
}

static void parameters_resolve(Definition *definition) {
    for (uint32_t i = definition->next; i < definition->line.count; i++) {
        Token *token = &definition->line.items[i];
        if (token->kind != TOKEN_IDENTIFIER) continue;
        bool optional = token->name == definition->pp->va_opt && definition->macro->variadic;
        if (!optional && !token->name->mark) continue;
        token->kind = TOKEN_PARAMETER;
        token->parameter = (uint16_t)(optional ? definition->macro->parameter_count : token->name->mark - 1);
    }
}

static bool is_va_opt(const Definition *definition, uint32_t index) {
    const Token *token = &definition->line.items[index];
    return token->kind == TOKEN_PARAMETER && token->parameter == definition->macro->parameter_count;
}

static bool pastes_check(Definition *definition, uint32_t from, uint32_t to) {
    const Token *tokens = definition->line.items;
    if (from == to || (tokens[from].kind != TOKEN_PASTE && tokens[to - 1].kind != TOKEN_PASTE)) return true;
    return definition_refuse(definition, tokens[from].kind == TOKEN_PASTE ? from : to - 1,
                             "'##' needs a token on each side");
}

static bool va_opt_check(Definition *definition, uint32_t at) {
    const Token *tokens = definition->line.items;
    for (uint32_t i = at + 1, depth = 0; i < definition->line.count && !is_va_opt(definition, i); i++) {
        if (tokens[i].kind == TOKEN_LEFT_PAREN) depth++;
        if (!depth) break;
        if (tokens[i].kind == TOKEN_RIGHT_PAREN && !--depth) return pastes_check(definition, at + 2, i);
    }
    return definition_refuse(definition, at, "__VA_OPT__ needs parentheses, with no other __VA_OPT__ inside");
}

static bool body_check(Definition *definition) {
    const Tokens *line = &definition->line;
    for (uint32_t i = definition->next; definition->macro->kind == MACRO_FUNCTION && i < line->count; i++) {
        if (line->items[i].kind == TOKEN_HASH &&
            (i + 1 == line->count || line->items[i + 1].kind != TOKEN_PARAMETER))
            return definition_refuse(definition, i, "'#' must be followed by one of the macro's parameters");
        if (is_va_opt(definition, i) && !va_opt_check(definition, i)) return false;
    }
    return pastes_check(definition, definition->next, line->count);
}

// Returns NULL after an error.
static Macro *macro_read(Preprocessor *pp, Lexer *lexer, Name *name, Location location) {
    Macro *macro = arena_new(pp->arena, Macro);
    *macro = (Macro){.name = name, .location = location};
    Definition definition = {pp, macro, line_read(pp, lexer), buffer_take(pp), 0};
    if (definition_take(&definition, TOKEN_LEFT_PAREN) && definition.line.items[0].flags & TOKEN_AFTER_SPACE)
        definition.next = 0;
    if (definition.next) macro->kind = MACRO_FUNCTION;
    bool valid = macro->kind == MACRO_OBJECT || parameters_read(&definition);
    parameters_resolve(&definition);
    valid = valid && body_check(&definition);
    macro->body_count = definition.line.count - definition.next;
    if (macro->body_count)
        macro->body =
            arena_copy(pp->arena, definition.line.items + definition.next, macro->body_count * sizeof(Token));
    vec_each (parameter, &definition.parameters) parameter->name->mark = 0;
    buffer_release(pp, definition.parameters);
    buffer_release(pp, definition.line);
    return valid ? macro : NULL;
}

static Macro *macro_remember(Name *name, Macro *macro) {
    name->flags |= NAME_LOOKED_UP;
    return name->macro = macro;
}

void macro_set(Name *name, Macro *macro) {
    macro_remember(name, macro);
    macro_remember(name_of_user(name), macro);
}

// A user's Name and its built-in counterpart share one Macro, so that neither is expanded within the other.
Macro *macro_load(Preprocessor *pp, Name *name) {
    if (target_macro_value(pp, name))
        return macro_remember(
            name, arena_copy(pp->arena, &(Macro){MACRO_CUDA_TARGET, .name = name}, sizeof(Macro)));
    const LibraryEntry *entry = library_next(pp->library, name, NULL);
    while (entry && !entry->is_macro) entry = library_next(pp->library, name, entry);
    if (!entry) return macro_remember(name, NULL);
    if (name_built_in(pp->names, name) != name)
        return macro_remember(name, macro_find(pp, name->counterpart));
    Location start = pp->result.library_start;
    Lexer lexer = library_lexer(lexer_make(pp->names, pp->diagnostics, pp->library->prelude, start), entry);
    Macro *macro = macro_read(pp, &lexer, name, start + entry->line);
    macro->group = entry->group;
    return macro_remember(name, macro);
}

// Until its header is included, the name of a constant such as FLT_MAX is the user's to declare: the prelude
// has a declaration for it. In a CUDA file conditions do not see it either, since under nvcc they would not.
bool macro_applies(const Preprocessor *pp, const Name *name, const Macro *macro) {
    if (!(macro->group & ~pp->included_groups) || name->is_built_in) return true;
    return pp->in_condition ? !pp->options->cuda : macro->kind == MACRO_FUNCTION;
}

bool macro_is_defined(Preprocessor *pp, Name *name) {
    const Macro *macro = macro_find(pp, name);
    if (macro && macro->kind == MACRO_CUDA_ARCH && target_poses_as_host(pp)) return false;
    return macro && macro_applies(pp, name, macro);
}

static bool macros_equal(const Macro *a, const Macro *b) {
    if (a->kind != b->kind || a->variadic != b->variadic || a->parameter_count != b->parameter_count ||
        a->body_count != b->body_count)
        return false;
    for (uint32_t i = 0; i < a->body_count; i++) {
        const Token *x = &a->body[i], *y = &b->body[i];
        if (x->kind != y->kind || x->name != y->name || x->parameter != y->parameter) return false;
        if (i && (x->flags ^ y->flags) & TOKEN_AFTER_SPACE) return false;
    }
    return true;
}

void macro_define(Preprocessor *pp, Lexer *lexer, const Token *name) {
    Macro *macro = macro_read(pp, lexer, name->name, name->location), *old = name->name->macro;
    if (!macro) return;
    if (old && !macros_equal(old, macro) && !source_is_built_in(pp->diagnostics->sources, old->location)) {
        diagnostic_warning(pp->diagnostics, WARNING_MACRO_REDEFINED, name->location, "'%s' is redefined",
                           name->name->text);
        if (old->location) diagnostic_note(pp->diagnostics, old->location, "it was defined here");
    }
    macro_set(name->name, macro);
}
