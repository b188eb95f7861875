#include "frontend/preprocessor/prelude.h"

#include "frontend/preprocessor/library.h"
#include "support/utf8.h"

#include <stdlib.h>

typedef struct Loader {
    const Library *library;
    Lexer lexer; // at the start of the library's text
    uint8_t groups;
    Tokens loaded;
} Loader;

static void name_mention(Loader *loader, Name *name) {
    name->flags |= NAME_MENTIONED;
    if (name->counterpart) name->counterpart->flags |= NAME_MENTIONED;
    for (const LibraryEntry *entry = NULL; (entry = library_next(loader->library, name, entry));) {
        if (entry->is_macro || entry->group & ~loader->groups) continue;
        Lexer lexer = library_lexer(loader->lexer, entry);
        for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_NEWLINE;) {
            if (token.kind == TOKEN_IDENTIFIER && token.name->keyword) token.kind = token.name->keyword;
            vec_push(lexer.names->arena, &loader->loaded, token);
        }
    }
}

static inline void token_mention(Loader *loader, Token token) {
    if (token.kind == TOKEN_IDENTIFIER && !(token.name->flags & NAME_MENTIONED))
        name_mention(loader, token.name);
}

static void stray_report(Diagnostics *diagnostics, const Token *token) {
    const char *text = token_text(token), *quote = strpbrk(text, "\"'");
    uint32_t code;
    if (quote && quote > text && quote[-1] == 'R')
        diagnostic_error(diagnostics, token->location, "C++ raw strings are not supported");
    else if (quote)
        diagnostic_error(diagnostics, token->location, "this %c is not closed on its line", *quote);
    else if (!utf8_decode(text, &code))
        diagnostic_error(
            diagnostics, token->location,
            "this byte is not valid UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8");
    else if (code > ' ' && code < 0x7F)
        diagnostic_error(diagnostics, token->location, "stray '%s'", text);
    else
        diagnostic_error(diagnostics, token->location, "stray character U+%04X; retype it in ASCII", code);
}

static void source_scan(Loader *loader, const Tokens *tokens) {
    vec_each (token, tokens) {
        token_mention(loader, *token);
        if (token->flags & TOKEN_OF_HOST) continue;
        if (token->kind == TOKEN_OTHER || token->kind == TOKEN_HASH || token->kind == TOKEN_PASTE)
            stray_report(loader->lexer.diagnostics, token);
    }
}

static int location_compare(const void *a, const void *b) {
    Location x = ((const Token *)a)->location, y = ((const Token *)b)->location;
    return (x > y) - (x < y);
}

// Returns the declarations in the prelude's own order, in which each follows what it needs.
static Tokens declarations_load(Loader *loader, const Tokens *source, const PreprocessorOptions *options) {
    source_scan(loader, source);
    for (size_t i = 0; i < options->instance_count; i++) {
        Lexer extra =
            lexer_make(loader->lexer.names, loader->lexer.diagnostics, options->instances[i].arguments, 0);
        for (Token token; (token = lexer_next(&extra)).kind != TOKEN_END;) token_mention(loader, token);
    }
    Tokens *loaded = &loader->loaded;
    for (uint32_t i = 0; i < loaded->count; i++) token_mention(loader, loaded->items[i]);
    if (loaded->count) qsort(loaded->items, loaded->count, sizeof(Token), location_compare);
    // A declaration of several names may have come several times.
    uint32_t count = 0;
    vec_each (token, loaded)
        if (!count || token->location != loaded->items[count - 1].location) loaded->items[count++] = *token;
    loaded->count = count;
    vec_push(loader->lexer.names->arena, loaded,
             (Token){.kind = TOKEN_PRELUDE_END, .location = source->items[0].location});
    return *loaded;
}

static void tokens_prepend(Arena *arena, Tokens *tokens, const Tokens *front) {
    uint32_t count = tokens->count;
    vec_each (token, front) vec_push(arena, tokens, *token);
    memmove(tokens->items + front->count, tokens->items, count * sizeof(Token));
    if (front->count) memcpy(tokens->items, front->items, front->count * sizeof(Token));
}

void prelude_prepend(Preprocessed *source, const PreprocessorOptions *options, Names *names,
                     Diagnostics *diagnostics) {
    const Library *library = library_choose(options->cuda);
    Loader loader = {library,
                     .lexer = lexer_make(names, diagnostics, library->prelude, source->library_start),
                     source->library_groups};
    Tokens prelude = declarations_load(&loader, &source->tokens, options);
    tokens_prepend(names->arena, &source->tokens, &prelude);
}

void prelude_suggest(bool cuda, Suggestion *suggestion) {
    const Library *library = library_choose(cuda);
    for (uint32_t i = 0; i < library->entry_count; i++)
        suggestion_offer(suggestion, library->strings + library->entries[i].name);
}
