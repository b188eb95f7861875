// Who hears of which fault (fault.h).
#include "runtime/core/device.h"

#define fault_log_each_fault(fault, fault_log)                                                               \
    for (Fault *fault = (fault_log)->faults; fault < (fault_log)->faults + (fault_log)->fault_count; fault++)

typedef bool Concern(const Delivery *delivery, const Fault *fault);

uint32_t thread_identify(void) {
    static atomic_uint count;
    static _Thread_local uint32_t own;
    if (!own) own = ++count;
    return own;
}

static bool fault_is_heard(const Fault *fault) { return fault_find_hearer(fault, thread_identify()); }

static bool fault_is_in(const Fault *fault, LaunchSpan span) {
    if (span.is_launchers && fault->span.is_launchers && span.launcher != fault->span.launcher) return false;
    return span.first <= span.last && fault->span.first <= span.last && span.first <= fault->span.last;
}

static bool fault_is_any(const Delivery *delivery, const Fault *fault) {
    (void)delivery, (void)fault;
    return true;
}

static bool fault_is_unheard(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    return !fault_is_heard(fault);
}

static bool fault_is_unread(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    const Hearer *hearer = fault_find_hearer(fault, thread_identify());
    return !hearer || !hearer->is_final;
}

static bool fault_is_own(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    return !fault->is_settled && fault->span.launcher == (uint16_t)thread_identify() &&
           !fault_is_heard(fault);
}

static bool fault_is_due(const Delivery *delivery, const Fault *fault) {
    if (!fault->reported) return true;
    if (delivery->only_news || fault_is_heard(fault)) return false;
    return fault->reported > delivery->reported || fault_is_own(delivery, fault);
}

static bool fault_is_owed(const Delivery *delivery, const Fault *fault) {
    return fault_find_hearer(fault, delivery->heir) ? fault_is_due(delivery, fault) : !fault_is_heard(fault);
}

bool span_find_fault(LaunchSpan span, Fault *found) {
    kcc_device *device = span.fault_log->device;
    if (!fault_logs_collect(device) || span.fault_log->last_faulted < span.first) return false;
    const Fault *newest = NULL;
    pthread_mutex_lock(&device->lock);
    fault_log_each_fault(fault, span.fault_log) if (fault_is_in(fault, span)) newest = fault;
    if (newest) {
        *found = *newest;
        found->long_message = NULL;
    }
    pthread_mutex_unlock(&device->lock);
    return newest;
}

// Faults are posted before their launches count as finished, so in this order none slips between the two. A
// launch that is forgiven is over, as are those before it, whether or not anybody has waited for them.
static uint64_t span_first_concern(LaunchSpan span, const Delivery *delivery, Concern *concerns,
                                   uint32_t forgiver) {
    uint64_t first = span_unfinished(span).first, first_fault = UINT64_MAX;
    if (span.fault_log->last_faulted < span.first) return first;
    pthread_mutex_lock(&span.fault_log->device->lock);
    fault_log_each_fault(fault, span.fault_log) {
        if (!fault_is_in(fault, span)) continue;
        if (fault_find_hearer(fault, forgiver)) {
            if (fault->span.last >= first && !fault_log_repeats(span.fault_log)) first = fault->span.last + 1;
        } else if (fault->span.first < first_fault && concerns(delivery, fault)) {
            first_fault = fault->span.first;
        }
    }
    pthread_mutex_unlock(&span.fault_log->device->lock);
    if (first_fault < first) first = first_fault;
    return first > span.first ? first : span.first;
}

uint64_t span_first_doubt(LaunchSpan span, uint32_t forgiver) {
    return span_first_concern(span, NULL, fault_is_any, forgiver);
}

LaunchSpan fault_log_outstanding(FaultLog *fault_log) {
    Delivery delivery = delivery_begin(fault_log->device);
    LaunchSpan span = {fault_log, fault_log->start, fault_log->issued,
                       .launcher = (uint16_t)thread_identify()};
    span.first = span_first_concern(span, &delivery, fault_is_due, NO_THREAD);
    return span;
}

Delivery delivery_begin(kcc_device *device) {
    return (Delivery){device, .reported = device->fault_logs.reported};
}

static void fault_tell(Delivery *delivery, const Fault *fault) {
    const char *message = fault->long_message ? fault->long_message : fault->message;
    if (delivery->status == KCC_OK)
        error_set("%s", message);
    else
        error_set("%s\n%s", kcc_last_error(), message);
    if (delivery->status == KCC_OK || delivery->status == KCC_ERROR_MEMORY) delivery->status = fault->status;
}

