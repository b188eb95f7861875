// C++'s constexpr functions in their first form: one return statement, over integers. A call of one with
// constants is a constant, and so can size an array.
#include "frontend/check/checker.h"

// Past this many nodes, the call is left for run time.
enum { MAX_STEPS = 1000 };

typedef struct Frame {
    const Signature *signature;
    Expression *const *arguments;
    uint32_t *steps;
} Frame;

static Expression *node_evaluate(Checker *checker, const Frame *frame, Expression *node);

static Expression *call_evaluate(Checker *checker, const Frame *caller, const Function *callee,
                                 const Expressions *arguments) {
    const Statement *body = callee->body;
    if (!body || body->kind != STATEMENT_RETURN || !body->expression ||
        arguments->count != callee->type->signature->parameters.count)
        return NULL;
    Expression **values = arena_array(checker->arena, Expression *, arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++)
        if (!(values[i] = node_evaluate(checker, caller, arguments->items[i]))) return NULL;
    return node_evaluate(checker, &(Frame){callee->type->signature, values, caller->steps}, body->expression);
}

static Expression *parameter_read(const Frame *frame, const Expression *place) {
    for (uint32_t i = 0;
         frame->signature && place->kind == EXPRESSION_VARIABLE && i < frame->signature->parameters.count;
         i++)
        if (frame->signature->parameters.items[i].symbol == place->symbol) return frame->arguments[i];
    return NULL;
}

static Expression *node_evaluate(Checker *checker, const Frame *frame, Expression *node) {
    if (!type_is_integer(node->type) || ++*frame->steps > MAX_STEPS) return NULL;
    Expression *first, *second;
    switch (node->kind) {
    case EXPRESSION_CONSTANT: return node;
    case EXPRESSION_LOAD: return parameter_read(frame, node->left);
    case EXPRESSION_CALL: return call_evaluate(checker, frame, node->callee, &node->arguments);
    case EXPRESSION_CONVERT:
        first = node_evaluate(checker, frame, node->left);
        return first ? constant_convert(checker, first, node->type) : NULL;
    case EXPRESSION_CONDITIONAL:
        first = node_evaluate(checker, frame, node->condition);
        return first ? node_evaluate(checker, frame, first->integer ? node->left : node->right) : NULL;
    case EXPRESSION_BINARY:
        first = node_evaluate(checker, frame, node->left);
        second = first ? node_evaluate(checker, frame, node->right) : NULL;
        return second ? constant_binary(checker, node->op, node->type, first, second) : NULL;
    default: return NULL;
    }
}

Expression *constexpr_evaluate(Checker *checker, const Function *callee, const CallSite *site) {
    const Expression *value =
        call_evaluate(checker, &(Frame){.steps = &(uint32_t){0}}, callee, &site->arguments);
    return value ? constant_integer(checker, value->type, value->integer, site->location) : NULL;
}
