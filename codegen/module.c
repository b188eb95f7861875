// Lowers a module: names and declares everything, then fills in each function. Only kernels and variables
// keep their own names. All else gets the prefix kcc_, which users' names never keep, so nothing can clash.
#include "codegen/lowering.h"

#include <fnmatch.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool name_is_plain(char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | ' ') >= 'a' && (character | ' ') <= 'z');
}

// PTX takes neither UTF-8 nor dots.
static const char *name_escape(Arena *arena, const char *prefix, const char *name) {
    Text text = {.arena = arena};
    text_add(&text, prefix);
    for (; *name; name++)
        if (name_is_plain(*name))
            text_append(&text, name, 1);
        else
            text_format(&text, "$%02x", (unsigned char)*name);
    return text.data;
}

// The other words of PTX, its instructions among them, are no bar to a symbol.
static bool name_is_reserved(const char *name) {
    static const char *const words[] = {"_",          "WARP_SZ", "A7",          "function_name",
                                        "inlined_at", "generic", "vprintf",     "malloc",
                                        "free",       "retval0", "func_retval0"};
    static const char *const prefixes[] = {"kcc_", "__"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(name, words[i]) == 0) return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return !name_is_plain(name[0]);
}

static const char *name_free(Arena *arena, const char *name) {
    return name_escape(arena, name_is_reserved(name) ? "kcc_user_" : "", name);
}

void codegen_name_kernels(IrModule *module) {
    vec_each (kernel, &module->manifest.kernels) {
        if (!kernel->is_template) kernel->symbol = name_free(module->arena, kernel->symbol);
    }
}

// In PTX a kernel's parameters are KERNEL_param_0 and so on, which would hide a variable of that name.
static bool name_is_parameter(const IrModule *module, const char *name) {
    vec_each (kernel, &module->manifest.kernels) {
        size_t length = strlen(kernel->name);
        if (strncmp(name, kernel->name, length) == 0 && fnmatch("*_param_[0-9]*", name + length, 0) == 0)
            return true;
    }
    return false;
}

const char *name_public(Codegen *codegen, const char *name) {
    if (name_is_parameter(codegen->ir, name)) return name_private(codegen, "user", name);
    return name_free(codegen->arena, name);
}

const char *name_private(Codegen *codegen, const char *role, const char *name) {
    return name_escape(codegen->arena, arena_format(codegen->arena, "kcc_%s_", role), name);
}

static void parameter_describe(Codegen *codegen, LLVMValueRef function, const IrValue *parameter) {
    unsigned index = parameter->as.parameter.index + 1, alignment = parameter->as.parameter.alignment;
    // Where structs are not copied by the call, the address is that of a slot which all threads share.
    if (parameter->type != IR_PTR ||
        (parameter->as.parameter.size && !codegen->target->copies_struct_arguments))
        return;
    if (parameter->flags & IR_NO_ALIAS)
        LLVMAddAttributeAtIndex(function, index, emit_attribute(codegen, "noalias", 0));
    if (parameter->flags & IR_READ_ONLY)
        LLVMAddAttributeAtIndex(function, index, emit_attribute(codegen, "readonly", 0));
    if (alignment) LLVMAddAttributeAtIndex(function, index, emit_attribute(codegen, "align", alignment));
}

LLVMValueRef function_declare(Codegen *codegen, IrFunction *function, const char *name,
                              uint32_t hidden_count) {
    uint32_t count = 0;
    LLVMTypeRef *types = arena_array(codegen->arena, LLVMTypeRef, function->parameters.count + hidden_count);
    vec_each (parameter, &function->parameters) types[count++] = codegen->types[(*parameter)->type];
    for (uint32_t i = 0; i < hidden_count; i++)
        types[count++] = codegen->types[i < HIDDEN_KERNEL ? IR_I64 : i < HIDDEN_THREAD ? IR_I32 : IR_PTR];
    LLVMValueRef declared = LLVMAddFunction(
        codegen->module, name, LLVMFunctionType(codegen->types[function->result], types, count, false));
    vec_each (parameter, &function->parameters) parameter_describe(codegen, declared, *parameter);
    emit_function_attribute(codegen, declared, "nounwind");
    if (function->effects & IR_CONVERGENT) emit_function_attribute(codegen, declared, "convergent");
    return declared;
}

