// Expressions that name objects: names, indexing, members, `*` and `&`.
#include "frontend/check/cxx.h"

static Expression *function_name(Checker *checker, Location location) {
    const Name *name = checker->context.function->symbol->name;
    return variable_string(checker, &(StringLiteral){LITERAL_CHAR, 1, name->length + 1, name->text},
                           location);
}

static Expression *variable_use(Checker *checker, Symbol *symbol, Location location) {
    symbol->usage.is_used = true;
    checker->context.used_extent |= symbol->is_extent;
    if (symbol->replacement) {
        Expression *replacement = arena_copy(checker->arena, symbol->replacement, sizeof *replacement);
        replacement->location = location;
        return replacement;
    }
    if (checker->context.in_default_argument && !checker->context.is_unevaluated && !symbol->storage &&
        !symbol->constant)
        return report_error(checker, location,
                            "a default argument cannot use a parameter or a local variable");
    Expression *variable = node_variable(checker, symbol, location);
    if (symbol->storage && !symbol->storage->is_defined && !checker->context.is_unevaluated) {
        if (checker->context.uses)
            vec_push(checker->arena, checker->context.uses, (Use){.expression = variable});
        else
            symbol->storage->initializer_use = location;
    }
    return symbol->type->is_reference ? node_referred(checker, symbol, location) : variable;
}

static Expression *member_select(Checker *checker, Expression *record, const Token *name) {
    for (const Member *member; (member = tag_find_member(checker, record->type, name));) {
        record = node_member(checker, record, member);
        if (member->name) return record;
    }
    return &checker->error;
}

Expression *capture_refuse(Checker *checker, const Token *name) {
    return report_error(checker, name->location,
                        "'%s' belongs to the function around this one; a lambda can capture it",
                        name->name->text);
}

static Expression *field_use(Checker *checker, const Lookup *found, const Token *name, Expression *object) {
    const Symbol *field = found->symbol;
    object = object_qualify(checker, object ?: object_implied(checker, field->owner, name->location), found);
    if (!object && field->owner->is_closure) return capture_refuse(checker, name);
    if (!object || !class_derivation(checker, object->type, field->owner->type).exists)
        return report_error(checker, name->location, "'%s' is a member of '%s', so it needs such an object",
                            name->name->text, NAME_OF(field->owner->type));
    const Member *member = &field->owner->members.items[field->index];
    object = node_member(checker, object_to_base(checker, object, field->owner->type), member);
    return member->name ? object : member_select(checker, object, name);
}

// A constant of the function around a lambda needs no capture.
static Expression *outer_use(Checker *checker, Symbol *symbol, const Token *name) {
    if (!symbol_is_local(symbol) || checker->context.is_unevaluated)
        return variable_use(checker, symbol, name->location);
    return symbol->constant ? convert_to_value(checker, variable_use(checker, symbol, name->location))
                            : capture_refuse(checker, name);
}

Expression *lookup_use(Checker *checker, const Lookup *found, const Token *name, Expression *object) {
    Symbol *symbol = found->symbol;
    if (!symbol) return &checker->error;
    if (symbol->kind == SYMBOL_FIELD) return field_use(checker, found, name, object);
    if (symbol->kind == SYMBOL_VARIABLE) {
        if (found->scope && found->scope->kind == SCOPE_LOCALS) return outer_use(checker, symbol, name);
        if (found->scope && found->scope->tag && symbol->storage && !symbol->storage->is_initialized)
            member_find_initializer(checker, found->scope, symbol);
        return object_discard(checker, object, variable_use(checker, symbol, name->location));
    }
    if (symbol->kind == SYMBOL_INTRINSIC && symbol->type)
        return builtin_value(checker, symbol, name->location);
    if (report_is_suppressed(checker, name->name)) return &checker->error;
    return report_error(checker, name->location, "'%s' is %s", token_text(name),
                        symbol_is_callable(symbol)
                            ? (object
                                   ? "a member function, so it must be called"
                                   : "a function, so it must be called; function pointers are not supported")
                        : symbol->kind == SYMBOL_TYPE      ? "a type, not a value"
                        : symbol->kind == SYMBOL_NAMESPACE ? "a namespace, not a value"
                                                           : "a template, so it needs its arguments");
}

Expression *name_use(Checker *checker, const Lookup *found, const Token *name, const SyntaxPath *path) {
    return checker->cuda && found->functions.count ? function_designate(checker, found, name, path)
                                                   : lookup_use(checker, found, name, NULL);
}

Expression *name_check(Checker *checker, const SyntaxExpression *syntax) {
    const Token *name = syntax->token;
    bool is_reported;
    Lookup found = path_lookup(checker, name, syntax->path, WANT_ANY, &is_reported);
    if (is_reported) return name_use(checker, &found, name, syntax->path);
    if (checker->context.function && token_is_word(name, "__func__"))
        return function_name(checker, name->location);
    report_undeclared(checker, name, "name");
    return &checker->error;
}

