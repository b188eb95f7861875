// The GPU target: kernels with CUDA's ABI, in the terms that libNVVM understands.
#include "codegen/gpu/gpu.h"

#include "ir/analysis/slices.h"
#include "support/nvptx.h"

#include <string.h>

void gpu_require(Codegen *codegen, const char *what, uint32_t arch) {
    if (codegen->options.arch >= arch) return;
    lower_refuse(codegen, arena_format(codegen->arena, "%s needs sm_%u or later, but the target is sm_%u",
                                       what, arch, codegen->options.arch));
}

static void kernel_annotate(Codegen *codegen, LLVMValueRef kernel, const char *key, uint32_t value) {
    LLVMContextRef context = codegen->context;
    LLVMMetadataRef members[] = {LLVMValueAsMetadata(kernel),
                                 LLVMMDStringInContext2(context, key, strlen(key)),
                                 LLVMValueAsMetadata(emit_integer(codegen, IR_I32, value))};
    LLVMAddNamedMetadataOperand(
        codegen->module, "nvvm.annotations",
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, members, COUNT_OF(members))));
}

// Left to itself the assembler saves registers, to keep many blocks resident, and then has few loads in
// flight. Tiles and unrolled loops need those more, and so do kernels that are written for one size of block.
// Plans that stage or privatize count on several resident blocks.
static bool kernel_wants_registers(const IrFunction *kernel) {
    const ImageKernel *described = ir_kernel_of(kernel);
    if (!described->variant) return kernel->block_size[0];
    const ImagePlan *plan = &described->variant->plan;
    return (kernel->block_size[0] || described->max_threads) && !plan->stage && !plan->privatize;
}

static LLVMValueRef entry_declare(Codegen *codegen, IrFunction *kernel, const char *name, bool takes_ticket) {
    const ImageKernel *described = ir_kernel_of(kernel);
    LLVMValueRef function = function_declare(codegen, kernel, name, takes_ticket ? HIDDEN_KERNEL : 0);
    vec_each (at, &kernel->parameters) {
        const IrDetail *detail = &(*at)->as;
        if (!detail->parameter.size) continue;
        LLVMTypeRef type = emit_bytes_type(codegen, detail->parameter.size, detail->parameter.alignment);
        unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
        LLVMAddAttributeAtIndex(function, detail->parameter.index + 1,
                                LLVMCreateTypeAttribute(codegen->context, by_value, type));
    }
    enum { FIRST_WITH_CLUSTERS = 90 };
    static const char *const required[] = {"reqntidx", "reqntidy", "reqntidz"};
    kernel_annotate(codegen, function, "kernel", 1);
    for (uint32_t axis = 0; axis < 3 && kernel->block_size[0]; axis++)
        kernel_annotate(codegen, function, required[axis], kernel->block_size[axis]);
    if (!kernel->block_size[0] && described->max_threads)
        kernel_annotate(codegen, function, "maxntidx", described->max_threads);
    uint32_t resident = described->resident_blocks ?: kernel_wants_registers(kernel);
    if (resident) kernel_annotate(codegen, function, "minctasm", resident);
    if (described->max_registers) kernel_annotate(codegen, function, "maxnreg", described->max_registers);
    if (described->max_cluster_blocks && codegen->options.arch >= FIRST_WITH_CLUSTERS)
        kernel_annotate(codegen, function, "cluster_max_blocks", described->max_cluster_blocks);
    return function;
}

// Only libkcc knows how to pass a tensor.
static bool kernel_has_foreign_entry(const Codegen *codegen, const ImageKernel *kernel) {
    vec_each (parameter, &kernel->parameters)
        if (parameter->kind == IMAGE_TENSOR) return false;
    return codegen->options.for_any_host && kernel->reporting;
}

static LLVMValueRef gpu_declare_kernel(Codegen *codegen, IrFunction *kernel) {
    ImageKernel *described = ir_kernel_of(kernel);
    bool takes_ticket = function_has_checks(codegen->arena, kernel);
    described->reporting = takes_ticket ? IMAGE_REPORTS_BY_TICKET : IMAGE_REPORTS_NOTHING;
    if (kernel_has_foreign_entry(codegen, described))
        described->entry = name_private(codegen, "ticketed", described->entry);
    return entry_declare(codegen, kernel, described->entry, takes_ticket);
}

static LLVMValueRef gpu_declare_foreign(Codegen *codegen, IrFunction *kernel) {
    if (!kernel_has_foreign_entry(codegen, ir_kernel_of(kernel))) return NULL;
    return entry_declare(codegen, kernel, name_entry(codegen, kernel), false);
}

