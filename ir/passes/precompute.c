// Evaluates library calls whose arguments are all constants, such as logf(2). The result may differ from a
// device's in its last bit, so this runs once, before any variant is made, and they all share it.
#include "ir/passes/fold.h"
#include "ir/passes/pass.h"

#include <math.h>

#define BOTH(id, function) [BUILTIN_##id] = function, [BUILTIN_##id##F] = function

static double (*const unary[BUILTIN_COUNT])(double) = {
    BOTH(SQRT, sqrt), BOTH(FABS, fabs), BOTH(FLOOR, floor), BOTH(CEIL, ceil),   BOTH(EXP, exp),
    BOTH(EXP2, exp2), BOTH(LOG, log),   BOTH(LOG2, log2),   BOTH(LOG10, log10), BOTH(CBRT, cbrt),
    BOTH(SIN, sin),   BOTH(COS, cos),   BOTH(TAN, tan),     BOTH(ASIN, asin),   BOTH(ACOS, acos),
    BOTH(ATAN, atan), BOTH(TANH, tanh)};
static double (*const binary[BUILTIN_COUNT])(double, double) = {BOTH(POW, pow), BOTH(ATAN2, atan2),
                                                                BOTH(HYPOT, hypot)};

bool pass_precompute(Pass *pass) {
    bool changed = false;
    ir_each_instruction (call, pass->function) {
        if (call->op != IR_BUILTIN || (!unary[call->as.builtin] && !binary[call->as.builtin])) continue;
        ir_resolve_operands(call);
        const IrValue *a = call->operands[0], *b = call->operands[call->operand_count - 1];
        if (!ir_is_constant(a) || !ir_is_constant(b)) continue;
        double result = call->operand_count == 1
                            ? unary[call->as.builtin](constant_number(a))
                            : binary[call->as.builtin](constant_number(a), constant_number(b));
        ir_replace(call, ir_float(pass->function, call->type, result));
        changed = true;
    }
    if (changed) ir_tidy(pass->function);
    return changed;
}
