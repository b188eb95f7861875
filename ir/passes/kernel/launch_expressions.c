#include "ir/passes/kernel/launch_expressions.h"

uint32_t expression_add(Exporter *exporter, ImageExpression expression) {
    vec_push(exporter->pass->function->module->arena, &exporter->kernel->expressions, expression);
    return exporter->kernel->expressions.count - 1;
}

static bool launch_describe(Exporter *exporter, const IrValue *value, ImageExpression *expression) {
    IrLaunchKind kind = value->as.launch.kind;
    expression->kind = kind == IR_BLOCK_DIM ? IMAGE_BLOCK_DIM : IMAGE_GRID_DIM;
    expression->value = value->as.launch.axis;
    if (kind != IR_GLOBAL_DIM) return kind == IR_BLOCK_DIM || kind == IR_GRID_DIM;
    uint32_t grid = expression_add(exporter, *expression);
    expression->kind = IMAGE_BLOCK_DIM;
    *expression = (ImageExpression){.kind = IMAGE_OPERATION,
                                    .op = INTEGER_MUL,
                                    .bits = 64,
                                    .operands = {grid, expression_add(exporter, *expression)}};
    return true;
}

static bool value_describe(Exporter *exporter, const IrValue *value, int depth, ImageExpression *expression) {
    switch (value->op) {
    case IR_CONSTANT: expression->value = value->as.bits; return true;
    case IR_PARAMETER:
        expression->kind = IMAGE_SLOT;
        expression->value = value->as.parameter.index;
        return true;
    case IR_LAUNCH: return launch_describe(exporter, value, expression);
    case IR_SELECT: expression->kind = IMAGE_SELECT; break;
    default:
        if (!ir_is(value, OP_INTEGER)) return false;
        expression->kind = IMAGE_OPERATION;
        expression->op = (IntegerOp)value->op;
    }
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!value_export(exporter, value->operands[i], depth - 1, &expression->operands[i])) return false;
    return true;
}

bool value_export(Exporter *exporter, IrValue *value, int depth, uint32_t *index) {
    const uint32_t *known = map_find(&exporter->indices, &value->id, sizeof value->id);
    ImageExpression expression = {.kind = IMAGE_LITERAL, .bits = ir_type_bits(value->type)};
    if (!known &&
        (!depth || !ir_type_is_integer(value->type) || !value_describe(exporter, value, depth, &expression)))
        return false;
    *index = known ? *known : expression_add(exporter, expression);
    Arena *scratch = exporter->pass->scratch;
    if (!known)
        map_enter(scratch, &exporter->indices, &value->id, sizeof value->id)->value =
            arena_copy(scratch, index, sizeof *index);
    return true;
}

bool operand_export(Exporter *exporter, IrValue *user, uint32_t *index) {
    if (exporter->kernel && value_export(exporter, user->operands[0], EXPORT_DEPTH, index)) return true;
    pass_report(exporter->pass, IR_FINDING_NOT_LAUNCH_VALUE, user->position, (IrPosition){0});
    return false;
}
