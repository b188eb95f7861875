// Chooses the variant for each launch. Most launches only find their entry, under a lock that is released
// before the device is called.
#include "runtime/tuner/tuner.h"

#include "runtime/tuner/guess.h"
#include "runtime/tuner/history.h"
#include "runtime/tuner/search.h"

#include <stdlib.h>

// In seconds of device time.
static const double earning_gap = 1e-3;  // between reports to the budget
static const double least_paced = 50e-6; // the driver's queue holds little work of shorter launches
// News is saved once the device has this much work to hide that, or variants have saved it as much.
static const double save_delays[] = {[NEWS_TIMES] = 50e-3, [NEWS_MAJOR] = 3e-3};

struct RecordedLaunch {
    Instance *instance;
    LaunchSignature signature;
    Dispatch general;
    size_t extra_shared;
    Reach reach;
};

static const char *instance_off_reason(const Instance *instance) {
    const Unit *unit = instance->unit;
    if (unit->object.device->is_instrumented) return "this device checks the kernel as it is written";
    if (unit->module->request.options.no_optimize) return "the module is not optimized";
    return unit->build.is_foreign ? "the module has only machine code" : NULL;
}

kcc_status tuner_create(Instance *instance) {
    const ImageKernel *image = instance->function.image;
    Tuner *tuner = instance->tuner = malloc(sizeof *tuner + image->slots.count);
    if (!tuner) return fail_memory();
    *tuner = (Tuner){instance,
                     instance->unit->object.device,
                     instance_off_reason(instance),
                     .roles = (uint8_t *)(tuner + 1),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .version = 1};
    roles_assign(image, tuner->roles);
    return KCC_OK;
}

static void tuner_close(Tuner *tuner) {
    Tuning *tuning = tuner->device->tuning;
    pthread_mutex_lock(&tuning->lock);
    Tuner **link = &tuning->tuners;
    while (*link != tuner) link = &(*link)->next;
    *link = tuner->next;
    pthread_mutex_unlock(&tuning->lock);
    char *message = error_set_aside();
    for (uint32_t i = 0; i < tuner->classes.count; i++) {
        SizeClass *size_class = tuner->classes.classes[i];
        class_cancel(size_class);
        trial_collect(tuner, size_class, false);
        class_set_eager(tuner, size_class, false);
    }
    history_save(tuner, true);
    error_put_back(message);
}

void tuner_free(Tuner *tuner) {
    if (tuner->is_open) tuner_close(tuner);
    for (uint32_t i = 0; i < tuner->classes.count; i++) class_free(tuner->classes.classes[i], tuner->device);
    guess_free(tuner);
    pin_clear(&tuner->pin);
    pool_free(&tuner->pool);
    arena_free(&tuner->arena);
    free(tuner);
}

// A launch on its way through the tuner.
typedef struct Passage {
    Tuner *tuner;
    const LaunchSignature *launched;
    const Reach *reach; // if it has no arguments
    Launch *launch;
    Hold *hold;
    Entry *entry;       // or NULL; valid under the lock
    Variant *variant;   // the one that it runs, or NULL
    bool is_queued;     // by a trial
    bool avoids_leader; // which is being checked
    kcc_status status;
} Passage;

// The launch's entry, with its leader up to date; or NULL.
static inline Entry *entry_select(Tuner *tuner, const LaunchSignature *launched, Hold *hold) {
    Entry *entry = tuner->table.latest;
    if (!entry || !signature_equals(&entry->signature, launched))
        entry = tuner->table.latest = table_find(&tuner->table, launched);
    if (entry && entry->version == tuner->version) return entry;
    Step step = {launched, .depth = STEP_CHOOSE, .hold = hold};
    search_step(tuner, &step);
    return step.entry;
}

// A signature that goes on repeating may come to deserve another leader, or candidates of its own.
static inline void entry_count(Entry *entry) {
    entry->size_class->launches++;
    entry->size_class->statistics.launches++;
    entry->repeats++;
    if (entry->repeats > 2 && !(entry->repeats & (entry->repeats - 1))) {
        entry->is_settled = false;
        entry->version = 0;
    }
}

