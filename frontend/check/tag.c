// Structs, unions and enums: their tags, members and layout (C11 6.7.2.1 to 6.7.2.3).
#include "frontend/check/checker.h"

typedef struct MemberKey {
    const Tag *tag;
    const Name *name;
} MemberKey;

static Tag *tag_new(Checker *checker, TokenKind keyword, const Token *name, Location location) {
    Tag *tag = checker_new(checker, Tag, keyword, name ? name->name->text : NULL, .location = location,
                           .alignment = 1);
    tag->type = checker_new(checker, Type, keyword == TOKEN_ENUM ? TYPE_UNSIGNED : TYPE_RECORD, .tag = tag);
    if (name) scope_bind(checker, name->name, symbol_new(checker, SYMBOL_TYPE, name, tag->type), true);
    return tag;
}

// Maps `name` to the member that is being added. All the names within an anonymous member map to that member.
static void member_index(Checker *checker, Tag *tag, const Member *member, Location location) {
    if (!member->name) {
        if (member->type->kind != TYPE_RECORD) return;
        vec_each (inner, &member->type->tag->members) member_index(checker, tag, inner, location);
        return;
    }
    MapEntry *entry =
        map_enter(checker->arena, &checker->members, &(MemberKey){tag, member->name}, sizeof(MemberKey));
    if (entry->value) report_error(checker, location, "there is already a member '%s'", member->name->text);
    entry->value = checker_new(checker, uint32_t, tag->members.count);
}

static void member_add(Checker *checker, Tag *tag, Name *name, const Type *type, uint32_t alignment,
                       Location location) {
    bool is_union = tag->keyword == TOKEN_UNION;
    Member member = {name ? name_of_user(name) : NULL, type,
                     is_union ? 0 : size_round_up(tag->size, alignment)};
    uint64_t end = member.offset + type_size(type);
    if (end > TYPE_MAX_SIZE || type_depth(type) >= LIMIT_TYPE_DEPTH) {
        member.type = type = report_type_error(
            checker, location, "%s", end > TYPE_MAX_SIZE ? "this type is too large" : OVER_LIMIT(TYPE_DEPTH));
        end = 0;
    }
    member_index(checker, tag, &member, location);
    vec_push(checker->arena, &tag->members, member);
    if (end > tag->size) tag->size = end;
    if (alignment > tag->alignment) tag->alignment = alignment;
    if (type_depth(type) >= tag->depth) tag->depth = type_depth(type) + 1;
    const Type *element = type_element(type);
    tag->has_const_member |= type->qualifiers & QUALIFIER_CONST ||
                             (element->kind == TYPE_RECORD && element->tag->has_const_member);
    tag->holds_dim3 |= type_holds_dim3(type) && (!is_union || tag->members.count == 1);
    tag->leaf_count += type_leaf_count(type);
    if (is_union || tag->leaf_count > TYPE_MAX_LEAVES) tag->leaf_count = TYPE_MAX_LEAVES + 1;
}

static const Type *member_type(Checker *checker, const Type *type, const SyntaxDeclarator *declarator,
                               bool is_last) {
    if (declarator->bit_field)
        return report_type_error(checker, declarator->bit_field->location,
                                 "bit-fields are not supported; use shifts and masks");
    Location location = declarator->name->location;
    if (type->is_variable)
        return report_type_error(checker, location, "a member's extents must be constants");
    if (type->is_reference)
        return report_type_error(checker, location, "references as members are not supported");
    if (type_is_complete(type) || (type->kind == TYPE_ARRAY && is_last)) return type;
    if (type->kind == TYPE_ARRAY)
        return report_type_error(checker, location, "only the last member can be an array without a length");
    return report_type_error(checker, location, "a member cannot have the incomplete type '%s'",
                             NAME_OF(type));
}

typedef struct Packing {
    bool is_packed; // by the attribute, which a member's own alignment overrides
    uint32_t limit; // by the pragma, which nothing overrides; or 0
} Packing;

