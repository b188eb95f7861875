// What stands in for PTX's newer instructions on GPUs before sm_70. Atomics have no orders there, so fences
// surround them, and before sm_60 no scopes. Each stand-in writes $0 last, since it may share a register with
// an operand.
#include "codegen/gpu/gpu.h"

enum { FIRST_SCOPED_ARCH = 60 }; // which also brought the atomic sum of doubles

// The lanes agree on one value at a time, until none is left.
#define MATCH(bits, share)                                                                                   \
    "{ .reg .pred p; .reg .b32 left, lane, low, high, same, own; .reg .b" bits " theirs;\n"                  \
    "\tsetp.eq.u32 p, 0, 0; vote.sync.ballot.b32 left, p, $1; mov.u32 own, 0;\n"                             \
    "next:\n"                                                                                                \
    "\tbfind.u32 lane, left; " share "\n"                                                                    \
    "\tsetp.eq.b" bits " p, theirs, $2; vote.sync.ballot.b32 same, p, $1; selp.b32 own, same, own, p;\n"     \
    "\txor.b32 left, left, same; setp.ne.u32 p, left, 0; @p bra next;\n"                                     \
    "\tmov.b32 $0, own; }"
#define FROM_LANE(to, from) "shfl.sync.idx.b32 " to ", " from ", lane, 31, $1; "

const char *const legacy_instructions[BUILTIN_COUNT] = {
    [BUILTIN_WARP_MATCH32] = MATCH("32", FROM_LANE("theirs", "$2")),
    [BUILTIN_WARP_MATCH64] = MATCH("64", "mov.b64 {low, high}, $2; " FROM_LANE("low", "low")
                                             FROM_LANE("high", "high") "mov.b64 theirs, {low, high};"),
    // Like nanosleep, it waits a millisecond at most.
    [BUILTIN_SLEEP_NS] =
        ("{ .reg .pred p; .reg .b32 span; .reg .b64 now, end;\n"
         "\tmin.u32 span, $0, 1000000; mov.u64 now, %globaltimer; mad.wide.u32 end, span, 1, now;\n"
         "waiting:\n"
         "\tmov.u64 now, %globaltimer; setp.lt.u64 p, now, end; @p bra waiting; }"),
};

void legacy_fence(Codegen *codegen, IrScope scope) {
    static const char *const fences[] = {[IR_SCOPE_BLOCK] = "membar.cta;",
                                         [IR_SCOPE_DEVICE] = "membar.gl;",
                                         [IR_SCOPE_SYSTEM] = "membar.sys;"};
    gpu_ptx(codegen, fences[scope], MEMORY_ANY, IR_VOID, 0, NULL);
}

static const char double_add_text[] =
    "{ .reg .pred p; .reg .b64 seen, guess, sum; ld.volatile.b64 seen, [$1];\n"
    "again:\n"
    "\tmov.b64 guess, seen; add.rn.f64 sum, guess, $2; atom.cas.b64 seen, [$1], guess, sum;\n"
    "\tsetp.ne.b64 p, seen, guess; @p bra again;\n"
    "\tmov.b64 $0, seen; }";

static LLVMValueRef update_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    bool has_scopes = codegen->options.arch >= FIRST_SCOPED_ARCH;
    bool is_system = value->as.atomic.scope == IR_SCOPE_SYSTEM;
    if (is_system) gpu_require(codegen, "an atomic update with memory_scope_system", FIRST_SCOPED_ARCH);
    const char *scope = is_system ? ".sys" : ""; // the device's scope serves a block too
    if (value->type == IR_F64 && value->as.atomic.op == IR_ATOMIC_ADD && !has_scopes)
        return gpu_ptx(codegen, double_add_text, MEMORY_ANY, value->type, value->operand_count, operands);
    return gpu_atomic_is_common(codegen, value) ? lower_atomic(codegen, value, operands, IR_RELAXED)
                                                : gpu_atomic_instruction(codegen, value, scope, operands);
}

LLVMValueRef legacy_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    IrAtomicOp op = value->as.atomic.op;
    IrOrder order = value->as.atomic.order;
    // As elsewhere, an order that does not suit a load or a store means the one that does.
    bool is_ordered = order != IR_RELAXED, loads = op == IR_ATOMIC_LOAD, stores = op == IR_ATOMIC_STORE;
    bool releases = loads ? order == IR_SEQ_CST : is_ordered && (stores || order != IR_ACQUIRE);
    bool acquires = is_ordered && !stores && (loads || order != IR_RELEASE);
    if (releases) legacy_fence(codegen, value->as.atomic.scope);
    LLVMValueRef result = loads || stores ? gpu_atomic_instruction(codegen, value, ".volatile", operands)
                                          : update_lower(codegen, value, operands);
    if (acquires) legacy_fence(codegen, value->as.atomic.scope);
    return result;
}
