// Nothing here waits for a helper or for the device, but for loading and unloading.
#include "runtime/tuner/search.h"

#include "runtime/core/log.h"
#include "runtime/tuner/per_device.h"

#include <stdlib.h>
#include <string.h>

// What a candidate costs the program: starting its helper, and the gaps in the device's work while its code
// is loaded and unloaded. Where kernels or their launches need every core, the compile itself counts too.
static const double load_price = 3e-3, usual_compile = 0.15;

static kcc_device *search_device(const Search *search) { return search->trials.device; }

static double compile_price(const Search *search, double seconds) {
    int cores = search_device(search)->tuning->helpers.limit;
    return search_device(search)->info.is_gpu && cores > 1 ? 0 : seconds / cores;
}

Search *search_create(const Instance *instance, const LaunchSignature *signature) {
    Search *search = calloc(1, sizeof *search);
    if (!search) return NULL;
    search->instance = instance;
    search->signature = signature;
    search->statistics.leader = KCC_GENERAL;
    search->trials.device = instance->unit->object.device;
    return search;
}

void search_stop(Search *search) {
    if (search->batch) batch_cancel(search->batch);
    search->batch = NULL;
}

void search_free(Search *search) {
    if (!search) return;
    search_stop(search);
    for (int i = 0; i < MAX_CANDIDATES; i++) variant_release(&search->candidates[i].variant);
    trials_free(&search->trials);
    arena_free(&search->arena);
    free(search);
}

void search_unload_losers(Search *search) {
    for (int i = 0; i < search->statistics.count; i++)
        if (search->statistics.candidates[i].stage >= STAGE_BEATEN)
            variant_release(&search->candidates[i].variant);
}

// Trials come first: a candidate that wins pays for the rest.
static void search_request_compiles(Search *search) {
    Statistics *statistics = &search->statistics;
    int allowed = search->allowed, count = statistics->count ? statistics->count : MAX_CANDIDATES;
    double price = load_price + compile_price(search, usual_compile);
    while (allowed < count && statistics_spend(statistics, price, allowed ? 2 * statistics->general_time : 0))
        allowed++;
    if (allowed == search->allowed) return;
    if (!search->batch) {
        CompilerRequest request =
            variant_request(&search->arena, search->instance, search->signature, NULL, 0);
        search->batch = batch_create(&search->arena, &search_device(search)->tuning->helpers, &request,
                                     search->instance->unit->module->uses_cache);
        log_line("tuning %s", search->instance->function.image->symbol);
    }
    batch_allow(search->batch, search->allowed = allowed);
}

void search_update(Search *search, uint64_t launches) {
    trials_collect(&search->trials, &search->statistics, false);
    search->launches = launches;
    if (search->statistics.general_time) {
        statistics_earn(&search->statistics, launches - search->credited);
        search->credited = launches;
    }
    search_request_compiles(search);
}

// A bit for each candidate that is ready to load.
static unsigned search_ready_mask(Search *search) {
    unsigned ready = 0;
    if (search->batch) search->statistics.count = batch_poll(search->batch, &ready);
    return ready & ((1U << search->statistics.count) - 1);
}

bool search_has_ready(Search *search) { return search_ready_mask(search); }

static const char *search_keep(Search *search, const char *text) {
    return arena_string(&search->arena, text, strlen(text));
}

static void error_keep(void *context) {
    Search *search = context;
    for (int i = 0; i < search->statistics.count; i++) {
        if (search->statistics.candidates[i].stage != STAGE_FAILED || search->candidates[i].error) continue;
        search->candidates[i].error =
            arena_string(&search->arena, kcc_last_error(), strcspn(kcc_last_error(), "\n"));
    }
}

void search_drop(Search *search, int candidate, bool is_transient) {
    search->is_inconclusive |= is_transient;
    log_line("dropped candidate %d of %s: %s", candidate, search->instance->function.image->symbol,
             kcc_last_error());
    statistics_drop(&search->statistics, candidate);
    (void)arena_try(error_keep, search);
}

static void search_load_candidate(Search *search, int candidate) {
    Candidate *loaded = &search->candidates[candidate];
    Outcome outcome = batch_take(search->batch, candidate);
    search->statistics.credit -= compile_price(search, outcome.seconds - usual_compile);
    kcc_status status = outcome.error ? fail(KCC_ERROR_COMPILE, "%s", outcome.error)
                                      : variant_load(search->instance, &search->signature->geometry,
                                                     &outcome.build, &loaded->variant);
    arena_free(&outcome.build.arena);
    if (status != KCC_OK) {
        search_drop(search, candidate,
                    outcome.is_inconclusive || status == KCC_ERROR_MEMORY || status == KCC_ERROR_DEVICE);
        return;
    }
    const Function *function = loaded->variant.function;
    // On a GPU a bad tile shows by spilling registers. On the cpu nothing gives it away.
    bool is_suspect =
        !search_device(search)->info.is_gpu || function->local_bytes > search->instance->function.local_bytes;
    search->statistics.candidates[candidate] =
        (CandidateStatistics){.stage = STAGE_ON_TRIAL, .is_suspect = is_suspect};
    loaded->registers = function->registers;
    loaded->title = plan_print(&search->arena, &function->image->variant->plan);
    if (!search->explanation) search->explanation = search_keep(search, function->image->explanation);
}

void search_load(Search *search) {
    unsigned ready = search_ready_mask(search);
    for (int i = 0; i < search->statistics.count; i++)
        if (ready >> i & 1) search_load_candidate(search, i);
}

// Until there are trials, the kernel is measured again now and then, in case its work has changed.
static bool search_wants_measure(Search *search) {
    if (search->batch || search->trials.count || search->launches < search->next_measure) return false;
    search->next_measure = 4 * search->launches;
    return true;
}

void search_schedule_trial(Search *search) {
    Pairing pairing = {.challenger = KCC_GENERAL, .incumbent = KCC_GENERAL};
    if (trials_open(&search->trials) || search->trials.count == MAX_TRIALS) return;
    if (search_wants_measure(search) || statistics_pick(&search->statistics, &pairing))
        trials_begin(&search->trials, pairing);
}

bool search_next_trial(Search *search, int *candidate) {
    const Trial *trial = trials_open(&search->trials);
    if (!trial) return false;
    *candidate = trial_next_candidate(trial);
    if (*candidate == KCC_GENERAL || search->statistics.candidates[*candidate].stage < STAGE_BEATEN)
        return true;
    trials_cancel_open(&search->trials, &search->statistics);
    return false;
}

Variant search_variant(const Search *search, int candidate) {
    return candidate == KCC_GENERAL ? (Variant){0} : search->candidates[candidate].variant;
}

bool search_is_over(const Search *search) {
    return search->statistics.count && statistics_finished(&search->statistics) == search->statistics.count;
}
