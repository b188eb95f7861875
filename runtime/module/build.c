// Keys and packed builds are runs of fields (support/field.h).
#include "runtime/module/build.h"

#include "image/embed.h"
#include "image/parts.h"
#include "runtime/core/compiler.h"
#include "runtime/core/exit_guard.h"
#include "runtime/core/log.h"
#include "support/field.h"
#include "support/map.h"
#include "support/system.h"

#include <string.h>

static void field_add_strings(Text *text, CompilerStrings strings) {
    field_add_number(text, strings.count);
    for (uint32_t i = 0; i < strings.count; i++) field_add_string(text, strings.items[i]);
}

static void options_describe(Text *text, const CompilerOptions *options) {
    field_add_strings(text, options->include_folders);
    field_add_strings(text, options->defines);
    field_add_strings(text, options->warnings);
    field_add_number(text, options->header_count);
    for (uint32_t i = 0; i < options->header_count; i++) {
        field_add_string(text, options->headers[i].name);
        field_add_string(text, options->headers[i].text);
    }
    bool flags[] = {options->no_optimize, options->line_tables, options->fast_math, options->no_warnings,
                    options->instrument};
    field_add(text, flags, sizeof flags);
}

static void variant_describe(Text *text, const CompilerVariant *variant) {
    const ImageFacts *facts = &variant->facts;
    field_add_string(text, variant->symbol);
    field_add(text, facts->grid, sizeof facts->grid);
    field_add(text, facts->block, sizeof facts->block);
    field_add_number(text, facts->processors);
    field_add_number(text, facts->grid_varies);
    field_add_string(text, variant->plan ? plan_print(text->arena, variant->plan) : "");
    field_add_number(text, variant->candidate);
    field_add_number(text, variant->is_guessed);
    for (uint32_t i = 0; i < facts->slot_count; i++) {
        const ImageSlotFact *slot = &facts->slots[i];
        int64_t members[] = {slot->known, slot->value, slot->alignment, slot->region, slot->varies};
        field_add(text, members, sizeof members);
    }
}

// Each has the number of the first path to its file, counted from one, or zero if there is none. Only that
// first has the text.
static void dependencies_pack(Text *bytes, const CompilerDependency *dependencies, uint32_t count) {
    Map firsts = {0};
    for (const CompilerDependency *own = dependencies; own - dependencies < count; own++) {
        MapEntry *entry = map_enter_pointer(bytes->arena, &firsts, own->text);
        const CompilerDependency *first = entry->value = entry->value ? entry->value : (void *)own;
        field_add_string(bytes, own->path);
        field_add_number(bytes, own->found ? (uint64_t)(first - dependencies) + 1 : 0);
        field_add(bytes, own->text, first == own ? own->length : 0);
    }
}

static bool dependency_unpack(Bytes *bytes, Build *build) {
    const char *path = field_take(bytes).data;
    uint64_t first = 0;
    if (!field_copy(bytes, &first, sizeof first)) return false;
    Bytes text = field_take(bytes);
    if (!text.data || first > build->dependencies.count + 1) return false;
    vec_push(&build->arena, &build->dependencies, (CompilerDependency){path, first, text.data, text.size});
    CompilerDependency *own = &vec_last(&build->dependencies);
    *own = first ? build->dependencies.items[first - 1] : (CompilerDependency){0};
    own->path = path;
    return true;
}

bool build_key(Arena *scratch, const CompilerRequest *request, CacheKey *key) {
    Text text = {.arena = scratch};
    field_add_string(&text, "kcc build " KCC_VERSION_TEXT);
    field_add_string(&text, request->path);
    field_add_string(&text, request->text);
    uint32_t modes[] = {
        request->target,  (uint32_t)request->target_suffix, request->emit,     request->is_prepared,
        request->keep_ir, request->instance_count,          request->launches, request->allows_parts};
    field_add(&text, modes, sizeof modes);
    for (uint32_t i = 0; i < request->instance_count; i++) {
        field_add_string(&text, request->instances[i].kernel);
        field_add_string(&text, request->instances[i].arguments);
    }
    field_add_strings(&text, request->kernels);
    field_add_string(&text, request->only);
    options_describe(&text, &request->options);
    field_add_number(&text, request->snapshot_count);
    dependencies_pack(&text, request->snapshot, request->snapshot_count);
    if (request->variant) variant_describe(&text, request->variant);
    if (!compiler_identify(&text, request->target)) return false;
    *key = cache_key(text.data, text.length);
    return true;
}

void build_pack(Text *bytes, const Build *build) {
    Text manifest = {.arena = bytes->arena};
    manifest_write(&manifest, &build->manifest);
    field_add(bytes, build->image.data, build->image.size);
    field_add_string(bytes, build->warnings);
    field_add_string(bytes, build->ir);
    field_add_string(bytes, manifest.data);
    dependencies_pack(bytes, build->dependencies.items, build->dependencies.count);
}

