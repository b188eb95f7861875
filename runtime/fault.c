// Faults. A failed check leaves a record in memory that the host reads directly, so looking for one costs a
// load. An error that ruins the GPU's context leaves nothing, and is blamed on the kernels that were running.
#include "runtime/fault.h"

#include "runtime/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kcc_status fault_start(kcc_device *device) {
    Faults *faults = &device->faults;
    faults->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    void *claim = NULL, *record = NULL;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_DEVICE, sizeof(uint32_t), true, &claim));
    faults->channel.claim = claim;
    TRY(device->backend->memory_allocate(device, KCC_MEMORY_PINNED, sizeof(ImageFault), true, &record));
    faults->channel.record = record;
    return stream_drain(&device->stream);
}

void fault_stop(kcc_device *device) {
    const ImageFaultChannel *channel = &device->faults.channel;
    if (channel->claim)
        (void)stream_submit(&device->stream, &(Command){COMMAND_RELEASE, .native = channel->claim});
    if (channel->record) device->backend->memory_free(device, KCC_MEMORY_PINNED, channel->record);
    free(device->faults.report);
}

static bool fault_is_recorded(const Faults *faults) {
    return __atomic_load_n(&faults->channel.record->ready, __ATOMIC_ACQUIRE);
}

static bool fault_is_waiting(const Faults *faults) {
    return fault_is_recorded(faults) || __atomic_load_n(&faults->report, __ATOMIC_ACQUIRE) ||
           faults->lost_a_launch;
}

void fault_add_lost_launch(kcc_device *device) {
    __atomic_store_n(device->faults.channel.claim, 1, __ATOMIC_RELAXED);
    device->faults.lost_a_launch = true;
}

bool fault_add_report(kcc_device *device, const char *report) {
    Faults *faults = &device->faults;
    pthread_mutex_lock(&faults->lock);
    if (!faults->report) __atomic_store_n(&faults->report, strdup(report), __ATOMIC_RELEASE);
    bool is_kept = faults->report;
    pthread_mutex_unlock(&faults->lock);
    return is_kept;
}

// A fault is counted before it stops waiting, so in this order none slips between the two.
kcc_faults kcc_device_faults(const kcc_device *device) {
    if (!device || device->generation != system_generation()) return (kcc_faults){0};
    bool is_waiting = fault_is_waiting(&device->faults);
    return (kcc_faults){device->faults.reported, is_waiting};
}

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

void fault_describe(kcc_device *device, const ImageManifest *manifest) {
    Faults *faults = &device->faults;
    pthread_mutex_lock(&faults->lock);
    if (fault_is_recorded(faults) && faults->channel.record->module == (uintptr_t)manifest &&
        !*faults->message)
        message_add_fault(faults->message, faults->channel.record);
    pthread_mutex_unlock(&faults->lock);
}

static kcc_status fault_take(kcc_device *device) {
    Faults *faults = &device->faults;
    if (!fault_is_waiting(faults)) return KCC_OK; // another thread took it
    if (fault_is_recorded(faults) && !*faults->message)
        message_add_fault(faults->message, faults->channel.record);
    faults->reported++;
    __atomic_store_n(&faults->channel.record->ready, 0, __ATOMIC_RELEASE);
    TRY(device_poke(device, faults->channel.claim, &(uint32_t){0}, sizeof(uint32_t)));
    char *report = __atomic_exchange_n(&faults->report, NULL, __ATOMIC_RELEASE);
    if (!report && !*faults->message) {
        faults->lost_a_launch = false;
        return fail(KCC_ERROR_MEMORY,
                    "a kernel did not run to its end: the host is out of memory or threads");
    }
    error_set("%s%s%s", report ? report : "", report && *faults->message ? "\n" : "", faults->message);
    free(report);
    *faults->message = '\0';
    return KCC_ERROR_FAULT;
}

kcc_status fault_report(kcc_device *device) {
    if (!fault_is_waiting(&device->faults)) return KCC_OK;
    // The claim stays set until the faulted launch is over, on whichever stream: its other threads must not
    // report again, and its waiting loops must see the claim to end.
    TRY(device_drain(device));
    pthread_mutex_lock(&device->faults.lock);
    kcc_status status = fault_take(device);
    pthread_mutex_unlock(&device->faults.lock);
    return status;
}

static void suspects_add(char *names, const kcc_stream *stream) {
    for (const RecentKernel *entry = stream->recent; entry < stream->recent + STREAM_RECENT_KERNELS; entry++)
        if (entry->serial > stream->completed)
            message_add(names, "%s'%s'", *names ? " or " : "", entry->name);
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
