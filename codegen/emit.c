// The few shapes of LLVM's C API that the lowering repeats.
#include "codegen/lowering.h"

#include <string.h>

void *object_find(const Map *map, const void *object) { return map_find_pointer(map, object); }

void object_enter(Codegen *codegen, Map *map, const void *object, void *value) {
    map_enter_pointer(codegen->arena, map, object)->value = value;
}

static LLVMValueRef constant_spread(Codegen *codegen, IrType type, LLVMValueRef scalar) {
    if (codegen->types == codegen->scalars) return scalar;
    unsigned count = LLVMGetVectorSize(codegen->types[type]);
    LLVMValueRef lanes[count];
    for (unsigned i = 0; i < count; i++) lanes[i] = scalar;
    return LLVMConstVector(lanes, count);
}

LLVMValueRef emit_integer(Codegen *codegen, IrType type, uint64_t value) {
    uint64_t bits = integer_unsigned((int64_t)value, ir_type_bits(type));
    return constant_spread(codegen, type, LLVMConstInt(codegen->scalars[type], bits, false));
}

LLVMValueRef emit_real(Codegen *codegen, IrType type, double value) {
    return constant_spread(codegen, type, LLVMConstReal(codegen->scalars[type], value));
}

LLVMValueRef emit_lane(Codegen *codegen, uint32_t lane) {
    return LLVMConstInt(codegen->scalars[IR_I32], lane, false);
}

LLVMAttributeRef emit_attribute(Codegen *codegen, const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(codegen->context, LLVMGetEnumAttributeKindForName(name, strlen(name)),
                                   value);
}

void emit_function_attribute(Codegen *codegen, LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, emit_attribute(codegen, name, 0));
}

void emit_call_attribute(Codegen *codegen, LLVMValueRef call, const char *name) {
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, emit_attribute(codegen, name, 0));
}

void emit_call_effects(Codegen *codegen, LLVMValueRef call, MemoryEffects effects) {
    emit_call_attribute(codegen, call, "nounwind");
    if (effects == MEMORY_ANY) return;
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, emit_attribute(codegen, "memory", effects));
    emit_call_attribute(codegen, call, "willreturn");
}

LLVMTypeRef emit_signature(Codegen *codegen, LLVMTypeRef result, uint32_t count, LLVMValueRef *arguments) {
    LLVMTypeRef *types = arena_array(codegen->arena, LLVMTypeRef, count);
    for (uint32_t i = 0; i < count; i++) types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(result, types, count, false);
}

static LLVMValueRef call_make(Codegen *codegen, LLVMValueRef function, uint32_t count,
                              LLVMValueRef *arguments) {
    return LLVMBuildCall2(codegen->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}

LLVMValueRef emit_call(Codegen *codegen, const char *name, IrType result, uint32_t count,
                       LLVMValueRef *arguments) {
    LLVMValueRef function = LLVMGetNamedFunction(codegen->module, name);
    if (!function)
        function = LLVMAddFunction(codegen->module, name,
                                   emit_signature(codegen, codegen->types[result], count, arguments));
    return call_make(codegen, function, count, arguments);
}

LLVMValueRef emit_overload(Codegen *codegen, const char *name, uint32_t count, LLVMTypeRef *types) {
    name = arena_format(codegen->arena, "llvm.%s", name);
    return LLVMGetIntrinsicDeclaration(codegen->module, LLVMLookupIntrinsicID(name, strlen(name)), types,
                                       count);
}

LLVMValueRef emit_intrinsic(Codegen *codegen, const char *name, uint32_t count, LLVMValueRef *arguments) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return call_make(codegen, emit_overload(codegen, name, 1, &type), count, arguments);
}

LLVMValueRef emit_offset(Codegen *codegen, LLVMValueRef base, LLVMValueRef bytes) {
    if (LLVMIsNull(bytes)) return base;
    return LLVMBuildInBoundsGEP2(codegen->builder, codegen->types[IR_I8], base, &bytes, 1, "");
}

LLVMValueRef emit_field(Codegen *codegen, LLVMValueRef base, uint64_t offset) {
    return emit_offset(codegen, base, emit_integer(codegen, IR_I64, offset));
}

