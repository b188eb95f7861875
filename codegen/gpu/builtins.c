// Builtins on the GPU: an NVVM intrinsic, a line of PTX, or else libdevice's function of the same name. The
// first two spare most kernels the millisecond that libdevice takes to read.
#include "codegen/gpu/gpu.h"

#include <string.h>

// After "llvm.nvvm."
static const char *const intrinsics[BUILTIN_COUNT] = {
    [BUILTIN_FABSF] = "fabs.f",          [BUILTIN_FABS] = "fabs.d",
    [BUILTIN_FLOORF] = "floor.f",        [BUILTIN_FLOOR] = "floor.d",
    [BUILTIN_CEILF] = "ceil.f",          [BUILTIN_CEIL] = "ceil.d",
    [BUILTIN_TRUNCATEF] = "trunc.f",     [BUILTIN_TRUNCATE] = "trunc.d",
    [BUILTIN_MUL_HIGH] = "mulhi.i",      [BUILTIN_UMUL_HIGH] = "mulhi.ui",
    [BUILTIN_MUL_HIGH64] = "mulhi.ll",   [BUILTIN_UMUL_HIGH64] = "mulhi.ull",
    [BUILTIN_SYNC_THREADS] = "barrier0",
};

// Bools cross as 32 bits. A shuffle's last operand is the mask of its segment, and the lane at which it is
// clamped.
#define WITH_PREDICATE(operand, body) "{ .reg .pred p; setp.ne.u32 p, " operand ", 0; " body " }"
#define SHUFFLE(mode, clamp)                                                                                 \
    "{ .reg .b32 c; mad.lo.s32 c, $4, -256, 8192 + " clamp "; shfl.sync." mode ".b32 $0, $2, $3, c, $1; }"
static const char *const instructions[BUILTIN_COUNT] = {
    [BUILTIN_RINTF] = "cvt.rni.f32.f32 $0, $1;",
    [BUILTIN_RINT] = "cvt.rni.f64.f64 $0, $1;",
    [BUILTIN_FMINF] = "min.f32 $0, $1, $2;", // libNVVM would fold two zeros to either
    [BUILTIN_FMIN] = "min.f64 $0, $1, $2;",
    [BUILTIN_FMAXF] = "max.f32 $0, $1, $2;",
    [BUILTIN_FMAX] = "max.f64 $0, $1, $2;",
    [BUILTIN_RSQRTF] = "rsqrt.approx.f32 $0, $1;",
    [BUILTIN_FAST_TANHF] = "tanh.approx.f32 $0, $1;",
    [BUILTIN_HALF_TO_FLOAT] = "cvt.f32.f16 $0, $1;",
    [BUILTIN_FLOAT_TO_HALF] = "cvt.rn.f16.f32 $0, $1;",
    [BUILTIN_DOUBLE_TO_HALF] = "cvt.rn.f16.f64 $0, $1;",
    [BUILTIN_FLOAT_TO_HALF_RZ] = "cvt.rz.f16.f32 $0, $1;",
    [BUILTIN_FLOAT_TO_HALF_RU] = "cvt.rp.f16.f32 $0, $1;",
    [BUILTIN_FLOAT_TO_HALF_RD] = "cvt.rm.f16.f32 $0, $1;",
    [BUILTIN_SYNC_THREADS_COUNT] = WITH_PREDICATE("$1", "bar.red.popc.u32 $0, 0, p;"),
    [BUILTIN_SYNC_THREADS_AND] = WITH_PREDICATE("$1", "bar.red.and.pred p, 0, p; selp.u32 $0, 1, 0, p;"),
    [BUILTIN_SYNC_THREADS_OR] = WITH_PREDICATE("$1", "bar.red.or.pred p, 0, p; selp.u32 $0, 1, 0, p;"),
    [BUILTIN_SYNC_WARP] = "bar.warp.sync $0;",
    [BUILTIN_SHUFFLE] = SHUFFLE("idx", "31"),
    [BUILTIN_SHUFFLE_UP] = SHUFFLE("up", "0"),
    [BUILTIN_SHUFFLE_DOWN] = SHUFFLE("down", "31"),
    [BUILTIN_SHUFFLE_XOR] = SHUFFLE("bfly", "31"),
    [BUILTIN_WARP_BALLOT] = WITH_PREDICATE("$2", "vote.sync.ballot.b32 $0, p, $1;"),
    [BUILTIN_WARP_ANY] = WITH_PREDICATE("$2", "vote.sync.any.pred p, p, $1; selp.u32 $0, 1, 0, p;"),
    [BUILTIN_WARP_ALL] = WITH_PREDICATE("$2", "vote.sync.all.pred p, p, $1; selp.u32 $0, 1, 0, p;"),
    [BUILTIN_WARP_MATCH32] = "match.any.sync.b32 $0, $2, $1;",
    [BUILTIN_WARP_MATCH64] = "match.any.sync.b64 $0, $2, $1;",
    [BUILTIN_ACTIVE_MASK] = "activemask.b32 $0;",
    [BUILTIN_CLOCK] = "mov.u64 $0, %clock64;",
    [BUILTIN_CLOCK_NS] = "mov.u64 $0, %globaltimer;",
    [BUILTIN_SLEEP_NS] = "nanosleep.u32 $0;",
};

