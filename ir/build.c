#include "ir/build.h"

#include "ir/float.h"

#include <string.h>

IrModule *ir_module_new(Arena *arena) {
    IrModule *module = arena_new(arena, IrModule);
    module->arena = arena;
    return module;
}

IrGlobal *ir_global_new(IrModule *module, const char *name, IrSpace space, uint64_t size,
                        uint32_t alignment) {
    IrGlobal *global = arena_new(module->arena, IrGlobal);
    *global = (IrGlobal){.name = name, .space = space, .size = size, .alignment = alignment, .variable = -1};
    vec_push(module->arena, &module->globals, global);
    return global;
}

IrGlobal *ir_shared_new(IrModule *module, const char *purpose, uint64_t size) {
    const char *name = arena_format(module->arena, "kcc_%s_%u", purpose, module->globals.count);
    return ir_global_new(module, name, IR_SPACE_SHARED, size, IMAGE_MOST_ALIGNMENT);
}

IrFunction *ir_function_new(IrModule *module, const char *name, IrType result) {
    IrFunction *function = arena_new(module->arena, IrFunction);
    *function = (IrFunction){.module = module, .name = name, .result = result, .kernel = -1};
    vec_push(module->arena, &module->functions, function);
    ir_block_new(function);
    return function;
}

IrBlock *ir_block_new(IrFunction *function) {
    IrBlock *block = arena_new(function->module->arena, IrBlock);
    block->id = function->blocks.count;
    vec_push(function->module->arena, &function->blocks, block);
    return block;
}

static IrValue *value_new(IrFunction *function, IrOp op, IrType type, uint32_t operand_count) {
    IrValue *value = arena_allocate(function->module->arena, 1, sizeof *value + operand_count * sizeof value);
    value->op = op;
    value->type = type;
    value->id = function->value_count++;
    value->operand_count = operand_count;
    value->operands = (IrValue **)(value + 1);
    return value;
}

IrValue *ir_parameter_new(IrFunction *function, IrType type) {
    IrValue *parameter = value_new(function, IR_PARAMETER, type, 0);
    parameter->as.parameter.index = function->parameters.count;
    vec_push(function->module->arena, &function->parameters, parameter);
    return parameter;
}

// Each detail that is used here fits in `bits`.
static IrValue *floating_value(IrFunction *function, IrOp op, IrType type, IrDetail detail) {
    int64_t key[] = {op << 8 | type, detail.bits};
    MapEntry *entry = map_enter(function->module->arena, &function->floating, key, sizeof key);
    if (!entry->value) {
        IrValue *value = value_new(function, op, type, 0);
        value->as.bits = detail.bits;
        entry->value = value;
    }
    return entry->value;
}

IrValue *ir_constant(IrFunction *function, IrType type, int64_t bits) {
    bits = integer_wrap((uint64_t)bits, ir_type_bits(type));
    return floating_value(function, IR_CONSTANT, type, (IrDetail){.bits = bits});
}

IrValue *ir_float(IrFunction *function, IrType type, double number) {
    return ir_constant(function, type, float_to_bits(type, number));
}

IrValue *ir_global(IrFunction *function, IrGlobal *global) {
    return floating_value(function, IR_GLOBAL, IR_PTR, (IrDetail){.global = global});
}

IrValue *ir_launch(IrFunction *function, IrLaunchKind kind, uint32_t axis) {
    return floating_value(function, IR_LAUNCH, ir_launch_type(kind), (IrDetail){.launch = {kind, axis}});
}

IrBuilder ir_builder_before(IrFunction *function, IrValue *value) {
    return (IrBuilder){
        .function = function, .block = value->block, .before = value, .position = value->position};
}

void ir_insert(IrBlock *block, IrValue *before, IrValue *value) {
    value->block = block;
    value->next = before;
    value->previous = before ? before->previous : block->last;
    *(value->previous ? &value->previous->next : &block->first) = value;
    *(before ? &before->previous : &block->last) = value;
}

IrValue *ir_emit(IrBuilder *builder, IrOp op, IrType type, uint32_t count, IrValue *const *operands) {
    IrValue *value = value_new(builder->function, op, type, count);
    if (operands) memcpy(value->operands, operands, count * sizeof value);
    value->position = builder->position;
    ir_insert(builder->block, builder->before, value);
    return value;
}

IrValue *ir_binary(IrBuilder *builder, IrOp op, IrValue *a, IrValue *b) {
    bool compares = ir_op_is(op, OP_COMPARISON | OP_FLOAT_COMPARISON);
    return IR_EMIT(builder, op, compares ? IR_I1 : a->type, a, b);
}

IrValue *ir_binary_with(IrBuilder *builder, IrOp op, IrValue *a, int64_t b) {
    return ir_binary(builder, op, a, ir_constant(builder->function, a->type, b));
}

IrValue *ir_select(IrBuilder *builder, IrValue *condition, IrValue *if_true, IrValue *if_false) {
    return IR_EMIT(builder, IR_SELECT, if_true->type, condition, if_true, if_false);
}

