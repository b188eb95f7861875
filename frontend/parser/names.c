// Which names are types and templates, as the parser goes. For a block, Name.binding holds the innermost
// answer, and a log of what each declaration shadowed undoes a scope. The namespaces, classes and templates
// of C++ are regions, which can be searched again later. The answers decide only how the text is read: the
// checker finds for itself what each name means.
#include "frontend/parser/parser.h"

typedef struct MeaningKey {
    const Region *region;
    const Name *name;
} MeaningKey;

// Only the outermost region keeps built-in names apart from the user's.
static MeaningKey meaning_key(const Region *region, const Name *name) {
    return (MeaningKey){region, region && !region->parent ? name : name_of_user((Name *)name)};
}

static const Meaning *region_find(const Parser *parser, const Region *region, const Name *name) {
    MeaningKey key = meaning_key(region, name);
    return map_find(&parser->meanings, &key, sizeof key);
}

static const Meaning *region_search(Parser *parser, Region *region, const Name *name, uint32_t depth) {
    if (region->visit == parser->search_count || depth > LIMIT_TYPE_DEPTH) return NULL;
    region->visit = parser->search_count;
    const Meaning *meaning = region_find(parser, region, name);
    bool is_outermost = !region->parent;
    for (uint32_t i = 0; !meaning && i < region->others.count && !(is_outermost && name->is_built_in); i++)
        meaning = region_search(parser, region->others.items[i], name, depth + 1);
    return !meaning && is_outermost && name_fallback(name) ? region_find(parser, region, name->counterpart)
                                                           : meaning;
}

Meaning region_lookup(Parser *parser, Region *region, const Name *name) {
    parser->search_count++;
    const Meaning *meaning =
        region ? region_search(parser, region, name, 0) : region_find(parser, NULL, name);
    return meaning ? *meaning : (Meaning){0};
}

Meaning parser_lookup(Parser *parser, const Name *name) {
    const Meaning *meaning = name->binding;
    if (!parser->cuda && !meaning && name_fallback(name)) meaning = name->counterpart->binding;
    parser->search_count++;
    for (Region *region = parser->region; region && (!meaning || meaning->owner != region);
         region = region->parent) {
        const Meaning *member = region_search(parser, region, name, 0);
        if (member) return *member;
    }
    return meaning ? *meaning : (Meaning){0};
}

Region *parser_home(const Parser *parser) {
    Region *region = parser->region;
    while (region->kind == REGION_TEMPLATE || region->kind == REGION_QUALIFIER) region = region->parent;
    return region;
}

void region_open(Parser *parser, int kind, const Name *name) {
    parser->region = parser_node(parser, Region, kind, name, .parent = parser->region);
}

static void *meaning_keep(Parser *parser, Meaning meaning) {
    static const Meaning in_c[] = {[NAME_TYPE].class = NAME_TYPE, [NAME_VALUE].class = NAME_VALUE};
    meaning.owner = parser->region;
    return parser->cuda ? arena_copy(parser->arena, &meaning, sizeof meaning) : (void *)&in_c[meaning.class];
}

// A name stays a template's when a plain function overloads it.
static void region_declare(Parser *parser, const Region *region, const Name *name, Meaning meaning) {
    MeaningKey key = meaning_key(region, name);
    MapEntry *entry = map_enter(parser->arena, &parser->meanings, &key, sizeof key);
    const Meaning *earlier = entry->value;
    meaning.is_template |= earlier && earlier->is_template && (!region || earlier->class == meaning.class);
    entry->value = meaning_keep(parser, meaning);
}

void parser_declare_local(Parser *parser, const Token *name, Meaning meaning) {
    void *binding = meaning_keep(parser, meaning);
    if (name->name->binding == binding) return;
    vec_push(parser->arena, &parser->scope, (Shadowed){name->name, name->name->binding});
    name->name->binding = binding;
}

void parser_declare(Parser *parser, const Token *name, Meaning meaning) {
    if (!parser->cuda || parser->in_body) {
        parser_declare_local(parser, name, meaning);
        return;
    }
    Region *home = parser_home(parser);
    region_declare(parser, home, name->name, meaning);
    if (home->kind == REGION_CLASS) region_declare(parser, NULL, name->name, meaning);
}

// Of a template.
void parser_declare_parameter(Parser *parser, const SyntaxDeclaration *parameter) {
    bool is_type = parameter->kind == DECLARE_TYPE_PARAMETER;
    if (parameter->last->name)
        region_declare(
            parser, parser->region, parameter->last->name->name,
            (Meaning){is_type ? NAME_TYPE : NAME_VALUE, parameter->templates, .is_dependent = true});
}

void parser_declare_generic(Parser *parser, const Token *name) {
    vec_push(parser->arena, &parser->generics, (Shadowed){name->name, name->name->binding});
    name->name->binding = meaning_keep(parser, (Meaning){NAME_TYPE, .is_dependent = true});
}

void parser_declare_parameters(Parser *parser, const SyntaxDeclarator *declarator) {
    const SyntaxDerivation *derivation = declarator->outermost;
    parser->in_body = true;
    if (!derivation || derivation->kind != DERIVE_FUNCTION) return;
    syntax_each (parameter, derivation->function.parameters)
        if (parameter->last->name)
            parser_declare_local(parser, parameter->last->name, (Meaning){.class = NAME_VALUE});
}

Mark parser_mark(const Parser *parser) {
    return (Mark){parser->region, parser->scope.count, parser->in_body};
}

bool parser_close_scope(Parser *parser, Mark mark) {
    bool changes =
        parser->scope.count > mark.count || parser->region != mark.region || parser->in_body != mark.in_body;
    while (parser->scope.count > mark.count) {
        Shadowed shadowed = vec_pop(&parser->scope);
        shadowed.name->binding = shadowed.binding;
    }
    parser->region = mark.region;
    parser->in_body = mark.in_body;
    return changes;
}

void parser_close_item(Parser *parser) {
    if (parser->cuda) parser->region = parser_home(parser);
    while (parser->generics.count) {
        Shadowed shadowed = vec_pop(&parser->generics);
        shadowed.name->binding = shadowed.binding;
        if (shadowed.binding) vec_push(parser->arena, &parser->scope, shadowed);
    }
}

// The two logs may interleave, so undoing them would not always lead back to NULL.
void parser_forget_names(Parser *parser) {
    parser_close_item(parser);
    vec_each (shadowed, &parser->scope) shadowed->name->binding = NULL;
}
