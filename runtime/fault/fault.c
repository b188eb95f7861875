// Formatting faults, and keeping them in their fault logs. An error that ruins the GPU's context
// leaves no record, and is blamed on the kernels that were running.
#include "runtime/core/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void message_add(char message[DEVICE_MESSAGE_SIZE], const char *format, ...) PRINTF_LIKE(2, 3);
static void message_add(char message[DEVICE_MESSAGE_SIZE], const char *format, ...) {
    size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + length, DEVICE_MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}

static void message_add_thread(char *message, const ImageFault *fault) {
    int64_t thread[3], block[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = fault->block_size[axis] ? fault->block_size[axis] : 1;
        thread[axis] = fault->thread[axis] % size;
        block[axis] = fault->thread[axis] / size;
    }
#define TRIPLE "(%" PRId64 ", %" PRId64 ", %" PRId64 ")"
    message_add(message, "thread " TRIPLE " of block " TRIPLE ", globalIdx " TRIPLE, thread[0], thread[1],
                thread[2], block[0], block[1], block[2], fault->thread[0], fault->thread[1],
                fault->thread[2]);
#undef TRIPLE
}

static void message_add_fault(char *message, const ImageFault *fault) {
    const ImageManifest *manifest = (const ImageManifest *)(uintptr_t)fault->module; // NOLINT(*-int-to-ptr)
    if (!manifest || fault->kernel >= manifest->kernels.count || fault->site >= manifest->sites.count) {
        message_add(message, "a kernel failed a check, and its record is damaged");
        return;
    }
    const ImageSite *site = &manifest->sites.items[fault->site];
    message_add(message, "%s:%u:%u: ", site->file, site->line, site->column);
    if (site->kind == IMAGE_SITE_ASSERT) {
        message_add(message, "assertion '%.300s' failed", site->text);
    } else {
        message_add(message, "index %" PRId64 " is out of bounds for ", fault->index);
        if (site->dimension) message_add(message, "dimension %u of ", site->dimension);
        message_add(message, "'%.300s', whose extent is %" PRId64, site->text, fault->extent);
    }
    message_add(message, ", in kernel '%s', ", manifest->kernels.items[fault->kernel].name);
    message_add_thread(message, fault);
}

Fault fault_make(kcc_status status, const char *message) {
    static atomic_uint_fast64_t count;
    Fault fault = {.id = ++count, .status = status};
    message_add(fault.message, "%s", message);
    return fault;
}

Fault fault_of_record(const ImageFault *record) {
    Fault fault = fault_make(KCC_ERROR_FAULT, "");
    message_add_fault(fault.message, record);
    return fault;
}

Recipient *fault_find_recipient(const Fault *fault, uint32_t thread) {
    for (uint32_t i = 0; i < fault->recipient_count && i < FAULT_RECIPIENTS; i++)
        if (fault->recipients[i].thread == thread) return (Recipient *)&fault->recipients[i];
    return NULL;
}

// Merges `later` into `fault`. A thread has received the merged fault only if it had received both.
static void fault_merge(Fault *fault, const Fault *later) {
    fault->is_several = true;
    fault->span = span_join(fault->span, later->span);
    if (!later->reported || (fault->reported && later->reported > fault->reported))
        fault->reported = later->reported;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fault->recipient_count && i < FAULT_RECIPIENTS; i++) {
        Recipient recipient = fault->recipients[i];
        const Recipient *same = fault_find_recipient(later, recipient.thread);
        if (same)
            fault->recipients[kept++] = (Recipient){recipient.thread, recipient.is_final && same->is_final};
    }
    fault->recipient_count = kept;
}

// Merges the two oldest faults that have the same launcher, or else the two oldest of all. Returns the later
// one, which is now redundant.
static Fault *faults_merge_oldest(Fault *faults, const Fault *end) {
    for (Fault *fault = faults; fault < end; fault++)
        for (Fault *later = fault + 1; later < end; later++) {
            if (later->span.launcher != fault->span.launcher) continue;
            fault_merge(fault, later);
            return later;
        }
    fault_merge(faults, faults + 1);
    return faults + 1;
}

// A fault is forgotten only once its launcher has received it.
static void fault_log_make_room(FaultLog *fault_log) {
    Fault *faults = fault_log->faults, *end = faults + FAULT_LOG_FAULTS, *gone = faults;
    while (gone < end && !gone->launcher_knows) gone++;
    if (gone == end) gone = faults_merge_oldest(faults, end);
    free(gone->long_message);
    memmove(gone, gone + 1, (size_t)(end - gone - 1) * sizeof *gone);
    fault_log->fault_count--;
}

static bool fault_log_has(const FaultLog *fault_log, uint64_t id) {
    for (uint32_t i = 0; i < fault_log->fault_count; i++)
        if (fault_log->faults[i].id == id) return true;
    return false;
}

void fault_post(Fault *fault, LaunchSpan span) {
    FaultLog *fault_log = span.fault_log;
    pthread_mutex_lock(&fault_log->device->lock);
    if (span.first <= span.last && !fault_log_has(fault_log, fault->id)) {
        if (fault_log->fault_count == FAULT_LOG_FAULTS) fault_log_make_room(fault_log);
        fault->span = span;
        fault_log->faults[fault_log->fault_count++] = *fault;
        fault->long_message = NULL;
        if (span.last > fault_log->last_faulted) fault_log->last_faulted = span.last;
        fault_log->device->fault_logs.has_faults = true;
    }
    pthread_mutex_unlock(&fault_log->device->lock);
}

LaunchSpan span_unfinished(LaunchSpan span) {
    uint64_t finished = span.fault_log->finished;
    if (span.first <= finished) span.first = finished + 1;
    return span;
}

static void suspects_add(char *names, const kcc_stream *stream) {
    for (const RecentKernel *entry = stream->recent; entry < stream->recent + STREAM_RECENT_KERNELS; entry++)
        if (entry->epoch > stream->completed) message_add(names, "%s'%s'", *names ? " or " : "", entry->name);
}

kcc_status fault_lose_device(kcc_device *device, const char *cause) {
    pthread_mutex_lock(&device->lock);
    if (!device->is_lost) {
        char names[DEVICE_MESSAGE_SIZE] = "";
        suspects_add(names, &device->stream);
        for (const Object *stream = device->handles[HANDLE_STREAM]; stream; stream = stream->next)
            suspects_add(names, (const kcc_stream *)stream);
        message_add(device->loss, "%s is unusable until the process ends: %s, ", device->info.id, cause);
        if (*names)
            message_add(device->loss, "in kernel %s", names);
        else
            message_add(device->loss, "in work that this device handle did not launch");
        device->is_lost = true;
    }
    pthread_mutex_unlock(&device->lock);
    return device_refuse(device);
}
