// The cpu target: launch values, faults and printing. entry.c says how its kernels are called.
#include "codegen/cpu/cpu.h"
#include "codegen/cpu/gang/gang.h"
#include "codegen/cpu/jit/jit.h"
#include "image/fault.h"

#include <stdalign.h>

LLVMValueRef cpu_axis_address(Codegen *codegen, LLVMValueRef base, size_t member, uint32_t axis) {
    return emit_field(codegen, base, member + axis * sizeof(uint32_t));
}

static bool cpu_lower_blocks(Codegen *codegen) {
    const GangSchedule *schedule = object_find(&codegen->schedules, codegen->body.ir);
    if (schedule) gang_lower(codegen, schedule);
    return schedule;
}

static LLVMValueRef cpu_launch(Codegen *codegen, IrLaunchKind kind, uint32_t axis) {
    static const size_t members[] = {[IR_THREAD_IDX] = offsetof(CpuThread, thread),
                                     [IR_BLOCK_IDX] = offsetof(CpuThread, block),
                                     [IR_BLOCK_DIM] = offsetof(CpuThread, block_size),
                                     [IR_GRID_DIM] = offsetof(CpuThread, grid_size)};
    return emit_load(codegen, codegen->types[IR_I32],
                     cpu_axis_address(codegen, codegen->body.hidden[HIDDEN_THREAD], members[kind], axis), 0);
}

static LLVMValueRef thread_pointer(Codegen *codegen, size_t member) {
    return emit_load(codegen, codegen->types[IR_PTR],
                     emit_field(codegen, codegen->body.hidden[HIDDEN_THREAD], member), 0);
}

static LLVMValueRef cpu_shared_base(Codegen *codegen, uint32_t alignment) {
    (void)alignment;
    return thread_pointer(codegen, offsetof(CpuThread, shared));
}

void cpu_become_lane(Codegen *codegen, LLVMValueRef lane) {
    emit_store(codegen, emit_field(codegen, codegen->body.hidden[HIDDEN_THREAD], offsetof(CpuThread, thread)),
               LLVMBuildAdd(codegen->builder, cpu_launch(codegen, IR_THREAD_IDX, 0), lane, ""), 0);
}

static LLVMValueRef leaving_address(Codegen *codegen) {
    return emit_field(codegen, codegen->body.hidden[HIDDEN_THREAD], offsetof(ThreadState, leaving));
}

static void leaving_mark(Codegen *codegen) {
    emit_store(codegen, leaving_address(codegen), emit_integer(codegen, IR_I8, true), 0);
}

static void leave_if(Codegen *codegen, LLVMValueRef flag) {
    LLVMBasicBlockRef next = emit_rarely(codegen, LLVMBuildIsNull(codegen->builder, flag, ""));
    leaving_mark(codegen);
    lower_early_return(codegen);
    LLVMPositionBuilderAtEnd(codegen->builder, next);
}

static void cpu_after_faulting_call(Codegen *codegen) {
    leave_if(codegen, emit_load(codegen, codegen->types[IR_I8], leaving_address(codegen), 0));
}

static void cpu_poll(Codegen *codegen, const IrValue *poll) {
    if (poll->as.index != POLL_YIELDS)
        emit_store(
            codegen,
            emit_field(codegen, codegen->body.hidden[HIDDEN_FIBER], offsetof(CpuThread, made_progress)),
            emit_integer(codegen, IR_I8, true), 0);
    if (poll->as.index == POLL_MARKS) return;
    leave_if(codegen, emit_call(codegen, "kcc_poll", IR_I32,
                                VALUES(codegen->body.hidden[HIDDEN_FIBER],
                                       thread_pointer(codegen, offsetof(CpuThread, channel)))));
}

void cpu_probe_call(Codegen *codegen, LLVMValueRef *operands, LLVMValueRef lanes, LLVMValueRef values,
                    LLVMValueRef stride) {
    LLVMValueRef first = emit_reinterpret(codegen, operands[PROBE_OPERAND_FIRST], IR_I64);
    LLVMValueRef second = emit_reinterpret(codegen, operands[PROBE_OPERAND_SECOND], IR_I64);
    leave_if(codegen, emit_call(codegen, JIT_PROBE, IR_I32,
                                VALUES(codegen->body.hidden[HIDDEN_THREAD], operands[PROBE_OPERAND_SITE],
                                       lanes, values, first, second, stride)));
}

