// An entry is polled only every so many launches, so that the others cost nothing.
#include "runtime/tuner/entry.h"

#include "runtime/core/log.h"
#include "runtime/tuner/explain.h"
#include "runtime/tuner/per_device.h"

#include <math.h>

enum { FIRST_POLL = 8 };            // no fewer launches could pay for a trial
enum { LONGEST_GAP = 128 };         // between polls, in launches
enum { SEARCH_INTERVAL = 2000000 }; // between the starts of an instance's searches, in nanoseconds

static const double poll_interval = 0.5e-3; // of device time

typedef struct Step {
    Tuner *tuner;
    TuningEntry *entry;
    Pace pace;
    Arena scratch;
    Build build;
} Step;

static Search *entry_search(const TuningEntry *entry) { return entry->is_settled ? NULL : entry->search; }

Variant entry_leader(const TuningEntry *entry) {
    const Search *search = entry_search(entry);
    return search ? search_variant(search, search->statistics.leader) : entry->winner;
}

void entry_reject(TuningEntry *entry, Variant variant) {
    Search *search = entry_search(entry);
    for (int i = 0; search && i < search->statistics.count; i++)
        if (search->candidates[i].variant.unit == variant.unit) search_drop(search, i, true);
    if (entry->winner.unit == variant.unit) entry->winner.function = NULL;
}

// If code cannot be loaded now, the program's next wait is another chance.
static bool tuner_may_load(Tuner *tuner) {
    bool is_quiescent = device_is_quiescent(tuner->device);
    if (is_quiescent)
        table_sweep(&tuner->table);
    else
        tuner->device->tuning->deferred = tuner;
    return is_quiescent;
}

static kcc_status winner_load(Step *step, const TuningResult *result) {
    TuningEntry *entry = step->entry;
    TRY(result_build(&step->scratch, &step->tuner->store, result, &step->build));
    TRY(variant_load(step->tuner->instance, &entry->signature.geometry, &step->build, &entry->winner));
    entry->candidate_count = variant_candidate_count(entry->winner);
    return KCC_OK;
}

// Restores the result of an earlier run. An embedded one whose code will not load gives way to the cache's.
// Failing that, the entry is tuned afresh.
static void entry_restore(Step *step) {
    Tuner *tuner = step->tuner;
    TuningEntry *entry = step->entry;
    const TuningResult *result = entry->stored;
    bool has_code = result->preset || result->build.size;
    if (!table_make_room(&tuner->table, tuner->device, step->pace >= PACE_HURRY)) return;
    if (has_code && !tuner_may_load(tuner)) return;
    entry->stored = NULL;
    entry->candidate_count = result->candidate_count;
    if (has_code && winner_load(step, result) != KCC_OK) {
        log_line("cannot use the stored variant of %s: %s", tuner->instance->function.image->symbol,
                 kcc_last_error());
        if (result->preset) entry->stored = store_find_earlier(&tuner->store, result);
        return;
    }
    entry->is_settled = entry->is_restored = true;
    entry->report = result->report;
    winner_record(&step->scratch, &tuner->store, &result->signature, entry->winner);
}

static void entry_close(TuningEntry *entry) {
    Search *search = entry->search;
    int leader = search->statistics.leader;
    search_stop(search);
    entry->winner = search_variant(search, leader);
    if (leader != KCC_GENERAL) search->candidates[leader].variant = (Variant){0};
    entry->candidate_count = search->statistics.count;
    entry->report = "";
    entry->is_settled = true;
}

static void entry_settle(Step *step) {
    TuningEntry *entry = step->entry;
    const Search *search = entry->search;
    const Statistics *statistics = &search->statistics;
    entry_close(entry);
    const Function *function = entry->winner.function;
    log_line("tuned %s: %s, %.2f times as fast", search->instance->function.image->symbol,
             variant_title(&step->scratch, function), 1 / statistics_ratio(statistics, statistics->leader));
    Text report = {.arena = &entry->arena}, packed = {.arena = &step->scratch};
    search_report(&report, search);
    entry->report = text_string(&report);
    if (function) build_pack(&packed, &entry->winner.unit->build);
    TuningResult result = {entry->signature, .candidate_count = statistics->count, .report = entry->report,
                           .build = {packed.data, packed.length}};
    if (!search->is_inconclusive) result_save(&step->scratch, &step->tuner->store, &result, entry->winner);
    winner_record(&step->scratch, &step->tuner->store, &entry->signature, entry->winner);
}

// Starts at most one search in each interval, so that a program with many short-lived signatures is not
// measured for all of them.
static bool tuner_is_due(Tuner *tuner) {
    int64_t now = system_nanoseconds();
    bool is_due = now >= tuner->next_search;
    if (is_due) tuner->next_search = now + SEARCH_INTERVAL;
    return is_due;
}

static void entry_start(Step *step) {
    Tuner *tuner = step->tuner;
    if (step->pace == PACE_BUDGET && !tuner_is_due(tuner)) return;
    if (store_has_compiler(&tuner->store, &step->scratch) && step->pace != PACE_POLL &&
        table_make_room(&tuner->table, tuner->device, step->pace >= PACE_HURRY))
        step->entry->search = search_create(tuner->instance, &step->entry->signature);
}

