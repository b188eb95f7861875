// How a GPU thread reports a fault (image/fault.h), and how threads that wait learn of one. It is inline PTX,
// since libNVVM need not compile what it cannot see.
#include "codegen/gpu.h"

_Static_assert(offsetof(ImageFaultChannel, claim) == 0, "READ_CLAIM relies on it");

void gpu_leave_if_faulted(Codegen *codegen) {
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
    gpu_leave_if_faulted(codegen);
    emit_rejoin(codegen, rest);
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
