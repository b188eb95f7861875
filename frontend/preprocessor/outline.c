#include "frontend/preprocessor/outline.h"

// Template arguments are short. Looking no further keeps a long run of `a < b` linear.
enum { LONGEST_TEMPLATE_ARGUMENTS = 512 };

static bool brackets_match(Outline *outline, Diagnostics *diagnostics) {
    Vec(uint32_t) open = {0};
    for (uint32_t i = 0;; i++) {
        const Token *token = &outline->tokens[i];
        TokenKind kind = token->kind;
        if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE)
            vec_push(outline->arena, &open, i);
        if (kind != TOKEN_RIGHT_PAREN && kind != TOKEN_RIGHT_BRACKET && kind != TOKEN_RIGHT_BRACE &&
            kind != TOKEN_END)
            continue;
        if (!open.count) {
            if (kind != TOKEN_END)
                diagnostic_error(diagnostics, token->location, "this '%s' closes nothing", token_text(token));
            return kind == TOKEN_END;
        }
        const Token *opener = &outline->tokens[vec_last(&open)];
        _Static_assert(TOKEN_RIGHT_PAREN == TOKEN_LEFT_PAREN + 1 &&
                           TOKEN_RIGHT_BRACKET == TOKEN_LEFT_BRACKET + 1 &&
                           TOKEN_RIGHT_BRACE == TOKEN_LEFT_BRACE + 1,
                       "each closing kind follows its opening one");
        if (opener->kind + 1U != kind) {
            diagnostic_error(diagnostics, opener->location, "this '%s' is never closed", token_text(opener));
            if (kind != TOKEN_END)
                diagnostic_note(diagnostics, token->location, "'%s' comes first", token_text(token));
            return false;
        }
        outline->partners[vec_pop(&open)] = i;
    }
}

uint32_t outline_after_angles(const Outline *outline, uint32_t index) {
    for (int depth = 0, steps = 0;
         steps < LONGEST_TEMPLATE_ARGUMENTS && !token_kind_ends_list(outline->tokens[index].kind); steps++) {
        TokenKind kind = outline->tokens[index].kind;
        depth += (kind == TOKEN_LESS) - (kind == TOKEN_GREATER) - 2 * (kind == TOKEN_SHIFT_RIGHT);
        index = outline_after(outline, index);
        if (depth <= 0) return index;
    }
    return 0;
}

typedef struct Scan {
    const Outline *outline;
    Outline *record; // where names go, or NULL
    Declaration declaration;
    uint32_t at;
    const Token *candidate; // the last name of the present declarator
    bool named;             // the present declarator has given its name
    bool after_colon;       // in a constructor's initializers
    uint32_t parameters_end;
} Scan;

static const Token *here(const Scan *scan) { return &scan->outline->tokens[scan->at]; }

static void step(Scan *scan) { scan->at = outline_after(scan->outline, scan->at); }

static void name_declare(Scan *scan, const Token *token, bool is_type) {
    Outline *outline = scan->record;
    if (!outline) return;
    vec_push(outline->arena, &outline->names,
             (DeclaredName){token->name, (uint32_t)(token - outline->tokens), outline->declarations.count,
                            is_type});
    if (is_type || !scan->declaration.is_function)
        set_add(outline->arena, is_type ? &outline->types : &outline->variables, token->name);
}

static void declarator_name(Scan *scan) {
    if (scan->candidate && !scan->named) name_declare(scan, scan->candidate, scan->declaration.is_typedef);
    scan->named = true;
}

static void attributes_skip(Scan *scan) {
    while (here(scan)->kind == TOKEN_LEFT_BRACKET && here(scan)[1].kind == TOKEN_LEFT_BRACKET) step(scan);
    while (here(scan)->kind == TOKEN_ATTRIBUTE && here(scan)[1].kind == TOKEN_LEFT_PAREN) {
        scan->at++;
        step(scan);
    }
}

// Returns false if it must be the start of the next declaration, as after the use of a macro from a header
// that is missing.
static bool attribute_scan(Scan *scan) {
    const Token *token = here(scan);
    if (token[1].kind != TOKEN_LEFT_PAREN || token[2].kind != TOKEN_LEFT_PAREN) {
        step(scan);
        return true;
    }
    bool kernel = token_is_word(token + 3, "global");
    bool device = kernel || token_is_word(token + 3, "device") || token_is_word(token + 3, "constant") ||
                  token_is_word(token + 3, "shared") || token_is_word(token + 3, "managed");
    if (device && scan->declaration.is_function) return false;
    scan->declaration.is_kernel |= kernel;
    scan->declaration.on_device |= device;
    scan->at = outline_after(scan->outline, scan->at + 1);
    return true;
}

static void enumerators_declare(Scan *scan) {
    const Token *tokens = scan->outline->tokens;
    for (uint32_t i = scan->at + 1; i < scan->outline->partners[scan->at];
         i = outline_after(scan->outline, i))
        if (tokens[i].kind == TOKEN_IDENTIFIER && (i == scan->at + 1 || tokens[i - 1].kind == TOKEN_COMMA))
            name_declare(scan, &tokens[i], false);
}