// What --fast-math substitutes, as nvcc's does.
static const IrBuiltin fast_versions[BUILTIN_COUNT] = {
    [BUILTIN_EXPF] = BUILTIN_FAST_EXPF,       [BUILTIN_EXP10F] = BUILTIN_FAST_EXP10F,
    [BUILTIN_LOGF] = BUILTIN_FAST_LOGF,       [BUILTIN_LOG2F] = BUILTIN_FAST_LOG2F,
    [BUILTIN_LOG10F] = BUILTIN_FAST_LOG10F,   [BUILTIN_SINF] = BUILTIN_FAST_SINF,
    [BUILTIN_COSF] = BUILTIN_FAST_COSF,       [BUILTIN_TANF] = BUILTIN_FAST_TANF,
    [BUILTIN_TANHF] = BUILTIN_FAST_TANHF,     [BUILTIN_POWF] = BUILTIN_FAST_POWF,
    [BUILTIN_SINCOSF] = BUILTIN_FAST_SINCOSF,
};

// And the intrinsics that it takes in place of the others, for which subnormal numbers are zero.
static const char *const flushing[BUILTIN_COUNT] = {
    [BUILTIN_FABSF] = "fabs.ftz.f",        [BUILTIN_FLOORF] = "floor.ftz.f",
    [BUILTIN_CEILF] = "ceil.ftz.f",        [BUILTIN_FMINF] = "fmin.ftz.f",
    [BUILTIN_FMAXF] = "fmax.ftz.f",        [BUILTIN_RSQRTF] = "rsqrt.approx.ftz.f",
    [BUILTIN_SQRTF] = "sqrt.approx.ftz.f", [BUILTIN_FAST_FDIVIDEF] = "div.approx.ftz.f",
};

LLVMValueRef gpu_instruction(Codegen *codegen, IrBuiltin builtin, const char *text, LLVMValueRef *operands) {
    uint32_t count = ir_builtin_operand_count(builtin);
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    for (uint32_t i = 0; i < count; i++)
        if (info->signature[i + 1] == 'b') operands[i] = emit_resize(codegen, operands[i], IR_I32);
    MemoryEffects effects = info->effects & (IR_ORDERS | IR_EXTERNAL) ? MEMORY_ANY
                            : info->effects & IR_WAITS                ? MEMORY_INACCESSIBLE
                                                                      : MEMORY_NONE;
    IrType type = ir_signature_type(info->signature[0]);
    LLVMValueRef result = (info->effects & IR_CONVERGENT ? gpu_ptx_convergent : gpu_ptx)(
        codegen, text, effects, type == IR_I1 ? IR_I32 : type, count, operands);
    return type == IR_I1 ? LLVMBuildIsNotNull(codegen->builder, result, "") : result;
}

