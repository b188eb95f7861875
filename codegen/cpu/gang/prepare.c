#include "codegen/cpu/gang/prepare.h"
#include "codegen/cpu/gang/schedule.h"
#include "ir/edit.h"

// Beyond this, vector code takes LLVM longer than it is likely to repay.
enum { MAX_INSTRUCTIONS = 2000 };

static bool points_into_struct_parameter(const IrValue *address) {
    address = ir_address_root(address);
    return address->op == IR_PARAMETER && address->as.parameter.size;
}

// Lanes share a struct parameter, so they may only read it.
static bool instruction_suits(const IrValue *value) {
    if (value->op == IR_CALL || value->op == IR_PRINTF) return false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        bool only_reads = value->op == IR_ELEMENT || value->op == IR_LOAD || value->op == IR_LOAD_MANY ||
                          value->op == IR_PROBE || (value->op == IR_COPY && i == 1);
        if (!only_reads && points_into_struct_parameter(value->operands[i])) return false;
    }
    if (value->flags & IR_VOLATILE && ir_address_root(value->operands[0])->op == IR_LOCAL) return false;
    return is_warp_operation(value) || only_orders(value) || !(ir_effects(value) & IR_WAITS);
}

bool gang_suits(const IrFunction *kernel, bool spans_rows) {
    bool lanes_differ = false;
    ir_each_instruction (value, kernel) {
        if (!instruction_suits(value)) return false;
        ir_each_operand (operand, value) lanes_differ |= is_thread_index(*operand, 0);
    }
    return (spans_rows || (lanes_differ && kernel->block_size[0] != 1)) &&
           ir_instruction_count(kernel) <= MAX_INSTRUCTIONS;
}

static void run_separate(IrFunction *kernel, IrValue *run) {
    IrBuilder builder = ir_builder_before(kernel, run);
    bool loads = run->op == IR_LOAD_MANY;
    IrType type = loads ? run->as.memory.type : run->operands[1]->type;
    uint32_t count = loads ? run->as.memory.size : run->operand_count - 1, size = ir_type_size(type);
    uint32_t alignment = run->as.memory.alignment < size ? run->as.memory.alignment : size;
    IrValue **members = arena_array(kernel->module->arena, IrValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        IrValue *address = ir_offset(&builder, run->operands[0], (int64_t)i * size);
        members[i] = loads ? ir_load(&builder, type, address, alignment)
                           : ir_store(&builder, address, run->operands[i + 1], alignment);
    }
    ir_remove(run);
    run->operands = members; // for its extracts
}

static void runs_separate(IrFunction *kernel) {
    ir_each_instruction (value, kernel) {
        if (value->op == IR_LOAD_MANY || value->op == IR_STORE_MANY) run_separate(kernel, value);
        if (value->op == IR_EXTRACT) ir_replace(value, value->operands[0]->operands[value->as.index]);
    }
}

// Appends the blocks of `loop`, or of the whole function, in reverse postorder but with each inner loop in
// one piece.
static void blocks_order(const IrFunction *function, const Loops *loops, const Loop *loop, IrBlocks *order) {
    vec_each (block, loop ? &loop->blocks : &function->blocks) {
        const Loop *around = loop_around(loops, *block);
        if (around == loop)
            vec_push(function->module->arena, order, *block);
        else if (around->header == *block && around->parent == loop)
            blocks_order(function, loops, around, order);
    }
}

Loops blocks_arrange(IrFunction *function) {
    Arena *arena = function->module->arena;
    ir_tidy(function);
    Loops loops = loops_find(arena, function);
    vec_each (loop, &loops.all)
        if ((*loop)->latch->successors[1]) ir_edges_gather(function, &(*loop)->latch, 1, (*loop)->header);
    ir_tidy(function);
    loops = loops_find(arena, function);
    IrBlocks order = {0};
    blocks_order(function, &loops, NULL, &order);
    function->blocks = order;
    for (uint32_t id = 0; id < order.count; id++) order.items[id]->id = id;
    return loops;
}

bool gang_prepare(IrFunction *kernel, uint32_t lanes, bool spans_rows, Loops *found) {
    runs_separate(kernel);
    *found = blocks_arrange(kernel);
    return !found->is_irreducible && kernel->blocks.count <= GANG_MAX_BLOCKS &&
           locals_interleave(kernel, lanes, spans_rows);
}
