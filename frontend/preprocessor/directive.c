// The directives (C11 6.10). Each handler reads to the end of its line.
#include "frontend/lexer/literal.h"
#include "frontend/preprocessor/state.h"

#include <stdlib.h>
#include <string.h>

static void line_append(Preprocessor *pp, Lexer *lexer, Tokens *line) {
    while (lexer->in_directive) {
        Token token = lexer_next(lexer);
        if (token.kind != TOKEN_NEWLINE) vec_push(pp->arena, line, token);
    }
}

Tokens line_read(Preprocessor *pp, Lexer *lexer) {
    Tokens line = buffer_take(pp);
    line_append(pp, lexer, &line);
    return line;
}

static void line_skip(Preprocessor *pp) { buffer_release(pp, line_read(pp, current_lexer(pp))); }

static void line_finish(Preprocessor *pp, const Token *directive) {
    Tokens rest = line_read(pp, current_lexer(pp));
    if (rest.count)
        diagnostic_warning(pp->diagnostics, WARNING_EXTRA_TOKENS, rest.items[0].location,
                           "extra tokens after #%s", directive->name->text);
    buffer_release(pp, rest);
}

static bool macro_name_read(Preprocessor *pp, const Token *directive, Token *name) {
    *name = lexer_next(current_lexer(pp));
    if (name->kind == TOKEN_IDENTIFIER && name->name != pp->defined) return true;
    diagnostic_error(pp->diagnostics, name->location, "#%s needs a macro's name", directive->name->text);
    line_skip(pp);
    return false;
}

static void define_run(Preprocessor *pp, const Token *directive) {
    Token name;
    if (!macro_name_read(pp, directive, &name)) return;
    macro_define(pp, current_lexer(pp), &name);
    taint_name_set(pp, name.name);
}

static void undef_run(Preprocessor *pp, const Token *directive) {
    Token name;
    if (!macro_name_read(pp, directive, &name)) return;
    macro_set(name.name, NULL);
    taint_name_set(pp, name.name);
    line_finish(pp, directive);
}

static void include_run(Preprocessor *pp, const Token *directive) {
    Token token = *directive;
    Tokens line;
    if (lexer_header_name(current_lexer(pp), &token)) {
        line_finish(pp, directive);
        line = buffer_take(pp);
        vec_push(pp->arena, &line, token);
    } else {
        line = line_read(pp, current_lexer(pp));
    }
    frame_push(pp, line, NULL, true);
    const char *name = header_name_read(pp, token.location);
    frame_leave_bounded(pp);
    if (name) header_include(pp, name, token_is_word(directive, "include_next"), token.location);
}

// Evaluates the line of #if, #elif, or one of their forms that end in `def`; sets `tested` for the latter.
static bool test_evaluate(Preprocessor *pp, const Token *directive, Name **tested) {
    if (!strstr(directive->name->text, "def")) {
        frame_push(pp, line_read(pp, current_lexer(pp)), NULL, true);
        bool value = condition_evaluate(pp, directive->location);
        frame_leave_bounded(pp);
        return value;
    }
    Token name;
    if (!macro_name_read(pp, directive, &name)) return false;
    line_finish(pp, directive);
    *tested = name.name;
    bool is_defined = macro_is_defined(pp, name.name);
    taint_name_tested(pp, &name, is_defined);
    return is_defined == !strstr(directive->name->text, "ndef");
}

// Runs a test of the innermost conditional.
static bool test_run(Preprocessor *pp, const Token *directive, bool opens_file, Name **tested) {
    pp->in_condition = true;
    bool holds = test_evaluate(pp, directive, tested);
    pp->in_condition = false;
    const Taint *taint = taint_condition_finish(pp, opens_file);
    if (taint) vec_last(&pp->conditions).taint = vec_last(&pp->conditions).inherited_taint = taint;
    return holds;
}

static bool is_opening(const Token *word) {
    return token_is_word(word, "if") || token_is_word(word, "ifdef") || token_is_word(word, "ifndef");
}

static bool is_branch(const Token *word) {
    return token_is_word(word, "else") || token_is_word(word, "elif") || token_is_word(word, "elifdef") ||
           token_is_word(word, "elifndef");
}

// Moves to the '#' of the directive that ends the present group, or to the end of the file.
static void group_skip(Preprocessor *pp) {
    Lexer *lexer = current_lexer(pp);
    const Taint *taint = vec_last(&pp->conditions).taint;
    for (uint32_t depth = 0;;) {
        Lexer before = *lexer;
        Token token = lexer_next(lexer);
        if (token.kind == TOKEN_END) return;
        lexer->in_directive = true;
        Token word = token.kind == TOKEN_HASH ? lexer_next(lexer) : (Token){0};
        bool closing = token_is_word(&word, "endif");
        if (!depth && (closing || is_branch(&word))) {
            *lexer = before;
            return;
        }
        depth += is_opening(&word) - closing;
        Tokens line = buffer_take(pp);
        vec_push(pp->arena, &line, token);
        if (token.kind == TOKEN_HASH) vec_push(pp->arena, &line, word);
        line_append(pp, lexer, &line);
        if (taint) taint_line_skipped(pp, taint, &line);
        buffer_release(pp, line);
    }
}

