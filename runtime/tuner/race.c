// Nothing here waits for a helper or for the device, but for loading and unloading.
#include "runtime/tuner/race.h"

#include "runtime/core/log.h"
#include "runtime/tuner/tuning.h"

#include <stdlib.h>
#include <string.h>

// What a candidate costs the program: starting its helper, and the gaps in the device's work while its code
// is loaded and unloaded. Where kernels or their launches need every core, the compile itself counts too.
static const double load_price = 3e-3, usual_compile = 0.15;

static kcc_device *race_device(const Race *race) { return race->duels.device; }

static double compile_price(const Race *race, double seconds) {
    int cores = race_device(race)->tuning->helpers.limit;
    return race_device(race)->info.is_gpu && cores > 1 ? 0 : seconds / cores;
}

Race *race_create(const Instance *instance, const Fingerprint *print) {
    Race *race = calloc(1, sizeof *race);
    if (!race) return NULL;
    race->instance = instance;
    race->print = print;
    race->standings.leader = KCC_GENERAL;
    race->duels.device = instance->unit->object.device;
    return race;
}

void race_stop(Race *race) {
    if (race->batch) batch_cancel(race->batch);
    race->batch = NULL;
}

void race_free(Race *race) {
    if (!race) return;
    race_stop(race);
    for (int i = 0; i < MAX_CANDIDATES; i++) variant_release(&race->entries[i].variant);
    duels_free(&race->duels);
    arena_free(&race->arena);
    free(race);
}

void race_unload_losers(Race *race) {
    for (int i = 0; i < race->standings.count; i++)
        if (race->standings.entrants[i].stage >= STAGE_BEATEN) variant_release(&race->entries[i].variant);
}

// Trials come first: a candidate that wins pays for the rest.
static void race_order(Race *race) {
    Standings *standings = &race->standings;
    int allowed = race->allowed, count = standings->count ? standings->count : MAX_CANDIDATES;
    double price = load_price + compile_price(race, usual_compile);
    while (allowed < count && standings_spend(standings, price, allowed ? 2 * standings->general_time : 0))
        allowed++;
    if (allowed == race->allowed) return;
    if (!race->batch) {
        CompilerRequest request = variant_request(&race->arena, race->instance, race->print, 0);
        race->batch = batch_create(&race->arena, &race_device(race)->tuning->helpers, &request,
                                   race->instance->unit->module->uses_cache);
        log_line("tuning %s", race->instance->function.image->symbol);
    }
    batch_allow(race->batch, race->allowed = allowed);
}

void race_update(Race *race, uint64_t launches) {
    duels_harvest(&race->duels, &race->standings, false);
    race->launches = launches;
    if (race->standings.general_time) {
        standings_earn(&race->standings, launches - race->credited);
        race->credited = launches;
    }
    race_order(race);
}

// A bit for each candidate that is ready to load.
static unsigned race_arrivals(Race *race) {
    unsigned ready = 0;
    if (race->batch) race->standings.count = batch_poll(race->batch, &ready);
    return ready & ((1U << race->standings.count) - 1);
}

bool race_has_arrivals(Race *race) { return race_arrivals(race); }

static const char *race_keep(Race *race, const char *text) {
    return arena_string(&race->arena, text, strlen(text));
}

static void error_keep(void *context) {
    Race *race = context;
    for (int i = 0; i < race->standings.count; i++) {
        if (race->standings.entrants[i].stage != STAGE_FAILED || race->entries[i].error) continue;
        race->entries[i].error =
            arena_string(&race->arena, kcc_last_error(), strcspn(kcc_last_error(), "\n"));
    }
}

void race_disqualify(Race *race, int candidate, bool is_passing) {
    race->is_inconclusive |= is_passing;
    log_line("dropped candidate %d of %s: %s", candidate, race->instance->function.image->symbol,
             kcc_last_error());
    standings_disqualify(&race->standings, candidate);
    (void)arena_try(error_keep, race);
}

static void race_admit(Race *race, int candidate) {
    RaceEntry *entry = &race->entries[candidate];
    Outcome outcome = batch_take(race->batch, candidate);
    race->standings.credit -= compile_price(race, outcome.seconds - usual_compile);
    kcc_status status =
        outcome.error ? fail(KCC_ERROR_COMPILE, "%s", outcome.error)
                      : variant_load(race->instance, &race->print->geometry, &outcome.build, &entry->variant);
    arena_free(&outcome.build.arena);
    if (status != KCC_OK) {
        race_disqualify(race, candidate,
                        outcome.is_inconclusive || status == KCC_ERROR_MEMORY || status == KCC_ERROR_DEVICE);
        return;
    }
    const Function *function = entry->variant.function;
    // On a GPU a bad tile shows by spilling registers. On the cpu nothing gives it away.
    bool is_suspect =
        !race_device(race)->info.is_gpu || function->local_bytes > race->instance->function.local_bytes;
    race->standings.entrants[candidate] = (Entrant){.stage = STAGE_TRIED, .is_suspect = is_suspect};
    entry->registers = function->registers;
    entry->title = race_keep(race, function->image->variant->title);
    if (!race->explanation) race->explanation = race_keep(race, function->image->explanation);
}

void race_load(Race *race) {
    unsigned ready = race_arrivals(race);
    for (int i = 0; i < race->standings.count; i++)
        if (ready >> i & 1) race_admit(race, i);
}

// Until there are trials, the kernel is measured again now and then, in case its work has changed.
static bool race_wants_measure(Race *race) {
    if (race->batch || race->duels.count || race->launches < race->next_measure) return false;
    race->next_measure = 4 * race->launches;
    return true;
}

void race_arrange(Race *race) {
    Match match = {.challenger = KCC_GENERAL, .rival = KCC_GENERAL};
    if (duels_open(&race->duels) || race->duels.count == MAX_DUELS) return;
    if (race_wants_measure(race) || standings_pick(&race->standings, &match))
        duels_begin(&race->duels, match);
}

bool race_next_trial(Race *race, int *candidate) {
    const Duel *duel = duels_open(&race->duels);
    if (!duel) return false;
    *candidate = duel_next(duel);
    if (*candidate == KCC_GENERAL || race->standings.entrants[*candidate].stage < STAGE_BEATEN) return true;
    duels_annul_open(&race->duels, &race->standings);
    return false;
}

Variant race_variant(const Race *race, int candidate) {
    return candidate == KCC_GENERAL ? (Variant){0} : race->entries[candidate].variant;
}

bool race_is_over(const Race *race) {
    return race->standings.count && standings_finished(&race->standings) == race->standings.count;
}
