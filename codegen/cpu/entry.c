// A kernel's entry on the cpu (image/cpu.h). The body is a function of one thread, or of one gang of them
// (gang/schedule.h). On fibers the entry calls it once; otherwise it loops over the block. If the only thing
// that threads wait for is sync_threads, the body pauses there instead (jit/continuations.h), and the loop is
// repeated until all have returned.
#include "codegen/cpu/cpu.h"
#include "codegen/cpu/jit/jit.h"

#include <stdalign.h>

typedef struct Entry {
    IrFunction *kernel;
    uint32_t lanes;
    bool spans_rows; // so the block counts as one row (gang/rows.c)
    LLVMValueRef body, state, *arguments;
    // For a body that pauses. The last three are variables.
    LLVMValueRef frame_size, is_first_round, frame, any_paused;
} Entry;

static LLVMValueRef variable_new(Codegen *codegen, LLVMValueRef initial) {
    LLVMValueRef variable = LLVMBuildAlloca(codegen->output->prologue, LLVMTypeOf(initial), "");
    emit_store(codegen, variable, initial, 0);
    return variable;
}

static void body_call(Codegen *codegen, const Entry *entry) {
    emit_store(codegen, emit_field(codegen, entry->state, offsetof(ThreadState, leaving)),
               emit_integer(codegen, IR_I8, false), 0);
    LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(entry->body), entry->body, entry->arguments,
                   LLVMCountParams(entry->body), "");
}

static void body_resume(Codegen *codegen, const Entry *entry) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMTypeRef *types = codegen->types;
    LLVMValueRef frame = emit_load(codegen, types[IR_PTR], entry->frame, 0);
    emit_store(codegen, entry->frame, emit_offset(codegen, frame, entry->frame_size), 0);
    LLVMValueRef start = emit_integer(codegen, IR_I32, JIT_STATE_START);
    emit_store(codegen, frame,
               LLVMBuildSelect(builder, entry->is_first_round, start,
                               emit_load(codegen, types[IR_I32], frame, 0), ""),
               0);
    entry->arguments[entry->kernel->parameters.count + HIDDEN_FIBER] = frame;
    body_call(codegen, entry);
    LLVMValueRef paused = LLVMBuildICmp(builder, LLVMIntNE, emit_load(codegen, types[IR_I32], frame, 0),
                                        emit_integer(codegen, IR_I32, JIT_STATE_DONE), "");
    emit_store(codegen, entry->any_paused,
               LLVMBuildOr(builder, paused, emit_load(codegen, types[IR_I1], entry->any_paused, 0), ""), 0);
}

static LLVMValueRef block_size_load(Codegen *codegen, const Entry *entry, uint32_t axis) {
    uint32_t fixed = entry->kernel->block_size[axis];
    if (fixed) return emit_integer(codegen, IR_I32, fixed);
    return emit_load(codegen, codegen->types[IR_I32],
                     cpu_axis_address(codegen, entry->state, offsetof(CpuThread, block_size), axis), 0);
}

static LLVMValueRef block_extent(Codegen *codegen, const Entry *entry, uint32_t axis) {
    if (entry->spans_rows && axis) return emit_integer(codegen, IR_I32, 1);
    LLVMValueRef extent = block_size_load(codegen, entry, axis);
    while (entry->spans_rows && ++axis < 3)
        extent = LLVMBuildMul(codegen->builder, extent, block_size_load(codegen, entry, axis), "");
    return extent;
}

// Runs the body for the first `axes` axes of the block, x innermost. No extent is zero.
static void threads_loop(Codegen *codegen, const Entry *entry, uint32_t axes) {
    if (!axes) {
        (entry->frame ? body_resume : body_call)(codegen, entry);
        return;
    }
    uint32_t axis = axes - 1;
    LLVMValueRef extent = block_extent(codegen, entry, axis);
    EmitLoop loop = emit_loop(codegen, emit_integer(codegen, IR_I32, 0));
    emit_store(codegen, cpu_axis_address(codegen, entry->state, offsetof(CpuThread, thread), axis),
               loop.variable, 0);
    threads_loop(codegen, entry, axis);
    LLVMValueRef next = LLVMBuildNSWAdd(codegen->builder, loop.variable,
                                        emit_integer(codegen, IR_I32, axis ? 1 : entry->lanes), "");
    emit_repeat(codegen, loop, next, LLVMBuildICmp(codegen->builder, LLVMIntSLT, next, extent, ""));
}

// jit/continuations.c fills in the size, once it knows what a frame holds.
static LLVMValueRef frame_size_declare(Codegen *codegen, const char *body_name) {
    const char *name = arena_format(codegen->arena, "%s" JIT_FRAME_SUFFIX, body_name);
    LLVMValueRef size = global_add(codegen, codegen->types[IR_I64], name, SPACE_GENERIC, sizeof(uint64_t));
    LLVMSetLinkage(size, LLVMInternalLinkage);
    LLVMSetInitializer(size, emit_integer(codegen, IR_I64, 0));
    return emit_load(codegen, codegen->types[IR_I64], size, 0);
}

