// Calls of a function that has been chosen: converts the arguments to its parameters, and makes the node.
#include "frontend/check/cxx.h"

bool call_check_count(Checker *checker, const CallSite *site, uint32_t least, uint32_t most) {
    uint32_t count = site->arguments.count, limit = count < least ? least : most;
    if (count >= least && count <= most) return true;
    report_error(checker, site->location, "'%s' takes %s%u argument%s, not %u", site->name,
                 least == most   ? ""
                 : count < least ? "at least "
                                 : "at most ",
                 limit, limit == 1 ? "" : "s", count);
    return false;
}

uint32_t signature_least_count(const Signature *signature) {
    uint32_t least = signature->parameters.count;
    while (least && signature->parameters.items[least - 1].default_syntax) least--;
    return least;
}

static bool count_check(Checker *checker, const CallSite *site, const Function *callee) {
    const Signature *signature = callee->type->signature;
    bool takes_more = signature->is_variadic || !signature->has_prototype;
    if (call_check_count(checker, site, signature_least_count(signature) - signature->has_object,
                         takes_more ? UINT32_MAX : signature->parameters.count - signature->has_object))
        return true;
    report_previous(checker, callee->symbol->location);
    return false;
}

bool call_convert(Checker *checker, CallSite *site, uint32_t index, const Type *type) {
    Expression **argument = &site->arguments.items[index];
    bool is_plain = type_is_arithmetic(type) && type_is_arithmetic((*argument)->type) && !type->tag &&
                    !(*argument)->type->tag; // cannot fail
    *argument = convert_to_assign(
        checker, *argument, type,
        is_plain ? "" : arena_format(checker->arena, "parameter %u of '%s'", index + 1, site->name));
    return !expression_is_error(*argument);
}

// A tensor stays a place: its type says where to find its extents and strides.
static bool tensor_check(Checker *checker, const CallSite *site, uint32_t index, const Type *tensor) {
    const Expression *argument = site->arguments.items[index];
    const Type *given = argument->type;
    const char *problem = NULL;
    if (given->kind != TYPE_ARRAY || !type_is_complete(given))
        problem = ", which has no extent; pass a tensor, a row or an array";
    else if (type_rank(given) != type_rank(tensor) ||
             !type_matches(type_element(given), type_element(tensor)))
        problem = "";
    else if (given->qualifiers & ~tensor->qualifiers & ~QUALIFIER_RESTRICT)
        problem = "; give the parameter the same qualifiers";
    for (const Type *a = given, *b = tensor; !problem && a->kind == TYPE_ARRAY; a = a->base, b = b->base)
        if (!a->array.extent.variable && !b->array.extent.variable &&
            a->array.extent.length != b->array.extent.length)
            problem = "";
    if (problem)
        report_error(checker, argument->location,
                     "parameter %u of '%s' is the tensor '%s', but this is '%s'%s", index + 1, site->name,
                     NAME_OF(tensor), NAME_OF(given), problem);
    return !problem;
}

static void use_add(Checker *checker, Use use) {
    if (checker->context.uses && !checker->context.is_unevaluated)
        vec_push(checker->arena, checker->context.uses, use);
}

bool call_bind(Checker *checker, CallSite *site, const Function *callee) {
    const Signature *signature = callee->type->signature;
    if (!count_check(checker, site, callee)) return false;
    bool is_valid = true;
    uint32_t count = signature->parameters.count - signature->has_object;
    for (uint32_t i = 0; i < count; i++) {
        Parameter *parameter = &signature->parameters.items[i + signature->has_object];
        if (i == site->arguments.count) {
            vec_push(checker->arena, &site->arguments, parameter_default(checker, callee, parameter));
            vec_each (use, &parameter->default_uses) use_add(checker, *use);
        }
        const Type *type = parameter->symbol->type;
        is_valid &= parameter->dimensions ? tensor_check(checker, site, i, type->base)
                                          : call_convert(checker, site, i, type);
    }
    for (uint32_t i = count; i < site->arguments.count; i++) {
        Expression *extra = convert_variadic(checker, site->arguments.items[i]);
        site->arguments.items[i] =
            signature->is_variadic ? convert(checker, extra, BASIC(VOID)) : extra; // nothing reads it
    }
    return is_valid;
}

