// Marks the relaxed atomics on device memory whose old value nobody reads. A GPU can send those without
// waiting.
#include "ir/analysis/origins.h"
#include "ir/passes/pass.h"

static bool is_device_memory(const IrValue *origin) {
    if (origin && origin->op == IR_PARAMETER) return !origin->as.parameter.size;
    return origin && origin->op == IR_GLOBAL && origin->as.global->space == IR_SPACE_GLOBAL;
}

bool pass_reductions(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_ORDERS)) return false;
    Origins origins = origins_find(pass->scratch, function);
    bool changed = false, *is_used = arena_array(pass->scratch, bool, function->value_count);
    ir_each_instruction (value, function)
        ir_each_operand (operand, value) is_used[(*operand)->id] = true;
    ir_each_instruction (value, function) {
        if (value->op != IR_ATOMIC || is_used[value->id] || value->as.atomic.op < IR_ATOMIC_ADD ||
            value->as.atomic.order != IR_RELAXED ||
            !is_device_memory(origin_of(&origins, value->operands[0])))
            continue;
        value->flags |= IR_REDUCTION;
        changed = true;
    }
    return changed;
}
