// Gives each block a private copy, in shared memory, of a window of each array that the kernel reduces into
// (ir/analysis/reductions.h). The copy starts as the operation's identity, and takes the updates that fall in
// the window. When all the block's threads are done, each element that has changed is combined into the
// array.
//
// The result is the same because the operation commutes and associates, and nothing in the launch reads the
// array. An element is written only if some update was for it, so the window may reach past the array's end.
// The kernel has no barrier of its own, and all threads meet the two new ones: one that faults leaves early,
// but the launch's outputs are then unspecified.
#include "image/plan.h"
#include "ir/analysis/reductions.h"
#include "ir/passes/pass.h"

typedef struct Window {
    const Reduction *reduction;
    IrValue *copy;
    int64_t count, size; // of its elements, and of each
} Window;

typedef Vec(Window) Windows;
typedef void ElementWork(IrBuilder *builder, const Window *window, IrValue *index);

static IrValue *identity_of(IrFunction *function, const Reduction *reduction) {
    Interval values = interval_of_bits(ir_type_bits(reduction->type));
    IrAtomicOp op = reduction->op;
    return ir_constant(function, reduction->type,
                       op == IR_ATOMIC_SMIN   ? (int64_t)values.high
                       : op == IR_ATOMIC_SMAX ? (int64_t)values.low
                                              : -(op == IR_ATOMIC_AND || op == IR_ATOMIC_UMIN));
}

static void update_emit(IrBuilder *builder, const Reduction *reduction, IrScope scope, IrValue *address,
                        IrValue *operand) {
    IrValue *update = IR_EMIT(builder, IR_ATOMIC, reduction->type, address, operand);
    update->as.atomic.op = reduction->op;
    update->as.atomic.order = IR_RELAXED;
    update->as.atomic.scope = scope;
}

// In bytes, from the root of the address.
static IrValue *offset_emit(IrBuilder *builder, const IrValue *address) {
    IrValue *offset = ir_constant(builder->function, IR_I64, 0);
    for (; address->op == IR_ELEMENT; address = address->operands[0])
        for (uint32_t i = 1; i < address->operand_count; i += 2) {
            IrValue *elements = ir_binary(builder, IR_MUL, address->operands[i], address->operands[i + 1]);
            offset = ir_binary(builder, IR_ADD, offset,
                               ir_binary_with(builder, IR_MUL, elements, address->as.scale));
        }
    return offset;
}

static void update_redirect(IrFunction *function, const Window *window, IrValue *update) {
    IrBuilder builder = ir_builder_before(function, update);
    IrValue *offset = ir_binary_with(&builder, IR_SUB, offset_emit(&builder, update->operands[0]),
                                     window->reduction->first * window->size);
    IrValue *is_inside = ir_binary_with(&builder, IR_ULT, offset, window->count * window->size);
    IrBlock *join = ir_block_new(function);
    ir_block_move_tail(update, join);
    builder.before = NULL;
    IrBlock *outside = ir_fork(&builder, is_inside);
    update_emit(&builder, window->reduction, IR_SCOPE_BLOCK, ir_element(&builder, window->copy, offset, 1),
                update->operands[1]);
    ir_jump(&builder, join);
    builder.block = outside;
    ir_jump(&builder, join);
    ir_move_to_end(update, outside);
}

static void element_clear(IrBuilder *builder, const Window *window, IrValue *index) {
    ir_store(builder, ir_element(builder, window->copy, index, window->size),
             identity_of(builder->function, window->reduction), (uint32_t)window->size);
}

static void element_flush(IrBuilder *builder, const Window *window, IrValue *index) {
    const Reduction *reduction = window->reduction;
    IrValue *value = ir_load(builder, reduction->type, ir_element(builder, window->copy, index, window->size),
                             (uint32_t)window->size);
    IrBlock *next =
        ir_fork(builder, ir_binary(builder, IR_NE, value, identity_of(builder->function, reduction)));
    index = ir_binary_with(builder, IR_ADD, index, reduction->first);
    update_emit(builder, reduction, IR_SCOPE_DEVICE,
                ir_element(builder, reduction->array, index, window->size), value);
    ir_continue_in(builder, next);
}

// The block's threads share out the window's elements.
static void elements_visit(IrBuilder *builder, const Window *window, ElementWork *work) {
    IrFunction *function = builder->function;
    IrValue *rank = ir_constant(function, IR_I32, 0), *threads = ir_constant(function, IR_I32, 1);
    for (uint32_t axis = 0; axis < 3; axis++) {
        IrValue *own = ir_binary(builder, IR_MUL, ir_launch(function, IR_THREAD_IDX, axis), threads);
        rank = ir_binary(builder, IR_ADD, rank, own);
        threads = ir_binary(builder, IR_MUL, threads, ir_launch(function, IR_BLOCK_DIM, axis));
    }
    IrLoop loop = ir_loop_begin(builder, rank, ir_constant(function, IR_I32, window->count));
    work(builder, window, ir_resize(builder, loop.counter, IR_I64, true));
    ir_loop_end(builder, loop, threads);
}

static void prologue_emit(IrFunction *function, const Windows *windows) {
    IrBuilder builder = {function, function->blocks.items[0], .position = function->position};
    IrBlock *body = ir_entry_split(function);
    vec_each (window, windows) elements_visit(&builder, window, element_clear);
    ir_barrier(&builder);
    ir_jump(&builder, body);
}

static void epilogue_emit(IrFunction *function, const Windows *windows) {
    IrBuilder builder = {function, .position = function->position};
    IrBlock *end = ir_block_new(function);
    ir_each_block (block, function) {
        if (block == end || block->last->op != IR_RETURN) continue;
        ir_remove(block->last);
        builder.block = block;
        ir_jump(&builder, end);
    }
    builder.block = end;
    ir_barrier(&builder);
    vec_each (window, windows) elements_visit(&builder, window, element_flush);
    ir_return(&builder, NULL);
}

static Windows windows_open(const Pass *pass, const Reductions *reductions) {
    Windows windows = {0};
    int64_t room = PLAN_PRIVATE_BYTES;
    vec_each (reduction, reductions) {
        Window window = {reduction, .count = reduction_window(reduction->count, pass->privatize),
                         .size = ir_type_size(reduction->type)};
        if (window.count * window.size > room) continue;
        room -= window.count * window.size;
        window.copy = ir_global(pass->function,
                                ir_shared_new(pass->function->module, "window", window.count * window.size));
        vec_push(pass->scratch, &windows, window);
    }
    return windows;
}

bool pass_privatize_atomics(Pass *pass) {
    if (!pass->privatize) return false;
    IrFunction *function = pass->function;
    Accesses accesses = accesses_find(pass->scratch, function, NULL);
    Reductions reductions = reductions_find(&accesses);
    Windows windows = windows_open(pass, &reductions);
    if (!windows.count) return false;
    vec_each (window, &windows)
        vec_each (update, &window->reduction->updates) update_redirect(function, window, *update);
    epilogue_emit(function, &windows);
    prologue_emit(function, &windows);
    ir_tidy(function);
    function->effects = ir_function_effects(function);
    return true;
}
