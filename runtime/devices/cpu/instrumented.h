// The check device is the cpu device with `is_instrumented` set. These are the places where the two differ.
#pragma once

#include "runtime/devices/cpu/cpu.h"
#include "runtime/launch/launch.h"

// Queues `work`, a launch, with the bounds of its tensors behind its slots.
kcc_status check_enqueue(const Launch *launch, Work work);

// Runs such a launch, and sets `*report`, from malloc, if it has one. Returns false if memory or threads ran
// out.
bool check_run(kcc_device *device, Runner **runner, CpuLaunch run, char **report);
