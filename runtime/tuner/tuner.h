// What the rest of the runtime sees of the tuner.
#pragma once

#include "runtime/launch/launch.h"

// A device's part. tuning_stop also follows a start that failed.
kcc_status tuning_start(kcc_device *device);
void tuning_stop(kcc_device *device);

// For when the program has just waited for the device: loads the code that could not be loaded before.
void tuning_resume(kcc_device *device);

// An instance's part.
kcc_status tuner_create(Instance *instance);
void tuner_free(Tuner *tuner);

// Queues a launch, with whichever variant it should run.
kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch);
