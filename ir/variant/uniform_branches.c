#include "ir/variant/uniform_branches.h"

#include "ir/edit.h"

static bool only_returns(const IrBlock *block) {
    while (block->first->op == IR_JUMP && block->successors[0]->id > block->id) block = block->successors[0];
    return block->first->op == IR_RETURN;
}

// Whether enough work follows a guard to repay a scalar fallback. A store or two is not enough.
static bool guards_enough_work(const IrFunction *body, const IrBlock *next) {
    enum { LITTLE = 4 };
    int size = 0;
    for (uint32_t i = next->id; i < body->blocks.count && size <= LITTLE; i++)
        ir_each (value, body->blocks.items[i])
            size += (ir_effects(value) & IR_READS ? LITTLE : 0) + ir_is(value, OP_FLOAT_ARITHMETIC);
    return size > LITTLE;
}

// If neither successor returns at once, lanes that diverge still share the code after the join. So only a
// successor with a loop, or with as many loads as an unrolled loop has, repays the fallback.
static bool successor_is_long(const IrFunction *body, const Dominators *dominators, const IrBlock *start) {
    enum { MANY_LOADS = 16 };
    int loads = 0;
    ir_each_block (block, body) {
        if (start->predecessors.count != 1 || !dominates(dominators, start, block)) continue;
        ir_each (value, block) loads += value->op == IR_LOAD;
        ir_each_successor (successor, block)
            if (successor->id <= block->id) return true;
    }
    return loads >= MANY_LOADS;
}

// The successor that has the work, or NULL.
static IrBlock *working_successor(const IrFunction *body, const Dominators *dominators,
                                  const IrBlock *block) {
    IrBlock *const *successors = block->successors;
    if (!successors[1] || only_returns(successors[1])) return successors[0];
    if (only_returns(successors[0])) return successors[1];
    return successor_is_long(body, dominators, successors[0])   ? successors[0]
           : successor_is_long(body, dominators, successors[1]) ? successors[1]
                                                                : NULL;
}

bool branches_assume_uniform(Arena *scratch, IrFunction *body, UniformityQuery query) {
    query.self_contained = false;
    Uniformity uniformity = uniformity_find(scratch, body, query);
    Dominators dominators = dominators_find(scratch, body);
    bool found = false;
    for (IrBlock *block = body->blocks.items[0], *next; ir_block_can_run_again(block); block = next) {
        next = working_successor(body, &dominators, block);
        if (!next || next->predecessors.count != 1) break;
        if (!block->successors[1] || !varying_axes(&uniformity, block->last)) continue;
        if (!guards_enough_work(body, next) && !successor_is_long(body, &dominators, next)) continue;
        block->last->flags |= IR_ASSUMED_UNIFORM;
        found = true;
    }
    return found;
}
