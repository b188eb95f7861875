// Which faults a call reports to its thread (fault.h).
#include "runtime/core/device.h"

#define fault_log_each_fault(fault, fault_log)                                                               \
    for (Fault *fault = (fault_log)->faults; fault < (fault_log)->faults + (fault_log)->fault_count; fault++)

typedef bool FaultFilter(const Delivery *delivery, const Fault *fault);

static _Thread_local uint32_t own_thread;

uint32_t thread_identify(void) {
    static atomic_uint count;
    if (!own_thread) own_thread = ++count;
    return own_thread;
}

uint32_t thread_exchange_identity(uint32_t thread) {
    uint32_t former = own_thread;
    own_thread = thread;
    return former;
}

static bool fault_is_received(const Fault *fault) { return fault_find_recipient(fault, thread_identify()); }

static bool fault_is_in(const Fault *fault, LaunchSpan span) {
    if (span.has_one_launcher && fault->span.has_one_launcher && span.launcher != fault->span.launcher)
        return false;
    return span.first <= span.last && fault->span.first <= span.last && span.first <= fault->span.last;
}

static bool fault_is_any(const Delivery *delivery, const Fault *fault) {
    (void)delivery, (void)fault;
    return true;
}

static bool fault_is_new(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    return !fault_is_received(fault);
}

static bool fault_is_unread(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    const Recipient *recipient = fault_find_recipient(fault, thread_identify());
    return !recipient || !recipient->is_final;
}

static bool fault_is_own(const Delivery *delivery, const Fault *fault) {
    (void)delivery;
    return !fault->launcher_knows && fault->span.launcher == (uint16_t)thread_identify() &&
           !fault_is_received(fault);
}

static bool fault_is_due(const Delivery *delivery, const Fault *fault) {
    if (!fault->reported) return true;
    if (delivery->only_unreported || fault_is_received(fault)) return false;
    return fault->reported > delivery->reported || fault_is_own(delivery, fault);
}

// For a fault in a stream's lineage. Every waiting thread gets it once, until the thread that last added to
// the lineage has received it. From then on it is delivered only if it is due.
static bool fault_is_owed(const Delivery *delivery, const Fault *fault) {
    return fault_find_recipient(fault, delivery->last_adder) ? fault_is_due(delivery, fault)
                                                             : !fault_is_received(fault);
}

bool span_find_fault(LaunchSpan span, Fault *found) {
    kcc_device *device = span.fault_log->device;
    if (!fault_logs_collect(device) || span.fault_log->last_faulted < span.first) return false;
    const Fault *newest = NULL;
    pthread_mutex_lock(&device->lock);
    fault_log_each_fault (fault, span.fault_log)
        if (fault_is_in(fault, span)) newest = fault;
    if (newest) {
        *found = *newest;
        found->long_message = NULL;
    }
    pthread_mutex_unlock(&device->lock);
    return newest;
}

// The span's first launch that is unfinished or has a matching fault. A fault is posted before its launch
// counts as finished, so reading `finished` first misses none. A launch whose fault the thread `informed` has
// received counts as ended, as do those before it, even if nobody has waited for them.
static uint64_t span_first_matching(LaunchSpan span, const Delivery *delivery, FaultFilter *matches,
                                    uint32_t informed) {
    uint64_t first = span_unfinished(span).first, first_fault = UINT64_MAX;
    if (span.fault_log->last_faulted < span.first) return first;
    pthread_mutex_lock(&span.fault_log->device->lock);
    fault_log_each_fault (fault, span.fault_log) {
        if (!fault_is_in(fault, span)) continue;
        if (fault_find_recipient(fault, informed)) {
            if (fault->span.last >= first && !fault_log_repeats(span.fault_log)) first = fault->span.last + 1;
        } else if (fault->span.first < first_fault && matches(delivery, fault)) {
            first_fault = fault->span.first;
        }
    }
    pthread_mutex_unlock(&span.fault_log->device->lock);
    if (first_fault < first) first = first_fault;
    return first > span.first ? first : span.first;
}

uint64_t span_first_at_risk(LaunchSpan span, uint32_t informed) {
    return span_first_matching(span, NULL, fault_is_any, informed);
}

LaunchSpan fault_log_outstanding(FaultLog *fault_log) {
    Delivery delivery = delivery_begin(fault_log->device);
    LaunchSpan span = {fault_log, fault_log->start, fault_log->issued,
                       .launcher = (uint16_t)thread_identify()};
    span.first = span_first_matching(span, &delivery, fault_is_due, NO_THREAD);
    return span;
}

Delivery delivery_begin(kcc_device *device) {
    return (Delivery){device, .reported = device->fault_logs.reported};
}

static void fault_report(Delivery *delivery, const Fault *fault) {
    const char *message = fault->long_message ? fault->long_message : fault->message;
    if (delivery->status == KCC_OK)
        error_set("%s", message);
    else
        error_set("%s\n%s", kcc_last_error(), message);
    if (delivery->status == KCC_OK || delivery->status == KCC_ERROR_MEMORY) delivery->status = fault->status;
}

