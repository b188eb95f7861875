// The front end's phases, in order. Each runs only if what it needs is sound.
#include "frontend/check/check.h"
#include "frontend/lower/lower.h"

// Instances may name built-in types that the source does not.
static const char *instances_mention(Arena *arena, const FrontendOptions *options) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < options->instance_count; i++)
        text_format(&text, "%s ", options->instances[i].arguments);
    return text.data;
}

FrontendResult frontend_compile(Arena *arena, const FrontendOptions *options, Diagnostics *diagnostics) {
    Names names = {.arena = arena};
    PreprocessorOptions source = options->source;
    source.mentions = instances_mention(arena, options);
    FrontendResult result = {.preprocessed = preprocess(&source, &names, diagnostics)};
    if (diagnostics->error_count) return result;
    SyntaxUnit unit = syntax_parse(arena, &result.preprocessed.tokens, source.cuda, diagnostics);
    if (!unit.is_whole) return result;
    if (options->syntax_tree) {
        syntax_print(options->syntax_tree, &unit);
        return result;
    }
    Program program = check_unit(&names, &unit, options, diagnostics);
    if (!diagnostics->error_count) result.module = lower_program(arena, diagnostics->sources, &program);
    return result;
}