IrValue *ir_resize(IrBuilder *builder, IrValue *value, IrType type, bool is_signed) {
    if (value->type == type) return value;
    return IR_EMIT(builder, type < value->type ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT, type, value);
}

IrValue *ir_bitcast(IrBuilder *builder, IrValue *value, IrType type) {
    return value->type == type ? value : IR_EMIT(builder, IR_BITCAST, type, value);
}

IrValue *ir_element(IrBuilder *builder, IrValue *base, IrValue *index, int64_t scale) {
    IrValue *element =
        IR_EMIT(builder, IR_ELEMENT, IR_PTR, base, index, ir_constant(builder->function, IR_I64, 1));
    element->as.scale = scale;
    return element;
}

IrValue *ir_offset(IrBuilder *builder, IrValue *base, int64_t bytes) {
    return bytes ? ir_element(builder, base, ir_constant(builder->function, IR_I64, bytes), 1) : base;
}

IrValue *ir_local(IrBuilder *builder, uint32_t size, uint32_t alignment) {
    IrBlock *entry = builder->function->blocks.items[0];
    IrBuilder top = {builder->function, entry, entry->first, builder->position};
    IrValue *local = ir_emit(&top, IR_LOCAL, IR_PTR, 0, NULL);
    local->as.memory.size = size;
    local->as.memory.alignment = alignment;
    return local;
}

IrValue *ir_load(IrBuilder *builder, IrType type, IrValue *address, uint32_t alignment) {
    IrValue *load = IR_EMIT(builder, IR_LOAD, type, address);
    load->as.memory.alignment = alignment;
    return load;
}

IrValue *ir_store(IrBuilder *builder, IrValue *address, IrValue *value, uint32_t alignment) {
    IrValue *store = IR_EMIT(builder, IR_STORE, IR_VOID, address, value);
    store->as.memory.alignment = alignment;
    return store;
}

IrValue *ir_load_many(IrBuilder *builder, IrType type, uint32_t count, IrValue *address, uint32_t alignment) {
    IrValue *load = IR_EMIT(builder, IR_LOAD_MANY, IR_TUPLE, address);
    load->as.memory.size = count;
    load->as.memory.type = type;
    load->as.memory.alignment = alignment;
    return load;
}

IrValue *ir_extract(IrBuilder *builder, IrValue *tuple, uint32_t index, IrType type) {
    IrValue *member = IR_EMIT(builder, IR_EXTRACT, type, tuple);
    member->as.index = index;
    return member;
}

IrValue *ir_phi(IrFunction *function, IrBlock *block, IrType type) {
    IrBuilder top = {.function = function, .block = block, .before = block->first};
    return ir_emit(&top, IR_PHI, type, block->predecessors.count, NULL);
}

static void edge_add(IrBuilder *builder, int index, IrBlock *target) {
    builder->block->successors[index] = target;
    vec_push(builder->function->module->arena, &target->predecessors, builder->block);
}

void ir_jump(IrBuilder *builder, IrBlock *target) {
    ir_emit(builder, IR_JUMP, IR_VOID, 0, NULL);
    edge_add(builder, 0, target);
}

void ir_branch(IrBuilder *builder, IrValue *condition, IrBlock *if_true, IrBlock *if_false) {
    if (if_true == if_false) {
        ir_jump(builder, if_true);
        return;
    }
    IR_EMIT(builder, IR_BRANCH, IR_VOID, condition);
    edge_add(builder, 0, if_true);
    edge_add(builder, 1, if_false);
}

void ir_return(IrBuilder *builder, IrValue *value) {
    ir_emit(builder, IR_RETURN, IR_VOID, value != NULL, &value);
}

void ir_continue_if(IrBuilder *builder, IrValue *condition, IrBlock *otherwise) {
    IrBlock *next = ir_block_new(builder->function);
    ir_branch(builder, condition, next, otherwise);
    builder->block = next;
}

IrBlock *ir_fork(IrBuilder *builder, IrValue *condition) {
    IrBlock *otherwise = ir_block_new(builder->function);
    ir_continue_if(builder, condition, otherwise);
    return otherwise;
}

void ir_continue_in(IrBuilder *builder, IrBlock *block) {
    ir_jump(builder, block);
    builder->block = block;
}

IrLoop ir_loop_begin(IrBuilder *builder, IrValue *first, IrValue *end) {
    ir_continue_in(builder, ir_block_new(builder->function));
    builder->block->unroll = IR_UNROLL_NEVER;
    IrValue *counter = IR_EMIT(builder, IR_PHI, first->type, first, NULL);
    return (IrLoop){counter, ir_fork(builder, ir_binary(builder, IR_SLT, counter, end))};
}

void ir_loop_end(IrBuilder *builder, IrLoop loop, IrValue *step) {
    loop.counter->operands[1] = ir_binary(builder, IR_ADD, loop.counter, step);
    ir_jump(builder, loop.counter->block);
    builder->block = loop.exit;
}

IrValue *ir_barrier(IrBuilder *builder) {
    IrValue *barrier = ir_emit(builder, IR_BUILTIN, IR_VOID, 0, NULL);
    barrier->as.builtin = BUILTIN_SYNC_THREADS;
    return barrier;
}
