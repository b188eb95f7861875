// C11's preprocessor, with GNU's extensions and kcc's built-in headers and macros.
#pragma once

#include "frontend/preprocessor/taint.h"
#include "support/diagnostics.h"

// A header in memory. It is found by exactly this name, before any file.
typedef struct PreprocessorHeader {
    const char *name, *text;
} PreprocessorHeader;

// A path that was tried on disk. The result stands while each is still absent, or still has its bytes.
typedef struct PreprocessorInput {
    const char *path;
    bool found;
    const char *text; // followed by a NUL; two paths to one file have the same address
    size_t length;
} PreprocessorInput;

typedef struct InstanceRequest {
    const char *kernel;
    const char *arguments; // a template's; or the types' names, then the [specialize] values: "float,3"
} InstanceRequest;

typedef struct PreprocessorOptions {
    const char *path; // names the source in messages; "quoted" includes are sought beside it
    const char *text; // need not end in NUL; if NULL, the source is read from `path`
    size_t length;
    bool cuda;
    unsigned arch;    // __KCC_ARCH__: 90 for sm_90, 0 for the cpu
    char arch_suffix; // 'a' for sm_90a, 'f' for sm_100f, or zero
    const char *const *include_folders;
    const char *toolkit_folder; // with the CUDA toolkit's headers, for CUDA source; or NULL
    const char *const *defines; // NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE
    const PreprocessorHeader *headers;
    const PreprocessorInput *snapshot; // of an earlier run, to take in place of the disk
    const char *const *kernels;       // CUDA code that these do not reach is dropped; none means every kernel
    const InstanceRequest *instances; // the names in their arguments are loaded too
    size_t include_folder_count, define_count, header_count, snapshot_count, kernel_count, instance_count;
} PreprocessorOptions;

typedef struct Preprocessed {
    Tokens tokens;                 // the last is TOKEN_END; keywords have their own kinds
    Tokens requests;               // in CUDA source, each instance as TOKEN_REQUEST and `<arguments>;`
    Vec(PreprocessorInput) inputs; // each once, in order; the source is first if it was read from disk
    bool used_arch;                // if not, the tokens are the same for every `arch`
    TaintedTokens tainted;         // those that a missing header could have changed
    uint8_t library_groups;        // whose declarations it can see
    Location library_start;        // of the built-in library's text
} Preprocessed;

// Allocates in the arena of `names`.
Preprocessed preprocess(const PreprocessorOptions *options, Names *names, Diagnostics *diagnostics);
