// Pointers to functions. A pointer is a number that stands for its function, so a call through a constant is
// a plain call. Any other goes to a dispatcher, which compares the pointer with each function of that type
// whose address the checked code takes. The number is a hash of the function's name and type, so it is the
// same in every compilation of a file.
#include "frontend/check/cxx.h"

static int64_t number_find(Checker *checker, Function *function) {
    if (function->address) return function->address;
    const char *text = arena_format(checker->arena, "%s<%s> %s",
                                    scope_qualify(checker->arena, function->scope, function->name),
                                    function->instance ? function->instance : "", NAME_OF(function->type));
    int64_t number = 2 * (int64_t)checker_word(checker, text)->hash + 1;
    while (map_find(&checker->addresses, &number, sizeof number)) number += 2;
    map_enter(checker->arena, &checker->addresses, &number, sizeof number)->value = function;
    vec_push(checker->arena, &checker->addressed, function);
    return function->address = number;
}

Function *function_pointed(Checker *checker, const Expression *pointer) {
    Function *function = expression_is_constant(pointer) && type_is_function_pointer(pointer->type)
                             ? map_find(&checker->addresses, &pointer->integer, sizeof pointer->integer)
                             : NULL;
    return function && type_matches(function->type, pointer->type->base) ? function : NULL;
}

static const char *address_refusal(const Checker *checker, const Lookup *found) {
    const Function *function = found->symbol->kind == SYMBOL_FUNCTION ? found->symbol->function : NULL;
    if (!function || function->is_built_in) return "is built in";
    if (found->functions.count > 1) return "is overloaded";
    if (function->is_kernel) return "is a kernel";
    if (checker->context.has_placeholders) return "depends on a template";
    return function->is_template && !function->template ? "is generic" : NULL;
}

Expression *function_designate(Checker *checker, const Lookup *found, const Token *name,
                               const SyntaxPath *path) {
    Location location = name->location;
    const char *refusal = address_refusal(checker, found);
    if (report_problem(checker, found->symbol->problem, location)) return &checker->error;
    if (refusal)
        return report_error(checker, location,
                            "'%s' %s, so a pointer to it is not supported; wrap the call in a function",
                            token_text(name), refusal);
    Function *function = found->symbol->function;
    TemplateArguments arguments = {0};
    if (path && !template_arguments_check(checker, path, &arguments)) return &checker->error;
    if (function->template) function = function_instantiate(checker, function, arguments, location);
    if (!function || type_is_error(function->type)) return &checker->error;
    if (function->type->signature->has_object)
        return report_error(checker, location, "pointers to members are not supported");
    if (function->deduces_result) function_finish(checker, function, location);
    if (function->deduces_result || function->is_deleted || function->is_implicit)
        return report_error(checker, location, "'%s' has no address here", token_text(name));
    const Type *type = function_pointer_check(checker, function->type, location);
    if (type_is_error(type)) return &checker->error;
    return node_dereference(checker,
                            constant_integer(checker, type, number_find(checker, function), location));
}

const Type *function_pointer_check(Checker *checker, const Type *type, Location location) {
    if (!checker->cuda) return report_type_error(checker, location, "function pointers are not supported");
    if (type->signature->is_variadic)
        return report_type_error(checker, location, "variadic functions are not supported");
    if (type_depth(type) >= LIMIT_TYPE_DEPTH)
        return report_type_error(checker, location, "%s", OVER_LIMIT(TYPE_DEPTH));
    return type_pointer(checker->arena, type);
}

static void parameter_add(Checker *checker, Signature *signature, const Type *type, Location location) {
    vec_push(checker->arena, &signature->parameters,
             (Parameter){.symbol = checker_new(checker, Symbol, SYMBOL_VARIABLE, .location = location,
                                               .type = type)});
}

static Expression *parameter_load(Checker *checker, const Parameter *parameter) {
    Symbol *symbol = parameter->symbol;
    return node_pair(checker, EXPRESSION_LOAD, type_unqualified(checker->arena, symbol->type),
                     node_variable(checker, symbol, symbol->location), NULL);
}

