// Calls: finds what is called, and converts the arguments to its parameters.
#include "frontend/check/checker.h"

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
    while (least && signature->parameters.items[least - 1].default_argument) least--;
    return least;
}

static bool count_check(Checker *checker, const CallSite *site, const Function *callee) {
    const Signature *signature = callee->type->signature;
    bool takes_more = signature->is_variadic || !signature->has_prototype;
    if (call_check_count(checker, site, signature_least_count(signature),
                         takes_more ? UINT32_MAX : signature->parameters.count))
        return true;
    report_previous(checker, callee->symbol->location);
    return false;
}

bool call_convert(Checker *checker, CallSite *site, uint32_t index, const Type *type) {
    Expression **argument = &site->arguments.items[index];
    bool is_plain = type_is_arithmetic(type) && type_is_arithmetic((*argument)->type); // cannot fail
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
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        const Parameter *parameter = &signature->parameters.items[i];
        if (i == site->arguments.count) {
            vec_push(checker->arena, &site->arguments, parameter->default_argument);
            vec_each (use, &parameter->default_uses) use_add(checker, *use);
        }
        const Type *type = parameter->symbol->type;
        is_valid &= parameter->dimensions ? tensor_check(checker, site, i, type->base)
                                          : call_convert(checker, site, i, type);
    }
    for (uint32_t i = signature->parameters.count; i < site->arguments.count; i++)
        site->arguments.items[i] = convert_variadic(checker, site->arguments.items[i]);
    return is_valid;
}

// memcpy and memmove of a known size are one instruction, so that a variable punned with them stays in a
// register.
static Expression *copy_make(Checker *checker, const Function *callee, CallSite *site) {
    if (!callee->is_built_in || site->arguments.count != 3) return NULL;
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

static Expression *function_call(Checker *checker, Function *callee, CallSite *site) {
    if (checker->context.checks_names_only || !call_check_callee(checker, callee, site->location))
        return &checker->error;
    if (callee->is_template)
        callee = count_check(checker, site, callee) ? template_instantiate_call(checker, callee, site) : NULL;
    if (!callee || !call_bind(checker, site, callee)) return &checker->error;
    Expression *shortcut = copy_make(checker, callee, site);
    if (!shortcut) shortcut = float16_call_as_operator(checker, callee, site);
    if (shortcut || (checker->cuda && (shortcut = constexpr_evaluate(checker, callee, site))))
        return shortcut;
    const Type *result =
        extents_attach(checker, callee->type->base, &callee->arguments.extents, &site->extents);
    if (result->kind != TYPE_VOID && !type_is_complete(result))
        return report_error(checker, site->location, "'%s' returns the incomplete type '%s'", site->name,
                            NAME_OF(result));
    Expression *call = node_new(checker, EXPRESSION_CALL, result, site->location);
    call->callee = callee;
    call->arguments = site->arguments;
    vec_each (assertion, &site->assertions) vec_push(checker->arena, &call->arguments, *assertion);
    vec_each (extent, &site->extents)
        vec_push(checker->arena, &call->arguments,
                 node_extent(checker, (Extent){-1, *extent}, site->location));
    use_add(checker, (Use){call, !callee->type->signature->has_prototype});
    if (callee->never_returns && checker->context.body && !checker->context.is_unevaluated)
        checker->context.body->is_reachable = false;
    return result->is_reference ? node_dereference(checker, call) : call;
}

// The binding of the function that is called; NULL after an error.
static Binding *callee_find(Checker *checker, const SyntaxExpression *syntax) {
    while (syntax->kind == SYNTAX_PREFIX &&
           (syntax->token->kind == TOKEN_STAR || syntax->token->kind == TOKEN_AMPERSAND))
        syntax = syntax->left;
    if (syntax->kind == SYNTAX_SELECTION) {
        const SyntaxExpression *chosen = selection_choose(checker, syntax);
        return chosen ? callee_find(checker, chosen) : NULL;
    }
    Binding *binding = syntax->kind == SYNTAX_NAME ? scope_find(checker, syntax->token->name) : NULL;
    if (binding && symbol_is_callable(binding->symbol)) return binding;
    if (syntax->kind == SYNTAX_NAME && !binding) {
        report_undeclared(checker, syntax->token, "function");
        return NULL;
    }
    const Expression *callee = expression_check(checker, syntax);
    if (!expression_is_error(callee))
        report_error(checker, syntax->first->location, "this is '%s', not a function", NAME_OF(callee->type));
    return NULL;
}

// In CUDA a list in braces takes the type of its parameter, if that needs no choosing.
static Expression *argument_check(Checker *checker, const Binding *callee, uint32_t index,
                                  const SyntaxExpression *syntax) {
    const Symbol *symbol = callee ? callee->symbol : NULL;
    if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->next_overload ||
        symbol->function->is_template || index >= symbol->type->signature->parameters.count ||
        syntax->kind != SYNTAX_LITERAL)
        return expression_check(checker, syntax);
    const Type *type = symbol->type->signature->parameters.items[index].symbol->type;
    return source_check(checker, syntax, type->is_reference ? type->base : type);
}

Expression *call_check(Checker *checker, const SyntaxExpression *syntax) {
    Binding *binding = callee_find(checker, syntax->callee);
    CallSite site = {.syntax = syntax, binding ? binding->name->text : NULL, syntax->first->location};
    bool is_valid = binding;
    syntax_each (argument, syntax->arguments) {
        Expression *checked = argument_check(checker, binding, site.arguments.count, argument);
        vec_push(checker->arena, &site.arguments, checked);
        is_valid &= !expression_is_error(vec_last(&site.arguments));
    }
    const Symbol *symbol = is_valid ? overload_resolve(checker, binding, &site) : NULL;
    if (!symbol) return &checker->error;
    if (symbol->kind == SYMBOL_FUNCTION) return function_call(checker, symbol->function, &site);
    return symbol->kind == SYMBOL_BUILTIN ? builtin_call(checker, symbol->index, &site)
                                          : intrinsic_call(checker, symbol, &site);
}

// As in C++, only structs, unions and enums have overloaded operators.
static bool is_tagged(const Expression *operand) {
    return operand && (operand->type->kind == TYPE_RECORD || type_is_integer(operand->type)) &&
           operand->type->tag;
}

static bool operator_takes(const Binding *binding, const Expression *operand) {
    if (!is_tagged(operand)) return false;
    for (; binding; binding = binding->shadowed) {
        if (binding->symbol->kind != SYMBOL_FUNCTION) continue;
        vec_each (parameter, &binding->symbol->type->signature->parameters) {
            const Type *type = parameter->symbol->type;
            if (type->is_reference) type = type->base;
            if (type->kind == TYPE_RECORD ? operand->type->kind == TYPE_RECORD && is_assignable(operand, type)
                                          : type_is_integer(type) && type->tag == operand->type->tag)
                return true;
        }
    }
    return false;
}

Expression *call_operator(Checker *checker, const Token *token, Expression *left, Expression *right) {
    if (!checker->cuda || (!is_tagged(left) && !is_tagged(right))) return NULL;
    Binding *binding = scope_find(checker, name_of_operator(checker->names, token->kind));
    if (!operator_takes(binding, left) && !operator_takes(binding, right)) return NULL;
    if (expression_is_error(left) || (right && expression_is_error(right))) return &checker->error;
    CallSite site = {.name = binding->name->text, token->location};
    vec_push(checker->arena, &site.arguments, left);
    if (right) vec_push(checker->arena, &site.arguments, right);
    const Symbol *symbol = overload_resolve(checker, binding, &site);
    return symbol ? function_call(checker, symbol->function, &site) : &checker->error;
}
