// The state of choosing a CUDA file's device code.
#pragma once

#include "frontend/cuda/cuda.h"

// What is known of a name. Its Name.mark is the index of this record; 0 is the record of all other names.
typedef struct Known {
    Name *name;
    uint32_t first_declared; // an index in Outline.names plus one, or 0
    uint32_t hidden;         // by this many local declarations
    uint32_t kernel_count;   // of the definitions that have it
    bool is_type, is_class, reached;
} Known;

typedef struct Selected {
    uint32_t start, end; // in Selection.stripped
    const Token *kernel; // the name of the first kernel that reached it; NULL if none has
} Selected;

typedef struct Local {
    const Name *name;
    uint32_t depth; // of the braces whose end ends it
} Local;

typedef struct Selection {
    Outline outline;
    const PreprocessorOptions *options;
    Names *names;
    Diagnostics *diagnostics;
    Arena *arena;
    Vec(Known) known;
    Selected *selected;      // one for each declaration
    uint32_t *next_declared; // chains the entries of Outline.names that share a name
    Tokens stripped;
    Vec(uint32_t) pending;
    uint32_t done; // of `pending`
    Vec(Local) locals;
} Selection;

static inline Known *name_known(const Selection *selection, const Name *name) {
    const Name *built_in = name->mark ? NULL : name_fallback(name);
    return &selection->known.items[(built_in ? built_in : name)->mark];
}

static inline const Declaration *name_declaration(const Selection *selection, const DeclaredName *declared) {
    return &selection->outline.declarations.items[declared->declaration];
}

// It answers for what is kept on behalf of all kernels.
static inline const Token *first_kernel(const Selection *selection) {
    return selection->selected[selection->pending.items[0]].kernel;
}

// select.c
// Whether a variable is surely declared here. `first` is the first token that may be looked at.
bool token_is_variable(const Selection *selection, const Token *first, const Token *token);
void declaration_reach(Selection *selection, uint32_t index, const Token *kernel);

// operators.c
void operators_reach(Selection *selection);

// missing.c
void taints_check(Selection *selection, const TaintedTokens *tainted);
void macro_lines_check(Selection *selection);
