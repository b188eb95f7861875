// A trial starts only while the device is quiescent, so it ends without the host's help, and anyone may wait
// for it.
#include "runtime/tuner/replay/replayer.h"

#include "runtime/core/log.h"
#include "runtime/tuner/replay/state.h"
#include "runtime/tuner/tuner.h"

#include <stdlib.h>

// Scratch memory that no trial has wanted for this long is freed: getting it back costs far less.
static const int64_t idle_nanoseconds = 250000000;

kcc_status replayer_start(kcc_device *device) {
    Replayer *replayer = device->replayer = malloc(sizeof *replayer);
    if (!replayer) return fail_memory();
    *replayer = (Replayer){.lock = PTHREAD_MUTEX_INITIALIZER, .scratch.device = device};
    return KCC_OK;
}

void replayer_stop(kcc_device *device) {
    if (device->replayer) scratch_release(&device->replayer->scratch);
    free(device->replayer);
}

static bool code_prepare(Replayer *replayer, kcc_device *device) {
    if (replayer->comparator.tallies) return true;
    if (system_nanoseconds() < replayer->next_load) return false;
    kcc_status status =
        replayer->fault_log ? KCC_OK : fault_log_open(device, FAULT_LOG_TRIAL, &replayer->fault_log);
    if (status == KCC_OK) status = comparator_load(&replayer->comparator, device);
    if (status == KCC_OK) return true;
    log_line("cannot load the kernel that compares results: %s", kcc_last_error());
    if (status != KCC_ERROR_MEMORY) replayer->next_load = system_nanoseconds() + idle_nanoseconds;
    return false;
}

const char *replayer_prepare(Replayer *replayer, kcc_stream *stream, const Reach *reach, bool is_rehearsal) {
    kcc_device *device = stream->object.device;
    if (stream->recording) return "its stream is recording a graph";
    if (!device_is_quiescent(device)) return "a kernel may be waiting for the host, or a stream is captured";
    if (replayer->taken_sets == UINT64_MAX) return "too many trials are under way";
    if (!code_prepare(replayer, device)) return "the kernel that compares results cannot be loaded";
    size_t size = COPY_MARGIN;
    for (uint32_t i = 0; i < reach->count; i++)
        size += (1 + is_rehearsal) * copy_footprint(&reach->regions[i]);
    const char *refusal = scratch_prepare(&replayer->scratch, stream, size);
    replayer->holds_memory = replayer->scratch.count;
    replayer->is_retired = false;
    return refusal;
}

const char *replay_prepare(kcc_stream *stream, const Reach *reach, bool is_rehearsal) {
    Replayer *replayer = stream->object.device->replayer;
    char *message = error_set_aside();
    pthread_mutex_lock(&replayer->lock);
    const char *refusal = replayer_prepare(replayer, stream, reach, is_rehearsal);
    pthread_mutex_unlock(&replayer->lock);
    error_put_back(message);
    return refusal;
}

static bool memory_release(Replayer *replayer, kcc_device *device) {
    if (!replayer->holds_memory) return false;
    if (replayer->scratch.blocks->freeing_waits && !device_is_quiescent(device)) return false;
    scratch_release(&replayer->scratch);
    replayer->holds_memory = false;
    return true;
}

void replay_retire(kcc_device *device) {
    device->replayer->is_retired = true;
    replayer_sweep(device);
}

void replayer_sweep(kcc_device *device) {
    Replayer *replayer = device->replayer;
    if (!replayer->holds_memory || pthread_mutex_trylock(&replayer->lock) != 0) return;
    bool is_unwanted =
        replayer->is_retired || system_nanoseconds() - replayer->scratch.last_wanted > idle_nanoseconds;
    if (is_unwanted && scratch_is_idle(&replayer->scratch)) memory_release(replayer, device);
    pthread_mutex_unlock(&replayer->lock);
}

bool replayer_yield(kcc_device *device) {
    Replayer *replayer = device->replayer;
    if (!replayer->holds_memory) return false;
    pthread_mutex_lock(&replayer->lock);
    bool had_any = memory_release(replayer, device);
    pthread_mutex_unlock(&replayer->lock);
    return had_any;
}