static inline bool entry_is_due(const Tuner *tuner, const Entry *entry) {
    const SizeClass *size_class = entry->size_class;
    uint64_t launches = size_class->launches;
    if (entry_awaits_check(entry)) return true;
    if (!entry->is_settled) return launches >= size_class->next_poll || tuning_is_immediate(tuner->device);
    return launches >= size_class->next_poll &&
           (size_class->trial.is_pending || (entry->leader.variant && launches >= size_class->next_check));
}

static inline bool entry_is_paced(const Entry *entry) {
    return !entry->is_settled && entry->size_class->is_eager && entry->time >= least_paced;
}

// This and the next give up the lock while they wait.
__attribute__((noinline)) static void passage_pace(Passage *passage) {
    Tuner *tuner = passage->tuner;
    bool is_first = !passage->entry->size_class->was_paced;
    passage->entry->size_class->was_paced = true;
    pthread_mutex_unlock(&tuner->lock);
    char *message = error_set_aside();
    pacer_admit(&tuner->device->tuning->pacer, passage->hold, is_first);
    error_put_back(message);
    pthread_mutex_lock(&tuner->lock);
    passage->entry = entry_select(tuner, passage->launched, passage->hold);
}

static void trial_await(Passage *passage) {
    Tuner *tuner = passage->tuner;
    Trial trial = passage->entry->size_class->trial;
    if (!trial.is_pending || !trial.is_awaited || trial.stream != passage->launch->stream) return;
    double seconds = passage->entry->time + trial.pairing.offer.price;
    pthread_mutex_unlock(&tuner->lock);
    char *message = error_set_aside();
    pacer_await(&tuner->device->tuning->pacer, passage->hold, trial.start, trial.stop, seconds);
    error_put_back(message);
    pthread_mutex_lock(&tuner->lock);
    passage->entry = entry_select(tuner, passage->launched, passage->hold);
}

// A rehearsal leaves the launch still to be made, perhaps with the variant that it has checked.
__attribute__((noinline)) static void passage_poll(Passage *passage) {
    Tuner *tuner = passage->tuner;
    kcc_stream *stream = passage->launch->stream;
    if (stream->recording || stream_is_captured(stream)) {
        search_step(tuner, &(Step){.entry = passage->entry, .depth = STEP_POLL, .hold = passage->hold});
        return;
    }
    NextTrial next;
    do {
        trial_await(passage);
        Entry *entry = passage->entry;
        if (!entry || passage->hold->is_cut) return;
        search_step(tuner, &(Step){.entry = entry,
                                   .depth = tuning_is_immediate(tuner->device) ? STEP_WAIT : STEP_SPEND,
                                   .hold = passage->hold,
                                   .launch = passage->launch,
                                   .reach = passage->reach,
                                   .next = &next});
        passage->avoids_leader = entry_awaits_check(entry) && entry->size_class->trial.is_pending;
        if (!next.kind) return;
        char *message = error_set_aside();
        passage->status = trial_start(tuner, entry, &next, passage->launch);
        passage->variant = entry->size_class->trial.incumbent;
        passage->is_queued = next.kind != NEXT_REHEARSAL;
        (void)error_put_back_unless(passage->is_queued ? passage->status : KCC_OK, message);
    } while (!passage->is_queued);
}

// Returns whether it is time to save the history.
static inline bool entry_earn(Tuner *tuner, const Entry *entry) {
    SizeClass *size_class = entry->size_class;
    size_class->saved += entry->saving;
    size_class->launched += entry->time;
    double work = size_class->launched + size_class->saved;
    if (work < earning_gap) return false;
    tuning_earn(tuner->device->tuning, size_class->launched, size_class->saved);
    History *history = &tuner->history;
    if (history->news) history->launched += work;
    size_class->launched = size_class->saved = 0;
    return history->news && history->launched >= save_delays[history->news];
}

// What is left to do for a launch once it is queued.
typedef struct Sequel {
    double paced; // its seconds, if it is paced
    bool saves;
} Sequel;

