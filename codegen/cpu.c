// The cpu target. A kernel's body is a function of one thread, and its entry (image/cpu.h) calls that once,
// or in a loop over the block. The entry works on its own copy of the CpuThread, which LLVM keeps in
// registers. A thread that faults marks that copy and returns, and so does each caller in turn.
#include "codegen/cpu.h"
#include "codegen/native/native.h"
#include "image/cpu.h"
#include "image/fault.h"

#include <stdalign.h>

typedef struct ThreadState {
    CpuThread thread;
    uint8_t leaving;
} ThreadState;

static LLVMValueRef state_word(Codegen *codegen, LLVMValueRef state, size_t member, uint32_t axis) {
    return emit_field(codegen, state, member + axis * sizeof(uint32_t));
}

static LLVMValueRef cpu_launch(Codegen *codegen, IrLaunchKind kind, uint32_t axis) {
    static const size_t members[] = {[IR_THREAD_IDX] = offsetof(CpuThread, thread),
                                     [IR_BLOCK_IDX] = offsetof(CpuThread, block),
                                     [IR_BLOCK_DIM] = offsetof(CpuThread, block_size),
                                     [IR_GRID_DIM] = offsetof(CpuThread, grid_size)};
    return emit_load(codegen, codegen->types[IR_I32],
                     state_word(codegen, codegen->body.hidden[HIDDEN_THREAD], members[kind], axis), 0);
}

static LLVMValueRef cpu_shared_base(Codegen *codegen, uint32_t alignment) {
    (void)alignment;
    return emit_load(codegen, codegen->types[IR_PTR],
                     emit_field(codegen, codegen->body.hidden[HIDDEN_THREAD], offsetof(CpuThread, shared)),
                     0);
}

// What an entry passes to the body.
typedef struct Entry {
    IrFunction *kernel;
    LLVMValueRef body, slots, state, *arguments;
} Entry;

static void entry_call(Codegen *codegen, const Entry *entry) {
    const ImageSlot *slots = function_kernel(codegen, entry->kernel)->slots.items;
    vec_each (at, &entry->kernel->parameters) {
        uint32_t index = (*at)->as.parameter.index, size = (*at)->as.parameter.size;
        if (size) // each thread may change its own copy of a struct
            LLVMBuildMemCpy(codegen->builder, entry->arguments[index], 1,
                            emit_field(codegen, entry->slots, slots[index].offset), 1,
                            emit_integer(codegen, IR_I64, size));
    }
    emit_store(codegen, emit_field(codegen, entry->state, offsetof(ThreadState, leaving)),
               emit_integer(codegen, IR_I8, false), 0);
    LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(entry->body), entry->body, entry->arguments,
                   LLVMCountParams(entry->body), "");
}

// Calls the body for each thread in the first `axes` axes, x innermost. No size is zero.
static void entry_loop(Codegen *codegen, const Entry *entry, uint32_t axes) {
    if (!axes) {
        entry_call(codegen, entry);
        return;
    }
    LLVMBuilderRef builder = codegen->builder;
    uint32_t axis = axes - 1, fixed = entry->kernel->block_size[axis];
    LLVMValueRef size =
        fixed ? emit_integer(codegen, IR_I32, fixed)
              : emit_load(codegen, codegen->types[IR_I32],
                          state_word(codegen, entry->state, offsetof(CpuThread, block_size), axis), 0);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder), loop = emit_block(codegen);
    LLVMBuildBr(builder, loop);
    LLVMPositionBuilderAtEnd(builder, loop);
    LLVMValueRef index = LLVMBuildPhi(builder, codegen->types[IR_I32], "");
    emit_store(codegen, state_word(codegen, entry->state, offsetof(CpuThread, thread), axis), index, 0);
    entry_loop(codegen, entry, axis);
    LLVMValueRef next = LLVMBuildNSWAdd(builder, index, emit_integer(codegen, IR_I32, 1), "");
    LLVMAddIncoming(index, (LLVMValueRef[]){emit_integer(codegen, IR_I32, 0), next},
                    (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(builder)}, 2);
    LLVMBasicBlockRef after = emit_block(codegen);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntSLT, next, size, ""), loop, after);
    LLVMPositionBuilderAtEnd(builder, after);
}