static LLVMValueRef libdevice_call(Codegen *codegen, IrBuiltin builtin, uint32_t count,
                                   LLVMValueRef *operands) {
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    codegen->output->uses_libdevice = true;
    const char *name = arena_format(codegen->arena, "__nv_%s", info->name + strspn(info->name, "_"));
    return emit_call(codegen, name, ir_signature_type(info->signature[0]), count, operands);
}

// libdevice gives NaN for a negative order, where the function is that of -n, negated if n is odd. It also
// does for jn at zero from the second order on, where the odd orders keep the zero's sign.
static LLVMValueRef bessel_lower(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMValueRef order = operands[0], magnitude = lower_builtin(codegen, BUILTIN_ABS, &order);
    LLVMValueRef result = libdevice_call(codegen, builtin, VALUES(magnitude, operands[1]));
    LLVMValueRef is_odd = emit_resize(codegen, order, IR_I1);
    if (builtin == BUILTIN_JNF || builtin == BUILTIN_JN) {
        LLVMValueRef x = operands[1], zero = LLVMConstNull(LLVMTypeOf(x));
        LLVMValueRef vanishes = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntUGT, magnitude, emit_integer(codegen, IR_I32, 1), ""),
            LLVMBuildFCmp(builder, LLVMRealOEQ, x, zero, ""), "");
        result =
            LLVMBuildSelect(builder, vanishes, LLVMBuildSelect(builder, is_odd, x, zero, ""), result, "");
    }
    LLVMValueRef negates =
        LLVMBuildAnd(builder, LLVMBuildICmp(builder, LLVMIntNE, order, magnitude, ""), is_odd, "");
    return LLVMBuildSelect(builder, negates, LLVMBuildFNeg(builder, result, ""), result, "");
}

// As a cast, libNVVM can cancel it against the one that made the pointer.
static LLVMValueRef shared_offset_lower(Codegen *codegen, LLVMValueRef address) {
    LLVMValueRef shared =
        LLVMBuildAddrSpaceCast(codegen->builder, emit_reinterpret(codegen, address, IR_PTR),
                               LLVMPointerTypeInContext(codegen->context, SPACE_SHARED), "");
    return LLVMBuildPtrToInt(codegen->builder, shared, codegen->types[IR_I64], "");
}

LLVMValueRef gpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands) {
    enum { FIRST_TANH_ARCH = 75 };
    if (codegen->ir->fast_math && fast_versions[builtin]) builtin = fast_versions[builtin];
    if (builtin == BUILTIN_FAST_TANHF && codegen->options.arch < FIRST_TANH_ARCH) builtin = BUILTIN_TANHF;
    const IrBuiltinInfo *info = &ir_builtins[builtin];
    if (info->first_arch)
        gpu_require(codegen, arena_format(codegen->arena, "'%s'", info->name), info->first_arch);
    uint32_t count = ir_builtin_operand_count(builtin);
    if (builtin == BUILTIN_SYNC_GRID) {
        gpu_sync_grid(codegen);
        return NULL;
    }
    if (ir_builtin_is(builtin, BUILTINS_NEAREST) && !codegen->ir->fast_math)
        return lower_nearest(codegen, builtin, operands);
    if (ir_builtin_is(builtin, BUILTINS_BESSEL)) return bessel_lower(codegen, builtin, operands);
    if (builtin == BUILTIN_SHARED_OFFSET) return shared_offset_lower(codegen, operands[0]);
    const char *intrinsic =
        codegen->ir->fast_math && flushing[builtin] ? flushing[builtin] : intrinsics[builtin];
    if (!intrinsic && !instructions[builtin]) return libdevice_call(codegen, builtin, count, operands);
    if (!intrinsic) {
        const char *stand_in = gpu_is_legacy(codegen) ? legacy_instructions[builtin] : NULL;
        return gpu_instruction(codegen, builtin, stand_in ? stand_in : instructions[builtin], operands);
    }
    const char *name = arena_format(codegen->arena, "llvm.nvvm.%s", intrinsic);
    return emit_call(codegen, name, ir_signature_type(info->signature[0]), count, operands);
}
