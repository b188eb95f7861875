// Making IR. Nothing here folds; locals may stay in memory, and blocks may be unreachable, until the passes
// run.
#pragma once

#include "ir/ir.h"

// Instructions go before `before`, or at the end of `block` when that is NULL.
typedef struct IrBuilder {
    IrFunction *function;
    IrBlock *block;
    IrValue *before;
    IrPosition position;
} IrBuilder;

IrModule *ir_module_new(Arena *arena);
IrGlobal *ir_global_new(IrModule *module, const char *name, IrSpace space, uint64_t size, uint32_t alignment);
// A shared array for a pass's own use, aligned for any access.
IrGlobal *ir_shared_new(IrModule *module, const char *purpose, uint64_t size);
// A helper with an empty entry block.
IrFunction *ir_function_new(IrModule *module, const char *name, IrType result);
IrValue *ir_parameter_new(IrFunction *function, IrType type);
IrBlock *ir_block_new(IrFunction *function);

// `bits` is wrapped to the type's width.
IrValue *ir_constant(IrFunction *function, IrType type, int64_t bits);
IrValue *ir_float(IrFunction *function, IrType type, double number);
IrValue *ir_global(IrFunction *function, IrGlobal *global);
IrValue *ir_launch(IrFunction *function, IrLaunchKind kind, uint32_t axis);

IrBuilder ir_builder_before(IrFunction *function, IrValue *value);

// Links an instruction that is in no block into `block`.
void ir_insert(IrBlock *block, IrValue *before, IrValue *value);

// Any instruction but a jump or a branch. The operands are copied; the caller sets `as` and `flags`.
IrValue *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint32_t count, IrValue *const *operands);
#define IR_EMIT(builder, op, type, ...)                                                                      \
    ir_emit(builder, op, type, COUNT_OF(((IrValue *[]){__VA_ARGS__})), (IrValue *[]){__VA_ARGS__})

// Arithmetic has the type of `a`, and a comparison i1.
IrValue *ir_binary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b);
// The same, with a constant for `b`.
IrValue *ir_binary_with(IrBuilder *builder, IrOp op, IrValue *a, int64_t b);
IrValue *ir_select(IrBuilder *builder, IrValue *condition, IrValue *if_true, IrValue *if_false);
// Extends or truncates an integer, if `type` differs from its own.
IrValue *ir_resize(IrBuilder *builder, IrValue *value, IrType type, bool is_signed);
// Reads the same bits as `type`, if that differs from their own.
IrValue *ir_bitcast(IrBuilder *builder, IrValue *value, IrType type);
// base + scale * index, for an i64 index.
IrValue *ir_element(IrBuilder *builder, IrValue *base, IrValue *index, int64_t scale);
IrValue *ir_offset(IrBuilder *builder, IrValue *base, int64_t bytes);
// Goes to the top of the entry block, wherever the builder is.
IrValue *ir_local(IrBuilder *builder, uint32_t size, uint32_t alignment);
IrValue *ir_load(IrBuilder *builder, IrType type, IrValue *address, uint32_t alignment);
IrValue *ir_store(IrBuilder *builder, IrValue *address, IrValue *value, uint32_t alignment);
// One load of `count` neighbouring values, which ir_extract takes apart.
IrValue *ir_load_many(IrBuilder *builder, IrType type, uint32_t count, IrValue *address, uint32_t alignment);
IrValue *ir_extract(IrBuilder *builder, IrValue *tuple, uint32_t index, IrType type);
// Goes to the top of `block`, with a NULL operand for each predecessor that it has now.
IrValue *ir_phi(IrFunction *function, IrBlock *block, IrType type);

// Each ends the builder's block and adds it to the targets' predecessors.
void ir_jump(IrBuilder *builder, IrBlock *target);
void ir_branch(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false);
// `value` is NULL in a function without a result.
void ir_return(IrBuilder *builder, IrValue *value);

// What is emitted next runs only if the condition holds.
void ir_continue_if(IrBuilder *builder, IrValue *condition, IrBlock *otherwise);
// The same, and returns a new block for when it does not.
IrBlock *ir_fork(IrBuilder *builder, IrValue *condition);
// Jumps to the block, and goes on there.
void ir_continue_in(IrBuilder *builder, IrBlock *block);

// `for (counter = first; counter < end; counter += step)`, signed, which is never unrolled. What is emitted
// between the two calls is its body.
typedef struct IrLoop {
    IrValue *counter;
    IrBlock *exit;
} IrLoop;
IrLoop ir_loop_begin(IrBuilder *builder, IrValue *first, IrValue *end);
void ir_loop_end(IrBuilder *builder, IrLoop loop, IrValue *step);

IrValue *ir_barrier(IrBuilder *builder);

static inline bool ir_block_is_ended(const IrBlock *block) {
    return block->last && ir_ops[block->last->op].effects & IR_TERMINATES;
}
