// libFuzzer's own mutations seldom leave a valid program. These work on tokens: they put a phrase in a
// token's place, and add, drop, repeat and splice whole statements.
#include "frontend/lexer/lexer.h"
#include "support/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/language/phrases.h"

typedef struct Span {
    uint32_t start, end;
} Span;

typedef struct Mutation {
    Arena arena;
    Random random;
    Text text;
    Phrases phrases;
    Tokens tokens, donor; // each ends in TOKEN_END
} Mutation;

static Tokens tokens_read(Arena *arena, const char *text) {
    Names names = {.arena = arena};
    Sources sources = {.arena = arena};
    Diagnostics diagnostics = {.sources = &sources, .text = {.arena = arena}};
    Lexer lexer = lexer_make(&names, &diagnostics, text, 0);
    Tokens tokens = {0};
    do vec_push(arena, &tokens, lexer_next(&lexer));
    while (vec_last(&tokens).kind != TOKEN_END);
    return tokens;
}

static void tokens_write(Text *text, const Tokens *tokens, Span span) {
    for (const Token *token = tokens->items + span.start; token < tokens->items + span.end; token++) {
        if (token->flags & TOKEN_STARTS_LINE)
            text_add(text, "\n");
        else if (token->flags & TOKEN_AFTER_SPACE)
            text_add(text, " ");
        text_add(text, token_text(token));
    }
}

static bool ends_statement(const Token *token) {
    return token->kind == TOKEN_SEMICOLON || token->kind == TOKEN_LEFT_BRACE ||
           token->kind == TOKEN_RIGHT_BRACE;
}

// The statement or declaration that starts at or after a random token. It may be empty.
static Span statement_choose(Random *random, const Tokens *tokens) {
    uint32_t last = tokens->count - 1, start = (uint32_t)random_between(random, 0, last);
    while (start && start < last && !ends_statement(&tokens->items[start - 1])) start++;
    uint32_t end = start;
    for (int depth = 0; end < last;) {
        TokenKind kind = tokens->items[end].kind;
        depth += (kind == TOKEN_LEFT_BRACE || kind == TOKEN_LEFT_PAREN) -
                 (kind == TOKEN_RIGHT_BRACE || kind == TOKEN_RIGHT_PAREN);
        if (depth < 0) break;
        end++;
        if (!depth && (kind == TOKEN_SEMICOLON || kind == TOKEN_RIGHT_BRACE)) break;
    }
    return (Span){start, end};
}

static bool is_type_word(const Token *token) {
    static const char *const words[] = {"int",  "float", "double", "long", "unsigned",
                                        "char", "short", "bool",   "half"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_is_word(token, words[i])) return true;
    return false;
}

static bool is_variable(const Token *token, const Token *first) {
    return token->kind == TOKEN_IDENTIFIER && token->name->length < 4 && !is_type_word(token) &&
           token[1].kind != TOKEN_LEFT_PAREN && (token == first || token[-1].kind != TOKEN_DOT);
}

// Writes the tokens before `end`, and offers the last variables among them to the phrases that follow.
static void head_write(Mutation *mutation, uint32_t end) {
    const Token *first = mutation->tokens.items;
    tokens_write(&mutation->text, &mutation->tokens, (Span){0, end});
    text_add(&mutation->text, " ");
    for (const Token *token = first + end; token > first && mutation->phrases.names.count < 12;)
        if (is_variable(--token, first))
            vec_push(&mutation->arena, &mutation->phrases.names, token->name->text);
}

static void tail_write(Mutation *mutation, uint32_t start) {
    text_add(&mutation->text, " ");
    tokens_write(&mutation->text, &mutation->tokens, (Span){start, mutation->tokens.count - 1});
}

static void phrase_add(Mutation *mutation, const char *pattern) {
    phrases_write(&mutation->phrases, pattern, (int)random_between(&mutation->random, 2, 4));
}

