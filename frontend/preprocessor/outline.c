#include "frontend/preprocessor/outline.h"

#include <string.h>

bool outline_may_be_macro(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && token->name->flags & NAME_AFTER_MISSING &&
           (!strpbrk(token->name->text, "abcdefghijklmnopqrstuvwxyz") || *token->name->text == '_');
}

typedef struct Scan {
    const Outline *outline;
    Outline *record; // where names go, or NULL
    Declaration declaration;
    uint32_t at;
    const Token *candidate; // the last name of the present declarator
    const Token *qualifier; // the class or namespace in front of that
    bool named;             // the present declarator has given its name
    bool has_type_keyword;
    bool follows_name; // of an earlier declarator
    bool after_colon;  // in a constructor's initializers
} Scan;

static const Token *here(const Scan *scan) { return &scan->outline->tokens[scan->at]; }

static void step(Scan *scan) { scan->at = outline_after(scan->outline, scan->at); }

static uint32_t index_of(const Scan *scan, const Token *token) {
    return token ? (uint32_t)(token - scan->outline->tokens) : 0;
}

static void word_count(Scan *scan) { scan->declaration.word_count += !scan->named; }

static void name_declare(Scan *scan, const Token *token, bool is_type) {
    Outline *outline = scan->record;
    if (!outline) return;
    vec_push(outline->arena, &outline->names,
             (DeclaredName){token->name, (uint32_t)(token - outline->tokens), outline->declarations.count,
                            is_type});
    if (is_type || !scan->declaration.is_function)
        set_add(outline->arena, is_type ? &outline->types : &outline->variables, token->name);
}

// What defines a member outside its class is needed along with that class.
static void declarator_name(Scan *scan) {
    const Declaration *declaration = &scan->declaration;
    if (scan->named) return;
    scan->named = true;
    if (scan->qualifier && !declaration->is_kernel && !declaration->is_using)
        name_declare(scan, scan->qualifier, false);
    if (scan->candidate) name_declare(scan, scan->candidate, declaration->is_typedef);
}

static void angles_skip(Scan *scan) {
    uint32_t after = here(scan)->kind == TOKEN_LESS ? outline_after_angles(scan->outline, scan->at, true) : 0;
    if (after) scan->at = after;
}

// Whether an `__attribute__((` is here that holds this word.
static bool attribute_has(const Scan *scan, const char *word) {
    const Token *tokens = scan->outline->tokens;
    if (here(scan)->kind != TOKEN_ATTRIBUTE || here(scan)[1].kind != TOKEN_LEFT_PAREN ||
        here(scan)[2].kind != TOKEN_LEFT_PAREN)
        return false;
    for (uint32_t i = scan->at + 3; i < scan->outline->partners[scan->at + 2];
         i = outline_after(scan->outline, i))
        if (token_is_word(&tokens[i], word)) return true;
    return false;
}

