// Which launches a resource depends on, so that a fault is reported wherever its results are read. A fault is
// found long after its launch was queued, by when its output may have been copied, or used on other streams.
// So work passes its inputs' lineages on to its outputs, and adds itself if it can fail. Launches drop out
// once they are known to have ended without a fault.
#pragma once

#include "runtime/core/spin_lock.h"

#include <kcc.h>
#include <stdatomic.h>

typedef struct FaultLog FaultLog;

// The launches of one fault log from `first` to `last`. It is empty if `first` is the greater.
typedef struct LaunchSpan {
    FaultLog *fault_log;
    uint64_t first, last;
    uint16_t launcher;     // the thread that queued the last launch
    bool has_one_launcher; // the span excludes the launches that other threads queued in between
} LaunchSpan;

enum { LINEAGE_INLINE = 2, NO_THREAD = 0 };

// At most one span for each fault log, and the latest to be added comes last. A zeroed one is empty.
//
// Each call names the lineage's own device, its `home`. A span from any other device retains that device.
typedef struct Lineage {
    atomic_flag lock;
    atomic_uint count;
    uint32_t capacity; // of `more`, which replaces `few` once it is allocated
    LaunchSpan few[LINEAGE_INLINE], *more;
} Lineage;

static inline bool lineage_is_empty(const Lineage *lineage) {
    return !atomic_load_explicit(&lineage->count, memory_order_acquire);
}

// The smallest span that contains both. They must have the same fault log.
LaunchSpan span_join(LaunchSpan a, LaunchSpan b);

// These need the lock, unless something else keeps other threads away.
kcc_status lineage_add(Lineage *lineage, const kcc_device *home, LaunchSpan span);
void lineage_clear(Lineage *lineage, const kcc_device *home);

// Drops the launches that have ended, from the start of each span up to its first fault. Faults that the
// thread `informed` has received do not count: it knows that the data is bad, and is writing it again.
void lineage_trim(Lineage *lineage, const kcc_device *home, uint32_t informed);

// For a resource that this thread overwrites: trims its lineage, with this thread as `informed`. If the write
// `is_whole`, only launches that may run again are kept. It takes the lock.
void lineage_overwrite(Lineage *lineage, const kcc_device *home, bool is_whole);

static inline LaunchSpan *lineage_spans(Lineage *lineage) {
    return lineage->more ? lineage->more : lineage->few;
}

#define lineage_each(span, lineage)                                                                          \
    for (LaunchSpan *span = lineage_spans(lineage), *span##_end = span + (lineage)->count;                   \
         span < span##_end; span++)

// lineage_gather adds the spans of `shared` to `own`, and lineage_inherit those of `own` to `shared`. Both
// lock and trim `shared`; no other thread may see `own`.
kcc_status lineage_gather(Lineage *own, const kcc_device *own_home, Lineage *shared, const kcc_device *home,
                          uint32_t informed);
kcc_status lineage_inherit(Lineage *shared, const kcc_device *home, Lineage *own);

// The fast path for launches in a row, which takes the lock. It applies if the lineage holds only unfinished
// launches from the same fault log and launcher as `own`. It then returns the number of the first of them,
// and with `grows` extends their span to cover `own`. Otherwise it returns zero.
uint64_t lineage_extend(Lineage *lineage, const LaunchSpan *own, bool grows);

// Swaps the contents of two lineages that have the same home. It locks `shared`.
void lineage_exchange(Lineage *shared, Lineage *own);