static void if_run(Preprocessor *pp, const Token *directive, Location hash) {
    const Taint *outer = pp->conditions.count ? vec_last(&pp->conditions).inherited_taint : NULL;
    vec_push(pp->arena, &pp->conditions, (Condition){directive->location, .inherited_taint = outer});
    Condition *condition = &vec_last(&pp->conditions);
    bool opens_file = hash == vec_last(&pp->files).first_token;
    Name *tested = NULL;
    condition->taken = test_run(pp, directive, opens_file, &tested);
    if (opens_file && token_is_word(directive, "ifndef")) condition->guard = tested;
    if (!condition->taken) group_skip(pp);
}

static Condition *condition_current(Preprocessor *pp, const Token *directive) {
    if (pp->conditions.count > vec_last(&pp->files).outer_conditions) return &vec_last(&pp->conditions);
    diagnostic_error(pp->diagnostics, directive->location, "#%s without #if", directive->name->text);
    line_skip(pp);
    return NULL;
}

static void branch_run(Preprocessor *pp, const Token *directive) {
    Condition *condition = condition_current(pp, directive);
    if (!condition) return;
    if (condition->seen_else)
        diagnostic_error(pp->diagnostics, directive->location, "#%s after #else", directive->name->text);
    condition->guard = NULL;
    bool taken = !condition->taken;
    Name *tested;
    if (token_is_word(directive, "else")) {
        condition->seen_else = true;
        line_finish(pp, directive);
    } else if (taken) {
        taken = test_run(pp, directive, false, &tested);
    }
    line_skip(pp);
    condition->taken |= taken;
    if (!taken) group_skip(pp);
}

static void endif_run(Preprocessor *pp, const Token *directive) {
    if (!condition_current(pp, directive)) return;
    Name *guard = vec_pop(&pp->conditions).guard;
    line_finish(pp, directive);
    Lexer ahead = *current_lexer(pp);
    if (guard && lexer_next(&ahead).kind == TOKEN_END) vec_last(&pp->files).contents->guard = guard;
}

// Also takes `# 12 "name" flags`, as preprocessors write it; `directive` is then the number.
static void line_run(Preprocessor *pp, const Token *directive) {
    Lexer *lexer = current_lexer(pp);
    frame_push(pp, line_read(pp, lexer), NULL, true);
    Token number = directive->kind == TOKEN_NUMBER ? *directive : token_next(pp), name = token_next(pp);
    frame_leave_bounded(pp);
    char *end = "?";
    unsigned long line = number.kind == TOKEN_NUMBER ? strtoul(number.name->text, &end, 10) : 0;
    StringLiteral path = {0};
    if (*end || line > INT32_MAX || (name.kind != TOKEN_END && name.kind != TOKEN_STRING))
        diagnostic_error(pp->diagnostics, directive->location,
                         "#line needs a line number, and may have a \"name\"");
    else if (name.kind == TOKEN_END || literal_decode_string(pp->arena, pp->diagnostics, &name, 1, &path))
        source_renumber(pp->diagnostics->sources, lexer->start + (Location)(lexer->cursor - 1 - lexer->text),
                        (uint32_t)line, path.bytes);
}

static void message_run(Preprocessor *pp, const Token *directive) {
    Tokens line = line_read(pp, current_lexer(pp));
    Text message = {.arena = pp->arena};
    text_format(&message, "#%s", directive->name->text);
    vec_each (token, &line)
        text_format(&message, "%s%s", token->flags & TOKEN_AFTER_SPACE ? " " : "", token_text(token));
    buffer_release(pp, line);
    if (token_is_word(directive, "error"))
        diagnostic_error(pp->diagnostics, directive->location, "%s", message.data);
    else
        diagnostic_warning(pp->diagnostics, WARNING_CPP, directive->location, "%s", message.data);
}

static void pragma_directive_run(Preprocessor *pp, const Token *directive) {
    pragma_run(pp, current_lexer(pp), directive->location);
}

static void ident_run(Preprocessor *pp, const Token *directive) {
    (void)directive;
    line_skip(pp);
}

static const struct {
    const char *word;
    void (*run)(Preprocessor *pp, const Token *directive);
} directives[] = {
    {"define", define_run},        {"endif", endif_run},
    {"include", include_run},      {"pragma", pragma_directive_run},
    {"else", branch_run},          {"elif", branch_run},
    {"elifdef", branch_run},       {"elifndef", branch_run},
    {"undef", undef_run},          {"line", line_run},
    {"error", message_run},        {"warning", message_run},
    {"include_next", include_run}, {"ident", ident_run},
};

static void unknown_run(Preprocessor *pp, const Token *directive) {
    Suggestion suggestion = {.wanted = token_text(directive)};
    suggestion_offer(&suggestion, "ifdef");
    suggestion_offer(&suggestion, "ifndef");
    for (size_t i = 0; i < COUNT_OF(directives); i++) suggestion_offer(&suggestion, directives[i].word);
    diagnostic_error(pp->diagnostics, directive->location, "unknown directive '#%s'%s", suggestion.wanted,
                     suggestion.best ? arena_format(pp->arena, "; did you mean '#%s'?", suggestion.best)
                                     : "");
    line_skip(pp);
}

void directive_run(Preprocessor *pp, const Token *hash) {
    current_lexer(pp)->in_directive = true;
    Token word = lexer_next(current_lexer(pp));
    size_t i = 0;
    while (i < COUNT_OF(directives) && !token_is_word(&word, directives[i].word)) i++;
    if (i < COUNT_OF(directives))
        directives[i].run(pp, &word);
    else if (is_opening(&word))
        if_run(pp, &word, hash->location);
    else if (word.kind == TOKEN_NUMBER)
        line_run(pp, &word);
    else if (word.kind != TOKEN_NEWLINE)
        unknown_run(pp, &word);
}
