// An open device. It owns its streams and fault logs, and they call back into it: this header is where core/,
// stream/, fault/ and devices/ meet.
#pragma once

#include "runtime/core/backlog.h"
#include "runtime/devices/backend.h"
#include "runtime/stream/capture.h"
#include "runtime/stream/stream.h"
#include "support/system.h"

enum { DEVICE_MAX_PEERS = 32 };

typedef struct LoadedBundle LoadedBundle;

typedef struct Replayer Replayer;
typedef struct Tuning Tuning;

struct kcc_device {
    Object object;
    const Backend *backend;
    void *native;
    int index; // among the GPUs
    kcc_device_info info;
    int processor_threads; // the most that a multiprocessor holds
    int driver_version;    // of CUDA, as in 13000
    unsigned generation;   // of the process that opened it
    atomic_bool is_lost;
    bool logs_launches;
    bool is_instrumented; // the check device
    Backlog backlog;

    kcc_stream stream;  // the default one
    kcc_stream service; // for the runtime's own small copies, which must not wait behind kernels
    kcc_stream reaper;  // where memory waits for the streams that still use it
    pthread_mutex_t order_lock;
    void *ordered_event; // on the default stream, after the last call that all streams must follow
    atomic_uint_fast64_t stream_count, epoch_count;

    pthread_mutex_t lock; // recursive; guards what follows, and graphs that are being recorded
    Object *handles[HANDLE_KIND_COUNT];
    kcc_device *peers[DEVICE_MAX_PEERS]; // the devices whose kernels may use this one's memory; retained
    size_t peer_count;
    bool is_closed;
    char loss[DEVICE_MESSAGE_SIZE];

    _Atomic(LoadedBundle *) bundles;
    FaultLogs fault_logs;
    pthread_mutex_t queue_lock; // guards the list that follows
    _Atomic(kcc_queue *) queues;
    Tuning *tuning;
    Replayer *replayer;
    Uses open_ended; // the work that may be waiting for the host or for work that is not yet queued
};

kcc_status device_refuse(const kcc_device *device);

// Fails if the device is lost, or was opened before a fork.
static inline kcc_status device_check(const kcc_device *device) {
    return device->generation == system_generation() && !device->is_lost ? KCC_OK : device_refuse(device);
}

// Joins the backlog, and checks the device. Any call that earlier launches could matter to begins with this.
kcc_status device_enter(kcc_device *device);

// The same for a call that is about to wait for the stream, or with NULL for all streams.
kcc_status device_enter_wait(kcc_device *device, const kcc_stream *stream);

// Only joins, for a call that cannot fail.
void device_catch_up(kcc_device *device);

static inline Resource open_ended_resource(kcc_device *device) {
    return (Resource){&device->open_ended, .owner = &device->object};
}

// Whether work on `device` may use the memory of `owner`.
bool device_reaches(const kcc_device *device, kcc_device *owner);

// Visits the default stream and the user's, with no lock held, until a visit fails.
kcc_status device_each_stream(kcc_device *device, kcc_status (*visit)(kcc_stream *stream, void *context),
                              void *context);

// Waits for all streams, without reporting faults.
kcc_status device_drain(kcc_device *device);

// Writes a few bytes of device memory at once, whatever kernels are running.
kcc_status device_poke(kcc_device *device, void *address, const void *data, size_t size);