static uint32_t member_alignment(const Type *type, const Attributes *attributes, Packing packing) {
    uint32_t alignment = packing.is_packed || attributes->found[ATTRIBUTE_PACKED] ? 1 : type_alignment(type);
    if (attributes->alignment > alignment) alignment = attributes->alignment;
    return packing.limit && packing.limit < alignment ? packing.limit : alignment;
}

static void members_check(Checker *checker, Tag *tag, const SyntaxDeclaration *declaration, Packing packing) {
    const Type *base = specifiers_type(checker, declaration->specifiers);
    if (!declaration->declarators && base->kind == TYPE_RECORD && !base->tag->name &&
        declaration->specifiers->tag)
        member_add(checker, tag, NULL, base, member_alignment(base, &(Attributes){0}, packing),
                   declaration->token->location);
    syntax_each (declarator, declaration->declarators) {
        Attributes attributes = attributes_gather(checker, declaration, declarator, ON_TYPE);
        const Type *type = member_type(checker, declarator_check(checker, base, declaration, declarator),
                                       declarator, !declaration->next && !declarator->next);
        if (declarator->name)
            member_add(checker, tag, declarator->name->name, type,
                       member_alignment(type, &attributes, packing), declarator->name->location);
    }
}

static void record_define(Checker *checker, Tag *tag, const SyntaxTag *syntax, const Attributes *attributes) {
    syntax_each (declaration, syntax->members) {
        if (declaration->kind == DECLARE_ASSERTION)
            declaration_check(checker, declaration);
        else
            members_check(checker, tag, declaration,
                          (Packing){attributes->found[ATTRIBUTE_PACKED], syntax->keyword->packing});
    }
    if (attributes->alignment > tag->alignment) tag->alignment = attributes->alignment;
    tag->size = size_round_up(tag->size || !checker->cuda ? tag->size : 1, tag->alignment);
    const Name *first = tag->members.count ? tag->members.items[0].name : NULL;
    tag->is_vector = checker->depth == DEPTH_PRELUDE && first && strcmp(first->text, "x") == 0;
    if (tag->is_vector && tag->name && strcmp(tag->name, "dim3") == 0) tag->is_dim3 = tag->holds_dim3 = true;
}

// The narrowest type from `first` on that holds the range, and as in GCC an unsigned one if it can be.
static TypeKind enum_kind(TypeKind first, int64_t least, uint64_t most, bool prefers_signed) {
    for (TypeKind kind = first; kind < TYPE_LONG; kind += 2) {
        uint64_t limit = (uint64_t)1 << (8 * type_size(&basic_types[kind]) - 1);
        if ((least < 0 || prefers_signed) && least >= -(int64_t)limit && most < limit) return kind;
        if (least >= 0 && most < 2 * limit) return kind + 1;
    }
    return least < 0 ? TYPE_LONG : TYPE_UNSIGNED_LONG;
}

static void enum_define(Checker *checker, Tag *tag, const SyntaxTag *syntax, const Attributes *attributes) {
    int64_t next = 0, least = 0;
    uint64_t most = 0;
    const Type *wide = BASIC(LONG);
    syntax_each (enumerator, syntax->enumerators) {
        const SyntaxInitializer *initializer = enumerator->initializer;
        if (initializer && !initializer->expression)
            report_error(checker, initializer->token->location, "an enumerator's value takes no braces");
        const Expression *given =
            initializer && initializer->expression
                ? constant_check(checker, initializer->expression, "an enumerator's value")
                : NULL;
        if (given) {
            next = given->integer;
            wide =
                type_size(given->type) == 8 || given->type->kind == TYPE_UNSIGNED ? given->type : BASIC(LONG);
        }
        bool is_negative = next < 0 && type_is_signed(wide),
             fits = is_negative ? next >= INT32_MIN : (uint64_t)next <= INT32_MAX;
        if (is_negative && next < least) least = next;
        if (!is_negative && (uint64_t)next > most) most = (uint64_t)next;
        Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, enumerator->name, fits ? BASIC(INT) : wide);
        symbol->replacement = constant_integer(checker, symbol->type, next, symbol->location);
        scope_declare(checker, symbol);
        tag->enumerator_count++;
        next = (int64_t)((uint64_t)next + 1);
    }
    TypeKind first = attributes->found[ATTRIBUTE_PACKED] ? TYPE_SIGNED_CHAR : TYPE_INT;
    ((Type *)tag->type)->kind = enum_kind(first, least, most, checker->cuda);
}

