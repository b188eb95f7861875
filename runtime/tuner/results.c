// All of an instance's results share one entry of the cache, which is read once. So a launch with new sizes
// never waits for the disk. A result there is one field, which holds its compiler, its choice, its count of
// candidates, its report and its winner's build.
#include "runtime/tuner/results.h"

#include "runtime/core/log.h"
#include "runtime/tuner/record.h"
#include "support/field.h"

#include <string.h>

enum { MOST_STORED = 32 };

static void store_add(ResultStore *store, Arena *arena, const ImageFacts *facts, const uint8_t *roles,
                      TuningResult result) {
    if (facts->slot_count != store->instance->function.image->slots.count) return;
    result.signature = signature_of_facts(arena, facts, roles);
    result.hash = signature_hash(&result.signature);
    vec_push(arena, &store->results, result);
}

bool store_has_compiler(ResultStore *store, Arena *scratch) {
    if (store->knows_compiler || !store->instance->unit->build.ir) return store->has_compiler;
    CompilerRequest request = variant_request(scratch, store->instance, NULL, NULL, 0);
    store->has_compiler = build_key(scratch, &request, &store->compiler);
    store->knows_compiler = true;
    return store->has_compiler;
}

static void store_read(ResultStore *store, Arena *arena, Arena *scratch, const uint8_t *roles) {
    Bytes rest = cache_get(arena, store->key);
    for (Bytes fields; (fields = field_take(&rest)).data && store_has_compiler(store, scratch);) {
        CacheKey compiler;
        if (!field_copy(&fields, &compiler, sizeof compiler) ||
            memcmp(&compiler, &store->compiler, sizeof compiler) != 0)
            continue;
        const char *line = field_take(&fields).data;
        TuningResult result = {0};
        if (!line || !field_copy(&fields, &result.candidate_count, sizeof result.candidate_count)) return;
        Reader reader = {arena, line, .cursor = line};
        ImageChoice choice = choice_read(&reader);
        result.report = field_take(&fields).data;
        result.build = field_take(&fields);
        if (!reader.error && result.report) store_add(store, arena, &choice.facts, roles, result);
    }
}

// What wins depends on the model of the device, beyond its architecture.
static CacheKey store_key(Arena *scratch, const Instance *instance) {
    const kcc_device_info *info = &instance->unit->object.device->info;
    const char *ir = instance->unit->build.ir;
    CacheKey code = cache_key(ir, strlen(ir));
    Text text = {.arena = scratch};
    field_add_string(&text, "kcc results " KCC_VERSION_TEXT);
    field_add(&text, &code, sizeof code);
    field_add_string(&text, instance->function.image->symbol);
    field_add_string(&text, info->name);
    field_add_number(&text, (uint64_t)info->processors);
    return cache_key(text.data, text.length);
}

void store_open(ResultStore *store, Arena *arena, Arena *scratch, const Instance *instance,
                const uint8_t *roles) {
    *store = (ResultStore){.instance = instance};
    store->uses_cache = instance->unit->build.ir && instance->unit->module->uses_cache;
    if (store->uses_cache) {
        store->key = store_key(scratch, instance);
        store_read(store, arena, scratch, roles);
    }
    // These come last, to be found first: the cache keeps the tuning run's winner after its record is edited.
    vec_each (preset, &instance->unit->module->presets)
        if (strcmp(preset->choice.symbol, instance->function.image->symbol) == 0)
            store_add(store, arena, &preset->choice.facts, roles,
                      (TuningResult){.report = "", .preset = preset});
}

const TuningResult *store_find(const ResultStore *store, const LaunchSignature *launched, uint32_t hash) {
    LaunchSignature bare = *launched;
    bare.geometry.sized_shared = bare.geometry.is_cooperative = 0;
    for (uint32_t i = store->results.count; i-- > 0;) {
        const TuningResult *result = &store->results.items[i];
        if (result->hash == hash && signature_admits(&result->signature, &bare)) return result;
    }
    return NULL;
}

const TuningResult *store_find_earlier(const ResultStore *store, const TuningResult *result) {
    const LaunchSignature *wanted = &result->signature;
    while (result > store->results.items) {
        const LaunchSignature *other = &(--result)->signature;
        if (!memcmp(other->roles, wanted->roles, wanted->count) && signature_admits(other, wanted))
            return result;
    }
    return NULL;
}

kcc_status result_build(Arena *scratch, ResultStore *store, const TuningResult *result, Build *build) {
    const Preset *preset = result->preset;
    if (!preset) return build_unpack(result->build, build) ? KCC_OK : fail(KCC_ERROR_FILE, "it is damaged");
    if (preset->image.size) return build_from_image(preset->image.data, preset->image.size, build);
    if (!store_has_compiler(store, scratch))
        return fail(KCC_ERROR_UNAVAILABLE, "it has no code, and cannot be compiled");
    CompilerRequest request = variant_request(scratch, store->instance, &result->signature,
                                              preset->choice.plan, preset->choice.candidate);
    return build_obtain(&request, store->uses_cache, build);
}

// The general variant has no plan, and is stored with an empty one.
static ImageChoice winner_choice(Arena *scratch, const ResultStore *store, const LaunchSignature *signature,
                                 Variant winner) {
    static const ImagePlan empty;
    const kcc_device *device = store->instance->unit->object.device;
    return (ImageChoice){store->instance->function.image->symbol, (uint32_t)device->info.arch,
                         signature_facts(scratch, signature, device),
                         .plan = winner.function ? &winner.function->image->variant->plan : &empty};
}

// Two processes that do this at once may lose a result, which is then only reached again.
void result_save(Arena *scratch, const ResultStore *store, const TuningResult *result, Variant winner) {
    if (!store->uses_cache) return;
    Text line = {.arena = scratch}, fields = line, stored = line;
    ImageChoice choice = winner_choice(scratch, store, &result->signature, winner);
    choice_write(&line, &choice);
    field_add(&fields, &store->compiler, sizeof store->compiler);
    field_add_string(&fields, line.data);
    field_add(&fields, &result->candidate_count, sizeof result->candidate_count);
    field_add_string(&fields, result->report);
    field_add(&fields, result->build.data, result->build.size);

    Bytes kept = cache_get(scratch, store->key);
    int count = 0;
    for (Bytes rest = kept; field_take(&rest).data;) count++;
    while (count-- >= MOST_STORED) field_take(&kept);
    if (kept.size) text_append(&stored, kept.data, kept.size);
    field_add(&stored, fields.data, fields.length);
    cache_put(store->key, (Bytes){stored.data, stored.length});
}

void winner_record(Arena *scratch, const ResultStore *store, const LaunchSignature *signature,
                   Variant winner) {
    if (!winner.function) return;
    ImageChoice choice = winner_choice(scratch, store, signature, winner);
    if (record_choice(scratch, &choice) != KCC_OK) log_line("%s", kcc_last_error());
}
