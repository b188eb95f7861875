// The grammar's actions for what has a scope of its own in C++: namespaces, classes, templates and lambdas.
#include "frontend/parser/grammar.h"

static Meaning path_meaning(Parser *parser, const Token *first) {
    return path_scan(parser, first, false).meaning;
}

Meaning parser_specifiers_meaning(Parser *parser, const SyntaxSpecifiers *specifiers) {
    const SyntaxTag *tag = specifiers->tag;
    if (tag && tag->open) return (Meaning){NAME_TYPE, .members = parser->last_class};
    const SyntaxPath *path = tag ? tag->path : specifiers->path;
    const Token *first = path ? path->range.first : tag ? tag->name : specifiers->name;
    return first ? path_meaning(parser, first) : (Meaning){0};
}

static void namespace_enter(Parser *parser, const Token *name, bool is_inline) {
    Region *outer = parser->region;
    Meaning meaning = name ? region_lookup(parser, outer, name->name) : (Meaning){0};
    if (meaning.class == NAME_NAMESPACE && meaning.members && meaning.members->parent == outer) {
        parser->region = meaning.members;
        return;
    }
    region_open(parser, REGION_NAMESPACE, name ? name->name : NULL);
    Region *inner = parser->region;
    parser->region = outer;
    if (name) parser_declare(parser, name, (Meaning){NAME_NAMESPACE, .members = inner});
    if (!name || is_inline) vec_push(parser->arena, &outer->others, inner);
    parser->region = inner;
}

// `namespace a::b` is one within another.
SyntaxDeclaration *parser_open_namespace(Parser *parser, const Token *token, SyntaxExpression *names) {
    SyntaxDeclaration *declaration = parser_node(parser, SyntaxDeclaration, DECLARE_NAMESPACE, token,
                                                 .space.name = names ? names->token : NULL);
    namespace_enter(parser, declaration->space.name, token->kind == TOKEN_INLINE);
    if (names && names->next)
        declaration->space.members = parser_open_namespace(parser, names->token, names->next);
    return declaration;
}

SyntaxDeclaration *parser_close_namespace(Parser *parser, SyntaxDeclaration *outermost,
                                          SyntaxDeclaration *members) {
    SyntaxDeclaration *innermost = outermost;
    for (parser->region = parser->region->parent; innermost->space.members;
         innermost = innermost->space.members)
        parser->region = parser->region->parent;
    innermost->space.members = members;
    return outermost;
}

// A directive in a block is taken to last for the rest of the file, behind every other meaning.
SyntaxDeclaration *parser_using(Parser *parser, int kind, const Token *token, const Token *name,
                                SyntaxPath *target) {
    Path path = path_scan(parser, target->range.first, false);
    Region *home = parser_home(parser);
    while (parser->in_body && home->parent) home = home->parent;
    if (kind != DECLARE_DIRECTIVE && path.meaning.class && !path.is_special)
        parser_declare(parser, name ? name : target->name, path.meaning);
    else if (kind == DECLARE_DIRECTIVE && path.meaning.members)
        vec_push(parser->arena, &home->others, path.meaning.members);
    return parser_node(parser, SyntaxDeclaration, kind, token, .space = {name, .target = target});
}

SyntaxDeclaration *parser_alias(Parser *parser, const Token *name, SyntaxDeclaration *type) {
    type->specifiers->keywords |= KEYWORD_BIT(TOKEN_TYPEDEF);
    type->last->name = name;
    return parser_declare_last(parser, type);
}

// The cursor is at what follows the name.
void parser_declare_tag(Parser *parser, const SyntaxTag *tag) {
    const Token *next = parser->feed.cursor;
    if (tag->path) return;
    bool declares = next->kind == TOKEN_LEFT_BRACE || next == parser->base_colon ||
                    token_is_word(next, "final") ||
                    (next->kind == TOKEN_SEMICOLON && tag->keyword[-1].kind != TOKEN_FRIEND);
    Meaning earlier = parser_lookup(parser, tag->name->name);
    bool is_here = earlier.members && earlier.members->name == tag->name->name &&
                   earlier.members->parent == parser_home(parser);
    if (earlier.class && (!declares || (is_here && !parser->in_body))) return;
    Region *members =
        parser_node(parser, Region, REGION_CLASS, tag->name->name, .parent = parser_home(parser));
    parser_declare(parser, tag->name,
                   (Meaning){NAME_TYPE, !parser->in_body && parser->region->kind == REGION_TEMPLATE,
                             .members = members});
}

// Where what is defined outside a class or a namespace looks for its names.
static void qualifier_enter(Parser *parser, Region *qualifier) {
    region_open(parser, REGION_QUALIFIER, NULL);
    for (; qualifier && qualifier->parent; qualifier = qualifier->parent)
        if (qualifier->kind != REGION_TEMPLATE) vec_push(parser->arena, &parser->region->others, qualifier);
}

// Each specialization opens the one region anew, within the parameters of its own template.
void parser_open_class(Parser *parser, SyntaxTag *tag, const Token *open) {
    tag->open = open;
    if (!parser->cuda) return;
    const Token *first = tag->path ? tag->path->range.first : tag->name;
    Path path = first ? path_scan(parser, first, false) : (Path){0};
    if (path.qualifier) qualifier_enter(parser, path.qualifier);
    Region *members = path.meaning.members;
    for (const Region *around = parser->region; around && members; around = around->parent)
        if (around == members || members->kind != REGION_CLASS) members = NULL;
    if (!members)
        members = parser_node(parser, Region, REGION_CLASS, .name = tag->name ? tag->name->name : NULL);
    syntax_each (base, tag->bases) {
        Region *inherited = parser_specifiers_meaning(parser, base->specifiers).members;
        if (inherited) vec_push(parser->arena, &members->others, inherited);
    }
    members->parent = parser->region;
    parser->region = members;
    parser->in_body = false;
}

