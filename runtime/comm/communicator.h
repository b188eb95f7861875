// One rank's NCCL communicator, which gives up when another rank is gone.
//
// NCCL finds a broken connection, but only tells whoever asks, and a rank that dies on the same machine
// breaks none. So the communicator is non-blocking, and a watchdog thread polls its state and times each
// operation on the device. Either failure aborts the communicator, which ends its kernels.
#pragma once

#include "runtime/comm/nccl.h"
#include "runtime/core/device.h"

typedef struct Communicator {
    kcc_device *device;
    const Nccl *nccl;
    Uses uses;
    double timeout; // seconds

    pthread_mutex_t submit_lock; // held by the one thread that may be queueing an operation
    // Pinned words, used in turn. The stream sets one before an operation and clears it after, and meanwhile
    // the watchdog adds one to it at each tick.
    atomic_uint *timers;
    unsigned operations;

    pthread_mutex_t lock; // guards what follows; never held while waiting
    pthread_cond_t changed;
    void *native;
    char failure[DEVICE_MESSAGE_SIZE];
    bool is_ending, has_watchdog;
    pthread_t watchdog;
} Communicator;

// Returns NCCL's result.
typedef int CommunicatorCall(const Nccl *nccl, void *native, void *stream, const void *data);

// communicator_end must follow, after a failure too.
kcc_status communicator_join(Communicator *communicator, kcc_device *device, const kcc_comm_id *id, int rank,
                             int ranks);

// Waits for the communicator's work first.
void communicator_end(Communicator *communicator);

// Returns its failure, if it has one.
kcc_status communicator_check(const Communicator *communicator);

// From within a command, has `call` queue an operation on the native stream.
kcc_status communicator_queue(Communicator *communicator, void *stream, CommunicatorCall *call,
                              const void *data);
