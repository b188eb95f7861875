#include "ir/variant/uniform_branches.h"

static bool only_returns(const IrBlock *block) {
    while (block->first->op == IR_JUMP && block->successors[0]->id > block->id) block = block->successors[0];
    return block->first->op == IR_RETURN;
}

static bool can_run_again(const IrBlock *block) {
    ir_each (value, block)
        if (ir_effects(value) & ~(IR_READS | IR_FAULTS | IR_APPROXIMATE | IR_UNIQUE | IR_TERMINATES))
            return false;
    return true;
}

// A guard is worth its fallback only if it keeps the lanes from doing more than a store or two together.
static bool guards_much(const IrFunction *body, const IrBlock *next) {
    enum { LITTLE = 4 };
    int size = 0;
    for (uint32_t i = next->id; i < body->blocks.count && size <= LITTLE; i++)
        ir_each (value, body->blocks.items[i])
            size += (ir_effects(value) & IR_READS ? LITTLE : 0) + ir_is(value, OP_FLOAT_ARITHMETIC);
    return size > LITTLE;
}

// Where both ways lead on, lanes that diverge still share what follows. So only a way with a loop, or with as
// many loads as an unrolled one has, repays the fallback.
static bool way_is_long(const IrFunction *body, const Dominators *dominators, const IrBlock *way) {
    enum { MANY_LOADS = 16 };
    int loads = 0;
    ir_each_block (block, body) {
        if (way->predecessors.count != 1 || !dominates(dominators, way, block)) continue;
        ir_each (value, block) loads += value->op == IR_LOAD;
        ir_each_successor (successor, block)
            if (successor->id <= block->id) return true;
    }
    return loads >= MANY_LOADS;
}

// The successor that has the work, or NULL.
static IrBlock *way_on(const IrFunction *body, const Dominators *dominators, const IrBlock *block) {
    IrBlock *const *ways = block->successors;
    if (!ways[1] || only_returns(ways[1])) return ways[0];
    if (only_returns(ways[0])) return ways[1];
    return way_is_long(body, dominators, ways[0])   ? ways[0]
           : way_is_long(body, dominators, ways[1]) ? ways[1]
                                                    : NULL;
}

bool branches_assume_uniform(Arena *scratch, IrFunction *body, UniformityQuery query) {
    query.self_contained = false;
    Uniformity uniformity = uniformity_find(scratch, body, query);
    Dominators dominators = dominators_find(scratch, body);
    bool found = false;
    for (IrBlock *block = body->blocks.items[0], *next; can_run_again(block); block = next) {
        next = way_on(body, &dominators, block);
        if (!next || next->predecessors.count != 1) break;
        if (!block->successors[1] || !varying_axes(&uniformity, block->last)) continue;
        if (!guards_much(body, next) && !way_is_long(body, &dominators, next)) continue;
        block->last->flags |= IR_ASSUMED_UNIFORM;
        found = true;
    }
    return found;
}