// In the prologue, since LLVM cannot know that the checker leaves it alone.
static LLVMValueRef read_only_bytes_load(Codegen *codegen, uint64_t parameter) {
    codegen->builder = codegen->output->prologue;
    LLVMValueRef table = thread_pointer(codegen, offsetof(CpuThread, read_only_bytes));
    LLVMValueRef bytes = emit_load(codegen, codegen->types[IR_I64],
                                   emit_field(codegen, table, parameter * sizeof(uint64_t)), 0);
    codegen->builder = codegen->output->builder;
    return bytes;
}

LLVMValueRef cpu_probe_results_take(Codegen *codegen, LLVMTypeRef type) {
    LLVMValueRef address = thread_pointer(codegen, offsetof(CpuThread, probe_results));
    LLVMValueRef results = emit_load(codegen, type, address, sizeof(uint64_t));
    emit_store(codegen, address, LLVMConstNull(type), sizeof(uint64_t));
    return results;
}

static void probe_report(Codegen *codegen, LLVMValueRef *operands) {
    LLVMBasicBlockRef next =
        emit_rarely(codegen, LLVMBuildNot(codegen->builder, operands[PROBE_OPERAND_WHEN], ""));
    LLVMValueRef value = emit_local(codegen, sizeof(uint64_t), sizeof(uint64_t));
    emit_store(codegen, value, operands[PROBE_OPERAND_VALUE], 0);
    cpu_probe_call(codegen, operands, emit_integer(codegen, IR_I32, 1), value,
                   emit_integer(codegen, IR_I64, 0));
    emit_rejoin(codegen, next);
}

static LLVMValueRef cpu_probe(Codegen *codegen, const IrValue *probe, LLVMValueRef *operands) {
    if (probe->op == IR_READ_ONLY_BYTES) return read_only_bytes_load(codegen, probe->operands[0]->as.bits);
    if (!LLVMIsNull(operands[PROBE_OPERAND_WHEN])) probe_report(codegen, operands);
    return probe->type == IR_VOID ? NULL : cpu_probe_results_take(codegen, codegen->types[IR_I64]);
}

static LLVMValueRef cpu_fault_site(Codegen *codegen, uint32_t site) {
    return emit_integer(codegen, IR_I32, site);
}

static void cpu_fault_report(Codegen *codegen, const Fault *fault) {
    LLVMValueRef record = emit_local(codegen, sizeof(ImageFault), alignof(ImageFault));
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, index)), fault->index, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, extent)), fault->extent, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, site)), fault->site, 0);
    emit_store(codegen, emit_field(codegen, record, offsetof(ImageFault, kernel)),
               codegen->body.hidden[HIDDEN_KERNEL], 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        LLVMValueRef thread = fault->thread[axis] ?: lower_launch(codegen, IR_GLOBAL_IDX, axis);
        LLVMValueRef size = fault->block_size[axis] ?: lower_launch(codegen, IR_BLOCK_DIM, axis);
        emit_store(codegen,
                   emit_field(codegen, record, offsetof(ImageFault, thread) + axis * sizeof(int64_t)), thread,
                   0);
        emit_store(codegen, cpu_axis_address(codegen, record, offsetof(ImageFault, block_size), axis), size,
                   0);
    }
    LLVMValueRef channel = thread_pointer(codegen, offsetof(CpuThread, channel));
    LLVMValueRef abort_flag = thread_pointer(codegen, offsetof(CpuThread, abort_flag));
    emit_call_attribute(
        codegen, emit_call(codegen, "kcc_report", IR_VOID, VALUES(channel, record, abort_flag)), "cold");
    leaving_mark(codegen);
}