// memcpy and memmove of a known size are one instruction, so that a variable punned with them stays in a
// register.
static Expression *copy_make(Checker *checker, const Function *callee, CallSite *site) {
    if (!callee->is_built_in || callee->owner || site->arguments.count != 3) return NULL;
    if (strcmp(site->name, "memcpy") != 0 && strcmp(site->name, "memmove") != 0) return NULL;
    const Expression *size = site->arguments.items[2];
    if (!expression_is_constant(size) || size->integer <= 0 || size->integer > INT32_MAX) return NULL;
    Expression *saving = node_save(checker, &site->arguments.items[0]);
    site->arguments.count = 2;
    Expression *copy = node_instruction(checker, IR_COPY, BASIC(VOID),
                                        (IrDetail){.memory = {(uint32_t)size->integer, .alignment = 1}},
                                        site->arguments, site->location);
    return node_comma(checker, saving, node_comma(checker, copy, site->arguments.items[0]));
}

bool call_check_callee(Checker *checker, const Function *callee, Location location) {
    if (callee->is_kernel)
        report_error(checker, location,
                     "'%s' is a kernel, which only the host can launch; move its work to a helper",
                     callee->symbol->name->text);
    return !callee->is_kernel;
}

static Expressions arguments_prepend(Checker *checker, Expression *first, const Expressions *rest) {
    Expressions all = {0};
    vec_push(checker->arena, &all, first);
    vec_each (argument, rest) vec_push(checker->arena, &all, *argument);
    return all;
}

Expressions call_operands(Checker *checker, const CallSite *site, const Function *function) {
    return site->object_is_operand && !function->owner
               ? arguments_prepend(checker, site->object, &site->arguments)
               : site->arguments;
}

static bool object_pass(Checker *checker, CallSite *site, const Function *callee) {
    const Type *type = callee->type->signature->parameters.items->symbol->type;
    Expression *object = site->object ? site->object : object_implied(checker, callee->owner, site->location);
    if (!object || !class_derivation(checker, object->type, type->base).exists) {
        report_error(checker, site->location, "'%s' is not static, so it needs an object", callee->name);
        return false;
    }
    if (object->type->qualifiers & ~type->base->qualifiers & QUALIFIER_CONST) {
        report_error(checker, site->location, "'%s' is not const, but the object is", callee->name);
        report_previous(checker, callee->symbol->location);
        return false;
    }
    object =
        object_to_base(checker, node_materialize(checker, expression_as_place(checker, object)), type->base);
    site->arguments = arguments_prepend(checker, node_address(checker, object, type), &site->arguments);
    return true;
}

static const Type *result_find(Checker *checker, Function *callee, const CallSite *site) {
    if (callee->deduces_result) function_finish(checker, callee, site->location);
    if (callee->deduces_result)
        return report_type_error(checker, site->location,
                                 "'%s' is called before its type is known from a return", site->name);
    const Type *result =
        extents_attach(checker, callee->type->base, &callee->arguments.extents, &site->extents);
    if (result->kind != TYPE_VOID && !type_complete(checker, result, site->location))
        return report_type_error(checker, site->location, "'%s' returns the incomplete type '%s'", site->name,
                                 NAME_OF(result));
    return result;
}

