// What the files of the cpu target share.
#pragma once

#include "codegen/cpu/gang/schedule.h"
#include "codegen/lowering.h"
#include "image/cpu.h"

// An entry works on its own copy of the CpuThread, which LLVM keeps in registers. A thread that faults marks
// that copy and returns, and so does each caller in turn.
typedef struct ThreadState {
    CpuThread thread;
    uint8_t leaving;
} ThreadState;

// cpu.c
// The address of one word of a triple at `member` of a ThreadState or an ImageFault.
LLVMValueRef cpu_axis_address(Codegen *codegen, LLVMValueRef base, size_t member, uint32_t axis);
// For a gang that is about to leave: makes the launch values those of one of its lanes.
void cpu_become_lane(Codegen *codegen, LLVMValueRef lane);

// Calls a probe for these `lanes`, whose `values` are in memory.
void cpu_probe_call(Codegen *codegen, LLVMValueRef *operands, LLVMValueRef lanes, LLVMValueRef values,
                    LLVMValueRef stride);

// The results of the last probe, as an i64 or a vector of them.
LLVMValueRef cpu_probe_results_take(Codegen *codegen, LLVMTypeRef type);

// strategy.c
// Decides whether the kernel needs fibers. Returns its schedule if it runs in gangs.
GangSchedule *cpu_strategy_choose(Codegen *codegen, IrFunction *kernel);
// Of the kernel and its helpers, those that may poll or have volatile accesses.
typedef Vec(IrFunction *) Functions;
Functions cpu_waiting_functions(IrFunction *kernel);

// warp_synchronous.c
// By value id: how a volatile access may pass values between the lanes of a warp, as IR_READS and IR_WRITES.
const uint8_t *cpu_exchanges_find(IrFunction *function);

// lockstep.c
// Whether the kernel may be warp-synchronous, so that its lanes must run in lockstep.
bool cpu_needs_lockstep(IrFunction *kernel);
// For such a kernel on fibers, and its helpers.
void cpu_keep_lockstep(IrFunction *kernel);

// progress.c
// What a poll does, as its `as.index`.
typedef enum PollDuty { POLL_YIELDS, POLL_MARKS_AND_YIELDS, POLL_MARKS } PollDuty;
// Has a kernel on fibers, and its helpers, mark their progress (CpuThread.made_progress).
void cpu_mark_progress(IrFunction *kernel);

// entry.c
LLVMValueRef cpu_declare_kernel(Codegen *codegen, IrFunction *kernel);

// atomics.c
LLVMValueRef cpu_atomic(Codegen *codegen, const IrValue *atomic, LLVMValueRef *operands);
void cpu_fence(Codegen *codegen, IrOrder order, IrScope scope);
bool cpu_is_shared(const IrValue *address);
// Whether the atomic only combines a word with its operand.
bool cpu_is_plain_update(const IrValue *atomic);

// math.c
bool cpu_math_has(IrBuiltin builtin);
LLVMValueRef cpu_math(Codegen *codegen, IrBuiltin builtin, LLVMValueRef operand);

// builtins.c
LLVMValueRef cpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
// Whether its lowering calls no library, and so serves for vectors too.
bool cpu_builtin_is_inline(IrBuiltin builtin);
