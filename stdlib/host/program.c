// Finds a recipe's module by the recipe's bytes, so that source is written only when there is none yet. A
// device keeps those that were used last. The lock is never held while one compiles or is freed.
#include "stdlib/host/program.h"

#include "support/embedded.h"
#include "support/vec.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MOST_PROGRAMS = 128 };

extern const EmbeddedFile algorithm_files[];

typedef struct Programs Programs;

struct Program {
    TAILQ_ENTRY(Program) link;
    Programs *owner;
    unsigned users;       // the calls under way, which keep it listed
    pthread_mutex_t lock; // held while it compiles
    _Atomic(kcc_module *) module;
    size_t key_length;
    char key[];
};

// Attached to the device's default stream.
struct Programs {
    pthread_mutex_t lock;
    TAILQ_HEAD(ProgramList, Program) list; // from the latest used
    size_t count;
    Arena arena;
    Text key;
};

// Graphs and queued work keep the module's code.
static void program_free(Program *program) {
    if (!program) return;
    kcc_module_free(program->module);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

static kcc_status programs_create(kcc_stream *stream, void **data) {
    (void)stream;
    Programs *programs = *data = malloc(sizeof *programs);
    if (!programs) return memory_fail();
    *programs = (Programs){PTHREAD_MUTEX_INITIALIZER, .key.arena = &programs->arena};
    TAILQ_INIT(&programs->list);
    return KCC_OK;
}

static void programs_destroy(void *data) {
    Programs *programs = data;
    for (Program *program = TAILQ_FIRST(&programs->list), *next; program; program = next) {
        next = TAILQ_NEXT(program, link);
        program_free(program);
    }
    arena_free(&programs->arena);
    pthread_mutex_destroy(&programs->lock);
    free(programs);
}

static Program *programs_remove(Programs *programs, Program *program) {
    TAILQ_REMOVE(&programs->list, program, link);
    programs->count--;
    return program;
}

// Takes out a program that failed to compile, or else the least recently used if there are too many.
static Program *programs_evict(Programs *programs, Program *released) {
    if (!released->users && !released->module) return programs_remove(programs, released);
    if (programs->count <= MOST_PROGRAMS) return NULL;
    Program *oldest = TAILQ_LAST(&programs->list, ProgramList);
    while (oldest && oldest->users) oldest = TAILQ_PREV(oldest, ProgramList, link);
    return oldest ? programs_remove(programs, oldest) : NULL;
}

void program_release(Program *program) {
    Programs *programs = program->owner;
    pthread_mutex_lock(&programs->lock);
    program->users--;
    Program *evicted = programs_evict(programs, program);
    pthread_mutex_unlock(&programs->lock);
    program_free(evicted);
}

typedef struct Search {
    const Call *call;
    const Recipe *recipe;
    Programs *programs;
    Program *program;
    Arena arena; // for a compilation
    kcc_status status;
} Search;

static Program *programs_find(Programs *programs) {
    const Text *key = &programs->key;
    Program *program = TAILQ_FIRST(&programs->list);
    while (program &&
           (program->key_length != key->length || memcmp(program->key, key->data, key->length) != 0))
        program = TAILQ_NEXT(program, link);
    if (program) return programs_remove(programs, program);
    program = malloc(sizeof *program + key->length);
    if (!program) arena_exhausted();
    *program = (Program){.owner = programs, .lock = PTHREAD_MUTEX_INITIALIZER, .key_length = key->length};
    memcpy(program->key, key->data, key->length);
    return program;
}

static void search_find(void *context) {
    Search *search = context;
    Programs *programs = search->programs;
    const Recipe *recipe = search->recipe;
    Text *key = &programs->key;
    key->length = 0;
    if (recipe->formula) formula_identify(recipe->formula, key);
    text_append(key, (const char *)&recipe->file, sizeof recipe->file);
    text_append(key, (const char *)recipe->settings, recipe->setting_count * sizeof *recipe->settings);
    search->program = programs_find(programs);
    search->program->users++;
    TAILQ_INSERT_HEAD(&programs->list, search->program, link);
    programs->count++;
}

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

static void search_compile(void *context) {
    Search *search = context;
    Text source = {.arena = &search->arena};
    search->status = source_write(search->call, search->recipe, &source);
    if (search->status != KCC_OK) return;
    Vec(kcc_header) headers = {0};
    for (const EmbeddedFile *file = algorithm_files; file->name; file++)
        vec_push(&search->arena, &headers, (kcc_header){file->name, file->text});
    vec_push(&search->arena, &headers, (kcc_header){0});
    kcc_options options = {.name = search->call->name, .headers = headers.items};
    kcc_module *module = NULL;
    search->status = kcc_module_compile(search->call->device, source.data, &options, &module);
    search->program->module = module;
}

static kcc_status program_compile(Search *search) {
    pthread_mutex_lock(&search->program->lock);
    if (!search->program->module && !arena_try(search_compile, search)) search->status = memory_fail();
    pthread_mutex_unlock(&search->program->lock);
    arena_free(&search->arena);
    return search->status;
}

static kcc_status program_obtain(Call *call, const Recipe *recipe) {
    static const kcc_attachment kind = {programs_create, programs_destroy};
    void *programs = NULL;
    KCC_TRY(kcc_stream_attachment(kcc_device_stream(call->device), &kind, &programs));
    Search search = {call, recipe, programs, .status = KCC_OK};
    pthread_mutex_lock(&search.programs->lock);
    bool is_found = arena_try(search_find, &search);
    pthread_mutex_unlock(&search.programs->lock);
    if (!is_found) return memory_fail();
    call->program = search.program;
    return call->program->module ? KCC_OK : program_compile(&search);
}

kcc_status program_kernel(Call *call, const Recipe *recipe, const char *name, kcc_kernel **kernel) {
    if (!call->program) KCC_TRY(program_obtain(call, recipe));
    return kcc_module_kernel(call->program->module, name, kernel);
}
