// Chooses the variant for each launch. Most launches only find their entry, under a lock that is released
// before the device is called.
#include "runtime/tuner/tuner.h"

#include "runtime/tuner/entry.h"
#include "runtime/tuner/per_device.h"

#include <stdlib.h>

struct RecordedLaunch {
    Instance *instance;
    LaunchSignature signature;
    Dispatch general;
    size_t extra_shared;
};

typedef struct Start {
    Tuner *tuner;
    Arena scratch;
} Start;

// Returns why the instance is not tuned, or NULL.
static const char *tuner_prepare(Tuner *tuner, Arena *scratch) {
    const Unit *unit = tuner->instance->unit;
    if (tuner->device->is_instrumented) return "this device checks the kernel as it is written";
    if (tuner->device->tuning->mode == TUNE_OFF) return "KCC_TUNE is off";
    if (unit->module->request.options.no_optimize) return "the module is not optimized";
    store_open(&tuner->store, &tuner->arena, scratch, tuner->instance, tuner->roles);
    return unit->build.ir || tuner->store.results.count ? NULL : "the module has only machine code";
}

static kcc_status tuner_start(void *context) {
    Start *start = context;
    Tuner *tuner = start->tuner;
    const ImageKernel *image = tuner->instance->function.image;
    tuner->roles = arena_array(&tuner->arena, uint8_t, image->slots.count);
    roles_assign(image, tuner->roles);
    tuner->table.roles = arena_copy(&tuner->arena, tuner->roles, image->slots.count);
    tuner->table.changes = arena_array(&tuner->arena, uint8_t, image->slots.count);
    tuner->off_reason = tuner_prepare(tuner, &start->scratch);
    return KCC_OK;
}

kcc_status tuner_create(Instance *instance) {
    Tuner *tuner = instance->tuner = malloc(sizeof *tuner);
    if (!tuner) return fail_memory();
    *tuner = (Tuner){instance, instance->unit->object.device, .lock = PTHREAD_MUTEX_INITIALIZER};
    Start start = {.tuner = tuner};
    kcc_status status = error_guard(tuner_start, &start);
    arena_free(&start.scratch);
    if (status != KCC_OK) tuner_free(tuner);
    return status;
}

void tuner_free(Tuner *tuner) {
    Tuning *tuning = tuner->device->tuning;
    pthread_mutex_lock(&tuning->resume_lock);
    atomic_compare_exchange_strong(&tuning->deferred, &(Tuner *){tuner}, NULL);
    pthread_mutex_unlock(&tuning->resume_lock);
    pin_clear(&tuner->pin);
    table_free(&tuner->table);
    arena_free(&tuner->arena);
    free(tuner);
}

void tuning_resume(kcc_device *device) {
    Tuning *tuning = device->tuning;
    if (!tuning->deferred || pthread_mutex_trylock(&tuning->resume_lock) != 0) return;
    Tuner *tuner = atomic_exchange(&tuning->deferred, NULL);
    if (tuner && pthread_mutex_trylock(&tuner->lock) == 0) {
        for (uint32_t i = 0; i < tuner->table.count; i++)
            entry_advance(tuner, tuner->table.entries[i], PACE_POLL);
        pthread_mutex_unlock(&tuner->lock);
    }
    pthread_mutex_unlock(&tuning->resume_lock);
}

// A variant that cannot be launched is dropped, and the program never hears of it.
static kcc_status launch_recover(Tuner *tuner, Variant variant, Launch *launch) {
    TRY(device_check(tuner->device));
    pthread_mutex_lock(&tuner->lock);
    for (uint32_t i = 0; i < tuner->table.count; i++) entry_reject(tuner->table.entries[i], variant);
    pthread_mutex_unlock(&tuner->lock);
    return launch_submit(launch, &launch->dispatch);
}

// Clears `*is_settled` unless the launch's tuning is.
static kcc_status launch_tuned(Tuner *tuner, const LaunchSignature *launched, Launch *launch,
                               bool *is_settled) {
    pthread_mutex_lock(&tuner->lock);
    Pick pick = entry_pick(tuner, launched, launch->stream);
    Object *held = pick.variant.function ? &pick.variant.unit->object : NULL;
    if (held) object_retain(held);
    kcc_status status =
        pick.search ? trials_launch(&pick.search->trials, &pick.search->statistics, pick.variant, launch)
                    : KCC_OK;
    pthread_mutex_unlock(&tuner->lock);
    *is_settled &= pick.is_settled;
    RecordedLaunch recorded;
    if (!pick.is_settled && launch->stream->recording) {
        recorded = (RecordedLaunch){launch->instance, *launched, launch->dispatch, launch->extra_shared};
        launch->recorded = &recorded;
    }
    if (!pick.search) status = variant_submit(pick.variant, launch);
    launch->recorded = NULL;
    if (status != KCC_OK && held && !launch->stream->recording)
        status = launch_recover(tuner, pick.variant, launch);
    object_release(held);
    return status;
}

