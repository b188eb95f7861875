// Which candidates admit a launch is found out lazily: each is taken to, until it is about to lead or to be
// tried. So a launch with new sizes arranges one variant, and a later run reads only its winner.
#include "runtime/tuner/step.h"

static const double arranging_price = 2e-6; // seconds of the host's time
static const double choice_ratio = 0.5;     // for a record's choice, which is not timed

bool device_may_load(const Search *search) {
    kcc_device *device = search->tuner->device;
    Hold *hold = search->step->hold;
    return device_is_quiescent(device) && (!hold || pacer_drain(&device->tuning->pacer, hold));
}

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
        tuner->has_loaded = true;
        int64_t taken = system_nanoseconds() - begun;
        class_spend(tuner, search->size_class,
                    variant->preset && variant->preset->is_ptx ? (double)taken / 1e9
                                                               : variant_load_price(variant));
    }
    return variant->unit && fit_check(tuner->instance, fit, geometry) == KCC_OK ? READY : UNFIT;
}

bool candidate_admits(Search *search, int candidate, Fit *fit) {
    Entry *entry = search->entry;
    if (variant_admits(search->tuner->instance, search->size_class->variants[candidate], &entry->facts, fit))
        return true;
    entry->refused |= candidate_bit(candidate);
    return false;
}

// On a GPU a bad tile shows by spilling registers.
Readiness candidate_ready(Search *search, int candidate, const Fit *fit) {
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

double entry_ratio(const Entry *entry) {
    return entry_has_choice(entry) ? choice_ratio
                                   : statistics_ratio(&entry->size_class->statistics, entry->candidate);
}

void entry_price(Entry *entry) {
    const Statistics *statistics = &entry->size_class->statistics;
    double ratio = entry_ratio(entry);
    entry->time = statistics->general_time * ratio;
    entry->saving = entry_has_choice(entry) ? 0 : statistics_useful_time(statistics) * (1 - ratio);
}

// A request that is forgotten frees its candidates' numbers, so what was refused is found out anew.
void leader_choose(Search *search) {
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
    tuner->has_loaded = tuner->has_losers = false;
}
