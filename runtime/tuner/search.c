// Which candidates admit a launch is found out lazily: each is taken to, until it is about to lead or to be
// tried. So a launch with new sizes arranges one variant, and a later run reads only its winner.
#include "runtime/tuner/search.h"

#include "runtime/tuner/history.h"
#include "runtime/tuner/record.h"
#include "runtime/tuner/requests.h"

#include <math.h>

enum { LONGEST_GAP = 128 }; // between polls, in launches
enum { GROWTH = 4 }; // of the launches between measures, between rechecks, and between polls once settled

// In seconds of device time.
static const double poll_gap = 0.2e-3;
static const double least_awaited = 100e-6; // the device idles for some microseconds after a wait
static const double always_awaited = 1e-3;  // even where the trial is unlikely to change much
static const double arranging_price = 2e-6; // of the host's time
static const double least_news = 5e-3;

static const double eager_promise = 0.1; // a step whose gain is this part of its price will soon be due
static const double urgent_promise = 5;
static const double choice_ratio = 0.5; // for a record's choice, which is not timed

typedef struct Search {
    Tuner *tuner;
    Step *step;
    Entry *entry;
    SizeClass *size_class;
    bool is_open;               // something is still to be compiled or tried
    double promise;             // the best gain over price among that
    bool is_trial_unaffordable; // though it is well worth its price
    Arena scratch;
} Search;

const char *class_obstacle(const SizeClass *size_class) {
    return size_class->setbacks >= MOST_SETBACKS && !size_class->refusal ? size_class->setback
                                                                         : size_class->refusal;
}

static Field search_field(const Search *search) {
    const SizeClass *size_class = search->size_class;
    Field field = class_field(size_class, search->entry->refused);
    if (search->tuner->needs_rehearsals)
        field.check_overhead = size_class->rehearsal_overhead + search->entry->time;
    return field;
}

// Loading waits for all queued work, and the launch's stream may be waiting for the host.
static bool device_may_load(const Search *search) {
    kcc_device *device = search->tuner->device;
    kcc_stream *stream = search->step->stream;
    return device_is_quiescent(device) && (!stream || pacer_drain(&device->tuning->pacer, stream));
}

typedef enum Readiness { READY, UNFIT, BLOCKED } Readiness;

// Loads a variant that admits the launch. If that cannot be done now, the program's next wait is a chance.
static Readiness fit_ready(Search *search, const Fit *fit) {
    Tuner *tuner = search->tuner;
    Variant *variant = fit->variant;
    const Geometry *geometry = &search->entry->signature.geometry;
    if (!variant->unit && fit_check(tuner->instance, fit, geometry) == KCC_OK) {
        if (!device_may_load(search)) return BLOCKED;
        int64_t begun = system_nanoseconds();
        if (variant_load(tuner->instance, variant, false) != KCC_OK)
            variant_drop(tuner->instance, variant, false);
        int64_t taken = system_nanoseconds() - begun;
        class_spend(tuner, search->size_class,
                    variant->preset && variant->preset->is_ptx ? (double)taken / 1e9
                                                               : variant_load_price(variant));
    }
    return variant->unit && fit_check(tuner->instance, fit, geometry) == KCC_OK ? READY : UNFIT;
}

static bool candidate_admits(Search *search, int candidate, Fit *fit) {
    Entry *entry = search->entry;
    if (variant_admits(search->tuner->instance, search->size_class->variants[candidate], &entry->facts, fit))
        return true;
    entry->refused |= candidate_bit(candidate);
    return false;
}

// On a GPU a bad tile shows by spilling registers.
static Readiness candidate_ready(Search *search, int candidate, const Fit *fit) {
    Readiness readiness = fit_ready(search, fit);
    if (readiness == UNFIT) search->entry->refused |= candidate_bit(candidate);
    if (readiness != READY) return readiness;
    CandidateStatistics *own = &search->size_class->statistics.candidates[candidate];
    own->is_suspect = fit->variant->function->local_bytes > search->tuner->instance->function.local_bytes;
    own->load_price = 0;
    return READY;
}

static bool choice_take(Search *search, Fit *fit) {
    if (!pool_choice(&search->tuner->pool, &search->entry->facts, fit)) return false;
    Readiness readiness = fit_ready(search, fit);
    search->entry->is_blocked |= readiness == BLOCKED;
    return readiness == READY;
}

