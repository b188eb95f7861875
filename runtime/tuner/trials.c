// Only a trial against the general variant can make a variant trusted, or prove it wrong.
#include "runtime/tuner/trials.h"

#include <math.h>

static const double measure_price = 10e-6;

static kcc_status measure_start(Trial *trial, const Contender *leader, Launch *launch) {
    int64_t begun = system_nanoseconds();
    kcc_status status = contender_submit(leader, launch);
    trial->host_seconds = (double)(system_nanoseconds() - begun) / 1e9;
    trial->pairing.offer.price = measure_price;
    return status;
}

// Both variants' derived arguments follow the launch's own, so the challenger needs its own slots.
static kcc_status replay_queue(Tuner *tuner, Trial *trial, NextTrial *next, Fit *incumbent, Launch *launch) {
    ReplayRequest request = {&next->reach, .challenger_starts = next->pairing.challenger_starts,
                             .is_rehearsal = next->kind == NEXT_REHEARSAL};
    alignas(max_align_t) char slots[FUNCTION_MAX_SLOT_BYTES];
    bool fits = fit_apply(&next->challenger, launch, &request.challenger) == KCC_OK;
    if (fits) {
        request.challenger.slots = memcpy(slots, launch->slots, trial->challenger->function->slot_bytes);
    } else {
        variant_drop(tuner->instance, trial->challenger, false);
        tuner_note_change(tuner, NEWS_NONE);
    }
    TRY(fit_apply(incumbent, launch, &request.incumbent));
    if (fits) return replay_start(launch, &request, &trial->replay);
    return request.is_rehearsal ? KCC_OK : contender_submit(&request.incumbent, launch);
}

kcc_status trial_start(Tuner *tuner, Entry *entry, NextTrial *next, Launch *launch) {
    SizeClass *size_class = entry->size_class;
    Trial *trial = &size_class->trial;
    Fit general = {0}, *incumbent = next->is_against_general ? &general : &entry->leader;
    *trial = (Trial){.is_awaited = next->is_awaited,
                     .stream = launch->stream,
                     .start = trial->start,
                     .stop = trial->stop,
                     .pairing = next->pairing,
                     .challenger = next->kind == NEXT_MEASURE ? NULL : next->challenger.variant,
                     .incumbent = incumbent->variant};
    bool is_timed = event_mark(launch->stream, &trial->start);
    Contender leader;
    if (next->kind == NEXT_MEASURE) TRY(fit_apply(incumbent, launch, &leader));
    kcc_status status = next->kind == NEXT_MEASURE ? measure_start(trial, &leader, launch)
                                                   : replay_queue(tuner, trial, next, incumbent, launch);
    is_timed = is_timed && status == KCC_OK && event_mark(launch->stream, &trial->stop);
    trial->is_awaited &= is_timed;
    trial->is_pending = trial->replay || (is_timed && next->kind == NEXT_MEASURE);
    if (!trial->is_pending) {
        class_set_back(size_class, "a trial could not be queued");
        return status;
    }
    class_spend(tuner, size_class, trial->pairing.offer.price);
    if (trial->is_awaited) size_class->next_poll = 0;
    tuner_note_chore(tuner);
    return status;
}

// On an idle device the events also span the host's call, which is slow the first time.
static bool measure_collect(kcc_device *device, SizeClass *size_class, bool waits) {
    const Trial *trial = &size_class->trial;
    bool done = false;
    double milliseconds = 0;
    kcc_status status = device->backend->event_query(device, trial->stop, waits, &done);
    if (status == KCC_OK && !done) return false;
    if (status != KCC_OK ||
        device->backend->event_elapsed(device, trial->start, trial->stop, &milliseconds) != KCC_OK) {
        class_set_back(size_class, "a launch could not be timed");
        return true;
    }
    double time = fmax(milliseconds / 1e3, 1e-9);
    statistics_measure(&size_class->statistics, trial->pairing.incumbent,
                       fmax(time - trial->host_seconds, time / 10));
    return true;
}

static void variant_condemn(Tuner *tuner, Variant *variant, const char *from, const char *reason) {
    error_set("it differs from %s: %s", from, reason);
    variant_drop(tuner->instance, variant, true);
    tuner_note_change(tuner, NEWS_MAJOR);
}

