// What the files that turn CUDA's C++ into C share. Each step takes tokens from `at` on and appends others.
#pragma once

#include "frontend/cuda/cuda.h"

typedef struct Translator {
    const CudaFile *file;
    const Outline *outline;
    const Declaration *declaration;
    Tokens *output;
    uint32_t at, depth;
    uint32_t next_declarator;   // the token after the comma that follows the latest one
    bool in_prototype, in_body; // of a function
    Refusal refusal;
} Translator;

static inline const Token *here(const Translator *translator) {
    return &translator->outline->tokens[translator->at];
}

// A token before the present one, within the declaration.
static inline Token previous(const Translator *translator, uint32_t distance) {
    return translator->at >= translator->declaration->start + distance ? *(here(translator) - distance)
                                                                       : (Token){0};
}

static inline void token_emit(Translator *translator, Token token) {
    vec_push(translator->outline->arena, translator->output, token);
}

static inline void token_copy(Translator *translator) {
    token_emit(translator, *here(translator));
    translator->at++;
}

// translate.c
void refuse(Translator *translator, const char *format, ...) PRINTF_LIKE(2, 3);
void kind_emit(Translator *translator, TokenKind kind);
void word_emit(Translator *translator, const char *format, ...) PRINTF_LIKE(2, 3);
void range_translate(Translator *translator, uint32_t start, uint32_t end);

// translate_library.c. Each returns false, having done nothing, if the present name starts something else.
bool library_template_translate(Translator *translator);
bool library_method_translate(Translator *translator);
