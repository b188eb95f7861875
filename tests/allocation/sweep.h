// A scenario is a few steps that succeed when memory is plentiful. A sweep runs it again and again, failing a
// later allocation each time, until a run is through with none left to fail.
#pragma once

#include "tests/allocation/shortage.h"

#include <kcc.h>

#define DATA(name) "data/tests/allocation/" name

// What one run's steps share. The run ends by closing the devices.
typedef struct Scene {
    const void *subject; // the scenario's
    kcc_device *device, *peer;
    kcc_module *module;
    kcc_kernel *kernel;
    kcc_tensor *tensor;
    kcc_stream *streams[3];
    kcc_graph *graph;
} Scene;

// A step that fails may be taken again.
typedef kcc_status Step(Scene *scene);

enum { MOST_STEPS = 8 };

typedef struct Scenario {
    const char *name;
    Step *steps[MOST_STEPS];
    const void *subject;
    Step *before_each; // with no shortage
    bool is_compile;   // it calls the compiler alone, which keeps nothing, so the next run is the retry
} Scenario;

// Each list ends at a NULL name.
extern const Scenario compile_scenarios[], device_scenarios[], launch_scenarios[], tuning_scenarios[];

// Ends the program if the scenario goes wrong. Returns how many runs had a failure.
long sweep(const Scenario *scenario, Coverage coverage);

_Noreturn void sweep_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define EXPECT(condition)                                                                                    \
    ((condition) ? (void)0 : sweep_fail("%s:%d: not %s", __FILE__, __LINE__, #condition))

// Steps for all. The subject names the device, or is NULL for the default one.
kcc_status scene_open(Scene *scene);
kcc_status scene_load(Scene *scene); // launched.kc
kcc_status cache_clear(Scene *scene);

// Reads a tensor of ints, all of which must be `value`.
kcc_status tensor_expect(const kcc_tensor *tensor, int value);
