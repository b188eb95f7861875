// A device's lock may be taken under a lineage's spin lock, and never the other way round.
#include "runtime/core/device.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void lineage_resize(Lineage *lineage, uint32_t count) {
    atomic_store_explicit(&lineage->count, count, memory_order_release);
}

static kcc_status lineage_reserve(Lineage *lineage) {
    uint32_t count = lineage->count;
    if (count < (lineage->more ? lineage->capacity : LINEAGE_INLINE)) return KCC_OK;
    LaunchSpan *more = reallocarray(lineage->more, 2 * (size_t)count, sizeof *more);
    if (!more) return fail_memory();
    if (!lineage->more) memcpy(more, lineage->few, sizeof lineage->few);
    lineage->more = more;
    lineage->capacity = 2 * count;
    return KCC_OK;
}

LaunchSpan span_join(LaunchSpan a, LaunchSpan b) {
    assert(a.fault_log == b.fault_log);
    LaunchSpan joined = a.last > b.last ? a : b;
    joined.first = a.first < b.first ? a.first : b.first;
    joined.has_one_launcher = a.has_one_launcher && b.has_one_launcher && a.launcher == b.launcher;
    return joined;
}

kcc_status lineage_add(Lineage *lineage, const kcc_device *home, LaunchSpan span) {
    if (span.first > span.last) return KCC_OK;
    lineage_each (known, lineage) {
        if (known->fault_log != span.fault_log) continue;
        span = span_join(*known, span);
        for (; known + 1 < known_end; known++) *known = known[1];
        *known = span;
        return KCC_OK;
    }
    TRY(lineage_reserve(lineage));
    if (span.fault_log->device != home) object_retain(&span.fault_log->device->object);
    lineage_spans(lineage)[lineage->count] = span;
    lineage_resize(lineage, lineage->count + 1);
    return KCC_OK;
}

static void span_release(const LaunchSpan *span, const kcc_device *home) {
    if (span->fault_log->device != home) object_release(&span->fault_log->device->object);
}

void lineage_clear(Lineage *lineage, const kcc_device *home) {
    lineage_each (span, lineage) span_release(span, home);
    lineage_resize(lineage, 0);
    if (lineage->more) free(lineage->more);
    lineage->more = NULL;
}

void lineage_trim(Lineage *lineage, const kcc_device *home, uint32_t informed) {
    LaunchSpan *kept = lineage_spans(lineage);
    lineage_each (span, lineage) {
        span->first = span_first_at_risk(*span, informed);
        if (span->first <= span->last)
            *kept++ = *span;
        else
            span_release(span, home);
    }
    lineage_resize(lineage, (uint32_t)(kept - lineage_spans(lineage)));
}

void lineage_overwrite(Lineage *lineage, const kcc_device *home, bool is_whole) {
    spin_lock(&lineage->lock);
    lineage_each (span, lineage)
        if (is_whole && !fault_log_repeats(span->fault_log)) span->first = span->last + 1;
    lineage_trim(lineage, home, thread_identify());
    spin_unlock(&lineage->lock);
}

static kcc_status lineage_add_all(Lineage *to, const kcc_device *home, Lineage *from) {
    lineage_each (span, from) TRY(lineage_add(to, home, *span));
    return KCC_OK;
}

kcc_status lineage_gather(Lineage *own, const kcc_device *own_home, Lineage *shared, const kcc_device *home,
                          uint32_t informed) {
    if (lineage_is_empty(shared)) return KCC_OK;
    spin_lock(&shared->lock);
    lineage_trim(shared, home, informed);
    kcc_status status = lineage_add_all(own, own_home, shared);
    spin_unlock(&shared->lock);
    return status;
}

kcc_status lineage_inherit(Lineage *shared, const kcc_device *home, Lineage *own) {
    if (lineage_is_empty(shared) && lineage_is_empty(own)) return KCC_OK;
    spin_lock(&shared->lock);
    lineage_trim(shared, home, thread_identify());
    kcc_status status = lineage_add_all(shared, home, own);
    spin_unlock(&shared->lock);
    return status;
}

uint64_t lineage_extend(Lineage *lineage, const LaunchSpan *own, bool grows) {
    const FaultLog *fault_log = own->fault_log;
    spin_lock(&lineage->lock);
    LaunchSpan *span = lineage_spans(lineage);
    bool is_run = lineage->count == 1 && span->fault_log == fault_log && span->first > fault_log->finished &&
                  span->first > fault_log->last_faulted && span->has_one_launcher &&
                  span->launcher == own->launcher;
    if (is_run && grows && own->last > span->last) span->last = own->last;
    uint64_t first = is_run ? span->first : 0;
    spin_unlock(&lineage->lock);
    return first;
}

static void lineage_copy(Lineage *to, const Lineage *from) {
    to->capacity = from->capacity;
    memcpy(to->few, from->few, sizeof to->few);
    to->more = from->more;
    lineage_resize(to, from->count);
}

void lineage_exchange(Lineage *shared, Lineage *own) {
    Lineage old = {0};
    spin_lock(&shared->lock);
    lineage_copy(&old, shared);
    lineage_copy(shared, own);
    spin_unlock(&shared->lock);
    lineage_copy(own, &old);
}
