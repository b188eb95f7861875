// The public calls. Each is about the entry of a kernel's latest launch.
#include "runtime/tuner/explain.h"
#include "runtime/tuner/history.h"
#include "runtime/tuner/requests.h"
#include "runtime/tuner/search.h"

#include <stdlib.h>
#include <string.h>

// A kernel's state, while its tuner is locked.
typedef struct View {
    Tuner *tuner;
    const char *off_reason; // why there is no entry
    Entry *entry;
    const Fit *fit; // these three may be NULL
    const ImageFacts *facts;
    const Geometry *geometry;
} View;

typedef enum Urgency { URGENCY_NONE, URGENCY_HURRY, URGENCY_WAIT } Urgency;

static void entry_advance(Tuner *tuner, Entry *entry, Urgency urgency) {
    if (urgency) {
        entry->is_hurried = entry->size_class->statistics.is_hurried = true;
        entry->size_class->next_poll = 0;
    }
    if (urgency == URGENCY_WAIT) pacer_resume(&tuner->device->tuning->pacer);
    search_step(tuner, &(Step){.entry = entry, .depth = urgency == URGENCY_WAIT ? STEP_WAIT : STEP_POLL});
    if (urgency != URGENCY_WAIT || !entry->is_settled) return;
    if (tuner->has_losers && device_is_quiescent(tuner->device)) search_sweep(tuner);
    history_save(tuner, true);
}

static kcc_status view_open(View *view, kcc_kernel *kernel, Urgency urgency) {
    TRY(device_enter(kernel->module->object.device));
    const Instance *instance = kernel->latest;
    if (!instance)
        return fail(KCC_ERROR_ARGUMENT, "'%s' has not been launched, so there is nothing to tune it for",
                    kernel->image->name);
    Tuner *tuner = instance->tuner;
    int pin = kernel->pin;
    pthread_mutex_lock(&tuner->lock);
    *view =
        (View){tuner, .off_reason = pin == KCC_UNPINNED ? tuner_off_reason(tuner) : "the kernel is pinned"};
    Entry *entry = view->off_reason ? NULL : tuner->table.latest;
    if (entry) {
        entry_advance(tuner, entry, urgency);
        *view = (View){tuner, NULL, entry, &entry->leader, &entry->facts, &entry->signature.geometry};
    } else if (pin >= 0 && tuner->pin.fit.variant) {
        view->fit = &tuner->pin.fit;
        view->facts = &tuner->pin.facts;
        view->geometry = &tuner->pin.signature.geometry;
    } else if (!view->off_reason) {
        view->off_reason = tuner->classes.count == MAX_CLASSES ? "the kernel has too many size classes"
                           : tuner->is_open                    ? "host memory ran out"
                                                               : "no launch has had any threads";
    }
    return KCC_OK;
}

static void view_close(const View *view) { pthread_mutex_unlock(&view->tuner->lock); }

static const Variant *view_variant(const View *view) { return view->fit ? view->fit->variant : NULL; }

static kcc_tuning view_describe(const View *view) {
    const Entry *entry = view->entry;
    const Variant *variant = view_variant(view);
    kcc_tuning tuning = {.settled = !entry || entry->is_settled,
                         .candidates = variant ? variant_candidate_count(variant) : 0,
                         .chosen = variant ? (int)variant->number : KCC_GENERAL};
    if (!entry) return tuning;
    const SizeClass *size_class = entry->size_class;
    const Request *request = entry_has_choice(entry) ? NULL : requests_find(entry);
    if (request && (int)request->count > tuning.candidates) tuning.candidates = (int)request->count;
    for (int i = -1; candidate_next(size_class->candidates, &i);) {
        const Variant *own = size_class->variants[i];
        if (!variant_may_admit(own, &entry->facts)) continue;
        if (!request && (int)own->count > tuning.candidates) tuning.candidates = (int)own->count;
        tuning.finished += size_class->statistics.candidates[i].is_judged || variant_is_out(own);
    }
    if (tuning.finished > tuning.candidates || (tuning.settled && (variant || !class_obstacle(size_class))))
        tuning.finished = tuning.candidates;
    return tuning;
}

static kcc_status tuning_advance(kcc_kernel *kernel, Urgency urgency, kcc_tuning *tuning) {
    View view;
    TRY(view_open(&view, kernel, urgency));
    if (tuning) *tuning = view_describe(&view);
    view_close(&view);
    return KCC_OK;
}

kcc_status kcc_tuning_describe(kcc_kernel *kernel, kcc_tuning *tuning) {
    REQUIRE(kernel);
    REQUIRE(tuning);
    *tuning = (kcc_tuning){.chosen = KCC_GENERAL};
    return kernel->latest ? tuning_advance(kernel, URGENCY_NONE, tuning) : KCC_OK;
}

kcc_status kcc_tuning_start(kcc_kernel *kernel) {
    REQUIRE(kernel);
    return tuning_advance(kernel, URGENCY_HURRY, NULL);
}

kcc_status kcc_tuning_wait(kcc_kernel *kernel, kcc_tuning *tuning) {
    REQUIRE(kernel);
    return tuning_advance(kernel, URGENCY_WAIT, tuning);
}

// A text about a view, in the making.
typedef struct Writing {
    View view;
    kcc_code code;
    Text text;
    Build build;
} Writing;

