// The public calls. Each is about the contest of a kernel's latest launch.
#include "runtime/tuner/contest.h"
#include "runtime/tuner/explain.h"

#include <stdlib.h>
#include <string.h>

// A kernel's state, while its tuner is locked.
typedef struct View {
    Tuner *tuner;
    const char *idleness; // why there is no contest
    Contest *contest;
    Variant variant;
    const Geometry *geometry; // or NULL
} View;

static kcc_status view_open(View *view, kcc_kernel *kernel, Pace pace) {
    TRY(device_check(kernel->module->object.device));
    const Instance *instance = kernel->latest;
    if (!instance)
        return fail(KCC_ERROR_ARGUMENT, "'%s' has not been launched, so there is nothing to tune it for",
                    kernel->image->name);
    Tuner *tuner = instance->tuner;
    int pin = kernel->pin;
    pthread_mutex_lock(&tuner->lock);
    *view = (View){tuner, .idleness = pin == KCC_UNPINNED ? tuner->idleness : "the kernel is pinned"};
    Contest *contest = view->idleness ? NULL : tuner->roster.latest;
    if (contest) {
        contest_advance(tuner, contest, pace);
        *view = (View){tuner, NULL, contest, contest_leader(contest), &contest->print.geometry};
        if (!contest->is_settled && !contest->inheritance && !tuner->archive.has_compiler)
            view->idleness = "no variant is stored for this launch, and none can be compiled";
    } else if (pin >= 0 && tuner->pin.variant.function) {
        view->variant = tuner->pin.variant;
        view->geometry = &tuner->pin.print.geometry;
    } else if (!view->idleness) {
        view->idleness = "no launch has had any threads";
    }
    return KCC_OK;
}

static void view_close(const View *view) { pthread_mutex_unlock(&view->tuner->lock); }

static kcc_tuning view_describe(const View *view) {
    const Contest *contest = view->contest;
    const ImageVariant *variant = view->variant.function ? view->variant.function->image->variant : NULL;
    kcc_tuning tuning = {.settled = !contest || view->idleness || contest->is_settled,
                         .candidates = variant ? (int)variant->candidate_count : 0,
                         .chosen = variant ? (int)variant->candidate : KCC_GENERAL};
    if (contest && contest->is_settled) {
        tuning.candidates = tuning.finished = contest->candidate_count;
    } else if (contest && contest->race) {
        tuning.candidates = contest->race->standings.count;
        tuning.finished = standings_finished(&contest->race->standings);
    }
    return tuning;
}

static kcc_status tuning_advance(kcc_kernel *kernel, Pace pace, kcc_tuning *tuning) {
    View view;
    TRY(view_open(&view, kernel, pace));
    if (tuning) *tuning = view_describe(&view);
    view_close(&view);
    return KCC_OK;
}

kcc_status kcc_tuning_describe(kcc_kernel *kernel, kcc_tuning *tuning) {
    REQUIRE(kernel);
    REQUIRE(tuning);
    *tuning = (kcc_tuning){.chosen = KCC_GENERAL};
    return kernel->latest ? tuning_advance(kernel, PACE_WATCH, tuning) : KCC_OK;
}

kcc_status kcc_tuning_start(kcc_kernel *kernel) {
    REQUIRE(kernel);
    return tuning_advance(kernel, PACE_HURRY, NULL);
}

kcc_status kcc_tuning_wait(kcc_kernel *kernel, kcc_tuning *tuning) {
    REQUIRE(kernel);
    return tuning_advance(kernel, PACE_WAIT, tuning);
}

typedef struct Explaining {
    View view;
    Text text;
} Explaining;

static kcc_status view_explain(void *context) {
    const View *view = &((Explaining *)context)->view;
    Text *text = &((Explaining *)context)->text;
    const Contest *contest = view->contest;
    const Function *general = &view->tuner->instance->function;
    const char *instance = general->image->instance;
    text_format(text, "kernel: %s%s%s\ntuning: ", general->image->name, *instance ? " for " : "", instance);
    if (view->idleness || !contest)
        text_format(text, "none, since %s\n", view->idleness);
    else if (contest->is_settled)
        text_add(text, contest->is_inherited ? "settled, in an earlier run\n" : "settled\n");
    else
        text_add(text, contest && contest->race && contest->race->batch
                           ? "under way\n"
                           : "not begun, since these launches have not yet taken long enough to repay it\n");
    function_explain(text, view->tuner->device, view->variant.function ? view->variant.function : general,
                     view->geometry);
    if (contest && contest->is_settled)
        text_add(text, contest->report);
    else if (contest && contest->race)
        race_report(text, contest->race);
    return KCC_OK;
}

kcc_status kcc_tuning_explain(kcc_kernel *kernel, char **text) {
    REQUIRE_RESULT(text);
    REQUIRE(kernel);
    Arena arena = {0};
    Explaining explaining = {.text.arena = &arena};
    TRY(view_open(&explaining.view, kernel, PACE_WATCH));
    kcc_status status = error_guard(view_explain, &explaining);
    view_close(&explaining.view);
    if (status == KCC_OK && !(*text = strdup(explaining.text.data))) status = fail_memory();
    arena_free(&arena);
    return status;
}

kcc_status kcc_tuning_pin(kcc_kernel *kernel, int candidate) {
    REQUIRE(kernel);
    TRY(device_check(kernel->module->object.device));
    if (candidate < KCC_UNPINNED) return fail(KCC_ERROR_ARGUMENT, "there is no candidate %d", candidate);
    if (candidate >= 0 && kernel->module->object.device->is_instrumented)
        return fail(KCC_ERROR_UNAVAILABLE, "the check device runs kernels only as they are written");
    kernel->pin = candidate;
    return KCC_OK;
}
