// The tags of structs, unions and enums: which one a specifier declares or means (C11 6.7.2.3).
#include "frontend/check/cxx.h"

Tag *tag_new(Checker *checker, TokenKind keyword, const Token *name, Location location) {
    Tag *tag = checker_new(checker, Tag, keyword == TOKEN_CLASS ? TOKEN_STRUCT : keyword,
                           name ? name->name->text : NULL, .location = location, .alignment = 1,
                           .is_cxx = checker->cuda);
    tag->type = checker_new(checker, Type, keyword == TOKEN_ENUM ? TYPE_UNSIGNED : TYPE_RECORD, .tag = tag);
    tag->scope = scope_new(checker, SCOPE_CLASS, checker->context.scope);
    tag->scope->tag = tag;
    return tag;
}

// In C++ a tag that is first mentioned among members or parameters belongs to the namespace around them.
static Tag *tag_declare(Checker *checker, const SyntaxTag *syntax, bool declares) {
    const Token *name = syntax->name;
    Tag *tag = tag_new(checker, syntax->keyword->kind, name, (name ? name : syntax->keyword)->location);
    if (syntax->keyword->kind == TOKEN_ENUM && checker->cuda) enum_declare(checker, tag, syntax);
    if (!name) return tag;
    Symbol *symbol = symbol_new(checker, SYMBOL_TYPE, name, tag->type);
    if (declares || !checker->cuda || checker->context.body) {
        scope_bind(checker, name->name, symbol, SPACE_TAG);
        return tag;
    }
    while (tag->scope->parent->kind != SCOPE_NAMESPACE) tag->scope->parent = tag->scope->parent->parent;
    scope_bind_in(checker, tag->scope->parent, name->name, symbol, SPACE_TAG);
    return tag;
}

static Tag *tag_confirm(Checker *checker, Tag *tag, const SyntaxTag *syntax) {
    Location location = syntax->name->location;
    if (tag->keyword != (syntax->keyword->kind == TOKEN_CLASS ? TOKEN_STRUCT : syntax->keyword->kind))
        report_error(checker, location, "'%s' is already the tag of '%s %s'", tag->name,
                     token_kind_text(tag->keyword), tag->name);
    else if (syntax->open && (tag->is_complete || tag->is_being_defined))
        report_error(checker, location, "'%s %s' is already defined", token_text(syntax->keyword), tag->name);
    else
        return tag;
    report_previous(checker, tag->location);
    return NULL;
}

// With a qualifier and a body, the present scope is already the qualifier's.
static Tag *tag_find(Checker *checker, const SyntaxTag *syntax, bool declares) {
    const Token *name = syntax->name;
    Symbol *symbol = NULL;
    if (syntax->path && (!syntax->open || syntax->path->has_arguments)) {
        const Type *type = path_type(checker, name, syntax->path);
        if (type->kind == TYPE_RECORD || type_is_enum(type)) return tag_confirm(checker, type->tag, syntax);
        if (!type_is_error(type))
            report_error(checker, name->location, "'%s' is no class or enum", NAME_OF(type));
        return NULL;
    }
    if (name && declares) {
        const Binding *binding = scope_binding_here(checker, name->name, SPACE_TAG);
        symbol = binding ? binding->symbol : NULL;
        if (symbol) scope_note(checker, symbol);
        if (!symbol && checker->cuda && !syntax->open && scope_is_file(checker) &&
            checker->context.scope == checker->global) {
            Lookup found = lookup_name(checker, name->name, WANT_TAG);
            if (found.scope == checker->prelude) symbol = found.symbol; // as in `struct float3;`
        }
    } else if (name) {
        Lookup found = lookup_name(checker, name->name, WANT_TAG);
        if (found.symbol && !lookup_check(checker, &found, name)) return NULL;
        symbol = found.symbol;
    }
    return symbol ? tag_confirm(checker, symbol->type->tag, syntax) : tag_declare(checker, syntax, declares);
}

static void members_check(Checker *checker, Layout *layout, const SyntaxDeclaration *declaration) {
    bool is_plain = declaration->kind == DECLARE_NAMES;
    syntax_each (declarator, declaration->declarators) is_plain &= !declarator->initializer;
    if (!is_plain) {
        report_error(checker, declaration->token->location, "a member's default value or body is C++");
        return;
    }
    storage_forbid(checker, declaration->specifiers, "a member");
    const Type *base = specifiers_type(checker, declaration->specifiers);
    if (!declaration->declarators && base->kind == TYPE_RECORD && !base->tag->name &&
        declaration->specifiers->tag)
        layout_add(checker, layout, (Member){.type = base}, NULL, declaration->token->location);
    syntax_each (declarator, declaration->declarators)
        layout_add_field(checker, layout, declaration, declarator,
                         declarator_check(checker, base, declaration, declarator));
}

static void record_define(Checker *checker, Tag *tag, const SyntaxTag *syntax, const Attributes *attributes) {
    Layout layout = {tag, attributes->found[ATTRIBUTE_PACKED], .limit = syntax->keyword->packing};
    syntax_each (declaration, syntax->members) layout.last = declaration;
    if (checker->cuda) class_define(checker, &layout, syntax);
    syntax_each (declaration, checker->cuda ? NULL : syntax->members) {
        if (declaration->kind == DECLARE_ASSERTION)
            declaration_check(checker, declaration);
        else
            members_check(checker, &layout, declaration);
    }
    if (attributes->alignment > tag->alignment) tag->alignment = attributes->alignment;
    layout_finish(checker, tag);
}

void tag_define(Checker *checker, Tag *tag, const SyntaxTag *syntax) {
    if (syntax->name) tag->location = syntax->name->location;
    if (!nesting_enter(checker, tag->location)) return;
    Attributes attributes = {0};
    attributes_add(checker, &attributes, syntax->attributes, ON_TYPE);
    tag->is_being_defined = true;
    (tag->keyword == TOKEN_ENUM ? enum_define : record_define)(checker, tag, syntax, &attributes);
    tag->is_complete = true;
    nesting_leave(checker);
}

const Type *tag_check(Checker *checker, const SyntaxTag *syntax, bool stands_alone) {
    Tag *tag = tag_find(checker, syntax, syntax->open || stands_alone);
    if (!tag) return BASIC(ERROR);
    if (!syntax->open)
        return !tag->is_complete && report_is_suppressed(checker, syntax->name->name) ? BASIC(ERROR)
                                                                                      : tag->type;
    tag_define(checker, tag, syntax);
    return tag->is_complete ? tag->type : BASIC(ERROR);
}

bool type_instantiate(Checker *checker, const Type *type, Location location) {
    Tag *tag = type->kind == TYPE_RECORD ? type->tag : NULL;
    if (tag && tag->template && !tag->is_being_defined) class_instantiate(checker, tag, location);
    if (tag) report_problem(checker, tag->problem, location);
    return type_is_complete(type);
}

bool type_complete(Checker *checker, const Type *type, Location location) {
    bool is_complete = type_instantiate(checker, type, location);
    if (is_complete && type->kind == TYPE_RECORD)
        report_problem(checker, type->tag->layout_problem, location);
    return is_complete;
}
