// The plain kernels as a program that is built ahead of time has them: embedded by the kcc command.
#pragma once

#include <kcc/bundle.h>

#include "bench/workload.h"

// Builds the wanted kernels for the device. Then runs the `prebuilt` program of `defaults` in a new process,
// which on a GPU has libkcc and none of the compiler.
void prebuilt_spawn(Bench *bench);

// In that process, a kernel's bundle.
const kcc_bundle *prebuilt_open(Bench *bench, const Plain *plain, Dialect dialect);
