// The built-in functions that take more than one type. Their numbers of arguments are already checked.
#include "frontend/check/checker.h"

#include <math.h>

static Expression *argument_value(Checker *checker, CallSite *site, uint32_t index) {
    return site->arguments.items[index] = convert_to_value(checker, site->arguments.items[index]);
}

static Expression *type_refuse(Checker *checker, const CallSite *site, const Expression *argument) {
    if (expression_is_error(argument)) return &checker->error;
    return report_error(checker, argument->location, "'%s' cannot take '%s'", site->name,
                        NAME_OF(argument->type));
}

Expression *intrinsic_length(Checker *checker, CallSite *site, UNUSED int variant) {
    const Expression *array = site->arguments.items[0];
    if (array->type->kind == TYPE_ARRAY && type_is_complete(array->type))
        return node_extent(checker, array->type->array.extent, site->location);
    return report_error(checker, array->location, "'len' takes a tensor or an array, not '%s'%s",
                        NAME_OF(array->type),
                        array->type->kind == TYPE_POINTER
                            ? "; a helper's parameter is a tensor if it binds an extent, as in 'a[N]'"
                            : "");
}

Expression *intrinsic_extreme(Checker *checker, CallSite *site, int op) {
    Expression *a = argument_value(checker, site, 0), *b = argument_value(checker, site, 1);
    if (!type_is_arithmetic(a->type) || !type_is_arithmetic(b->type))
        return type_refuse(checker, site, type_is_arithmetic(a->type) ? b : a);
    const Type *type = type_common(a->type, b->type);
    if (type_is_integer(type))
        return node_binary(checker,
                           type_is_signed(type) ? op
                           : op == IR_SMIN      ? IR_UMIN
                                                : IR_UMAX,
                           type, convert(checker, a, type), convert(checker, b, type));
    IrBuiltin for_float = op == IR_SMIN ? BUILTIN_FMINF : BUILTIN_FMAXF;
    IrBuiltin for_double = op == IR_SMIN ? BUILTIN_FMIN : BUILTIN_FMAX;
    return convert(checker, builtin_call(checker, type->kind == TYPE_DOUBLE ? for_double : for_float, site),
                   type);
}

static Expression *extreme_make(Checker *checker, const CallSite *outer, IrOp op, Expression *a,
                                Expression *b) {
    CallSite site = {.name = outer->name, outer->location};
    vec_push(checker->arena, &site.arguments, a);
    vec_push(checker->arena, &site.arguments, b);
    return intrinsic_extreme(checker, &site, op);
}

// An integer that the type cannot hold becomes the nearest that it can.
static Expression *bound_convert(Checker *checker, const CallSite *site, Expression *bound,
                                 const Type *type) {
    const Type *own = type_promoted(bound->type);
    if (type_is_float(type)) return convert(checker, bound, type);
    if (type_is_signed(own) && !type_is_signed(type))
        bound =
            extreme_make(checker, site, IR_SMAX, bound, constant_integer(checker, own, 0, site->location));
    uint64_t bits = 8 * type_size(type) - type_is_signed(type);
    if (8 * type_size(own) - type_is_signed(own) > bits)
        bound = extreme_make(
            checker, site, IR_SMIN, bound,
            constant_integer(checker, own, (int64_t)(UINT64_MAX >> (64 - bits)), site->location));
    return convert(checker, bound, type);
}

// The result has the value's type, unless that is an integer and a bound is not.
Expression *intrinsic_clamp(Checker *checker, CallSite *site, UNUSED int variant) {
    for (uint32_t i = 0; i < site->arguments.count; i++)
        if (!type_is_arithmetic(argument_value(checker, site, i)->type))
            return type_refuse(checker, site, site->arguments.items[i]);
    Expression *value = site->arguments.items[0], *low = site->arguments.items[1],
               *high = site->arguments.items[2];
    const Type *result = value->type, *type = type_common(result, type_common(low->type, high->type));
    if (type_is_float(result) || (type_is_integer(type) && !type_is_signed(type)))
        type = type_promoted(result);
    value = extreme_make(checker, site, IR_SMAX, value, bound_convert(checker, site, low, type));
    value = extreme_make(checker, site, IR_SMIN, value, bound_convert(checker, site, high, type));
    return type_is_float(type) ? value : convert(checker, value, result);
}

static Expression *assertion_make(Checker *checker, const CallSite *site, Expression *condition,
                                  const char *text) {
    if (expression_is_error(condition)) return condition;
    if (checker->context.body && !condition_may_be(condition, true))
        checker->context.body->is_reachable = false;
    Expression *node = node_pair(checker, EXPRESSION_ASSERT, BASIC(VOID), condition, NULL);
    node->location = site->location;
    node->text = text;
    return node;
}

Expression *intrinsic_assert(Checker *checker, CallSite *site, UNUSED int variant) {
    const char *text =
        syntax_spell(checker->arena, (TokenRange){site->syntax->token + 1, site->syntax->close});
    return assertion_make(checker, site, convert_to_condition(checker, site->arguments.items[0]), text);
}

Expression *intrinsic_abort(Checker *checker, CallSite *site, UNUSED int variant) {
    return assertion_make(checker, site, constant_integer(checker, BASIC(BOOL), false, site->location),
                          arena_format(checker->arena, "%s()", site->name));
}

