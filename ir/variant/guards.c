#include "ir/variant/guards.h"

static bool only_returns(const IrBlock *block) {
    while (block->first->op == IR_JUMP && block->successors[0]->id > block->id) block = block->successors[0];
    return block->first->op == IR_RETURN;
}

bool guard_passes_if_true(const IrBlock *block) { return only_returns(block->successors[1]); }

static bool can_run_again(const IrBlock *block) {
    ir_each (value, block)
        if (ir_effects(value) & ~(IR_READS | IR_FAULTS | IR_APPROXIMATE | IR_UNIQUE | IR_TERMINATES))
            return false;
    return true;
}

// A guard is worth its retreat only if it keeps the lanes from doing more than a store or two together.
static bool guards_much(const IrFunction *body, const IrBlock *next) {
    enum { LITTLE = 4 };
    int size = 0;
    for (uint32_t i = next->id; i < body->blocks.count && size <= LITTLE; i++)
        ir_each (value, body->blocks.items[i])
            size +=
                (ir_effects(value) & IR_READS ? LITTLE : 0) + (value->op >= IR_FADD && value->op <= IR_FMA);
    return size > LITTLE;
}

bool guards_mark(Arena *scratch, IrFunction *body, VarianceQuery query) {
    query.self_contained = false;
    Variance variance = variance_find(scratch, body, query);
    bool found = false;
    for (IrBlock *block = body->blocks.items[0], *next; block->successors[0] && can_run_again(block);
         block = next) {
        bool branches = block->successors[1];
        if (branches && only_returns(block->successors[0]) == only_returns(block->successors[1])) break;
        next = block->successors[branches && !guard_passes_if_true(block)];
        if (next->predecessors.count != 1) break;
        if (!branches || !variance_of(&variance, block->last) || !guards_much(body, next)) continue;
        block->last->flags |= IR_AGREED;
        found = true;
    }
    return found;
}
