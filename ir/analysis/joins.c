#include "ir/analysis/joins.h"

enum { LIVENESS_FUEL = 256 }; // blocks that are searched for a path with no store

// A mark holds for the current variable if it equals Joins.serial, so none need be cleared between variables.
typedef struct Marks {
    uint32_t is_stored_in, is_live_in, has_phi;
} Marks;

struct Joins {
    Arena *arena;
    const Dominators *dominators;
    IrBlocks *frontiers; // by block id
    Marks *marks;
    uint32_t serial;
    IrBlocks pending;
};

Joins *joins_new(Arena *arena, const IrFunction *function, const Dominators *dominators) {
    Joins joins = {arena, dominators, arena_array(arena, IrBlocks, function->blocks.count),
                   .marks = arena_array(arena, Marks, function->blocks.count)};
    IrBlock **parent = dominators->parent;
    ir_each_block (block, function)
        vec_each (predecessor, &block->predecessors)
            for (IrBlock *runner = *predecessor; runner != parent[block->id]; runner = parent[runner->id]) {
                IrBlocks *frontier = &joins.frontiers[runner->id];
                if (frontier->count && vec_last(frontier) == block) break;
                vec_push(arena, frontier, block);
            }
    return arena_copy(arena, &joins, sizeof joins);
}

static void live_mark(Joins *joins, IrBlock *block) {
    if (joins->marks[block->id].is_live_in == joins->serial) return;
    joins->marks[block->id].is_live_in = joins->serial;
    vec_push(joins->arena, &joins->pending, block);
}

// Whether a load may see a value from before `home`, which dominates all the accesses.
static bool may_enter(Joins *joins, const IrValues *accesses, const IrBlock *home) {
    if (accesses->items[0]->block == home) return accesses->items[0]->op == IR_LOAD;
    joins->pending.count = 0;
    vec_each (access, accesses) {
        Marks *marks = &joins->marks[(*access)->block->id];
        if ((*access)->op != IR_LOAD)
            marks->is_stored_in = joins->serial;
        else if (marks->is_stored_in != joins->serial)
            live_mark(joins, (*access)->block);
    }
    for (int64_t fuel = LIVENESS_FUEL; joins->pending.count;) {
        const IrBlock *block = vec_pop(&joins->pending);
        if (block == home || (fuel -= block->predecessors.count) < 0) return true;
        vec_each (predecessor, &block->predecessors)
            if (joins->marks[(*predecessor)->id].is_stored_in != joins->serial)
                live_mark(joins, *predecessor);
    }
    return false;
}

// A block that strictly dominates all those where the variable is live on entry, or NULL.
static const IrBlock *home_find(Joins *joins, const IrValues *accesses) {
    const IrBlock *home = accesses->items[0]->block;
    vec_each (access, accesses)
        while (!dominates(joins->dominators, home, (*access)->block))
            home = joins->dominators->parent[home->id];
    return may_enter(joins, accesses, home) ? NULL : home;
}

IrBlocks joins_find(Joins *joins, const IrValues *accesses) {
    joins->serial++;
    const IrBlock *home = home_find(joins, accesses);
    IrBlocks found = {0};
    joins->pending.count = 0;
    vec_each (access, accesses)
        if ((*access)->op != IR_LOAD) vec_push(joins->arena, &joins->pending, (*access)->block);
    while (joins->pending.count) {
        const IrBlock *block = vec_pop(&joins->pending);
        if (block == home) continue;
        vec_each (join, &joins->frontiers[block->id]) {
            if (joins->marks[(*join)->id].has_phi == joins->serial) continue;
            if (home && (*join == home || !dominates(joins->dominators, home, *join))) continue;
            joins->marks[(*join)->id].has_phi = joins->serial;
            vec_push(joins->arena, &found, *join);
            vec_push(joins->arena, &joins->pending, *join);
        }
    }
    return found;
}
