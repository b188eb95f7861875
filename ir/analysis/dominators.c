#include "ir/analysis/dominators.h"

// Nodes are numbered in the order of a depth-first search. Node 0 is a root that leads to the entry, or in
// the reversed graph to every return. A block that the search does not reach counts as the root.
typedef struct Node {
    IrBlock *block;
    uint32_t parent;          // in the search tree at first, and finally in the dominator tree
    uint32_t semi;            // the semidominator
    uint32_t ancestor, least; // a shortcut up the search tree, and the least `semi` on the way there
    uint32_t edges_followed;
} Node;

typedef struct Search {
    bool is_reversed;
    Node *nodes;
    uint32_t count;
    uint32_t *number; // by block id
    uint32_t *path;
} Search;

static IrBlocks neighbours_of(IrBlock *block, bool are_predecessors) {
    if (are_predecessors) return block->predecessors;
    IrBlocks successors = {.items = block->successors};
    ir_each_successor (successor, block) successors.count++;
    return successors;
}

static uint32_t node_add(Search *search, IrBlock *block, uint32_t parent) {
    search->nodes[search->count] = (Node){block, parent, .semi = parent, .ancestor = parent};
    return search->number[block->id] = search->count++;
}

static void search_from(Search *search, IrBlock *start) {
    for (uint32_t at = node_add(search, start, 0); at;) {
        Node *node = &search->nodes[at];
        IrBlocks next = neighbours_of(node->block, search->is_reversed);
        IrBlock *block = node->edges_followed < next.count ? next.items[node->edges_followed++] : NULL;
        if (!block)
            at = node->parent;
        else if (!search->number[block->id])
            at = node_add(search, block, at);
    }
}

// The least semidominator among `start` and those of its ancestors that come after `current`.
static uint32_t path_compress(const Search *search, uint32_t start, uint32_t current) {
    Node *nodes = search->nodes;
    uint32_t length = 0;
    for (uint32_t at = start; nodes[at].ancestor > current; at = nodes[at].ancestor)
        search->path[length++] = at;
    while (length) {
        Node *node = &nodes[search->path[--length]];
        const Node *above = &nodes[node->ancestor];
        if (above->least < node->least) node->least = above->least;
        node->ancestor = above->ancestor;
    }
    return nodes[start].least;
}

static void semidominators_find(const Search *search) {
    for (uint32_t i = search->count; --i;) {
        Node *node = &search->nodes[i];
        IrBlocks sources = neighbours_of(node->block, !search->is_reversed);
        vec_each (source, &sources) {
            uint32_t semi = search->number[(*source)->id];
            if (semi > i) semi = path_compress(search, semi, i);
            if (semi < node->semi) node->semi = semi;
        }
        node->least = node->semi;
    }
}

static IrBlock **parents_find(Arena *arena, const IrFunction *function, bool is_reversed) {
    uint32_t count = function->blocks.count;
    Search search = {is_reversed, arena_array(arena, Node, count + 1), 1, arena_array(arena, uint32_t, count),
                     arena_array(arena, uint32_t, count)};
    ir_each_block (block, function)
        if (is_reversed ? !block->successors[0] : !block->id) search_from(&search, block);
    semidominators_find(&search);
    IrBlock **parents = arena_array(arena, IrBlock *, count);
    for (Node *node = search.nodes + 1; node < search.nodes + search.count; node++) {
        while (node->parent > node->semi) node->parent = search.nodes[node->parent].parent;
        parents[node->block->id] = search.nodes[node->parent].block;
    }
    return parents;
}

// Parents come before their children in reverse postorder, so two sweeps number the tree.
Dominators dominators_find(Arena *arena, const IrFunction *function) {
    uint32_t count = function->blocks.count, *taken = arena_array(arena, uint32_t, count);
    Dominators tree = {parents_find(arena, function, false), arena_array(arena, IrBlock *, count),
                       arena_array(arena, uint32_t, count), arena_array(arena, uint32_t, count)};
    for (uint32_t i = count; i-- > 0;) {
        tree.size[i]++;
        if (i) tree.size[tree.parent[i]->id] += tree.size[i];
    }
    for (uint32_t i = 1; i < count; i++) {
        uint32_t parent = tree.parent[i]->id;
        tree.first[i] = tree.first[parent] + 1 + taken[parent];
        taken[parent] += tree.size[i];
    }
    ir_each_block (block, function) tree.preorder[tree.first[block->id]] = block;
    return tree;
}

Dominators post_dominators_find(Arena *arena, const IrFunction *function) {
    return (Dominators){.parent = parents_find(arena, function, true)};
}