static void entry_load_arguments(Codegen *codegen, Entry *entry, LLVMValueRef fiber) {
    const ImageSlot *slots = function_kernel(codegen, entry->kernel)->slots.items;
    uint32_t count = entry->kernel->parameters.count;
    entry->arguments = arena_array(codegen->arena, LLVMValueRef, count + HIDDEN_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        const IrValue *parameter = entry->kernel->parameters.items[i];
        entry->arguments[i] =
            parameter->as.parameter.size
                ? emit_local(codegen, parameter->as.parameter.size, parameter->as.parameter.alignment)
                : emit_load(codegen, codegen->types[parameter->type],
                            emit_field(codegen, entry->slots, slots[i].offset), 1);
    }
    LLVMValueRef *hidden = entry->arguments + count;
    hidden[HIDDEN_KERNEL] = hidden[HIDDEN_SIZED_BASE] =
        emit_integer(codegen, IR_I32, 0); // the body knows these
    hidden[HIDDEN_THREAD] = entry->state;
    hidden[HIDDEN_FIBER] = fiber;
}

static LLVMValueRef cpu_declare_kernel(Codegen *codegen, IrFunction *kernel) {
    const ImageKernel *described = function_kernel(codegen, kernel);
    Entry entry = {.kernel = kernel,
                   .body = function_declare(codegen, kernel, name_private(codegen, "body", described->symbol),
                                            HIDDEN_COUNT)};
    LLVMSetLinkage(entry.body, LLVMInternalLinkage);
    emit_function_attribute(codegen, entry.body, "alwaysinline");

    LLVMTypeRef pointer = codegen->types[IR_PTR], parameters[] = {pointer, pointer};
    LLVMValueRef function =
        LLVMAddFunction(codegen->module, arena_format(codegen->arena, NATIVE_PREFIX "%s", described->symbol),
                        LLVMFunctionType(codegen->types[IR_VOID], parameters, COUNT_OF(parameters), false));
    emit_function_attribute(codegen, function, "nounwind");
    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(codegen->context, function, "");
    LLVMPositionBuilderAtEnd(codegen->builder, start);
    LLVMPositionBuilderAtEnd(codegen->output->prologue, start);
    LLVMValueRef thread = LLVMGetParam(function, 1);
    entry.slots = LLVMGetParam(function, 0);
    entry.state = emit_local(codegen, sizeof(ThreadState), alignof(ThreadState));
    LLVMBuildMemCpy(codegen->builder, entry.state, alignof(CpuThread), thread, alignof(CpuThread),
                    emit_integer(codegen, IR_I64, sizeof(CpuThread)));
    entry_load_arguments(codegen, &entry, described->needs_fibers ? thread : LLVMConstNull(pointer));
    entry_loop(codegen, &entry, described->needs_fibers ? 0 : 3);
    LLVMBuildRetVoid(codegen->builder);
    return entry.body;
}

static LLVMValueRef leaving_address(Codegen *codegen) {
    return emit_field(codegen, codegen->body.hidden[HIDDEN_THREAD], offsetof(ThreadState, leaving));
}

static void leaving_mark(Codegen *codegen) {
    emit_store(codegen, leaving_address(codegen), emit_integer(codegen, IR_I8, true), 0);
}

static void leave_if(Codegen *codegen, LLVMValueRef flag) {
    LLVMBasicBlockRef leaving = emit_guard(codegen, LLVMBuildIsNull(codegen->builder, flag, ""));
    LLVMBasicBlockRef next = LLVMGetInsertBlock(codegen->builder);
    LLVMPositionBuilderAtEnd(codegen->builder, leaving);
    leaving_mark(codegen);
    lower_early_return(codegen);
    LLVMPositionBuilderAtEnd(codegen->builder, next);
}

static void cpu_after_faulting_call(Codegen *codegen) {
    leave_if(codegen, emit_load(codegen, codegen->types[IR_I8], leaving_address(codegen), 0));
}