static LLVMValueRef gpu_launch(Codegen *codegen, IrLaunchKind kind, uint32_t axis) {
    static const char *const registers[] = {
        [IR_THREAD_IDX] = "tid", [IR_BLOCK_IDX] = "ctaid", [IR_BLOCK_DIM] = "ntid", [IR_GRID_DIM] = "nctaid"};
    const char *name =
        arena_format(codegen->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", registers[kind], "xyz"[axis]);
    return emit_call(codegen, name, IR_I32, 0, NULL);
}

static LLVMValueRef gpu_shared_base(Codegen *codegen, uint32_t alignment) {
    enum { WIDEST_ACCESS = 16 };
    if (!codegen->sized_shared)
        codegen->sized_shared = global_add(codegen, emit_bytes_type(codegen, 0, 1), "kcc_sized_shared",
                                           SPACE_SHARED, WIDEST_ACCESS);
    if (alignment > LLVMGetAlignment(codegen->sized_shared))
        LLVMSetAlignment(codegen->sized_shared, alignment);
    return LLVMBuildFreeze(codegen->builder,
                           LLVMConstPointerCast(codegen->sized_shared, codegen->types[IR_PTR]), "");
}

// Whether unrolling may turn a count into a constant. libNVVM should then see the shift, not inline PTX.
static bool count_may_fold(const IrValue *count) {
    enum { FOLD_DEPTH = 4 };
    return slice_ends_in(count, IR_PHI, FOLD_DEPTH);
}

// PTX clamps a shift's count, which it takes as 32 bits.
static LLVMValueRef shift_lower(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const IrValue *count = value->operands[1];
    bool is_widened = ir_is_extension(count);
    if (ir_type_bits(value->type) < 32 || (value->type == IR_I64 && !is_widened) || count_may_fold(count))
        return NULL;
    const char *instruction = value->op == IR_SHL ? "shl.b" : value->op == IR_LSHR ? "shr.u" : "shr.s";
    const char *text =
        arena_format(codegen->arena, "%s%u $0, $1, $2;", instruction, ir_type_bits(value->type));
    return gpu_ptx(codegen, text, MEMORY_NONE, value->type,
                   VALUES(operands[0], emit_resize(codegen, operands[1], IR_I32)));
}

// PTX saturates, but only from f32 to 32 bits does it turn NaN into zero.
static LLVMValueRef conversion_lower(Codegen *codegen, const IrValue *value, LLVMValueRef operand) {
    unsigned from = LLVMTypeOf(operand) == codegen->types[IR_F32] ? 32 : 64, to = ir_type_bits(value->type);
    const char *text =
        arena_format(codegen->arena, "cvt.rzi.%c%u.f%u $0, $1;", value->op == IR_FTOS ? 's' : 'u', to, from);
    LLVMValueRef converted = gpu_ptx(codegen, text, MEMORY_NONE, value->type, 1, &operand);
    if (from == 32 && to == 32) return converted;
    LLVMValueRef is_nan = emit_is_nan(codegen, operand);
    return LLVMBuildSelect(codegen->builder, is_nan, emit_integer(codegen, value->type, 0), converted, "");
}

static LLVMValueRef gpu_arithmetic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    bool converts = value->op == IR_FTOS || value->op == IR_FTOU;
    return converts ? conversion_lower(codegen, value, operands[0]) : shift_lower(codegen, value, operands);
}

// The GPU's printf knows only the lengths h, l and ll. size_t, ptrdiff_t and intmax_t are all long.
static LLVMValueRef format_respell(Codegen *codegen, const IrValue *format, LLVMValueRef lowered) {
    const IrGlobal *table = format->op == IR_GLOBAL ? format->as.global : NULL;
    if (!table || table->space != IR_SPACE_TABLE || !table->data) return lowered;
    char *text = arena_string(codegen->arena, (const char *)table->data, table->size);
    for (char *at = text; (at = strchr(at, '%'));) {
        at += 1 + strspn(at + 1, "-+ #.*0123456789");
        if (*at == 'z' || *at == 't' || *at == 'j') *at = 'l';
        if (*at) at++;
    }
    if (memcmp(text, table->data, table->size) == 0) return lowered;
    LLVMValueRef bytes = LLVMConstStringInContext(codegen->context, text, (unsigned)strlen(text), false);
    const char *name = arena_format(codegen->arena, "kcc_format_%u", codegen->next_call_site++);
    LLVMValueRef respelled = global_add(codegen, LLVMTypeOf(bytes), name, SPACE_GLOBAL, 1);
    LLVMSetLinkage(respelled, LLVMInternalLinkage);
    LLVMSetInitializer(respelled, bytes);
    return LLVMConstPointerCast(respelled, codegen->types[IR_PTR]);
}

// vprintf takes its arguments packed like the members of a struct.
static LLVMValueRef gpu_print(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    LLVMValueRef format = format_respell(codegen, value->operands[0], operands[0]);
    LLVMValueRef packed = emit_local(codegen, value->operand_count * sizeof(uint64_t), sizeof(uint64_t));
    for (uint32_t i = 1, offset = 0; i < value->operand_count; i++) {
        uint32_t size = ir_type_size(value->operands[i]->type);
        offset = (offset + size - 1) & -size;
        emit_store(codegen, emit_field(codegen, packed, offset), operands[i], size);
        offset += size;
    }
    return emit_call(codegen, "vprintf", IR_I32, VALUES(format, packed));
}

// Only IR that was built for the check device, and saved, brings these here.
static LLVMValueRef gpu_probe(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    (void)value, (void)operands;
    return emit_integer(codegen, IR_I64, 0);
}

const Target gpu_target = {
    .triple = NVPTX_TRIPLE,
    .layout = NVPTX_LAYOUT,
    .export_prefix = "",
    .hidden_count = HIDDEN_THREAD,
    .has_address_spaces = true,
    .copies_struct_arguments = true,
    .has_directed_rounding = true,
    .declare_kernel = gpu_declare_kernel,
    .declare_foreign = gpu_declare_foreign,
    .launch = gpu_launch,
    .shared_base = gpu_shared_base,
    .arithmetic = gpu_arithmetic,
    .atomic = gpu_atomic,
    .builtin = gpu_builtin,
    .hide_operands = gpu_hide_operands,
    .cut_sum = gpu_cut_sum,
    .float16 = gpu_float16,
    .has_float16_atomic = gpu_has_float16_atomic,
    .cached = gpu_cached,
    .async = gpu_async,
    .print = gpu_print,
    .assembly = gpu_assembly,
    .fence = gpu_fence,
    .poll = gpu_poll,
    .probe = gpu_probe,
    .fault_site = gpu_fault_site,
    .fault_report = gpu_fault_report,
};
