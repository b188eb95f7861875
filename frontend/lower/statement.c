// Control flow. After a jump, code goes on in a block that nothing reaches, which the passes remove.
#include "frontend/lower/lowerer.h"

// A switch tests up to this many cases in turn, and more by binary search.
enum { MAX_CASE_CHAIN = 8 };

static IrBlock *block_new(Lowerer *lowerer) { return ir_block_new(lowerer->builder.function); }

static IrBlock *label_block(Lowerer *lowerer, Label *label) {
    return label->block ? label->block : (label->block = block_new(lowerer));
}

void block_enter(Lowerer *lowerer, IrBlock *block) {
    ir_jump(&lowerer->builder, block);
    lowerer->builder.block = block;
}

// Where a branch of `?:`, `&&` or `||` starts: a constant needs no block of its own.
static IrBlock *branch_block(Lowerer *lowerer, const Expression *branch, IrBlock *if_true,
                             IrBlock *if_false) {
    return !expression_is_constant(branch) ? block_new(lowerer) : branch->integer ? if_true : if_false;
}

void condition_lower(Lowerer *lowerer, const Expression *condition, IrBlock *if_true, IrBlock *if_false) {
    if (expression_is_constant(condition)) {
        ir_jump(&lowerer->builder, condition->integer ? if_true : if_false);
    } else if (condition->kind == EXPRESSION_BINARY && condition->op == IR_XOR) {
        // Only `!` makes an xor of bools.
        condition_lower(lowerer, condition->left, if_false, if_true);
    } else if (condition->kind == EXPRESSION_CONDITIONAL) {
        const Expression *branches[] = {condition->left, condition->right};
        IrBlock *blocks[2];
        for (int i = 0; i < 2; i++) blocks[i] = branch_block(lowerer, branches[i], if_true, if_false);
        condition_lower(lowerer, condition->condition, blocks[0], blocks[1]);
        for (int i = 0; i < 2; i++) {
            if (expression_is_constant(branches[i])) continue;
            lowerer->builder.block = blocks[i];
            condition_lower(lowerer, branches[i], if_true, if_false);
        }
    } else {
        IrValue *value = value_lower(lowerer, condition);
        position_set(lowerer, condition->location);
        ir_branch(&lowerer->builder, value, if_true, if_false);
    }
}

static void if_lower(Lowerer *lowerer, const Statement *statement) {
    IrBlock *then = block_new(lowerer), *otherwise = statement->otherwise ? block_new(lowerer) : NULL,
            *end = block_new(lowerer);
    condition_lower(lowerer, statement->expression, then, otherwise ? otherwise : end);
    lowerer->builder.block = then;
    statements_lower(lowerer, statement->body);
    if (otherwise) {
        ir_jump(&lowerer->builder, end);
        lowerer->builder.block = otherwise;
        statements_lower(lowerer, statement->otherwise);
    }
    block_enter(lowerer, end);
}

static void loop_lower(Lowerer *lowerer, const Statement *loop) {
    IrBlock *header = block_new(lowerer), *end = block_new(lowerer);
    header->unroll = loop->loop.unroll;
    block_enter(lowerer, header);
    if (!loop->loop.tests_last && !(expression_is_constant(loop->expression) && loop->expression->integer)) {
        IrBlock *body = block_new(lowerer);
        condition_lower(lowerer, loop->expression, body, end);
        lowerer->builder.block = body;
    }
    statements_lower(lowerer, loop->body);
    if (loop->loop.continue_label->block) block_enter(lowerer, loop->loop.continue_label->block);
    position_set(lowerer, loop->location);
    if (loop->loop.step) value_lower(lowerer, loop->loop.step);
    if (loop->loop.tests_last)
        condition_lower(lowerer, loop->expression, header, end);
    else
        ir_jump(&lowerer->builder, header);
    lowerer->builder.block = end;
}

static IrValue *case_test(Lowerer *lowerer, const Switch *dispatch, const Case *entry, IrValue *value) {
    IrValue *first = emit_constant(lowerer, value->type, (int64_t)(entry->first - dispatch->bias));
    if (entry->first == entry->last) return ir_binary(&lowerer->builder, IR_EQ, value, first);
    return ir_binary(&lowerer->builder, IR_ULE, ir_binary(&lowerer->builder, IR_SUB, value, first),
                     emit_constant(lowerer, value->type, (int64_t)(entry->last - entry->first)));
}

static void cases_lower(Lowerer *lowerer, const Switch *dispatch, const Case *cases, uint32_t count,
                        IrValue *value) {
    IrBuilder *builder = &lowerer->builder;
    for (; count > MAX_CASE_CHAIN; cases += count / 2, count -= count / 2) {
        IrBlock *lower = block_new(lowerer), *upper = block_new(lowerer);
        IrValue *middle =
            emit_constant(lowerer, value->type, (int64_t)(cases[count / 2].first - dispatch->bias));
        ir_branch(builder, ir_binary(builder, dispatch->bias ? IR_SLT : IR_ULT, value, middle), lower, upper);
        builder->block = lower;
        cases_lower(lowerer, dispatch, cases, count / 2, value);
        builder->block = upper;
    }
    for (uint32_t i = 0; i < count; i++) {
        IrBlock *next = block_new(lowerer);
        ir_branch(builder, case_test(lowerer, dispatch, &cases[i], value),
                  label_block(lowerer, cases[i].label), next);
        builder->block = next;
    }
    ir_jump(builder, label_block(lowerer, dispatch->otherwise));
}

static void switch_lower(Lowerer *lowerer, const Statement *statement) {
    const Switch *dispatch = statement->dispatch;
    cases_lower(lowerer, dispatch, dispatch->cases.items, dispatch->cases.count,
                value_lower(lowerer, statement->expression));
    lowerer->builder.block = block_new(lowerer);
    statements_lower(lowerer, statement->body);
}

static void return_lower(Lowerer *lowerer, const Expression *expression) {
    IrValue *value = NULL;
    if (lowerer->result)
        place_fill(lowerer, (Place){lowerer->result, .alignment = type_alignment(expression->type)},
                   expression);
    else if (expression)
        value = value_lower(lowerer, expression);
    ir_return(&lowerer->builder, lowerer->builder.function->result == IR_VOID ? NULL : value);
}

static void statement_lower(Lowerer *lowerer, const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_EXPRESSION: value_lower(lowerer, statement->expression); return;
    case STATEMENT_IF: if_lower(lowerer, statement); return;
    case STATEMENT_LOOP: loop_lower(lowerer, statement); return;
    case STATEMENT_SWITCH: switch_lower(lowerer, statement); return;
    case STATEMENT_ASSEMBLY: assembly_lower(lowerer, statement->assembly); return;
    case STATEMENT_LABEL: // only a named one can have a jump still to come
        if (statement->label->block || statement->label->first_use)
            block_enter(lowerer, label_block(lowerer, statement->label));
        return;
    case STATEMENT_GOTO: ir_jump(&lowerer->builder, label_block(lowerer, statement->label)); break;
    case STATEMENT_RETURN: return_lower(lowerer, statement->expression); break;
    }
    lowerer->builder.block = block_new(lowerer);
}

void statements_lower(Lowerer *lowerer, const Statement *first) {
    for (const Statement *statement = first; statement; statement = statement->next) {
        position_set(lowerer, statement->location);
        statement_lower(lowerer, statement);
    }
}
