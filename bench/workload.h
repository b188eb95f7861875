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

// One tensor for each operand, and NULL where there is none.
typedef struct Tensors {
    kcc_tensor *of[MAX_OPERANDS];
} Tensors;

// A launch's arguments, in the forms that both kinds of contender take. It points into itself.
typedef struct Call {
    kcc_config config;
    size_t count;
    kcc_argument arguments[MAX_OPERANDS];
    union Parameter {
        uintptr_t address;
        int integer;
        float real;
    } values[MAX_OPERANDS];
    void *parameters[MAX_OPERANDS];
} Call;

typedef struct Workload {
    Bench *bench;
    Problem problem;
    Tensors tuned, untuned; // the same memory, as each of the two devices sees it
} Workload;

const char *source_path(Bench *bench, const Plain *plain, Dialect dialect);

// Writes one source of the first `count` plain kernels, and returns its path.
const char *sources_join(Bench *bench, size_t count, Dialect dialect);

Contender contender_compile(Bench *bench, kcc_device *device, const Plain *plain, Dialect dialect);

// nvcc's build. Where there is none, the untuned .cu kernel stands in for it.
Contender contender_baseline(Bench *bench, const Plain *plain);

void call_prepare(Call *call, const Problem *problem, const Tensors *tensors, Dialect dialect);
void call_launch(Call *call, const Contender *contender);

// All of a tensor's memory, as one row of `type` on another device.
kcc_tensor *tensor_flatten(kcc_device *device, const kcc_tensor *tensor, kcc_type type);

// Whether the options choose these. `usual` lists the sizes for a GPU where --sizes is not given.
bool dialect_wanted(Bench *bench, Dialect dialect);
bool size_wanted(Bench *bench, Size size, const char *usual);
bool workload_wanted(Bench *bench, const Plain *plain, Size size);

Workload workload_create(Bench *bench, Problem problem);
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
