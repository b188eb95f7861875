// Rewrites each address as its base, plus one step for the terms of each loop depth, plus a constant.
// Accesses that are a constant apart then share one register, and the constant goes into the instruction.
//
// The steps add up to the address's linear form, which is exact, and a step is computed in 32 bits only if
// its sum fits. The address after a step may lie outside the object, so it is marked as not in bounds.
#include "ir/analysis/accesses.h"
#include "ir/passes/pass.h"

#include <stdlib.h>

static uint32_t depth_of(const Ranges *ranges, const IrValue *atom) {
    const Loop *loop = loop_around(&ranges->loops, atom->block);
    return loop ? loop->depth : 0;
}

// Takes from `rest` its terms of the least depth.
static Linear outermost_take(const Ranges *ranges, Linear *rest) {
    uint32_t least = UINT32_MAX;
    linear_each (term, rest) least = (uint32_t)wide_min(least, depth_of(ranges, term->atom));
    Linear taken = {0}, left = {0};
    linear_each (term, rest) {
        Linear *to = depth_of(ranges, term->atom) == least ? &taken : &left;
        to->terms[to->count++] = *term;
    }
    *rest = left;
    return taken;
}

static IrValue *step_emit(const Ranges *ranges, IrBuilder *builder, IrValue *pointer, Linear step,
                          const Fact *context) {
    uint64_t scale = 0;
    linear_each (term, &step) scale = greatest_common_divisor(scale, (uint64_t)llabs(term->factor));
    for (uint32_t i = 0; i < step.count && scale; i++) step.terms[i].factor /= (int64_t)scale;
    IrType type = interval_fits(form_interval(ranges, &step, context), IR_I32) ? IR_I32 : IR_I64;
    return ir_element(builder, pointer, ir_resize(builder, linear_emit(builder, &step, type), IR_I64, true),
                      (int64_t)scale);
}

bool pass_reassociate_addresses(Pass *pass) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    bool changed = false;
    ir_each_instruction (access, pass->function) {
        if ((!is_plain_access(access) && access->op != IR_ATOMIC) || access->operands[0]->op != IR_ELEMENT)
            continue;
        Address address = address_of(&ranges, access->operands[0]);
        IrBuilder builder = ir_builder_before(pass->function, access);
        IrValue *pointer = address.base;
        for (Linear rest = address.offset; rest.count;)
            pointer = step_emit(&ranges, &builder, pointer, outermost_take(&ranges, &rest),
                                range_of(&ranges, access)->context);
        access->operands[0] = ir_offset(&builder, pointer, address.offset.constant);
        bool is_direct =
            pointer == address.base || (pointer->operands[0] == address.base && !address.offset.constant);
        for (IrValue *step = access->operands[0]; !is_direct && step != address.base;
             step = step->operands[0])
            step->flags = IR_NOT_INBOUNDS;
        changed = true;
    }
    return changed;
}