static void deferred_parse(Parser *parser, Deferred deferred) {
    SyntaxDeclaration *declaration = deferred.declaration;
    Mark mark = parser_mark(parser);
    parser->region = deferred.region;
    parser->feed =
        (Feed){deferred.start, .current = deferred.start - 1, .frame_count = parser->feed.frame_count};
    parser->parsing = &deferred;
    parser->next_kind = GRAMMAR_DEFERRED;
    parser_declare_parameters(parser, declaration->last);
    parser->message = OVER_LIMIT(TYPE_DEPTH);
    parser->location = deferred.start->location;
    if (++parser->depth > LIMIT_TYPE_DEPTH || grammar_parse(parser) != 0) {
        SyntaxStatement *broken =
            parser_declaration_statement(parser, parser_broken(parser, deferred.start, deferred.end));
        declaration->function.body = parser_statement(parser, SYNTAX_BLOCK, deferred.start, NULL, broken);
        declaration->function.body->close = deferred.end - 1;
    }
    parser->next_kind = 0;
    parser->depth--;
    parser_close_scope(parser, mark);
}

// The bodies of member functions see the whole class, and those around it.
void parser_close_class(Parser *parser, SyntaxTag *tag, const Token *close, Mark outside) {
    tag->close = close;
    if (!parser->cuda) return;
    Region *members = parser->region;
    parser_close_scope(parser, outside);
    if (outside.in_body || parser_home(parser)->kind != REGION_CLASS) {
        Feed feed = parser->feed;
        const Deferred *parsing = parser->parsing;
        while (parser->deferred.count && vec_last(&parser->deferred).start > tag->open &&
               vec_last(&parser->deferred).start < close)
            deferred_parse(parser, vec_pop(&parser->deferred));
        parser->feed = feed;
        parser->parsing = parsing;
    }
    parser->last_class = members;
    if (tag->keyword->kind == TOKEN_ENUM && !tag->is_scoped)
        syntax_each (enumerator, tag->enumerators)
            parser_declare(parser, enumerator->name, (Meaning){.class = NAME_VALUE});
}

SyntaxDeclarator *parser_qualified_declarator(Parser *parser, SyntaxPath *path) {
    Region *qualifier = path_scan(parser, path->range.first, false).qualifier;
    if (qualifier && !parser->in_body) qualifier_enter(parser, qualifier);
    parser->after_declarator = parser->feed.cursor;
    return parser_node(parser, SyntaxDeclarator, path->name, .path = path);
}

SyntaxDeclaration *parser_type_parameter(Parser *parser, const Token *token, SyntaxDeclarator *declarator,
                                         SyntaxTemplate *head) {
    if (head) parser->region = parser->region->parent;
    return parser_node(parser, SyntaxDeclaration, DECLARE_TYPE_PARAMETER, token, head,
                       .declarators = declarator, .last = declarator);
}

SyntaxDeclaration *parser_add_template(SyntaxDeclaration *declaration, SyntaxTemplate *head) {
    head->next = declaration->templates;
    declaration->templates = head;
    return declaration;
}

// Each `auto` among its parameters becomes the parameter of a template.
SyntaxDeclaration *parser_lambda_function(Parser *parser, const Token *token, SyntaxDerivation *parameters) {
    const Token *name =
        syntax_invent_name(parser->arena, token, name_of_operator(parser->names, TOKEN_LEFT_PAREN));
    if (!parameters) parameters = parser_function(parser, token, NULL, false);
    parser->in_member = false;
    SyntaxDeclarator *declarator = parser_derive(parser, parser_declarator(parser, name), parameters);
    SyntaxDeclaration *function =
        parser_declaration(parser, token,
                           parser_node(parser, SyntaxSpecifiers, token,
                                       .keywords = KEYWORD_BIT(TOKEN_AUTO) | KEYWORD_BIT(TOKEN_CONSTEXPR)),
                           declarator);
    function->kind = DECLARE_FUNCTION;
    List(SyntaxDeclaration) invented = {0};
    uint32_t count = 0;
    syntax_each (parameter, parameters->function.parameters) {
        SyntaxSpecifiers *specifiers = parameter->specifiers;
        if (!(specifiers->keywords & KEYWORD_BIT(TOKEN_AUTO))) continue;
        const char *text = arena_format(parser->arena, "auto:%u", ++count);
        specifiers->keywords &= ~KEYWORD_BIT(TOKEN_AUTO);
        specifiers->type_count++;
        specifiers->name = syntax_invent_name(parser->arena, specifiers->token,
                                              name_intern(parser->names, text, strlen(text)));
        list_append(invented, parser_type_parameter(parser, specifiers->token,
                                                    parser_declarator(parser, specifiers->name), NULL));
        SyntaxExpansion *expansion = invented.last->last->expansion = parameter->last->expansion;
        if (expansion) expansion->names = parser_name(parser, specifiers->name, NULL);
    }
    if (count) function->templates = parser_node(parser, SyntaxTemplate, token, .parameters = invented.first);
    parser_declare_parameters(parser, declarator);
    return function;
}
