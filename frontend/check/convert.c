// Conversions: the implicit ones (C11 6.3), those of assignment (6.5.16.1), and casts.
#include "frontend/check/cxx.h"

static Expression *array_decay(Checker *checker, Expression *array) {
    if (type_is_strided(array->type))
        return report_error(checker, array->location,
                            "the rows of a '%s' may lie apart, so it is not a pointer; index it, or pass it "
                            "to a parameter that binds an extent",
                            NAME_OF(array->type));
    return node_address(checker, array, type_pointer(checker->arena, array->type->base));
}

Expression *prvalue_make(Checker *checker, Expression *value) {
    if (!(value->flags & (STANDS_FOR_PLACE | IS_LITERAL))) return value;
    value = arena_copy(checker->arena, value, sizeof *value);
    value->flags &= ~(STANDS_FOR_PLACE | IS_LITERAL);
    value->type = type_unqualified(checker->arena, value->type);
    return value;
}

Expression *convert_to_value(Checker *checker, Expression *expression) {
    const Type *type = expression->type;
    if (expression->kind == EXPRESSION_LIST)
        return report_error(checker, expression->location,
                            "this list needs its type in front, as in float2{1, 2}");
    if (type_is_error(type)) return expression;
    if (!expression_is_place(expression))
        return expression->flags & STANDS_FOR_PLACE ? prvalue_make(checker, expression) : expression;
    if (type->kind == TYPE_ARRAY) return array_decay(checker, expression);
    if (type->kind == TYPE_FUNCTION && expression->kind == EXPRESSION_DEREFERENCE)
        return convert(checker, expression->left, type_pointer(checker->arena, type));
    if (type->kind == TYPE_VOID)
        return convert(checker, node_address(checker, expression, type_pointer(checker->arena, type)),
                       BASIC(VOID));
    if (!type_complete(checker, type, expression->location))
        return report_error(checker, expression->location, "this has the incomplete type '%s'",
                            NAME_OF(type));
    if (type_size(type) > INT32_MAX)
        return report_error(checker, expression->location, "'%s' is too large to copy", NAME_OF(type));
    if (type->kind == TYPE_RECORD && type->tag->has_custom_copy)
        return object_copy(checker, expression, type, false);
    Expression *constant = constant_read(checker, expression);
    if (constant) return constant;
    usage_read(checker, expression, false);
    usage_check_bounds(checker, expression);
    return node_pair(checker, EXPRESSION_LOAD, type_unqualified(checker->arena, type), expression, NULL);
}

Expression *convert(Checker *checker, Expression *value, const Type *type) {
    if (value->type == type || expression_is_error(value)) return value;
    if (type_is_error(type)) return &checker->error;
    type = type_unqualified(checker->arena, type);
    if (type->kind != TYPE_VOID && expression_is_constant(value))
        return constant_convert(checker, value, type);
    if (type->kind == TYPE_BOOL && value->kind == EXPRESSION_CONVERT && value->left->type->kind == TYPE_BOOL)
        return value->left;
    Relocation address;
    if (type_is_integer(type) && value->type->kind == TYPE_POINTER && constant_address(value, &address) &&
        (!address.target || type->kind == TYPE_BOOL))
        return convert(
            checker,
            constant_integer(checker, BASIC(LONG), address.target ? 1 : address.addend, value->location),
            type);
    return node_pair(checker, EXPRESSION_CONVERT, type, value, NULL);
}

Expression *convert_to_condition(Checker *checker, Expression *expression) {
    Expression *converted = checker->cuda && expression->type->kind == TYPE_RECORD
                                ? user_conversion_apply(checker, expression, BASIC(BOOL), ALLOW_EXPLICIT)
                                : NULL;
    Expression *value = convert_to_value(checker, converted ? converted : expression);
    if ((type_is_scalar(value->type) && !type_is_scoped(value->type)) || expression_is_error(value))
        return convert(checker, value, BASIC(BOOL));
    return report_error(checker, value->location, "a condition must be a number or a pointer, not '%s'",
                        NAME_OF(value->type));
}

bool is_null_constant(const Expression *value) {
    const Type *type = value->type;
    return expression_is_constant(value) && !value->integer &&
           (type_is_integer(type) ||
            (type->kind == TYPE_POINTER && type->base->kind == TYPE_VOID && !type->base->qualifiers));
}

