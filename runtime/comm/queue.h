// What waits need of queues. A kernel that faults leaves the one at the other end of its queue waiting for
// good, and only the host can end that. So while a device has queues between kernels, its waits poll.
#pragma once

#include <kcc.h>

bool queues_need_polling(kcc_device *device);

// Stops each such queue that a faulted launch took, and fails the other launches that took it.
void queues_poll(kcc_device *device);

// Waits for one of the backend's events, and does that meanwhile.
kcc_status queues_await(kcc_device *device, void *event);
