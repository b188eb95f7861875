// One rank's NCCL communicator, which gives up when another rank is gone.
//
// NCCL finds a broken connection, but only tells whoever asks, and a rank that dies on the same machine
// breaks none. So the communicator never blocks, and a watchdog thread asks after it and times each operation
// on the device. Either failure aborts the communicator, which ends its kernels.
#pragma once

#include "runtime/comm/nccl.h"
#include "runtime/core/device.h"

typedef struct Session {
    kcc_device *device;
    const Nccl *nccl;
    Uses uses;
    double timeout; // seconds

    pthread_mutex_t turn; // held by the one thread that may be queueing an operation
    // Pinned words, used in turn. The stream sets one before an operation and clears it after, and meanwhile
    // the watchdog counts its looks there.
    atomic_uint *marks;
    unsigned operations;

    pthread_mutex_t lock; // guards what follows; never held while waiting
    pthread_cond_t changed;
    void *native;
    char failure[DEVICE_MESSAGE_SIZE];
    bool is_ending, has_watchdog;
    pthread_t watchdog;
} Session;

// Returns NCCL's result.
typedef int SessionCall(const Nccl *nccl, void *native, void *stream, const void *data);

// session_end must follow, after a failure too.
kcc_status session_join(Session *session, kcc_device *device, const kcc_comm_id *id, int rank, int ranks);

// Waits for the session's work first.
void session_end(Session *session);

// Fails if the session has.
kcc_status session_check(const Session *session);

// From within a command, has `call` queue an operation on the native stream.
kcc_status session_queue(Session *session, void *stream, SessionCall *call, const void *data);
