// Prints a module of a current LLVM as the LLVM 7 text that libNVVM reads. Only the writer knows that
// dialect. It covers what codegen builds, not all of LLVM. Every pointer is an i8*, which is cast at each
// access.
#pragma once

#include "support/map.h"
#include "support/text.h"

#include <llvm-c/Core.h>

enum { WRITER_VERSION_PARTS = 4 };

// `version` is what nvvmIRVersion gives. Returns NULL, or names what has no LLVM 7 form here.
const char *writer_write(Text *text, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS],
                         unsigned arch);

// A module that holds nothing but `ptx`, as inline assembly.
void writer_write_assembly(Text *text, const char *ptx, const int version[WRITER_VERSION_PARTS]);

// The rest is shared by the writer's own files.

typedef struct Writer {
    Text *text;
    Text nodes; // numbered metadata, which goes last
    LLVMContextRef context;
    Map numbers; // of values, blocks and metadata
    uint32_t next_value, next_node, next_table;
    bool adds_floats;
    bool types_by_value;        // from compute_100 a newer parser reads the text, and differs in this alone
    LLVMMetadataRef subprogram; // of the function being written, or NULL
    const char *error;
} Writer;

// Like printf, with: %T a type, %V a value, %A a value after its type, %B a block, %s a string and %u an
// unsigned.
void writer_print(Writer *writer, const char *format, ...);
// Names the type of a table that holds addresses, which each use of the table would otherwise spell out.
void writer_table_type(Writer *writer, LLVMTypeRef type);
void writer_unsupported(Writer *writer, const char *what);
// The number of a value, block or node, given on first use.
uint32_t writer_number(Writer *writer, const void *object, uint32_t *next);
const char *writer_opcode(Writer *writer, LLVMOpcode opcode);
// The pointee of a parameter that is passed by value, or NULL.
LLVMTypeRef writer_by_value(LLVMValueRef function, unsigned parameter);
void writer_attributes(Writer *writer, LLVMValueRef function_or_call, LLVMAttributeIndex index);
void writer_instruction(Writer *writer, LLVMValueRef instruction);

void writer_target(Writer *writer, LLVMModuleRef module);
void writer_version(Writer *writer, const int version[WRITER_VERSION_PARTS]);
void writer_attachments(Writer *writer, LLVMValueRef instruction);
void writer_subprogram(Writer *writer, LLVMValueRef function);
void writer_named_metadata(Writer *writer, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS]);
