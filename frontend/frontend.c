// The front end's phases, in order. Each runs only if those before it have left it valid input.
#include "frontend/frontend.h"

#include "frontend/check/check.h"
#include "frontend/cuda/cuda.h"
#include "frontend/lower/lower.h"
#include "frontend/preprocessor/prelude.h"

Preprocessed frontend_preprocess(const PreprocessorOptions *options, Names *names, Diagnostics *diagnostics) {
    uint32_t earlier_errors = diagnostics->error_count;
    Preprocessed result = preprocess(options, names, diagnostics);
    Tokens *tokens = &result.tokens;
    if (options->cuda && diagnostics->error_count == earlier_errors)
        *tokens = cuda_select(options, &result, names, diagnostics);
    if (diagnostics->error_count != earlier_errors) {
        tokens->items += tokens->count - 1;
        tokens->count = tokens->capacity = 1;
    }
    prelude_prepend(&result, options, names, diagnostics);
    return result;
}

FrontendResult frontend_compile(Arena *arena, const FrontendOptions *options, Diagnostics *diagnostics) {
    Names names = {.arena = arena};
    const PreprocessorOptions *source = &options->source;
    FrontendResult result = {.preprocessed = frontend_preprocess(source, &names, diagnostics)};
    if (diagnostics->error_count) return result;
    SyntaxUnit unit = syntax_parse(&names, &result.preprocessed.tokens, source->cuda, diagnostics);
    if (!unit.is_whole) return result;
    if (options->syntax_tree) {
        syntax_print(options->syntax_tree, &unit);
        return result;
    }
    Program program = check_unit(&names, &unit, source, diagnostics);
    if (!diagnostics->error_count) result.module = lower_program(arena, diagnostics->sources, &program);
    return result;
}
