// Reports what a missing header could have changed in the declarations that are kept.
#include "frontend/cuda/selection.h"

static void taint_report(Selection *selection, const Taint *taint, const Token *token, const Token *kernel) {
    Diagnostics *diagnostics = selection->diagnostics;
    diagnostic_error(diagnostics, taint->inclusion, "kernel '%s' depends on %s, which %s", kernel->name->text,
                     taint->header,
                     taint->macros ? "kcc does not read; define the macro with -D"
                                   : "was not found; name its folder with -I");
    if (!taint->name) return;
    diagnostic_note(diagnostics, taint->test,
                    "it could define '%s'; if it does not, #undef that before this test", taint->name->text);
    diagnostic_note(diagnostics, token->location, "that would change the code here");
}

// Reports the first taint that concerns a declaration that is kept.
void taints_check(Selection *selection, const TaintedTokens *tainted) {
    const Outline *outline = &selection->outline;
    uint32_t i = 0;
    vec_each (token, tainted) {
        while (i < outline->declarations.count && outline->declarations.items[i].end <= token->index) i++;
        if (i == outline->declarations.count) return;
        const Token *kernel = selection->selected[i].kernel;
        if (!kernel || outline->declarations.items[i].is_asked ||
            token->index < outline->declarations.items[i].start + token->follows_whole)
            continue;
        taint_report(selection, token->taint, &outline->tokens[token->index], kernel);
        return;
    }
}

// Any macro could set the layout of the classes after it, so the nearest one before the first gets a warning.
void macro_lines_check(Selection *selection) {
    const Token *macro = NULL;
    for (uint32_t i = 0; i < selection->outline.declarations.count; i++) {
        const Declaration *declaration = &selection->outline.declarations.items[i];
        if (declaration->macro_line) macro = declaration->macro_line;
        if (!macro || !declaration->body || !selection->selected[i].kernel) continue;
        diagnostic_warning(selection->diagnostics, WARNING_MISSING_HEADER, macro->location,
                           "'%s' is not defined, so this line is skipped; if it sets the layout of the "
                           "classes after it, name its header's folder with -I",
                           macro->name->text);
        return;
    }
}
