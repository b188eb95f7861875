// Types, constants and names in LLVM 7's spelling.
#include "nvvm/writer.h"

#include <string.h>

void writer_unsupported(Writer *writer, const char *what) {
    if (!writer->error)
        writer->error = arena_format(writer->text->arena, "the NVVM writer met an unknown %s", what);
}

uint32_t writer_number(Writer *writer, const void *object, uint32_t *next) {
    MapEntry *entry = map_enter_pointer(writer->text->arena, &writer->numbers, object);
    if (!entry->value) {
        entry->value = arena_copy(writer->text->arena, next, sizeof *next);
        ++*next;
    }
    return *(uint32_t *)entry->value;
}

const char *writer_opcode(Writer *writer, LLVMOpcode opcode) {
    static const char *const names[] = {
        [LLVMAdd] = "add",
        [LLVMSub] = "sub",
        [LLVMMul] = "mul",
        [LLVMUDiv] = "udiv",
        [LLVMSDiv] = "sdiv",
        [LLVMURem] = "urem",
        [LLVMSRem] = "srem",
        [LLVMShl] = "shl",
        [LLVMLShr] = "lshr",
        [LLVMAShr] = "ashr",
        [LLVMAnd] = "and",
        [LLVMOr] = "or",
        [LLVMXor] = "xor",
        [LLVMFAdd] = "fadd",
        [LLVMFSub] = "fsub",
        [LLVMFMul] = "fmul",
        [LLVMFDiv] = "fdiv",
        [LLVMTrunc] = "trunc",
        [LLVMZExt] = "zext",
        [LLVMSExt] = "sext",
        [LLVMFPToUI] = "fptoui",
        [LLVMFPToSI] = "fptosi",
        [LLVMUIToFP] = "uitofp",
        [LLVMSIToFP] = "sitofp",
        [LLVMFPTrunc] = "fptrunc",
        [LLVMFPExt] = "fpext",
        [LLVMPtrToInt] = "ptrtoint",
        [LLVMIntToPtr] = "inttoptr",
        [LLVMBitCast] = "bitcast",
        [LLVMAddrSpaceCast] = "addrspacecast",
        [LLVMSelect] = "select",
        [LLVMExtractElement] = "extractelement",
        [LLVMInsertElement] = "insertelement",
        [LLVMFreeze] = "bitcast", // codegen freezes only what is never poison
    };
    if ((size_t)opcode < COUNT_OF(names) && names[opcode]) return names[opcode];
    writer_unsupported(writer, "operation");
    return "";
}

static void number_write(Writer *writer, uint64_t number) {
    char digits[20], *start = digits + sizeof digits;
    do *--start = (char)('0' + number % 10);
    while (number /= 10);
    text_append(writer->text, start, (size_t)(digits + sizeof digits - start));
}

static void pointer_suffix_write(Writer *writer, LLVMTypeRef pointer) {
    unsigned space = LLVMGetPointerAddressSpace(pointer);
    writer_print(writer, space ? " addrspace(%u)*" : "*", space);
}

static void fields_write(Writer *writer, LLVMTypeRef type) {
    text_add(writer->text, LLVMIsPackedStruct(type) ? "<{" : "{");
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        writer_print(writer, i ? ", %T" : "%T", LLVMStructGetTypeAtIndex(type, i));
    text_add(writer->text, LLVMIsPackedStruct(type) ? "}>" : "}");
}

void writer_table_type(Writer *writer, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMIsPackedStruct(type) ||
        map_find_pointer(&writer->numbers, type))
        return;
    writer_print(writer, "%T = type ", type);
    fields_write(writer, type);
    text_add(writer->text, "\n");
}

static void type_write(Writer *writer, LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: text_add(writer->text, "void"); break;
    case LLVMFloatTypeKind: text_add(writer->text, "float"); break;
    case LLVMDoubleTypeKind: text_add(writer->text, "double"); break;
    case LLVMIntegerTypeKind: writer_print(writer, "i%u", LLVMGetIntTypeWidth(type)); break;
    case LLVMArrayTypeKind:
        writer_print(writer, "[%u x %T]", LLVMGetArrayLength(type), LLVMGetElementType(type));
        break;
    case LLVMVectorTypeKind:
        writer_print(writer, "<%u x %T>", LLVMGetVectorSize(type), LLVMGetElementType(type));
        break;
    case LLVMPointerTypeKind:
        text_add(writer->text, "i8");
        pointer_suffix_write(writer, type);
        break;
    case LLVMStructTypeKind:
        if (LLVMIsPackedStruct(type))
            writer_print(writer, "%%table%u", writer_number(writer, type, &writer->next_table));
        else
            fields_write(writer, type);
        break;
    default: writer_unsupported(writer, "type");
    }
}

// An intrinsic's name spells its pointers' types: p0 was p0i8.
static void name_write(Writer *writer, LLVMValueRef global) {
    size_t length;
    const char *name = LLVMGetValueName2(global, &length);
    text_add(writer->text, "@");
    for (const char *pointer; (pointer = strstr(name, ".p0")); name = pointer + strlen(".p0")) {
        text_append(writer->text, name, (size_t)(pointer - name));
        text_add(writer->text, ".p0i8");
    }
    text_add(writer->text, name);
}

