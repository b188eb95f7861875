// What the tuner does when the program waits for the device. Before the wait its work is hidden behind the
// device's, and after it there are results to take in, which a program's last launches would otherwise lose.
#include "runtime/tuner/history.h"
#include "runtime/tuner/replay/replayer.h"
#include "runtime/tuner/search.h"

enum { SAVE_GAP = 20000000 }; // in nanoseconds, for a program that waits after every launch

static void news_save(Tuner *tuner) {
    const History *history = &tuner->history;
    if (history->news == NEWS_MAJOR || (history->news && system_nanoseconds() > history->saved_at + SAVE_GAP))
        history_save(tuner, false);
}

static bool class_is_busy(const SizeClass *size_class) {
    return size_class->trial.is_pending || class_is_compiling(size_class);
}

static void chores_do(Tuner *tuner) {
    tuner->has_chores = false;
    for (uint32_t i = 0; i < tuner->table.count; i++) {
        Entry *entry = tuner->table.entries[i];
        if (entry->size_class &&
            (entry->is_blocked || entry->awaits_load || entry->size_class->trial.is_pending ||
             (entry == tuner->table.latest && class_is_busy(entry->size_class))))
            search_step(tuner, &(Step){.entry = entry, .depth = STEP_POLL, .follows_wait = true});
    }
    if (tuner->has_losers && tuning_has_credit(tuner->device->tuning) && device_is_quiescent(tuner->device))
        search_sweep(tuner);
    news_save(tuner);
    const Entry *latest = tuner->table.latest;
    tuner->has_chores |=
        tuner->history.news || tuner->has_losers || (latest && class_is_busy(latest->size_class));
}

// It may be called under any lock, so it only tries its own.
static void tuners_visit(Tuning *tuning, void (*visit)(Tuner *tuner)) {
    if (!tuning->has_chores || pthread_mutex_trylock(&tuning->lock) != 0) return;
    tuning->has_chores = false;
    for (Tuner *tuner = tuning->tuners; tuner; tuner = tuner->next) {
        if (tuner->has_chores && pthread_mutex_trylock(&tuner->lock) == 0) {
            visit(tuner);
            pthread_mutex_unlock(&tuner->lock);
        }
        if (tuner->has_chores) tuning->has_chores = true;
    }
    pthread_mutex_unlock(&tuning->lock);
}

void tuning_pause(kcc_stream *stream) {
    Tuning *tuning = stream->object.device->tuning;
    if (!tuning) return;
    double lost = pacer_audit(&tuning->pacer, stream);
    if (lost) tuning_spend(tuning, lost);
    tuners_visit(tuning, news_save);
}

void tuning_resume(kcc_device *device) {
    tuners_visit(device->tuning, chores_do);
    replayer_sweep(device);
}
