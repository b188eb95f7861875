// Statements (C11 6.8). The checker follows whether each point can be reached, for its warnings.
#include "frontend/check/cxx.h"

Statement *statement_add(Checker *checker, StatementKind kind, Location location, Expression *expression) {
    Body *body = checker->context.body;
    Statement *statement = checker_new(checker, Statement, kind, location, .expression = expression);
    if (!body) return statement;
    *body->end = statement;
    body->end = &statement->next;
    return statement;
}

void statements_check(Checker *checker, const SyntaxStatement *first) {
    syntax_each (statement, first) statement_check(checker, statement);
}

// Checks a statement into a list and a scope of its own.
static Statement *branch_check(Checker *checker, const SyntaxStatement *syntax, bool is_reachable) {
    Body *body = checker->context.body;
    Statement *first = NULL, **end = body->end;
    body->end = &first;
    body->is_reachable = is_reachable;
    uint32_t mark = scope_open(checker);
    if (syntax) statement_check(checker, syntax);
    scope_close(checker, mark);
    body->end = end;
    return first;
}

static Expression *condition_check(Checker *checker, const SyntaxExpression *syntax) {
    return syntax ? convert_to_condition(checker, expression_check(checker, syntax))
                  : constant_integer(checker, BASIC(BOOL), true, 0);
}

// A branch that can never run is dropped with its calls, which is how a specialized recursion ends.
static Statement *arm_check(Checker *checker, const SyntaxStatement *syntax, bool starts, bool may_run) {
    uint32_t use_count = checker->context.uses->count, entry_count = checker->context.body->entry_count;
    Statement *first = branch_check(checker, syntax, starts && may_run);
    if (may_run || checker->context.body->entry_count != entry_count) return first;
    checker->context.uses->count = use_count;
    return NULL;
}

// The other branch of `if constexpr` is not checked at all.
static void constant_if_check(Checker *checker, const SyntaxStatement *syntax) {
    Body *body = checker->context.body;
    uint32_t use_count = uses_count(checker);
    const Expression *condition =
        constant_fold(checker, condition_check(checker, syntax->expression), use_count);
    if (!expression_is_constant(condition))
        report_error(checker, syntax->expression->first->location, "'if constexpr' needs a constant");
    body->has_discarded = true;
    body->is_broken |= !expression_is_constant(condition) || expression_is_error(condition);
    if (!expression_is_constant(condition) || expression_is_error(condition)) return;
    uint32_t mark = scope_open(checker);
    statements_check(checker, condition->integer ? syntax->body : syntax->otherwise);
    scope_close(checker, mark);
}

static void if_check(Checker *checker, const SyntaxStatement *syntax) {
    Body *body = checker->context.body;
    Expression *condition = condition_check(checker, syntax->expression);
    Statement *statement =
        statement_add(checker, STATEMENT_IF, syntax->expression->first->location, condition);
    bool starts = body->is_reachable;
    body->conditions++;
    statement->body = arm_check(checker, syntax->body, starts, condition_may_be(condition, true));
    bool ends = body->is_reachable;
    statement->otherwise = arm_check(checker, syntax->otherwise, starts, condition_may_be(condition, false));
    body->is_reachable |= ends;
    body->conditions--;
}

// nvcc ignores a pragma whose count is not positive.
static uint32_t unroll_check(Checker *checker, const SyntaxAttribute *unroll) {
    if (!unroll || !unroll->arguments) return unroll ? IR_UNROLL_FULLY : 0;
    const Expression *count = constant_check(checker, unroll->arguments, "a count to unroll by");
    if (count && count->integer > 0)
        return count->integer < IR_UNROLL_FULLY ? (uint32_t)count->integer : IR_UNROLL_FULLY;
    if (count && unroll->is_bracketed)
        report_error(checker, count->location, "a count to unroll by must be positive; 1 forbids unrolling");
    return 0;
}