// A constexpr function gives a constant where it easily can, as a recursive one must. Floats are left for the
// device, which fuses their products.
static Expression *call_build(Checker *checker, Function *callee, CallSite *site) {
    const Type *result = result_find(checker, callee, site);
    if (type_is_error(result)) return &checker->error;
    Expression *call = node_new(checker, EXPRESSION_CALL, result, site->location);
    call->callee = callee;
    call->arguments = site->arguments;
    vec_each (assertion, &site->assertions) vec_push(checker->arena, &call->arguments, *assertion);
    vec_each (extent, &site->extents)
        vec_push(checker->arena, &call->arguments,
                 node_extent(checker, (Extent){-1, *extent}, site->location));
    bool may_fold = callee->is_constexpr && type_is_integer(result) && !checker->context.is_unevaluated;
    vec_each (argument, &call->arguments) may_fold &= expression_is_constant(*argument);
    Expression *constant = may_fold ? evaluate(checker, call, EFFORT_LITTLE) : NULL;
    if (constant) return constant;
    use_add(checker, (Use){call, !callee->type->signature->has_prototype});
    if (callee->never_returns && checker->context.body && !checker->context.is_unevaluated)
        checker->context.body->is_reachable = false;
    if (!result->is_reference) return call;
    Expression *place = node_dereference(checker, call);
    if (result->is_rvalue) place->flags = 0;
    return place;
}

static Expression *function_call(Checker *checker, Function *callee, CallSite *site) {
    if (checker->context.checks_names_only || !call_check_callee(checker, callee, site->location))
        return &checker->error;
    if (callee->is_deleted) {
        report_error(checker, site->location, "this needs '%s', which is deleted", callee->name);
        report_previous(checker, callee->symbol->location);
        return &checker->error;
    }
    if (callee->is_implicit && site->object && site->arguments.count == 1)
        return object_assign(checker, site->object,
                             implicit_source(checker, callee, site->arguments.items[0]));
    site->arguments = call_operands(checker, site, callee);
    if (callee->is_template)
        callee = count_check(checker, site, callee) ? generic_instantiate_call(checker, callee, site) : NULL;
    if (!callee || !call_bind(checker, site, callee)) return &checker->error;
    if (callee->type->signature->has_object)
        return object_pass(checker, site, callee) ? call_build(checker, callee, site) : &checker->error;
    Expression *shortcut = copy_make(checker, callee, site);
    if (!shortcut) shortcut = float16_call_as_operator(checker, callee, site);
    if (shortcut) return shortcut;
    return object_discard(checker, site->object_is_operand ? NULL : site->object,
                          call_build(checker, callee, site));
}

// What adapts to its arguments takes no list, and a math function takes an object for the number that it
// gives.
static bool arguments_prepare(Checker *checker, const Symbol *symbol, CallSite *site) {
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        Expression **argument = &site->arguments.items[i];
        if ((*argument)->kind == EXPRESSION_LIST) *argument = convert_to_value(checker, *argument);
        if (symbol->kind != SYMBOL_FUNCTION && builtin_takes_count(symbol, site->arguments.count) &&
            !builtin_takes_pointer(symbol, i))
            *argument = object_to_scalar(checker, *argument, NULL);
        if (expression_is_error(*argument)) return false;
    }
    return true;
}

Expression *call_make(Checker *checker, const Symbol *symbol, Function *function, CallSite *site) {
    if (checker->context.has_placeholders)
        return report_error(checker, site->location, "this call depends on a template");
    if (checker->cuda && (!function || function->is_template) && !arguments_prepare(checker, symbol, site))
        return &checker->error;
    // A class may make its base's function public, and constructs and assigns its own parts.
    if (checker->context.trial && function && function->owner && site->object &&
        site->object->type->tag == function->owner && symbol->name != checker->constructor_name &&
        symbol->name != name_of_operator(checker->names, TOKEN_ASSIGN) &&
        !function_check_access(checker, symbol, site->location))
        return &checker->error;
    if (function) return function_call(checker, function, site);
    return symbol->kind == SYMBOL_BUILTIN ? builtin_call(checker, symbol->index, site)
                                          : intrinsic_call(checker, symbol, site);
}
