// Evaluates a manifest's expressions. This is inline because every launch does it.
#pragma once

#include "image/manifest.h"

#include <string.h>

static inline int expression_operand_count(const ImageExpression *expression) {
    switch (expression->kind) {
    case IMAGE_SELECT: return 3;
    case IMAGE_SATURATING: return 2;
    case IMAGE_OPERATION: return integer_op_is(expression->op, OP_RESIZE) ? 1 : 2;
    default: return 0;
    }
}

// The integer in one of a launch's packed slots.
static inline int64_t slot_read(const ImageSlot *slot, const char *packed) {
    uint64_t value = 0;
    if (slot->size >= sizeof value) {
        memcpy(&value, packed + slot->offset, sizeof value);
        return (int64_t)value;
    }
    memcpy(&value, packed + slot->offset, slot->size);
    return integer_wrap(value, 8 * slot->size);
}

// What expressions read from a launch.
typedef struct ExpressionInputs {
    const ImageSlot *slots;
    const char *packed;
    int64_t block[3], grid[3];
} ExpressionInputs;

// `values` must hold the values of the list's earlier expressions.
static inline int64_t expression_evaluate(const ImageExpressions *list, const ImageExpression *expression,
                                          const ExpressionInputs *inputs, const int64_t *values) {
    const uint32_t *operands = expression->operands;
    switch (expression->kind) {
    case IMAGE_LITERAL: return expression->value;
    case IMAGE_SLOT:
        return integer_wrap((uint64_t)slot_read(&inputs->slots[expression->value], inputs->packed),
                            expression->bits);
    case IMAGE_FIELD: {
        ImageSlot field = {.offset = (uint32_t)expression->value, .size = (expression->bits + 7) / 8};
        return integer_wrap((uint64_t)slot_read(&field, inputs->packed), expression->bits);
    }
    case IMAGE_BLOCK_DIM: return inputs->block[expression->value];
    case IMAGE_GRID_DIM: return inputs->grid[expression->value];
    case IMAGE_SELECT: return values[operands[values[operands[0]] ? 1 : 2]];
    case IMAGE_SATURATING: return integer_saturate(expression->op, values[operands[0]], values[operands[1]]);
    case IMAGE_OPERATION: break;
    }
    return integer_evaluate(expression->op, list->items[operands[0]].bits, expression->bits,
                            values[operands[0]], values[operands[1]]);
}

// Evaluates every expression of the list into `values`.
static inline void expressions_evaluate(const ImageExpressions *list, const ExpressionInputs *inputs,
                                        int64_t *values) {
    for (uint32_t i = 0; i < list->count; i++)
        values[i] = expression_evaluate(list, &list->items[i], inputs, values);
}