static void fault_mark_heard(kcc_device *device, uint64_t id, unsigned reported, bool is_final) {
    uint32_t thread = thread_identify();
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        fault_log_each_fault(copy, fault_log) {
            if (copy->id != id) continue;
            if (!copy->reported) copy->reported = reported;
            copy->is_settled |= copy->span.launcher == (uint16_t)thread;
            Hearer *hearer = fault_find_hearer(copy, thread);
            if (!hearer) hearer = &copy->hearers[copy->hearer_count++ % FAULT_HEARERS];
            *hearer = (Hearer){thread, is_final};
        }
}

// Of a stream's faults only the first is told, since the others often follow from it. Delivery of some of
// several launches is never final.
static void hear_span(Delivery *delivery, LaunchSpan span, Concern *concerns, bool is_final) {
    FaultLog *fault_log = span.fault_log;
    kcc_device *device = fault_log->device;
    if (fault_log->last_faulted < span.first) return;
    pthread_mutex_lock(&device->lock);
    kcc_status told = KCC_OK;
    unsigned reported = device->fault_logs.reported + 1;
    fault_log_each_fault(fault, fault_log) {
        if (!fault_is_in(fault, span) || !concerns(delivery, fault)) continue;
        if (told != fault->status && (told == KCC_OK || told == KCC_ERROR_MEMORY)) {
            fault_tell(delivery, fault);
            told = fault->status;
        }
        if (!fault->reported) device->fault_logs.reported = reported;
        if (!fault->is_several || fault->span.last <= span.last)
            fault_mark_heard(device, fault->id, reported,
                             is_final && (!fault->is_several || span.first <= fault->span.first));
    }
    // Nothing of kcc's runs before the next replay.
    if (told != KCC_OK && fault_log->kind == FAULT_LOG_CAPTURE && !fault_log->polls)
        (void)fault_log_clear_claim(fault_log);
    pthread_mutex_unlock(&device->lock);
}

static void hear_spans(Delivery *delivery, Lineage *lineage, const kcc_device *home, Concern *concerns) {
    if (lineage_is_empty(lineage)) return;
    lineage_lock(lineage);
    lineage_trim(lineage, home, NO_THREAD);
    lineage_each (span, lineage)
        if (fault_logs_collect(span->fault_log->device)) hear_span(delivery, *span, concerns, true);
    lineage_unlock(lineage);
}

void hear_lineage(Delivery *delivery, Lineage *lineage, const kcc_device *home) {
    hear_spans(delivery, lineage, home, fault_is_unheard);
}

void hear_output(Delivery *delivery, Lineage *lineage, const kcc_device *home) {
    hear_spans(delivery, lineage, home, fault_is_unread);
}

void hear_inherited(Delivery *delivery, kcc_stream *stream) {
    delivery->heir = stream->heir;
    hear_spans(delivery, &stream->lineage, stream->object.device, fault_is_owed);
}

void hear_due(Delivery *delivery, FaultLog *fault_log, uint64_t last) {
    if (fault_logs_collect(fault_log->device))
        hear_span(delivery, (LaunchSpan){fault_log, fault_log->start, .last = last}, fault_is_due, true);
}

void hear_own(Delivery *delivery, FaultLog *fault_log) {
    if (fault_logs_collect(fault_log->device))
        hear_span(delivery, (LaunchSpan){fault_log, fault_log->start, .last = UINT64_MAX}, fault_is_own,
                  false);
}

static void hear_fault_logs(Delivery *delivery, bool only_captures) {
    kcc_device *device = delivery->device;
    if (!fault_logs_collect(device)) return;
    pthread_mutex_lock(&device->lock);
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        if (!only_captures || fault_log->kind == FAULT_LOG_CAPTURE)
            hear_span(delivery,
                      (LaunchSpan){fault_log, only_captures ? fault_log->start : 1, .last = UINT64_MAX},
                      fault_is_due, true);
    pthread_mutex_unlock(&device->lock);
}

void hear_captures(Delivery *delivery) { hear_fault_logs(delivery, true); }
void hear_device(Delivery *delivery) { hear_fault_logs(delivery, false); }

kcc_faults kcc_device_faults(const kcc_device *described) {
    kcc_device *device = (kcc_device *)described;
    if (!device || device->generation != system_generation() || !fault_logs_collect(device))
        return (kcc_faults){0};
    pthread_mutex_lock(&device->lock);
    kcc_faults faults = {.reported = device->fault_logs.reported};
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        fault_log_each_fault(fault, fault_log) faults.is_waiting |= !fault->reported;
    pthread_mutex_unlock(&device->lock);
    return faults;
}