static Tag *tag_find(Checker *checker, const SyntaxTag *syntax, bool declares) {
    const Token *name = syntax->name;
    const Binding *binding = name ? scope_find_tag(checker, name->name) : NULL;
    bool is_hidden =
        binding && (binding->depth != checker->depth || (syntax->has_body && binding->name != name->name));
    if (!binding || (declares && is_hidden))
        return tag_new(checker, syntax->keyword->kind, name, (name ? name : syntax->keyword)->location);
    Tag *tag = binding->symbol->type->tag;
    if (tag->keyword != syntax->keyword->kind)
        report_error(checker, name->location, "'%s' is already the tag of '%s %s'", tag->name,
                     token_kind_text(tag->keyword), tag->name);
    else if (syntax->has_body && (tag->is_complete || tag->is_being_defined))
        report_error(checker, name->location, "'%s %s' is already defined", token_text(syntax->keyword),
                     tag->name);
    else
        return tag;
    report_previous(checker, tag->location);
    return NULL;
}

const Type *tag_check(Checker *checker, const SyntaxTag *syntax, bool stands_alone) {
    Tag *tag = tag_find(checker, syntax, syntax->has_body || stands_alone);
    if (!tag) return BASIC(ERROR);
    if (!syntax->has_body)
        return !tag->is_complete && report_is_suppressed(checker, syntax->name->name) ? BASIC(ERROR)
                                                                                      : tag->type;
    if (syntax->name) tag->location = syntax->name->location;
    if (!nesting_enter(checker, tag->location)) return BASIC(ERROR);
    Attributes attributes = {0};
    attributes_add(checker, &attributes, syntax->attributes, ON_TYPE);
    tag->is_being_defined = true;
    (tag->keyword == TOKEN_ENUM ? enum_define : record_define)(checker, tag, syntax, &attributes);
    tag->is_complete = true;
    nesting_leave(checker);
    return tag->type;
}

const Type *tag_make_vector(Checker *checker, const char *name, const Type *element) {
    Tag *tag = tag_new(checker, TOKEN_STRUCT, NULL, 0);
    for (const char *axis = "xyz"; *axis; axis++)
        member_add(checker, tag, name_intern(checker->names, axis, 1), element, type_alignment(element), 0);
    tag->typedef_name = name;
    tag->is_complete = tag->is_vector = true;
    return tag->type;
}

static void members_suggest(const Tag *tag, Suggestion *suggestion) {
    vec_each (member, &tag->members) {
        if (member->name)
            suggestion_offer(suggestion, member->name->text);
        else if (member->type->kind == TYPE_RECORD)
            members_suggest(member->type->tag, suggestion);
    }
}

const Member *tag_find_member(Checker *checker, const Type *record, const Token *name) {
    if (type_is_error(record)) return NULL;
    if (record->kind != TYPE_RECORD || !record->tag->is_complete) {
        report_error(checker, name->location, "'%s' has no member '%s', since it is %s", NAME_OF(record),
                     name->name->text,
                     record->kind == TYPE_RECORD ? "not defined yet" : "not a struct or a union");
        return NULL;
    }
    const uint32_t *index =
        map_find(&checker->members, &(MemberKey){record->tag, name_of_user(name->name)}, sizeof(MemberKey));
    if (index) return &record->tag->members.items[*index];
    if (!report_is_shown(checker)) return NULL;
    Suggestion suggestion = {.wanted = name->name->text};
    members_suggest(record->tag, &suggestion);
    report_error(checker, name->location, "'%s' has no member '%s'%s", NAME_OF(record->tag->type),
                 name->name->text, report_suggestion(checker, &suggestion));
    return NULL;
}
