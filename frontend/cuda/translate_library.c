// The templates and member functions of CUDA's own headers, rewritten as calls of the prelude's functions.
#include "frontend/cuda/translator.h"

#include <fnmatch.h>

// `tiled_partition<32>(block)` becomes `tiled_partition(block, 32)`.
static void partition_translate(Translator *translator, uint32_t open) {
    uint32_t size = translator->at + 2, close = translator->outline->partners[open];
    token_copy(translator);
    range_translate(translator, open, close);
    kind_emit(translator, TOKEN_COMMA);
    range_translate(translator, size, open - 1);
    kind_emit(translator, TOKEN_RIGHT_PAREN);
    translator->at = close + 1;
}

static bool name_matches(const Token *token, const char *pattern) {
    return !fnmatch(pattern, token->name->text, FNM_EXTMATCH);
}

// A tile holds its size, and an operation takes its type from the values. A texture goes on to the checker,
// which says that there are none.
bool library_template_translate(Translator *translator) {
    const Token *token = here(translator);
    if (token[1].kind != TOKEN_LESS || cuda_name(translator->file, token->name)->first_declared) return false;
    bool is_operation = name_matches(token, "@(plus|less|greater|bit_and|bit_or|bit_xor)");
    if (!is_operation && !name_matches(token, "@(thread_block_tile|tiled_partition|tex[123]D*|surf[123]D*)"))
        return false;
    uint32_t end = outline_after_angles(translator->outline, translator->at + 1);
    TokenKind after = end ? translator->outline->tokens[end].kind : TOKEN_END;
    if (!end || (is_operation && after != TOKEN_LEFT_PAREN && after != TOKEN_LEFT_BRACE)) return false;
    if (token_is_word(token, "tiled_partition") && after == TOKEN_LEFT_PAREN) {
        partition_translate(translator, end);
    } else {
        word_emit(translator, "%s%s", is_operation ? "__kcc_" : "", token->name->text);
        translator->at = end;
    }
    return true;
}

// `group.shfl(x, 0)` becomes `__kcc_method_shfl(group, x, 0)`. The group is a name, or a call without
// arguments.
bool library_method_translate(Translator *translator) {
    const Token *token = here(translator);
    uint32_t length = token[1].kind == TOKEN_LEFT_PAREN && token[2].kind == TOKEN_RIGHT_PAREN ? 3 : 1;
    const Token *dot = token + length;
    TokenKind before = previous(translator, 1).kind;
    if (dot->kind != TOKEN_DOT || dot[1].kind != TOKEN_IDENTIFIER || dot[2].kind != TOKEN_LEFT_PAREN ||
        before == TOKEN_DOT || before == TOKEN_ARROW ||
        !name_matches(dot + 1,
                      "@(sync|size|thread_rank|num_threads|group_index|thread_index|group_dim|dim_threads|"
                      "meta_group_@(rank|size)|shfl?(_up|_down|_xor)|any|all|ballot)"))
        return false;
    word_emit(translator, "__kcc_method_%s", dot[1].name->text);
    kind_emit(translator, TOKEN_LEFT_PAREN);
    while (here(translator) < dot) token_copy(translator);
    if (dot[3].kind != TOKEN_RIGHT_PAREN) kind_emit(translator, TOKEN_COMMA);
    translator->at += 3;
    return true;
}