static void tag_scan(Scan *scan) {
    bool is_enum = here(scan)->kind == TOKEN_ENUM;
    step(scan);
    bool scoped = is_enum && (here(scan)->kind == TOKEN_STRUCT || token_is_word(here(scan), "class"));
    scan->at += scoped;
    attributes_skip(scan);
    const Token *tag = here(scan)->kind == TOKEN_IDENTIFIER ? here(scan) : NULL;
    scan->at += tag != NULL;
    scan->at += token_is_word(here(scan), "final");
    if (here(scan)->kind == TOKEN_COLON && !token_is_scope(here(scan)))
        while (here(scan)->kind != TOKEN_LEFT_BRACE && !token_kind_ends_list(here(scan)->kind)) step(scan);
    if (here(scan)->kind != TOKEN_LEFT_BRACE && here(scan)->kind != TOKEN_SEMICOLON) return;
    if (tag) name_declare(scan, tag, true);
    if (here(scan)->kind == TOKEN_LEFT_BRACE) {
        if (is_enum && !scoped) enumerators_declare(scan);
        step(scan);
        attributes_skip(scan);
    }
    scan->declaration.type_end = scan->at;
}

static void parameters_scan(Scan *scan) {
    scan->declaration.is_function |= !scan->named && !scan->declaration.is_typedef;
    declarator_name(scan);
    step(scan);
    scan->parameters_end = scan->at;
}

// Whether a value starts here, and no parameter. An unknown name is taken for a type of some header.
static bool starts_value(const Outline *outline, const Token *token) {
    while (token->kind == TOKEN_IDENTIFIER && token_is_scope(token + 1)) token += 3;
    switch (token->kind) {
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACE:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_BANG:
    case TOKEN_SIZEOF: return true;
    case TOKEN_IDENTIFIER:
        if (token[1].kind == TOKEN_LEFT_PAREN)
            return token[2].kind != TOKEN_STAR && token[2].kind != TOKEN_AMPERSAND;
        if (set_has(&outline->types, token->name)) return false;
        return set_has(&outline->variables, token->name) || token_is_word(token, "true") ||
               token_is_word(token, "false");
    default: return false;
    }
}

// `const dim3 block(N, N);`, if a kernel could reach it.
static bool is_construction(const Scan *scan) {
    const Declaration *declaration = &scan->declaration;
    TokenKind after = scan->outline->tokens[outline_after(scan->outline, scan->at)].kind;
    return (declaration->is_constant || declaration->is_constexpr || declaration->on_device) &&
           !declaration->is_kernel && !declaration->is_function && scan->candidate &&
           (after == TOKEN_SEMICOLON || after == TOKEN_COMMA) && starts_value(scan->outline, here(scan) + 1);
}

static void parenthesis_scan(Scan *scan) {
    const Token *token = here(scan) + 1;
    if (is_construction(scan)) {
        scan->declaration.constructs = true;
        declarator_name(scan);
        step(scan);
        return;
    }
    if (scan->named || (token->kind != TOKEN_STAR && token->kind != TOKEN_AMPERSAND)) {
        parameters_scan(scan);
        return;
    }
    while (token->kind != TOKEN_IDENTIFIER && !token_kind_ends_list(token->kind)) token++;
    scan->candidate = token->kind == TOKEN_IDENTIFIER ? token : NULL;
    declarator_name(scan);
    scan->declaration.is_function |= scan->candidate && token[1].kind == TOKEN_LEFT_PAREN;
    step(scan);
}

static void word_scan(Scan *scan) {
    const Token *token = here(scan);
    Declaration *declaration = &scan->declaration;
    if (token_is_word(token, "class")) {
        tag_scan(scan);
        return;
    }
    step(scan);
    if (token_is_word(token, "operator")) {
        scan->candidate = NULL;
        bool is_member = token > scan->outline->tokens && token[-1].kind == TOKEN_COLON;
        if (!is_member && !here(scan)->name && here(scan)->kind != TOKEN_END &&
            here(scan)[1].kind == TOKEN_LEFT_PAREN)
            declaration->overloads = scan->at;
        while (here(scan)->kind != TOKEN_LEFT_PAREN && !token_kind_ends_list(here(scan)->kind)) step(scan);
    } else if (token_is_word(token, "constexpr")) {
        declaration->is_constexpr = true;
    } else if (token_is_word(token, "using")) {
        declaration->is_typedef = true;
    } else if (token_is_word(token, "decltype") || token_is_word(token, "__declspec")) {
        if (here(scan)->kind == TOKEN_LEFT_PAREN) step(scan);
    } else {
        declaration->is_template |= token_is_word(token, "template");
        // A qualified name was declared elsewhere.
        bool qualified = token >= scan->outline->tokens + 2 && token_is_scope(token - 2);
        scan->candidate = qualified && !declaration->on_device ? NULL : token;
        uint32_t after = here(scan)->kind == TOKEN_LESS ? outline_after_angles(scan->outline, scan->at) : 0;
        if (after) scan->at = after;
    }
}

