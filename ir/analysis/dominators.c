#include "ir/analysis/dominators.h"

// Nodes are numbered in reverse postorder from the root, 0.
enum { UNSET = -1 };

static int32_t common_ancestor(const int32_t *parent, int32_t a, int32_t b) {
    if (a == UNSET) return b;
    while (a != b) {
        while (a > b) a = parent[a];
        while (b > a) b = parent[b];
    }
    return a;
}

static int32_t *parents_new(Arena *arena, uint32_t count) {
    int32_t *parent = arena_array(arena, int32_t, count);
    for (uint32_t i = 1; i < count; i++) parent[i] = UNSET;
    return parent;
}

// Parents come before their children in reverse postorder, so two sweeps number the tree.
static void tree_number(Arena *arena, Dominators *tree, const int32_t *parent, uint32_t count) {
    tree->first = arena_array(arena, uint32_t, count);
    tree->size = arena_array(arena, uint32_t, count);
    uint32_t *taken = arena_array(arena, uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        tree->size[i]++;
        if (i) tree->size[parent[i]] += tree->size[i];
    }
    for (uint32_t i = 1; i < count; i++) {
        tree->first[i] = tree->first[parent[i]] + 1 + taken[parent[i]];
        taken[parent[i]] += tree->size[i];
    }
}

Dominators dominators_find(Arena *arena, const IrFunction *function) {
    uint32_t count = function->blocks.count;
    int32_t *parent = parents_new(arena, count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < count; i++) {
            int32_t common = UNSET;
            vec_each (predecessor, &function->blocks.items[i]->predecessors) {
                int32_t id = (int32_t)(*predecessor)->id;
                if (parent[id] != UNSET && (common == UNSET || parent[id] != common))
                    common = common_ancestor(parent, common, id);
            }
            changed |= parent[i] != common;
            parent[i] = common;
        }
    }
    Dominators tree = {.parent = arena_array(arena, IrBlock *, count)};
    for (uint32_t i = 1; i < count; i++) tree.parent[i] = function->blocks.items[parent[i]];
    tree_number(arena, &tree, parent, count);
    tree.preorder = arena_array(arena, IrBlock *, count);
    ir_each_block (block, function) tree.preorder[tree.first[block->id]] = block;
    return tree;
}

// Numbers the blocks from 1, so that each has a successor with a smaller number, or returns. A block that
// cannot reach a return keeps 0.
static IrBlock **blocks_order_backward(Arena *arena, const IrFunction *function, int32_t *number) {
    IrBlock **order = arena_array(arena, IrBlock *, function->blocks.count + 2);
    int32_t count = 1;
    ir_each_block (block, function)
        if (!block->successors[0]) order[number[block->id] = count++] = block;
    for (int32_t i = 1; i < count; i++)
        vec_each (predecessor, &order[i]->predecessors)
            if (!number[(*predecessor)->id]) order[number[(*predecessor)->id] = count++] = *predecessor;
    return order;
}

Dominators post_dominators_find(Arena *arena, const IrFunction *function) {
    uint32_t count = function->blocks.count;
    int32_t *number = arena_array(arena, int32_t, count), *parent = parents_new(arena, count + 1);
    IrBlock **order = blocks_order_backward(arena, function, number);
    for (bool changed = true; changed;) {
        changed = false;
        for (int32_t i = 1; order[i]; i++) {
            int32_t common = order[i]->successors[0] ? UNSET : 0;
            ir_each_successor (successor, order[i])
                if (parent[number[successor->id]] != UNSET)
                    common = common_ancestor(parent, common, number[successor->id]);
            changed |= parent[i] != common;
            parent[i] = common;
        }
    }
    Dominators tree = {.parent = arena_array(arena, IrBlock *, count)};
    for (int32_t i = 1; order[i]; i++) tree.parent[order[i]->id] = order[parent[i]];
    return tree;
}
