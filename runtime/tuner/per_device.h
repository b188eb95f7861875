// What the tuners of one device share: the settings, the budget, the helpers and the pacer.
#pragma once

#include "runtime/module/kernel.h"
#include "runtime/tuner/budget.h"
#include "runtime/tuner/helpers.h"
#include "runtime/tuner/pacer.h"
#include "runtime/tuner/tuner.h"

struct Tuning {
    _Atomic kcc_tune_mode mode;
    Helpers helpers;
    Helpers guessers; // for candidates that no launch has asked for yet; they leave most cores alone
    Pacer pacer;
    atomic_bool has_had_trials; // so their code is loaded
    atomic_int eager_classes;   // the size classes that expect a trial soon

    atomic_flag budget_lock;
    Budget budget;
    int64_t birth; // from when the process's age counts

    pthread_mutex_t lock; // guards the list; a tuner's lock is only ever tried under it
    Tuner *tuners;
    atomic_bool has_chores; // one of them has something to do when the program waits
};

// These are in seconds.
static const double spawn_price = 0.4e-3; // of a helper
bool tuning_has_credit(Tuning *tuning);
bool tuning_affords(Tuning *tuning, double carried, Offer offer);
void tuning_earn(Tuning *tuning, double launched, double saved);
void tuning_spend(Tuning *tuning, double seconds);
