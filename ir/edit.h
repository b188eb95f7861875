// Changing IR in place: instructions, edges and the order of blocks.
#pragma once

#include "ir/build.h"

// What `value` has been replaced with, or itself.
static inline IrValue *ir_resolve(IrValue *value) {
    while (value->replacement) value = value->replacement;
    return value;
}

void ir_resolve_operands(IrValue *value);
void ir_remove(IrValue *value);
// Removes `value`; its uses see `replacement` once their operands are resolved.
void ir_replace(IrValue *value, IrValue *replacement);
// Moves `value` to the end of `block`, before the terminator.
void ir_move_to_end(IrValue *value, IrBlock *block);
// The same, for a pure instruction that will run under fewer conditions: what they proved of it is dropped.
void ir_speculate(IrValue *value, IrBlock *block);
// A copy of an instruction that is no jump or branch, with the same operands.
IrValue *ir_emit_copy(IrBuilder *builder, const IrValue *value);
// `value` itself if it sits in a block; else the same constant, global or launch value in `function`.
IrValue *ir_import(IrFunction *function, IrValue *value);
void ir_operand_add(IrFunction *function, IrValue *value, IrValue *operand);

// Whether an instruction may run where it did not before, or not at all.
bool ir_is_pure(const IrValue *value);
// Whether a block only reads and checks, so that running it twice changes nothing.
bool ir_block_can_run_again(const IrBlock *block);

uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor);
// What `phi` takes when control comes from `predecessor`.
IrValue **ir_incoming(IrValue *phi, const IrBlock *predecessor);
// Drops `from` from the predecessors and phis of `to`. The caller mends the terminator of `from`.
void ir_edge_drop(IrBlock *from, IrBlock *to);
// Puts a new block on the edges from `sources` to `to`, with phis where their values differ.
IrBlock *ir_edges_gather(IrFunction *function, IrBlock *const *sources, uint32_t count, IrBlock *to);
// Turns a branch into a jump to one of its successors.
void ir_branch_decide(IrBlock *block, bool condition);
// Moves `first` and all after it to the end of the block `to`, which takes over the successors.
void ir_block_move_tail(IrValue *first, IrBlock *to);
// Moves all but the locals from the entry, which is left without a terminator, to a new block.
IrBlock *ir_entry_split(IrFunction *function);
// Makes what the builder emits next conditional, and returns the block where both paths meet.
IrBlock *ir_begin_if(IrBuilder *builder, IrValue *condition);

// Drops unreachable blocks, puts the rest in reverse postorder and resolves all operands. Every analysis
// expects this state, and every pass leaves it.
void ir_tidy(IrFunction *function);

uint32_t ir_instruction_count(const IrFunction *function);
// All effects of the function's instructions.
unsigned ir_function_effects(const IrFunction *function);
