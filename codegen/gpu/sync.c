// Synchronization on the GPU: atomics, fences, asynchronous copies and the grid barrier. Most is inline PTX,
// since libNVVM drops orderings and has no fences.
#include "codegen/gpu/gpu.h"

static const char *const scopes[] = {
    [IR_SCOPE_BLOCK] = "cta", [IR_SCOPE_DEVICE] = "gpu", [IR_SCOPE_SYSTEM] = "sys"};

void gpu_fence(Codegen *codegen, IrOrder order, IrScope scope) {
    if (order == IR_RELAXED) return;
    if (gpu_is_legacy(codegen)) {
        legacy_fence(codegen, scope);
        return;
    }
    const char *text =
        arena_format(codegen->arena, "fence.%s.%s;", order == IR_SEQ_CST ? "sc" : "acq_rel", scopes[scope]);
    gpu_ptx(codegen, text, MEMORY_ANY, IR_VOID, 0, NULL);
}

// A sequentially consistent access is a fence, then the strongest order that the instruction takes.
static const char *order_name(IrAtomicOp op, IrOrder order) {
    if (order == IR_RELAXED) return "relaxed";
    if (op == IR_ATOMIC_LOAD || (order == IR_ACQUIRE && op != IR_ATOMIC_STORE)) return "acquire";
    return op == IR_ATOMIC_STORE || order == IR_RELEASE ? "release" : "acq_rel";
}

// With its type, as in "add.u32".
static const char *operation_name(Arena *arena, const IrValue *atomic, IrType type) {
    static const char *const operations[] = {
        [IR_ATOMIC_LOAD] = "b",          [IR_ATOMIC_STORE] = "b",        [IR_ATOMIC_EXCHANGE] = "exch.b",
        [IR_ATOMIC_COMPARE] = "cas.b",   [IR_ATOMIC_ADD] = "add.u",      [IR_ATOMIC_AND] = "and.b",
        [IR_ATOMIC_OR] = "or.b",         [IR_ATOMIC_XOR] = "xor.b",      [IR_ATOMIC_SMIN] = "min.s",
        [IR_ATOMIC_SMAX] = "max.s",      [IR_ATOMIC_UMIN] = "min.u",     [IR_ATOMIC_UMAX] = "max.u",
        [IR_ATOMIC_INCREMENT] = "inc.u", [IR_ATOMIC_DECREMENT] = "dec.u"};
    IrAtomicOp op = atomic->as.atomic.op;
    if (ir_atomic_is_float16(op))
        return arena_format(arena, "add.noftz.%s", gpu_float16_type(float16_atomic_sum(atomic)));
    return arena_format(arena, "%s%u",
                        op == IR_ATOMIC_ADD && ir_type_is_float(type) ? "add.f" : operations[op],
                        ir_type_bits(type));
}

// Swaps the word that holds the 16 bits, and tries again if only the other half had changed. GPUs before
// sm_70 lack atom.cas.b16, and CUDA 13's assembler never finishes one whose address is a small constant.
static const char *short_compare_text(Arena *arena, const char *qualifiers) {
    return arena_format(
        arena,
        "{ .reg .pred p; .reg .b32 shift, expected, wanted, seen, guess, changed; .reg .b64 word;\n"
        "\tand.b64 word, $1, -4; cvt.u32.u64 shift, $1; and.b32 shift, shift, 2; shl.b32 shift, shift, 3;\n"
        "\tcvt.u32.u16 expected, $2; cvt.u32.u16 wanted, $3; ld.volatile.b32 seen, [word];\n"
        "again:\n"
        "\tbfi.b32 guess, expected, seen, shift, 16; bfi.b32 changed, wanted, seen, shift, 16;\n"
        "\tatom%s.cas.b32 seen, [word], guess, changed; bfe.u32 changed, seen, shift, 16;\n"
        "\tsetp.ne.u32 p, seen, guess; setp.eq.and.u32 p, changed, expected, p; @p bra again;\n"
        "\tcvt.u16.u32 $0, changed; }",
        qualifiers);
}

