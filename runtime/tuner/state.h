// The tuner of one instance. It has no thread of its own: it advances on the program's launches and waits.
#pragma once

#include "runtime/tuner/per_device.h"
#include "runtime/tuner/pin.h"
#include "runtime/tuner/signature_table.h"

// What has been learned since the history was last saved.
typedef enum News { NEWS_NONE, NEWS_TIMES, NEWS_MAJOR } News;

typedef struct History {
    bool uses_cache;
    CacheKey key;
    CacheKey digest; // of the text that was last read or written
    News news;
    double launched;  // the seconds that launches have taken or saved since there was news
    int64_t saved_at; // in nanoseconds
} History;

struct Tuner {
    const Instance *instance;
    kcc_device *device;
    const char *off_reason; // why launches are never tuned, or NULL
    uint8_t *roles;
    Tuner *next; // in the device's list, once it is open
    atomic_bool has_chores, has_guessed;

    pthread_mutex_t lock; // guards what follows
    Arena arena;
    bool is_open, has_compiler;
    bool needs_rehearsals;        // a plain trial cannot check this kernel
    bool has_loaded;              // since the last sweep
    bool has_losers;              // which are still loaded
    const ImageKernel *described; // a variant that gives the kernel's effects, if the kernel does not
    uint32_t version;             // changes whenever a launch's leader may
    int requests_made;
    Job *guess; // until it is collected
    SignatureTable table;
    ClassTable classes;
    Pool pool;
    History history;
    Pin pin;
};

// Why its launches are not tuned for now, or NULL.
static inline const char *tuner_off_reason(const Tuner *tuner) {
    if (tuner->off_reason) return tuner->off_reason;
    return tuner->device->tuning->mode == KCC_TUNE_OFF ? "KCC_TUNE is off" : NULL;
}

// Asks for a visit when the program next waits.
static inline void tuner_note_chore(Tuner *tuner) {
    tuner->device->tuning->has_chores = tuner->has_chores = true;
}

static inline void tuner_note_news(Tuner *tuner, News news) {
    if (news <= tuner->history.news || !tuner->history.uses_cache) return;
    tuner->history.news = news;
    tuner_note_chore(tuner);
}

// For a change to a candidate or a variant.
static inline void tuner_note_change(Tuner *tuner, News news) {
    tuner->version++;
    tuner_note_news(tuner, news);
}

// Credit from earlier runs goes first. What the program has asked for is free.
static inline void class_spend(Tuner *tuner, SizeClass *size_class, double seconds) {
    if (size_class->statistics.is_hurried) return;
    double carried = seconds < 0 ? 0 : seconds < size_class->credit ? seconds : size_class->credit;
    size_class->credit -= carried;
    size_class->spent += seconds - carried;
    tuning_spend(tuner->device->tuning, seconds - carried);
}

static inline bool class_affords(Tuner *tuner, const SizeClass *size_class, Offer offer) {
    return size_class->statistics.is_hurried ||
           (offer.gain >= offer.price && tuning_affords(tuner->device->tuning, size_class->credit, offer));
}
