#include "ir/variant/legality.h"

#include "ir/analysis/origins.h"
#include "ir/analysis/ranges.h"
#include "ir/clone.h"
#include "ir/variant/coarsen.h"

static const Wide thread_limit = (Wide)1 << 48;

static bool needs_blocks(const IrFunction *kernel) {
    ir_each_instruction (value, kernel) {
        if (ir_is_shared(value) || ir_effects(value) & IR_BARRIER) return true;
        if (value->op == IR_ATOMIC && value->as.atomic.scope == IR_SCOPE_BLOCK) return true;
        ir_each_operand (operand, value)
            if (ir_is_shared(*operand)) return true;
    }
    return false;
}

static const char *instruction_obstacle(const IrValue *value) {
    unsigned effects = ir_effects(value);
    if (value->op == IR_CALL) return "it calls a function that was not inlined";
    if (value->op == IR_ASM) return "it has inline PTX";
    if (value->flags & IR_VOLATILE) return "it has volatile accesses";
    if (value->op == IR_BUILTIN && value->as.builtin == BUILTIN_SYNC_THREADS) return NULL;
    if (effects & IR_BARRIER) return "it has a counting barrier or a grid barrier";
    if (effects & IR_CONVERGENT) return "it has warp operations";
    if (effects & IR_WAITS) return "its threads may wait for each other";
    return effects & IR_EXTERNAL ? "it prints or reads a clock" : NULL;
}

static const char *body_obstacle(Arena *scratch, IrFunction *kernel) {
    const char *obstacle;
    ir_each_instruction (value, kernel)
        if ((obstacle = instruction_obstacle(value))) return obstacle;
    if (loops_find(scratch, kernel).is_irreducible) return "it jumps into a loop";
    Origins origins = origins_find(scratch, kernel);
    vec_each (parameter, &kernel->parameters)
        if ((*parameter)->as.parameter.size && origins_any_overlap(&origins, &origins.written, *parameter))
            return "it may write to a struct parameter";
    return NULL;
}

// Barriers must be uniform along z too, though no tile extends that way: a thread that skipped one would run
// on into the next logical block, where blocks run in turn.
static const char *barrier_obstacle(Arena *scratch, IrFunction *kernel) {
    Axes axes = 0;
    for (int axis = 0; axis < 3; axis++) axes |= (Axes)((kernel->block_size[axis] > 1) << axis);
    return coarsen_obstacle(scratch, clone_function(scratch, kernel), axes, 0);
}

Legality legality_find(Arena *scratch, IrFunction *kernel) {
    Box launch = box_of_launch(kernel);
    Legality legality = {.needs_blocks = needs_blocks(kernel)};
    legality.obstacle =
        box_volume(&launch) > thread_limit ? "the launch is too large" : body_obstacle(scratch, kernel);
    if (!legality.obstacle && legality.needs_blocks) legality.obstacle = barrier_obstacle(scratch, kernel);
    return legality;
}