// The variable that a place lies in, or that a pointer or reference to it is read from; else NULL.
static const Symbol *place_root(const Expression *place) {
    while (place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_INDEX ||
           place->kind == EXPRESSION_DEREFERENCE || place->kind == EXPRESSION_LOAD) {
        if (place->kind == EXPRESSION_LOAD && place->left->kind != EXPRESSION_VARIABLE) return NULL;
        place = place->left;
    }
    return place->kind == EXPRESSION_VARIABLE ? place->symbol : NULL;
}

static bool is_unchecked(const Checker *checker, const Expression *base) {
    const Symbol *root = place_root(base->kind == EXPRESSION_ADDRESS ? base->left : base);
    return checker->context.is_unchecked || (root && root->is_unchecked);
}

Expression *element_make(Checker *checker, Expression *base, Expression *index, Location location) {
    const Type *element = base->type->base;
    if (!type_complete(checker, element, location) && element->kind != TYPE_VOID)
        return report_error(checker, location, "the elements have the incomplete type '%s'",
                            NAME_OF(element));
    Expression *node =
        node_pair(checker, EXPRESSION_INDEX, element, base, convert(checker, index, BASIC(LONG)));
    node->flags = IS_LVALUE | (is_unchecked(checker, base) ? 0 : KEEPS_PROVENANCE);
    return node;
}

static bool is_indexable(const Expression *expression) {
    return expression->type->kind == TYPE_ARRAY || expression->type->kind == TYPE_POINTER;
}

Expression *index_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *left = expression_check(checker, syntax->left),
               *right = expression_check(checker, syntax->right);
    Expression *call = call_operator(checker, syntax->token, &left, &right);
    if (call) return call;
    bool is_reversed = !is_indexable(left) && is_indexable(right);
    Expression *base = is_reversed ? right : left,
               *index = convert_to_value(checker, is_reversed ? left : right);
    Location location = syntax->token->location;
    if (expression_is_error(base) || expression_is_error(index)) return &checker->error;
    if (!is_indexable(base))
        return report_error(checker, location,
                            "'%s' cannot be indexed; it is not an array, a tensor or a pointer",
                            NAME_OF(base->type));
    if (!type_is_integer(index->type) || type_is_scoped(index->type))
        return report_error(checker, index->location, "an index must be an integer, not '%s'",
                            NAME_OF(index->type));
    base =
        base->type->kind == TYPE_POINTER ? convert_to_value(checker, base) : node_materialize(checker, base);
    Expression *element = element_make(checker, base, index, location);
    if (expression_is_error(element)) return element;
    if (element->flags & KEEPS_PROVENANCE) element->flags |= IS_CHECKED;
    element->syntax = syntax;
    return element;
}

// `threadIdx.x` needs no struct.
static Expression *axis_check(Checker *checker, const SyntaxExpression *syntax) {
    const Name *member = syntax->right->token->name;
    if (syntax->left->kind != SYNTAX_NAME || syntax->left->path || syntax->token->kind != TOKEN_DOT ||
        member->length != 1 || *member->text < 'x' || *member->text > 'z')
        return NULL;
    const Symbol *symbol = lookup_name(checker, syntax->left->token->name, WANT_ANY).symbol;
    return symbol ? builtin_index(checker, symbol, (uint32_t)(*member->text - 'x'), syntax->first->location)
                  : NULL;
}

Expression *object_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *object = expression_check(checker, syntax->left), *call, *none = NULL;
    Location location = syntax->token->location;
    if (syntax->token->kind == TOKEN_DOT)
        return object->type->kind == TYPE_POINTER
                   ? report_error(checker, location, "'%s' is a pointer; use '->'", NAME_OF(object->type))
                   : object;
    for (int depth = 0; object->type->kind == TYPE_RECORD; depth++) {
        if (depth == LIMIT_TYPE_DEPTH || !(call = call_operator(checker, syntax->token, &object, &none)))
            return report_error(checker, location, "'%s' is not a pointer; use '.'", NAME_OF(object->type));
        object = call;
    }
    return dereference_check(checker, object, location);
}