// What may stand in the token's place, or NULL.
static const char *token_pattern(Mutation *mutation, const Token *token) {
    Random *random = &mutation->random;
    if (token->kind == TOKEN_NUMBER) return random_of(random, const char *, "@N", "@C", "@c", "@e");
    if (token->kind == TOKEN_STRING) return "@F";
    if (is_type_word(token)) return random_of(random, const char *, "@T", "@T", "@t", "@G @T");
    if (is_variable(token, mutation->tokens.items)) return random_of(random, const char *, "@v", "@l", "@e");
    if (token->kind == TOKEN_IDENTIFIER && random_chance(random, 10)) return "@L";
    if (token->kind >= TOKEN_AMPERSAND && token->kind <= TOKEN_OR) return "@X";
    return token->kind >= TOKEN_ASSIGN && token->kind <= TOKEN_PIPE_ASSIGN ? "@E" : NULL;
}

static void token_replace(Mutation *mutation) {
    const Tokens *tokens = &mutation->tokens;
    uint32_t at = (uint32_t)random_between(&mutation->random, 0, tokens->count - 1);
    const char *pattern = NULL;
    while (at < tokens->count - 1 && !(pattern = token_pattern(mutation, &tokens->items[at]))) at++;
    head_write(mutation, at);
    if (!pattern) return;
    phrase_add(mutation, pattern);
    tail_write(mutation, at + 1);
}

static bool in_braces(const Tokens *tokens, uint32_t at) {
    int depth = 0;
    for (const Token *token = tokens->items; token < tokens->items + at; token++)
        depth += (token->kind == TOKEN_LEFT_BRACE) - (token->kind == TOKEN_RIGHT_BRACE);
    return depth > 0;
}

// Keeps or drops a statement, and puts before it nothing, a new one, a header that governs it, or one of the
// donor's.
static void statement_change(Mutation *mutation) {
    Random *random = &mutation->random;
    Span span = statement_choose(random, &mutation->tokens);
    bool drops = random_chance(random, 45);
    head_write(mutation, span.start);
    if (drops && random_chance(random, 50))
        ;
    else if (random_chance(random, 25))
        tokens_write(&mutation->text, &mutation->donor, statement_choose(random, &mutation->donor));
    else if (!in_braces(&mutation->tokens, span.start))
        phrase_add(mutation, "@g");
    else if (drops || random_chance(random, 80))
        phrase_add(mutation, "@s");
    else
        phrase_add(mutation, random_of(random, const char *, "if (@e)", "while (@e)", "@J:", "@G",
                                       "for (int w = 0; w < @e; w++)"));
    tail_write(mutation, drops ? span.end : span.start);
}

// The lexer drops comments, so the one that holds the options is carried over here.
static void options_write(Mutation *mutation, const char *source) {
    if (random_chance(&mutation->random, 10))
        phrase_add(mutation, "//@O@O");
    else if (!strncmp(source, "// -", 4) || !strncmp(source, "// sm", 5) || !strncmp(source, "// T=", 5))
        text_append(&mutation->text, source, strcspn(source, "\n"));
}

static size_t source_mutate(Bytes source, Bytes donor, uint8_t *output, size_t room, unsigned seed) {
    Mutation mutation = {.random = {seed}};
    Arena *arena = mutation.text.arena = &mutation.arena;
    const char *text = arena_string(arena, source.data, source.size);
    mutation.phrases = (Phrases){&mutation.text, &mutation.random, strstr(text, "__global__"), {0}};
    mutation.tokens = tokens_read(arena, text);
    mutation.donor = tokens_read(arena, arena_string(arena, donor.data, donor.size));
    options_write(&mutation, text);
    if (random_chance(&mutation.random, 15)) {
        mutation.phrases.cuda = random_chance(&mutation.random, 40);
        phrase_add(&mutation, "\n@P");
    } else {
        (random_chance(&mutation.random, 45) ? token_replace : statement_change)(&mutation);
    }
    size_t size = mutation.text.length < room ? mutation.text.length : room;
    if (size) memcpy(output, mutation.text.data, size);
    arena_free(arena);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (seed % 16 == 0) return LLVMFuzzerMutate(data, size, room);
    return source_mutate((Bytes){data, size}, (Bytes){data, size}, data, room, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *output, size_t room, unsigned seed) {
    return source_mutate((Bytes){data, size}, (Bytes){other, other_size}, output, room, seed);
}
