// Folds into a kernel the facts of the launches that a variant is for: the block and the grid, known integer
// arguments, extents and strides, and each pointer's alignment and region, and what divides the other
// integers. The runtime gives a variant only launches that meet its facts.
#include "ir/passes/symbolic/domain.h"

#include <assert.h>
#include <string.h>

bool pass_specialize(Pass *pass) {
    IrFunction *kernel = pass->function;
    const ImageFacts *facts = pass->facts;
    assert(facts->slot_count == kernel->parameters.count);
    // The kernel cannot tell its block along a hidden axis (ir/variant/assumptions.c), so it takes the
    // example's.
    memcpy(kernel->block_size, pass->domain ? pass->domain->tiling.block : facts->block, sizeof facts->block);
    memcpy(kernel->grid_size, facts->grid, sizeof facts->grid);
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        IrValue *parameter = kernel->parameters.items[i];
        const ImageSlotFact *fact = &facts->slots[i];
        if (fact->known && ir_type_is_integer(parameter->type))
            parameter->replacement = ir_constant(kernel, parameter->type, fact->value);
        if (parameter->as.parameter.size || fact->known) continue;
        parameter->as.parameter.region = fact->region;
        if (fact->alignment > parameter->as.parameter.alignment)
            parameter->as.parameter.alignment = fact->alignment;
    }
    ir_tidy(kernel);
    return true;
}
