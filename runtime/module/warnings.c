// A module's warnings, which grow as instances are built. Each of those compiles repeats the module's own.
#include "runtime/module/module.h"

#include <string.h>

// An excerpt's lines have a bar where a warning's first line has its place.
static bool line_starts_warning(const char *line) {
    size_t length = strcspn(line, "\n");
    return line[strspn(line, " 0123456789")] != '|' && length && line[length - 1] == ']' &&
           memmem(line, length, " [-W", strlen(" [-W"));
}

// With its excerpt and its notes.
static size_t warning_length(const char *warning) {
    const char *end = warning;
    do {
        end = strchrnul(end, '\n');
        end += *end != '\0';
    } while (*end && !line_starts_warning(end));
    return (size_t)(end - warning);
}

typedef struct Addition {
    kcc_module *module;
    const char *warnings;
} Addition;

// Callers may still hold the earlier text.
static kcc_status addition_run(void *context) {
    const Addition *addition = context;
    kcc_module *module = addition->module;
    Text all = {.arena = &module->arena};
    const char *known = module->warnings;
    for (const char *warning = addition->warnings; *warning; warning += warning_length(warning)) {
        if (memmem(known, strlen(known), warning, strcspn(warning, "\n"))) continue;
        if (!all.data) text_add(&all, known);
        text_append(&all, warning, warning_length(warning));
    }
    if (all.data) module->warnings = all.data;
    return KCC_OK;
}

kcc_status module_add_warnings(kcc_module *module, const char *warnings) {
    pthread_mutex_lock(&module->lock);
    kcc_status status = error_guard(addition_run, &(Addition){module, warnings});
    pthread_mutex_unlock(&module->lock);
    return status;
}

const char *kcc_module_warnings(const kcc_module *module) { return module ? module->warnings : ""; }
