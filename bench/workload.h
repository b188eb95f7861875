// A problem's tensors on the device, ready to be launched by nvcc's kernel or by any of kcc's.
#pragma once

#include "bench/bench.h"
#include "bench/driver.h"
#include "bench/problems.h"

typedef enum Dialect { DIALECT_CU, DIALECT_KC, DIALECT_COUNT } Dialect;

extern const char *const dialect_endings[DIALECT_COUNT];

// One build of a plain kernel: nvcc's if it has a peer, else kcc's.
typedef struct Contender {
    Peer peer;
    kcc_device *device;
    kcc_kernel *kernel;
    Dialect dialect;
} Contender;

// The kernels of data.kc.
typedef struct Tools {
    kcc_kernel *fill, *compare;
} Tools;

// One tensor for each operand, and NULL where there is none.
typedef struct Tensors {
    kcc_tensor *of[MAX_OPERANDS];
} Tensors;

typedef struct Workload {
    Bench *bench;
    Tools tools;
    Problem problem;
    kcc_config config;
    Tensors tuned, untuned; // the same memory, as each of the two devices sees it
} Workload;

const char *source_path(Bench *bench, const Plain *plain, Dialect dialect);

// Writes one source of the first `count` plain kernels, and returns its path.
const char *sources_join(Bench *bench, size_t count, Dialect dialect);

Tools tools_load(Bench *bench);
Contender contender_compile(Bench *bench, kcc_device *device, const Plain *plain, Dialect dialect);

// Whether --kernels and --sizes choose these.
bool workload_wanted(Bench *bench, const Plain *plain, Size size);

Workload workload_create(Bench *bench, Tools tools, Problem problem);
void workload_free(Workload *workload);

// Gives the outputs their first contents again.
void workload_reset(Workload *workload);

// Queues launches, and returns the host's seconds for them.
double workload_launch(Workload *workload, const Contender *contender, int count);

// Launches, waits, and returns the device's milliseconds for each launch.
double workload_time(Workload *workload, const Contender *contender, int count);

// Copies the outputs.
Tensors workload_snapshot(Workload *workload);
void tensors_free(Tensors *tensors);

typedef enum Match { MATCH_CLOSELY, MATCH_BITS } Match;
bool workload_matches(Workload *workload, const Tensors *snapshot, Match match);