// The qualifier in `a.Base::b` is sought in the object's class first.
Lookup member_lookup(Checker *checker, const Expression *object, const SyntaxExpression *name) {
    const Type *type = object->type;
    const SyntaxPath *path = name->path;
    Scope *scope = type->kind == TYPE_RECORD && (type_complete(checker, type, name->token->location) ||
                                                 (checker->cuda && type->tag->is_being_defined))
                       ? type->tag->scope
                       : NULL;
    if (scope && path && path->qualifier) {
        const SyntaxPath *qualifier = path->qualifier;
        const Symbol *base = qualifier->qualifier || qualifier->has_arguments
                                 ? NULL
                                 : lookup_member(checker, scope, qualifier->name->name, WANT_TYPE).symbol;
        if (!(scope = base && base->kind == SYMBOL_TYPE && base->type->kind == TYPE_RECORD
                          ? base->type->tag->scope
                          : path_scope(checker, path)))
            return (Lookup){0};
    }
    Lookup found = scope ? lookup_member(checker, scope, name->token->name, WANT_ANY) : (Lookup){0};
    if (!found.symbol) report_no_field(checker, type, name->token);
    return lookup_check(checker, &found, name->token) ? found : (Lookup){0};
}

Expression *member_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *object = axis_check(checker, syntax);
    if (object) return object;
    object = object_check(checker, syntax);
    const Token *name = syntax->right->token;
    // Only in a generic's prototype, as in `typeof(v.x)`. Any type will do until each instance is checked.
    if (object->type->kind == TYPE_GENERIC && !checker->context.has_placeholders)
        return constant_integer(checker, BASIC(INT), 0, name->location);
    Lookup found = member_lookup(checker, object, syntax->right);
    return lookup_use(checker, &found, name, object);
}

Expression *dereference_check(Checker *checker, Expression *pointer, Location location) {
    pointer = convert_to_value(checker, pointer);
    if (pointer->type->kind == TYPE_POINTER || expression_is_error(pointer))
        return node_dereference(checker, pointer);
    return report_error(checker, location, "'%s' is not a pointer", NAME_OF(pointer->type));
}

Expression *address_check(Checker *checker, Expression *place, Location location) {
    if (expression_is_error(place)) return place;
    place = expression_as_place(checker, place);
    if (!(place->flags & IS_LVALUE))
        return report_error(checker, location, "this is a value, not a variable, so it has no address");
    if (type_is_strided(place->type) || place->type->kind == TYPE_FUNCTION)
        return convert_to_value(checker, place);
    if (place->kind == EXPRESSION_VARIABLE && place->symbol->is_register)
        return report_error(checker, location, "'%s' is declared register, so it has no address",
                            place->symbol->name->text);
    Expression *address = node_address(checker, place, type_pointer(checker->arena, place->type));
    address->flags = MAY_BE_END;
    address->location = location;
    return address;
}

Expression *offsetof_check(Checker *checker, const SyntaxExpression *syntax) {
    Location location = syntax->token->location;
    const Type *type = type_name_check(checker, syntax->type);
    if (type_is_error(type)) return &checker->error;
    type_complete(checker, type, location);
    Expression *place =
        node_dereference(checker, constant_integer(checker, type_pointer(checker->arena, type), 0, location));
    syntax_each (designator, syntax->designators) {
        Expression *index = designator->index ? value_check(checker, designator->index) : NULL;
        if (!index)
            place = member_select(checker, place, designator->token);
        else if (place->type->kind == TYPE_ARRAY && type_is_integer(index->type))
            place = element_make(checker, place, index, location);
        else if (!expression_is_error(place) && !expression_is_error(index))
            return report_error(checker, designator->token->location, "this needs an array and an integer");
    }
    return convert(checker, address_check(checker, place, location), BASIC(UNSIGNED_LONG));
}

bool place_check_writable(Checker *checker, const Expression *place, Location location) {
    const Type *type = place->type;
    if (type_is_error(type)) return false;
    const Symbol *root = place_root(place);
    bool is_within = root && (root->type->kind != TYPE_POINTER || place->kind == EXPRESSION_VARIABLE);
    if (!(place->flags & IS_LVALUE)) {
        report_error(checker, location, "this is a value, not a variable, so it cannot be changed");
    } else if (type->kind == TYPE_ARRAY) {
        report_error(checker, location, "an array cannot be assigned; assign its elements");
    } else if (!type_complete(checker, type, location)) {
        report_error(checker, location, "the incomplete type '%s' cannot be assigned", NAME_OF(type));
    } else if (root && root->is_extent) {
        report_error(checker, location, "'%s' is an extent of a tensor, so it cannot be changed",
                     root->name->text);
    } else if (type->qualifiers & QUALIFIER_CONST ||
               (type->kind == TYPE_RECORD && type->tag->has_const_member)) {
        report_error(checker, location, "this %s, so it cannot be changed",
                     type->qualifiers & QUALIFIER_CONST ? "is const" : "has a const member");
        if (root) report_previous(checker, root->location);
    } else if (is_within && root->storage && root->storage->space == IR_SPACE_CONSTANT) {
        report_error(checker, location, "'%s' is in constant memory, which only the host can change",
                     root->name->text);
    } else {
        return true;
    }
    return false;
}