// The plan that a number stands for, if it is an unranked winner's: the compiler would not know it.
static const ImagePlan *unranked_plan(const Tuner *tuner, const LaunchSignature *launched,
                                      uint32_t candidate) {
    const TuningEntry *entry = table_find(&tuner->table, launched, signature_hash(launched));
    if (!entry || !variant_is_unranked(entry->winner)) return NULL;
    const ImageVariant *winner = entry->winner.function->image->variant;
    return winner->candidate == candidate ? &winner->plan : NULL;
}

static kcc_status launch_pinned(Tuner *tuner, const LaunchSignature *launched, uint32_t candidate,
                                Launch *launch) {
    pthread_mutex_lock(&tuner->lock);
    kcc_status status = KCC_OK;
    if (!pin_holds(&tuner->pin, launched, candidate))
        status = pin_update(&tuner->pin, tuner->instance, launched, unranked_plan(tuner, launched, candidate),
                            candidate);
    if (status == KCC_OK) status = variant_submit(tuner->pin.variant, launch);
    pthread_mutex_unlock(&tuner->lock);
    return status;
}

kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch) {
    Tuner *tuner = launch->instance->tuner;
    int pin = kernel->pin;
    if (pin == KCC_GENERAL || (pin == KCC_UNPINNED && tuner->off_reason))
        return launch_submit(launch, &launch->dispatch);
    int64_t words[FUNCTION_MAX_SLOTS];
    LaunchSignature launched = {.count = launch->image->slots.count, .roles = tuner->roles, .words = words};
    signature_take(&launched, launch);
    return pin == KCC_UNPINNED ? launch_tuned(tuner, &launched, launch, &(bool){true})
                               : launch_pinned(tuner, &launched, (uint32_t)pin, launch);
}

static void recorded_launch_restore(const RecordedLaunch *recorded, const void *slots, Launch *launch) {
    launch->instance = recorded->instance;
    launch->image = recorded->general.function->image;
    launch->arguments = NULL;
    launch->dispatch = recorded->general;
    launch->recorded = NULL;
    launch->extra_shared = recorded->extra_shared;
    launch->resource_count = 0;
    launch->values[0] = 0;
    memcpy(launch->slots, slots, recorded->general.function->slot_bytes);
}

const RecordedLaunch *recorded_launch_copy(Arena *arena, const RecordedLaunch *recorded) {
    RecordedLaunch *copy = arena_copy(arena, recorded, sizeof *recorded);
    copy->signature.words =
        arena_copy(arena, recorded->signature.words, recorded->signature.count * sizeof(int64_t));
    return copy;
}

kcc_status recorded_launch_submit(const RecordedLaunch *recorded, const void *slots, kcc_stream *stream,
                                  bool *is_settled) {
    Launch launch;
    recorded_launch_restore(recorded, slots, &launch);
    launch.stream = stream;
    return launch_tuned(recorded->instance->tuner, &recorded->signature, &launch, is_settled);
}

Resource recorded_launch_leader(const RecordedLaunch *recorded, const void *slots, Dispatch *dispatch) {
    Tuner *tuner = recorded->instance->tuner;
    pthread_mutex_lock(&tuner->lock);
    const TuningEntry *entry =
        table_find(&tuner->table, &recorded->signature, signature_hash(&recorded->signature));
    Variant leader = entry ? entry_leader(entry) : (Variant){0};
    if (leader.function) object_retain(&leader.unit->object);
    pthread_mutex_unlock(&tuner->lock);
    Launch launch;
    recorded_launch_restore(recorded, slots, &launch);
    if (leader.function && variant_dispatch(leader, &launch, dispatch) == KCC_OK)
        return unit_resource(leader.unit);
    if (leader.function) variant_release(&leader);
    *dispatch = recorded->general;
    return (Resource){0};
}
