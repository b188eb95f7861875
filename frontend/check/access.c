// Expressions that name objects: names, indexing, members, `*` and `&`.
#include "frontend/check/checker.h"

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
    if (!symbol->type->is_reference) return variable;
    return node_dereference(checker, node_pair(checker, EXPRESSION_LOAD, symbol->type, variable, NULL));
}

Expression *name_check(Checker *checker, const Token *name) {
    const Binding *binding = scope_find(checker, name->name);
    if (!binding) {
        if (checker->context.function && token_is_word(name, "__func__"))
            return function_name(checker, name->location);
        report_undeclared(checker, name, "name");
        return &checker->error;
    }
    Symbol *symbol = binding->symbol;
    if (symbol->kind == SYMBOL_VARIABLE) return variable_use(checker, symbol, name->location);
    if (symbol->kind == SYMBOL_INTRINSIC && symbol->type)
        return builtin_value(checker, symbol, name->location);
    if (report_is_suppressed(checker, name->name)) return &checker->error;
    if (symbol->kind == SYMBOL_TYPE)
        return report_error(checker, name->location, "'%s' is a type, not a value", name->name->text);
    return report_error(checker, name->location,
                        "'%s' is a function, so it must be called; function pointers are not supported",
                        name->name->text);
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
    if (!type_is_complete(element) && element->kind != TYPE_VOID)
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
    bool is_reversed = !is_indexable(left) && is_indexable(right);
    Expression *base = is_reversed ? right : left,
               *index = convert_to_value(checker, is_reversed ? left : right);
    Location location = syntax->token->location;
    if (expression_is_error(base) || expression_is_error(index)) return &checker->error;
    if (!is_indexable(base))
        return report_error(checker, location,
                            "'%s' cannot be indexed; it is not an array, a tensor or a pointer",
                            NAME_OF(base->type));
    if (!type_is_integer(index->type))
        return report_error(checker, index->location, "an index must be an integer, not '%s'",
                            NAME_OF(index->type));
    if (base->type->kind == TYPE_POINTER) base = convert_to_value(checker, base);
    Expression *element = element_make(checker, base, index, location);
    if (expression_is_error(element)) return element;
    if (element->flags & KEEPS_PROVENANCE) element->flags |= IS_CHECKED;
    element->syntax = syntax;
    return element;
}

// `threadIdx.x` needs no struct.
static Expression *axis_check(Checker *checker, const SyntaxExpression *syntax) {
    const Name *member = syntax->token[1].name;
    if (syntax->left->kind != SYNTAX_NAME || syntax->token->kind != TOKEN_DOT || member->length != 1 ||
        *member->text < 'x' || *member->text > 'z')
        return NULL;
    const Binding *binding = scope_find(checker, syntax->left->token->name);
    return binding ? builtin_index(checker, binding->symbol, (uint32_t)(*member->text - 'x'),
                                   syntax->first->location)
                   : NULL;
}

static Expression *member_select(Checker *checker, Expression *record, const Token *name) {
    // Only in a template's prototype, as in `typeof(v.x)`. Any type will do until each instance is checked.
    if (record->type->kind == TYPE_GENERIC) return constant_integer(checker, BASIC(INT), 0, name->location);
    for (const Member *member; (member = tag_find_member(checker, record->type, name));) {
        record = node_member(checker, record, member);
        if (member->name) return record;
    }
    return &checker->error;
}

Expression *member_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *record = axis_check(checker, syntax);
    if (record) return record;
    record = expression_check(checker, syntax->left);
    Location location = syntax->token->location;
    if (syntax->token->kind == TOKEN_ARROW && record->type->kind == TYPE_RECORD)
        return report_error(checker, location, "'%s' is not a pointer; use '.'", NAME_OF(record->type));
    if (syntax->token->kind == TOKEN_DOT && record->type->kind == TYPE_POINTER)
        return report_error(checker, location, "'%s' is a pointer; use '->'", NAME_OF(record->type));
    if (syntax->token->kind == TOKEN_ARROW) record = dereference_check(checker, record, location);
    return member_select(checker, record, syntax->token + 1);
}

Expression *dereference_check(Checker *checker, Expression *pointer, Location location) {
    pointer = convert_to_value(checker, pointer);
    if (pointer->type->kind == TYPE_POINTER || expression_is_error(pointer))
        return node_dereference(checker, pointer);
    return report_error(checker, location, "'%s' is not a pointer", NAME_OF(pointer->type));
}

Expression *address_check(Checker *checker, Expression *place, Location location) {
    if (expression_is_error(place)) return place;
    if (!(place->flags & IS_LVALUE))
        return report_error(checker, location, "this is a value, not a variable, so it has no address");
    if (type_is_strided(place->type)) return convert_to_value(checker, place);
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
    } else if (!type_is_complete(type)) {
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
