// Tidies control flow: joins blocks that follow each other, and turns short pure branches into selects
// (if-conversion). That leaves long blocks for merging, and fewer places where the threads of a tile can
// diverge.
//
// Pure code cannot trap, so it may run on either side once it loses the flags that the branch proved of it.
// The only access that moves is a store to the same address at the end of both arms, which happened either
// way.
#include "ir/passes/pass.h"

enum { ARM_LIMIT = 8, SELECT_LIMIT = 8 };

static bool block_absorb_successors(IrBlock *block) {
    bool changed = false;
    while (block->last && block->last->op == IR_JUMP && block->successors[0]->predecessors.count == 1) {
        IrBlock *next = block->successors[0];
        ir_each_phi (phi, next) ir_replace(phi, phi->operands[0]);
        ir_remove(block->last);
        ir_block_move_tail(next->first, block);
        changed = true;
    }
    return changed;
}

static bool is_cheap(const IrValue *value) {
    if (value->op == IR_BUILTIN)
        return ir_builtin_is(value->as.builtin, BUILTINS_FIELD | BUILTINS_ROUNDING | BUILTINS_MIN_MAX);
    return ir_is_pure(value) && !ir_is(value, OP_DIVISION) && value->op != IR_FDIV && value->op != IR_SHARED;
}

// Whether `arm` is short and safe to run unconditionally, not counting its last `spared` instructions.
static bool is_short_arm(const IrBlock *arm, int spared) {
    if (arm->predecessors.count != 1 || arm->last->op != IR_JUMP) return false;
    const IrValue *end = spared ? arm->last->previous : arm->last;
    int size = 0;
    for (const IrValue *value = arm->first; value != end; value = value->next)
        if (++size > ARM_LIMIT || !is_cheap(value)) return false;
    return true;
}

static bool are_equal(const IrValue *a, const IrValue *b, int depth) {
    if (a == b) return true;
    if (!depth || !a->block || !b->block || a->op != b->op || a->type != b->type ||
        a->operand_count != b->operand_count ||
        (!ir_is(a, OP_INTEGER) && (a->op != IR_ELEMENT || a->as.scale != b->as.scale)))
        return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (!are_equal(ir_resolve(a->operands[i]), ir_resolve(b->operands[i]), depth - 1)) return false;
    return true;
}

// Whether both arms end by storing to one place, as in `if (x > 0) y[i] = x; else y[i] = 0;`.
static bool arms_store_alike(IrBlock *const arms[2]) {
    const IrValue *a = arms[0]->last->previous, *b = arms[1]->last->previous;
    return a && b && a->op == IR_STORE && b->op == IR_STORE && !a->flags && !b->flags &&
           a->operands[1]->type == b->operands[1]->type &&
           are_equal(ir_resolve(a->operands[0]), ir_resolve(b->operands[0]), ARM_LIMIT / 2);
}

static bool phis_are_few(IrBlock *join) {
    int count = 0;
    ir_each_phi (phi, join)
        if (++count > SELECT_LIMIT) return false;
    return true;
}

// `sources` are where the true and the false side enter `join`; one of them may be `block` itself.
static void branch_flatten(IrFunction *function, IrBlock *block, IrBlock *const sources[2], IrBlock *join) {
    IrValue *test = block->last->operands[0], *stores[2] = {0};
    for (int side = 0; side < 2; side++)
        for (IrValue *value; sources[side] != block && (value = sources[side]->first)->next;) {
            if (value->op == IR_STORE)
                ir_remove(stores[side] = value);
            else
                ir_speculate(value, block);
        }
    IrBuilder builder = ir_builder_before(function, block->last);
    if (stores[0] && stores[1]) {
        stores[0]->operands[1] = ir_select(&builder, test, stores[0]->operands[1], stores[1]->operands[1]);
        if (stores[1]->as.memory.alignment < stores[0]->as.memory.alignment) stores[0]->as = stores[1]->as;
        ir_insert(block, block->last, stores[0]);
    }
    bool keeps_true = sources[1] != block;
    ir_each_phi (phi, join)
        *ir_incoming(phi, sources[!keeps_true]) =
            ir_select(&builder, test, *ir_incoming(phi, sources[0]), *ir_incoming(phi, sources[1]));
    IrBlock *dropped = sources[keeps_true];
    ir_branch_decide(block, keeps_true);
    if (dropped == block) return;
    ir_edge_drop(dropped, join);
    dropped->successors[0] = NULL;
}

static bool branch_convert(IrFunction *function, IrBlock *block) {
    if (!block->successors[1] || block->last->flags & IR_UNIFORM) return false;
    IrBlock *sources[2] = {block->successors[0], block->successors[1]}, *join;
    if (sources[0]->successors[0] == sources[1] && is_short_arm(sources[0], 0)) {
        join = sources[1];
        sources[1] = block;
    } else if (sources[1]->successors[0] == sources[0] && is_short_arm(sources[1], 0)) {
        join = sources[0];
        sources[0] = block;
    } else {
        int spared = arms_store_alike(sources);
        join = sources[0]->successors[0];
        if (join != sources[1]->successors[0] || !is_short_arm(sources[0], spared) ||
            !is_short_arm(sources[1], spared))
            return false;
    }
    if (join == block || !phis_are_few(join)) return false;
    branch_flatten(function, block, sources, join);
    return true;
}

bool pass_simplify_cfg(Pass *pass) {
    IrFunction *function = pass->function;
    bool changed = false;
    ir_each_block (block, function) changed |= block_absorb_successors(block);
    ir_each_block (block, function) changed |= branch_convert(function, block);
    if (changed) ir_tidy(function);
    return changed;
}
