// Evaluates the manifest's expressions for a launch, and checks its tensors' extents against them.
#include "runtime/launch/shape.h"

#include <inttypes.h>
#include <string.h>

void launch_evaluate(Launch *launch) {
    const uint32_t *block = launch->dispatch.block, *grid = launch->dispatch.grid;
    ExpressionInputs inputs = {launch->image->slots.items,
                               launch->slots,
                               {block[0], block[1], block[2]},
                               {grid[0], grid[1], grid[2]}};
    expressions_evaluate(&launch->image->expressions, &inputs, launch->values);
}

// Operands come before their uses, so one pass backwards finds all that an expression reads.
InputSet expression_inputs(const ImageKernel *image, uint32_t index) {
    InputSet inputs = {0};
    bool reached[FUNCTION_MAX_EXPRESSIONS] = {0};
    reached[index] = true;
    for (uint32_t i = index + 1; i-- > 0;) {
        const ImageExpression *expression = &image->expressions.items[i];
        if (!reached[i]) continue;
        if (expression->kind == IMAGE_SLOT) inputs.slots[expression->value] = true;
        inputs.geometry |= expression->kind == IMAGE_BLOCK_DIM || expression->kind == IMAGE_GRID_DIM;
        for (int operand = 0; operand < expression_operand_count(expression); operand++)
            reached[expression->operands[operand]] = true;
    }
    return inputs;
}

const char *slot_name(const ImageKernel *image, const ImageSlot *slot) {
    const ImageParameter *parameter = &image->parameters.items[slot->parameter];
    return slot->kind == IMAGE_SLOT_EXTENT ? parameter->extents[slot->dimension].text : parameter->name;
}

// "b has 512 rows, but K is 256 from a", or "row has 9 elements, but N + 1 is 11, as N is 10 from y".
__attribute__((cold, noinline)) static kcc_status
extent_refuse(const Launch *launch, const ImageParameter *parameter, uint32_t dimension, int64_t actual) {
    const ImageKernel *image = launch->image;
    const ImageExtent *extent = &parameter->extents[dimension];
    const char *unit = parameter->rank == 1 ? "element" : dimension ? "column" : "row";
    if (parameter->rank > 2)
        error_set("%s has the extent %" PRId64 " in dimension %u", parameter->name, actual, dimension);
    else
        error_set("%s has %" PRId64 " %s%s", parameter->name, actual, unit, actual == 1 ? "" : "s");
    int64_t expected = launch->values[extent->expression];
    if (strspn(extent->text, "0123456789") == strlen(extent->text))
        return fail(KCC_ERROR_ARGUMENT, "%s, but must have %" PRId64, kcc_last_error(), expected);
    error_set("%s, but %s is %" PRId64, kcc_last_error(), extent->text, expected);
    InputSet inputs = expression_inputs(image, extent->expression);
    const char *joint = ", as";
    for (uint32_t i = 0; i < image->slots.count; i++) {
        const ImageSlot *slot = &image->slots.items[i];
        if (!inputs.slots[i]) continue;
        if (strcmp(slot_name(image, slot), extent->text) != 0)
            error_set("%s%s %s is %" PRId64, kcc_last_error(), joint, slot_name(image, slot),
                      launch_slot(launch, i));
        if (slot->kind == IMAGE_SLOT_EXTENT)
            error_set("%s from %s", kcc_last_error(), image->parameters.items[slot->parameter].name);
        joint = " and";
    }
    return KCC_ERROR_ARGUMENT;
}

kcc_status launch_check_shapes(const Launch *launch) {
    const kcc_argument *argument = launch->arguments;
    vec_each (parameter, &launch->image->parameters) {
        for (uint32_t i = 0; i < parameter->rank; i++) {
            const ImageExtent *extent = &parameter->extents[i];
            int64_t actual = argument->as.tensor->shape.extents[i];
            if (extent->kind == IMAGE_EXTENT_CHECKED && actual != launch->values[extent->expression])
                return extent_refuse(launch, parameter, i, actual);
        }
        argument++;
    }
    return KCC_OK;
}