__attribute__((noinline)) static void sequel_run(Tuner *tuner, kcc_stream *stream, Sequel sequel) {
    char *message = error_set_aside();
    if (sequel.saves) {
        pthread_mutex_lock(&tuner->lock);
        tuner->history.launched = 0;
        history_save(tuner, false);
        pthread_mutex_unlock(&tuner->lock);
    }
    if (sequel.paced) pacer_follow(&tuner->device->tuning->pacer, stream, sequel.paced);
    error_put_back(message);
}

// A variant that cannot be launched is dropped, and the program never hears of it.
static kcc_status launch_recover(Tuner *tuner, Variant *variant, Launch *launch) {
    TRY(device_check(tuner->device));
    pthread_mutex_lock(&tuner->lock);
    variant_drop(tuner->instance, variant, false);
    tuner_note_change(tuner, NEWS_NONE);
    pthread_mutex_unlock(&tuner->lock);
    return launch_submit(launch, &launch->dispatch);
}

__attribute__((noinline)) static kcc_status submit_unsettled(const Contender *leader,
                                                             const Passage *passage) {
    Launch *launch = passage->launch;
    RecordedLaunch recorded = {launch->instance, *passage->launched, launch->dispatch,
                               .extra_shared = launch->extra_shared};
    if (passage->reach)
        recorded.reach = *passage->reach;
    else
        reach_take(&recorded.reach, launch, launch->image);
    launch->recorded = &recorded;
    kcc_status status = contender_submit(leader, launch);
    launch->recorded = NULL;
    return status;
}

// Finds the launch's entry, and does what is due for it. Returns false if its hold was cut.
static inline bool passage_advance(Passage *passage) {
    Tuner *tuner = passage->tuner;
    bool is_recorded = passage->launch->stream->recording;
    passage->entry = entry_select(tuner, passage->launched, passage->hold);
    if (passage->entry && !is_recorded && entry_is_paced(passage->entry)) passage_pace(passage);
    if (passage->entry && !passage->hold->is_cut) {
        if (!is_recorded) entry_count(passage->entry);
        if (is_recorded || entry_is_due(tuner, passage->entry)) passage_poll(passage);
    }
    if (passage->entry && passage->hold->is_cut) passage->entry->size_class->next_poll = 0;
    return !passage->hold->is_cut;
}

// Clears `*is_settled` unless the launch's tuning is.
static kcc_status launch_tuned(Tuner *tuner, const LaunchSignature *launched, const Reach *reach,
                               Launch *launch, Hold *hold, bool *is_settled) {
    Passage passage = {tuner, launched, reach, launch, .hold = hold};
    bool is_recorded = launch->stream->recording;
    pthread_mutex_lock(&tuner->lock);
    if (!passage_advance(&passage)) {
        pthread_mutex_unlock(&tuner->lock);
        return KCC_OK;
    }
    Entry *entry = passage.entry;
    Contender leader = {launch->dispatch, .slots = launch->slots};
    if (!passage.is_queued) {
        passage.variant = entry && !passage.avoids_leader ? entry->leader.variant : NULL;
        passage.status = passage.variant ? fit_apply(&entry->leader, launch, &leader) : KCC_OK;
    }
    if (leader.unit) object_retain(&leader.unit->object);
    bool is_open = entry && !entry->is_settled;
    Sequel sequel = {0};
    if (entry && !is_recorded)
        sequel = (Sequel){entry_is_paced(entry) ? entry->time : 0, entry_earn(tuner, entry)};
    pthread_mutex_unlock(&tuner->lock);

    *is_settled &= !is_open;
    kcc_status status = passage.status;
    if (status == KCC_OK && !passage.is_queued)
        status =
            is_open && is_recorded ? submit_unsettled(&leader, &passage) : contender_submit(&leader, launch);
    if (status != KCC_OK && passage.variant && !is_recorded)
        status = launch_recover(tuner, passage.variant, launch);
    if (leader.unit) object_release(&leader.unit->object);
    if (status == KCC_OK && (sequel.paced || sequel.saves)) sequel_run(tuner, launch->stream, sequel);
    return status;
}

