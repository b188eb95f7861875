// #pragma and _Pragma. Those that kcc does not know are for other compilers, and are ignored.
#include "frontend/preprocessor/state.h"

// The count is pushed back unexpanded, so that it is expanded as it is read.
static void unroll_run(Preprocessor *pp, const Tokens *line, Location location) {
    Tokens tokens = buffer_take(pp);
    vec_push(pp->arena, &tokens, (Token){.kind = TOKEN_PRAGMA_UNROLL, .location = location});
    for (uint32_t i = 1; i < line->count; i++) vec_push(pp->arena, &tokens, line->items[i]);
    if (token_is_word(line->items, "nounroll"))
        vec_push(pp->arena, &tokens,
                 (Token){.kind = TOKEN_NUMBER, .location = location, .name = name_intern(pp->names, "1", 1)});
    vec_push(pp->arena, &tokens, (Token){.kind = TOKEN_PRAGMA_END, .location = location});
    frame_push(pp, tokens, NULL, false);
}

static void macro_stack_run(Preprocessor *pp, const Tokens *line, bool push) {
    if (line->count != 4 || line->items[2].kind != TOKEN_STRING) {
        diagnostic_error(pp->diagnostics, line->items[0].location, "expected %s(\"NAME\")",
                         line->items[0].name->text);
        return;
    }
    Name *name = name_intern(pp->names, line->items[2].name->text + 1, line->items[2].name->length - 2);
    if (push) {
        vec_push(pp->arena, &pp->saved_macros, (SavedMacro){name, macro_find(pp, name)});
        return;
    }
    for (uint32_t i = pp->saved_macros.count; i--;) {
        SavedMacro *saved = &pp->saved_macros.items[i];
        if (saved->name != name) continue;
        macro_set(name, saved->macro);
        memmove(saved, saved + 1, (--pp->saved_macros.count - i) * sizeof *saved);
        return;
    }
}

static uint16_t packing_read(Preprocessor *pp, const Token *token) {
    static const char *const allowed[] = {"1", "2", "4", "8", "16"};
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (!strcmp(token->name->text, allowed[i])) return (uint16_t)(1 << i);
    diagnostic_error(pp->diagnostics, token->location, "#pragma pack takes 1, 2, 4, 8 or 16");
    return 0;
}

static void pack_run(Preprocessor *pp, const Tokens *line) {
    taint_packing_set(pp);
    if (line->count == 3) pp->packing = 0;
    for (uint32_t i = 2; i + 1 < line->count; i++) {
        const Token *token = &line->items[i];
        if (token_is_word(token, "push"))
            vec_push(pp->arena, &pp->saved_packings, pp->packing);
        else if (token_is_word(token, "pop"))
            pp->packing = pp->saved_packings.count ? vec_pop(&pp->saved_packings) : 0;
        else if (token->kind == TOKEN_NUMBER)
            pp->packing = packing_read(pp, token);
    }
}

static void line_obey(Preprocessor *pp, const Tokens *line, Location location) {
    const Token *word = line->items;
    if (token_is_word(word, "unroll") || token_is_word(word, "nounroll"))
        unroll_run(pp, line, location);
    else if (token_is_word(word, "once"))
        vec_last(&pp->files).contents->once = true;
    else if (token_is_word(word, "push_macro") || token_is_word(word, "pop_macro"))
        macro_stack_run(pp, line, token_is_word(word, "push_macro"));
    else if (token_is_word(word, "pack"))
        pack_run(pp, line);
    else if (line->count == 3 && token_is_word(word + 1, "FP_CONTRACT") && token_is_word(word + 2, "OFF"))
        diagnostic_warning(
            pp->diagnostics, WARNING_UNKNOWN_PRAGMAS, location,
            "FP_CONTRACT is ignored; to keep a product from being fused, store it in a variable");
}

void pragma_run(Preprocessor *pp, Lexer *lexer, Location location) {
    Tokens line = line_read(pp, lexer);
    if (line.count) line_obey(pp, &line, location);
    buffer_release(pp, line);
}

// C11 6.10.9
static const char *destringize(Arena *arena, const Name *string) {
    char *text = arena_array(arena, char, string->length), *end = text;
    for (const char *c = strchr(string->text, '"') + 1; c < string->text + string->length - 1; c++) {
        if (c[0] == '\\' && (c[1] == '"' || c[1] == '\\')) c++;
        *end++ = *c;
    }
    return text;
}

void pragma_operator_run(Preprocessor *pp, Location location) {
    Token string;
    if (token_next(pp).kind != TOKEN_LEFT_PAREN || (string = token_next(pp)).kind != TOKEN_STRING ||
        token_next(pp).kind != TOKEN_RIGHT_PAREN) {
        preprocessor_stop(pp, location, "_Pragma needs a string in parentheses");
        return;
    }
    Lexer lexer = lexer_make(pp->names, pp->diagnostics, destringize(pp->arena, string.name), 0);
    lexer.in_directive = true;
    Tokens line = line_read(pp, &lexer);
    vec_each (token, &line) token->location = location;
    if (line.count) line_obey(pp, &line, location);
    buffer_release(pp, line);
}