static void integer_write(Writer *writer, LLVMValueRef constant) {
    long long number = LLVMConstIntGetSExtValue(constant);
    if (number < 0) text_add(writer->text, "-");
    number_write(writer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static void expression_write(Writer *writer, LLVMValueRef constant) {
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    LLVMValueRef first = LLVMGetOperand(constant, 0);
    bool is_byte_offset = opcode == LLVMGetElementPtr &&
                          LLVMGetGEPSourceElementType(constant) == LLVMInt8TypeInContext(writer->context);
    if (is_byte_offset)
        writer_print(writer, "getelementptr (i8, %A, %A)", first, LLVMGetOperand(constant, 1));
    else if (LLVMGetNumOperands(constant) == 1)
        writer_print(writer, "%s (%A to %T)", writer_opcode(writer, opcode), first, LLVMTypeOf(constant));
    else
        writer_unsupported(writer, "constant expression");
}

static void aggregate_write(Writer *writer, LLVMValueRef constant) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    size_t length;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        const char *bytes = LLVMGetAsString(constant, &length);
        text_add(writer->text, "c");
        text_quote(writer->text, bytes, length);
        return;
    }
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    unsigned count = is_vector ? LLVMGetVectorSize(type) : LLVMCountStructElementTypes(type);
    text_add(writer->text, is_vector ? "<" : "<{");
    for (unsigned i = 0; i < count; i++)
        writer_print(writer, i ? ", %A" : "%A", LLVMGetAggregateElement(constant, i));
    text_add(writer->text, is_vector ? ">" : "}>");
}

// Before LLVM 18 the C API cannot take inline assembly apart; after its type, LLVM 7 spells it the same.
static void assembly_write(Writer *writer, LLVMValueRef assembly) {
    char *printed = LLVMPrintValueToString(assembly);
    text_add(writer->text, strstr(printed, "asm"));
    LLVMDisposeMessage(printed);
}

static void value_write(Writer *writer, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    switch (LLVMGetValueKind(value)) {
    case LLVMArgumentValueKind:
    case LLVMInstructionValueKind:
        writer_print(writer, "%%v%u", writer_number(writer, value, &writer->next_value));
        break;
    case LLVMConstantIntValueKind: integer_write(writer, value); break;
    case LLVMConstantFPValueKind: { // by its bits, which keeps a NaN's
        LLVMTypeRef bits =
            LLVMIntTypeInContext(writer->context, LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 32 : 64);
        writer_print(writer, "bitcast (%A to %T)", LLVMConstBitCast(value, bits), type);
        break;
    }
    case LLVMFunctionValueKind: name_write(writer, value); break;
    case LLVMGlobalVariableValueKind:
        writer_print(writer, "bitcast (%T", LLVMGlobalGetValueType(value));
        pointer_suffix_write(writer, type);
        text_add(writer->text, " ");
        name_write(writer, value);
        writer_print(writer, " to %T)", type);
        break;
    case LLVMConstantPointerNullValueKind: text_add(writer->text, "null"); break;
    case LLVMConstantAggregateZeroValueKind: text_add(writer->text, "zeroinitializer"); break;
    case LLVMUndefValueValueKind:
    case LLVMPoisonValueValueKind: text_add(writer->text, "undef"); break;
    case LLVMConstantExprValueKind: expression_write(writer, value); break;
    case LLVMConstantDataArrayValueKind:
    case LLVMConstantDataVectorValueKind:
    case LLVMConstantVectorValueKind:
    case LLVMConstantStructValueKind: aggregate_write(writer, value); break;
    case LLVMInlineAsmValueKind: assembly_write(writer, value); break;
    default: writer_unsupported(writer, "kind of value");
    }
}

static void conversion_write(Writer *writer, char conversion, va_list *arguments) {
    switch (conversion) {
    case 'T': type_write(writer, va_arg(*arguments, LLVMTypeRef)); break;
    case 'V': value_write(writer, va_arg(*arguments, LLVMValueRef)); break;
    case 'A': {
        LLVMValueRef value = va_arg(*arguments, LLVMValueRef);
        writer_print(writer, "%T %V", LLVMTypeOf(value), value);
        break;
    }
    case 'B':
        writer_print(writer, "b%u",
                     writer_number(writer, va_arg(*arguments, LLVMBasicBlockRef), &writer->next_value));
        break;
    case 's': text_add(writer->text, va_arg(*arguments, const char *)); break;
    case 'u': number_write(writer, va_arg(*arguments, unsigned)); break;
    default: text_add(writer->text, "%");
    }
}

void writer_print(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%')); format = percent + 2) {
        text_append(writer->text, format, (size_t)(percent - format));
        conversion_write(writer, percent[1], &arguments);
    }
    text_add(writer->text, format);
    va_end(arguments);
}
