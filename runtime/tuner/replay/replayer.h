// What the trials of one device share, and the calls through which the rest of the runtime takes back its
// memory. The layers below include this, so it includes nothing above them.
#pragma once

#include <kcc.h>

kcc_status replayer_start(kcc_device *device);
void replayer_stop(kcc_device *device); // also after a start that failed

// Frees the scratch memory if it is idle, and trials seem to be over.
void replayer_sweep(kcc_device *device);

// Frees the scratch memory once the trials under way have ended. Returns whether there was any.
bool replayer_yield(kcc_device *device);