// LLVM's saturating conversion would take a vector apart.
static LLVMValueRef cpu_arithmetic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    if (value->op != IR_FTOS && value->op != IR_FTOU) return NULL;
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef real = operands[0];
    IrType from = LLVMTypeOf(real) == codegen->types[IR_F32] ? IR_F32 : IR_F64;
    bool is_signed = value->op == IR_FTOS;
    uint64_t largest = UINT64_MAX >> (64 - ir_type_bits(value->type) + is_signed);
    double limit = 2.0 * (double)((largest >> 1) + 1);
    LLVMValueRef result =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real, codegen->types[value->type], "");
    const struct {
        LLVMRealPredicate test;
        double bound;
        uint64_t result;
    } cases[] = {{LLVMRealOGE, limit, largest},
                 {LLVMRealOLT, is_signed ? -limit : 0, is_signed ? ~largest : 0},
                 {LLVMRealUNO, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        result = LLVMBuildSelect(
            builder,
            LLVMBuildFCmp(builder, cases[i].test, real, emit_real(codegen, from, cases[i].bound), ""),
            emit_integer(codegen, value->type, cases[i].result), result, "");
    return result;
}

static LLVMValueRef cpu_print(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMTypeRef fixed[] = {codegen->types[IR_PTR], codegen->types[IR_PTR]};
    LLVMTypeRef type = LLVMFunctionType(codegen->types[IR_I32], fixed, COUNT_OF(fixed), true);
    LLVMValueRef function = LLVMGetNamedFunction(codegen->module, JIT_PRINT);
    if (!function) function = LLVMAddFunction(codegen->module, JIT_PRINT, type);
    uint32_t count = value->operand_count;
    char *kinds = arena_array(codegen->arena, char, count);
    for (uint32_t i = 1; i < count; i++) {
        IrType given = value->operands[i]->type;
        kinds[i - 1] = given == IR_PTR           ? JIT_PRINT_POINTER
                       : ir_type_is_float(given) ? JIT_PRINT_REAL
                                                 : JIT_PRINT_INTEGER;
    }
    LLVMValueRef *arguments = arena_array(codegen->arena, LLVMValueRef, count + 1);
    arguments[0] = LLVMBuildGlobalString(codegen->builder, kinds, "");
    for (uint32_t i = 0; i < count; i++) arguments[i + 1] = operands[i];
    return LLVMBuildCall2(codegen->builder, type, function, arguments, count + 1, "");
}

static LLVMValueRef cpu_assembly(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    (void)operands;
    const IrAssembly *assembly = value->as.assembly;
    if (!*assembly->text && !assembly->outputs.count) { // only a barrier for the compiler
        LLVMBuildFence(codegen->builder, LLVMAtomicOrderingSequentiallyConsistent, true, "");
        return NULL;
    }
    LLVMValueRef *members = codegen->body.tuples[value->id] =
        arena_array(codegen->arena, LLVMValueRef, assembly->outputs.count);
    vec_each (type, &assembly->outputs) *members++ = LLVMConstNull(codegen->types[*type]);
    lower_refuse(codegen, "inline PTX cannot run on the cpu device; put it under '#if __KCC_ARCH__', "
                          "with plain C under '#else'");
    return NULL;
}

const Target cpu_target = {
    .triple = "", // the JIT supplies the host's, with its layout
    .layout = "e-i64:64",
    .export_prefix = JIT_PREFIX,
    .hidden_count = HIDDEN_COUNT,
    .shared_alignment = CPU_SHARED_ALIGNMENT,
    .declare_kernel = cpu_declare_kernel,
    .lower_blocks = cpu_lower_blocks,
    .launch = cpu_launch,
    .shared_base = cpu_shared_base,
    .arithmetic = cpu_arithmetic,
    .atomic = cpu_atomic,
    .builtin = cpu_builtin,
    .print = cpu_print,
    .assembly = cpu_assembly,
    .fence = cpu_fence,
    .poll = cpu_poll,
    .probe = cpu_probe,
    .fault_site = cpu_fault_site,
    .fault_report = cpu_fault_report,
    .after_faulting_call = cpu_after_faulting_call,
};
