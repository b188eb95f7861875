// The outline skips a line that only calls an undefined macro. Most register host code or silence warnings,
// but one may stand for `#pragma pack` or an attribute. If its words say so, the classes that it covers are
// refused.
#include "frontend/cuda/cuda.h"

#include <fnmatch.h>

// In its name or its arguments.
static bool macro_says(const Outline *outline, uint32_t macro, const char *pattern) {
    for (uint32_t i = macro; i < outline_after_macro(outline, macro); i++)
        if (outline->tokens[i].kind == TOKEN_IDENTIFIER &&
            fnmatch(pattern, outline->tokens[i].name->text, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool cuda_may_set_layout(const Outline *outline, uint32_t macro) {
    return outline_may_be_macro(&outline->tokens[macro]) &&
           macro_says(outline, macro, "*@(pack|align|attr)*");
}

// One that starts a declaration is only that one's, unless it says that it starts or ends a region.
static int packing_step(const Outline *outline, uint32_t macro, bool is_alone) {
    if (!macro_says(outline, macro, "?(*_)pack?(ed|ing)?(_*)")) return 0;
    if (macro_says(outline, macro, "?(*_)@(pop|end|off)?(_*)")) return -1;
    return is_alone || macro_says(outline, macro, "?(*_)@(push|begin|start|on)?(_*)");
}

void cuda_macro_lines_find(Outline *outline) {
    Vec(const Token *) packings = {0};
    uint32_t at = 0;
    vec_each (declaration, &outline->declarations) {
        for (; at <= declaration->start; at++) {
            const Token *macro = &outline->tokens[at];
            if (!outline_may_be_macro(macro)) continue;
            bool is_alone = at < declaration->start;
            int step = packing_step(outline, at, is_alone);
            if (step > 0) vec_push(outline->arena, &packings, macro);
            if (step < 0) packings.count -= packings.count != 0;
            if (is_alone && !step)
                *(cuda_may_set_layout(outline, at) ? &declaration->layout_macro : &declaration->macro_line) =
                    macro;
            at = outline_after_macro(outline, at) - 1;
        }
        if (packings.count) declaration->layout_macro = vec_last(&packings);
        at = declaration->end;
    }
}