static kcc_status view_write(kcc_kernel *kernel, kcc_status (*write)(void *writing), kcc_code code,
                             char **text) {
    Arena arena = {0};
    Writing writing = {.code = code, .text.arena = &arena};
    TRY(view_open(&writing.view, kernel, URGENCY_NONE));
    char *message = error_set_aside();
    kcc_status status = error_put_back_unless(error_guard(write, &writing), message);
    view_close(&writing.view);
    if (status == KCC_OK && !(*text = strdup(text_string(&writing.text)))) status = fail_memory();
    arena_free(&writing.build.arena);
    arena_free(&arena);
    return status;
}

static kcc_status explanation_write(void *context) {
    const View *view = &((Writing *)context)->view;
    Text *text = &((Writing *)context)->text;
    const Entry *entry = view->entry;
    const ImageKernel *image = view->tuner->instance->function.image;
    text_format(text, "kernel: %s%s%s\n", image->name, *image->instance ? " for " : "", image->instance);
    const char *reason = !entry               ? view->off_reason
                         : view_variant(view) ? NULL
                                              : entry_obstacle(view->tuner, entry);
    text_format(text, "tuning: %s%s\n", reason ? "none, since " : "", reason ? reason : entry_state(entry));
    fit_explain(text, view->tuner, view->fit, view->geometry);
    if (entry) candidates_explain(text, view->tuner, entry);
    return KCC_OK;
}

kcc_status kcc_tuning_explain(kcc_kernel *kernel, char **text) {
    REQUIRE_RESULT(text);
    REQUIRE(kernel);
    return view_write(kernel, explanation_write, KCC_CODE_IR, text);
}

// Only machine code is kept, so the compiler builds the variant again.
static kcc_status code_write(void *context) {
    Writing *writing = context;
    const Instance *instance = writing->view.tuner->instance;
    const ImageKernel *image = instance->function.image;
    const Variant *variant = view_variant(&writing->view);
    Arena *arena = writing->text.arena;
    if (!instance->unit->build.ir)
        return fail(KCC_ERROR_UNAVAILABLE, "'%s' has only machine code: its module has no source or IR",
                    image->name);
    ImageFacts example = variant ? variant_example(arena, variant, writing->view.facts) : (ImageFacts){0};
    CompilerRequest request = variant_request(arena, instance, &example, variant ? &variant->plan : NULL, 0);
    request.emit = writing->code == KCC_CODE_PTX ? COMPILER_EMIT_PTX : COMPILER_EMIT_FINISHED_IR;
    if (!variant) {
        const CompilerOptions *options = &instance->unit->module->request.options;
        request.variant = NULL;
        request.only = image->name;
        request.options.no_optimize = options->no_optimize;
        request.launches = image->assumes_small ? IMAGE_SMALL_LAUNCHES : IMAGE_ANY_LAUNCHES;
    }
    TRY(build_obtain(&request, false, &writing->build));
    text_append(&writing->text, writing->build.image.data, writing->build.image.size);
    return KCC_OK;
}

kcc_status kcc_tuning_code(kcc_kernel *kernel, kcc_code code, char **text) {
    REQUIRE_RESULT(text);
    REQUIRE(kernel);
    if ((unsigned)code > KCC_CODE_PTX) return fail(KCC_ERROR_ARGUMENT, "there is no form of code %d", code);
    if (code == KCC_CODE_PTX && !kernel->module->object.device->info.is_gpu)
        return fail(KCC_ERROR_UNAVAILABLE, "only a GPU's kernels have PTX");
    return view_write(kernel, code_write, code, text);
}

static kcc_status kernel_pin(kcc_kernel *kernel, int candidate, const ImagePlan *plan) {
    TRY(device_enter(kernel->module->object.device));
    if (candidate >= 0 && kernel->module->object.device->is_instrumented)
        return fail(KCC_ERROR_UNAVAILABLE, "the check device runs kernels only as they are written");
    pthread_mutex_lock(&kernel->lock);
    kernel->pins_plan = plan;
    if (plan) kernel->plan = *plan;
    kernel->pin = candidate;
    pthread_mutex_unlock(&kernel->lock);
    return KCC_OK;
}

kcc_status kcc_tuning_pin(kcc_kernel *kernel, int candidate) {
    REQUIRE(kernel);
    if (candidate < KCC_UNPINNED) return fail(KCC_ERROR_ARGUMENT, "there is no candidate %d", candidate);
    return kernel_pin(kernel, candidate, NULL);
}

typedef struct PlanText {
    Arena arena;
    const char *text;
    ImagePlan plan;
} PlanText;

static kcc_status plan_text_parse(void *context) {
    PlanText *own = context;
    Reader reader = {&own->arena, own->text, .cursor = own->text};
    own->plan = plan_parse(&reader, own->text);
    if (!reader.error) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "%s", strstr(reader.error, ": ") + 2); // past the number of its line
}

kcc_status kcc_tuning_pin_plan(kcc_kernel *kernel, const char *plan) {
    REQUIRE(kernel);
    REQUIRE(plan);
    PlanText parsed = {.text = plan};
    kcc_status status = error_guard(plan_text_parse, &parsed);
    arena_free(&parsed.arena);
    return status == KCC_OK ? kernel_pin(kernel, 0, &parsed.plan) : status;
}