// One of the two is wrong, so neither runs until it has met the general variant.
static void dispute_open(Tuner *tuner, Variant *challenger, Variant *leader) {
    if (leader->trust == TRUST_CHECKED) leader->trust = TRUST_UNCHECKED;
    if (challenger->trust == TRUST_CHECKED) challenger->trust = TRUST_UNCHECKED;
    challenger->rival = leader;
    tuner_note_change(tuner, NEWS_MAJOR);
}

// If neither side of a dispute is caught on later data, there is no telling which is wrong.
static void variant_pass(Tuner *tuner, Variant *variant) {
    Variant *rival = variant->rival;
    if (rival && rival->trust != TRUST_DROPPED) {
        variant_condemn(tuner, variant, "another variant", "either may be wrong");
        variant_condemn(tuner, rival, "another variant", "either may be wrong");
    } else if (variant->trust == TRUST_UNCHECKED) {
        variant->trust = TRUST_CHECKED;
        variant->rival = NULL;
        tuner_note_change(tuner, NEWS_MAJOR);
    }
}

// Other assumptions seldom save a plan that is far slower than the general variant.
static void plan_discredit(SizeClass *size_class, const Variant *loser) {
    for (int i = -1; candidate_next(size_class->candidates, &i);) {
        CandidateStatistics *own = &size_class->statistics.candidates[i];
        if (!own->trials && plans_are_alike(&size_class->variants[i]->plan, &loser->plan))
            own->predicted = fmaxf(own->predicted, loser->predicted / 2);
    }
}

static void result_score(Tuner *tuner, SizeClass *size_class, const ReplayResult *result) {
    const Trial *trial = &size_class->trial;
    Statistics *statistics = &size_class->statistics;
    size_class->setbacks = 0;
    if (!statistics_score(statistics, &trial->pairing, fmax(result->challenger_seconds, 1e-9),
                          fmax(result->incumbent_seconds, 1e-9)))
        return;
    trial->challenger->predicted = (float)statistics_ratio(statistics, trial->pairing.challenger);
    if (trial->challenger->predicted > 1) plan_discredit(size_class, trial->challenger);
    size_class->has_searched = true;
    tuner_note_change(tuner, NEWS_TIMES);
}

static void result_apply(Tuner *tuner, SizeClass *size_class, const ReplayResult *result) {
    const Trial *trial = &size_class->trial;
    switch (result->verdict) {
    case VERDICT_PENDING: break;
    case VERDICT_AGREED:
        if (!trial->incumbent) variant_pass(tuner, trial->challenger);
        result_score(tuner, size_class, result);
        break;
    case VERDICT_INCOMPLETE:
        tuner->needs_rehearsals = true;
        if (trial->pairing.is_check) size_class->next_check = size_class->launches;
        result_score(tuner, size_class, result);
        break;
    case VERDICT_DIFFERED:
        if (trial->incumbent)
            dispute_open(tuner, trial->challenger, trial->incumbent);
        else
            variant_condemn(tuner, trial->challenger, "the general variant", result->reason);
        break;
    case VERDICT_UNFIT:
        error_set("%s", result->reason);
        variant_drop(tuner->instance, trial->challenger, false);
        tuner_note_change(tuner, NEWS_NONE);
        break;
    case VERDICT_VOID: class_set_back(size_class, "its launches fault, or its trials fail"); break;
    }
}

void trial_collect(Tuner *tuner, SizeClass *size_class, bool waits) {
    Trial *trial = &size_class->trial;
    if (!trial->is_pending) return;
    if (!trial->replay) {
        trial->is_pending = !measure_collect(tuner->device, size_class, waits);
        return;
    }
    ReplayResult result = replay_poll(trial->replay, waits);
    if (result.verdict == VERDICT_PENDING) return;
    class_spend(tuner, size_class, result.cost - trial->pairing.offer.price);
    result_apply(tuner, size_class, &result);
    replay_free(trial->replay);
    trial->replay = NULL;
    trial->is_pending = false;
    if (!tuner->device->tuning->eager_classes) replay_retire(tuner->device);
}
