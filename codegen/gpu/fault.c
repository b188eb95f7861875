// How a GPU thread reports a fault (image/fault.h), and how threads that wait learn of one. It is inline PTX,
// since libNVVM need not compile what it cannot see.
#include "codegen/gpu/gpu.h"

// Without a ticket a kernel has no checks, or traps.
static bool body_lacks_ticket(const Codegen *codegen) {
    return LLVMIsNull(codegen->body.hidden[HIDDEN_PORT]);
}

void gpu_leave_if_faulted(Codegen *codegen) {
    if (body_lacks_ticket(codegen)) return;
    gpu_ptx(codegen, "{ .reg .pred p; .reg .b64 claim; " TEST_FAULTED "@p exit; }", MEMORY_ANY, IR_VOID,
            TICKET(codegen));
}

// Reading the claim is a trip to memory, which would double a short wait, so few iterations do it.
void gpu_poll(Codegen *codegen, const IrValue *poll) {
    (void)poll;
    enum { POLL_INTERVAL = 256 };
    if (body_lacks_ticket(codegen)) return;
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef counter = emit_local(codegen, sizeof(uint32_t), sizeof(uint32_t));
    LLVMBuildStore(codegen->output->prologue, emit_integer(codegen, IR_I32, 0), counter);
    LLVMValueRef iterations = LLVMBuildAdd(builder, emit_load(codegen, codegen->types[IR_I32], counter, 0),
                                           emit_integer(codegen, IR_I32, 1), "");
    emit_store(codegen, counter, iterations, 0);
    LLVMValueRef phase =
        LLVMBuildAnd(builder, iterations, emit_integer(codegen, IR_I32, POLL_INTERVAL - 1), "");
    LLVMBasicBlockRef rest = emit_block(codegen), test = emit_block(codegen);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, phase, ""), test, rest);
    LLVMPositionBuilderAtEnd(builder, test);
    gpu_leave_if_faulted(codegen);
    emit_rejoin(codegen, rest);
}

// With an effect on the failing side, libNVVM cannot fold checks together at the price of selects on the
// other.
LLVMValueRef gpu_fault_site(Codegen *codegen, uint32_t site) {
    return gpu_ptx(codegen, arena_format(codegen->arena, "mov.u32 $0, %u;", site), MEMORY_INACCESSIBLE,
                   IR_I32, 0, NULL);
}

static void report_store(Text *ptx, const char *type, size_t offset, const char *operand) {
    text_format(ptx, " st.global.%s [record+%zu], %s;", type, offset, operand);
}

// The thread's place is read afresh, so that no register holds it for the sake of a fault.
static void report_thread(Text *ptx, const IrFunction *function, uint32_t axis) {
    char name = "xyz"[axis];
    if (function->logical_block_size[0])
        text_format(ptx, "\n\tmov.u32 b, $%u; mov.u64 wide, $%u;", 9 + axis, 6 + axis);
    else
        text_format(
            ptx,
            "\n\tmov.u32 a, %%tid.%c; cvt.u64.u32 wide, a; mov.u32 a, %%ctaid.%c; mov.u32 b, %%ntid.%c;"
            " mad.wide.u32 wide, a, b, wide;",
            name, name, name);
    report_store(ptx, "u64", offsetof(ImageFault, thread) + axis * sizeof(int64_t), "wide");
    report_store(ptx, "u32", offsetof(ImageFault, block_size) + axis * sizeof(uint32_t), "b");
}

// Leaves unless this is the launch's first thread to fail. It then finds its place in the log.
static void report_claim(Text *ptx) {
    text_format(ptx,
                "\tatom.global.exch.b64 wide, [$0], $1; setp.eq.u64 p, wide, $1; @p exit;\n"
                "\tld.global.u64 log, [$0+%zu]; ld.volatile.global.u32 a, [log+%zu];\n"
                "\tand.b32 b, a, %d; mad.wide.u32 record, b, %zu, log; add.u64 record, record, %zu;\n",
                offsetof(ImagePort, log), offsetof(ImageFaultLog, count), IMAGE_LOG_RECORDS - 1,
                sizeof(ImageFault), offsetof(ImageFaultLog, ring));
    text_format(ptx,
                "\tld.volatile.global.u32 b, [record+%zu]; setp.eq.u32 p, b, 0; add.u32 a, a, 1;\n"
                "\t@p st.volatile.global.u32 [log+%zu], a; @!p add.u64 record, log, %zu;\n",
                offsetof(ImageFault, ready), offsetof(ImageFaultLog, count), offsetof(ImageFaultLog, spill));
}

// The host may look while the kernel runs.
static void report_publish(Text *ptx) {
    text_format(ptx,
                "\n\tmembar.sys; st.volatile.global.u32 [record+%zu], 1; ld.global.u64 wide, [log+%zu];"
                " membar.sys; st.volatile.global.u32 [wide], 1; exit; }",
                offsetof(ImageFault, ready), offsetof(ImageFaultLog, doorbell));
}

void gpu_fault_report(Codegen *codegen, const Fault *fault) {
    if (body_lacks_ticket(codegen)) {
        gpu_ptx(codegen, "trap;", MEMORY_ANY, IR_VOID, 0, NULL);
        return;
    }
    Text ptx = {.arena = codegen->arena};
    text_add(&ptx, "{ .reg .pred p; .reg .b32 a, b; .reg .b64 log, record, wide;\n");
    if (codegen->body.ir->kernel < 0) text_add(&ptx, "\tsetp.eq.u64 p, $0, 0; @p trap;\n");
    report_claim(&ptx);
    text_format(&ptx, "\tld.global.u64 wide, [" IMAGE_FAULT_SYMBOL "+%zu];\n\t",
                offsetof(ImageFaultChannel, module));
    report_store(&ptx, "u64", offsetof(ImageFault, module), "wide");
    report_store(&ptx, "u64", offsetof(ImageFault, number), "$1");
    report_store(&ptx, "u32", offsetof(ImageFault, kernel), "$2");
    report_store(&ptx, "u32", offsetof(ImageFault, site), "$3");
    report_store(&ptx, "u64", offsetof(ImageFault, index), "$4");
    report_store(&ptx, "u64", offsetof(ImageFault, extent), "$5");
    for (uint32_t axis = 0; axis < 3; axis++) report_thread(&ptx, codegen->body.ir, axis);
    report_publish(&ptx);
    const LLVMValueRef *hidden = codegen->body.hidden;
    LLVMValueRef operands[] = {hidden[HIDDEN_PORT],  hidden[HIDDEN_NUMBER], hidden[HIDDEN_KERNEL],
                               fault->site,          fault->index,          fault->extent,
                               fault->thread[0],     fault->thread[1],      fault->thread[2],
                               fault->block_size[0], fault->block_size[1],  fault->block_size[2]};
    gpu_ptx(codegen, ptx.data, MEMORY_ANY, IR_VOID, COUNT_OF(operands) - (fault->thread[0] ? 0 : 6),
            operands);
}
