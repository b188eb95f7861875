// What the tuners of one device share: the settings and the helpers.
#pragma once

#include "runtime/module/kernel.h"
#include "runtime/tuner/helpers.h"
#include "runtime/tuner/tuner.h"

typedef enum TuneMode { TUNE_AUTO, TUNE_NOW, TUNE_OFF } TuneMode;

struct Tuning {
    TuneMode mode;
    Helpers helpers;
    pthread_mutex_t resume_lock; // keeps `deferred` alive; taken before a tuner's own
    _Atomic(Tuner *) deferred;   // has code to load when the program next waits
};
