#include "ir/analysis/loops.h"

#include "ir/edit.h"

#include <assert.h>

// Returns whether it added a block.
static bool header_normalize(Arena *arena, IrFunction *function, const Dominators *tree, IrBlock *header) {
    IrBlocks entries = {0}, latches = {0};
    vec_each (predecessor, &header->predecessors) {
        bool returns = (*predecessor)->id >= header->id && dominates(tree, header, *predecessor);
        vec_push(arena, returns ? &latches : &entries, *predecessor);
    }
    if (!latches.count) return false;
    bool needs_preheader = entries.count > 1 || entries.items[0]->successors[1];
    if (needs_preheader) ir_edges_gather(function, entries.items, entries.count, header);
    if (latches.count > 1) ir_edges_gather(function, latches.items, latches.count, header);
    return needs_preheader || latches.count > 1;
}

static Dominators function_normalize(Arena *arena, IrFunction *function) {
    Dominators tree = dominators_find(arena, function);
    bool changed = false;
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++)
        if (function->blocks.items[i]->predecessors.count > 1)
            changed |= header_normalize(arena, function, &tree, function->blocks.items[i]);
    if (!changed) return tree;
    ir_tidy(function);
    return dominators_find(arena, function);
}

// Walks back from the latch, and steps over the inner loops, which are already known.
static void loop_claim_blocks(Arena *arena, Loops *loops, Loop *loop) {
    IrBlocks pending = {0};
    loops->around[loop->header->id] = loop;
    vec_push(arena, &pending, loop->latch);
    while (pending.count) {
        IrBlock *block = vec_pop(&pending);
        Loop *inner = loops->around[block->id];
        while (inner && inner->parent) inner = inner->parent;
        if (!inner) {
            loops->around[block->id] = loop;
            vec_each (predecessor, &block->predecessors) vec_push(arena, &pending, *predecessor);
        } else if (inner != loop) {
            inner->parent = loop;
            if (inner->height >= loop->height) loop->height = inner->height + 1;
            vec_push(arena, &pending, inner->preheader);
        }
    }
}

static void header_examine(Arena *arena, Loops *loops, IrBlock *header) {
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        IrBlock *latch = header->predecessors.items[i];
        if (latch->id < header->id) continue;
        if (!dominates(&loops->dominators, header, latch)) {
            loops->is_irreducible = true;
            continue;
        }
        Loop *loop = arena_new(arena, Loop);
        *loop = (Loop){
            .header = header, .preheader = header->predecessors.items[!i], .latch = latch, .height = 1};
        loop_claim_blocks(arena, loops, loop);
        vec_push(arena, &loops->all, loop);
    }
}

static void block_account(Arena *arena, const Loops *loops, IrBlock *block) {
    Loop *innermost = loops->around[block->id];
    if (!innermost) return;
    uint32_t size = 0;
    unsigned effects = 0;
    ir_each (value, block) {
        size++;
        effects |= ir_effects(value) & ~IR_TERMINATES;
    }
    for (Loop *loop = innermost; loop; loop = loop->parent) {
        vec_push(arena, &loop->blocks, block);
        loop->size += size;
        loop->effects |= effects;
    }
    ir_each_successor (successor, block)
        for (Loop *loop = innermost; loop && !loop_contains(loops, loop, successor); loop = loop->parent)
            loop->leaves_at_header = block == loop->header;
}

// Inner loops are found first. Stops at a loop whose height exceeds `most`, which is then last in the list.
static Loops loops_outline(Arena *arena, IrFunction *function, uint32_t most) {
    Loops loops = {.dominators = function_normalize(arena, function)};
    loops.block_count = function->blocks.count;
    loops.around = arena_array(arena, Loop *, loops.block_count);
    for (uint32_t i = loops.block_count; i-- > 0;) {
        header_examine(arena, &loops, function->blocks.items[i]);
        if (loops.all.count && vec_last(&loops.all)->height > most) break;
    }
    return loops;
}