// Where sizes never repeat, each launch pays for arranging its variant.
static bool entry_repays_arranging(const Entry *entry, int candidate) {
    const Statistics *statistics = &entry->size_class->statistics;
    return entry->ordinal <= MAX_ENTRIES || entry->repeats > 2 ||
           statistics_useful_time(statistics) * (1 - statistics_ratio(statistics, candidate)) >
               arranging_price;
}

static int candidate_take(Search *search, Fit *fit) {
    SizeClass *size_class = search->size_class;
    if (size_class->ranked_version != search->tuner->version) class_rank(size_class);
    size_class->ranked_version = search->tuner->version;
    for (int rank = 0; rank < size_class->ranked_count; rank++) {
        int candidate = size_class->ranked[rank];
        if (!entry_repays_arranging(search->entry, candidate)) break;
        if (variant_is_out(size_class->variants[candidate]) || !candidate_admits(search, candidate, fit))
            continue;
        Readiness readiness = candidate_ready(search, candidate, fit);
        if (readiness == READY) return candidate;
        search->entry->is_blocked |= readiness == BLOCKED;
    }
    return KCC_GENERAL;
}

static double entry_ratio(const Entry *entry) {
    return entry_has_choice(entry) ? choice_ratio
                                   : statistics_ratio(&entry->size_class->statistics, entry->candidate);
}

static void entry_price(Entry *entry) {
    const Statistics *statistics = &entry->size_class->statistics;
    double ratio = entry_ratio(entry);
    entry->time = statistics->general_time * ratio;
    entry->saving = entry_has_choice(entry) ? 0 : statistics_useful_time(statistics) * (1 - ratio);
}

// A request that is forgotten frees its candidates' numbers, so what was refused is found out anew.
static void leader_choose(Search *search) {
    Entry *entry = search->entry;
    if (entry->version == search->tuner->version && !entry->is_blocked) return;
    entry->version = 0; // until it is done, since memory may run out
    entry->candidate = KCC_GENERAL;
    entry->is_settled = entry->is_blocked = false;
    entry->refused = 0;
    if (!choice_take(search, &entry->leader) &&
        (entry->candidate = candidate_take(search, &entry->leader)) == KCC_GENERAL)
        entry->leader.variant = NULL;
    if (entry->is_blocked) tuner_note_chore(search->tuner);
    entry->version = search->tuner->version;
    entry_price(entry);
}

// Offers the class the embedded variants and those of other classes, once it is worth reading them.
static void pool_offer(Search *search) {
    Tuner *tuner = search->tuner;
    Entry *entry = search->entry;
    SizeClass *size_class = search->size_class;
    for (; entry->enrolled < tuner->pool.variants.count; entry->enrolled++) {
        Variant *variant = tuner->pool.variants.items[entry->enrolled];
        if (variant->classes & size_class->bit || variant_is_out(variant) ||
            !variant_may_admit(variant, &entry->facts))
            continue;
        if (!variant->image && !size_class->statistics.is_hurried) {
            static const double reading_price = 0.5e-3;
            Field field = {0};
            Offer offer = statistics_compile_offer(&size_class->statistics, &field, 0, reading_price);
            search->is_open |= offer.gain < offer.price;
            if (offer.gain < offer.price) return;
        }
        Fit fit;
        if (variant_admits(tuner->instance, variant, &entry->facts, &fit)) class_enrol(size_class, variant);
    }
}

// Code from an older kcc does not give its effects, but a variant that this one built from it does.
static void reach_find(Search *search, const Variant *variant) {
    const Step *step = search->step;
    SizeClass *size_class = search->size_class;
    Reach *reach = &step->next->reach;
    const ImageKernel *described = variant ? variant->image : search->tuner->described;
    if (step->reach)
        *reach = *step->reach;
    else
        reach_take(reach, step->launch, described ? described : step->launch->image);
    if (!reach->is_unknown) search->tuner->described = described;
    size_class->refusal = reach->is_unknown && !variant && !step->reach ? NULL : reach->refusal;
    if (reach->refusal) return;
    size_class->overhead = replay_overhead(search->tuner->device, reach, false);
    size_class->rehearsal_overhead = replay_overhead(search->tuner->device, reach, true);
}