static void fault_mark_received(kcc_device *device, uint64_t id, unsigned reported, bool is_final) {
    uint32_t thread = thread_identify();
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        fault_log_each_fault (copy, fault_log) {
            if (copy->id != id) continue;
            if (!copy->reported) copy->reported = reported;
            copy->launcher_knows |= copy->span.launcher == (uint16_t)thread;
            Recipient *recipient = fault_find_recipient(copy, thread);
            if (!recipient) recipient = &copy->recipients[copy->recipient_count++ % FAULT_RECIPIENTS];
            *recipient = (Recipient){thread, is_final};
        }
}

// Of a stream's faults only the first is reported, since the others often follow from it. A fault that stands
// for several launches counts as finally received only if the span covers them all.
static void deliver_span(Delivery *delivery, LaunchSpan span, FaultFilter *matches, bool is_final) {
    FaultLog *fault_log = span.fault_log;
    kcc_device *device = fault_log->device;
    if (fault_log->last_faulted < span.first) return;
    pthread_mutex_lock(&device->lock);
    kcc_status told = KCC_OK;
    unsigned reported = device->fault_logs.reported + 1;
    fault_log_each_fault (fault, fault_log) {
        if (!fault_is_in(fault, span) || !matches(delivery, fault)) continue;
        if (told != fault->status && (told == KCC_OK || told == KCC_ERROR_MEMORY)) {
            fault_report(delivery, fault);
            told = fault->status;
        }
        if (!fault->reported) device->fault_logs.reported = reported;
        if (!fault->is_several || fault->span.last <= span.last)
            fault_mark_received(device, fault->id, reported,
                                is_final && (!fault->is_several || span.first <= fault->span.first));
    }
    // kcc gets no other chance to clear the claim before the next replay.
    if (told != KCC_OK && fault_log->kind == FAULT_LOG_CAPTURE && !fault_log->polls)
        (void)fault_log_clear_claim(fault_log);
    pthread_mutex_unlock(&device->lock);
}

static void deliver_spans(Delivery *delivery, Lineage *lineage, const kcc_device *home,
                          FaultFilter *matches) {
    if (lineage_is_empty(lineage)) return;
    spin_lock(&lineage->lock);
    lineage_trim(lineage, home, NO_THREAD);
    lineage_each (span, lineage)
        if (fault_logs_collect(span->fault_log->device)) deliver_span(delivery, *span, matches, true);
    spin_unlock(&lineage->lock);
}

void deliver_lineage(Delivery *delivery, Lineage *lineage, const kcc_device *home) {
    deliver_spans(delivery, lineage, home, fault_is_new);
}

void deliver_output(Delivery *delivery, Lineage *lineage, const kcc_device *home) {
    deliver_spans(delivery, lineage, home, fault_is_unread);
}

void deliver_inherited(Delivery *delivery, kcc_stream *stream) {
    delivery->last_adder = stream->last_adder;
    deliver_spans(delivery, &stream->lineage, stream->object.device, fault_is_owed);
}

void deliver_due(Delivery *delivery, FaultLog *fault_log, uint64_t last) {
    if (fault_logs_collect(fault_log->device))
        deliver_span(delivery, (LaunchSpan){fault_log, fault_log->start, .last = last}, fault_is_due, true);
}

void deliver_own(Delivery *delivery, FaultLog *fault_log) {
    if (fault_logs_collect(fault_log->device))
        deliver_span(delivery, (LaunchSpan){fault_log, fault_log->start, .last = UINT64_MAX}, fault_is_own,
                     false);
}

static void deliver_fault_logs(Delivery *delivery, bool only_captures) {
    kcc_device *device = delivery->device;
    if (!fault_logs_collect(device)) return;
    pthread_mutex_lock(&device->lock);
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        if (only_captures ? fault_log->kind == FAULT_LOG_CAPTURE : fault_log->kind != FAULT_LOG_TRIAL)
            deliver_span(delivery,
                         (LaunchSpan){fault_log, only_captures ? fault_log->start : 1, .last = UINT64_MAX},
                         fault_is_due, true);
    pthread_mutex_unlock(&device->lock);
}

void deliver_captures(Delivery *delivery) { deliver_fault_logs(delivery, true); }
void deliver_device(Delivery *delivery) { deliver_fault_logs(delivery, false); }

kcc_faults kcc_device_faults(const kcc_device *described) {
    kcc_device *device = (kcc_device *)described;
    if (!device || device->generation != system_generation() || !fault_logs_collect(device))
        return (kcc_faults){0};
    pthread_mutex_lock(&device->lock);
    kcc_faults faults = {.reported = device->fault_logs.reported};
    for (FaultLog *fault_log = device->fault_logs.all; fault_log; fault_log = fault_log->next)
        fault_log_each_fault (fault, fault_log)
            faults.is_waiting |= !fault->reported && fault_log->kind != FAULT_LOG_TRIAL;
    pthread_mutex_unlock(&device->lock);
    return faults;
}