static void entry_run(Step *step) {
    TuningEntry *entry = step->entry;
    Search *search = entry->search;
    if (step->pace >= PACE_HURRY) {
        search->statistics.is_hurried = true;
        entry->next_poll = 0;
    }
    search_update(search, entry->launches);
    if (step->pace == PACE_WAIT) batch_wait(search->batch);
    if (search_has_ready(search) && tuner_may_load(step->tuner)) search_load(search);
    if (step->pace == PACE_WAIT && device_is_quiescent(step->tuner->device))
        trials_collect(&search->trials, &search->statistics, true);
    if (search_is_over(search)) entry_settle(step);
}

static void step_take(void *context) {
    Step *step = context;
    const TuningEntry *entry = step->entry;
    if (entry->stored) entry_restore(step);
    if (!entry->stored && !entry->is_settled && !entry->search) entry_start(step);
    if (entry_search(entry)) entry_run(step);
    if (entry->is_settled && entry->search && step->pace == PACE_WAIT) (void)tuner_may_load(step->tuner);
}

void entry_advance(Tuner *tuner, TuningEntry *entry, Pace pace) {
    Step step = {.tuner = tuner, .entry = entry, .pace = pace};
    char *message = error_set_aside();
    if (!arena_try(step_take, &step) && entry_search(entry)) entry_close(entry);
    error_put_back(message);
    arena_free(&step.scratch);
    arena_free(&step.build.arena);
}

// NULL if memory runs out.
static TuningEntry *entry_select(Tuner *tuner, const LaunchSignature *launched) {
    SignatureTable *table = &tuner->table;
    if (!table->count) tuner->next_search = system_nanoseconds() + SEARCH_INTERVAL;
    uint32_t hash = signature_hash(launched);
    TuningEntry *entry = table_find(table, launched, hash);
    if (entry) return entry;
    entry = table_enter(table, launched, hash, store_find(&tuner->store, launched, hash));
    if (entry && tuner->device->tuning->mode != TUNE_NOW) entry->next_poll = FIRST_POLL;
    return entry;
}

static uint64_t entry_gap(const TuningEntry *entry) {
    const Statistics *statistics = entry->search ? &entry->search->statistics : NULL;
    if (statistics && statistics->is_hurried) return 1;
    if (!statistics || !statistics->general_time)
        return entry->launches < LONGEST_GAP ? FIRST_POLL : LONGEST_GAP;
    double time = statistics->general_time * statistics_ratio(statistics, statistics->leader);
    return 1 + (uint64_t)fmin(poll_interval / time, LONGEST_GAP);
}

static void entry_poll(Tuner *tuner, TuningEntry *entry) {
    bool is_now = tuner->device->tuning->mode == TUNE_NOW;
    if (++entry->launches < entry->next_poll) return;
    entry_advance(tuner, entry, is_now ? PACE_WAIT : PACE_BUDGET);
    if (entry_search(entry)) search_schedule_trial(entry->search);
    entry->next_poll = entry->launches + (is_now ? 0 : entry_gap(entry));
}

static Pick entry_pick_unsettled(Tuner *tuner, TuningEntry *entry, kcc_stream *stream) {
    if (entry->stored) entry_advance(tuner, entry, PACE_POLL);
    if (!entry->is_settled) {
        // Another library's graph would not keep a variant alive, and the leader may yet be unloaded.
        if (stream_is_captured(stream)) return (Pick){0};
        if (stream->recording) return (Pick){.variant = entry_leader(entry)};
        entry_poll(tuner, entry);
    }
    Search *search = entry_search(entry);
    int candidate = KCC_GENERAL;
    if (search && search_next_trial(search, &candidate))
        return (Pick){search_variant(search, candidate), .search = search};
    return (Pick){.variant = entry_leader(entry)};
}

// Whether the launch needs only to be counted. If so, it runs the general variant.
static bool entry_is_quiet(const TuningEntry *entry) {
    const Search *search = entry->search;
    return entry->launches + 1 < entry->next_poll && !entry->stored &&
           (!search || (!search->batch && !search->trials.count));
}

Pick entry_pick(Tuner *tuner, const LaunchSignature *launched, kcc_stream *stream) {
    TuningEntry *entry = tuner->table.latest;
    if (!entry || !signature_admits(&entry->signature, launched))
        entry = tuner->table.latest = entry_select(tuner, launched);
    if (!entry) return (Pick){0};
    entry->last_used = ++tuner->table.clock;
    Pick pick = {.variant = entry->winner};
    if (!entry->is_settled && entry_is_quiet(entry))
        entry->launches += !stream->recording;
    else if (!entry->is_settled)
        pick = entry_pick_unsettled(tuner, entry, stream);
    if (stream->is_exposed && stream->native) entry->is_exposed |= entry->is_settled;
    pick.is_settled = entry->is_settled;
    return pick;
}
