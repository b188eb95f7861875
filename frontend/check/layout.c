// The data members of structs, unions and classes, and where they lie: as in C11 6.7.2.1, and for bases as in
// the Itanium C++ ABI, which the host's compiler follows too.
#include "frontend/check/cxx.h"

// Of the host's vectors. double4_32a and the like are plain structs.
enum { MOST_VECTOR_ALIGNMENT = 16 };

// Binds a name to the member that is being added. All the names within an anonymous member mean that member.
static void field_bind(Checker *checker, Tag *tag, const Member *member, Location location) {
    if (!member->name) {
        if (member->type->kind != TYPE_RECORD || member->is_base) return;
        vec_each (inner, &member->type->tag->members) field_bind(checker, tag, inner, location);
        return;
    }
    if (scope_member(checker, tag->scope, member->name, SPACE_ORDINARY))
        report_error(checker, location, "there is already a member '%s'", member->name->text);
    Symbol *field = checker_new(checker, Symbol, SYMBOL_FIELD, .location = location, .name = member->name,
                                .type = member->type, .index = tag->members.count, .owner = tag);
    scope_note(checker, field);
    scope_bind_in(checker, tag->scope, member->name, field, SPACE_ORDINARY);
}

static bool is_empty_base(const Member *member) { return member->is_base && !member->type->tag->data_size; }

// Whether an object that starts at `start` has a part of this class at `offset`.
static bool holds_at(Checker *checker, const Type *type, uint64_t start, const Tag *tag, uint64_t offset) {
    const Tag *own = type_class(type);
    if (!own || offset < start || offset - start >= type_size(type) || !steps_take(checker, 1, own->location))
        return false;
    start += (offset - start) / own->size * own->size;
    if (own == tag) return start == offset;
    vec_each (member, &own->members)
        if (holds_at(checker, member->type, start + member->offset, tag, offset)) return true;
    return false;
}

// Two objects of one empty class never share an address.
static bool bases_clash(Checker *checker, const Tag *around, uint64_t start, const Type *type,
                        uint64_t offset) {
    vec_each (base, &around->members) {
        if (!base->is_base || !steps_take(checker, 1, around->location)) break;
        if ((is_empty_base(base) && holds_at(checker, type, offset, base->type->tag, start + base->offset)) ||
            bases_clash(checker, base->type->tag, start + base->offset, type, offset))
            return true;
    }
    return false;
}

static uint64_t member_offset(Checker *checker, const Tag *tag, const Member *member, uint32_t alignment) {
    if (tag->keyword == TOKEN_UNION) return 0;
    if (is_empty_base(member) && !bases_clash(checker, tag, 0, member->type, 0)) return 0;
    uint64_t offset = size_round_up(tag->data_size, alignment);
    while (bases_clash(checker, tag, 0, member->type, offset)) offset += alignment;
    return offset;
}

static void traits_inherit(Tag *tag, const Member *member) {
    const Tag *part = type_class(member->type);
    tag->has_const_member |= member->type->qualifiers & QUALIFIER_CONST || member->type->is_reference ||
                             (part && part->has_const_member);
    tag->has_float16 |= type_is_float16(type_element(member->type)) || (part && part->has_float16);
    tag->shares_padding |= member->is_base || member->initializer || member->type->is_reference;
    tag->has_mutable_member |= member->is_mutable || (part && part->has_mutable_member);
    tag->needs_construction |= member->initializer != NULL;
    tag->has_custom_default |= member->initializer || (part && part->has_custom_default);
    if (!part) return;
    tag->shares_padding |= part->shares_padding;
    tag->has_conversions |= member->is_base && part->has_conversions;
    if (tag->keyword == TOKEN_UNION) return;
    tag->needs_construction |= part->needs_construction;
    tag->has_custom_copy |= part->has_custom_copy;
    tag->has_custom_assignment |= part->has_custom_assignment;
    tag->has_destructor |= part->has_destructor;
    tag->has_host_special |= part->has_host_special;
}

void layout_add(Checker *checker, Layout *layout, Member member, const Attributes *attributes,
                Location location) {
    Tag *tag = layout->tag;
    bool is_packed = layout->is_packed || (attributes && attributes->found[ATTRIBUTE_PACKED]);
    uint32_t alignment = is_packed && !member.is_base ? 1 : type_alignment(member.type);
    if (attributes && attributes->alignment > alignment) alignment = attributes->alignment;
    if (layout->limit && layout->limit < alignment) alignment = layout->limit;
    member.name = member.name ? name_of_user(member.name) : NULL;
    member.offset = member_offset(checker, tag, &member, alignment);
    uint64_t end = member.offset + type_size(member.type);
    if (end > TYPE_MAX_SIZE || type_depth(member.type) >= LIMIT_TYPE_DEPTH) {
        const char *message = end > TYPE_MAX_SIZE ? "this type is too large" : OVER_LIMIT(TYPE_DEPTH);
        member = (Member){member.name, .type = report_type_error(checker, location, "%s", message)};
        end = 0;
    }
    field_bind(checker, tag, &member, location);
    vec_push(checker->arena, &tag->members, member);
    if (end > tag->size) tag->size = end;
    if (member.is_base) end = is_empty_base(&member) ? 0 : member.offset + member.type->tag->data_size;
    if (end > tag->data_size) tag->data_size = end;
    if (alignment > tag->alignment) tag->alignment = alignment;
    if (type_depth(member.type) >= tag->depth) tag->depth = type_depth(member.type) + 1;
    tag->leaf_count += type_leaf_count(member.type);
    if (tag->keyword == TOKEN_UNION || tag->leaf_count > TYPE_MAX_LEAVES)
        tag->leaf_count = TYPE_MAX_LEAVES + 1;
    tag->is_encapsulated |= layout->is_hidden;
    traits_inherit(tag, &member);
}

