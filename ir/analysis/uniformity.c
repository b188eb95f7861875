#include "ir/analysis/uniformity.h"
#include "ir/analysis/users.h"

typedef struct Finder {
    Arena *arena;
    const IrFunction *function;
    Uniformity result;
    Dominators dominators, post_dominators;
    Divergence **starting; // by block id
    uint32_t *visited, visit;
    IrBlocks region;
    Users users;
    IrValues pending;
    bool changed;
} Finder;

Axes varying_axes(const Uniformity *uniformity, const IrValue *value) {
    const UniformityQuery *query = &uniformity->query;
    if (value->op != IR_LAUNCH) return uniformity->values[value->id];
    Axes axis = (Axes)(1 << value->as.launch.axis);
    switch (value->as.launch.kind) {
    case IR_THREAD_IDX:
    case IR_GLOBAL_IDX: return query->axes & axis;
    case IR_BLOCK_IDX: return query->block_axes & axis;
    default: return 0;
    }
}

static bool is_always_uniform(const IrValue *value) {
    return (value->op == IR_BUILTIN && ir_effects(value) & IR_BARRIER) || value->op == IR_EXPECT_EXTENT ||
           value->op == IR_JUMP || value->flags & IR_ASSUMED_UNIFORM;
}

// Threads that load from one address get one value, or the kernel has a race. Private memory, and any effect
// that happens once for each thread, differ along every axis.
static bool is_always_divergent(const IrValue *value) {
    return value->op == IR_CALL || value->op == IR_ATOMIC || value->op == IR_COPY ||
           ir_effects(value) & (IR_UNIQUE | IR_EXTERNAL | IR_CONVERGENT);
}

static Axes instruction_axes(const Uniformity *uniformity, const IrValue *value) {
    if (is_always_uniform(value)) return 0;
    if (is_always_divergent(value)) return uniformity->query.axes;
    Axes axes = 0;
    ir_each_operand (operand, value) axes |= varying_axes(uniformity, *operand);
    return axes;
}

// Adds axes to a value, and to everything that depends on it.
static void axes_add(Finder *finder, IrValue *value, Axes more) {
    Axes *axes = finder->result.values;
    if (!(more & ~axes[value->id])) return;
    finder->changed = true;
    axes[value->id] |= more;
    for (; value; value = finder->pending.count ? vec_pop(&finder->pending) : NULL) {
        IrValues users = users_of(&finder->users, value);
        vec_each (user, &users) {
            if (!(more & ~axes[(*user)->id]) || is_always_uniform(*user) || is_always_divergent(*user))
                continue;
            axes[(*user)->id] |= more;
            vec_push(finder->arena, &finder->pending, *user);
        }
    }
}

static bool is_in_region(const Finder *finder, const IrBlock *block) {
    return finder->visited[block->id] == finder->visit;
}

// Collects the blocks between `entry` and `exit`.
static void region_collect(Finder *finder, IrBlock *entry, const IrBlock *exit) {
    finder->visit++;
    finder->region.count = 0;
    IrBlock *block = entry;
    for (uint32_t next = 0; block; block = next < finder->region.count ? finder->region.items[next++] : NULL)
        ir_each_successor (successor, block)
            if (successor != exit && !is_in_region(finder, successor)) {
                finder->visited[successor->id] = finder->visit;
                vec_push(finder->arena, &finder->region, successor);
            }
}

// A block outside the region, other than `entry`, that leads into it; or NULL.
static IrBlock *side_entry_find(const Finder *finder, const IrBlock *entry) {
    vec_each (block, &finder->region)
        vec_each (predecessor, &(*block)->predecessors)
            if (*predecessor != entry && !is_in_region(finder, *predecessor)) return *predecessor;
    return NULL;
}

static bool post_dominates(const Finder *finder, const IrBlock *a, const IrBlock *b) {
    while (b && b != a) b = finder->post_dominators.parent[b->id];
    return b == a;
}

// The divergent region of a branch. If it must be self-contained, it is widened until only its entry leads
// into it. That stops at the latest with the whole function.
static Divergence region_find(Finder *finder, IrBlock *branch) {
    IrBlock **after = finder->post_dominators.parent;
    Divergence region = {.entry = branch, .exit = after[branch->id]};
    for (;;) {
        region_collect(finder, region.entry, region.exit);
        if (!finder->result.query.self_contained) return region;
        const IrBlock *side = side_entry_find(finder, region.entry);
        bool is_reentered = is_in_region(finder, region.entry);
        if (!side && !is_reentered) return region;
        if (!is_reentered && dominates(&finder->dominators, region.entry, side))
            region.exit = after[region.exit->id]; // a loop comes back from beyond the exit
        else
            region.entry = finder->dominators.parent[region.entry->id];
        while (region.exit &&
               (region.exit == region.entry || !post_dominates(finder, region.exit, region.entry)))
            region.exit = after[region.exit->id];
    }
}

// Lanes run a divergent region one by one, so there a branch that is flagged IR_ASSUMED_UNIFORM varies as its
// condition does.
static Axes axes_in_region(const Uniformity *uniformity, const IrValue *value) {
    return uniformity->values[value->id] |
           (value->flags & IR_ASSUMED_UNIFORM ? varying_axes(uniformity, value->operands[0]) : 0);
}

// Propagates the divergence of one branch to all that its region defines, and to the phis where it ends.
static void divergence_propagate(Finder *finder, IrBlock *branch) {
    Uniformity *uniformity = &finder->result;
    Divergence found = region_find(finder, branch), **known = &finder->starting[found.entry->id];
    if (!*known) *known = arena_new(finder->arena, Divergence);
    found.axes = (*known)->axes | uniformity->values[branch->last->id];
    if (uniformity->query.self_contained) {
        found.axes |= axes_in_region(uniformity, found.entry->last);
        vec_each (block, &finder->region)
            ir_each (value, *block) found.axes |= axes_in_region(uniformity, value);
        if (found.exit)
            ir_each_phi (phi, found.exit) found.axes |= uniformity->values[phi->id];
    }
    **known = found;
    vec_each (block, &finder->region) {
        uniformity->within[(*block)->id] = *known;
        ir_each (value, *block) axes_add(finder, value, found.axes);
    }
    if (found.exit)
        ir_each_phi (phi, found.exit) axes_add(finder, phi, found.axes);
}

static void uniformity_iterate(Finder *finder) {
    Uniformity *uniformity = &finder->result;
    ir_each_block (block, finder->function) uniformity->within[block->id] = NULL;
    ir_each_block (block, finder->function) {
        ir_each (value, block) axes_add(finder, value, instruction_axes(uniformity, value));
        if (block->last->op == IR_BRANCH && uniformity->values[block->last->id] &&
            !uniformity->within[block->id])
            divergence_propagate(finder, block);
    }
}

Uniformity uniformity_find(Arena *arena, const IrFunction *function, UniformityQuery query) {
    uint32_t count = function->blocks.count;
    Finder finder = {
        .arena = arena,
        .function = function,
        .result = {query, arena_array(arena, Axes, function->value_count),
                   arena_array(arena, Divergence *, count)},
        .dominators = dominators_find(arena, function),
        .post_dominators = post_dominators_find(arena, function),
        .starting = arena_array(arena, Divergence *, count),
        .visited = arena_array(arena, uint32_t, count),
        .users = users_find(arena, function),
    };
    do {
        finder.changed = false;
        uniformity_iterate(&finder);
    } while (finder.changed);
    return finder.result;
}