LLVMValueRef gpu_atomic_instruction(Codegen *codegen, const IrValue *value, const char *qualifiers,
                                    LLVMValueRef *operands) {
    static const char *const operand_lists[] = {NULL, "$0, [$1]", "$0, [$1], $2", "$0, [$1], $2, $3"};
    IrAtomicOp op = value->as.atomic.op;
    bool stores = op == IR_ATOMIC_STORE;
    IrType type = stores ? value->operands[1]->type : value->type;
    const char *instruction = stores ? "st" : op == IR_ATOMIC_LOAD ? "ld" : "atom";
    const char *text = type == IR_I16 && op == IR_ATOMIC_COMPARE
                           ? short_compare_text(codegen->arena, qualifiers)
                           : arena_format(codegen->arena, "%s%s.%s %s;", instruction, qualifiers,
                                          operation_name(codegen->arena, value, type),
                                          stores ? "[$0], $1" : operand_lists[value->operand_count]);
    return gpu_ptx(codegen, text, MEMORY_ANY, stores ? IR_VOID : type, value->operand_count, operands);
}

// An atomic whose result is not used need not wait for it, unless a fence is to acquire through it. The
// assembler takes the fence of a fault's report for such a one.
static bool atomic_is_reduction(Codegen *codegen, const IrValue *value) {
    const IrFunction *function = codegen->body.ir;
    const IrValue *root = ir_address_root(value->operands[0]);
    bool is_global = root->op == IR_GLOBAL ? root->as.global->space == IR_SPACE_GLOBAL
                                           : root->op == IR_PARAMETER && !root->as.parameter.size;
    return is_global && function->kernel >= 0 && !(function->effects & IR_WAITS) &&
           !codegen->body.is_used[value->id] && ir_atomic_combines(value->as.atomic.op) &&
           value->as.atomic.order == IR_RELAXED;
}

static LLVMValueRef reduction_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const char *text =
        arena_format(codegen->arena, "red.relaxed.%s.global.%s [$0], $1;", scopes[value->as.atomic.scope],
                     operation_name(codegen->arena, value, value->type));
    LLVMValueRef address = LLVMBuildAddrSpaceCast(
        codegen->builder, operands[0], LLVMPointerTypeInContext(codegen->context, SPACE_GLOBAL), "");
    return gpu_ptx(codegen, text, MEMORY_ARGUMENTS, IR_VOID, VALUES(address, operands[1]));
}

// The common kinds stay LLVM's own, so that libNVVM can work out their address space. From compute_100, that
// of CUDA 12 has a verifier that refuses a sum of floats.
bool gpu_atomic_is_common(const Codegen *codegen, const IrValue *value) {
    IrAtomicOp op = value->as.atomic.op;
    if (op == IR_ATOMIC_ADD && ir_type_is_float(value->type) && codegen->options.arch >= 100) return false;
    return (op == IR_ATOMIC_EXCHANGE || op == IR_ATOMIC_COMPARE || ir_atomic_is_arithmetic(op)) &&
           value->type != IR_I16 && value->as.atomic.scope != IR_SCOPE_SYSTEM;
}

static LLVMValueRef atomic_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    if (gpu_is_legacy(codegen)) return legacy_atomic(codegen, value, operands);
    if (atomic_is_reduction(codegen, value)) return reduction_lower(codegen, value, operands);
    IrOrder order = value->as.atomic.order;
    if (order == IR_RELAXED && gpu_atomic_is_common(codegen, value))
        return lower_atomic(codegen, value, operands, IR_RELAXED);
    if (order == IR_SEQ_CST) gpu_fence(codegen, order, value->as.atomic.scope);
    const char *qualifiers = arena_format(codegen->arena, ".%s.%s", order_name(value->as.atomic.op, order),
                                          scopes[value->as.atomic.scope]);
    return gpu_atomic_instruction(codegen, value, qualifiers, operands);
}

// An atomic on a thread's own memory would ruin the context. Where the address may be such, it is tested.
LLVMValueRef gpu_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const IrValue *root = ir_address_root(value->operands[0]);
    bool is_argument = root->op == IR_PARAMETER && codegen->body.ir->kernel >= 0;
    if (root->op == IR_LOCAL || (is_argument && root->as.parameter.size))
        return lower_atomic_plainly(codegen, value, operands);
    if (is_argument || root->op == IR_GLOBAL || root->op == IR_SHARED_AT)
        return atomic_lower(codegen, value, operands);
    bool has_result = value->type != IR_VOID;
    LLVMValueRef is_own = emit_call(codegen, "llvm.nvvm.isspacep.local", IR_I1, 1, operands);
    EmitFork fork = emit_fork(codegen, LLVMBuildNot(codegen->builder, is_own, ""));
    emit_otherwise(codegen, &fork, atomic_lower(codegen, value, operands));
    LLVMValueRef old = lower_atomic_plainly(codegen, value, operands);
    return emit_join(codegen, &fork, has_result ? old : NULL);
}

