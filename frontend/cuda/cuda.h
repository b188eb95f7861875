// CUDA files as they come: device code is picked out of the host code around it, and turned into C.
#pragma once

#include "frontend/preprocessor/outline.h"
#include "frontend/preprocessor/preprocessor.h"

// What is known of a name. Its Name.mark is the index of this record; 0 is the record of all other names.
typedef struct CudaName {
    Name *name;
    uint32_t first_declared; // an index in Outline.names plus one, or 0
    uint32_t hidden;         // by this many local declarations
    const Name *scope;       // the namespace of that declaration
    bool is_type, is_namespace, in_several_scopes, reached;
} CudaName;

typedef struct CudaFile {
    Outline outline;
    Names *names;
    Vec(CudaName) known;
} CudaFile;

static inline CudaName *cuda_name(const CudaFile *file, const Name *name) {
    const Name *built_in = name->mark ? NULL : name_fallback(name);
    return &file->known.items[(built_in ? built_in : name)->mark];
}

// Whether this is the last token of a type's name, so that a name after it is being declared.
bool cuda_token_is_type(const CudaFile *file, const Token *token);

// A construct of C++ that kcc leaves out.
typedef struct Refusal {
    const char *what; // a plural, such as "templates"; NULL if there is none
    Location location;
} Refusal;

// Appends a declaration as C, or stops at the first C++ that has no counterpart.
Refusal cuda_translate(const CudaFile *file, const Declaration *declaration, Tokens *output);

// Keeps only what the wanted kernels reach. Both lists end in TOKEN_END.
Tokens cuda_select(const PreprocessorOptions *options, const Tokens *tokens, const TaintedTokens *tainted,
                   Names *names, Diagnostics *diagnostics);
