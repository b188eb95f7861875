// Compiling, loading and freeing modules.
#include "runtime/module/module.h"

#include "image/names.h"
#include "image/parts.h"
#include "runtime/module/kernel.h"

#include <errno.h>
#include <string.h>

static void module_finish(void *object) {
    kcc_module *module = object;
    (void)uses_follow(&module->uses, NULL);
    for (kcc_kernel *kernel = module->kernels; kernel; kernel = kernel->next) kernel_finish(kernel);
    while (module->units) object_release(&module->units->object);
    for (Variable *variable = module->variables; variable; variable = variable->next)
        uses_free(&variable->writes);
    uses_free(&module->uses);
    arena_free(&module->build.arena);
    arena_free(&module->arena);
    pthread_mutex_destroy(&module->lock);
}

static kcc_module *module_create(kcc_device *device) {
    kcc_module *module = object_create(device, sizeof *module, module_finish);
    if (!module) return NULL;
    module->object.waits_for_kernels = true;
    module->uses.device = device;
    module->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return module;
}

static kcc_status part_load(kcc_module *module, Build *build) {
    Unit *unit;
    build->ir = module->build.ir;
    TRY(unit_load(module, build, false, &unit));
    vec_push(&module->arena, &module->parts, unit);
    vec_each (image, &unit->build.manifest.kernels)
        if (image->is_template || !*image->instance) vec_push(&module->arena, &module->declared, image);
    return KCC_OK;
}

static kcc_status parts_load(void *context) {
    kcc_module *module = context;
    Build part = module->build;
    part.arena = (Arena){0};
    Bytes rest = parts_open(part.image);
    if (!rest.data) return part_load(module, &part);
    while (rest.size) {
        Bytes image = field_take(&rest);
        if (!image.data || parts_open(image).data)
            return fail(KCC_ERROR_FILE, "the image is damaged or cut short");
        kcc_status status = build_from_image(image.data, image.size, &part);
        if (status != KCC_OK) arena_free(&part.arena);
        TRY(status == KCC_OK ? part_load(module, &part) : status);
    }
    return KCC_OK;
}

// Ends a set-up whose `status` is that of making `build`.
static kcc_status module_complete(kcc_module *created, Build *build, kcc_status status, kcc_module **module) {
    created->build = *build;
    created->warnings = build->warnings;
    *build = (Build){0};
    if (status == KCC_OK) status = error_guard(parts_load, created);
    TRY(handle_finish(&created->object, HANDLE_PLAIN, status));
    *module = created;
    return KCC_OK;
}

kcc_status module_from_build(kcc_device *device, Build *build, kcc_module **module) {
    kcc_module *created = module_create(device);
    if (created) return module_complete(created, build, KCC_OK, module);
    arena_free(&build->arena);
    return fail_memory();
}

static const char *string_copy(Arena *arena, const char *string) {
    return arena_string(arena, string, strlen(string));
}

static CompilerStrings strings_copy(Arena *arena, const char *const *list) {
    Vec(const char *) copies = {0};
    for (; list && *list; list++) vec_push(arena, &copies, string_copy(arena, *list));
    return (CompilerStrings){copies.items, copies.count};
}

static kcc_status request_set_lists(Arena *arena, const kcc_options *options, CompilerRequest *request) {
    Vec(CompilerHeader) headers = {0};
    for (const kcc_header *header = options->headers; header && header->name; header++) {
        if (!header->text) return fail(KCC_ERROR_ARGUMENT, "the header '%s' has no text", header->name);
        vec_push(arena, &headers,
                 (CompilerHeader){string_copy(arena, header->name), string_copy(arena, header->text)});
    }
    request->options.headers = headers.items;
    request->options.header_count = headers.count;

    Vec(CompilerInstance) instances = {0};
    for (const char *const *instance = options->instances; instance && *instance; instance++) {
        const char *arguments = kernel_name_arguments(arena, *instance);
        if (!arguments)
            return fail(KCC_ERROR_ARGUMENT, "the instance '%s' is not of the form KERNEL=TYPE,...",
                        *instance);
        vec_push(
            arena, &instances,
            (CompilerInstance){arena_string(arena, *instance, kernel_name_length(*instance)), arguments});
    }
    request->instances = instances.items;
    request->instance_count = instances.count;
    return KCC_OK;
}