// It takes the pointer and then the arguments, and so far only faults.
static Function *dispatcher_new(Checker *checker, const Type *pointer, const Token *token) {
    Location location = token->location;
    Signature *signature = checker_new(checker, Signature, .has_prototype = true);
    parameter_add(checker, signature, pointer, location);
    vec_each (parameter, &pointer->base->signature->parameters)
        parameter_add(checker, signature, parameter->symbol->type, location);
    Symbol *symbol = checker_new(checker, Symbol, SYMBOL_FUNCTION, .location = location,
                                 .name = checker_word(checker, "indirect_call"),
                                 .type = checker_new(checker, Type, TYPE_FUNCTION,
                                                     .base = pointer->base->base, .signature = signature));
    Expression *fault = node_pair(checker, EXPRESSION_ASSERT, BASIC(VOID),
                                  constant_integer(checker, BASIC(BOOL), false, location), NULL);
    fault->text = "this points to a function that the kernel's code names";
    return symbol->function = checker_new(
               checker, Function, symbol, symbol->type, .is_unchecked = true, .is_queued = true,
               .state = BODY_CHECKING,
               .definition = checker_new(checker, SyntaxDeclaration, DECLARE_FUNCTION, token,
                                         .last = checker_new(checker, SyntaxDeclarator, .name = token),
                                         .function.body = checker_new(checker, SyntaxStatement, SYNTAX_BLOCK,
                                                                      token, .close = token)),
               .scope = checker->global, .name = "a call through a pointer",
               .origin.outer = checker->context.origin,
               .body = checker_new(checker, Statement, STATEMENT_EXPRESSION, location, .expression = fault));
}

Expression *pointer_call(Checker *checker, Expression *pointer, CallSite *site) {
    Function *function = function_pointed(checker, pointer);
    site->object = NULL;
    site->name = function ? function->name : NAME_OF(pointer->type);
    if (function) return call_make(checker, function->symbol, function, site);
    uint32_t count = pointer->type->base->signature->parameters.count;
    if (!call_check_count(checker, site, count, count)) return &checker->error;
    function = dispatcher_new(checker, type_unqualified(checker->arena, pointer->type), site->syntax->token);
    if (!checker->context.is_unevaluated)
        vec_push(checker->arena, &checker->dispatchers, (Dispatcher){.function = function});
    site->object = pointer;
    site->object_is_operand = true;
    return call_make(checker, function->symbol, function, site);
}

static void target_add(Checker *checker, Function *dispatcher, Function *target) {
    const Signature *signature = dispatcher->type->signature;
    Expression *pointer = parameter_load(checker, signature->parameters.items);
    Location location = pointer->location;
    if (!steps_take(checker, signature->parameters.count, location) ||
        !type_matches(pointer->type->base, target->type))
        return;
    Expression *call = node_new(checker, EXPRESSION_CALL, target->type->base, location);
    call->callee = target;
    for (uint32_t i = 1; i < signature->parameters.count; i++)
        vec_push(checker->arena, &call->arguments, parameter_load(checker, &signature->parameters.items[i]));
    Expression *is_target = node_binary(checker, IR_EQ, BASIC(BOOL), pointer,
                                        constant_integer(checker, pointer->type, target->address, location));
    dispatcher->body =
        checker_new(checker, Statement, STATEMENT_IF, location, is_target,
                    checker_new(checker, Statement, STATEMENT_RETURN, location, .expression = call),
                    .next = dispatcher->body);
    vec_push(checker->arena, &dispatcher->uses, (Use){.expression = call});
    function_require(checker, target, location);
}

void dispatchers_extend(Checker *checker) {
    vec_each (dispatcher, &checker->dispatchers)
        while (dispatcher->known_count < checker->addressed.count && !checker->diagnostics->is_closed)
            target_add(checker, dispatcher->function, checker->addressed.items[dispatcher->known_count++]);
}
