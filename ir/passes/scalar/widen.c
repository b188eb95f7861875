// Computes in 64 bits the int arithmetic that loops index tensors with. C leaves its overflow undefined, so
// this changes no correct program. But the range analysis assumes that arithmetic wraps, and could not
// otherwise see that `k` in `for (int k = 0; k < N; k++)` is never negative, or that `row * n + k` only
// rises.
#include "ir/passes/pass.h"

enum { CHAIN_DEPTH = 8 };

typedef struct Widener {
    IrFunction *function;
    Loops loops;
    IrValue **wide; // by value id
    uint32_t count;
} Widener;

static bool is_signed_int_arithmetic(const IrValue *value) {
    return value->type == IR_I32 && ir_is(value, OP_WRAPPING) && value->flags & IR_NO_SIGNED_WRAP;
}

static IrValue *known_wide(const Widener *widener, const IrValue *value) {
    return value->id < widener->count ? widener->wide[value->id] : NULL;
}

static IrValue *extended(const Widener *widener, IrBuilder *builder, IrValue *value) {
    IrValue *wide = known_wide(widener, value);
    return wide ? wide : ir_resize(builder, value, IR_I64, true);
}

static void counter_widen(Widener *widener, IrValue *phi) {
    const Loop *loop = loop_around(&widener->loops, phi->block);
    if (phi->op != IR_PHI || !loop || phi->block != loop->header || known_wide(widener, phi)) return;
    IrValue *next = *ir_incoming(phi, loop->latch);
    if (next->op != IR_ADD || !is_signed_int_arithmetic(next) ||
        (next->operands[0] != phi && next->operands[1] != phi))
        return;
    IrValue *wide = widener->wide[phi->id] = ir_phi(widener->function, loop->header, IR_I64);
    IrBuilder builder = ir_builder_before(widener->function, loop->preheader->last);
    *ir_incoming(wide, loop->preheader) = extended(widener, &builder, *ir_incoming(phi, loop->preheader));
    builder = ir_builder_before(widener->function, next);
    IrValue *step = extended(widener, &builder, next->operands[next->operands[0] == phi]);
    *ir_incoming(wide, loop->latch) = widener->wide[next->id] = ir_binary(&builder, IR_ADD, wide, step);
}

// Widens the part of a chain that depends on a loop's phi, and returns whether there is one.
static bool chain_widen(Widener *widener, IrValue *value, int depth) {
    if (known_wide(widener, value)) return true;
    const Loop *loop = loop_around(&widener->loops, value->block);
    if (!loop || value->id >= widener->count) return false;
    if (value->op == IR_PHI) return value->block == loop->header;
    if (!depth || !is_signed_int_arithmetic(value)) return false;
    bool left = chain_widen(widener, value->operands[0], depth - 1),
         right = chain_widen(widener, value->operands[1], depth - 1);
    if (!left && !right) return false;
    IrBuilder builder = ir_builder_before(widener->function, value);
    IrValue *a = extended(widener, &builder, value->operands[0]),
            *b = extended(widener, &builder, value->operands[1]);
    widener->wide[value->id] = ir_binary(&builder, value->op, a, b);
    return true;
}

// Widens each counter that is compared with a long.
static void compared_counters_widen(Widener *widener, const IrValue *comparison) {
    ir_each_operand (operand, comparison) {
        if ((*operand)->op != IR_SEXT || (*operand)->type != IR_I64) continue;
        IrValue *narrow = (*operand)->operands[0];
        if (is_signed_int_arithmetic(narrow) && ir_is_constant(narrow->operands[1]))
            narrow = narrow->operands[0];
        counter_widen(widener, narrow);
    }
}

static bool use_rewrite(Widener *widener, IrValue *value) {
    IrBuilder builder = ir_builder_before(widener->function, value);
    if (value->op == IR_SEXT && value->type == IR_I64 && known_wide(widener, value->operands[0])) {
        ir_replace(value, known_wide(widener, value->operands[0]));
        return true;
    }
    if (!ir_is(value, OP_COMPARISON) || ir_is(value, OP_UNSIGNED) ||
        (!known_wide(widener, value->operands[0]) && !known_wide(widener, value->operands[1])))
        return false;
    ir_each_operand (operand, value) *operand = extended(widener, &builder, *operand);
    return true;
}

bool pass_widen(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_FAULTS)) return false;
    Widener widener = {.function = function, .loops = loops_find(pass->scratch, function)};
    if (!widener.loops.all.count) return false;
    widener.count = function->value_count;
    widener.wide = arena_array(pass->scratch, IrValue *, widener.count);
    ir_each_instruction (value, function)
        if (ir_is(value, OP_COMPARISON)) compared_counters_widen(&widener, value);
    ir_each_instruction (value, function)
        if (value->op == IR_CHECK && value->operands[0]->op == IR_SEXT)
            chain_widen(&widener, value->operands[0]->operands[0], CHAIN_DEPTH);
    bool changed = false;
    ir_each_instruction (value, function) changed |= use_rewrite(&widener, value);
    ir_tidy(function);
    return changed;
}
