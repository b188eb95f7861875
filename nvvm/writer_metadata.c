// Metadata in LLVM 7's spelling. Nodes are written in place, except those that need an identity: loops,
// subprograms, the compile unit (always !0) and the members of named metadata.
#include "nvvm/writer.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void function_reference_write(Writer *writer, LLVMValueRef function) {
    writer_print(writer, "void (");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef pointee = writer_by_value(function, i);
        writer_print(writer, pointee ? "%s%T*" : "%s%T", i ? ", " : "",
                     pointee ? pointee : LLVMTypeOf(LLVMGetParam(function, i)));
    }
    writer_print(writer, ")* %V", function);
}

static void node_write(Writer *writer, LLVMValueRef node) {
    unsigned count = LLVMGetMDNodeNumOperands(node), length;
    LLVMValueRef members[count];
    LLVMGetMDNodeOperands(node, members);
    writer_print(writer, "!{");
    for (unsigned i = 0; i < count; i++) {
        const char *string = LLVMGetMDString(members[i], &length);
        if (i) writer_print(writer, ", ");
        if (string) {
            writer_print(writer, "!");
            text_quote(writer->text, string, length);
        } else if (members[i] == node) {
            writer_print(writer, "!%u", writer_number(writer, node, &writer->next_node));
        } else if (LLVMIsAMDNode(members[i])) {
            node_write(writer, members[i]);
        } else if (LLVMIsAFunction(members[i])) {
            function_reference_write(writer, members[i]);
        } else {
            writer_print(writer, "%A", members[i]);
        }
    }
    writer_print(writer, "}");
}

// Writes a reference to `node`, and on first use its definition.
static void numbered_write(Writer *writer, LLVMValueRef node) {
    uint32_t fresh = writer->next_node, number = writer_number(writer, node, &writer->next_node);
    writer_print(writer, "!%u", number);
    if (number != fresh) return;
    Text *text = writer->text;
    writer->text = &writer->nodes;
    writer_print(writer, "!%u = distinct ", number);
    node_write(writer, node);
    writer_print(writer, "\n");
    writer->text = text;
}

// The assembler ends a file's name at a double quote, even an escaped one.
static void file_write(Text *text, LLVMMetadataRef scope) {
    unsigned length;
    const char *name = LLVMDIFileGetFilename(LLVMDIScopeGetFile(scope), &length);
    char *path = arena_string(text->arena, name, length);
    for (char *quote = path; (quote = strchr(quote, '"'));) *quote = '\'';
    text_add(text, "!DIFile(filename: ");
    text_quote(text, path, length);
    text_add(text, ", directory: \"\")");
}

static void location_write(Writer *writer, LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    uint32_t subprogram = writer_number(writer, writer->subprogram, &writer->next_node);
    writer_print(writer, ", !dbg !DILocation(line: %u, column: %u, scope: ", LLVMDILocationGetLine(location),
                 LLVMDILocationGetColumn(location));
    if (scope == writer->subprogram) {
        writer_print(writer, "!%u)", subprogram);
        return;
    }
    writer_print(writer, "!DILexicalBlockFile(scope: !%u, discriminator: 0, file: ", subprogram);
    file_write(writer->text, scope);
    writer_print(writer, "))");
}

static LLVMValueRef attachment_find(Writer *writer, LLVMValueRef instruction, const char *kind) {
    LLVMValueRef node =
        LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(writer->context, kind, (unsigned)strlen(kind)));
    if (node) writer_print(writer, ", !%s ", kind);
    return node;
}

void writer_attachments(Writer *writer, LLVMValueRef instruction) {
    if (!LLVMHasMetadata(instruction)) return;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    if (location) location_write(writer, location);
    LLVMValueRef node =
        attachment_find(writer, instruction, LLVMIsATerminatorInst(instruction) ? "prof" : "range");
    if (node) node_write(writer, node);
    node = attachment_find(writer, instruction, "llvm.loop");
    if (node) numbered_write(writer, node);
}

void writer_subprogram(Writer *writer, LLVMValueRef function) {
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (!subprogram) return;
    Text *nodes = &writer->nodes;
    if (!writer->subprogram) { // LineTablesOnly would turn on slow debug code
        text_add(
            nodes,
            "!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit(language: DW_LANG_C99, producer: \"kcc\", "
            "isOptimized: true, runtimeVersion: 0, emissionKind: DebugDirectivesOnly, file: ");
        file_write(nodes, subprogram);
        text_add(nodes, ")\n");
    }
    writer->subprogram = subprogram;
    size_t length;
    uint32_t number = writer_number(writer, subprogram, &writer->next_node),
             line = LLVMDISubprogramGetLine(subprogram);
    writer_print(writer, " !dbg !%u", number);
    text_format(nodes,
                "!%u = distinct !DISubprogram(name: \"%s\", line: %u, scopeLine: %u, type: "
                "!DISubroutineType(types: !{}), "
                "isLocal: false, isDefinition: true, isOptimized: true, unit: !0, file: ",
                number, LLVMGetValueName2(function, &length), line, line);
    file_write(nodes, subprogram);
    text_add(nodes, ")\n");
}

void writer_version(Writer *writer, const int version[WRITER_VERSION_PARTS]) {
    uint32_t number = writer->next_node++;
    text_format(writer->text, "!nvvmir.version = !{!%u}\n!%u = !{i32 %d, i32 %d, i32 %d, i32 %d}\n", number,
                number, version[0], version[1], version[2], version[3]);
}

void writer_named_metadata(Writer *writer, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS]) {
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "nvvm.annotations");
    LLVMValueRef *annotations = arena_array(writer->text->arena, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "nvvm.annotations", annotations);
    writer_print(writer, "!nvvm.annotations = !{");
    for (unsigned i = 0; i < count; i++) {
        if (i) writer_print(writer, ", ");
        numbered_write(writer, annotations[i]);
    }
    writer_print(writer, "}\n");
    writer_version(writer, version);
    if (writer->subprogram)
        writer_print(writer, "!llvm.module.flags = !{!%u}\n!%u = !{i32 1, !\"Debug Info Version\", i32 3}\n",
                     writer->next_node, writer->next_node);
}