LLVMValueRef emit_load(Codegen *codegen, LLVMTypeRef type, LLVMValueRef address, uint32_t alignment) {
    LLVMValueRef load = LLVMBuildLoad2(codegen->builder, type, address, "");
    if (alignment) LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef emit_store(Codegen *codegen, LLVMValueRef address, LLVMValueRef value, uint32_t alignment) {
    LLVMValueRef store = LLVMBuildStore(codegen->builder, value, address);
    if (alignment) LLVMSetAlignment(store, alignment);
    return store;
}

LLVMValueRef emit_resize(Codegen *codegen, LLVMValueRef value, IrType type) {
    return LLVMBuildIntCast2(codegen->builder, value, codegen->types[type], false, "");
}

// libNVVM leaves unfolded an operation on constants that gives NaN, and then takes it to equal itself.
LLVMValueRef emit_is_nan(Codegen *codegen, LLVMValueRef value) {
    return LLVMBuildFCmp(codegen->builder, LLVMRealUNO, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

LLVMValueRef emit_reinterpret(Codegen *codegen, LLVMValueRef value, IrType type) {
    LLVMBuilderRef builder = codegen->builder;
    LLVMTypeRef *types = codegen->types;
    if (LLVMTypeOf(value) == types[type]) return value;
    if (LLVMTypeOf(value) == types[IR_PTR]) value = LLVMBuildPtrToInt(builder, value, types[IR_I64], "");
    value = LLVMBuildBitCast(builder, value, types[type == IR_PTR ? IR_I64 : type], "");
    return type == IR_PTR ? LLVMBuildIntToPtr(builder, value, types[IR_PTR], "") : value;
}

LLVMTypeRef emit_bytes_type(Codegen *codegen, uint64_t size, uint32_t alignment) {
    uint64_t limits = size | (alignment ? alignment : 1) | sizeof(uint64_t), word = limits & -limits;
    return LLVMArrayType(LLVMIntTypeInContext(codegen->context, (unsigned)word * 8), (unsigned)(size / word));
}

LLVMValueRef emit_local(Codegen *codegen, uint64_t size, uint32_t alignment) {
    LLVMValueRef local =
        LLVMBuildAlloca(codegen->output->prologue, emit_bytes_type(codegen, size, alignment), "");
    if (alignment) LLVMSetAlignment(local, alignment);
    return local;
}

LLVMBasicBlockRef emit_block(Codegen *codegen) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(codegen->builder));
    return LLVMAppendBasicBlockInContext(codegen->context, function, "");
}

LLVMMetadataRef emit_node(Codegen *codegen, const char *label, uint32_t count, LLVMValueRef *values) {
    LLVMMetadataRef *members = arena_array(codegen->arena, LLVMMetadataRef, count + 1);
    uint32_t used = 0;
    if (label) members[used++] = LLVMMDStringInContext2(codegen->context, label, strlen(label));
    for (uint32_t i = 0; i < count; i++) members[used++] = LLVMValueAsMetadata(values[i]);
    return LLVMMDNodeInContext2(codegen->context, members, used);
}

void emit_metadata(Codegen *codegen, LLVMValueRef instruction, const char *kind, LLVMMetadataRef node) {
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(codegen->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(codegen->context, node));
}

LLVMBasicBlockRef emit_guard(Codegen *codegen, LLVMValueRef passes) {
    enum { LIKELY_WEIGHT = 1 << 20 };
    LLVMBasicBlockRef next = emit_block(codegen), rare = emit_block(codegen);
    LLVMMoveBasicBlockAfter(next, LLVMGetInsertBlock(codegen->builder));
    LLVMValueRef weights[] = {emit_lane(codegen, LIKELY_WEIGHT), emit_lane(codegen, 1)};
    emit_metadata(codegen, LLVMBuildCondBr(codegen->builder, passes, next, rare), "prof",
                  emit_node(codegen, "branch_weights", COUNT_OF(weights), weights));
    LLVMPositionBuilderAtEnd(codegen->builder, next);
    return rare;
}

LLVMBasicBlockRef emit_rarely(Codegen *codegen, LLVMValueRef skips) {
    LLVMBasicBlockRef rare = emit_guard(codegen, skips), next = LLVMGetInsertBlock(codegen->builder);
    LLVMPositionBuilderAtEnd(codegen->builder, rare);
    return next;
}

void emit_rejoin(Codegen *codegen, LLVMBasicBlockRef next) {
    LLVMBuildBr(codegen->builder, next);
    LLVMPositionBuilderAtEnd(codegen->builder, next);
}

EmitFork emit_fork(Codegen *codegen, LLVMValueRef takes_first) {
    LLVMBasicBlockRef rare = emit_guard(codegen, takes_first);
    return (EmitFork){.rare = rare, .after = emit_block(codegen)};
}

void emit_otherwise(Codegen *codegen, EmitFork *fork, LLVMValueRef result) {
    fork->first_end = LLVMGetInsertBlock(codegen->builder);
    fork->first_result = result;
    LLVMBuildBr(codegen->builder, fork->after);
    LLVMPositionBuilderAtEnd(codegen->builder, fork->rare);
}

LLVMValueRef emit_join(Codegen *codegen, const EmitFork *fork, LLVMValueRef result) {
    LLVMBasicBlockRef ends[] = {fork->first_end, LLVMGetInsertBlock(codegen->builder)};
    emit_rejoin(codegen, fork->after);
    if (!result) return NULL;
    LLVMValueRef joined = LLVMBuildPhi(codegen->builder, LLVMTypeOf(result), "");
    LLVMAddIncoming(joined, (LLVMValueRef[]){fork->first_result, result}, ends, COUNT_OF(ends));
    return joined;
}

EmitLoop emit_loop(Codegen *codegen, LLVMValueRef first) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(codegen->builder), header = emit_block(codegen);
    emit_rejoin(codegen, header);
    EmitLoop loop = {LLVMBuildPhi(codegen->builder, LLVMTypeOf(first), "")};
    LLVMAddIncoming(loop.variable, &first, &before, 1);
    return loop;
}

void emit_repeat(Codegen *codegen, EmitLoop loop, LLVMValueRef next, LLVMValueRef repeats) {
    LLVMBasicBlockRef last = LLVMGetInsertBlock(codegen->builder), after = emit_block(codegen);
    LLVMAddIncoming(loop.variable, &next, &last, 1);
    LLVMBuildCondBr(codegen->builder, repeats, LLVMGetInstructionParent(loop.variable), after);
    LLVMPositionBuilderAtEnd(codegen->builder, after);
}
