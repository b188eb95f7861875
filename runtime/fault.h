// How a device learns of its kernels' faults, and reports them.
#pragma once

#include "image/fault.h"
#include "image/manifest.h"

#include <kcc.h>
#include <pthread.h>
#include <stdatomic.h>

enum { DEVICE_MESSAGE_SIZE = 1024 };

typedef struct Faults {
    pthread_mutex_t lock;
    ImageFaultChannel channel;         // each unit's copy has the address of its manifest as `module`
    char message[DEVICE_MESSAGE_SIZE]; // of the fault in the record, once described
    char *report;                      // the check device's, from malloc
    atomic_bool lost_a_launch;         // on the cpu, for want of memory or threads
    atomic_uint reported;
} Faults;

kcc_status fault_start(kcc_device *device);
void fault_stop(kcc_device *device);

// Returns a fault that a kernel has recorded, once, and readies the device for the next.
kcc_status fault_report(kcc_device *device);

// Makes a copy of `report` the device's fault, unless an earlier one is waiting. False if memory ran out.
bool fault_add_report(kcc_device *device, const char *report);

// Notes that a queued kernel could not run. As after a fault, the kernels that may be waiting for it give up.
// Only for a device whose memory the host reaches.
void fault_add_lost_launch(kcc_device *device);

// Puts a recorded fault into words while its module is still there to explain it.
void fault_describe(kcc_device *device, const ImageManifest *manifest);

// Marks the device as lost to `cause`, blaming the kernels that were running, and returns that error.
kcc_status fault_lose_device(kcc_device *device, const char *cause);
