// What the command line asks of the compiler.
#pragma once

#include "cli/common/errors.h"
#include "compiler/compiler.h"
#include "support/map.h"

// The oldest GPU of CUDA 13, whose PTX every later one runs.
enum { DEFAULT_ARCH = 75 };

typedef enum Form {
    FORM_NONE,
    FORM_AST,
    FORM_IR,
    FORM_LLVM,
    FORM_NVVM,
    FORM_PTX,
    FORM_CUBIN,
    FORM_C,
    FORM_COUNT
} Form;

typedef struct Arch {
    uint32_t number; // or COMPILER_CPU
    char suffix;
} Arch;

typedef struct Command {
    Arena *arena;
    CompilerRequest request; // but for its target, and what it emits
    Form form;
    const char *output;    // "-" is the standard output
    Vec(Arch) archs;       // as given
    const char *tuned;     // the record of a tuning run
    bool omits_candidates; // below -O2
    bool writes_dependencies, phony_dependencies;
    const char *dependency_file, *dependency_target;
    Vec(const char *) dependencies; // the files that were read so far
    Map shown;                      // diagnostics that an earlier target already gave
} Command;

// Prints "kcc: note: " and the message, once, unless warnings are off.
void command_note(Command *command, const char *format, ...) PRINTF_LIKE(2, 3);

// Add to `dependencies`.
void command_note_input(Command *command, const char *path);
void command_note_inputs(Command *command, const CompilerResult *result);

CompilerRequest command_request(const Command *command, Arch arch, CompilerEmit emit);

// These return an exit status, having printed any error.
int command_parse(Command *command, int count, char **arguments);
int command_level(const char *level, bool *no_optimize); // what follows -O, or NULL
// Shows the diagnostics and notes the files that were read. The caller frees the result.
int command_compile(Command *command, const CompilerRequest *request, CompilerResult *result);

// The architecture of this machine's first GPU, or zero.
uint32_t devices_first_arch(void);