static bool attribute_is_devices(const Scan *scan) {
    static const char *const words[] = {"global", "device", "constant", "shared", "managed"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (attribute_has(scan, words[i])) return true;
    return false;
}

static void attributes_skip(Scan *scan) {
    for (;; step(scan)) {
        const Token *token = here(scan);
        scan->declaration.on_device |= scan->declaration.body && attribute_is_devices(scan);
        if ((token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_ALIGNAS) &&
            token[1].kind == TOKEN_LEFT_PAREN)
            scan->at++;
        else if (token->kind != TOKEN_LEFT_BRACKET || token[1].kind != TOKEN_LEFT_BRACKET)
            return;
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
    bool kernel = attribute_has(scan, "global"), device = attribute_is_devices(scan);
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

static void tag_macro_skip(Scan *scan) {
    if (!outline_may_be_macro(here(scan)) || set_has(&scan->outline->types, here(scan)->name) ||
        scan->declaration.body)
        return;
    uint32_t end = outline_after_macro(scan->outline, scan->at);
    const Token *name = &scan->outline->tokens[end];
    if (name->kind != TOKEN_IDENTIFIER || token_is_word(name, "final") ||
        (name[1].kind != TOKEN_LEFT_BRACE && name[1].kind != TOKEN_COLON && name[1].kind != TOKEN_LESS))
        return;
    scan->declaration.tag_macro = scan->at;
    scan->at = end;
}

// Goes from the keyword to where the braces would be, and returns the name if there is one.
static const Token *head_scan(Scan *scan) {
    const Token *tag = NULL;
    do step(scan);
    while (token_is_class_key(here(scan)) && here(scan)[-1].kind == TOKEN_ENUM);
    attributes_skip(scan);
    tag_macro_skip(scan);
    while (here(scan)->kind == TOKEN_IDENTIFIER && (!tag || here(scan)[-1].kind == TOKEN_SCOPE)) {
        tag = here(scan);
        step(scan);
        angles_skip(scan);
        scan->at += here(scan)->kind == TOKEN_SCOPE;
    }
    scan->at += token_is_word(here(scan), "final");
    if (here(scan)->kind != TOKEN_COLON) return tag;
    while (here(scan)->kind != TOKEN_LEFT_BRACE && !token_kind_ends_list(here(scan)->kind)) {
        step(scan);
        angles_skip(scan);
    }
    return tag;
}

static void tag_scan(Scan *scan) {
    bool is_plain_enum = here(scan)->kind == TOKEN_ENUM && !token_is_class_key(here(scan) + 1);
    bool is_enum = here(scan)->kind == TOKEN_ENUM;
    const Token *tag = head_scan(scan);
    word_count(scan);
    if (scan->named || (here(scan)->kind != TOKEN_LEFT_BRACE && here(scan)->kind != TOKEN_SEMICOLON)) return;
    if (tag) name_declare(scan, tag, true);
    if (here(scan)->kind == TOKEN_LEFT_BRACE) {
        if (is_plain_enum) enumerators_declare(scan);
        if (!is_enum && !scan->declaration.body) {
            scan->declaration.body = scan->at;
            scan->declaration.tag = index_of(scan, tag);
        }
        step(scan);
        attributes_skip(scan);
    }
    scan->declaration.type_end = scan->at;
}

// Whether the first word and these parentheses are followed by what no function's parameters are.
static bool is_macro_call(const Scan *scan) {
    const Token *next = &scan->outline->tokens[outline_after(scan->outline, scan->at)];
    return scan->declaration.word_count == 1 && scan->candidate && !scan->qualifier && !scan->named &&
           next->name && (next->kind == TOKEN_IDENTIFIER || next->name->keyword) &&
           next->kind != TOKEN_NOEXCEPT && next->kind != TOKEN_ATTRIBUTE && next->kind != TOKEN_TRY &&
           next->kind != TOKEN_THROW;
}

static void parameters_scan(Scan *scan) {
    Declaration *declaration = &scan->declaration;
    if (is_macro_call(scan)) {
        declaration->follows_macro = true;
        declaration->word_count = 0;
        scan->candidate = NULL;
        step(scan);
        return;
    }
    if (!scan->named && !declaration->is_typedef) {
        declaration->is_function = true;
        declaration->parameters = scan->at;
        declaration->name = index_of(scan, scan->candidate);
        declaration->qualifier = index_of(scan, scan->qualifier);
        declaration->is_destructor = declaration->name && scan->candidate[-1].kind == TOKEN_TILDE;
    }
    declarator_name(scan);
    step(scan);
}

// Whether a value starts here, and no parameter. An unknown name is taken for a type of some header.
static bool starts_value(const Outline *outline, const Token *token) {
    while (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_SCOPE) token += 2;
    switch (token->kind) {
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACE:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_BANG:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_STATIC_CAST:
    case TOKEN_SIZEOF: return true;
    case TOKEN_IDENTIFIER:
        if (token[1].kind == TOKEN_LEFT_PAREN)
            return token[2].kind != TOKEN_STAR && token[2].kind != TOKEN_AMPERSAND;
        return !set_has(&outline->types, token->name) && set_has(&outline->variables, token->name);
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
        declarator_name(scan);
        step(scan);
        return;
    }
    if (!scan->named && scan->declaration.word_count == 1 && token->kind == TOKEN_IDENTIFIER &&
        token[1].kind == TOKEN_RIGHT_PAREN && token[2].kind == TOKEN_LEFT_PAREN) { // as in `T (max)()`
        word_count(scan);
        scan->candidate = token;
        scan->qualifier = NULL;
        step(scan);
        return;
    }
    while (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_SCOPE)
        token += 2; // a pointer to a member
    bool is_name = scan->has_type_keyword && !scan->candidate && !scan->declaration.overloads &&
                   token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_RIGHT_PAREN &&
                   token[2].kind == TOKEN_SEMICOLON; // as in `int (max);`
    if (scan->named || (token->kind != TOKEN_STAR && token->kind != TOKEN_AMPERSAND && !is_name)) {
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
    step(scan);
    if (token_is_word(token, "__declspec")) {
        if (here(scan)->kind == TOKEN_LEFT_PAREN) step(scan);
        return;
    }
    const Token *first = scan->outline->tokens, *before = token - (token > first);
    bool is_destructor = before->kind == TOKEN_TILDE;
    before -= before > first && (is_destructor || before->kind == TOKEN_TEMPLATE);
    bool is_qualified = before->kind == TOKEN_SCOPE;
    if (!is_destructor && (!is_qualified || !scan->candidate)) word_count(scan);
    scan->qualifier = is_qualified ? scan->candidate : NULL;
    scan->candidate = token;
    angles_skip(scan);
}

static void operator_scan(Scan *scan) {
    scan->qualifier = scan->at && here(scan)[-1].kind == TOKEN_SCOPE ? scan->candidate : NULL;
    scan->candidate = NULL;
    if (!scan->qualifier) word_count(scan);
    step(scan);
    if (!scan->qualifier) scan->declaration.overloads = scan->at;
    if (here(scan)->kind == TOKEN_LEFT_PAREN) step(scan);
    while (here(scan)->kind != TOKEN_LEFT_PAREN && !token_kind_ends_list(here(scan)->kind)) step(scan);
}

static void template_scan(Scan *scan) {
    bool is_first = scan->at == scan->declaration.start;
    step(scan);
    if (here(scan)->kind == TOKEN_LESS && here(scan)[1].kind != TOKEN_GREATER)
        scan->declaration.is_template = true;
    else
        scan->declaration.is_instance |= is_first;
    angles_skip(scan);
}

static void initializer_scan(Scan *scan) {
    scan->declaration.is_defaulted =
        here(scan)[1].kind == TOKEN_DEFAULT || here(scan)[1].kind == TOKEN_DELETE;
    declarator_name(scan);
    while (here(scan)->kind != TOKEN_COMMA && !token_kind_ends_list(here(scan)->kind)) {
        bool is_word = here(scan)->kind == TOKEN_IDENTIFIER;
        step(scan);
        if (is_word && here(scan)->kind == TOKEN_LESS)
            scan->at = outline_after_angles(scan->outline, scan->at, false) ?: scan->at;
    }
}

// Returns whether the braces were a function's body.
static bool braces_scan(Scan *scan) {
    TokenKind before = scan->at ? here(scan)[-1].kind : TOKEN_END;
    bool initializer = scan->after_colon &&
                       (before == TOKEN_IDENTIFIER || before == TOKEN_GREATER || before == TOKEN_SHIFT_RIGHT);
    bool stray = scan->at == scan->declaration.start;
    declarator_name(scan);
    step(scan);
    if (token_is_word(here(scan), "catch")) { // the handler's braces come next
        scan->at++;
        return false;
    }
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
    case TOKEN_OPERATOR: operator_scan(scan); return true;
    case TOKEN_TEMPLATE: template_scan(scan); return true;
    case TOKEN_CLASS:
    case TOKEN_STRUCT:
    case TOKEN_UNION:
    case TOKEN_ENUM: tag_scan(scan); return true;
    case TOKEN_ASSIGN: initializer_scan(scan); return true;
    case TOKEN_COMMA:
        declarator_name(scan);
        scan->named = scan->after_colon;
        scan->follows_name = true;
        if (!scan->after_colon && !scan->record) declaration->is_function = false; // the next may be data
        scan->candidate = scan->qualifier = NULL;
        break;
    case TOKEN_DECLTYPE:
    case TOKEN_TYPEOF: word_count(scan); __attribute__((fallthrough));
    case TOKEN_STATIC_ASSERT:
    case TOKEN_ALIGNAS: scan->at += here(scan)[1].kind == TOKEN_LEFT_PAREN; break;
    case TOKEN_LEFT_BRACKET: // kcc's own attributes
        declaration->on_device |= scan->at == declaration->start && here(scan)[1].kind == TOKEN_IDENTIFIER;
        declaration->is_kernel |= scan->at == declaration->start && token_is_word(here(scan) + 1, "kernel");
        break;
    case TOKEN_COLON: scan->after_colon |= declaration->is_function; break;
    case TOKEN_VIRTUAL: declaration->is_virtual = true; break;
    case TOKEN_CONSTEXPR: declaration->is_constexpr = true; break;
    case TOKEN_NAMESPACE:
    case TOKEN_USING:
        declaration->is_using = true;
        declaration->is_typedef = here(scan)->kind == TOKEN_USING && here(scan)[1].kind == TOKEN_IDENTIFIER &&
                                  here(scan)[2].kind == TOKEN_ASSIGN;
        break;
    case TOKEN_TYPEDEF: declaration->is_typedef = true; break;
    case TOKEN_CONST: declaration->is_constant = true; break;
    case TOKEN_STAR: declaration->is_constant &= scan->follows_name; break;
    case TOKEN_FRIEND: declaration->is_friend = true; break;
    default:
        if (token_is_type_keyword(here(scan)) && !scan->has_type_keyword) word_count(scan);
        scan->has_type_keyword |= token_is_type_keyword(here(scan));
    }
    step(scan);
    return true;
}

static Declaration declaration_scan(const Outline *outline, Outline *record, uint32_t start) {
    Scan scan = {outline, record, {.start = start}, .at = start};
    while (token_scan(&scan)) continue;
    scan.declaration.end = scan.at;
    return scan.declaration;
}

Declaration outline_member(const Outline *outline, uint32_t start) {
    return declaration_scan(outline, NULL, start);
}

// The opening of a namespace, or a using-directive; else one that ends where it starts.
static Declaration wrapper_scan(const Outline *outline, uint32_t start) {
    const Token *token = &outline->tokens[start];
    bool is_directive = token->kind == TOKEN_USING;
    token += is_directive || token->kind == TOKEN_INLINE;
    if (token->kind != TOKEN_NAMESPACE) return (Declaration){.end = start};
    do token++;
    while (token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_SCOPE);
    if (token->kind != (is_directive ? TOKEN_SEMICOLON : TOKEN_LEFT_BRACE))
        return (Declaration){.end = start};
    return (Declaration){is_directive ? OUTLINE_DIRECTIVE : OUTLINE_OPENING, start,
                         .end = (uint32_t)(token - outline->tokens) + 1};
}

// Whether a line holds only the use of some macro that is not defined, as in `REGISTER(Layer)`.
static bool is_lone_macro(const Outline *outline, uint32_t start) {
    const Token *token = &outline->tokens[start];
    if (token->kind != TOKEN_IDENTIFIER || token[1].kind != TOKEN_LEFT_PAREN) return false;
    const Token *next = &outline->tokens[outline_after(outline, start + 1)];
    return next->flags & TOKEN_STARTS_LINE && next->name &&
           (next->name->keyword || (next->kind == TOKEN_IDENTIFIER && next[1].kind == TOKEN_LEFT_PAREN));
}

// `extern "C"` and its braces leave no trace.
bool outline_make(Outline *outline, Arena *arena, const Tokens *tokens, Diagnostics *diagnostics) {
    *outline = (Outline){arena, tokens->items, .partners = arena_array(arena, uint32_t, tokens->count)};
    if (!outline_match_brackets(outline, diagnostics)) return false;
    Vec(uint32_t) closings = {0};
    for (uint32_t at = 0; tokens->items[at].kind != TOKEN_END;) {
        const Token *token = &tokens->items[at];
        if (token->kind == TOKEN_EXTERN && token[1].kind == TOKEN_STRING) {
            at += 2 + (token[2].kind == TOKEN_LEFT_BRACE);
        } else if (is_lone_macro(outline, at)) {
            at = outline_after(outline, at + 1);
        } else if (token->kind == TOKEN_RIGHT_BRACE) {
            if (closings.count && vec_last(&closings) == at)
                vec_push(arena, &outline->declarations,
                         (Declaration){OUTLINE_CLOSING, vec_pop(&closings), .end = at + 1});
            at++;
        } else {
            Declaration declaration = wrapper_scan(outline, at);
            if (declaration.kind == OUTLINE_OPENING)
                vec_push(arena, &closings, outline->partners[declaration.end - 1]);
            if (declaration.end == at) declaration = declaration_scan(outline, outline, at);
            vec_push(arena, &outline->declarations, declaration);
            at = declaration.end;
        }
    }
    return true;
}