bool build_unpack(Bytes bytes, Build *build) {
    build->image = field_take(&bytes);
    build->warnings = field_take(&bytes).data;
    Bytes ir = field_take(&bytes);
    build->ir = ir.size ? ir.data : NULL;
    const char *manifest = field_take(&bytes).data;
    if (!manifest || manifest_read(&build->arena, &manifest, &build->manifest)) return false;
    while (bytes.size)
        if (!dependency_unpack(&bytes, build)) return false;
    return true;
}

typedef struct BuildJob {
    const CompilerRequest *request;
    bool uses_cache;
    Build *build;
    Arena scratch;
} BuildJob;

static bool dependency_holds(Arena *scratch, const CompilerDependency *dependency) {
    Text text = {.arena = scratch};
    if (!file_read(AT_FDCWD, dependency->path, &text))
        return !dependency->found && (errno == ENOENT || errno == ENOTDIR || errno == EISDIR);
    return dependency->found && text.length == dependency->length &&
           memcmp(text_string(&text), dependency->text, text.length) == 0;
}

static bool job_read_cache(BuildJob *job, CacheKey key) {
    Build *build = job->build;
    bool is_current = build_unpack(cache_get(&build->arena, key), build);
    vec_each (dependency, &build->dependencies)
        is_current = is_current && dependency_holds(&job->scratch, dependency);
    if (is_current) return true;
    arena_free(&build->arena);
    *build = (Build){0};
    return false;
}

static kcc_status job_compile(const BuildJob *job) {
    static const kcc_status statuses[] = {[COMPILER_BAD_SOURCE] = KCC_ERROR_COMPILE,
                                          [COMPILER_NO_FILE] = KCC_ERROR_FILE,
                                          [COMPILER_NO_TOOLKIT] = KCC_ERROR_UNAVAILABLE,
                                          [COMPILER_OUT_OF_MEMORY] = KCC_ERROR_MEMORY,
                                          [COMPILER_INTERNAL_ERROR] = KCC_ERROR_COMPILE};
    const Compiler *compiler = NULL;
    TRY(compiler_require(job->request->target == COMPILER_CPU, &compiler));
    CompilerResult result;
    CompilerStatus status = compiler->compile(job->request, &result);
    *job->build = (Build){
        .arena = result.arena,
        .image = {result.output, result.output_size},
        .manifest = result.manifest,
        .warnings = result.diagnostics,
        .ir = result.ir,
        .dependencies = {result.dependencies.items, result.dependencies.count, result.dependencies.capacity}};
    if (status == COMPILER_OK) return KCC_OK;
    size_t length = strlen(result.diagnostics);
    if (length && result.diagnostics[length - 1] == '\n') length--;
    return fail(statuses[status], "%.*s", (int)length, result.diagnostics);
}

static kcc_status job_compile_for_gpu(const BuildJob *job) {
    EXIT_GUARD_HOLD();
    return job_compile(job);
}

// A compile's arena also holds its tokens, trees and IR, which are many times what it made.
static kcc_status build_replace(Build *build, const Text *packed) {
    arena_free(&build->arena);
    *build = (Build){0};
    if (build_unpack((Bytes){arena_copy(&build->arena, packed->data, packed->length), packed->length}, build))
        return KCC_OK;
    return fail(KCC_ERROR_COMPILE, "internal error: the compiler's result does not read back");
}

static kcc_status job_fill(void *context) {
    BuildJob *job = context;
    const CompilerRequest *request = job->request;
    CacheKey key;
    bool has_key = job->uses_cache && build_key(&job->scratch, request, &key);
    if (has_key && job_read_cache(job, key)) {
        log_line("read %s from the cache", request->path);
        return KCC_OK;
    }
    int64_t start = system_nanoseconds();
    TRY(request->target == COMPILER_CPU ? job_compile(job) : job_compile_for_gpu(job));
    log_line("compiled %s in %.1f ms", request->path, (double)(system_nanoseconds() - start) / 1e6);
    Text packed = {.arena = &job->scratch};
    build_pack(&packed, job->build);
    if (has_key) cache_put(key, (Bytes){packed.data, packed.length});
    TRY(build_replace(job->build, &packed));
    job->build->is_new = true;
    return KCC_OK;
}

kcc_status build_obtain(const CompilerRequest *request, bool uses_cache, Build *build) {
    BuildJob job = {request, uses_cache, build, {0}};
    kcc_status status = error_guard(job_fill, &job);
    arena_free(&job.scratch);
    return status;
}

static kcc_status image_read(void *context) {
    Build *build = context;
    build->image.data = arena_string(&build->arena, build->image.data, build->image.size);
    if (parts_open(build->image).data) return KCC_OK;
    bool found = false;
    const char *error =
        embed_extract(&build->arena, build->image.data, build->image.size, &build->manifest, &found);
    build->is_foreign = !found;
    return error ? fail(KCC_ERROR_FILE, "cannot load the module: %s", error) : KCC_OK;
}

kcc_status build_from_image(const void *image, size_t size, Build *build) {
    *build = (Build){.image = {image, size}, .warnings = ""};
    return error_guard(image_read, build);
}
