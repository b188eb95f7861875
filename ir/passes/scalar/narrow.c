// Does in 32 bits the long arithmetic whose values are known to fit. A GPU has no 64-bit adder, and its
// 64-bit division is a subroutine.
#include "ir/passes/pass.h"

static bool operands_fit(const Ranges *ranges, IrValue *value, Wide low) {
    ir_each_operand (operand, value) {
        Interval interval = interval_at(ranges, *operand, range_of(ranges, value)->context);
        if ((*operand)->type != IR_I64 || interval.low < low || interval.high > INT32_MAX) return false;
    }
    return true;
}

static bool can_narrow(const Ranges *ranges, IrValue *value) {
    if (ir_is(value, OP_COMPARISON) || value->op == IR_STOF) return operands_fit(ranges, value, INT32_MIN);
    if (value->type != IR_I64 || !interval_fits(range_of(ranges, value)->interval, IR_I32)) return false;
    if (ir_is(value, OP_DIVISION) && ir_is(value, OP_UNSIGNED))
        return operands_fit(ranges, value, 0) && value->flags & IR_DEFINED;
    if (ir_is(value, OP_DIVISION | OP_MIN_MAX)) return operands_fit(ranges, value, INT32_MIN);
    if (ir_is(value, OP_SHIFT))
        return operands_fit(ranges, value, 0) && range_of(ranges, value->operands[1])->interval.high < 32;
    return ir_is(value, OP_WRAPPING | OP_BITWISE) || value->op == IR_SELECT || value->op == IR_PHI;
}

static void instruction_narrow(IrFunction *function, IrValue *value, unsigned flags) {
    IrBuilder builder = ir_builder_before(function, value);
    IrValue *narrow = ir_emit_copy(&builder, value);
    narrow->flags = flags;
    for (uint32_t i = 0; i < narrow->operand_count; i++) {
        builder = ir_builder_before(function,
                                    value->op == IR_PHI ? value->block->predecessors.items[i]->last : narrow);
        if (narrow->operands[i]->type == IR_I64)
            narrow->operands[i] = ir_resize(&builder, narrow->operands[i], IR_I32, true);
    }
    if (value->type == IR_I64) {
        narrow->type = IR_I32;
        builder = ir_builder_before(function, value->op == IR_PHI ? ir_first_non_phi(value->block) : value);
        narrow = ir_resize(&builder, narrow, IR_I64, true);
    }
    ir_replace(value, narrow);
}

// Truncates and extends again each 64-bit parameter or launch value that an address or a check uses directly,
// if it fits an int. That tells LLVM its range.
static bool operands_expose(const Ranges *ranges, IrValue *value) {
    bool changed = false;
    IrBuilder builder = ir_builder_before(ranges->function, value);
    ir_each_operand (operand, value) {
        IrValue *wide = *operand;
        if ((wide->op != IR_PARAMETER && wide->op != IR_LAUNCH) || wide->type != IR_I64 ||
            !interval_fits(range_of(ranges, wide)->interval, IR_I32))
            continue;
        *operand = ir_resize(&builder, ir_resize(&builder, wide, IR_I32, true), IR_I64, true);
        changed = true;
    }
    return changed;
}

bool pass_narrow(Pass *pass) {
    Ranges ranges = ranges_find(pass->scratch, pass->function, pass->box);
    IrValues chosen = {0};
    bool changed = false;
    ir_each_instruction (value, pass->function) {
        if (can_narrow(&ranges, value)) vec_push(pass->scratch, &chosen, value);
        if (value->op == IR_ELEMENT || value->op == IR_CHECK) changed |= operands_expose(&ranges, value);
    }
    vec_each (value, &chosen)
        instruction_narrow(pass->function, *value,
                           (*value)->flags & IR_SMALL && operands_fit(&ranges, *value, INT32_MIN) ? IR_SMALL
                                                                                                  : 0);
    ir_tidy(pass->function);
    return changed || chosen.count;
}
