// Rewrites the small C++ that C-style kernels use as C, token by token, and names the C++ that is left out.
// References, overloads and functional casts pass through: they need types, so they are the checker's.
#include "frontend/cuda/translator.h"

void refuse(Translator *translator, const char *format, ...) {
    if (translator->refusal.what) return;
    va_list arguments;
    va_start(arguments, format);
    translator->refusal =
        (Refusal){arena_vformat(translator->outline->arena, format, arguments), here(translator)->location};
    va_end(arguments);
}

void kind_emit(Translator *translator, TokenKind kind) {
    token_emit(translator, (Token){.kind = kind, .location = here(translator)->location});
}

static void name_emit(Translator *translator, Name *name) {
    token_emit(translator,
               (Token){.kind = TOKEN_IDENTIFIER, .location = here(translator)->location, .name = name});
}

void word_emit(Translator *translator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *word = arena_vformat(translator->outline->arena, format, arguments);
    va_end(arguments);
    name_emit(translator, name_intern(translator->file->names, word, strlen(word)));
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
        token_emit(translator, token[1]);
    }
    translator->at = end;
}

static void constexpr_translate(Translator *translator) {
    if (previous(translator, 1).kind != TOKEN_IF)
        kind_emit(translator, translator->in_prototype ? TOKEN_INLINE : TOKEN_CONST);
    translator->at++;
}

static void decltype_translate(Translator *translator) {
    kind_emit(translator, TOKEN_TYPEOF);
    translator->at++;
}

static void operator_translate(Translator *translator) {
    if (translator->at + 1 != translator->declaration->overloads) {
        refuse(translator, "explicit calls of operators");
        return;
    }
    name_emit(translator, name_of_operator(translator->file->names, here(translator)[1].kind));
    translator->at += 2;
}

static void tag_translate(Translator *translator);
static void attributes_translate(Translator *translator);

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
    {"class", .translate = tag_translate},
    {"operator", .translate = operator_translate},
    {"noexcept", .translate = word_drop},
    {"mutable", .translate = word_drop},
    {"template", .refused = "templates"},
    {"typename", .refused = "templates"},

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
    uint32_t start = translator->at;
    translator->at = (uint32_t)(last - translator->outline->tokens);
    if (known && last != token && library_template_translate(translator)) return;
    bool has_arguments =
        last[1].kind == TOKEN_LESS && !cuda_name(translator->file, last->name)->first_declared;
    if (known && last != token && !has_arguments) return;
    translator->at = start;
    refuse(translator, "%s, such as '%s::%s',", has_arguments ? "templates" : "classes and libraries",
           token->name->text, token_text(last));
}

static bool may_end_type(const Translator *translator, Token token) {
    return token.kind == TOKEN_IDENTIFIER || cuda_token_is_type(translator->file, &token);
}

static bool starts_declaration(const Translator *translator, const Token *token) {
    if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_IDENTIFIER) return true;
    return token->kind == TOKEN_CONST || token->kind == TOKEN_STRUCT ||
           (cuda_token_is_type(translator->file, token) && token[1].kind != TOKEN_LEFT_PAREN &&
            token[1].kind != TOKEN_LEFT_BRACE && !token_is_scope(token + 1));
}

// `f<float>` or `f<real>(`, which no comparison looks like.
static bool has_template_arguments(const Translator *translator, const Token *name) {
    if (name[1].kind != TOKEN_LESS) return false;
    if (name[2].kind != TOKEN_IDENTIFIER) return starts_declaration(translator, name + 2);
    return name[3].kind == TOKEN_GREATER &&
           (name[4].kind == TOKEN_LEFT_PAREN || name[4].kind == TOKEN_IDENTIFIER) &&
           cuda_token_is_type(translator->file, name + 2);
}

// Whether the present name is being declared. If so, notes where the next of its list would be.
static bool declarator_note(Translator *translator) {
    if (!may_end_type(translator, previous(translator, 1)) && translator->at != translator->next_declarator)
        return false;
    const Token *tokens = translator->outline->tokens;
    for (uint32_t i = translator->at + 1; i < translator->declaration->end;
         i = outline_after(translator->outline, i)) {
        TokenKind kind = tokens[i].kind;
        bool starts_another = kind == TOKEN_IDENTIFIER && may_end_type(translator, tokens[i - 1]);
        if (kind == TOKEN_COMMA) translator->next_declarator = i + 1;
        if (kind == TOKEN_COMMA || starts_another || token_kind_ends_list(kind)) break;
    }
    return true;
}