static void loop_check(Checker *checker, const SyntaxStatement *syntax, const SyntaxAttribute *unroll) {
    Body *body = checker->context.body;
    if (!checker->cuda && syntax->start && syntax->start->kind == SYNTAX_DECLARATION &&
        syntax->start->declaration->specifiers)
        storage_forbid(checker, syntax->start->declaration->specifiers, "a loop's variable");
    Statement *loop =
        statement_add(checker, STATEMENT_LOOP,
                      (syntax->expression ? syntax->expression->first : syntax->token)->location, NULL);
    Label *outer_break = body->break_label, *outer_continue = body->continue_label,
          *break_label = arena_new(checker->arena, Label), *continue_label = arena_new(checker->arena, Label);
    loop->loop.continue_label = continue_label;
    loop->loop.unroll = unroll_check(checker, unroll);
    loop->loop.tests_last = syntax->token->kind == TOKEN_DO;
    body->loops++;
    if (!loop->loop.tests_last) loop->expression = condition_check(checker, syntax->expression);
    bool starts = body->is_reachable;
    body->break_label = break_label;
    body->continue_label = continue_label;
    loop->body = branch_check(checker, syntax->body, starts);
    body->break_label = outer_break;
    body->continue_label = outer_continue;
    body->is_reachable |= continue_label->is_reached;
    if (syntax->step) loop->loop.step = effect_check(checker, syntax->step);
    if (loop->loop.tests_last) loop->expression = condition_check(checker, syntax->expression);
    body->is_reachable = (body->is_reachable || (starts && !loop->loop.tests_last)) &&
                         condition_may_be(loop->expression, false);
    body->loops--;
    label_place(checker, break_label, syntax->token->location);
}

// A switch that names every value of an enum is taken to need no default.
static void switch_check(Checker *checker, const SyntaxStatement *syntax) {
    Body *body = checker->context.body;
    Expression *value = convert_to_value(
        checker, object_to_scalar(checker, expression_check(checker, syntax->expression), BASIC(INT)));
    if (!type_is_integer(value->type) && !expression_is_error(value))
        value =
            report_error(checker, value->location, "switch takes an integer, not '%s'", NAME_OF(value->type));
    const Type *type = type_promoted(value->type);
    Statement *statement = statement_add(checker, STATEMENT_SWITCH, syntax->expression->first->location,
                                         convert(checker, value, type));
    Switch *outer_switch = body->dispatch,
           *dispatch = checker_new(checker, Switch, type, .bias = (uint64_t)type_is_signed(type) << 63,
                                   .protection = body->protection);
    Label *outer_break = body->break_label, *break_label = arena_new(checker->arena, Label);
    statement->dispatch = body->dispatch = dispatch;
    body->break_label = break_label;
    body->conditions++;
    statement->body = branch_check(checker, syntax->body, false);
    body->conditions--;
    body->dispatch = outer_switch;
    body->break_label = outer_break;
    switch_finish(checker, dispatch);
    if (!dispatch->otherwise) {
        dispatch->otherwise = break_label;
        break_label->is_reached |=
            !value->type->tag || dispatch->cases.count < value->type->tag->enumerator_count;
    }
    label_place(checker, break_label, syntax->token->location);
}

// The first return gives the type of a result that is declared with `auto`.
static void result_deduce(Checker *checker, Function *function, const SyntaxExpression *syntax,
                          const Expression *value) {
    const SyntaxDeclaration *trailing = function->definition->last->result,
                            *declaration = trailing ? trailing : function->definition;
    const Type *result = !value || value->type->kind == TYPE_VOID
                             ? BASIC(VOID)
                             : auto_deduce(checker, declaration->specifiers, declaration->last->derivations,
                                           trailing ? NULL : declaration->last->outermost, syntax, value);
    function_set_result(checker, function, type_unqualified(checker->arena, result));
}

// A local object that is returned is moved, if it can be (C++17 [class.copy.elision]).
static Expression *local_move(Checker *checker, Expression *value, const Type *result) {
    if (!checker->cuda || value->kind != EXPRESSION_VARIABLE || value->symbol->storage ||
        value->type->kind != TYPE_RECORD || result->kind != TYPE_RECORD ||
        (!result->tag->has_constructors && !result->tag->has_custom_copy))
        return value;
    Expression *moved = arena_copy(checker->arena, value, sizeof *value);
    moved->flags = 0;
    uint32_t use_count = uses_count(checker);
    Problem *outer = trial_begin(checker, &(Problem){0});
    convert_to_assign(checker, moved, result, "the result");
    uses_drop(checker, use_count);
    return trial_end(checker, outer) ? moved : value;
}