CompilerRequest module_request(const kcc_device *device, const char *path) {
    return (CompilerRequest){.path = path,
                             .options.instrument = device->is_instrumented,
                             .target = (uint32_t)device->info.arch,
                             .emit = COMPILER_EMIT_BINARY,
                             .keep_ir = true};
}

typedef struct Recipe {
    kcc_module *module;
    const char *path, *source;
    const kcc_options *options;
} Recipe;

// Later instances are built from the same request, so the module keeps its own copy of everything in it.
static kcc_status request_set(void *context) {
    const Recipe *recipe = context;
    const kcc_options *options = recipe->options;
    kcc_module *module = recipe->module;
    Arena *arena = &module->arena;
    module->uses_cache = !options->no_cache;
    CompilerRequest *request = &module->request;
    *request = module_request(module->object.device, string_copy(arena, recipe->path));
    request->text = string_copy(arena, recipe->source);
    request->launches = IMAGE_SMALL_LAUNCHES;
    request->allows_parts = true;
    request->kernels = strings_copy(arena, options->kernels);
    request->options.include_folders = strings_copy(arena, options->include_dirs);
    request->options.defines = strings_copy(arena, options->defines);
    request->options.warnings = strings_copy(arena, options->warnings);
    request->options.no_optimize = options->no_optimize;
    request->options.line_tables = options->debug;
    request->options.fast_math = options->fast_math;
    return request_set_lists(arena, options, request);
}

static kcc_status module_compile(kcc_device *device, Recipe recipe, kcc_module **module) {
    static const kcc_options defaults;
    TRY(device_enter(device));
    if (!recipe.options) recipe.options = &defaults;
    if (recipe.options->name) recipe.path = recipe.options->name;
    recipe.module = module_create(device);
    if (!recipe.module) return fail_memory();
    Build build = {0};
    kcc_status status = error_guard(request_set, &recipe);
    if (status == KCC_OK) status = build_obtain(&recipe.module->request, recipe.module->uses_cache, &build);
    return module_complete(recipe.module, &build, status, module);
}

kcc_status kcc_module_compile(kcc_device *device, const char *source, const kcc_options *options,
                              kcc_module **module) {
    REQUIRE_RESULT(module);
    REQUIRE(device);
    REQUIRE(source);
    return module_compile(device, (Recipe){.path = "source.kc", .source = source, .options = options},
                          module);
}

kcc_status kcc_module_load_image(kcc_device *device, const void *image, size_t size, kcc_module **module) {
    REQUIRE_RESULT(module);
    REQUIRE(device);
    REQUIRE(image);
    TRY(device_enter(device));
    if (!device->info.is_gpu)
        return fail(KCC_ERROR_UNAVAILABLE, "PTX and cubins run only on a GPU: give %s the source",
                    device->info.id);
    Build build;
    kcc_status status = build_from_image(image, size, &build);
    if (status == KCC_OK) return module_from_build(device, &build, module);
    arena_free(&build.arena);
    return status;
}

static kcc_status module_load(kcc_device *device, const char *path, Text *file, const kcc_options *options,
                              kcc_module **module) {
    if (!file_read(AT_FDCWD, path, file)) return fail_file("cannot read '%s': %s", path, strerror(errno));
    const char *text = text_string(file);
    if (path_ends_with(path, ".ptx") || path_ends_with(path, ".cubin")) {
        kcc_status status = kcc_module_load_image(device, text, file->length, module);
        return status == KCC_OK ? KCC_OK : fail(status, "%s: %s", path, kcc_last_error());
    }
    const char *error = file_take_text(file);
    if (error) return fail(KCC_ERROR_FILE, "'%s' is not source text: %s", path, error);
    return module_compile(device, (Recipe){.path = path, .source = text, .options = options}, module);
}

kcc_status kcc_module_load(kcc_device *device, const char *path, const kcc_options *options,
                           kcc_module **module) {
    REQUIRE_RESULT(module);
    REQUIRE(device);
    REQUIRE(path);
    Arena arena = {0};
    kcc_status status = module_load(device, path, &(Text){.arena = &arena}, options, module);
    arena_free(&arena);
    return status;
}

void kcc_module_free(kcc_module *module) { handle_free(module); }
