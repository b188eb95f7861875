// The value of a manifest's expression. It is inline because every launch takes it.
#pragma once

#include "image/manifest.h"

// `values` has those of the kernel's earlier expressions. `input` is what a slot, a block's or a grid's
// dimension reads from the launch.
static inline int64_t expression_evaluate(const ImageKernel *kernel, const ImageExpression *expression,
                                          const int64_t *values, int64_t input) {
    const uint32_t *operands = expression->operands;
    switch (expression->kind) {
    case IMAGE_LITERAL: return expression->value;
    case IMAGE_SLOT: return integer_wrap((uint64_t)input, expression->bits);
    case IMAGE_BLOCK_DIM:
    case IMAGE_GRID_DIM: return input;
    case IMAGE_SELECT: return values[operands[values[operands[0]] ? 1 : 2]];
    case IMAGE_OPERATION: break;
    }
    return integer_evaluate(expression->op, kernel->expressions.items[operands[0]].bits, expression->bits,
                            values[operands[0]], values[operands[1]]);
}