// Only the widest copy can pass by the first-level cache.
bool gpu_async(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    enum { WIDEST_COPY = 16 };
    if (value->flags & IR_UNALIGNED) {
        gpu_ptx_convergent(codegen, "barrier.sync 0;", MEMORY_ANY, IR_VOID, 0, NULL);
        return true;
    }
    if (codegen->options.arch < IR_FIRST_ASYNC_ARCH) return false;
    if (value->op == IR_AWAIT_COPIES) {
        const char *text = arena_format(codegen->arena, "cp.async.commit_group; cp.async.wait_group %ld;",
                                        value->operands[0]->as.bits);
        gpu_ptx(codegen, text, MEMORY_ANY, IR_VOID, 0, NULL);
        return true;
    }
    uint32_t size = value->as.memory.size;
    const char *text = arena_format(codegen->arena, "cp.async.%s.shared.global [$0], [$1], %u;",
                                    size == WIDEST_COPY ? "cg" : "ca", size);
    LLVMValueRef to = emit_resize(codegen, gpu_builtin(codegen, BUILTIN_SHARED_OFFSET, operands), IR_I32);
    LLVMValueRef from = LLVMBuildAddrSpaceCast(codegen->builder, operands[1],
                                               LLVMPointerTypeInContext(codegen->context, SPACE_GLOBAL), "");
    gpu_ptx(codegen, text, MEMORY_ANY, IR_VOID, VALUES(to, from));
    return true;
}

// A cooperative launch gets a workspace from the driver, whose second word counts the blocks that have
// arrived. Their shares add up to 2^31, so the last one flips the top bit and leaves the rest at zero. After
// a fault some block may never come: the others then take their shares back, so that the word is sound for
// the next launch.
#define GRID_ARRIVAL(releasing_add, acquiring_load, finish)                                                  \
    "{ .reg .pred p; .reg .b32 a, b, c, share, before, now; .reg .b64 counter, claim;\n"                     \
    "\tmov.u32 a, %tid.x; mov.u32 b, %tid.y; mov.u32 c, %tid.z; or.b32 a, a, b; or.b32 a, a, c;\n"           \
    "\tsetp.ne.u32 p, a, 0; @p bra done;\n"                                                                  \
    "\tmov.u32 a, %envreg2; mov.u32 b, %envreg1; mov.b64 counter, {a, b};\n"                                 \
    "\tmov.u32 a, %nctaid.x; mov.u32 b, %nctaid.y; mov.u32 c, %nctaid.z;\n"                                  \
    "\tmul.lo.u32 a, a, b; mul.lo.u32 a, a, c; sub.u32 share, 0x80000001, a;\n"                              \
    "\tmov.u32 a, %ctaid.x; mov.u32 b, %ctaid.y; mov.u32 c, %ctaid.z; or.b32 a, a, b; or.b32 a, a, c;\n"     \
    "\tsetp.eq.u32 p, a, 0; selp.u32 share, share, 1, p;\n"                                                  \
    "\t" releasing_add ".u32 before, [counter+4], share;\n"                                                  \
    "waiting:\n"                                                                                             \
    "\t" acquiring_load                                                                                      \
    ".u32 now, [counter+4]; xor.b32 a, now, before; setp.lt.s32 p, a, 0; @p bra passed;\n"                   \
    "\t" TEST_FAULTED "@!p bra waiting;\n"                                                                   \
    "\tsub.u32 a, now, share; atom.cas.b32 a, [counter+4], now, a; setp.ne.u32 p, a, now; @p bra waiting;\n" \
    "passed: " finish "\n"                                                                                   \
    "done: }"

void gpu_sync_grid(Codegen *codegen) {
    const char *arrival = gpu_is_legacy(codegen)
                              ? GRID_ARRIVAL("membar.gl; atom.add", "ld.volatile", "membar.gl;")
                              : GRID_ARRIVAL("atom.release.gpu.add", "ld.acquire.gpu", "");
    gpu_builtin(codegen, BUILTIN_SYNC_THREADS, NULL);
    gpu_ptx_convergent(codegen, arrival, MEMORY_ANY, IR_VOID, TICKET(codegen));
    gpu_builtin(codegen, BUILTIN_SYNC_THREADS, NULL);
    gpu_leave_if_faulted(codegen);
}
