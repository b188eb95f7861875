// PoCL, the cpu device's peer, through the system's OpenCL loader. Any failure ends the program.
#pragma once

#include "bench/workload.h"

typedef struct OpenCl OpenCl;

// NULL if PoCL is not installed.
OpenCl *opencl_open(Bench *bench);
void opencl_close(OpenCl *opencl);

// Builds share/bench/<name>.cl, and binds it to the workload's own memory.
void opencl_build(OpenCl *opencl, const char *name, const Workload *workload);
// Launches and waits.
void opencl_run(OpenCl *opencl, const Workload *workload);
void opencl_release(OpenCl *opencl);