static LLVMValueRef frames_reserve(Codegen *codegen, const Entry *entry, LLVMValueRef thread) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef count = LLVMBuildAdd(builder, block_extent(codegen, entry, 0),
                                      emit_integer(codegen, IR_I32, entry->lanes - 1), "");
    count = LLVMBuildUDiv(builder, count, emit_integer(codegen, IR_I32, entry->lanes), "");
    for (uint32_t axis = 1; axis < 3; axis++)
        count = LLVMBuildMul(builder, count, block_extent(codegen, entry, axis), "");
    LLVMValueRef bytes = LLVMBuildMul(builder, emit_resize(codegen, count, IR_I64), entry->frame_size, "");
    LLVMValueRef frames = emit_call(codegen, "kcc_reserve", IR_PTR, VALUES(thread, bytes));
    LLVMBasicBlockRef next = emit_rarely(codegen, LLVMBuildIsNotNull(builder, frames, ""));
    LLVMBuildRetVoid(builder);
    LLVMPositionBuilderAtEnd(builder, next);
    return frames;
}

static void rounds_loop(Codegen *codegen, Entry *entry, LLVMValueRef thread) {
    LLVMValueRef no = emit_integer(codegen, IR_I1, false), frames = frames_reserve(codegen, entry, thread);
    EmitLoop loop = emit_loop(codegen, emit_integer(codegen, IR_I1, true));
    entry->is_first_round = loop.variable;
    entry->frame = variable_new(codegen, frames);
    entry->any_paused = variable_new(codegen, no);
    threads_loop(codegen, entry, 3);
    emit_repeat(codegen, loop, no, emit_load(codegen, codegen->types[IR_I1], entry->any_paused, 0));
}

// A struct goes by its address among the slots, and the body copies it.
static void arguments_load(Codegen *codegen, Entry *entry, LLVMValueRef slots, LLVMValueRef fiber) {
    const ImageSlot *layout = ir_kernel_of(entry->kernel)->slots.items;
    uint32_t count = entry->kernel->parameters.count;
    entry->arguments = arena_array(codegen->arena, LLVMValueRef, count + HIDDEN_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        const IrValue *parameter = entry->kernel->parameters.items[i];
        LLVMValueRef slot = emit_field(codegen, slots, layout[i].offset);
        entry->arguments[i] = parameter->as.parameter.size
                                  ? slot
                                  : emit_load(codegen, codegen->types[parameter->type], slot, 1);
    }
    LLVMValueRef *hidden = entry->arguments + count;
    hidden[HIDDEN_PORT] = hidden[HIDDEN_NUMBER] = emit_integer(codegen, IR_I64, 0);
    // The body sets these two itself.
    hidden[HIDDEN_KERNEL] = hidden[HIDDEN_SIZED_BASE] = emit_integer(codegen, IR_I32, 0);
    hidden[HIDDEN_THREAD] = entry->state;
    hidden[HIDDEN_FIBER] = fiber;
}

static LLVMValueRef entry_start(Codegen *codegen, const char *symbol) {
    LLVMTypeRef pointer = codegen->types[IR_PTR], parameters[] = {pointer, pointer};
    LLVMValueRef function =
        LLVMAddFunction(codegen->module, arena_format(codegen->arena, JIT_PREFIX "%s", symbol),
                        LLVMFunctionType(codegen->types[IR_VOID], parameters, COUNT_OF(parameters), false));
    emit_function_attribute(codegen, function, "nounwind");
    LLVMPositionBuilderAtEnd(codegen->builder, LLVMAppendBasicBlockInContext(codegen->context, function, ""));
    LLVMBasicBlockRef start = emit_block(codegen);
    LLVMPositionBuilderBefore(codegen->output->prologue, LLVMBuildBr(codegen->builder, start));
    LLVMPositionBuilderAtEnd(codegen->builder, start);
    return function;
}

LLVMValueRef cpu_declare_kernel(Codegen *codegen, IrFunction *kernel) {
    ImageKernel *described = ir_kernel_of(kernel);
    GangSchedule *schedule = cpu_strategy_choose(codegen, kernel);
    bool pauses = !described->needs_fibers && kernel->effects & IR_BARRIER;
    object_enter(codegen, &codegen->schedules, kernel, schedule);

    const char *name = name_private(codegen, "body", described->entry);
    Entry entry = {.kernel = kernel,
                   .lanes = schedule ? schedule->lanes : 1,
                   .spans_rows = schedule && schedule->strides.spans_rows,
                   .body = function_declare(codegen, kernel, name, HIDDEN_COUNT)};
    LLVMSetLinkage(entry.body, LLVMInternalLinkage);
    // A debugger knows only the lines of a function that describes itself, which the entry does not.
    emit_function_attribute(codegen, entry.body, codegen->options.line_tables ? "noinline" : "alwaysinline");

    LLVMValueRef function = entry_start(codegen, described->entry), thread = LLVMGetParam(function, 1);
    entry.state = emit_local(codegen, sizeof(ThreadState), alignof(ThreadState));
    LLVMBuildMemCpy(codegen->builder, entry.state, alignof(CpuThread), thread, alignof(CpuThread),
                    emit_integer(codegen, IR_I64, sizeof(CpuThread)));
    arguments_load(codegen, &entry, LLVMGetParam(function, 0),
                   described->needs_fibers ? thread : LLVMConstNull(codegen->types[IR_PTR]));
    if (pauses) {
        LLVMAddAttributeAtIndex(entry.body, LLVMCountParams(entry.body),
                                emit_attribute(codegen, "noalias", 0));
        entry.frame_size = frame_size_declare(codegen, name);
        rounds_loop(codegen, &entry, thread);
    } else {
        threads_loop(codegen, &entry, described->needs_fibers ? 0 : 3);
    }
    LLVMBuildRetVoid(codegen->builder);
    return entry.body;
}
