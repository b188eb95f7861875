// Dominator trees, by the Semi-NCA method (Georgiadis, 2005). The function must be as ir_tidy leaves it.
#pragma once

#include "ir/ir.h"

typedef struct Dominators {
    // The immediate dominator, by block id; NULL for the entry. The immediate post-dominator is NULL if the
    // paths from a block never meet again within the function.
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
