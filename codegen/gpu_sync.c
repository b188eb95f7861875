// How GPU threads reach each other and the host: atomics, fences, the grid barrier and fault reports. Most is
// inline PTX, since libNVVM drops orderings and has no fences, and since it need not compile what it cannot
// see.
#include "codegen/gpu.h"
#include "image/fault.h"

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
    gpu_ptx(codegen, text, TOUCHES_ANYTHING, IR_VOID, 0, NULL);
}

// A sequentially consistent access is a fence, then the strongest order that the instruction takes.
static const char *order_name(IrAtomicOp op, IrOrder order) {
    if (order == IR_RELAXED) return "relaxed";
    if (op == IR_ATOMIC_LOAD || (order == IR_ACQUIRE && op != IR_ATOMIC_STORE)) return "acquire";
    return op == IR_ATOMIC_STORE || order == IR_RELEASE ? "release" : "acq_rel";
}

static const char *operation_name(IrAtomicOp op, IrType type) {
    static const char *const operations[] = {
        [IR_ATOMIC_LOAD] = "b",          [IR_ATOMIC_STORE] = "b",        [IR_ATOMIC_EXCHANGE] = "exch.b",
        [IR_ATOMIC_COMPARE] = "cas.b",   [IR_ATOMIC_ADD] = "add.u",      [IR_ATOMIC_AND] = "and.b",
        [IR_ATOMIC_OR] = "or.b",         [IR_ATOMIC_XOR] = "xor.b",      [IR_ATOMIC_SMIN] = "min.s",
        [IR_ATOMIC_SMAX] = "max.s",      [IR_ATOMIC_UMIN] = "min.u",     [IR_ATOMIC_UMAX] = "max.u",
        [IR_ATOMIC_INCREMENT] = "inc.u", [IR_ATOMIC_DECREMENT] = "dec.u"};
    return op == IR_ATOMIC_ADD && ir_type_is_float(type) ? "add.f" : operations[op];
}

LLVMValueRef gpu_atomic_instruction(Codegen *codegen, const IrValue *value, const char *qualifiers,
                                    LLVMValueRef *operands) {
    static const char *const operand_lists[] = {NULL, "$0, [$1]", "$0, [$1], $2", "$0, [$1], $2, $3"};
    IrAtomicOp op = value->as.atomic.op;
    bool stores = op == IR_ATOMIC_STORE;
    IrType type = stores ? value->operands[1]->type : value->type;
    const char *instruction = stores ? "st" : op == IR_ATOMIC_LOAD ? "ld" : "atom";
    const char *text =
        arena_format(codegen->arena, "%s%s.%s%u %s;", instruction, qualifiers, operation_name(op, type),
                     ir_type_bits(type), stores ? "[$0], $1" : operand_lists[value->operand_count]);
    return gpu_ptx(codegen, text, TOUCHES_ANYTHING, stores ? IR_VOID : type, value->operand_count, operands);
}

// An atomic whose result is not used need not wait for it, unless a fence is to acquire through it. The
// assembler sees that in a whole program, but nvJitLink gives it relocatable code.
static bool atomic_is_reduction(Codegen *codegen, const IrValue *value) {
    const IrFunction *function = codegen->body.ir;
    const IrValue *root = ir_address_root(value->operands[0]);
    bool is_global = root->op == IR_GLOBAL ? root->as.global->space == IR_SPACE_GLOBAL
                                           : root->op == IR_PARAMETER && !root->as.parameter.size;
    return is_global && function->kernel >= 0 && !(function->effects & IR_WAITS) &&
           !codegen->body.is_used[value->id] && value->as.atomic.op >= IR_ATOMIC_ADD &&
           value->as.atomic.order == IR_RELAXED;
}

static LLVMValueRef reduction_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const char *text =
        arena_format(codegen->arena, "red.relaxed.%s.global.%s%u [$0], $1;", scopes[value->as.atomic.scope],
                     operation_name(value->as.atomic.op, value->type), ir_type_bits(value->type));
    LLVMValueRef address = LLVMBuildAddrSpaceCast(
        codegen->builder, operands[0], LLVMPointerTypeInContext(codegen->context, SPACE_GLOBAL), "");
    return gpu_ptx(codegen, text, TOUCHES_ARGUMENTS, IR_VOID, VALUES(address, operands[1]));
}

// The common kinds stay LLVM's own, so that libNVVM can work out their address space. From compute_100, that
// of CUDA 12 has a verifier that refuses a sum of floats.
bool gpu_atomic_is_common(const Codegen *codegen, const IrValue *value) {
    IrAtomicOp op = value->as.atomic.op;
    if (op == IR_ATOMIC_ADD && ir_type_is_float(value->type) && codegen->options.arch >= 100) return false;
    return op >= IR_ATOMIC_EXCHANGE && op <= IR_ATOMIC_UMAX && value->type != IR_I16 &&
           value->as.atomic.scope != IR_SCOPE_SYSTEM;
}

LLVMValueRef gpu_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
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

_Static_assert(offsetof(ImageFaultChannel, claim) == 0, "READ_CLAIM relies on it");
#define READ_CLAIM "ld.global.u64 claim, [" IMAGE_FAULT_SYMBOL "]; setp.ne.u64 p, claim, 0; "
#define TEST_FAULTED                                                                                         \
    READ_CLAIM "mov.u32 flag, 0; @p ld.volatile.global.u32 flag, [claim]; setp.ne.u32 p, flag, 0; "

