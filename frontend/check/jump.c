// Labels, cases, and the statements that jump to them.
#include "frontend/check/checker.h"

#include <stdlib.h>

void label_place(Checker *checker, Label *label, Location location) {
    label->definition = location;
    label->protection = checker->context.body->protection;
    checker->context.body->is_reachable |= label->is_reached;
    statement_add(checker, STATEMENT_LABEL, location, NULL)->label = label;
}

static void jump_add(Checker *checker, Label *label, Location location) {
    Body *body = checker->context.body;
    statement_add(checker, STATEMENT_GOTO, location, NULL)->label = label;
    if (label->first_use) vec_push(checker->arena, &body->jumps, (Jump){location, body->protection, label});
    label->is_reached |= body->is_reachable;
    body->is_reachable = false;
}

static Label *label_find(Checker *checker, const Token *name) {
    Body *body = checker->context.body;
    MapEntry *entry = map_enter_pointer(checker->arena, &body->labels, name->name);
    if (!entry->value) {
        entry->value = checker_new(checker, Label, name, .is_reached = true);
        vec_push(checker->arena, &body->named_labels, entry->value);
    }
    return entry->value;
}

static void label_check(Checker *checker, const Token *name) {
    Label *label = label_find(checker, name);
    if (label->definition) {
        report_error(checker, name->location, "there is already a label '%s'", name->name->text);
        report_previous(checker, label->definition);
    }
    label_place(checker, label, name->location);
}

void protected_scope_open(Checker *checker, const Token *name) {
    Body *body = checker->context.body;
    body->protection = checker_new(checker, ProtectedScope, name, checker->context.depth,
                                   ++body->protection_count, UINT32_MAX, body->protection);
}

static void protected_scope_check(Checker *checker, Jump jump) {
    const ProtectedScope *target = jump.label->protection;
    if (!target || (jump.protection && jump.protection->first >= target->first &&
                    jump.protection->first <= target->last))
        return;
    if (!target->name->name) {
        report_error(checker, jump.location, "this jumps into an expression");
        return;
    }
    report_error(checker, jump.location,
                 "this jump passes the declaration of '%s', which must run before it is used",
                 target->name->name->text);
    report_previous(checker, target->name->location);
}

void labels_finish(Checker *checker) {
    const Body *body = checker->context.body;
    vec_each (jump, &body->jumps) protected_scope_check(checker, *jump);
    vec_each (label, &body->named_labels) {
        const Token *name = (*label)->first_use;
        if ((*label)->definition || report_is_suppressed(checker, name->name) ||
            checker->diagnostics->is_closed)
            continue;
        Suggestion suggestion = {.wanted = name->name->text};
        vec_each (other, &body->named_labels)
            if ((*other)->definition) suggestion_offer(&suggestion, (*other)->first_use->name->text);
        report_error(checker, name->location, "there is no label '%s'%s", name->name->text,
                     report_suggestion(checker, &suggestion));
    }
}

static bool bound_check(Checker *checker, const Switch *dispatch, const SyntaxExpression *syntax,
                        uint64_t *bound) {
    const Expression *value = constant_check(checker, syntax, "a case");
    if (!value || type_is_error(dispatch->type)) return false;
    *bound = (uint64_t)constant_convert(checker, value, dispatch->type)->integer + dispatch->bias;
    return true;
}

static void case_check(Checker *checker, const SyntaxStatement *syntax) {
    Switch *dispatch = checker->context.body->dispatch;
    Location location = syntax->token->location;
    Case entry = {.label = checker_new(checker, Label, .is_reached = true)};
    label_place(checker, entry.label, location);
    if (dispatch) protected_scope_check(checker, (Jump){location, dispatch->protection, entry.label});
    if (!dispatch) {
        report_error(checker, location, "'%s' is not inside a switch", token_text(syntax->token));
    } else if (!syntax->expression) {
        if (dispatch->otherwise) report_error(checker, location, "this switch already has a default");
        dispatch->otherwise = entry.label;
    } else if (bound_check(checker, dispatch, syntax->expression, &entry.first)) {
        entry.last = entry.first;
        if (syntax->last) bound_check(checker, dispatch, syntax->last, &entry.last);
        if (entry.first <= entry.last) vec_push(checker->arena, &dispatch->cases, entry);
    }
}

static int case_compare(const void *a, const void *b) {
    const Case *x = a, *y = b;
    if (x->first != y->first) return x->first < y->first ? -1 : 1;
    return (x->label->definition > y->label->definition) - (x->label->definition < y->label->definition);
}

void switch_finish(Checker *checker, Switch *dispatch) {
    Case *cases = dispatch->cases.items;
    if (!cases) return;
    qsort(cases, dispatch->cases.count, sizeof *cases, case_compare);
    for (uint32_t i = 1; i < dispatch->cases.count; i++) {
        if (cases[i].first > cases[i - 1].last) continue;
        const Expression *value =
            constant_integer(checker, dispatch->type, (int64_t)(cases[i].first - dispatch->bias), 0);
        report_error(checker, cases[i].label->definition, "this switch already has a case for %s",
                     constant_spell(checker, value));
        report_previous(checker, cases[i - 1].label->definition);
    }
}

void jump_check(Checker *checker, const SyntaxStatement *syntax) {
    Body *body = checker->context.body;
    Location location = syntax->token->location;
    body->entry_count += syntax->kind == SYNTAX_LABEL || syntax->kind == SYNTAX_CASE;
    Label *target = syntax->kind == SYNTAX_BREAK ? body->break_label : body->continue_label;
    if (syntax->kind == SYNTAX_LABEL)
        label_check(checker, syntax->token);
    else if (syntax->kind == SYNTAX_CASE)
        case_check(checker, syntax);
    else if (syntax->kind == SYNTAX_GOTO)
        jump_add(checker, label_find(checker, syntax->token), location);
    else if (target)
        jump_add(checker, target, location);
    else
        report_error(checker, location,
                     syntax->kind == SYNTAX_BREAK ? "'break' is not inside a loop or a switch"
                                                  : "'continue' is not inside a loop");
}