// Whether two types differ at most in qualifiers and signs, which compilers only warn of.
static bool types_resemble(const Type *a, const Type *b) {
    if (type_matches(a, b)) return true;
    if (a->kind == b->kind && (a->kind == TYPE_POINTER || a->kind == TYPE_ARRAY))
        return types_resemble(a->base, b->base) &&
               (a->is_variable || b->is_variable || type_size(a) == type_size(b));
    return type_is_integer(a) && type_is_integer(b) && type_size(a) == type_size(b);
}

static Expression *pointer_assign(Checker *checker, Expression *value, const Type *type, const char *role) {
    const Type *to = type->base, *from = value->type->base;
    Conversion conversion = checker->cuda ? conversion_rank(checker, value, type, ALLOW_STANDARD)
                                          : (Conversion){.rank = RANK_NONE};
    Derivation derivation = class_derivation(checker, from, to);
    if (derivation.hider && hidden_is_inaccessible(checker, derivation.hider))
        return report_error(checker, value->location, "the base '%s' is not public", NAME_OF(to));
    if (conversion.rank != RANK_NONE) return pointer_shift(checker, value, (int64_t)derivation.offset, type);
    if (to->kind != TYPE_VOID && from->kind != TYPE_VOID && !type_matches(to, from) && !derivation.exists) {
        report_warning(checker, WARNING_POINTER_TYPES, value->location, "%s is '%s', but this is '%s'", role,
                       NAME_OF(type), NAME_OF(value->type));
    } else if (from->qualifiers & ~to->qualifiers & ~QUALIFIER_RESTRICT) {
        report_warning(checker, WARNING_DISCARDED_QUALIFIERS, value->location,
                       "%s is '%s', which drops a qualifier of '%s'", role, NAME_OF(type),
                       NAME_OF(value->type));
    }
    return pointer_shift(checker, value, (int64_t)derivation.offset, type);
}

// threadIdx and the like have types of their own where the source does not name the prelude's.
bool vectors_match(const Type *a, const Type *b) {
    return a->kind == TYPE_RECORD && b->kind == TYPE_RECORD && a->tag->is_vector && b->tag->is_vector &&
           !a->tag->has_constructors && !b->tag->has_constructors && a->tag->size == b->tag->size &&
           a->tag->members.items[0].type->kind == b->tag->members.items[0].type->kind;
}

// C++ is allowed what C allows, such as `void *` to any pointer, since no valid program changes by that.
bool is_assignable(Checker *checker, Expression *expression, const Type *to) {
    const Type *from = expression->type;
    if (from->kind == TYPE_FUNCTION) from = type_decayed(checker->arena, from);
    if (to->kind == TYPE_RECORD || from->kind == TYPE_RECORD)
        return to->kind != TYPE_ARRAY &&
               conversion_rank(checker, expression, to, ALLOW_IMPLICIT).rank != RANK_NONE;
    if (type_is_scoped(from) || type_is_scoped(to)) return type_matches(from, to);
    if (from->kind != TYPE_POINTER && from->kind != TYPE_ARRAY)
        return to->kind == TYPE_POINTER ? is_null_constant(expression)
                                        : type_is_arithmetic(to) && type_is_arithmetic(from);
    if (to->kind != TYPE_POINTER) return to->kind == TYPE_BOOL;
    return to->base->kind == TYPE_VOID || from->base->kind == TYPE_VOID ||
           types_resemble(to->base, from->base) || class_derivation(checker, from->base, to->base).exists;
}

// To a struct that the value is assignable to.
static Expression *record_convert(Checker *checker, Expression *value, const Type *type) {
    return type_matches(type, value->type) ? value : convert_bits(checker, value, type);
}

// What only C++ can convert; else NULL.
static Expression *object_convert(Checker *checker, Expression *expression, const Type *type,
                                  const char *role) {
    if (expression->kind == EXPRESSION_LIST) return list_convert(checker, expression, type);
    if (expression->kind == EXPRESSION_CONSTRUCT && type_matches(expression->type, type)) return expression;
    if (expression->type->kind != TYPE_RECORD && type->kind != TYPE_RECORD) return NULL;
    Derivation derivation = class_derivation(checker, expression->type, type);
    if (derivation.distance) return object_copy(checker, expression, type, false);
    if (derivation.exists && expression->flags & STANDS_FOR_PLACE && type->tag->has_custom_copy)
        return object_copy(checker, expression_as_place(checker, expression), type, false);
    Expression *converted =
        derivation.exists ? NULL : user_conversion_apply(checker, expression, type, ALLOW_IMPLICIT);
    return converted ? convert_to_assign(checker, converted, type, role) : NULL;
}

