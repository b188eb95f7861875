#include "ir/passes/pass.h"

#include "ir/text/text.h"
#include "ir/verify.h"

enum { CLEAN_ROUNDS = 8, RANGE_ROUNDS = 4 };

bool pass_run(Pass *pass, bool (*body)(Pass *pass), const char *name) {
    if (*pass->error) return false;
    IrFunction *function = pass->function;
    bool changed = body(pass);
    const char *error = changed && !*pass->error && pass->options->verify
                            ? ir_verify_function(pass->scratch, function)
                            : NULL;
    if (error)
        *pass->error =
            arena_format(function->module->arena, "in @%s after %s: %s", function->name, name, error);
    if (changed && pass->options->trace) {
        text_format(pass->options->trace, "\n; after %s", name);
        ir_print_function(pass->options->trace, function);
    }
    arena_free(pass->scratch);
    return changed;
}

void passes_clean(Pass *pass) {
    for (int round = 0; round < CLEAN_ROUNDS; round++) {
        bool decided = RUN(pass, simplify);
        RUN(pass, dead_code);
        if (!RUN(pass, simplify_cfg) && !decided) break;
    }
}

void passes_simplify_ranges(Pass *pass) {
    passes_clean(pass);
    for (int round = 0; round < RANGE_ROUNDS; round++) {
        RUN(pass, header_licm);
        if (!RUN(pass, propagate_ranges)) break;
        passes_clean(pass);
    }
}
