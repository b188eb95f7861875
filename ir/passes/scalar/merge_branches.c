// Joins the two branches of `if (a && b)`, or of `a || b`, where `b` is cheap. Short guarded loads then
// become predicated instructions that overlap, where nested branches would make each wait for the last.
//
// `b` must be integer arithmetic, which is safe to run whatever `a` gives, and the block that both tests lead
// to must get the same phi values from either. The pass runs late, since `b` loses the flags that `a` proved
// of it.
#include "ir/passes/pass.h"

enum { TEST_LIMIT = 8 };

static bool is_bare_test(const IrBlock *block) {
    if (block->predecessors.count != 1 || !block->successors[1] || block->last->flags) return false;
    int size = 0;
    for (const IrValue *value = block->first; value->next; value = value->next)
        if (++size > TEST_LIMIT || !ir_is(value, OP_INTEGER) || ir_is(value, OP_DIVISION)) return false;
    return true;
}

static bool phis_match(IrBlock *join, const IrBlock *a, const IrBlock *b) {
    ir_each_phi (phi, join)
        if (*ir_incoming(phi, a) != *ir_incoming(phi, b)) return false;
    return true;
}

// `second` is reached on side `side` of `first`, and both lead to `shared` on the other.
static bool branches_merge(IrFunction *function, const Loops *loops, IrBlock *first, int side) {
    IrBlock *second = first->successors[side], *shared = first->successors[!side];
    if (!is_bare_test(second) || second->successors[!side] != shared || !phis_match(shared, first, second) ||
        loop_around(loops, shared) != loop_around(loops, first))
        return false;
    while (second->first->next) ir_speculate(second->first, first);
    IrBuilder builder = ir_builder_before(function, first->last);
    second->last->operands[0] =
        ir_binary(&builder, side ? IR_OR : IR_AND, first->last->operands[0], second->last->operands[0]);
    ir_branch_decide(first, !side);
    return true;
}

bool pass_merge_branches(Pass *pass) {
    Loops loops = loops_find(pass->scratch, pass->function);
    bool changed = false;
    ir_each_block (block, pass->function)
        for (int side = 0; side < 2 && block->successors[1] && !block->last->flags; side++)
            changed |= branches_merge(pass->function, &loops, block, side);
    if (changed) ir_tidy(pass->function);
    return changed;
}