// Makes the launch a trial of `next->challenger`, unless something stands in the way.
static void trial_schedule(Search *search, Pairing pairing) {
    NextTrial *next = search->step->next;
    kcc_stream *stream = search->step->stream;
    if (next->reach.is_unknown) reach_find(search, next->challenger.variant);
    Tuning *tuning = search->tuner->device->tuning;
    if (next->reach.refusal) return;
    if (!(tuning->has_had_trials ? device_is_quiescent(search->tuner->device) : device_may_load(search)))
        return;
    bool must_rehearse = pairing.is_check && search->tuner->needs_rehearsals;
    bool rehearses = must_rehearse || search->step->depth == STEP_WAIT;
    const char *hindrance = replay_prepare(stream, &next->reach, rehearses);
    if (hindrance && rehearses && !must_rehearse)
        hindrance = replay_prepare(stream, &next->reach, rehearses = false);
    if (hindrance) {
        class_set_back(search->size_class, hindrance);
        return;
    }
    tuning->has_had_trials = true;
    next->kind = rehearses ? NEXT_REHEARSAL : NEXT_REPLAY;
    next->pairing = pairing;
    next->is_against_general = pairing.incumbent == KCC_GENERAL;
    next->is_awaited =
        entry_awaits_check(search->entry) ||
        search->entry->time >= (search->entry->leader.variant ? always_awaited : least_awaited);
}

static bool search_may_try(const Search *search) {
    return search->step->launch && !search->size_class->trial.is_pending && !search->step->next->kind;
}

// Loading waits for all that is queued, which a program with work of its own cannot afford.
static bool search_may_load(const Search *search) {
    return search->step->follows_wait || search->size_class->statistics.is_hurried ||
           !pacer_is_paused(&search->tuner->device->tuning->pacer);
}

// Loading a candidate can show that it is riskier than was thought, so it is then proposed again.
static void candidates_try(Search *search) {
    SizeClass *size_class = search->size_class;
    Pairing pairing;
    for (Field field;
         field = search_field(search), statistics_propose(&size_class->statistics, &field, &pairing);) {
        Fit fit;
        if (!candidate_admits(search, pairing.challenger, &fit)) continue;
        CandidateStatistics before = size_class->statistics.candidates[pairing.challenger];
        bool is_due =
            (search_may_try(search) || (search->step->follows_wait && search->entry->awaits_load)) &&
            class_affords(search->tuner, size_class, pairing.offer);
        Readiness readiness = is_due && (fit.variant->unit || search_may_load(search))
                                  ? candidate_ready(search, pairing.challenger, &fit)
                                  : BLOCKED;
        if (is_due) search->entry->awaits_load = readiness == BLOCKED;
        if (readiness == UNFIT ||
            before.is_suspect != size_class->statistics.candidates[pairing.challenger].is_suspect)
            continue;
        search->is_open = true;
        search->promise = fmax(search->promise, pairing.offer.gain / pairing.offer.price);
        search->is_trial_unaffordable = !is_due && search_may_try(search) &&
                                        search->promise >= urgent_promise &&
                                        !search->size_class->statistics.is_hurried;
        if (readiness == BLOCKED || !search_may_try(search)) return;
        pairing.offer.price -= before.load_price;
        search->step->next->challenger = fit;
        trial_schedule(search, pairing);
        return;
    }
}

// Other sizes take other paths, and the data of a first launch may have been all zeros.
static void leader_recheck(Search *search) {
    Entry *entry = search->entry;
    SizeClass *size_class = search->size_class;
    if (!entry->leader.variant || !search_may_try(search)) return;
    if (!entry_awaits_check(entry)) {
        double overhead = search_field(search).check_overhead;
        if (!size_class->next_check)
            size_class->next_check =
                size_class->launches + 1 +
                statistics_recheck_gap(&size_class->statistics, entry_ratio(entry), overhead);
        if (size_class->launches < size_class->next_check) return;
        size_class->next_check = GROWTH * size_class->launches;
    }
    search->step->next->challenger = entry->leader;
    trial_schedule(search, (Pairing){entry->candidate, KCC_GENERAL, .is_check = true});
}