// The leader may be from a record or from another example, where its number stood for another plan.
static const ImagePlan *pinned_plan(const Tuner *tuner, const LaunchSignature *launched, uint32_t candidate) {
    const Entry *entry = table_find(&tuner->table, launched);
    const Variant *leader = entry ? entry->leader.variant : NULL;
    return leader && leader->number == candidate ? &leader->plan : NULL;
}

static kcc_status launch_pinned(kcc_kernel *kernel, const LaunchSignature *launched, uint32_t candidate,
                                Launch *launch) {
    Tuner *tuner = launch->instance->tuner;
    pthread_mutex_lock(&kernel->lock);
    ImagePlan plan = kernel->plan;
    if (kernel->pins_plan) candidate = PINNED_PLAN;
    pthread_mutex_unlock(&kernel->lock);
    pthread_mutex_lock(&tuner->lock);
    kcc_status status = KCC_OK;
    if (!pin_serves(&tuner->pin, tuner->instance, launched, &plan, candidate))
        status =
            pin_update(&tuner->pin, tuner->instance, launched,
                       candidate == PINNED_PLAN ? &plan : pinned_plan(tuner, launched, candidate), candidate);
    Contender pinned;
    if (status == KCC_OK) status = fit_apply(&tuner->pin.fit, launch, &pinned);
    if (status == KCC_OK) status = contender_submit(&pinned, launch);
    pthread_mutex_unlock(&tuner->lock);
    return status;
}

kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch, Hold *hold) {
    Tuner *tuner = launch->instance->tuner;
    int pin = kernel->pin;
    if (pin == KCC_GENERAL || (pin == KCC_UNPINNED && tuner_off_reason(tuner)))
        return launch_submit(launch, &launch->dispatch);
    int64_t words[FUNCTION_MAX_SLOTS];
    LaunchSignature launched = {.count = launch->image->slots.count, .roles = tuner->roles, .words = words};
    signature_take(&launched, launch);
    return pin == KCC_UNPINNED ? launch_tuned(tuner, &launched, NULL, launch, hold, &(bool){true})
                               : launch_pinned(kernel, &launched, (uint32_t)pin, launch);
}

const RecordedLaunch *recorded_launch_copy(Arena *arena, const RecordedLaunch *recorded) {
    RecordedLaunch *copy = arena_copy(arena, recorded, sizeof *recorded);
    copy->signature = signature_copy(arena, &recorded->signature);
    return copy;
}

kcc_status recorded_launch_submit(const RecordedLaunch *recorded, const void *slots, kcc_stream *stream,
                                  bool *is_settled) {
    Launch launch;
    launch_restore(&launch, recorded->instance, &recorded->general, recorded->extra_shared, slots);
    launch.stream = stream;
    Tuner *tuner = recorded->instance->tuner;
    if (tuner_off_reason(tuner)) return launch_submit(&launch, &launch.dispatch);
    return launch_tuned(tuner, &recorded->signature, &recorded->reach, &launch,
                        &(Hold){stream, .launch = NULL}, is_settled);
}

Resource recorded_launch_leader(const RecordedLaunch *recorded, char *slots, Dispatch *dispatch) {
    Tuner *tuner = recorded->instance->tuner;
    Launch launch;
    launch_restore(&launch, recorded->instance, &recorded->general, recorded->extra_shared, slots);
    Contender leader;
    pthread_mutex_lock(&tuner->lock);
    Entry *entry = tuner_off_reason(tuner) ? NULL : entry_select(tuner, &recorded->signature, NULL);
    bool has_variant =
        entry && entry->leader.variant && fit_apply(&entry->leader, &launch, &leader) == KCC_OK;
    if (has_variant) object_retain(&leader.unit->object);
    pthread_mutex_unlock(&tuner->lock);
    *dispatch = has_variant ? leader.dispatch : recorded->general;
    memcpy(slots, launch.slots, dispatch->function->slot_bytes);
    return has_variant ? unit_resource(leader.unit) : (Resource){0};
}
