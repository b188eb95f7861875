// The bodies of functions. That of an instance, a built-in function or any function of C++ is checked only
// once it is called, after the rest of the source, or as soon as its result's type or value is needed.
#include "frontend/check/cxx.h"

void function_note_origin(Checker *checker, Function *function, Location location) {
    const Origin *outer = checker->context.origin;
    bool is_instance = function->instance || function->origin.is_instance;
    if (outer == &function->origin) return;
    function->origin = (Origin){outer,
                                location,
                                (outer ? outer->depth : 0) + is_instance,
                                function->name,
                                function->instance,
                                is_instance,
                                function->is_built_in};
}

void function_require(Checker *checker, Function *function, Location location) {
    if (function->is_queued || !(checker->cuda || function->is_built_in || function->instance)) return;
    function->is_queued = true;
    if (function->state != BODY_UNCHECKED) return;
    function_note_origin(checker, function, location);
    vec_push(checker->arena, &checker->queue, function);
}

bool function_finish(Checker *checker, Function *function, Location location) {
    if (function->state != BODY_UNCHECKED) return function->state == BODY_CHECKED;
    if (!function->is_queued) function_note_origin(checker, function, location);
    if (function->template)
        instance_find_definition(checker, function);
    else if (function->owner)
        member_find_definition(checker, function);
    if (!function->definition || !nesting_enter(checker, function->symbol->location)) return false;
    function_check_body(checker, function);
    nesting_leave(checker);
    return true;
}

Context context_enter(Checker *checker, Function *function) {
    Context outer = context_turn(checker, function->scope, function->visible_until);
    checker->context.function = function;
    checker->context.origin = &function->origin;
    checker->context.uses = &function->uses;
    checker->context.is_unchecked |= function->is_unchecked;
    return outer;
}

static const Statement *statements_last(const Statement *statement) {
    while (statement && statement->next) statement = statement->next;
    return statement;
}

// A chain of `else if` may cover every case, as a `switch` may.
static bool statements_end_in_chain(const Statement *statement) {
    const Statement *last = statements_last(statement);
    if (!last || last->kind != STATEMENT_IF) return false;
    last = statements_last(last->otherwise);
    return last && last->kind == STATEMENT_IF;
}

static bool statements_end_in_return(const Statement *statement) {
    statement = statements_last(statement);
    if (!statement || statement->kind != STATEMENT_IF)
        return statement && statement->kind == STATEMENT_RETURN;
    return statements_end_in_return(statement->body) && statements_end_in_return(statement->otherwise);
}

void function_set_result(Checker *checker, Function *function, const Type *result) {
    Type *type = type_copy(checker->arena, function->type);
    type->base = result;
    function->type = type;
    function->deduces_result = false;
}

static void body_check(Checker *checker, Function *function) {
    const SyntaxStatement *block = function->definition->function.body;
    const char *name = function->name;
    Body *body = checker->context.body;
    if (function->type->base->kind != TYPE_VOID &&
        !type_complete(checker, function->type->base, function->symbol->location))
        report_error(checker, function->symbol->location, "'%s' returns the incomplete type '%s'", name,
                     NAME_OF(function->type->base));
    vec_each (parameter, &function->type->signature->parameters) {
        Symbol *symbol = parameter->symbol;
        if (!type_complete(checker, symbol->type, symbol->location))
            symbol->type =
                report_type_error(checker, symbol->location, "this parameter has the incomplete type '%s'",
                                  NAME_OF(symbol->type));
    }
    vec_each (use, &function->type->signature->uses) vec_push(checker->arena, &function->uses, *use);
    if (function->symbol->name == checker->constructor_name)
        constructor_start(checker, function);
    else if (function->definition->function.initializers)
        report_error(checker, function->symbol->location, "only a constructor initializes members");
    statements_check(checker, block->body);
    if (function->deduces_result)
        function_set_result(checker, function, body->is_broken ? BASIC(ERROR) : BASIC(VOID));
    const Type *result = function->type->base;
    labels_finish(checker);
    function->has_labels = body->entry_count;
    vec_each (use, &function->uses)
        if (use->expression->kind == EXPRESSION_CALL)
            function_require(checker, use->expression->callee, use->expression->location);
    bool is_valid = !body->is_broken && checker->diagnostics->error_count == body->earlier_errors;
    if (!is_valid || type_is_error(result) || result->kind == TYPE_VOID || strcmp(name, "main") == 0) return;
    function->may_lack_result = !function->is_built_in && !statements_end_in_return(function->body);
    function->forgets_result =
        body->is_reachable && !function->has_assembly && !statements_end_in_chain(function->body);
    if (body->is_reachable)
        report_warning(checker, WARNING_RETURN_TYPE, block->close->location,
                       "'%s' can reach its end without returning a value", name);
}

// A template has only its block size checked.
void function_check_body(Checker *checker, Function *function) {
    Context outer = context_enter(checker, function);
    const Signature *signature = function->type->signature;
    if (!function->is_template) checker->context.trial = NULL;
    checker->context.has_placeholders = false;
    checker->context.self = signature->has_object ? signature->parameters.items[0].symbol : NULL;
    function->state = function->is_template ? BODY_UNCHECKED : BODY_CHECKING;
    Body body = {
        .end = &function->body, .is_reachable = true, .earlier_errors = checker->diagnostics->error_count};
    uint32_t mark = scope_open(checker);
    generic_bind(checker, function->generic, function->is_template ? NULL : &function->arguments.types);
    vec_each (binding, &signature->scope)
        scope_bind(checker, (*binding)->name, (*binding)->symbol, (*binding)->space);
    if (function->is_kernel) kernel_check_geometry(checker, function);
    if (!function->is_template) {
        if (function->is_kernel) kernel_check_arguments(checker, function);
        checker->context.body = &body;
        body_check(checker, function);
        function->state = BODY_CHECKED;
    }
    scope_close(checker, mark);
    checker->context = outer;
}
