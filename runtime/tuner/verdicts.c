// All of an instance's verdicts share one entry of the cache, which is read once. So a launch with new sizes
// never waits for the disk. A verdict there is one field, which holds its compiler, its choice, its count of
// candidates, its report and its winner's build.
#include "runtime/tuner/verdicts.h"

#include "runtime/core/log.h"
#include "runtime/tuner/record.h"
#include "runtime/tuner/variant.h"
#include "support/field.h"

#include <string.h>

enum { MOST_STORED = 32 };

static void archive_add(Archive *archive, Arena *arena, const ImageFacts *facts, const uint8_t *roles,
                        Verdict verdict) {
    if (facts->slot_count != archive->instance->function.image->slots.count) return;
    verdict.print = fingerprint_of_facts(arena, facts, roles);
    verdict.hash = fingerprint_hash(&verdict.print);
    vec_push(arena, &archive->verdicts, verdict);
}

bool archive_has_compiler(Archive *archive, Arena *scratch) {
    if (archive->knows_compiler || !archive->instance->unit->build.ir) return archive->has_compiler;
    CompilerRequest request = variant_request(scratch, archive->instance, NULL, 0);
    archive->has_compiler = build_key(scratch, &request, &archive->compiler);
    archive->knows_compiler = true;
    return archive->has_compiler;
}

static void archive_read(Archive *archive, Arena *arena, Arena *scratch, const uint8_t *roles) {
    Bytes rest = cache_get(arena, archive->key);
    for (Bytes fields; (fields = field_take(&rest)).data && archive_has_compiler(archive, scratch);) {
        CacheKey compiler;
        if (!field_copy(&fields, &compiler, sizeof compiler) ||
            memcmp(&compiler, &archive->compiler, sizeof compiler) != 0)
            continue;
        const char *line = field_take(&fields).data;
        Verdict verdict = {0};
        if (!line || !field_copy(&fields, &verdict.candidate_count, sizeof verdict.candidate_count)) return;
        Reader reader = {arena, line, .cursor = line};
        ImageChoice choice = choice_read(&reader);
        verdict.report = field_take(&fields).data;
        verdict.build = field_take(&fields);
        verdict.winner = verdict.build.size ? (int)choice.candidate : KCC_GENERAL;
        if (!reader.error && verdict.report) archive_add(archive, arena, &choice.facts, roles, verdict);
    }
}

// What wins depends on the model of the device, beyond its architecture.
static CacheKey archive_key(Arena *scratch, const Instance *instance) {
    const kcc_device_info *info = &instance->unit->object.device->info;
    const char *ir = instance->unit->build.ir;
    CacheKey code = cache_key(ir, strlen(ir));
    Text text = {.arena = scratch};
    field_add_string(&text, "kcc verdicts " KCC_VERSION_TEXT);
    field_add(&text, &code, sizeof code);
    field_add_string(&text, instance->function.image->symbol);
    field_add_string(&text, info->name);
    field_add_number(&text, (uint64_t)info->processors);
    return cache_key(text.data, text.length);
}

void archive_open(Archive *archive, Arena *arena, Arena *scratch, const Instance *instance,
                  const uint8_t *roles) {
    *archive = (Archive){.instance = instance};
    vec_each (preset, &instance->unit->module->presets)
        if (strcmp(preset->choice.symbol, instance->function.image->symbol) == 0)
            archive_add(archive, arena, &preset->choice.facts, roles,
                        (Verdict){.winner = (int)preset->choice.candidate, .report = "", .preset = preset});
    archive->uses_cache = instance->unit->build.ir && instance->unit->module->uses_cache;
    if (!archive->uses_cache) return;
    archive->key = archive_key(scratch, instance);
    archive_read(archive, arena, scratch, roles);
}

const Verdict *archive_find(const Archive *archive, const Fingerprint *launched, uint32_t hash) {
    Fingerprint bare = *launched;
    bare.geometry.sized_shared = bare.geometry.is_cooperative = 0;
    for (uint32_t i = archive->verdicts.count; i-- > 0;) {
        const Verdict *verdict = &archive->verdicts.items[i];
        if (verdict->hash == hash && fingerprint_admits(&verdict->print, &bare)) return verdict;
    }
    return NULL;
}

kcc_status verdict_build(Arena *scratch, Archive *archive, const Verdict *verdict, Build *build) {
    const Preset *preset = verdict->preset;
    if (!preset) return build_unpack(verdict->build, build) ? KCC_OK : fail(KCC_ERROR_FILE, "it is damaged");
    if (preset->image.size) return build_from_image(preset->image.data, preset->image.size, build);
    if (!archive_has_compiler(archive, scratch))
        return fail(KCC_ERROR_UNAVAILABLE, "it has no code, and cannot be compiled");
    CompilerRequest request =
        variant_request(scratch, archive->instance, &verdict->print, (uint32_t)verdict->winner);
    return build_obtain(&request, archive->uses_cache, build);
}

static ImageChoice verdict_choice(Arena *scratch, const Archive *archive, const Verdict *verdict) {
    const kcc_device *device = archive->instance->unit->object.device;
    return (ImageChoice){archive->instance->function.image->symbol, (uint32_t)device->info.arch,
                         verdict->winner == KCC_GENERAL ? 0 : (uint32_t)verdict->winner,
                         fingerprint_facts(scratch, &verdict->print, device)};
}

// Two processes that do this at once may lose a verdict, which is then only reached again.
void verdict_store(Arena *scratch, const Archive *archive, const Verdict *verdict) {
    if (!archive->uses_cache) return;
    Text line = {.arena = scratch}, fields = line, entry = line;
    ImageChoice choice = verdict_choice(scratch, archive, verdict);
    choice_write(&line, &choice);
    field_add(&fields, &archive->compiler, sizeof archive->compiler);
    field_add_string(&fields, line.data);
    field_add(&fields, &verdict->candidate_count, sizeof verdict->candidate_count);
    field_add_string(&fields, verdict->report);
    field_add(&fields, verdict->build.data, verdict->build.size);

    Bytes kept = cache_get(scratch, archive->key);
    int count = 0;
    for (Bytes rest = kept; field_take(&rest).data;) count++;
    while (count-- >= MOST_STORED) field_take(&kept);
    if (kept.size) text_append(&entry, kept.data, kept.size);
    field_add(&entry, fields.data, fields.length);
    cache_put(archive->key, (Bytes){entry.data, entry.length});
}

void verdict_record(Arena *scratch, const Archive *archive, const Verdict *verdict) {
    if (verdict->winner == KCC_GENERAL) return;
    ImageChoice choice = verdict_choice(scratch, archive, verdict);
    if (record_choice(scratch, &choice) != KCC_OK) log_line("%s", kcc_last_error());
}