bool declarator_is_pointer(const SyntaxDeclarator *declarator) {
    return declarator->outermost && declarator->outermost->kind == DERIVE_POINTER;
}

// A pointer has its size whatever is wrong with what it points to.
static const Type *field_type(Checker *checker, const Type *type, const SyntaxDeclarator *declarator,
                              bool is_last) {
    if (declarator->bit_field)
        return report_type_error(checker, declarator->bit_field->location,
                                 "bit-fields are not supported; use shifts and masks");
    Location location = declarator->name->location;
    if (type_is_error(type) && checker->cuda && declarator_is_pointer(declarator))
        return type_pointer(checker->arena, BASIC(VOID));
    if (type->is_variable)
        return report_type_error(checker, location, "a member's extents must be constants");
    if (type_complete(checker, type, location) || (type->kind == TYPE_ARRAY && is_last)) return type;
    if (type->kind == TYPE_ARRAY)
        return report_type_error(checker, location, "only the last member can be an array without a length");
    return report_type_error(checker, location, "a member cannot have the incomplete type '%s'",
                             NAME_OF(type));
}

void layout_add_field(Checker *checker, Layout *layout, const SyntaxDeclaration *declaration,
                      const SyntaxDeclarator *declarator, const Type *type) {
    Attributes attributes = attributes_gather(checker, declaration, declarator, ON_TYPE);
    type = field_type(checker, type, declarator, declaration == layout->last && !declarator->next);
    if (!declarator->name) return;
    Member member = {declarator->name->name, type,
                     .is_mutable = has_keyword(declaration->specifiers, TOKEN_MUTABLE),
                     .initializer = declarator->initializer};
    layout_add(checker, layout, member, &attributes, declarator->name->location);
}

void layout_finish(Checker *checker, Tag *tag) {
    const Name *first = tag->members.count ? tag->members.items[0].name : NULL;
    tag->is_vector = tag->scope->parent == checker->prelude && first && strcmp(first->text, "x") == 0 &&
                     tag->alignment <= MOST_VECTOR_ALIGNMENT;
    if (tag->is_vector && !tag->typedef_name) tag->typedef_name = tag->name;
    tag->shares_padding |= tag->is_encapsulated;
    // CUDA's 16-bit floats are classes with constructors, and its pairs copy by one too.
    bool is_pod = !tag->shares_padding && !(checker->cuda && tag->has_float16);
    tag->has_host_special |= type_is_pair(tag->type);

    tag->size = size_round_up(tag->size || !checker->cuda ? tag->size : 1, tag->alignment);
    if (tag->data_size && is_pod) tag->data_size = tag->size;
}

const Type *tag_make_vector(Checker *checker, const char *name, const Type *element) {
    Tag *tag = tag_new(checker, TOKEN_STRUCT, NULL, 0);
    tag->scope->parent = checker->prelude;
    for (const char *axis = "xyz"; *axis; axis++)
        layout_add(checker, &(Layout){.tag = tag},
                   (Member){name_intern(checker->names, axis, 1), .type = element}, NULL, 0);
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

void report_no_field(Checker *checker, const Type *record, const Token *name) {
    if (type_is_error(record) || !report_is_shown(checker)) return;
    const char *text = name->name->text;
    bool has_members = (record->kind == TYPE_RECORD || (checker->cuda && type_is_enum(record))) &&
                       (record->tag->is_complete || (checker->cuda && record->tag->is_being_defined));
    if (!has_members) {
        report_error(checker, name->location, "'%s' has no member '%s', since it is %s", NAME_OF(record),
                     text, record->kind == TYPE_RECORD ? "not defined yet" : "not a struct or a union");
        return;
    }
    Suggestion suggestion = {.wanted = text};
    members_suggest(record->tag, &suggestion);
    report_error(checker, name->location, "'%s' has no member '%s'%s", NAME_OF(record->tag->type), text,
                 report_suggestion(checker, &suggestion));
}

const Member *tag_find_member(Checker *checker, const Type *record, const Token *name) {
    const Binding *binding = record->kind == TYPE_RECORD && record->tag->is_complete
                                 ? scope_member(checker, record->tag->scope, name->name, SPACE_ORDINARY)
                                 : NULL;
    if (binding && binding->symbol->kind == SYMBOL_FIELD && binding->symbol->owner == record->tag)
        return &record->tag->members.items[binding->symbol->index];
    report_no_field(checker, record, name);
    return NULL;
}
