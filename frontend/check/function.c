// Declaring and defining functions. The body of an instance or a built-in function is checked only once it is
// called, after the rest of the source.
#include "frontend/check/checker.h"

static bool may_overload(Checker *checker, Location location) {
    return checker->cuda || source_is_built_in(checker->diagnostics->sources, location);
}

// A prototype such as `int printf(const char *, ...);` only repeats what is built in.
static const Binding *repeated_built_in(Checker *checker, Name *name) {
    if (checker->depth == DEPTH_PRELUDE || set_has(&checker->defined, name)) return NULL;
    const Binding *binding = scope_find(checker, name);
    bool is_function = binding && binding->name->is_built_in &&
                       (binding->symbol->kind == SYMBOL_FUNCTION || symbol_is_built_in(binding->symbol));
    return is_function && !scope_is_foreign(checker, name) ? binding : NULL;
}

static bool is_bound_here(const Checker *checker, const Symbol *symbol) {
    for (const Binding *binding = symbol->name->binding; binding && binding->depth == checker->depth;
         binding = binding->shadowed)
        if (binding->symbol == symbol) return true;
    return false;
}

static Function *function_find(Checker *checker, const Token *name, const Type *type, bool is_template) {
    MapEntry *entry = map_enter_pointer(checker->arena, &checker->linked, name->name);
    bool overloads = entry->value && may_overload(checker, name->location);
    uint32_t count = 0;
    for (Symbol *earlier = entry->value; earlier; earlier = earlier->next_overload) {
        bool is_function = earlier->kind == SYMBOL_FUNCTION;
        if (is_function && overloads && !signature_matches(earlier->type->signature, type->signature)) {
            if (++count == LIMIT_OVERLOADS) report_limit(checker, name->location, OVER_LIMIT(OVERLOADS));
            continue;
        }
        if (is_function && earlier->function->is_template == is_template && type_matches(earlier->type, type))
            return earlier->function;
        report_error(checker, name->location, "'%s' is declared as '%s', but was '%s'", name->name->text,
                     NAME_OF(type), NAME_OF(earlier->type));
        report_previous(checker, earlier->location);
        break;
    }
    Symbol *symbol = symbol_new(checker, SYMBOL_FUNCTION, name, type);
    symbol->function =
        checker_new(checker, Function, symbol, type, .is_template = is_template,
                    .is_built_in = source_file(checker->diagnostics->sources, name->location)->built_in);
    if (entry->value) scope_bind(checker, symbol->name, symbol, false);
    symbol->next_overload = entry->value;
    entry->value = symbol;
    vec_push(checker->arena, &checker->functions, symbol->function);
    return symbol->function;
}

static void attributes_apply(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator) {
    Attributes attributes = attributes_gather(checker, declaration, declarator, ON_FUNCTION);
    const SyntaxAttribute *const *found = attributes.found;
    bool is_kernel = found[ATTRIBUTE_KERNEL] || found[ATTRIBUTE_CUDA_GLOBAL];
    if (function->is_kernel && !checker->cuda && !found[ATTRIBUTE_KERNEL])
        report_error(checker, declarator->name->location, "each declaration of a kernel needs [kernel]");
    if (is_kernel && !function->is_kernel && function->definition)
        report_error(checker, declarator->name->location, "'%s' is already defined as a helper",
                     declarator->name->name->text);
    else
        function->is_kernel |= is_kernel;
    function->is_unchecked |= found[ATTRIBUTE_UNCHECKED] != NULL;
    function->never_returns |= has_keyword(declaration->specifiers, TOKEN_NORETURN);
    if (found[ATTRIBUTE_ALWAYS_INLINE]) function->inlining = IR_INLINE_ALWAYS;
    if (found[ATTRIBUTE_NOINLINE]) function->inlining = IR_INLINE_NEVER;
    if (found[ATTRIBUTE_BLOCK]) function->block = found[ATTRIBUTE_BLOCK];
    if (found[ATTRIBUTE_RESIDENT]) function->resident = found[ATTRIBUTE_RESIDENT];
    for (int i = 0; i < BOUND_COUNT; i++)
        if (attributes.bounds[i]) function->bounds[i] = attributes.bounds[i];
    if (found[ATTRIBUTE_MAX_REGISTERS]) function->register_limit = found[ATTRIBUTE_MAX_REGISTERS];
    if (found[ATTRIBUTE_BLOCK] && !function->is_kernel)
        report_error(checker, function->block->token->location, "only a kernel has a block size");
}

