// Dominator trees, by the Semi-NCA method (Georgiadis, 2005). The function must be tidy.
#pragma once

#include "ir/ir.h"

typedef struct Dominators {
    // By block id. The entry has no parent. In the post-dominator tree, neither has a block after which paths
    // meet only by leaving the function, or never.
    IrBlock **parent;
    IrBlock **preorder;
    uint32_t *first, *size; // a block's subtree is a run in preorder
} Dominators;

Dominators dominators_find(Arena *arena, const IrFunction *function);
// Only `parent` is set.
Dominators post_dominators_find(Arena *arena, const IrFunction *function);

static inline bool dominates(const Dominators *tree, const IrBlock *a, const IrBlock *b) {
    return tree->first[b->id] - tree->first[a->id] < tree->size[a->id];
}
