// Finds a recipe's module by the recipe's bytes, so that source is written only when there is none yet.
#include "stdlib/host/program.h"

#include "support/embedded.h"
#include "support/map.h"
#include "support/vec.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

extern const EmbeddedFile algorithm_files[];

// The modules that a device has so far, attached to its default stream. The device frees them as it closes.
typedef struct Programs {
    pthread_mutex_t lock;
    Arena arena;
    Map modules, kernels; // by the recipe, and by that with the name
    Text key;
} Programs;

static kcc_status programs_create(kcc_stream *stream, void **data) {
    (void)stream;
    Programs *programs = *data = malloc(sizeof *programs);
    if (!programs) return memory_fail();
    *programs = (Programs){PTHREAD_MUTEX_INITIALIZER, .key.arena = &programs->arena};
    return KCC_OK;
}

static void programs_destroy(void *data) {
    Programs *programs = data;
    arena_free(&programs->arena);
    pthread_mutex_destroy(&programs->lock);
    free(programs);
}

typedef struct Search {
    const Call *call;
    const Recipe *recipe;
    const char *name;
    Programs *programs;
    Arena arena;          // for a compilation
    kcc_module *unlisted; // compiled, and not yet in the map
    kcc_kernel *kernel;
    kcc_status status;
} Search;

// The settings follow the formula, so that they cannot clash with the user's names.
static kcc_status source_write(const Call *call, const Recipe *recipe, Text *source) {
    if (recipe->formula) KCC_TRY(formula_write(call, recipe->formula, source));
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
    KCC_TRY(source_write(search->call, search->recipe, &source));
    Vec(kcc_header) headers = {0};
    for (const EmbeddedFile *file = algorithm_files; file->name; file++)
        vec_push(&search->arena, &headers, (kcc_header){file->name, file->text});
    vec_push(&search->arena, &headers, (kcc_header){0});
    kcc_options options = {.name = search->call->name, .headers = headers.items};
    return kcc_module_compile(search->call->device, source.data, &options, &search->unlisted);
}

// The recipe is the first `length` bytes of the key.
static kcc_status search_add(Search *search, size_t length) {
    Programs *programs = search->programs;
    const Text *key = &programs->key;
    kcc_module *module = map_find(&programs->modules, key->data, length);
    if (!module) {
        KCC_TRY(search_compile(search));
        module = map_enter(&programs->arena, &programs->modules, key->data, length)->value = search->unlisted;
        search->unlisted = NULL;
    }
    KCC_TRY(kcc_module_kernel(module, search->name, &search->kernel));
    map_enter(&programs->arena, &programs->kernels, key->data, key->length)->value = search->kernel;
    return KCC_OK;
}

static void search_run(void *context) {
    Search *search = context;
    const Recipe *recipe = search->recipe;
    Text *key = &search->programs->key;
    key->length = 0;
    text_append(key, (const char *)&recipe->file, sizeof recipe->file);
    text_append(key, (const char *)recipe->settings, recipe->setting_count * sizeof *recipe->settings);
    if (recipe->formula) formula_identify(recipe->formula, key);
    size_t length = key->length;
    text_append(key, (const char *)&search->name, sizeof search->name);
    search->kernel = map_find(&search->programs->kernels, key->data, key->length);
    if (!search->kernel) search->status = search_add(search, length);
}

kcc_status program_kernel(const Call *call, const Recipe *recipe, const char *name, kcc_kernel **kernel) {
    static const kcc_attachment kind = {programs_create, programs_destroy};
    void *programs = NULL;
    KCC_TRY(kcc_stream_attachment(kcc_device_stream(call->device), &kind, &programs));
    Search search = {call, recipe, name, programs, .status = KCC_OK};
    pthread_mutex_lock(&search.programs->lock);
    if (!arena_try(search_run, &search)) search.status = memory_fail();
    pthread_mutex_unlock(&search.programs->lock);
    kcc_module_free(search.unlisted);
    arena_free(&search.arena);
    *kernel = search.kernel;
    return search.status;
}
