// What the tuners of one device share: the settings, the helpers, and whether the device may be waited for.
#pragma once

#include "runtime/module/kernel.h"
#include "runtime/tuner/helpers.h"

typedef enum TuneMode { TUNE_AUTO, TUNE_NOW, TUNE_OFF } TuneMode;

struct Tuning {
    TuneMode mode;
    Helpers helpers;
    pthread_mutex_t resume_lock; // keeps `deferred` alive; taken before a tuner's own
    _Atomic(Tuner *) deferred;   // has code to load when the program next waits
};

// Whether all that is queued will end without the host's help, and no capture is under way. Only then may
// the tuner wait for the device, which loading or unloading code can do.
bool device_is_quiescent(kcc_device *device);