// The latest prototype replaces earlier ones, and inherits their default arguments.
static void prototype_merge(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                            const Type *type) {
    const Signature *earlier = function->type->signature;
    if (function->definition || (earlier->has_prototype && !type->signature->has_prototype)) return;
    for (uint32_t i = 0; i < earlier->parameters.count; i++) {
        Parameter *parameter = &type->signature->parameters.items[i];
        if (parameter->default_argument) continue;
        parameter->default_argument = earlier->parameters.items[i].default_argument;
        parameter->default_uses = earlier->parameters.items[i].default_uses;
    }
    function->type = function->symbol->type = type;
    function->prototype = declaration;
    function->generic = attributes_find(declaration, ATTRIBUTE_GENERIC);
    function->visible_until = checker->serial;
}

static void function_define(Checker *checker, Function *function, const SyntaxDeclaration *declaration) {
    const Token *name = declaration->last->name;
    if (function->definition) {
        report_error(checker, name->location, "'%s' is already defined", name->name->text);
        report_previous(checker, function->definition->last->name->location);
        return;
    }
    function->definition = declaration;
    if (function->type->signature->is_variadic)
        report_error(checker, name->location, "variadic functions are not supported");
    if (function->is_kernel) kernel_check_prototype(checker, function);
    if (function->is_template ? function->is_kernel : !function->is_built_in || function->is_kernel)
        function_check_body(checker, function);
}

void function_enter(Checker *checker, const SyntaxDeclaration *declaration,
                    const SyntaxDeclarator *declarator, const Type *type, bool is_template) {
    const Token *name = declarator->name;
    if (declarator->initializer)
        report_error(checker, declarator->initializer->token->location, "a function takes no initializer");
    if (repeated_built_in(checker, name->name)) return;
    Function *function = function_find(checker, name, type, is_template);
    if (!is_bound_here(checker, function->symbol)) {
        const Symbol *neighbour = scope_find_here(checker, name->name);
        if (neighbour && neighbour->kind == SYMBOL_FUNCTION)
            scope_bind(checker, name->name, function->symbol, false);
        else
            scope_declare(checker, function->symbol);
    }
    attributes_apply(checker, function, declaration, declarator);
    prototype_merge(checker, function, declaration, type);
    if (declaration->kind == DECLARE_FUNCTION) function_define(checker, function, declaration);
}

void function_note_origin(Checker *checker, Function *function, Location location) {
    const Function *caller = checker->context.function;
    function->origin.function = caller;
    function->origin.location = location;
    function->origin.depth = caller ? caller->origin.depth + 1 : 1;
}

void function_require(Checker *checker, Function *function, Location location) {
    if (function->is_queued || !(function->is_built_in || function->instance)) return;
    function->is_queued = true;
    function_note_origin(checker, function, location);
    vec_push(checker->arena, &checker->queue, function);
}

Context context_enter(Checker *checker, Function *function) {
    Context outer = checker->context;
    checker->context = (Context){.visible_until = function->visible_until,
                                 .visible_from = checker->serial + 1,
                                 .function = function,
                                 .uses = &function->uses,
                                 .checks_names_only = checker->context.checks_names_only,
                                 .is_unchecked = function->is_unchecked || checker->cuda};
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

static void body_check(Checker *checker, Function *function) {
    const SyntaxStatement *block = function->definition->function.body;
    const Type *result = function->type->base;
    const char *name = function->symbol->name->text;
    Body *body = checker->context.body;
    if (result->kind != TYPE_VOID && !type_is_complete(result))
        report_error(checker, function->symbol->location, "'%s' returns the incomplete type '%s'", name,
                     NAME_OF(result));
    vec_each (parameter, &function->type->signature->parameters) {
        Symbol *symbol = parameter->symbol;
        if (!type_is_complete(symbol->type))
            symbol->type =
                report_type_error(checker, symbol->location, "this parameter has the incomplete type '%s'",
                                  NAME_OF(symbol->type));
    }
    vec_each (use, &function->type->signature->uses) vec_push(checker->arena, &function->uses, *use);
    statements_check(checker, block->body);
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
    Body body = {
        .end = &function->body, .is_reachable = true, .earlier_errors = checker->diagnostics->error_count};
    uint32_t mark = scope_open(checker);
    template_bind(checker, function->generic, function->is_template ? NULL : &function->arguments.types);
    vec_each (binding, &function->type->signature->scope)
        scope_bind(checker, (*binding)->name, (*binding)->symbol, (*binding)->is_tag);
    if (function->is_kernel) kernel_check_geometry(checker, function);
    if (!function->is_template) {
        if (function->is_kernel) kernel_check_arguments(checker, function);
        checker->context.body = &body;
        body_check(checker, function);
    }
    scope_close(checker, mark);
    checker->context = outer;
}