// `int n(1)` becomes `int n = (1)`, and `half2 v(a, b)` becomes `half2 v = {a, b}`.
static void construction_translate(Translator *translator) {
    const Outline *outline = translator->outline;
    token_copy(translator);
    kind_emit(translator, TOKEN_ASSIGN);
    uint32_t open = translator->at, close = outline->partners[open];
    if (outline->tokens[open + 1].kind == TOKEN_LEFT_BRACE && outline_after(outline, open + 1) == close) {
        range_translate(translator, open + 1, close); // `dim3 d({2, 3})`
        translator->at = close + 1;
        return;
    }
    bool is_list = false;
    for (uint32_t i = open + 1; i < close; i = outline_after(outline, i))
        is_list |= outline->tokens[i].kind == TOKEN_COMMA;
    kind_emit(translator, is_list ? TOKEN_LEFT_BRACE : TOKEN_LEFT_PAREN);
    range_translate(translator, open + 1, close);
    kind_emit(translator, is_list ? TOKEN_RIGHT_BRACE : TOKEN_RIGHT_PAREN);
    translator->at = close + 1;
}

// `int n{1}` lacks only its `=`, and `Pair{1, 2}` its parentheses.
static void braces_introduce(Translator *translator, bool declared) {
    if (!declared) kind_emit(translator, TOKEN_LEFT_PAREN);
    token_copy(translator);
    kind_emit(translator, declared ? TOKEN_ASSIGN : TOKEN_RIGHT_PAREN);
}

static void name_copy(Translator *translator) {
    bool is_qualified =
        previous(translator, 1).kind == TOKEN_COLON && previous(translator, 2).kind == TOKEN_COLON;
    token_copy(translator);
    if (is_qualified) vec_last(translator->output).flags |= TOKEN_QUALIFIED;
}

static void identifier_translate(Translator *translator) {
    const Token *token = here(translator);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (token->name->text[0] != words[i].word[0] || !token_is_word(token, words[i].word)) continue;
        if (words[i].refused)
            refuse(translator, "%s", words[i].refused);
        else
            words[i].translate(translator);
        return;
    }
    TokenKind before = previous(translator, 1).kind, after = token[1].kind;
    bool declared = declarator_note(translator);
    if (token_is_scope(token + 1))
        qualified_translate(translator);
    else if ((before == TOKEN_DOT || before == TOKEN_ARROW) && after == TOKEN_LEFT_PAREN)
        refuse(translator, "member functions, such as '%s',", token->name->text);
    else if (after == TOKEN_SHIFT_LEFT && token[2].kind == TOKEN_LESS)
        refuse(translator, "kernel launches");
    else if (library_template_translate(translator) || library_method_translate(translator))
        return;
    else if (has_template_arguments(translator, token))
        refuse(translator, "templates, such as '%s',", token->name->text);
    else if (after == TOKEN_LEFT_BRACE)
        braces_introduce(translator, declared);
    else if (after == TOKEN_LEFT_PAREN && !translator->in_prototype && declared &&
             (translator->in_body || translator->declaration->constructs) &&
             token[2].kind != TOKEN_RIGHT_PAREN && !starts_declaration(translator, token + 2))
        construction_translate(translator);
    else
        name_copy(translator);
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
    if (here(translator)->kind == TOKEN_IDENTIFIER) { // a class with only data is a struct
        kind_emit(translator, TOKEN_STRUCT);
        translator->at++;
    } else {
        token_copy(translator);
    }
    if (is_enum && (here(translator)->kind == TOKEN_STRUCT || token_is_word(here(translator), "class")))
        refuse(translator, "scoped enums");
    while (here(translator)->kind == TOKEN_LEFT_BRACKET && here(translator)[1].kind == TOKEN_LEFT_BRACKET)
        attributes_translate(translator);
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

