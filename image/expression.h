// The value of a manifest's expression. It is inline because every launch takes it.
#pragma once

#include "image/manifest.h"

static inline int expression_operand_count(const ImageExpression *expression) {
    switch (expression->kind) {
    case IMAGE_SELECT: return 3;
    case IMAGE_SATURATING: return 2;
    case IMAGE_OPERATION: return integer_op_is(expression->op, OP_RESIZE) ? 1 : 2;
    default: return 0;
    }
}

// `values` has those of the list's earlier expressions. `input` is what a slot, a field, a block's or a
// grid's dimension reads from the launch.
static inline int64_t expression_evaluate(const ImageExpressions *list, const ImageExpression *expression,
                                          const int64_t *values, int64_t input) {
    const uint32_t *operands = expression->operands;
    switch (expression->kind) {
    case IMAGE_LITERAL: return expression->value;
    case IMAGE_FIELD:
    case IMAGE_SLOT: return integer_wrap((uint64_t)input, expression->bits);
    case IMAGE_BLOCK_DIM:
    case IMAGE_GRID_DIM: return input;
    case IMAGE_SELECT: return values[operands[values[operands[0]] ? 1 : 2]];
    case IMAGE_SATURATING: return integer_saturate(expression->op, values[operands[0]], values[operands[1]]);
    case IMAGE_OPERATION: break;
    }
    return integer_evaluate(expression->op, list->items[operands[0]].bits, expression->bits,
                            values[operands[0]], values[operands[1]]);
}
