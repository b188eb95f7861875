// The object that a member belongs to: the way to its base, `this`, and who may name the member.
#include "frontend/check/cxx.h"

static Derivation base_find(Checker *checker, const Tag *derived, const Tag *base) {
    Derivation first = {.exists = derived == base};
    if (first.exists) return first;
    vec_each (member, &derived->members) {
        if (!member->is_base || first.is_ambiguous || !steps_take(checker, 1, derived->location)) break;
        Derivation found = base_find(checker, member->type->tag, base);
        if (found.exists && first.exists)
            first.is_ambiguous = true;
        else if (found.exists)
            first = (Derivation){true, found.is_ambiguous, found.distance + 1, found.offset + member->offset,
                                 member->is_hidden ? derived : found.hider};
    }
    return first;
}

Derivation class_derivation(Checker *checker, const Type *derived, const Type *base) {
    if (derived->kind != TYPE_RECORD || base->kind != TYPE_RECORD) return (Derivation){0};
    if (derived->tag != base->tag && (derived->tag->template || derived->tag->layout_problem) &&
        !checker->context.has_placeholders)
        type_complete(checker, derived, derived->tag->location);
    return base_find(checker, derived->tag, base->tag);
}

Expression *object_to_base(Checker *checker, Expression *object, const Type *base) {
    Derivation derivation = class_derivation(checker, object->type, base);
    if (!derivation.distance) return object;
    if (derivation.is_ambiguous)
        return report_error(checker, object->location,
                            "'%s' has more than one base '%s'; name or cast to the class in between",
                            NAME_OF(object->type), NAME_OF(base));
    return node_member(checker, object, &(Member){.type = base->tag->type, .offset = derivation.offset});
}

// The way to a base that occurs twice leads through the class that its member was named in.
Expression *object_qualify(Checker *checker, Expression *object, const Lookup *found) {
    if (!object || !found->qualifier) return object;
    Derivation derivation = class_derivation(checker, object->type, found->qualifier->type);
    return derivation.is_ambiguous ? object : object_to_base(checker, object, found->qualifier->type);
}

static bool is_only_named(const Expression *object) {
    while (object->kind == EXPRESSION_MEMBER || object->kind == EXPRESSION_DEREFERENCE ||
           object->kind == EXPRESSION_LOAD || object->kind == EXPRESSION_ADDRESS ||
           (object->kind == EXPRESSION_INDEX && expression_is_constant(object->right)))
        object = object->left;
    return object->kind == EXPRESSION_VARIABLE || object->kind == EXPRESSION_CONSTANT;
}

Expression *object_discard(Checker *checker, Expression *object, Expression *member) {
    if (!object || is_only_named(object) || checker->context.is_unevaluated || expression_is_error(member))
        return member;
    Expression *first = effect_make(checker, object);
    if (!expression_is_place(member)) return node_comma(checker, first, member);
    Expression *place = node_place_after(checker, first, member);
    place->flags = member->flags & IS_LVALUE;
    return place;
}

// A friend is known only by its name, so all that have that name count.
static bool scope_is_friend(const Checker *checker, const Scope *scope, const Tag *tag) {
    const Function *function = checker->context.function;
    vec_each (name, &tag->friends)
        if (!*name || *name == scope->template || (function && *name == function->symbol->name) ||
            (scope->tag && scope->tag->name == (*name)->text))
            return true;
    return false;
}

// Only where a template asks whether a type or an expression is valid can access change a program's meaning.
bool member_is_inaccessible(Checker *checker, const Lookup *found) {
    if (!checker->context.trial || !found->qualifier || !found->scope || !found->scope->tag) return false;
    const Tag *owner =
        found->is_public ? base_find(checker, found->qualifier, found->scope->tag).hider : found->scope->tag;
    if (!owner) return false;
    bool is_in_template = false;
    for (const Scope *scope = checker->context.scope; scope; scope = scope->parent) {
        if ((scope->tag && class_derivation(checker, scope->tag->type, owner->type).exists) ||
            scope_is_friend(checker, scope, owner) || scope_is_friend(checker, scope, found->qualifier))
            return false;
        is_in_template |= scope->kind == SCOPE_TEMPLATE;
    }
    return is_in_template;
}

bool hidden_is_inaccessible(Checker *checker, const Tag *owner) {
    return member_is_inaccessible(checker, &(Lookup){.scope = owner->scope, .qualifier = owner});
}

bool function_check_access(Checker *checker, const Symbol *symbol, Location location) {
    const Tag *owner = symbol->function->owner;
    const Binding *binding =
        checker->context.trial ? scope_member(checker, owner->scope, symbol->name, SPACE_ORDINARY) : NULL;
    while (binding && binding->symbol != symbol) binding = binding->shadowed;
    if (!binding || !binding->is_hidden || !hidden_is_inaccessible(checker, owner)) return true;
    report_error(checker, location, "this function of '%s' is not public", NAME_OF(owner->type));
    return false;
}

// A null pointer stays one.
Expression *pointer_shift(Checker *checker, Expression *pointer, int64_t offset, const Type *type) {
    if (!offset) return convert(checker, pointer, type);
    Location location = pointer->location;
    Expression *saving = node_save(checker, &pointer);
    Expression *bytes = convert(checker, pointer, type_pointer(checker->arena, BASIC(CHAR)));
    Expression *byte =
        element_make(checker, bytes, constant_integer(checker, BASIC(LONG), offset, location), location);
    Expression *moved = convert(checker, node_address(checker, byte, bytes->type), type);
    if (!type->is_reference)
        moved = node_conditional(checker, convert(checker, pointer, BASIC(BOOL)), moved,
                                 constant_integer(checker, moved->type, 0, location));
    return node_comma(checker, saving, moved);
}

// In a lambda the enclosing object is one of the captures. Where nothing is evaluated, none is needed.
Expression *object_implied(Checker *checker, const Tag *owner, Location location) {
    Expression *object =
        checker->context.self ? node_referred(checker, checker->context.self, location) : NULL;
    if (object && object->type->tag->is_closure && object->type->tag != owner) {
        const Tag *closure = object->type->tag;
        const Binding *captured =
            scope_member(checker, closure->scope, checker_word(checker, "this"), SPACE_ORDINARY);
        object =
            captured ? node_member(checker, object, &closure->members.items[captured->symbol->index]) : NULL;
    }
    if (object && (!owner || class_derivation(checker, object->type, owner->type).exists)) return object;
    if (!owner || !checker->context.is_unevaluated) return NULL;
    return node_dereference(
        checker, constant_integer(checker, type_pointer(checker->arena, owner->type), 0, location));
}

Expression *this_check(Checker *checker, Location location) {
    Expression *object = object_implied(checker, NULL, location);
    if (!object) return report_error(checker, location, "there is no 'this' here");
    return node_address(checker, object, type_pointer(checker->arena, object->type));
}
