// Rewrites the small C++ that C-style kernels use as C, token by token, and names the C++ that is left out.
// References, overloads and functional casts pass through: they need types, so they are the checker's.
#include "frontend/preprocessor/cuda.h"

enum { NESTING_LIMIT = 256 };

typedef struct Translator {
    const CudaFile *file;
    const Outline *outline;
    const Declaration *declaration;
    Tokens *output;
    uint32_t at, depth;
    bool in_heading; // of a function
    Refusal refusal;
} Translator;

static void range_translate(Translator *translator, uint32_t start, uint32_t end);

static const Token *here(const Translator *translator) {
    return &translator->outline->tokens[translator->at];
}

// The token before the present one, within the declaration.
static Token previous(const Translator *translator, uint32_t distance) {
    return translator->at >= translator->declaration->start + distance ? *(here(translator) - distance)
                                                                       : (Token){0};
}

static void refuse(Translator *translator, const char *what) {
    if (!translator->refusal.what) translator->refusal = (Refusal){what, here(translator)->location};
}

static void token_copy(Translator *translator) {
    vec_push(translator->outline->arena, translator->output, *here(translator));
    translator->at++;
}

static void kind_emit(Translator *translator, TokenKind kind) {
    vec_push(translator->outline->arena, translator->output,
             (Token){.kind = kind, .location = here(translator)->location});
}

// `(TYPE)(VALUE)`, or `*(TYPE *)&(VALUE)` for a reference, in parentheses.
static void cast_translate(Translator *translator) {
    const Token *tokens = translator->outline->tokens;
    uint32_t start = translator->at, value = tokens[start + 1].kind == TOKEN_LESS
                                                 ? outline_after_angles(translator->outline, start + 1)
                                                 : 0;
    if (!value || tokens[value].kind != TOKEN_LEFT_PAREN) {
        token_copy(translator);
        return;
    }
    bool reference = tokens[value - 2].kind == TOKEN_AMPERSAND;
    kind_emit(translator, TOKEN_LEFT_PAREN);
    if (reference) kind_emit(translator, TOKEN_STAR);
    kind_emit(translator, TOKEN_LEFT_PAREN);
    range_translate(translator, start + 2, value - 1 - reference);
    if (reference) kind_emit(translator, TOKEN_STAR);
    kind_emit(translator, TOKEN_RIGHT_PAREN);
    if (reference) kind_emit(translator, TOKEN_AMPERSAND);
    range_translate(translator, value, outline_after(translator->outline, value));
    kind_emit(translator, TOKEN_RIGHT_PAREN);
}

// `using NAME = TYPE;` becomes `typedef __typeof__(TYPE) NAME;`. Other forms only open namespaces.
static void using_translate(Translator *translator) {
    const Token *token = here(translator);
    uint32_t end = translator->at + 1;
    while (end + 1 < translator->declaration->end && translator->outline->tokens[end].kind != TOKEN_SEMICOLON)
        end++;
    if (end > translator->at + 2 && token[2].kind == TOKEN_ASSIGN) {
        kind_emit(translator, TOKEN_TYPEDEF);
        kind_emit(translator, TOKEN_TYPEOF);
        kind_emit(translator, TOKEN_LEFT_PAREN);
        range_translate(translator, translator->at + 3, end);
        kind_emit(translator, TOKEN_RIGHT_PAREN);
        vec_push(translator->outline->arena, translator->output, token[1]);
    }
    translator->at = end;
}

static void constexpr_translate(Translator *translator) {
    if (previous(translator, 1).kind != TOKEN_IF)
        kind_emit(translator, translator->in_heading ? TOKEN_INLINE : TOKEN_CONST);
    translator->at++;
}

static void decltype_translate(Translator *translator) {
    kind_emit(translator, TOKEN_TYPEOF);
    translator->at++;
}

static void word_drop(Translator *translator) { translator->at++; }

static const struct {
    const char *word;
    void (*translate)(Translator *translator);
    const char *refused;
} words[] = {
    {"static_cast", .translate = cast_translate},
    {"reinterpret_cast", .translate = cast_translate},
    {"const_cast", .translate = cast_translate},
    {"using", .translate = using_translate},
    {"constexpr", .translate = constexpr_translate},
    {"decltype", .translate = decltype_translate},
    {"noexcept", .translate = word_drop},
    {"mutable", .translate = word_drop},
    {"template", .refused = "templates"},
    {"typename", .refused = "templates"},
    {"class", .refused = "classes"},
    {"operator", .refused = "overloaded operators"},
    {"new", .refused = "'new' and 'delete'"},
    {"delete", .refused = "'new' and 'delete'"},
    {"try", .refused = "exceptions"},
    {"throw", .refused = "exceptions"},
    {"dynamic_cast", .refused = "dynamic casts"},
    {"namespace", .refused = "namespace aliases within functions"},
};