static void leave_if_faulted(Codegen *codegen) {
    gpu_ptx(codegen, "{ .reg .pred p; .reg .b32 flag; .reg .b64 claim; " TEST_FAULTED "@p exit; }",
            TOUCHES_ANYTHING, IR_VOID, 0, NULL);
}

// A look at the flag takes two trips to memory, which would more than double a short wait, so few turns take
// one.
void gpu_poll(Codegen *codegen) {
    enum { TURNS_PER_LOOK = 256 };
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef counter = emit_local(codegen, sizeof(uint32_t), sizeof(uint32_t));
    LLVMBuildStore(codegen->output->prologue, emit_integer(codegen, IR_I32, 0), counter);
    LLVMValueRef turns = LLVMBuildAdd(builder, emit_load(codegen, codegen->types[IR_I32], counter, 0),
                                      emit_integer(codegen, IR_I32, 1), "");
    emit_store(codegen, counter, turns, 0);
    LLVMValueRef phase = LLVMBuildAnd(builder, turns, emit_integer(codegen, IR_I32, TURNS_PER_LOOK - 1), "");
    LLVMBasicBlockRef rest = emit_block(codegen), look = emit_block(codegen);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, phase, ""), look, rest);
    LLVMPositionBuilderAtEnd(builder, look);
    leave_if_faulted(codegen);
    emit_rejoin(codegen, rest);
}

// A cooperative launch gets a workspace from the driver, whose second word counts the blocks that have
// arrived. Their shares add up to 2^31, so the last one flips the top bit and leaves the rest at zero. After
// a fault some block may never come: the others then take their shares back, so that the word is sound for
// the next launch.
#define GRID_ARRIVAL(releasing_add, acquiring_load, finish)                                                  \
    "{ .reg .pred p; .reg .b32 a, b, c, share, before, now, flag; .reg .b64 counter, claim;\n"               \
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
    gpu_ptx_together(codegen, arrival, TOUCHES_ANYTHING, IR_VOID, 0, NULL);
    gpu_builtin(codegen, BUILTIN_SYNC_THREADS, NULL);
    leave_if_faulted(codegen);
}

// With an effect on the failing side, libNVVM cannot fold checks together at the price of selects on the
// other.
LLVMValueRef gpu_fault_site(Codegen *codegen, uint32_t site) {
    return gpu_ptx(codegen, arena_format(codegen->arena, "mov.u32 $0, %u;", site), TOUCHES_HIDDEN_STATE,
                   IR_I32, 0, NULL);
}

static void report_store(Text *ptx, const char *type, size_t offset, const char *operand) {
    text_format(ptx, " st.global.%s [record+%zu], %s;", type, offset, operand);
}

// The thread's place is read afresh, so that no register holds it for the sake of a fault.
static void report_thread(Text *ptx, const IrFunction *function, uint32_t axis) {
    char name = "xyz"[axis];
    if (function->logical_block_size[0])
        text_format(ptx, "\n\tmov.u32 b, %u; mov.u64 wide, $%u;", function->logical_block_size[axis],
                    4 + axis);
    else
        text_format(
            ptx,
            "\n\tmov.u32 a, %%tid.%c; cvt.u64.u32 wide, a; mov.u32 a, %%ctaid.%c; mov.u32 b, %%ntid.%c;"
            " mad.wide.u32 wide, a, b, wide;",
            name, name, name);
    report_store(ptx, "u64", offsetof(ImageFault, thread) + axis * sizeof(int64_t), "wide");
    report_store(ptx, "u32", offsetof(ImageFault, block_size) + axis * sizeof(uint32_t), "b");
}

void gpu_fault_report(Codegen *codegen, const Fault *fault) {
    Text ptx = {.arena = codegen->arena};
    text_format(&ptx,
                "{ .reg .pred p; .reg .b32 a, b; .reg .b64 claim, record, wide;\n"
                "\t" READ_CLAIM "@!p trap;\n"
                "\tatom.global.cas.b32 a, [claim], 0, 1; setp.ne.u32 p, a, 0; @p exit;\n"
                "\tld.global.u64 record, [" IMAGE_FAULT_SYMBOL
                "+%zu]; ld.global.u64 wide, [" IMAGE_FAULT_SYMBOL "+%zu];\n\t",
                offsetof(ImageFaultChannel, record), offsetof(ImageFaultChannel, module));
    report_store(&ptx, "u64", offsetof(ImageFault, module), "wide");
    report_store(&ptx, "u32", offsetof(ImageFault, kernel), "$0");
    report_store(&ptx, "u32", offsetof(ImageFault, site), "$1");
    report_store(&ptx, "u64", offsetof(ImageFault, index), "$2");
    report_store(&ptx, "u64", offsetof(ImageFault, extent), "$3");
    for (uint32_t axis = 0; axis < 3; axis++) report_thread(&ptx, codegen->body.ir, axis);
    text_format(&ptx, "\n\tst.volatile.global.u32 [record+%zu], 1; exit; }", offsetof(ImageFault, ready));
    LLVMValueRef operands[] = {codegen->body.hidden[HIDDEN_KERNEL],
                               fault->site,
                               fault->index,
                               fault->extent,
                               fault->thread[0],
                               fault->thread[1],
                               fault->thread[2]};
    gpu_ptx(codegen, ptx.data, TOUCHES_ANYTHING, IR_VOID, COUNT_OF(operands) - (fault->thread[0] ? 0 : 3),
            operands);
}
