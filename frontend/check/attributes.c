// Checks attributes against attributes.def: their names, their places and their numbers of arguments.
#include "frontend/check/checker.h"
#include "image/rules.h"

enum { DEFAULT_ALIGNMENT = 16 };

static const struct {
    const char *name;
    uint8_t least, most, places;
} known[] = {
#define ATTRIBUTE(id, name, gnu_name, least, most, places) {name, least, most, places},
#include "frontend/parser/attributes.def"
#undef ATTRIBUTE
};

static const char *placement_name(unsigned placements) {
    static const char *const names[] = {
        "a function", "a parameter",    "a local variable",  "a file-scope variable",
        "a loop",     "this statement", "a type or a member"};
    return names[__builtin_ctz(placements)];
}

static bool attribute_is_valid(Checker *checker, const SyntaxAttribute *attribute, Placement placement) {
    Location location = attribute->token->location;
    const char *name = token_text(attribute->token);
    if (attribute->kind == ATTRIBUTE_UNKNOWN) {
        Suggestion suggestion = {.wanted = name};
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (*known[i].name) suggestion_offer(&suggestion, known[i].name);
        report_error(checker, location, "unknown attribute '%s'%s", name,
                     report_suggestion(checker, &suggestion));
        return false;
    }
    unsigned count = 0, least = known[attribute->kind].least, most = known[attribute->kind].most,
             places = known[attribute->kind].places;
    syntax_each (argument, attribute->arguments) count++;
    if (!places)
        report_error(checker, location, "the attribute '%s' is not supported", name);
    else if (!(places & placement))
        report_error(checker, location, "'%s' cannot be applied to %s; it is for %s", name,
                     placement_name(placement), placement_name(places));
    else if (count > most && !most)
        report_error(checker, location, "'%s' takes no arguments", name);
    else if (count < least || count > most)
        report_error(checker, location, "'%s' takes %u to %u arguments", name, least, most);
    else
        return true;
    return false;
}

static uint32_t alignment_check(Checker *checker, const SyntaxAttribute *attribute) {
    if (!attribute->arguments) return DEFAULT_ALIGNMENT;
    const Expression *value = constant_check(checker, attribute->arguments, "an alignment");
    if (!value) return 0;
    uint64_t alignment = (uint64_t)value->integer;
    if (alignment <= IMAGE_MAX_ALIGNMENT && !(alignment & (alignment - 1))) return (uint32_t)alignment;
    report_error(checker, value->location, "an alignment must be a power of two, up to %d",
                 IMAGE_MAX_ALIGNMENT);
    return 0;
}

// As under nvcc, each bound is the last that is given.
static void bounds_add(Attributes *attributes, const SyntaxAttribute *attribute) {
    const SyntaxExpression **bound = attributes->bounds;
    syntax_each (argument, attribute->arguments) {
        if (!*bound || (*bound)->token < argument->token) *bound = argument;
        bound++;
    }
}

// The lists are not in the order of the source, but their tokens are.
void attributes_add(Checker *checker, Attributes *attributes, const SyntaxAttribute *list,
                    Placement placement) {
    syntax_each (attribute, list) {
        if (!attribute_is_valid(checker, attribute, placement)) continue;
        const SyntaxAttribute **found = &attributes->found[attribute->kind];
        if (attribute->is_bracketed && *found)
            report_error(checker, attribute->token->location, "'%s' is given twice",
                         token_text(attribute->token));
        if (!*found || (*found)->token < attribute->token) *found = attribute;
        if (attribute->kind == ATTRIBUTE_LAUNCH_BOUNDS) bounds_add(attributes, attribute);
        uint32_t alignment = attribute->kind == ATTRIBUTE_ALIGNED ? alignment_check(checker, attribute) : 0;
        if (alignment > attributes->alignment) attributes->alignment = alignment;
    }
}

Attributes attributes_gather(Checker *checker, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator, Placement placement) {
    Attributes attributes = {0};
    attributes_add(checker, &attributes, declaration->attributes, placement);
    attributes_add(checker, &attributes, declaration->specifiers->attributes, placement);
    if (declarator) attributes_add(checker, &attributes, declarator->attributes, placement);
    return attributes;
}

const SyntaxAttribute *attributes_find(const SyntaxDeclaration *declaration, AttributeKind kind) {
    syntax_each (attribute, declaration->attributes)
        if (attribute->kind == kind) return attribute;
    return NULL;
}