Expression *intrinsic_shuffle(Checker *checker, CallSite *site, int builtin) {
    if (site->arguments.count == 3)
        vec_push(checker->arena, &site->arguments,
                 constant_integer(checker, BASIC(INT), WARP_SIZE, site->location));
    const Expression *value = argument_value(checker, site, 1);
    if (type_is_error(value->type) || value->type->kind == TYPE_VOID ||
        type_leaf_count(value->type) > TYPE_MAX_LEAVES)
        return type_refuse(checker, site, value);
    if (!call_convert(checker, site, 0, BASIC(UNSIGNED)) || !call_convert(checker, site, 2, BASIC(INT)) ||
        !call_convert(checker, site, 3, BASIC(INT)))
        return &checker->error;
    Expression *node = node_instruction(checker, IR_BUILTIN, value->type, (IrDetail){.builtin = builtin},
                                        site->arguments, site->location);
    node->kind = EXPRESSION_SHUFFLE;
    return node;
}

Expression *intrinsic_match(Checker *checker, CallSite *site, UNUSED int variant) {
    Expression *value = argument_value(checker, site, 1);
    if (!type_is_scalar(value->type)) return type_refuse(checker, site, value);
    uint64_t size = type_size(value->type);
    if (!type_is_integer(value->type))
        site->arguments.items[1] = convert_bits(checker, value,
                                                size == 8   ? BASIC(LONG)
                                                : size == 4 ? BASIC(INT)
                                                            : BASIC(SHORT));
    return builtin_call(checker, size == 8 ? BUILTIN_WARP_MATCH64 : BUILTIN_WARP_MATCH32, site);
}

Expression *intrinsic_cached_copy(Checker *checker, CallSite *site, int cache) {
    const Expression *to = argument_value(checker, site, 0), *from = argument_value(checker, site, 1);
    const Type *type = to->type->kind == TYPE_POINTER ? to->type->base : BASIC(VOID);
    if ((!type_is_scalar(type) && type->kind != TYPE_RECORD) || !type_is_complete(type) ||
        type_size(type) > INT32_MAX || type->qualifiers & QUALIFIER_CONST)
        return type_refuse(checker, site, to);
    if (from->type->kind != TYPE_POINTER || !type_matches(type, from->type->base))
        return type_refuse(checker, site, from);
    return node_instruction(checker, IR_COPY, BASIC(VOID), (IrDetail){.memory.cache = cache}, site->arguments,
                            site->location);
}

// Only the functions that give a NaN have an argument: its payload, which is kept if it is a string literal.
Expression *intrinsic_real(Checker *checker, CallSite *site, int kind) {
    if (!site->arguments.count) return constant_real(checker, &basic_types[kind], INFINITY, site->location);
    const char *text = token_text(site->syntax->token + 1);
    const char *payload = *text == '"' ? arena_string(checker->arena, text + 1, strlen(text) - 2) : "";
    return constant_real(checker, &basic_types[kind], kind == TYPE_FLOAT ? nanf(payload) : nan(payload),
                         site->location);
}

// A hint only passes on its first argument, as the given kind of type.
Expression *intrinsic_hint(Checker *checker, CallSite *site, int kind) {
    const Type *type = kind == TYPE_POINTER ? type_pointer(checker->arena, BASIC(VOID)) : &basic_types[kind];
    return convert_by_cast(checker, site->arguments.items[0], type, site->location);
}

Expression *intrinsic_is_constant(Checker *checker, CallSite *site, UNUSED int variant) {
    return constant_integer(checker, BASIC(INT), expression_is_constant(argument_value(checker, site, 0)),
                            site->location);
}

Expression *intrinsic_choose(Checker *checker, CallSite *site, UNUSED int variant) {
    const Expression *condition = convert_to_condition(checker, site->arguments.items[0]);
    if (expression_is_constant(condition)) return site->arguments.items[condition->integer ? 1 : 2];
    return report_error(checker, condition->location, "'%s' chooses by a constant", site->name);
}

// What <type_traits> asks of the type that the argument points to, a bit each. CUDA's 16-bit floats are
// classes.
Expression *intrinsic_type_traits(Checker *checker, CallSite *site, UNUSED int variant) {
    const Expression *pointer = argument_value(checker, site, 0);
    if (pointer->type->kind != TYPE_POINTER) return type_refuse(checker, site, pointer);
    const Type *type = pointer->type->base;
    const Tag *tag = type_class(type);
    bool is_record = type->kind == TYPE_RECORD, is_union = is_record && tag->keyword == TOKEN_UNION;
    bool is_real = type_is_float(type) && !type_is_float16(type),
         is_complete = type_complete(checker, type, site->location);
    const bool traits[] = {type->kind == TYPE_VOID,
                           type_is_integer(type) && !type->tag,
                           is_real,
                           type_is_enum(type),
                           type->kind == TYPE_POINTER && !type->is_null,
                           type->kind == TYPE_ARRAY,
                           (is_record && !is_union) || type_is_float16(type),
                           is_union,
                           is_record && !is_union && !tag->data_size,
                           is_complete && !(tag && (tag->has_custom_copy || tag->has_custom_assignment ||
                                                    tag->has_destructor || tag->has_host_special)),
                           is_complete && !(tag && (tag->has_custom_default || tag->has_destructor))};
    int bits = 0;
    for (size_t i = 0; i < COUNT_OF(traits); i++) bits |= traits[i] << i;
    return constant_integer(checker, BASIC(INT), bits, site->location);
}

Expression *intrinsic_underlying_value(Checker *checker, CallSite *site, UNUSED int variant) {
    Expression *value = argument_value(checker, site, 0);
    return type_is_enum(value->type) ? convert(checker, value, &basic_types[value->type->kind])
                                     : type_refuse(checker, site, value);
}
