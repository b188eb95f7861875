// Computes in 32 bits the offset of an element of a tensor with several dimensions.
//
// It needs a kernel for small launches (image/manifest.h). The offset of an element of a small tensor fits an
// int, and so does each partial sum of it, so nothing wraps for indices in bounds. For any others a check
// faults before the address is used.
#include "ir/passes/pass.h"

#include <assert.h>

static bool indexes_tensor(const ImageKernel *kernel, const IrValue *element) {
    const IrValue *base = element->operands[0];
    if (base->op != IR_PARAMETER || base->as.parameter.index >= kernel->parameters.count ||
        element->operand_count <= 3)
        return false;
    const ImageParameter *parameter = &kernel->parameters.items[base->as.parameter.index];
    return parameter->kind == IMAGE_TENSOR && element->as.scale == parameter->type.size;
}

// A constant last index is kept separate, to become the instruction's immediate offset.
static void element_narrow(IrFunction *function, IrValue *element) {
    IrBuilder builder = ir_builder_before(function, element);
    IrValue *sum = NULL, **operands = element->operands;
    uint32_t end = element->operand_count;
    bool keeps_last = ir_is_constant(operands[end - 2]) && ir_is_integer(operands[end - 1], 1);
    for (uint32_t i = 1; i < end - 2 * keeps_last; i += 2) {
        IrValue *term = ir_binary(&builder, IR_MUL, ir_resize(&builder, operands[i], IR_I32, true),
                                  ir_resize(&builder, operands[i + 1], IR_I32, true));
        sum = sum ? ir_binary(&builder, IR_ADD, sum, term) : term;
        sum->flags = term->flags = IR_NO_SIGNED_WRAP;
    }
    IrValue *narrow =
        ir_element(&builder, operands[0], ir_resize(&builder, sum, IR_I64, true), element->as.scale);
    ir_replace(element,
               keeps_last ? ir_element(&builder, narrow, operands[end - 2], element->as.scale) : narrow);
}

bool pass_small_offsets(Pass *pass) {
    assert(ir_kernel_of(pass->function)->assumes_small);
    bool changed = false;
    ir_each_instruction (value, pass->function) {
        if (value->op != IR_ELEMENT || !indexes_tensor(ir_kernel_of(pass->function), value)) continue;
        element_narrow(pass->function, value);
        changed = true;
    }
    ir_tidy(pass->function);
    return changed;
}