// Until there are trials, the kernel is measured again now and then, in case its work has changed.
static void leader_measure(Search *search) {
    SizeClass *size_class = search->size_class;
    bool is_known = size_class->statistics.general_time;
    if (!search_may_try(search) || size_class->statistics.is_hurried) return;
    if (is_known && (size_class->launches < size_class->next_measure || size_class->has_searched)) return;
    size_class->next_measure = GROWTH * size_class->launches;
    NextTrial *next = search->step->next;
    next->kind = NEXT_MEASURE;
    next->pairing = (Pairing){KCC_GENERAL, .incumbent = search->entry->candidate};
    next->is_against_general = false;
    next->is_awaited = !is_known;
}

// Trials come first, since one that wins pays for the rest. Besides, a new request may renumber the
// candidates, which a trial that is about to start has named.
static void compiles_advance(Search *search) {
    const Step *step = search->step;
    bool is_trial_due = (step->next && step->next->kind) || search->is_trial_unaffordable;
    bool may_ask = (step->depth >= STEP_SPEND || search->size_class->statistics.is_hurried) && !is_trial_due;
    for (;;) {
        Field field = search_field(search);
        double promise = 0;
        bool is_open = requests_advance(search->tuner, search->entry, &field, may_ask, &promise);
        if (step->depth < STEP_WAIT || !class_is_compiling(search->size_class)) {
            search->is_open |= is_open;
            search->promise = fmax(search->promise, promise);
            return;
        }
        requests_collect(search->tuner, search->size_class, true);
    }
}

// A launch that cannot run the class's leader is no trial either, since that is the incumbent.
static void contest_advance(Search *search) {
    const Statistics *statistics = &search->size_class->statistics;
    if (!search->tuner->has_compiler && !search->tuner->pool.variants.count) return;
    if (statistics->general_time || statistics->is_hurried) {
        pool_offer(search);
        if (statistics->is_hurried) compiles_advance(search);
        leader_choose(search);
        Field field = search_field(search);
        if (search->entry->candidate == statistics_leader(statistics, &field)) candidates_try(search);
        if (!statistics->is_hurried) compiles_advance(search);
        leader_choose(search);
    } else {
        search->is_open = true;
    }
    if (search->is_open) leader_measure(search);
}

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
        most *= GROWTH;
    else if (size_class->statistics.is_hurried)
        most = 0;
    size_class->next_poll =
        size_class->launches + 1 + (size_class->launches * 0x9e3779b97f4a7c15 >> 40) % (most + 1);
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
    if (was_settled || !entry->is_settled || !entry_record(&search->scratch, tuner, entry)) return;
    if (!size_class->has_searched) return;
    tuner->has_losers = true;
    tuner_note_chore(tuner);
    if (tuner->history.news) tuner_note_news(tuner, NEWS_MAJOR);
}

static void search_poll(Search *search) {
    Tuner *tuner = search->tuner;
    SizeClass *size_class = search->size_class;
    const Step *step = search->step;
    size_class->statistics.is_hurried |= tuner->device->tuning->mode == KCC_TUNE_NOW;
    trial_collect(tuner, size_class, step->depth == STEP_WAIT && device_is_quiescent(tuner->device));
    for (uint32_t i = 0; i < tuner->classes.count; i++)
        requests_collect(tuner, tuner->classes.classes[i], false);
    if (size_class->setbacks >= MOST_SETBACKS && size_class->launches >= size_class->next_retry)
        size_class->setbacks = 0;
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

static bool variant_is_wanted(const Tuner *tuner, const Variant *variant) {
    for (uint32_t i = 0; i < tuner->table.count; i++)
        if (tuner->table.entries[i]->leader.variant == variant) return true;
    for (uint32_t i = 0; i < tuner->classes.count; i++) {
        const SizeClass *size_class = tuner->classes.classes[i];
        const Trial *trial = &size_class->trial;
        if (trial->is_pending && (trial->challenger == variant || trial->incumbent == variant)) return true;
        for (int candidate = -1; candidate_next(size_class->candidates, &candidate);)
            if (size_class->variants[candidate] == variant && size_class->is_eager &&
                !variant_is_out(variant) && !size_class->statistics.candidates[candidate].is_judged)
                return true;
    }
    return false;
}

void search_sweep(Tuner *tuner) {
    static const double unload_price = 0.1e-3;
    vec_each (variant, &tuner->pool.variants) {
        if (!(*variant)->unit || variant_is_wanted(tuner, *variant)) continue;
        variant_unload(*variant);
        tuning_spend(tuner->device->tuning, unload_price);
    }
    tuner->has_losers = false;
}