static void return_check(Checker *checker, const SyntaxStatement *syntax) {
    Function *function = checker->context.function;
    Location location = syntax->token->location;
    Expression *value = syntax->expression ? expression_check(checker, syntax->expression) : NULL;
    if (function->deduces_result) result_deduce(checker, function, syntax->expression, value);
    const Type *result = function->type->base;
    if (value && result->kind != TYPE_VOID)
        value = convert_to_assign(checker, local_move(checker, value, result), result, "the result");
    else if (value && value->type->kind != TYPE_VOID && !expression_is_error(value))
        report_error(checker, location, "'%s' returns void, so this return takes no value", function->name);
    else if (!value && result->kind != TYPE_VOID && !type_is_error(result))
        report_error(checker, location, "'%s' must return a value of type '%s'", function->name,
                     NAME_OF(result));
    statement_add(checker, STATEMENT_RETURN, location, value);
    checker->context.body->is_reachable = false;
}

static void kind_check(Checker *checker, const SyntaxStatement *syntax, const SyntaxAttribute *unroll) {
    switch (syntax->kind) {
    case SYNTAX_EXPRESSION:
        if (syntax->expression)
            statement_add(checker, STATEMENT_EXPRESSION, syntax->expression->first->location,
                          effect_check(checker, syntax->expression));
        break;
    case SYNTAX_DECLARATION: declaration_check(checker, syntax->declaration); break;
    case SYNTAX_BLOCK: statements_check(checker, syntax->body); break;
    case SYNTAX_IF: (syntax->is_constexpr ? constant_if_check : if_check)(checker, syntax); break;
    case SYNTAX_RANGE: range_check(checker, syntax); break;
    case SYNTAX_SWITCH: switch_check(checker, syntax); break;
    case SYNTAX_LOOP: loop_check(checker, syntax, unroll); break;
    case SYNTAX_RETURN: return_check(checker, syntax); break;
    case SYNTAX_ASSEMBLY:
        checker->context.function->has_assembly = true;
        assembly_check(checker, syntax);
        break;
    default: jump_check(checker, syntax);
    }
}

void statement_check(Checker *checker, const SyntaxStatement *syntax) {
    if (!nesting_enter(checker, syntax->token->location)) return;
    bool was_unchecked = checker->context.is_unchecked;
    const SyntaxAttribute *unroll = NULL;
    if (syntax->attributes) {
        Attributes attributes = {0};
        attributes_add(checker, &attributes, syntax->attributes,
                       syntax->kind == SYNTAX_LOOP || syntax->kind == SYNTAX_RANGE ? ON_LOOP : ON_STATEMENT);
        checker->context.is_unchecked |= attributes.found[ATTRIBUTE_UNCHECKED] != NULL;
        unroll = attributes.found[ATTRIBUTE_UNROLL];
    }
    // C11 6.8.4 and 6.8.5
    bool is_block = syntax->kind == SYNTAX_BLOCK || syntax->kind == SYNTAX_IF ||
                    syntax->kind == SYNTAX_SWITCH || syntax->kind == SYNTAX_LOOP ||
                    syntax->kind == SYNTAX_RANGE;
    uint32_t mark = is_block ? scope_open(checker) : 0;
    if (syntax->kind != SYNTAX_RANGE) statements_check(checker, syntax->start);
    kind_check(checker, syntax, unroll);
    extents_flush(checker, syntax->token->location);
    if (is_block) scope_close(checker, mark);
    checker->context.is_unchecked = was_unchecked;
    nesting_leave(checker);
}

// GNU C's `({ ...; value; })`.
Expression *statement_expression_check(Checker *checker, const SyntaxExpression *syntax) {
    Body *body = checker->context.body;
    if (!body || checker->context.in_parameters)
        return report_error(checker, syntax->token->location, "statements can only be inside a function");
    Expression *node = node_new(checker, EXPRESSION_STATEMENTS, BASIC(VOID), syntax->token->location);
    Statement **end = body->end;
    body->end = &node->statements;
    uint32_t mark = scope_open(checker);
    protected_scope_open(checker, syntax->token);
    syntax_each (statement, syntax->block->body) {
        if (!statement->next && statement->kind == SYNTAX_EXPRESSION && statement->expression) {
            node->result = value_check(checker, statement->expression);
            node->type = node->result->type;
        } else {
            statement_check(checker, statement);
        }
    }
    scope_close(checker, mark);
    body->end = end;
    return node;
}
