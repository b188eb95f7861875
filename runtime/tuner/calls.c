// The public calls. Each is about the entry of a kernel's latest launch.
#include "runtime/tuner/entry.h"
#include "runtime/tuner/explain.h"

#include <stdlib.h>
#include <string.h>

// A kernel's state, while its tuner is locked.
typedef struct View {
    Tuner *tuner;
    const char *off_reason; // why there is no entry
    TuningEntry *entry;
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
    *view = (View){tuner, .off_reason = pin == KCC_UNPINNED ? tuner->off_reason : "the kernel is pinned"};
    TuningEntry *entry = view->off_reason ? NULL : tuner->table.latest;
    if (entry) {
        entry_advance(tuner, entry, pace);
        *view = (View){tuner, NULL, entry, entry_leader(entry), &entry->signature.geometry};
        if (!entry->is_settled && !entry->stored && !tuner->store.has_compiler)
            view->off_reason = "no variant is stored for this launch, and none can be compiled";
    } else if (pin >= 0 && tuner->pin.variant.function) {
        view->variant = tuner->pin.variant;
        view->geometry = &tuner->pin.signature.geometry;
    } else if (!view->off_reason) {
        view->off_reason = "no launch has had any threads";
    }
    return KCC_OK;
}

static void view_close(const View *view) { pthread_mutex_unlock(&view->tuner->lock); }

static kcc_tuning view_describe(const View *view) {
    const TuningEntry *entry = view->entry;
    const ImageVariant *variant = view->variant.function ? view->variant.function->image->variant : NULL;
    kcc_tuning tuning = {.settled = !entry || view->off_reason || entry->is_settled,
                         .candidates = variant ? variant_candidate_count(view->variant) : 0,
                         .chosen = variant ? (int)variant->candidate : KCC_GENERAL};
    if (entry && entry->is_settled) {
        tuning.candidates = tuning.finished = entry->candidate_count;
    } else if (entry && entry->search) {
        tuning.candidates = entry->search->statistics.count;
        tuning.finished = statistics_finished(&entry->search->statistics);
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
    return kernel->latest ? tuning_advance(kernel, PACE_POLL, tuning) : KCC_OK;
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
    const TuningEntry *entry = view->entry;
    const Function *general = &view->tuner->instance->function;
    const char *instance = general->image->instance;
    text_format(text, "kernel: %s%s%s\ntuning: ", general->image->name, *instance ? " for " : "", instance);
    if (view->off_reason || !entry)
        text_format(text, "none, since %s\n", view->off_reason);
    else if (entry->is_settled)
        text_add(text, entry->is_restored ? "settled, in an earlier run\n" : "settled\n");
    else
        text_add(text, entry && entry->search && entry->search->batch
                           ? "under way\n"
                           : "not begun, since these launches have not yet taken long enough to repay it\n");
    function_explain(text, view->tuner->device, view->variant.function ? view->variant.function : general,
                     view->geometry);
    if (entry && entry->is_settled)
        text_add(text, entry->report);
    else if (entry && entry->search)
        search_report(text, entry->search);
    return KCC_OK;
}

kcc_status kcc_tuning_explain(kcc_kernel *kernel, char **text) {
    REQUIRE_RESULT(text);
    REQUIRE(kernel);
    Arena arena = {0};
    Explaining explaining = {.text.arena = &arena};
    TRY(view_open(&explaining.view, kernel, PACE_POLL));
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
