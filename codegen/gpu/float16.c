// PTX's instructions for 16-bit floats, and the GPUs that have each. codegen/float16.c serves the others.
#include "codegen/gpu/gpu.h"

#include <string.h>

enum { NEVER = 0, MOST_OPERANDS = 3 };
enum { SLOW_HALF_ARCH = 61 }; // which computes halves at a 64th of the rate of floats

typedef struct Instruction {
    const char *text;
    uint32_t first_arch, first_bfloat_arch;
} Instruction;

static const Instruction conversions[BUILTIN_COUNT] = {
    [BUILTIN_FLOAT_TO_BFLOAT] = {"cvt.rn.bf16.f32 $0, $1;", .first_arch = 80},
    [BUILTIN_DOUBLE_TO_BFLOAT] = {"cvt.rn.bf16.f64 $0, $1;", .first_arch = 90},
    [BUILTIN_INT_TO_BFLOAT] = {"cvt.rn.bf16.s32 $0, $1;", .first_arch = 90},
    [BUILTIN_UNSIGNED_TO_BFLOAT] = {"cvt.rn.bf16.u32 $0, $1;", .first_arch = 90},
    [BUILTIN_LONG_TO_BFLOAT] = {"cvt.rn.bf16.s64 $0, $1;", .first_arch = 90},
    [BUILTIN_UNSIGNED_LONG_TO_BFLOAT] = {"cvt.rn.bf16.u64 $0, $1;", .first_arch = 90},
    [BUILTIN_FLOATS_TO_HALF2] = {"cvt.rn.f16x2.f32 $0, $2, $1;", .first_arch = 80},
    [BUILTIN_FLOATS_TO_BFLOAT2] = {"cvt.rn.bf16x2.f32 $0, $2, $1;", .first_arch = 80},
};

// Each is followed by its type. The assembler does not fuse what has an explicit rounding.
static const Instruction operations[BUILTIN_COUNT] = {
    [BUILTIN_FLOAT16_ADD] = {"add.rn", 53, 90},
    [BUILTIN_FLOAT16_SUB] = {"sub.rn", 53, 90},
    [BUILTIN_FLOAT16_MUL] = {"mul.rn", 53, 90},
    [BUILTIN_FLOAT16_FMA] = {"fma.rn", 53, 80},
    [BUILTIN_FLOAT16_FMA_SATURATED] = {"fma.rn.sat", 53, NEVER},
    [BUILTIN_FLOAT16_FMA_RECTIFIED] = {"fma.rn.relu", 80, 80},
    [BUILTIN_FLOAT16_NEGATE] = {"neg", 53, 80},
    [BUILTIN_FLOAT16_ABS] = {"abs", 53, 80},
    [BUILTIN_FLOAT16_MIN] = {"min", 80, 80},
    [BUILTIN_FLOAT16_MAX] = {"max", 80, 80},
    [BUILTIN_FLOAT16_MIN_NAN] = {"min.NaN", 80, 80},
    [BUILTIN_FLOAT16_MAX_NAN] = {"max.NaN", 80, 80},
    [BUILTIN_FLOAT16_EQUAL] = {"eq", 53, 90},
    [BUILTIN_FLOAT16_UNEQUAL] = {"ne", 53, 90},
    [BUILTIN_FLOAT16_LESS] = {"lt", 53, 90},
    [BUILTIN_FLOAT16_AT_MOST] = {"le", 53, 90},
};

const char *gpu_float16_type(IrBuiltin builtin) {
    static const char *const types[FLOAT16_FORMS] = {"f16", "f16x2", "bf16", "bf16x2"};
    return types[float16_form(builtin)];
}

static bool arch_has(const Codegen *codegen, uint32_t first_arch) {
    return first_arch != NEVER && codegen->options.arch >= first_arch &&
           codegen->options.arch != SLOW_HALF_ARCH;
}

static bool operation_exists(const Codegen *codegen, IrBuiltin operation, unsigned form) {
    const Instruction *row = &operations[operation];
    return arch_has(codegen, form & FLOAT16_BFLOAT ? row->first_bfloat_arch : row->first_arch);
}