static LLVMValueRef helper_declare(Codegen *codegen, IrFunction *helper) {
    LLVMValueRef function = function_declare(codegen, helper, name_private(codegen, "helper", helper->name),
                                             codegen->target->hidden_count);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    if (helper->inlining == IR_INLINE_NEVER) emit_function_attribute(codegen, function, "noinline");
    if (helper->inlining == IR_INLINE_ALWAYS) emit_function_attribute(codegen, function, "alwaysinline");
    return function;
}

const char *name_entry(Codegen *codegen, const IrFunction *kernel) {
    const char *symbol = ir_kernel_of(kernel)->symbol;
    return kernel->is_version32 ? name_private(codegen, "small", symbol) : symbol;
}

static LLVMValueRef kernel_declare(Codegen *codegen, IrFunction *kernel) {
    ir_kernel_of(kernel)->entry = name_entry(codegen, kernel);
    return codegen->target->declare_kernel(codegen, kernel);
}

static void foreign_entry_add(Codegen *codegen, IrFunction *kernel) {
    LLVMValueRef declared = codegen->target->declare_foreign(codegen, kernel);
    if (!declared) return;
    object_enter(codegen, &codegen->objects, kernel, declared);
    function_lower(codegen, kernel);
}

static void codegen_start(Codegen *codegen) {
    CodegenOutput *output = codegen->output;
    LLVMContextRef context = codegen->context = output->context = LLVMContextCreate();
    codegen->module = output->module = LLVMModuleCreateWithNameInContext("kcc", context);
    codegen->builder = output->builder = LLVMCreateBuilderInContext(context);
    output->prologue = LLVMCreateBuilderInContext(context);
    LLVMSetTarget(codegen->module, codegen->target->triple);
    LLVMSetDataLayout(codegen->module, codegen->target->layout);
    codegen->types = codegen->scalars;
    codegen->types[IR_VOID] = LLVMVoidTypeInContext(context);
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (ir_type_is_integer(type))
            codegen->types[type] = LLVMIntTypeInContext(context, ir_type_bits(type));
    codegen->types[IR_F32] = LLVMFloatTypeInContext(context);
    codegen->types[IR_F64] = LLVMDoubleTypeInContext(context);
    codegen->types[IR_PTR] = LLVMPointerTypeInContext(context, SPACE_GENERIC);
}

void codegen_module(IrModule *module, const CodegenOptions *options, CodegenOutput *output) {
    Codegen *codegen = arena_new(module->arena, Codegen);
    *codegen = (Codegen){.arena = module->arena,
                         .ir = module,
                         .target = options->arch ? &gpu_target : &cpu_target,
                         .options = *options,
                         .output = output};
    codegen_start(codegen);
    shared_collect(codegen);
    vec_each (at, &module->functions) {
        LLVMValueRef declared = ((*at)->kernel < 0 ? helper_declare : kernel_declare)(codegen, *at);
        object_enter(codegen, &codegen->objects, *at, declared);
    }
    globals_define(codegen);
    // The runtime always looks it up, and compute-sanitizer would report its absence.
    fault_declare_channel(codegen);
    lines_start_module(codegen);
    vec_each (at, &module->functions) function_lower(codegen, *at);
    vec_each (at, &module->functions)
        if ((*at)->kernel >= 0 && options->for_any_host && codegen->target->declare_foreign)
            foreign_entry_add(codegen, *at);
    lines_finish_module(codegen);
}

const char *codegen_verify(Arena *arena, const CodegenOutput *output) {
    char *message = NULL;
    bool broken = LLVMVerifyModule(output->module, LLVMReturnStatusAction, &message);
    const char *copy = broken ? arena_string(arena, message, strlen(message)) : NULL;
    LLVMDisposeMessage(message);
    return copy;
}

void codegen_dispose(CodegenOutput *output) {
    if (!output->context) return;
    if (output->lines) LLVMDisposeDIBuilder(output->lines);
    LLVMDisposeBuilder(output->prologue);
    LLVMDisposeBuilder(output->builder);
    LLVMContextDispose(output->context); // and its module
    *output = (CodegenOutput){0};
}
