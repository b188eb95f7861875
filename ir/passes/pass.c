// The pass manager.
#include "ir/passes/pass.h"

#include "ir/analysis/calls.h"
#include "ir/text/text.h"
#include "ir/verify/verify.h"

typedef struct Entry {
    Pass pass;
    IrModule *module;
    void (*work)(Pass *pass, IrModule *module, void *context);
    void *context;
} Entry;

static void entry_work(void *context) {
    Entry *entry = context;
    entry->work(&entry->pass, entry->module, entry->context);
}

const char *pass_manager_run(IrModule *module, const IrPassOptions *options,
                             void (*work)(Pass *pass, IrModule *module, void *context), void *context) {
    Arena scratch = {.budget = module->arena->budget};
    const char *error = NULL;
    Entry entry = {
        {.scratch = &scratch, .options = options, .error = &error, .lanes = 1}, module, work, context};
    bool had_memory = arena_try(entry_work, &entry);
    arena_free(&scratch);
    if (!had_memory) arena_exhausted();
    if (error) return error;
    ir_summarize(module);
    ir_drop_unused(module);
    return options->verify ? ir_verify(module) : NULL;
}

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