static const char *operation_text(Arena *arena, IrBuiltin builtin) {
    static const char *const operand_lists[] = {NULL, "$0, $1", "$0, $1, $2", "$0, $1, $2, $3"};
    unsigned form = float16_form(builtin);
    const char *name = operations[builtin - form].text, *type = gpu_float16_type(builtin);
    if (ir_builtin_is(builtin, BUILTINS_FLOAT16_ARITHMETIC))
        return arena_format(arena, "%s.%s %s;", name, type, operand_lists[ir_builtin_operand_count(builtin)]);
    if (form & FLOAT16_PAIR) return arena_format(arena, "set.%s.u32.%s $0, $1, $2;", name, type);
    return arena_format(arena, "{ .reg .pred p; setp.%s.%s p, $1, $2; selp.u32 $0, 1, 0, p; }", name, type);
}

// The first GPUs with bfloat16 have only the fused operation.
static LLVMValueRef through_fma_lower(Codegen *codegen, IrBuiltin operation, unsigned form,
                                      LLVMValueRef *operands) {
    LLVMValueRef a = operands[0], b = operands[1];
    LLVMValueRef sum[] = {b, float16_constant(codegen, form, operation == BUILTIN_FLOAT16_SUB ? -1 : 1), a},
                 product[] = {a, b, float16_constant(codegen, form, -0.0F)};
    return gpu_float16(codegen, BUILTIN_FLOAT16_FMA + form, operation == BUILTIN_FLOAT16_MUL ? product : sum);
}

// The assembler makes neg and abs modifiers of the operand that uses them, and CUDA 13's can lose one that
// goes into only half of a pair. A multiplication by one settles the sign first. Arithmetic that takes the
// value as it is has no need of that, and looks through it.
static const char settled[] = "settled";

static LLVMValueRef sign_settle(Codegen *codegen, unsigned form, LLVMValueRef value) {
    LLVMValueRef product =
        gpu_float16(codegen, BUILTIN_FLOAT16_MUL + form,
                    (LLVMValueRef[MOST_OPERANDS]){value, float16_constant(codegen, form, 1)});
    LLVMSetValueName2(product, settled, strlen(settled));
    return product;
}

static LLVMValueRef sign_unsettle(LLVMValueRef value) {
    size_t length;
    return strncmp(LLVMGetValueName2(value, &length), settled, strlen(settled)) == 0
               ? LLVMGetOperand(value, 0)
               : value;
}

static LLVMValueRef operation_emit(Codegen *codegen, IrBuiltin operation, unsigned form,
                                   LLVMValueRef *operands) {
    IrBuiltin builtin = operation + form;
    LLVMValueRef taken[MOST_OPERANDS];
    for (size_t i = 0; i < MOST_OPERANDS && ir_builtins[builtin].signature[i + 1]; i++)
        taken[i] = sign_unsettle(operands[i]);
    LLVMValueRef result = gpu_instruction(codegen, builtin, operation_text(codegen->arena, builtin), taken);
    return operation == BUILTIN_FLOAT16_NEGATE || operation == BUILTIN_FLOAT16_ABS
               ? sign_settle(codegen, form, result)
               : result;
}

LLVMValueRef gpu_float16(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    if (!ir_builtin_is(builtin, BUILTINS_FLOAT16)) {
        const Instruction *row = &conversions[builtin];
        return arch_has(codegen, row->first_arch) ? gpu_instruction(codegen, builtin, row->text, operands)
                                                  : NULL;
    }
    unsigned form = float16_form(builtin);
    IrBuiltin operation = builtin - form;
    if (operation_exists(codegen, operation, form)) return operation_emit(codegen, operation, form, operands);
    bool is_part_of_fma = operation == BUILTIN_FLOAT16_ADD || operation == BUILTIN_FLOAT16_SUB ||
                          operation == BUILTIN_FLOAT16_MUL;
    return is_part_of_fma ? through_fma_lower(codegen, operation, form, operands) : NULL;
}

bool gpu_has_float16_atomic(const Codegen *codegen, const IrValue *atomic) {
    return atomic->as.atomic.op == IR_ATOMIC_ADD_BFLOAT ? codegen->options.arch >= 90
                                                        : !gpu_is_legacy(codegen);
}
