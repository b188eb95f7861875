// Inline PTX: kcc's own, and the user's.
#include "codegen/gpu/gpu.h"

#include <string.h>

static LLVMValueRef assembly_call(Codegen *codegen, const char *text, const char *constraints,
                                  bool has_effects, LLVMTypeRef result, uint32_t count,
                                  LLVMValueRef *arguments) {
    LLVMTypeRef type = emit_signature(codegen, result, count, arguments);
    // LLVM 16 takes the strings as writable, and only reads them.
    LLVMValueRef assembly =
        LLVMGetInlineAsm(type, (char *)text, strlen(text), (char *)constraints, strlen(constraints),
                         has_effects, false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(codegen->builder, type, assembly, arguments, count, "");
}

static char constraint_letter(Codegen *codegen, LLVMTypeRef type) {
    static const char letters[IR_TYPE_COUNT] = {
        [IR_I16] = 'h', [IR_I32] = 'r', [IR_I64] = 'l', [IR_F32] = 'f', [IR_F64] = 'd'};
    for (IrType candidate = 0; candidate < IR_TYPE_COUNT; candidate++)
        if (letters[candidate] && type == codegen->types[candidate]) return letters[candidate];
    return 'l';
}

// Opcodes have a dot, but for these.
static bool word_is_local(const char *word, size_t length) {
    static const char *const opcodes[] = {"bra", "exit", "trap"};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (strlen(opcodes[i]) == length && memcmp(opcodes[i], word, length) == 0) return false;
    return *word >= 'a' && *word <= 'z' && !memchr(word, '.', length) && strncmp(word, "kcc_", 4) != 0;
}

// Puts a % before a block's own registers and labels, which no user's name has. The assembler confuses them
// with a kernel or variable of the same name, and then fails or never ends.
static const char *locals_mark(Arena *arena, const char *block) {
    Text text = {.arena = arena};
    for (size_t length; *block; block += length) {
        length = strspn(block, "abcdefghijklmnopqrstuvwxyz0123456789_.%$");
        if (!length) length = 1;
        if (word_is_local(block, length)) text_add(&text, "%");
        text_append(&text, block, length);
    }
    return text.data;
}

LLVMValueRef gpu_ptx(Codegen *codegen, const char *text, MemoryEffects effects, IrType result, uint32_t count,
                     LLVMValueRef *arguments) {
    if (*text == '{') text = locals_mark(codegen->arena, text);
    Text constraints = {.arena = codegen->arena};
    if (result != IR_VOID)
        text_format(&constraints, ",=%c", constraint_letter(codegen, codegen->types[result]));
    for (uint32_t i = 0; i < count; i++)
        text_format(&constraints, ",%c", constraint_letter(codegen, LLVMTypeOf(arguments[i])));
    if (effects == MEMORY_ANY) text_add(&constraints, ",~{memory}");
    LLVMValueRef call = assembly_call(codegen, text, constraints.data ? constraints.data + 1 : "",
                                      effects != MEMORY_NONE, codegen->types[result], count, arguments);
    emit_call_effects(codegen, call, effects);
    return call;
}

LLVMValueRef gpu_ptx_convergent(Codegen *codegen, const char *text, MemoryEffects effects, IrType result,
                                uint32_t count, LLVMValueRef *arguments) {
    LLVMValueRef call = gpu_ptx(codegen, text, effects, result, count, arguments);
    emit_call_attribute(codegen, call, "convergent");
    return call;
}

// The words of a load or a store are operands from $0 on, and the address follows them.
static const char *cached_text(Arena *arena, IrCache cache, uint32_t count, unsigned bits) {
    static const char *const operators[] = {[IR_LOAD_CA] = "ca",  [IR_LOAD_CG] = "cg",  [IR_LOAD_CS] = "cs",
                                            [IR_LOAD_LU] = "lu",  [IR_LOAD_CV] = "cv",  [IR_STORE_WB] = "wb",
                                            [IR_STORE_CG] = "cg", [IR_STORE_CS] = "cs", [IR_STORE_WT] = "wt"};
    const char *vector = count == 1 ? "" : count == 2 ? ".v2" : ".v4";
    const char *words = count == 1 ? "$0" : count == 2 ? "{$0, $1}" : "{$0, $1, $2, $3}";
    return ir_cache_is_for_stores(cache) ? arena_format(arena, "st.global.%s%s.u%u [$%u], %s;",
                                                        operators[cache], vector, bits, count, words)
                                         : arena_format(arena, "ld.global.%s%s.u%u %s, [$%u];",
                                                        operators[cache], vector, bits, words, count);
}

LLVMValueRef gpu_cached(Codegen *codegen, IrCache cache, LLVMTypeRef type, LLVMValueRef address,
                        LLVMValueRef stored) {
    enum { MOST_WORDS = 4 };
    LLVMBuilderRef builder = codegen->builder;
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    uint32_t count = is_vector ? LLVMGetVectorSize(type) : 1;
    unsigned bits = LLVMGetIntTypeWidth(is_vector ? LLVMGetElementType(type) : type);
    const char *text = cached_text(codegen->arena, cache, count, bits);
    IrType word = bits == 64 ? IR_I64 : bits == 32 ? IR_I32 : IR_I16; // no register is narrower
    address = LLVMBuildAddrSpaceCast(builder, address,
                                     LLVMPointerTypeInContext(codegen->context, SPACE_GLOBAL), "");
    if (stored) {
        LLVMValueRef arguments[MOST_WORDS + 1];
        for (uint32_t i = 0; i < count; i++)
            arguments[i] = is_vector ? LLVMBuildExtractElement(builder, stored, emit_lane(codegen, i), "")
                                     : emit_resize(codegen, stored, word);
        arguments[count] = address;
        return gpu_ptx(codegen, text, MEMORY_ARGUMENTS, IR_VOID, count + 1, arguments);
    }
    if (!is_vector)
        return LLVMBuildTruncOrBitCast(builder, gpu_ptx(codegen, text, MEMORY_ARGUMENTS, word, 1, &address),
                                       type, "");
    LLVMTypeRef words[MOST_WORDS];
    Text constraints = {.arena = codegen->arena};
    for (uint32_t i = 0; i < count; i++)
        text_format(&constraints, "=%c,", constraint_letter(codegen, words[i] = codegen->types[word]));
    text_add(&constraints, "l");
    LLVMValueRef call =
        assembly_call(codegen, text, constraints.data, true,
                      LLVMStructTypeInContext(codegen->context, words, count, false), 1, &address);
    emit_call_effects(codegen, call, MEMORY_ARGUMENTS);
    LLVMValueRef loaded = LLVMGetUndef(type);
    for (uint32_t i = 0; i < count; i++)
        loaded = LLVMBuildInsertElement(builder, loaded, LLVMBuildExtractValue(builder, call, i, ""),
                                        emit_lane(codegen, i), "");
    return loaded;
}

LLVMValueRef gpu_assembly(Codegen *codegen, const IrValue *value, LLVMValueRef *operands) {
    const IrAssembly *assembly = value->as.assembly;
    uint32_t count = assembly->outputs.count;
    LLVMTypeRef *types = arena_array(codegen->arena, LLVMTypeRef, count);
    for (uint32_t i = 0; i < count; i++) types[i] = codegen->types[assembly->outputs.items[i]];
    LLVMTypeRef result = count > 1 ? LLVMStructTypeInContext(codegen->context, types, count, false)
                         : count   ? types[0]
                                   : codegen->types[IR_VOID];
    LLVMValueRef call = assembly_call(codegen, assembly->text, assembly->constraints, true, result,
                                      value->operand_count, operands);
    emit_call_attribute(codegen, call, "convergent");
    emit_call_effects(codegen, call, MEMORY_ANY);
    LLVMValueRef *members = codegen->body.tuples[value->id] =
        arena_array(codegen->arena, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = count > 1 ? LLVMBuildExtractValue(codegen->builder, call, i, "") : call;
    codegen->output->has_assembly = true;
    return call;
}