// Returns whether the braces were a function's body.
static bool braces_scan(Scan *scan) {
    TokenKind before = scan->at ? here(scan)[-1].kind : TOKEN_END;
    bool initializer = scan->after_colon && (before == TOKEN_IDENTIFIER || before == TOKEN_GREATER);
    bool stray = scan->at == scan->declaration.start;
    declarator_name(scan);
    step(scan);
    return stray || (scan->declaration.is_function && !initializer);
}

// Returns whether the declaration goes on.
static bool token_scan(Scan *scan) {
    Declaration *declaration = &scan->declaration;
    switch (here(scan)->kind) {
    case TOKEN_END:
    case TOKEN_RIGHT_BRACE: return false;
    case TOKEN_SEMICOLON:
        declarator_name(scan);
        step(scan);
        return false;
    case TOKEN_ATTRIBUTE: return attribute_scan(scan);
    case TOKEN_LEFT_BRACE: return !braces_scan(scan);
    case TOKEN_LEFT_PAREN: parenthesis_scan(scan); return true;
    case TOKEN_IDENTIFIER: word_scan(scan); return true;
    case TOKEN_STRUCT:
    case TOKEN_UNION:
    case TOKEN_ENUM: tag_scan(scan); return true;
    case TOKEN_ASSIGN:
        declarator_name(scan);
        while (here(scan)->kind != TOKEN_COMMA && !token_kind_ends_list(here(scan)->kind)) step(scan);
        return true;
    case TOKEN_COMMA:
        declarator_name(scan);
        scan->named = scan->after_colon;
        scan->candidate = NULL;
        break;
    case TOKEN_TYPEOF:
    case TOKEN_ALIGNAS: scan->at += here(scan)[1].kind == TOKEN_LEFT_PAREN; break;
    case TOKEN_LEFT_BRACKET: // kcc's own attributes
        declaration->on_device |= scan->at == declaration->start && here(scan)[1].kind == TOKEN_IDENTIFIER;
        declaration->is_kernel |= scan->at == declaration->start && token_is_word(here(scan) + 1, "kernel");
        break;
    case TOKEN_COLON: scan->after_colon |= scan->at == scan->parameters_end; break;
    case TOKEN_TYPEDEF: declaration->is_typedef = true; break;
    case TOKEN_CONST: declaration->is_constant = true; break;
    case TOKEN_STAR: declaration->is_constant = false; break;
    default: break;
    }
    step(scan);
    return true;
}

static Declaration declaration_scan(const Outline *outline, Outline *record, uint32_t start) {
    Scan scan = {outline, record, {.start = start}, start, .parameters_end = UINT32_MAX};
    while (token_scan(&scan)) continue;
    scan.declaration.end = scan.at;
    return scan.declaration;
}

Declaration outline_member(const Outline *outline, uint32_t start) {
    return declaration_scan(outline, NULL, start);
}

// Returns the token after the opening or closing of a namespace or linkage block at `at`, or `at`.
static uint32_t wrapper_skip(Outline *outline, uint32_t at) {
    const Token *token = &outline->tokens[at];
    if (token->kind == TOKEN_RIGHT_BRACE) return at + 1;
    if (token->kind == TOKEN_EXTERN && token[1].kind == TOKEN_STRING)
        return at + 2 + (token[2].kind == TOKEN_LEFT_BRACE);
    if (token->kind == TOKEN_INLINE) token++;
    bool is_using = token_is_word(token, "using");
    if (is_using && token[1].kind == TOKEN_IDENTIFIER && token[2].kind == TOKEN_ASSIGN) return at;
    if (!is_using && !token_is_word(token, "namespace")) return at;
    for (token++; token->kind != TOKEN_LEFT_BRACE && !token_kind_ends_list(token->kind); token++)
        if (!is_using && token->kind == TOKEN_IDENTIFIER)
            vec_push(outline->arena, &outline->namespaces, token->name);
    return (uint32_t)(token - outline->tokens) + (token->kind != TOKEN_END);
}

bool outline_make(Outline *outline, Arena *arena, const Tokens *tokens, Diagnostics *diagnostics) {
    *outline = (Outline){arena, tokens->items, .partners = arena_array(arena, uint32_t, tokens->count)};
    if (!brackets_match(outline, diagnostics)) return false;
    Vec(const Name *) scopes = {0};
    vec_push(arena, &scopes, NULL);
    for (uint32_t at = 0, next; tokens->items[at].kind != TOKEN_END; at = next) {
        uint32_t namespace_count = outline->namespaces.count;
        if ((next = wrapper_skip(outline, at)) == at) {
            Declaration declaration = declaration_scan(outline, outline, at);
            declaration.scope = vec_last(&scopes);
            vec_push(arena, &outline->declarations, declaration);
            next = declaration.end;
        } else if (tokens->items[next - 1].kind == TOKEN_LEFT_BRACE) {
            const Name *scope = outline->namespaces.count > namespace_count ? vec_last(&outline->namespaces)
                                                                            : vec_last(&scopes);
            vec_push(arena, &scopes, scope);
        } else if (tokens->items[next - 1].kind == TOKEN_RIGHT_BRACE && scopes.count > 1) {
            scopes.count--;
        }
    }
    return true;
}
