#include "ir/edit.h"

#include <assert.h>
#include <string.h>

void ir_resolve_operands(IrValue *value) {
    ir_each_operand (operand, value) {
        IrValue *last = ir_resolve(*operand);
        for (IrValue *link = *operand, *next; link != last; link = next) { // keeps long chains linear
            next = link->replacement;
            link->replacement = last;
        }
        *operand = last;
    }
}

void ir_remove(IrValue *value) {
    *(value->previous ? &value->previous->next : &value->block->first) = value->next;
    *(value->next ? &value->next->previous : &value->block->last) = value->previous;
}

void ir_replace(IrValue *value, IrValue *replacement) {
    if (value->block) ir_remove(value);
    value->replacement = replacement;
}

void ir_move_to_end(IrValue *value, IrBlock *block) {
    ir_remove(value);
    ir_insert(block, block->last, value);
}

void ir_speculate(IrValue *value, IrBlock *block) {
    assert(ir_is_pure(value));
    value->flags &= ~(IR_DEFINED | IR_NO_SIGNED_WRAP | IR_SMALL);
    ir_move_to_end(value, block);
}

IrValue *ir_emit_copy(IrBuilder *builder, const IrValue *value) {
    IrValue *copy = ir_emit(builder, value->op, value->type, value->operand_count, value->operands);
    copy->flags = value->flags;
    copy->as = value->as;
    copy->position = value->position;
    return copy;
}

IrValue *ir_import(IrFunction *function, IrValue *value) {
    switch (value->op) {
    case IR_CONSTANT: return ir_constant(function, value->type, value->as.bits);
    case IR_GLOBAL: return ir_global(function, value->as.global);
    case IR_LAUNCH: return ir_launch(function, value->as.launch.kind, value->as.launch.axis);
    default: return value;
    }
}

void ir_operand_add(IrFunction *function, IrValue *value, IrValue *operand) {
    // Outside the value's own allocation, capacity is the next power of two.
    uint32_t count = value->operand_count;
    if (value->operands == (IrValue **)(value + 1) || !(count & (count - 1))) {
        IrValue **larger =
            arena_array(function->module->arena, IrValue *, 2ul << (31 - __builtin_clz(count | 1)));
        value->operands = memcpy(larger, value->operands, count * sizeof value);
    }
    value->operands[value->operand_count++] = operand;
}

bool ir_is_pure(const IrValue *value) {
    return value->op != IR_PHI && !(ir_effects(value) & ~IR_APPROXIMATE);
}

static void edge_hint(const IrBlock *block, uint32_t index) {
    IrBlock *predecessor = block->predecessors.items[index];
    predecessor->edge_hints[predecessor->successors[0] != block] = index;
}

bool ir_block_can_run_again(const IrBlock *block) {
    ir_each (value, block)
        if (ir_effects(value) & ~(IR_READS | IR_FAULTS | IR_APPROXIMATE | IR_UNIQUE | IR_TERMINATES))
            return false;
    return true;
}

// A search leaves hints for all that it passes, so that a join of many paths is not searched for each.
uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor) {
    uint32_t index = predecessor->edge_hints[predecessor->successors[0] != block];
    if (index < block->predecessors.count && block->predecessors.items[index] == predecessor) return index;
    for (index = block->predecessors.count - 1;; index--) {
        edge_hint(block, index);
        if (block->predecessors.items[index] == predecessor) return index;
    }
}

IrValue **ir_incoming(IrValue *phi, const IrBlock *predecessor) {
    return &phi->operands[ir_predecessor_index(phi->block, predecessor)];
}

void ir_edge_drop(IrBlock *from, IrBlock *to) {
    uint32_t index = ir_predecessor_index(to, from), last = --to->predecessors.count;
    to->predecessors.items[index] = to->predecessors.items[last];
    edge_hint(to, index);
    ir_each_phi (phi, to) phi->operands[index] = phi->operands[--phi->operand_count];
}

// The caller extends the phis of `target`.
static void edge_redirect(IrFunction *function, IrBlock *from, IrBlock *to, IrBlock *target) {
    ir_edge_drop(from, to);
    from->successors[from->successors[0] != to] = target;
    vec_push(function->module->arena, &target->predecessors, from);
}

