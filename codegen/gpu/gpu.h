// What the files of the GPU target share.
#pragma once

#include "codegen/lowering.h"
#include "image/fault.h"

// Since sm_70 PTX has a memory model, and the lanes of a warp are scheduled independently.
static inline bool gpu_is_legacy(const Codegen *codegen) { return codegen->options.arch < 70; }

// gpu.c
// Refuses the instruction that is being lowered, unless the target is `arch` or later.
void gpu_require(Codegen *codegen, const char *what, uint32_t arch);

// ptx.c
LLVMValueRef gpu_assembly(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
// Inline PTX with at most one result, which is $0; the arguments follow. The constraints come from the types.
LLVMValueRef gpu_ptx(Codegen *codegen, const char *text, MemoryEffects effects, IrType result, uint32_t count,
                     LLVMValueRef *arguments);
// The same, for a convergent operation of a warp or a block.
LLVMValueRef gpu_ptx_convergent(Codegen *codegen, const char *text, MemoryEffects effects, IrType result,
                                uint32_t count, LLVMValueRef *arguments);
LLVMValueRef gpu_cached(Codegen *codegen, IrCache cache, LLVMTypeRef type, LLVMValueRef address,
                        LLVMValueRef stored);

// float16.c
LLVMValueRef gpu_float16(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
const char *gpu_float16_type(IrBuiltin builtin); // as PTX spells it
bool gpu_has_float16_atomic(const Codegen *codegen, const IrValue *atomic);

// builtins.c
LLVMValueRef gpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
// A builtin as this line of PTX, with the types and effects of its row.
LLVMValueRef gpu_instruction(Codegen *codegen, IrBuiltin builtin, const char *text, LLVMValueRef *operands);

// long_sums.c
LLVMValueRef gpu_cut_sum(Codegen *codegen, const IrValue *value, LLVMValueRef lowered);

// opaque.c
void gpu_hide_operands(Codegen *codegen, const IrValue *call, LLVMValueRef *operands);

// sync.c
// Whether LLVM's own instruction can do this update, leaving its order aside.
bool gpu_atomic_is_common(const Codegen *codegen, const IrValue *value);
// One ld, st or atom, with qualifiers such as ".relaxed.gpu".
LLVMValueRef gpu_atomic_instruction(Codegen *codegen, const IrValue *value, const char *qualifiers,
                                    LLVMValueRef *operands);
LLVMValueRef gpu_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
void gpu_fence(Codegen *codegen, IrOrder order, IrScope scope);
bool gpu_async(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
void gpu_sync_grid(Codegen *codegen);

// fault.c
// PTX that sets the predicate p, using the register `claim`: whether a thread of this launch has faulted. Its
// operands are TICKET.
#define TEST_FAULTED                                                                                         \
    "setp.ne.u64 p, $0, 0; @p ld.volatile.global.u64 claim, [$0]; @p setp.eq.u64 p, claim, $1; "
#define TICKET(codegen) VALUES((codegen)->body.hidden[HIDDEN_PORT], (codegen)->body.hidden[HIDDEN_NUMBER])
void gpu_leave_if_faulted(Codegen *codegen);
void gpu_poll(Codegen *codegen, const IrValue *poll);
LLVMValueRef gpu_fault_site(Codegen *codegen, uint32_t site);
void gpu_fault_report(Codegen *codegen, const Fault *fault);

// legacy.c
extern const char *const legacy_instructions[BUILTIN_COUNT]; // where they differ from builtins.c's
LLVMValueRef legacy_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
void legacy_fence(Codegen *codegen, IrScope scope);
