// Finds a recipe's module by the recipe's bytes, so that source is written only when there is none yet.
#include "stdlib/host/program.h"

#include "support/embedded.h"
#include "support/vec.h"

#include <inttypes.h>

extern const EmbeddedFile algorithm_files[];

typedef struct Search {
    const Call *call;
    const Recipe *recipe;
    Arena arena; // for a compilation
    kcc_module *module;
} Search;

// The settings follow the formula, so that they cannot clash with the user's names.
static kcc_status source_write(const Call *call, const Recipe *recipe, Text *source) {
    if (recipe->formula) TRY(formula_write(call, recipe->formula, source));
    for (const Setting *setting = recipe->settings; setting < recipe->settings + recipe->setting_count;
         setting++) {
        if (setting->type)
            text_format(source, "typedef %s %s;\n", kcc_type_name(setting->type), setting->name);
        else
            text_format(source, "#define %s %" PRId64 "\n", setting->name, setting->number);
    }
    text_format(source, "#include \"%s\"\n", recipe->file);
    return KCC_OK;
}

static kcc_status search_compile(Search *search) {
    Text source = {.arena = &search->arena};
    TRY(source_write(search->call, search->recipe, &source));
    Vec(kcc_header) headers = {0};
    for (const EmbeddedFile *file = algorithm_files; file->name; file++)
        vec_push(&search->arena, &headers, (kcc_header){file->name, file->text});
    vec_push(&search->arena, &headers, (kcc_header){0});
    kcc_options options = {.name = search->call->name, .headers = headers.items};
    return kcc_module_compile(search->call->device, source.data, &options, &search->module);
}

static kcc_status search_run(void *context) {
    Search *search = context;
    const Recipe *recipe = search->recipe;
    Programs *programs = search->call->programs;
    Text *key = &programs->key;
    key->arena = &programs->arena;
    key->length = 0;
    text_append(key, (const char *)&recipe->file, sizeof recipe->file);
    text_append(key, (const char *)recipe->settings, recipe->setting_count * sizeof *recipe->settings);
    if (recipe->formula) formula_identify(recipe->formula, key);
    if ((search->module = map_find(&programs->modules, key->data, key->length))) return KCC_OK;
    TRY(search_compile(search));
    map_enter(&programs->arena, &programs->modules, key->data, key->length)->value = search->module;
    return KCC_OK;
}

kcc_status program_kernel(const Call *call, const Recipe *recipe, const char *name, kcc_kernel **kernel) {
    Search search = {.call = call, .recipe = recipe};
    pthread_mutex_lock(&call->programs->lock);
    kcc_status status = error_guard(search_run, &search);
    pthread_mutex_unlock(&call->programs->lock);
    arena_free(&search.arena);
    return status == KCC_OK ? kcc_module_kernel(search.module, name, kernel) : status;
}

void programs_free(Programs *programs) {
    arena_free(&programs->arena);
    pthread_mutex_destroy(&programs->lock);
}