const IrBlock *loops_find_too_deep(Arena *arena, IrFunction *function, uint32_t most) {
    Loops loops = loops_outline(arena, function, most);
    return loops.all.count && vec_last(&loops.all)->height > most ? vec_last(&loops.all)->header : NULL;
}

Loops loops_find(Arena *arena, IrFunction *function) {
    Loops loops = loops_outline(arena, function, UINT32_MAX);
    for (uint32_t i = loops.all.count; i-- > 0;) {
        Loop *loop = loops.all.items[i];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    }
    ir_each_block (block, function) block_account(arena, &loops, block);
    return loops;
}

Loop *loop_around(const Loops *loops, const IrBlock *block) {
    return block && block->id < loops->block_count ? loops->around[block->id] : NULL;
}

bool loop_contains(const Loops *loops, const Loop *loop, const IrBlock *block) {
    const Loop *inner = loop_around(loops, block);
    while (inner && inner->depth > loop->depth) inner = inner->parent;
    return inner == loop;
}

static bool is_invariant(const Loops *loops, const Loop *loop, const IrValue *value, int *fuel) {
    if (!loop_contains(loops, loop, value->block)) return true;
    if (!ir_is_pure(value) || --*fuel < 0) return false;
    ir_each_operand (operand, value)
        if (!is_invariant(loops, loop, *operand, fuel)) return false;
    return true;
}

static void invariant_move(const Loops *loops, const Loop *loop, IrValue *value) {
    if (!loop_contains(loops, loop, value->block)) return;
    ir_each_operand (operand, value) invariant_move(loops, loop, *operand);
    ir_speculate(value, loop->preheader);
}

bool loop_hoist(const Loops *loops, const Loop *loop, IrValue *value) {
    int fuel = 64;
    if (!is_invariant(loops, loop, value, &fuel)) return false;
    invariant_move(loops, loop, value);
    return true;
}

IrValue *loop_step_of(IrFunction *function, const Loops *loops, const Loop *loop, IrValue *phi) {
    if (phi->op != IR_PHI || phi->block != loop->header) return NULL;
    IrValue *next = *ir_incoming(phi, loop->latch), **operands = next->operands;
    if (next->op == IR_ELEMENT && next->operand_count == 3 && operands[0] == phi &&
        ir_is_constant(operands[1]) && ir_is_integer(operands[2], 1))
        return ir_constant(function, IR_I64,
                           (int64_t)((uint64_t)operands[1]->as.bits * (uint64_t)next->as.scale));
    if (next->op != IR_ADD || (operands[0] != phi && operands[1] != phi)) return NULL;
    IrValue *step = operands[operands[0] == phi];
    return loop_contains(loops, loop, step->block) ? NULL : step;
}

Counter loop_counter(IrFunction *function, const Loops *loops, const Loop *loop) {
    const IrBlock *header = loop->header;
    if (!header->successors[1]) return (Counter){0};
    const IrValue *test = header->last->operands[0];
    bool stays = loop_stays_if_true(loops, loop);
    if (!ir_is(test, OP_COMPARISON) || stays == loop_contains(loops, loop, header->successors[1]))
        return (Counter){0};
    for (int side = 0; side < 2; side++) {
        IrValue *phi = test->operands[side], *bound = test->operands[!side];
        IrValue *step = loop_step_of(function, loops, loop, phi);
        if (!step || phi->type == IR_PTR || loop_contains(loops, loop, bound->block)) continue;
        IrOp op = stays ? test->op : ir_comparison_inverse(test->op);
        return (Counter){phi, *ir_incoming(phi, loop->preheader), step, bound, op, side == stays};
    }
    return (Counter){0};
}

IrValue *counter_test(IrBuilder *builder, const Counter *counter, IrValue *value) {
    return counter->is_reversed ? ir_binary(builder, counter->op, counter->bound, value)
                                : ir_binary(builder, counter->op, value, counter->bound);
}

IrBlock *loop_exit_new(IrFunction *function, const Loops *loops, const Loop *loop) {
    assert(loop->leaves_at_header);
    return ir_edges_gather(function, &loop->header, 1,
                           loop->header->successors[loop_stays_if_true(loops, loop)]);
}