static void cpu_poll(Codegen *codegen) {
    leave_if(codegen, emit_call(codegen, "kcc_poll", IR_I32,
                                VALUES(codegen->body.hidden[HIDDEN_FIBER], fault_channel(codegen))));
}

static LLVMValueRef cpu_fault_site(Codegen *codegen, uint32_t site) {
    return emit_integer(codegen, IR_I32, site);
}

static void cpu_fault_report(Codegen *codegen, const Fault *fault) {
    const uint32_t *logical = codegen->body.ir->logical_block_size;
    LLVMValueRef record = emit_local(codegen, sizeof(ImageFault), alignof(ImageFault));
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, index)), fault->index, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, extent)), fault->extent, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, site)), fault->site, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, kernel)),
               codegen->body.hidden[HIDDEN_KERNEL], 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        LLVMValueRef thread = logical[0] ? fault->thread[axis] : lower_launch(codegen, IR_GLOBAL_IDX, axis);
        LLVMValueRef size = logical[0] ? emit_integer(codegen, IR_I32, logical[axis])
                                       : lower_launch(codegen, IR_BLOCK_DIM, axis);
        emit_store(codegen,
                   emit_field(codegen, record, offsetof(ImageFault, thread) + axis * sizeof(int64_t)), thread,
                   0);
        emit_store(codegen, state_word(codegen, record, offsetof(ImageFault, block_size), axis), size, 0);
    }
    emit_call_attribute(
        codegen, emit_call(codegen, "kcc_report", IR_VOID, VALUES(fault_channel(codegen), record)), "cold");
    leaving_mark(codegen);
}

static LLVMValueRef cpu_arithmetic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    (void)codegen, (void)value, (void)operands;
    return NULL;
}

static LLVMValueRef cpu_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    IrAtomicOp op = value->as.atomic.op;
    if (op < IR_ATOMIC_INCREMENT) return lower_atomic(codegen, value, operands, value->as.atomic.order);
    return emit_call(codegen, op == IR_ATOMIC_INCREMENT ? "kcc_increment" : "kcc_decrement", IR_I32, 2,
                     operands);
}

static void cpu_fence(Codegen *codegen, IrOrder order, IrScope scope) {
    // One core runs all the threads of a block.
    if (order != IR_RELAXED)
        LLVMBuildFence(codegen->builder, lower_order(order), scope == IR_SCOPE_BLOCK, "");
}

static LLVMValueRef cpu_print(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMTypeRef type = LLVMFunctionType(codegen->types[IR_I32], &codegen->types[IR_PTR], 1, true);
    LLVMValueRef function = LLVMGetNamedFunction(codegen->module, "kcc_print");
    if (!function) function = LLVMAddFunction(codegen->module, "kcc_print", type);
    return LLVMBuildCall2(codegen->builder, type, function, operands, value->operand_count, "");
}

static LLVMValueRef cpu_assembly(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    (void)operands;
    const IrAssembly *assembly = value->as.assembly;
    LLVMValueRef *members = codegen->body.tuples[value->id] =
        arena_array(codegen->arena, LLVMValueRef, assembly->outputs.count);
    vec_each (type, &assembly->outputs) *members++ = LLVMConstNull(codegen->types[*type]);
    if (!codegen->output->error) {
        codegen->output->error = "inline PTX cannot run on the cpu device; put it under '#if __KCC_ARCH__', "
                                 "with plain C under '#else'";
        codegen->output->error_position = value->position;
    }
    return NULL;
}

const Target cpu_target = {
    .triple = "", // the native library supplies the host's, with its layout
    .layout = "e-i64:64",
    .export_prefix = NATIVE_PREFIX,
    .hidden_count = HIDDEN_COUNT,
    .declare_kernel = cpu_declare_kernel,
    .launch = cpu_launch,
    .shared_base = cpu_shared_base,
    .arithmetic = cpu_arithmetic,
    .atomic = cpu_atomic,
    .builtin = cpu_builtin,
    .print = cpu_print,
    .assembly = cpu_assembly,
    .fence = cpu_fence,
    .poll = cpu_poll,
    .fault_site = cpu_fault_site,
    .fault_report = cpu_fault_report,
    .after_faulting_call = cpu_after_faulting_call,
};