// Namespaces are flattened, so their names go. A class or a library that kcc lacks is refused.
static void qualified_translate(Translator *translator) {
    const Token *token = here(translator), *last = token;
    bool known = true;
    for (; token_is_scope(last + 1) && last[3].kind == TOKEN_IDENTIFIER; last += 3)
        known &= cuda_name(translator->file, last->name)->is_namespace;
    uint32_t index = (uint32_t)(last - translator->outline->tokens);
    bool has_arguments =
        last[1].kind == TOKEN_LESS && !cuda_name(translator->file, last->name)->first_declared;
    if (known && last != token && !has_arguments) {
        translator->at = index;
        return;
    }
    refuse(translator, arena_format(translator->outline->arena, "%s, such as '%s::%s',",
                                    has_arguments ? "templates" : "classes and libraries", token->name->text,
                                    token_text(last)));
}

// `group.sync()` becomes `__kcc_method_sync(group)`. The prelude has these for cooperative groups.
static bool method_translate(Translator *translator) {
    static const char *const methods[] = {"sync",        "size",         "thread_rank", "num_threads",
                                          "group_index", "thread_index", "group_dim",   "dim_threads"};
    const Token *token = here(translator);
    uint32_t length = token[1].kind == TOKEN_LEFT_PAREN && token[2].kind == TOKEN_RIGHT_PAREN ? 3 : 1;
    const Token *dot = token + length;
    if (dot->kind != TOKEN_DOT || dot[1].kind != TOKEN_IDENTIFIER || dot[2].kind != TOKEN_LEFT_PAREN ||
        dot[3].kind != TOKEN_RIGHT_PAREN || previous(translator, 1).kind == TOKEN_DOT ||
        previous(translator, 1).kind == TOKEN_ARROW)
        return false;
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (!token_is_word(dot + 1, methods[i])) continue;
        Token function = dot[1];
        const char *name = arena_format(translator->outline->arena, "__kcc_method_%s", methods[i]);
        function.name = name_intern(translator->file->names, name, strlen(name));
        vec_push(translator->outline->arena, translator->output, function);
        kind_emit(translator, TOKEN_LEFT_PAREN);
        while (here(translator) < dot) token_copy(translator);
        kind_emit(translator, TOKEN_RIGHT_PAREN);
        translator->at += 4;
        return true;
    }
    return false;
}

// `int n{1}` lacks only its `=`, and `Pair{1, 2}` its parentheses.
static void braces_introduce(Translator *translator) {
    Token before = previous(translator, 1);
    bool declared = before.kind == TOKEN_IDENTIFIER || cuda_token_is_type(translator->file, &before);
    if (!declared) kind_emit(translator, TOKEN_LEFT_PAREN);
    token_copy(translator);
    kind_emit(translator, declared ? TOKEN_ASSIGN : TOKEN_RIGHT_PAREN);
}

static void identifier_translate(Translator *translator) {
    const Token *token = here(translator);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (token->name->text[0] != words[i].word[0] || !token_is_word(token, words[i].word)) continue;
        if (words[i].refused)
            refuse(translator, words[i].refused);
        else
            words[i].translate(translator);
        return;
    }
    TokenKind before = previous(translator, 1).kind;
    if (token_is_scope(token + 1))
        qualified_translate(translator);
    else if ((before == TOKEN_DOT || before == TOKEN_ARROW) && token[1].kind == TOKEN_LEFT_PAREN)
        refuse(translator, arena_format(translator->outline->arena, "member functions, such as '%s',",
                                        token->name->text));
    else if (token[1].kind == TOKEN_SHIFT_LEFT && token[2].kind == TOKEN_LESS)
        refuse(translator, "kernel launches");
    else if (token[1].kind == TOKEN_LEFT_BRACE)
        braces_introduce(translator);
    else if (!method_translate(translator))
        token_copy(translator);
}

// What only the host can call takes no room in the struct, so it can go.
static void member_translate(Translator *translator) {
    const Token *token = here(translator);
    if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_COLON && !token_is_scope(token + 1)) {
        translator->at += 2; // public: and its kin
        return;
    }
    Declaration member = outline_member(translator->outline, translator->at);
    for (uint32_t i = member.start; i < member.end; i = outline_after(translator->outline, i)) {
        const Token *part = &translator->outline->tokens[i];
        if (token_is_word(part, "virtual")) refuse(translator, "virtual functions");
        if (part->kind == TOKEN_STATIC && !member.is_function) refuse(translator, "static members");
        if (part->kind == TOKEN_ASSIGN && !member.is_function)
            refuse(translator, "default values of members");
    }
    if (member.is_function && (member.on_device || member.is_constexpr))
        refuse(translator, "member functions and constructors");
    if (!member.is_function) range_translate(translator, member.start, member.end);
    translator->at =
        member.end + (member.is_function && translator->outline->tokens[member.end].kind == TOKEN_SEMICOLON);
}

