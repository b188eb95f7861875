#include "runtime/tuner/per_device.h"

#include "runtime/core/spin_lock.h"

#include <stdlib.h>
#include <string.h>

// A process may open devices again and again, and must not spend its whole past on each.
enum { MOST_AGE_AT_OPEN = 500000000 };

static int64_t library_loaded;

__attribute__((constructor)) static void library_note_time(void) { library_loaded = system_nanoseconds(); }

static kcc_status mode_read(Tuning *tuning) {
    static const char *const names[] = {
        [KCC_TUNE_AUTO] = "auto", [KCC_TUNE_NOW] = "now", [KCC_TUNE_OFF] = "off"};
    const char *setting = getenv("KCC_TUNE");
    for (kcc_tune_mode mode = 0; mode < COUNT_OF(names); mode++) {
        tuning->mode = mode;
        if (!setting || !*setting || strcmp(setting, names[mode]) == 0) return KCC_OK;
    }
    return fail(KCC_ERROR_ARGUMENT, "KCC_TUNE is '%s', but must be auto, now or off", setting);
}

kcc_status tuning_start(kcc_device *device) {
    Tuning *tuning = device->tuning = malloc(sizeof *tuning);
    if (!tuning) return fail_memory();
    int64_t earliest = system_nanoseconds() - MOST_AGE_AT_OPEN;
    *tuning = (Tuning){.pacer.lock = PTHREAD_MUTEX_INITIALIZER,
                       .birth = library_loaded > earliest ? library_loaded : earliest,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    helpers_start(&tuning->helpers);
    helpers_start(&tuning->guessers);
    tuning->guessers.limit = (tuning->helpers.limit + 2) / 4;
    return mode_read(tuning);
}

void tuning_stop(kcc_device *device) {
    if (!device->tuning) return;
    helpers_stop(&device->tuning->helpers);
    helpers_stop(&device->tuning->guessers);
    pacer_free(&device->tuning->pacer, device);
    free(device->tuning);
    device->tuning = NULL;
}

kcc_status kcc_device_tune(kcc_device *device, kcc_tune_mode mode) {
    REQUIRE(device);
    TRY(device_enter(device));
    if ((unsigned)mode > KCC_TUNE_OFF) return fail(KCC_ERROR_ARGUMENT, "there is no tuning mode %d", mode);
    device->tuning->mode = mode;
    return KCC_OK;
}

bool tuning_is_immediate(const kcc_device *device) { return device->tuning->mode == KCC_TUNE_NOW; }

bool device_is_quiescent(kcc_device *device) {
    return !uses_are_pending(&device->open_ended) && !device_is_captured(device);
}

static Budget budget_read(Tuning *tuning) {
    spin_lock(&tuning->budget_lock);
    Budget budget = tuning->budget;
    spin_unlock(&tuning->budget_lock);
    return budget;
}

static double tuning_age(const Tuning *tuning) {
    return (double)(system_nanoseconds() - tuning->birth) / 1e9;
}

bool tuning_has_credit(Tuning *tuning) {
    Budget budget = budget_read(tuning);
    return budget_left(&budget, tuning_age(tuning)) > 0;
}

bool tuning_affords(Tuning *tuning, double carried, Offer offer) {
    Budget budget = budget_read(tuning);
    return budget_affords(&budget, tuning_age(tuning), carried, offer);
}

void tuning_earn(Tuning *tuning, double launched, double saved) {
    spin_lock(&tuning->budget_lock);
    budget_earn(&tuning->budget, launched, saved);
    spin_unlock(&tuning->budget_lock);
}

void tuning_spend(Tuning *tuning, double seconds) {
    spin_lock(&tuning->budget_lock);
    tuning->budget.balance -= seconds;
    spin_unlock(&tuning->budget_lock);
}
