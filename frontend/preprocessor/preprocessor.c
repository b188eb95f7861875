// Apart from run.c, because the indexer links that file to make the library that this one needs.
#include "frontend/preprocessor/state.h"

#include <string.h>

// The arguments are parsed with the file, so they may be any that C++ allows. They see the macros that are
// defined at its end, and hold no directives.
static void request_expand(Preprocessor *pp, const InstanceRequest *request) {
    const char *text = arena_format(pp->arena, "%s<%s>;", request->kernel, request->arguments);
    const SourceFile *file = source_add_file(pp->diagnostics->sources, "<instance>", text, strlen(text));
    Lexer lexer = lexer_make(pp->names, pp->diagnostics, text, file->start);
    lexer.cursor += strlen(request->kernel);
    Tokens raw = {0}, *requests = &pp->result.requests;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) vec_push(pp->arena, &raw, token);
    vec_push(pp->arena, requests, (Token){TOKEN_REQUEST, TOKEN_STARTS_ITEM, .location = file->start});
    uint32_t first = requests->count;
    tokens_expand(pp, raw.items, raw.count, requests);
    for (Token *token = requests->items + first; token < requests->items + requests->count; token++)
        if (token->kind == TOKEN_IDENTIFIER && token->name->keyword) token->kind = token->name->keyword;
}

Preprocessed preprocess(const PreprocessorOptions *options, Names *names, Diagnostics *diagnostics) {
    Preprocessor pp = preprocessor_make(options, library_choose(options->cuda), names, diagnostics);
    pp.result.tokens = preprocessor_run(&pp);
    for (size_t i = 0; options->cuda && !pp.stopped && i < options->instance_count; i++)
        request_expand(&pp, &options->instances[i]);
    pp.result.tainted = pp.taints.tokens;
    pp.result.library_groups = pp.taints.missing ? UINT8_MAX : pp.included_groups; // it may include any
    return pp.result;
}