static void tag_translate(Translator *translator) {
    bool is_enum = here(translator)->kind == TOKEN_ENUM;
    token_copy(translator);
    if (is_enum && (here(translator)->kind == TOKEN_STRUCT || token_is_word(here(translator), "class")))
        refuse(translator, "scoped enums");
    while (here(translator)->kind == TOKEN_ATTRIBUTE && !translator->refusal.what)
        range_translate(translator, translator->at,
                        outline_after(translator->outline,
                                      translator->at + (here(translator)[1].kind == TOKEN_LEFT_PAREN)));
    if (here(translator)->kind == TOKEN_IDENTIFIER) token_copy(translator);
    if (here(translator)->kind == TOKEN_COLON)
        refuse(translator, is_enum ? "enums with a base type" : "base classes");
    if (is_enum || here(translator)->kind != TOKEN_LEFT_BRACE) return;
    uint32_t close = translator->outline->partners[translator->at];
    token_copy(translator);
    while (translator->at < close && !translator->refusal.what) member_translate(translator);
}

static void bracket_translate(Translator *translator) {
    const Token *after = &translator->outline->tokens[outline_after(translator->outline, translator->at)];
    TokenKind before = previous(translator, 1).kind;
    bool starts_value = before == TOKEN_ASSIGN || before == TOKEN_LEFT_PAREN || before == TOKEN_COMMA ||
                        before == TOKEN_RETURN;
    if (here(translator)[1].kind == TOKEN_LEFT_BRACKET) // [[nodiscard]] and its kin
        translator->at = outline_after(translator->outline, translator->at);
    else if (starts_value && (after->kind == TOKEN_LEFT_PAREN || after->kind == TOKEN_LEFT_BRACE ||
                              after->kind == TOKEN_ATTRIBUTE))
        refuse(translator, "lambdas");
    else
        token_copy(translator);
}

static void for_translate(Translator *translator) {
    uint32_t i = translator->at + 2, close = translator->outline->partners[translator->at + 1];
    bool has_colon = false;
    for (; i < close && translator->outline->tokens[i].kind != TOKEN_SEMICOLON;
         i = outline_after(translator->outline, i))
        has_colon |= translator->outline->tokens[i].kind == TOKEN_COLON;
    if (i == close && has_colon) refuse(translator, "range-based for loops");
    token_copy(translator);
}

// `::name` is the file's own name. In an asm statement the colons only part empty lists.
static void colon_translate(Translator *translator) {
    const Token *token = here(translator);
    if (!token_is_scope(token) || token[2].kind != TOKEN_IDENTIFIER || token[1].flags & TOKEN_AFTER_SPACE)
        token_copy(translator);
    else if (previous(translator, 1).kind == TOKEN_GREATER && !(token->flags & TOKEN_AFTER_SPACE))
        refuse(translator, "templates");
    else
        translator->at += 2;
}

static void token_translate(Translator *translator) {
    switch (here(translator)->kind) {
    case TOKEN_IDENTIFIER: identifier_translate(translator); break;
    case TOKEN_STRUCT:
    case TOKEN_UNION:
    case TOKEN_ENUM: tag_translate(translator); break;
    case TOKEN_LEFT_BRACKET: bracket_translate(translator); break;
    case TOKEN_FOR: for_translate(translator); break;
    case TOKEN_COLON: colon_translate(translator); break;
    default: token_copy(translator);
    }
}

static void range_translate(Translator *translator, uint32_t start, uint32_t end) {
    translator->at = start;
    if (++translator->depth > NESTING_LIMIT) refuse(translator, "casts and structs nested this deep");
    while (translator->at < end && !translator->refusal.what) token_translate(translator);
    translator->depth--;
}

Refusal cuda_translate(const CudaFile *file, const Declaration *declaration, Tokens *output) {
    Translator translator = {file, &file->outline, declaration, output, .at = declaration->start};
    // In `struct Point {...} origin;` the variable is the host's.
    bool type_only = declaration->type_end && !declaration->on_device && !declaration->is_typedef &&
                     !declaration->is_constant && !declaration->is_constexpr;
    uint32_t end = type_only ? declaration->type_end : declaration->end, body = end;
    for (uint32_t i = declaration->start; i < end; i = outline_after(&file->outline, i))
        if (file->outline.tokens[i].kind == TOKEN_LEFT_BRACE && declaration->is_function) body = i;
    translator.in_heading = declaration->is_function;
    range_translate(&translator, declaration->start, body);
    translator.in_heading = false;
    if (!translator.refusal.what) range_translate(&translator, translator.at, end);
    if (type_only) kind_emit(&translator, TOKEN_SEMICOLON);
    return translator.refusal;
}