static const char *mismatch_advice(const Type *to, const Type *from) {
    if (type_is_function_pointer(to) && from->kind == TYPE_RECORD && from->tag->is_closure)
        return "; a pointer to a lambda is not supported, so make its type a template's parameter";
    if (to->kind == TYPE_POINTER && type_matches(to->base, from)) return "; take its address with &";
    if (from->kind == TYPE_POINTER && type_matches(from->base, to)) return "; index it, or follow it with *";
    return "";
}

Expression *convert_to_assign(Checker *checker, Expression *expression, const Type *type, const char *role) {
    if (expression_is_error(expression) || type_is_error(type)) return &checker->error;
    if (type->is_reference) return reference_bind(checker, expression, type, role);
    Expression *value = checker->cuda ? object_convert(checker, expression, type, role) : NULL;
    if (value) return value;
    value = convert_to_value(checker, expression);
    const Type *from = value->type;
    if (type_is_error(from)) return value;
    if (!is_assignable(checker, value, type))
        return report_error(checker, value->location, "%s is '%s', but this is '%s'%s", role, NAME_OF(type),
                            NAME_OF(from), mismatch_advice(type, from));
    if (type->kind == TYPE_RECORD) return record_convert(checker, value, type);
    return type->kind == TYPE_POINTER && from->kind == TYPE_POINTER
               ? pointer_assign(checker, value, type, role)
               : convert(checker, value, type);
}

Expression *convert_by_cast(Checker *checker, Expression *expression, const Type *type, Location location) {
    if (expression_is_error(expression) || type_is_error(type)) return &checker->error;

    Expression *value = convert_to_value(checker, expression);
    const Type *from = value->type;
    if (type_is_error(from)) return value;
    if (type->kind == TYPE_RECORD && is_assignable(checker, value, type))
        return record_convert(checker, value, type);
    bool mixes = (type->kind == TYPE_POINTER && type_is_float(from)) ||
                 (from->kind == TYPE_POINTER && type_is_float(type));
    if (type->kind == TYPE_VOID ||
        (type_is_scalar(type) && type_is_scalar(from) && !mixes && !type->is_reference))
        return convert(checker, value, type);
    return report_error(checker, location, "'%s' cannot be cast to '%s'", NAME_OF(from), NAME_OF(type));
}

// The place is named twice, so its address is kept.
static Expression *assignment_as_place(Checker *checker, const Expression *assignment) {
    Expression *copy = arena_copy(checker->arena, assignment, sizeof *assignment), *place = assignment->left;
    Expression *address = node_address(checker, place, type_reference(checker->arena, place->type));
    copy->left = node_dereference(checker, node_save(checker, &address));
    return node_dereference(checker, node_comma(checker, copy, address));
}

// They become places only on demand, since that forces the variables into memory.
Expression *expression_as_place(Checker *checker, Expression *expression) {
    if (!(expression->flags & STANDS_FOR_PLACE)) return expression;
    Expression *place;
    switch (expression->kind) {
    case EXPRESSION_CONDITIONAL: return conditional_as_place(checker, expression);
    case EXPRESSION_CONSTANT: return expression->source;
    case EXPRESSION_LOAD:
        usage_forget_read(expression->left);
        return expression_as_place(checker, expression->left);
    case EXPRESSION_MEMBER:
        place = node_field(checker, expression_as_place(checker, expression->left),
                           &(Member){.type = expression->declared, .offset = expression->offset});
        place->type = expression->type;
        return place;
    case EXPRESSION_COMMA:
        return node_place_after(checker, expression->left, expression_as_place(checker, expression->right));
    default: return assignment_as_place(checker, expression);
    }
}

Expression *operand_load(Checker *checker, Expression *operand) {
    if (!expression_is_place(operand) && operand->kind != EXPRESSION_LIST) return operand;
    Expression *value = convert_to_value(checker, operand);
    if (!expression_is_lvalue(operand) || expression_is_error(value) ||
        !type_matches(value->type, operand->type))
        return value;
    if (expression_is_constant(value))
        value->source = operand;
    else if (value->kind != EXPRESSION_LOAD)
        return value;
    value->flags = STANDS_FOR_PLACE;
    value->type = operand->type;
    return value;
}

Expression *convert_bits(Checker *checker, Expression *value, const Type *type) {
    return node_pair(checker, EXPRESSION_BIT_CAST, type_unqualified(checker->arena, type), value, NULL);
}

Expression *convert_variadic(Checker *checker, Expression *expression) {
    Expression *value = convert_to_value(checker, expression);
    return convert(checker, value, type_is_float(value->type) ? BASIC(DOUBLE) : type_promoted(value->type));
}
