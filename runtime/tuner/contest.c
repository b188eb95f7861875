// Decides what a launch does for the tuner: nothing, a measure, a trial or a recheck, and which compiles to
// start.
#include "runtime/tuner/step.h"

#include "runtime/tuner/requests.h"

#include <math.h>

enum { GROWTH = 4 }; // of the launches between measures, and between rechecks

// In seconds. The device idles for some microseconds after a wait, so only a long launch waits for a verdict.
static const double least_awaited = 100e-6, always_awaited = 1e-3;
static const double reading_price = 0.5e-3; // of a variant's manifest

static Field search_field(const Search *search) {
    const SizeClass *size_class = search->size_class;
    Field field = class_field(size_class, search->entry->refused);
    if (search->tuner->needs_rehearsals)
        field.check_overhead = size_class->rehearsal_overhead + search->entry->time;
    return field;
}

// Staging spends threads that a small launch has to spare. Its prediction says nothing of a far larger one.
static bool variant_is_for_fewer(const Variant *variant, const ImageFacts *launch) {
    enum { FAR_LARGER = 8 };
    Box own = box_of_grid(variant->example.grid, variant->example.block),
        other = box_of_grid(launch->grid, launch->block);
    return variant->plan.stage && variant->example.grid[0] &&
           box_volume(&other) >= FAR_LARGER * box_volume(&own);
}

// Offers the class the embedded variants and those of other classes, once it is worth reading them.
static void pool_offer(Search *search) {
    Tuner *tuner = search->tuner;
    Entry *entry = search->entry;
    SizeClass *size_class = search->size_class;
    for (; entry->enrolled < tuner->pool.variants.count; entry->enrolled++) {
        Variant *variant = tuner->pool.variants.items[entry->enrolled];
        if (variant->classes & size_class->bit || variant_is_out(variant) ||
            !variant_may_admit(variant, &entry->facts) || variant_is_for_fewer(variant, &entry->facts))
            continue;
        if (!variant->image && !size_class->statistics.is_hurried) {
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
void reach_find(Search *search, const Variant *variant) {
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
    kcc_stream *stream = search->step->hold->stream;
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
    const Step *step = search->step;
    return step->launch && !step->hold->is_cut && !search->size_class->trial.is_pending && !step->next->kind;
}

// Loading waits for all that is queued, which a program with work of its own cannot afford.
static bool search_may_load(const Search *search) {
    return search->step->follows_wait || search->size_class->statistics.is_hurried ||
           !pacer_is_paused(&search->tuner->device->tuning->pacer);
}

// Loads the challenger of a trial that is due. One that cannot be loaded now waits for the program to wait.
static Readiness challenger_ready(Search *search, const Pairing *pairing, const Fit *fit) {
    Entry *entry = search->entry;
    if (!search_may_try(search) && !(search->step->follows_wait && entry->awaits_load)) return BLOCKED;
    if (!class_affords(search->tuner, search->size_class, pairing->offer)) {
        search->is_short_of_credit = offer_is_good(pairing->offer);
        return BLOCKED;
    }
    Readiness readiness = fit->variant->unit || search_may_load(search)
                              ? candidate_ready(search, pairing->challenger, fit)
                              : BLOCKED;
    entry->awaits_load = readiness == BLOCKED;
    return readiness;
}

// Loading a candidate can show that it is riskier than was thought, so it is then proposed again.
static void candidates_try(Search *search) {
    Statistics *statistics = &search->size_class->statistics;
    for (;;) {
        Field field = search_field(search);
        Pairing pairing;
        Fit fit;
        if (!statistics_propose(statistics, &field, &pairing)) return;
        if (!candidate_admits(search, pairing.challenger, &fit)) continue;
        CandidateStatistics before = statistics->candidates[pairing.challenger];
        Readiness readiness = challenger_ready(search, &pairing, &fit);
        if (readiness == UNFIT || before.is_suspect != statistics->candidates[pairing.challenger].is_suspect)
            continue;
        search->is_open = true;
        search->promise = fmax(search->promise, pairing.offer.gain / pairing.offer.price);
        if (readiness == BLOCKED || !search_may_try(search)) return;
        pairing.offer.price -= before.load_price;
        search->step->next->challenger = fit;
        trial_schedule(search, pairing);
        return;
    }
}

// Other sizes take other paths, and the data of a first launch may have been all zeros.
void leader_recheck(Search *search) {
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
    bool is_trial_due = (step->next && step->next->kind) || search->is_short_of_credit;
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
void contest_advance(Search *search) {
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
