// What the rest of the runtime sees of the tuner.
#pragma once

#include "runtime/launch.h"

kcc_status tuner_create(Instance *instance);
void tuner_free(Tuner *tuner);

// Queues a launch, with whichever variant it should run.
kcc_status tuner_launch(kcc_kernel *kernel, Launch *launch);