// Of `[[gnu::aligned(16), nodiscard]]` and the like, GCC's own attributes stay.
static void attributes_translate(Translator *translator) {
    const Outline *outline = translator->outline;
    uint32_t close = outline->partners[translator->at + 1], after = outline_after(outline, translator->at);
    for (uint32_t i = translator->at + 2; i < close; i = outline_after(outline, i)) {
        const Token *token = &outline->tokens[i];
        if (token_is_word(token, "using") || token_is_word(token, "no_unique_address"))
            refuse(translator, "attributes with '%s'", token->name->text);
        if (!token_is_scope(token + 1) || (!token_is_word(token, "gnu") && !token_is_word(token, "__gnu__")))
            continue;
        kind_emit(translator, TOKEN_ATTRIBUTE);
        for (int depth = 0; depth < 2; depth++) kind_emit(translator, TOKEN_LEFT_PAREN);
        range_translate(translator, i + 3,
                        token[4].kind == TOKEN_LEFT_PAREN ? outline_after(outline, i + 4) : i + 4);
        for (int depth = 0; depth < 2; depth++) kind_emit(translator, TOKEN_RIGHT_PAREN);
    }
    translator->at = after;
}

static void bracket_translate(Translator *translator) {
    const Token *after = &translator->outline->tokens[outline_after(translator->outline, translator->at)];
    TokenKind before = previous(translator, 1).kind;
    bool starts_value = before == TOKEN_ASSIGN || before == TOKEN_LEFT_PAREN || before == TOKEN_COMMA ||
                        before == TOKEN_RETURN;
    if (here(translator)[1].kind == TOKEN_LEFT_BRACKET)
        attributes_translate(translator);
    else if (starts_value && (after->kind == TOKEN_LEFT_PAREN || after->kind == TOKEN_LEFT_BRACE ||
                              after->kind == TOKEN_ATTRIBUTE))
        refuse(translator, "lambdas");
    else
        token_copy(translator);
}

// `int a[2]{1, 2}` lacks its `=`.
static void brace_translate(Translator *translator) {
    Token attribute = previous(translator, 2);
    if (previous(translator, 1).kind == TOKEN_RIGHT_BRACKET && attribute.kind != TOKEN_RIGHT_BRACKET &&
        !token_is_word(&attribute, "unchecked"))
        kind_emit(translator, TOKEN_ASSIGN);
    token_copy(translator);
}

static void condition_translate(Translator *translator) {
    const Token *token = here(translator);
    if (token[1].kind == TOKEN_LEFT_PAREN && starts_declaration(translator, token + 2))
        refuse(translator, "declarations in conditions");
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
    case TOKEN_LEFT_BRACE: brace_translate(translator); break;
    case TOKEN_IF:
    case TOKEN_WHILE:
    case TOKEN_SWITCH: condition_translate(translator); break;
    case TOKEN_FOR: for_translate(translator); break;
    case TOKEN_COLON: colon_translate(translator); break;
    default: token_copy(translator);
    }
}

void range_translate(Translator *translator, uint32_t start, uint32_t end) {
    translator->at = start;
    if (++translator->depth > LIMIT_TYPE_DEPTH) refuse(translator, "casts and structs nested this deep");
    while (translator->at < end && !translator->refusal.what) token_translate(translator);
    translator->depth--;
}

Refusal cuda_translate(const CudaFile *file, const Declaration *declaration, Tokens *output) {
    Translator translator = {file,   &file->outline,           declaration,
                             output, .at = declaration->start, .next_declarator = UINT32_MAX};
    // In `struct Point {...} origin;` the variable is the host's.
    bool type_only = declaration->type_end && !declaration->on_device && !declaration->is_typedef &&
                     !declaration->is_constant && !declaration->is_constexpr;
    uint32_t end = type_only ? declaration->type_end : declaration->end, body = end;
    for (uint32_t i = declaration->start; i < end; i = outline_after(&file->outline, i))
        if (file->outline.tokens[i].kind == TOKEN_LEFT_BRACE && declaration->is_function) body = i;
    translator.in_prototype = declaration->is_function;
    range_translate(&translator, declaration->start, body);
    translator.in_prototype = false;
    translator.in_body = declaration->is_function;
    if (!translator.refusal.what) range_translate(&translator, translator.at, end);
    if (type_only) kind_emit(&translator, TOKEN_SEMICOLON);
    return translator.refusal;
}
