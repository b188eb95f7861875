// Reads a device's settings when it opens.
#include "runtime/tuner/per_device.h"

#include "runtime/tuner/tuner.h"

#include <stdlib.h>
#include <string.h>

static kcc_status mode_read(TuneMode *mode) {
    static const char *const names[] = {[TUNE_AUTO] = "auto", [TUNE_NOW] = "now", [TUNE_OFF] = "off"};
    const char *setting = getenv("KCC_TUNE");
    for (*mode = 0; *mode < COUNT_OF(names); ++*mode)
        if (!setting || !*setting || strcmp(setting, names[*mode]) == 0) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "KCC_TUNE is '%s', but must be auto, now or off", setting);
}

kcc_status tuning_start(kcc_device *device) {
    Tuning *tuning = device->tuning = malloc(sizeof *tuning);
    if (!tuning) return fail_memory();
    *tuning = (Tuning){.resume_lock = PTHREAD_MUTEX_INITIALIZER};
    helpers_start(&tuning->helpers);
    return mode_read(&tuning->mode);
}

void tuning_stop(kcc_device *device) {
    if (!device->tuning) return;
    helpers_stop(&device->tuning->helpers);
    free(device->tuning);
}

bool device_is_quiescent(kcc_device *device) {
    return !uses_are_pending(&device->open_ended) && !device_is_captured(device);
}
