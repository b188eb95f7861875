// The module's outline in LLVM 7's spelling: variables, functions and their attributes.
#include "nvvm/writer.h"

#include "support/nvptx.h"

#include <string.h>

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void attribute_write(Writer *writer, LLVMAttributeRef attribute) {
    static const char *const unchanged[] = {"nounwind", "convergent", "noalias",
                                            "readonly", "noinline",   "alwaysinline"};
    if (LLVMIsStringAttribute(attribute)) return;
    unsigned kind = LLVMGetEnumAttributeKind(attribute);
    for (size_t i = 0; i < COUNT_OF(unchanged); i++)
        if (kind == attribute_kind(unchanged[i])) writer_print(writer, " %s", unchanged[i]);
    if (kind == attribute_kind("byval"))
        writer_print(writer, writer->types_by_value ? " byval(%T)" : " byval",
                     LLVMGetTypeAttributeValue(attribute));
    if (kind == attribute_kind("align"))
        writer_print(writer, " align %u", (unsigned)LLVMGetEnumAttributeValue(attribute));
    if (kind != attribute_kind("memory")) return;
    // Codegen limits a call to no memory, to its arguments', or to memory that the program cannot reach.
    enum { ARGUMENT_BITS = 3 };
    uint64_t touched = LLVMGetEnumAttributeValue(attribute);
    writer_print(writer, !touched                  ? " readnone"
                         : touched & ARGUMENT_BITS ? " argmemonly"
                                                   : " inaccessiblememonly");
}

void writer_attributes(Writer *writer, LLVMValueRef function_or_call, LLVMAttributeIndex index) {
    bool is_function = LLVMIsAFunction(function_or_call);
    unsigned count =
        (is_function ? LLVMGetAttributeCountAtIndex : LLVMGetCallSiteAttributeCount)(function_or_call, index);
    if (!count) return;
    LLVMAttributeRef attributes[count];
    (is_function ? LLVMGetAttributesAtIndex : LLVMGetCallSiteAttributes)(function_or_call, index, attributes);
    for (unsigned i = 0; i < count; i++) attribute_write(writer, attributes[i]);
}

LLVMTypeRef writer_by_value(LLVMValueRef function, unsigned parameter) {
    LLVMAttributeRef attribute =
        LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind("byval"));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static const char *linkage_word(LLVMValueRef global) {
    return LLVMGetLinkage(global) == LLVMInternalLinkage ? "internal " : "";
}

static void variable_write(Writer *writer, LLVMValueRef variable) {
    size_t length;
    LLVMValueRef initializer = LLVMGetInitializer(variable);
    writer_print(writer, "@%s = %saddrspace(%u) %s %T", LLVMGetValueName2(variable, &length),
                 initializer ? linkage_word(variable) : "external ",
                 LLVMGetPointerAddressSpace(LLVMTypeOf(variable)),
                 LLVMIsGlobalConstant(variable) ? "constant" : "global", LLVMGlobalGetValueType(variable));
    if (initializer) writer_print(writer, " %V", initializer);
    writer_print(writer, ", align %u\n", LLVMGetAlignment(variable));
}

// libNVVM knows the attributes of its intrinsics.
static void signature_write(Writer *writer, LLVMValueRef function, bool is_defined) {
    writer_print(writer, "\n%s %s%T %V(", is_defined ? "define" : "declare", linkage_word(function),
                 LLVMGetReturnType(LLVMGlobalGetValueType(function)), function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMTypeRef pointee = writer_by_value(function, i);
        writer_print(writer, pointee ? "%s%T*" : "%s%T", i ? ", " : "",
                     pointee ? pointee : LLVMTypeOf(parameter));
        if (!is_defined) continue;
        writer_attributes(writer, function, i + 1);
        writer_print(writer, pointee ? " %V.to" : " %V", parameter);
    }
    writer_print(writer, ")");
    if (!LLVMGetIntrinsicID(function)) writer_attributes(writer, function, LLVMAttributeFunctionIndex);
}

static void parameters_cast(Writer *writer, LLVMValueRef function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMTypeRef pointee = writer_by_value(function, i);
        if (pointee) writer_print(writer, "  %V = bitcast %T* %V.to to i8*\n", parameter, pointee, parameter);
    }
}

static void body_write(Writer *writer, LLVMValueRef function) {
    writer_subprogram(writer, function);
    writer_print(writer, " {\n");
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);
    for (LLVMBasicBlockRef block = entry; block; block = LLVMGetNextBasicBlock(block)) {
        writer_print(writer, "%B:\n", block);
        if (block == entry) parameters_cast(writer, function);
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            writer_instruction(writer, at);
    }
    writer_print(writer, "}\n");
}

void writer_target(Writer *writer, LLVMModuleRef module) {
    writer_print(writer, "target datalayout = \"%s\"\ntarget triple = \"%s\"\n\n",
                 LLVMGetDataLayoutStr(module), LLVMGetTarget(module));
}

const char *writer_write(Text *text, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS],
                         unsigned arch) {
    enum { FIRST_ARCH_OF_NEW_PARSER = 100 };
    Writer writer = {.text = text,
                     .nodes = {.arena = text->arena},
                     .context = LLVMGetModuleContext(module),
                     .next_node = 1,
                     .types_by_value = arch >= FIRST_ARCH_OF_NEW_PARSER};
    writer_target(&writer, module);
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        writer_table_type(&writer, LLVMGlobalGetValueType(variable));
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
        variable_write(&writer, variable);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        signature_write(&writer, function, !LLVMIsDeclaration(function));
        if (!LLVMIsDeclaration(function)) body_write(&writer, function);
    }
    if (writer.adds_floats)
        text_add(text, "\ndeclare float @llvm.nvvm.atomic.load.add.f32.p0f32(float*, float)"
                       "\ndeclare double @llvm.nvvm.atomic.load.add.f64.p0f64(double*, double)");
    text_add(text, "\n\n");
    writer_named_metadata(&writer, module, version);
    text_add(text, text_string(&writer.nodes));
    return writer.error;
}

void writer_write_assembly(Text *text, const char *ptx, const int version[WRITER_VERSION_PARTS]) {
    text_add(text, "target datalayout = \"" NVPTX_LAYOUT "\"\ntarget triple = \"" NVPTX_TRIPLE
                   "\"\n\nmodule asm \"");
    while (*ptx) {
        size_t plain = strcspn(ptx, "\"\\");
        text_append(text, ptx, plain);
        if (*(ptx += plain)) text_format(text, "\\%02X", *ptx++);
    }
    text_add(text, "\"\n\n");
    writer_version(&(Writer){.text = text}, version);
}
