// Line tables, which let profilers and sanitizers name source lines. Inlined code keeps the line that it was
// written on, in whichever file.
#include "codegen/lowering.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void lines_start_module(Codegen *codegen) {
    if (!codegen->options.line_tables || !codegen->ir->files.count) return;
    LLVMDIBuilderRef lines = codegen->output->lines = LLVMCreateDIBuilder(codegen->module);
    codegen->files = arena_array(codegen->arena, LLVMMetadataRef, codegen->ir->files.count);
    for (uint32_t i = 0; i < codegen->ir->files.count; i++) {
        // `#line 1 ""` gives a name that LLVM refuses.
        const char *path = *codegen->ir->files.items[i] ? codegen->ir->files.items[i] : "<unnamed>";
        codegen->files[i] = LLVMDIBuilderCreateFile(lines, path, strlen(path), "", 0);
    }
    LLVMDIBuilderCreateCompileUnit(lines, LLVMDWARFSourceLanguageC11, codegen->files[0], "kcc", strlen("kcc"),
                                   true, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false,
                                   "", 0, "", 0);
    const char key[] = "Debug Info Version";
    LLVMAddModuleFlag(codegen->module, LLVMModuleFlagBehaviorWarning, key, strlen(key),
                      LLVMValueAsMetadata(emit_integer(codegen, IR_I32, LLVMDebugMetadataVersion())));
}

static LLVMMetadataRef location_make(Codegen *codegen, IrPosition position) {
    Body *body = &codegen->body;
    LLVMMetadataRef *scope = &body->scopes[position.file];
    if (!*scope)
        *scope = LLVMDIBuilderCreateLexicalBlockFile(codegen->output->lines, body->subprogram,
                                                     codegen->files[position.file], 0);
    return LLVMDIBuilderCreateDebugLocation(codegen->context, position.line, position.column, *scope, NULL);
}

void lines_start_function(Codegen *codegen) {
    LLVMDIBuilderRef lines = codegen->output->lines;
    if (!lines) return;
    Body *body = &codegen->body;
    IrPosition position = body->ir->position;
    if (!position.line) position.line = 1; // after `#line 0`, libNVVM would put a .loc inside each call
    LLVMMetadataRef file = codegen->files[position.file];
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(lines, file, NULL, 0, LLVMDIFlagZero);
    body->subprogram =
        LLVMDIBuilderCreateFunction(lines, file, body->ir->name, strlen(body->ir->name), "", 0, file,
                                    position.line, type, false, true, position.line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(body->function, body->subprogram);
    body->scopes = arena_array(codegen->arena, LLVMMetadataRef, codegen->ir->files.count);
    body->scopes[position.file] = body->subprogram;
    LLVMSetCurrentDebugLocation2(codegen->output->prologue, location_make(codegen, position));
    LLVMSetCurrentDebugLocation2(codegen->builder, location_make(codegen, position));
}

// An instruction without a line keeps that of the one before.
void lines_set(Codegen *codegen, IrPosition position) {
    if (codegen->output->lines && position.line)
        LLVMSetCurrentDebugLocation2(codegen->builder, location_make(codegen, position));
}

void lines_finish_module(Codegen *codegen) {
    if (codegen->output->lines) LLVMDIBuilderFinalize(codegen->output->lines);
}