IrBlock *ir_edges_gather(IrFunction *function, IrBlock *const *sources, uint32_t count, IrBlock *to) {
    IrBuilder builder = {.function = function, .block = ir_block_new(function)};
    builder.position = sources[0]->last->position;
    ir_each_phi (phi, to) {
        IrValue *merged = *ir_incoming(phi, sources[0]);
        if (count > 1) {
            merged = ir_emit(&builder, IR_PHI, phi->type, count, NULL);
            for (uint32_t i = 0; i < count; i++) merged->operands[i] = *ir_incoming(phi, sources[i]);
        }
        ir_operand_add(function, phi, merged);
    }
    ir_jump(&builder, to);
    for (uint32_t i = 0; i < count; i++) edge_redirect(function, sources[i], to, builder.block);
    return builder.block;
}

void ir_branch_decide(IrBlock *block, bool condition) {
    ir_edge_drop(block, block->successors[condition]);
    block->successors[0] = block->successors[!condition];
    block->successors[1] = NULL;
    block->last->op = IR_JUMP;
    block->last->flags = 0;
    block->last->operand_count = 0;
}

void ir_block_move_tail(IrValue *first, IrBlock *to) {
    IrBlock *from = first->block;
    for (IrValue *value = first, *next; value; value = next) {
        next = value->next;
        ir_remove(value);
        ir_insert(to, NULL, value);
    }
    ir_each_successor (successor, from)
        successor->predecessors.items[ir_predecessor_index(successor, from)] = to;
    memcpy(to->successors, from->successors, sizeof to->successors);
    memcpy(to->edge_hints, from->edge_hints, sizeof to->edge_hints);
    memset(from->successors, 0, sizeof from->successors);
}

IrBlock *ir_entry_split(IrFunction *function) {
    IrBlock *entry = function->blocks.items[0], *body = ir_block_new(function);
    ir_block_move_tail(entry->first, body);
    ir_each (value, body) {
        if (value->op != IR_LOCAL) continue;
        ir_remove(value);
        ir_insert(entry, NULL, value);
    }
    return body;
}

IrBlock *ir_begin_if(IrBuilder *builder, IrValue *condition) {
    IrBlock *body = ir_block_new(builder->function), *join = ir_block_new(builder->function);
    ir_block_move_tail(builder->before, join);
    builder->before = NULL;
    ir_branch(builder, condition, body, join);
    builder->block = body;
    ir_jump(builder, join);
    builder->before = body->last;
    return join;
}

// Fills `order` from the back with the blocks that the entry reaches, and returns how many it left empty.
static uint32_t blocks_order(IrFunction *function, IrBlock **order, uint8_t *visits) {
    uint32_t free = function->blocks.count, depth = 0;
    order[depth++] = function->blocks.items[0]; // the stack grows from the front, and cannot meet the result
    visits[0] = 1;
    while (depth) {
        IrBlock *block = order[depth - 1];
        if (visits[block->id] == 3) {
            order[--free] = order[--depth];
            continue;
        }
        IrBlock *successor = block->successors[2 - visits[block->id]++]; // the true side ends up first
        if (successor && !visits[successor->id]) {
            visits[successor->id] = 1;
            order[depth++] = successor;
        }
    }
    return free;
}

void ir_tidy(IrFunction *function) {
    uint32_t count = function->blocks.count;
    IrBlock **order = arena_array(function->module->arena, IrBlock *, count);
    uint8_t *visits = arena_array(function->module->arena, uint8_t, count);
    uint32_t unreached = blocks_order(function, order, visits);
    ir_each_block (block, function)
        if (!visits[block->id])
            ir_each_successor (successor, block)
                if (visits[successor->id]) ir_edge_drop(block, successor);
    function->blocks.count = count - unreached;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        IrBlock *block = function->blocks.items[i] = order[unreached + i];
        block->id = i;
        ir_each (value, block) ir_resolve_operands(value);
    }
}

uint32_t ir_instruction_count(const IrFunction *function) {
    uint32_t count = 0;
    ir_each_block (block, function)
        ir_each (value, block) count++;
    return count;
}

unsigned ir_function_effects(const IrFunction *function) {
    unsigned effects = 0;
    ir_each_block (block, function)
        ir_each (value, block) effects |= ir_effects(value);
    return effects & ~(IR_TERMINATES | IR_UNIQUE);
}
