// A signature is polled only every so many launches, so that the others cost nothing.
#include "runtime/tuner/guess.h"
#include "runtime/tuner/history.h"
#include "runtime/tuner/record.h"
#include "runtime/tuner/requests.h"
#include "runtime/tuner/step.h"

#include <math.h>

enum { LONGEST_GAP = 128, SETTLED_GAPS = 4 }; // between polls, in launches; and the factor once settled

// In seconds of device time.
static const double poll_gap = 0.2e-3, least_news = 5e-3;

static const double eager_promise = 0.1; // a step whose gain is this part of its price will soon be due

void class_set_eager(Tuner *tuner, SizeClass *size_class, bool is_eager) {
    if (size_class->is_eager == is_eager) return;
    size_class->is_eager = is_eager;
    if ((tuner->device->tuning->eager_classes += is_eager ? 1 : -1) == 0) replay_retire(tuner->device);
}

// The gap is irregular, so that no signature of a cycle is always passed over.
static void poll_schedule(const Entry *entry) {
    SizeClass *size_class = entry->size_class;
    uint64_t most =
        entry->time ? (uint64_t)fmin(poll_gap / entry->time, LONGEST_GAP) : size_class->launches / 8;
    if (entry->is_settled)
        most *= SETTLED_GAPS;
    else if (size_class->statistics.is_hurried)
        most = 0;
    size_class->next_poll =
        size_class->launches + 1 + (size_class->launches * 0x9e3779b97f4a7c15 >> 40) % (most + 1);
}

// The budget holds again once each signature that a call has hurried is settled, or forgotten.
static void hurry_end(const Tuner *tuner, Entry *entry) {
    Statistics *statistics = &entry->size_class->statistics;
    if (!statistics->is_hurried) return;
    statistics->is_hurried = entry->is_hurried = false;
    for (uint32_t i = 0; i < tuner->table.count; i++) {
        const Entry *other = tuner->table.entries[i];
        statistics->is_hurried |= other->is_hurried && other->size_class == entry->size_class;
    }
}

static void entry_settle(Search *search) {
    Tuner *tuner = search->tuner;
    bool is_new = entry_record(&search->scratch, tuner, search->entry);
    if (is_new && tuner->history.news) tuner_note_news(tuner, NEWS_MAJOR);
    if (!tuner->has_loaded) return;
    tuner->has_losers = true;
    tuner_note_chore(tuner);
}

static void search_conclude(Search *search) {
    Tuner *tuner = search->tuner;
    Entry *entry = search->entry;
    SizeClass *size_class = search->size_class;
    bool was_settled = entry->is_settled;
    entry->is_settled = !search->is_open && !entry->is_blocked;
    entry->awaits_load &= search->is_open;
    entry_price(entry);
    bool is_eager = size_class->statistics.is_hurried ? search->is_open : search->promise >= eager_promise;
    class_set_eager(tuner, size_class, is_eager && !size_class->setbacks);
    if (search->step->launch) poll_schedule(entry);
    if (class_is_compiling(size_class) || entry->awaits_load) tuner_note_chore(tuner);
    double unsaved = (double)(size_class->launches - size_class->saved_at);
    if (search->is_open && unsaved * entry->time >= least_news && unsaved >= (double)size_class->saved_at)
        tuner_note_news(tuner, NEWS_TIMES);
    if (entry->is_settled) hurry_end(tuner, entry);
    if (entry->is_settled && !was_settled) entry_settle(search);
}

static void search_poll(Search *search) {
    Tuner *tuner = search->tuner;
    SizeClass *size_class = search->size_class;
    const Step *step = search->step;
    size_class->statistics.is_hurried |= tuner->device->tuning->mode == KCC_TUNE_NOW;
    trial_collect(tuner, size_class, step->depth == STEP_WAIT && device_is_quiescent(tuner->device));
    for (uint32_t i = 0; i < tuner->classes.count; i++)
        requests_collect(tuner, tuner->classes.classes[i], false);
    guess_collect(tuner, search->entry);
    class_retry(size_class);
    if (step->launch && !size_class->trial.is_pending) reach_find(search, NULL);
    leader_choose(search);
    entry_price(search->entry);
    if (!class_obstacle(size_class)) {
        leader_recheck(search);
        if (!entry_has_choice(search->entry)) contest_advance(search);
    }
    search_conclude(search);
}

static void tuner_open(Search *search) {
    Tuner *tuner = search->tuner;
    if (!tuner->pool.instance) pool_open(&tuner->pool, &tuner->arena, tuner->instance);
    history_open(tuner, &search->scratch);
    Tuning *tuning = tuner->device->tuning;
    pthread_mutex_lock(&tuning->lock);
    tuner->next = tuning->tuners;
    tuning->tuners = tuner;
    pthread_mutex_unlock(&tuning->lock);
    tuner->is_open = true;
}

static Entry *entry_find(Search *search, const LaunchSignature *launched) {
    Tuner *tuner = search->tuner;
    tuner->table.latest = NULL;
    if (!tuner->is_open) tuner_open(search);
    Entry *entry = table_find(&tuner->table, launched);
    if (!entry) entry = table_enter(&tuner->table, &tuner->arena, launched, tuner->device);
    if (!entry->size_class) {
        SizeClass *size_class =
            class_find(&tuner->classes, &tuner->pool, &entry->facts, launched->geometry.is_cooperative);
        if (!size_class) return NULL;
        class_see(size_class, &entry->facts);
        entry->size_class = size_class;
        entry->ordinal = size_class->signatures;
    }
    return tuner->table.latest = entry;
}

static void search_run(void *context) {
    Search *search = context;
    Step *step = search->step;
    search->entry = step->entry ? step->entry : entry_find(search, step->launched);
    if (!search->entry) return;
    search->size_class = search->entry->size_class;
    if (step->depth == STEP_CHOOSE)
        leader_choose(search);
    else
        search_poll(search);
}

void search_step(Tuner *tuner, Step *step) {
    Search search = {tuner, .step = step};
    if (step->next) step->next->kind = NEXT_NOTHING;
    char *message = error_set_aside();
    if (!arena_try(search_run, &search) && search.entry) {
        Entry *entry = search.entry;
        class_set_back(entry->size_class, "host memory ran out");
        entry->is_settled = class_obstacle(entry->size_class);
        if (!entry->version) {
            entry->leader.variant = NULL;
            entry->candidate = KCC_GENERAL;
        }
    }
    error_put_back(message);
    arena_free(&search.scratch);
    step->entry = search.entry;
}
