// Which names are types, as the parser goes. Name.binding holds the innermost answer, and a log of what each
// declaration shadowed undoes a scope.
#include "frontend/parser/parser.h"

// A binding points at its class.
static const NameClass classes[] = {NAME_UNDECLARED, NAME_TYPE, NAME_VALUE};

NameClass parser_name_class(const Name *name) {
    if (!name->binding && name_fallback(name)) name = name->counterpart;
    return name->binding ? *(const NameClass *)name->binding : NAME_UNDECLARED;
}

void parser_declare(Parser *parser, const Token *name, NameClass class) {
    if (name->name->binding == &classes[class]) return;
    vec_push(parser->arena, &parser->scope, (Shadowed){name->name, name->name->binding});
    name->name->binding = (void *)&classes[class];
}

void parser_declare_generic(Parser *parser, const Token *name) {
    vec_push(parser->arena, &parser->generics, (Shadowed){name->name, name->name->binding});
    name->name->binding = (void *)&classes[NAME_TYPE];
}

void parser_declare_parameters(Parser *parser, const SyntaxDeclarator *declarator) {
    const SyntaxDerivation *derivation = declarator->outermost;
    parser->in_body = true;
    if (!derivation || derivation->kind != DERIVE_FUNCTION) return;
    syntax_each (parameter, derivation->function.parameters)
        if (parameter->last->name) parser_declare(parser, parameter->last->name, NAME_VALUE);
}

void parser_close_scope(Parser *parser, uint32_t mark) {
    while (parser->scope.count > mark) {
        Shadowed shadowed = vec_pop(&parser->scope);
        shadowed.name->binding = shadowed.binding;
    }
}

void parser_close_generics(Parser *parser) {
    while (parser->generics.count) {
        Shadowed shadowed = vec_pop(&parser->generics);
        shadowed.name->binding = shadowed.binding;
        if (shadowed.binding) vec_push(parser->arena, &parser->scope, shadowed);
    }
}

// The two logs may interleave, so undoing them would not always lead back to NULL.
void parser_forget_names(Parser *parser) {
    parser_close_generics(parser);
    vec_each (shadowed, &parser->scope) shadowed->name->binding = NULL;
}
