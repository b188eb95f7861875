// A kernel as the source declares it, and the instances of it that can be launched.
#pragma once

#include "runtime/module/module.h"

enum { KERNEL_MAX_CHOICES = 32 };

// What selects an instance: a type for each type parameter, then the bytes of each [specialize] argument.
typedef struct Choice {
    uint64_t type_or_value;
    uint64_t lanes; // of a type
} Choice;

typedef struct Tuner Tuner;

typedef struct Instance {
    struct Instance *next;
    Unit *unit;
    Function function;
    Tuner *tuner;
    // For the launches that break `function`'s preconditions. Unless it is prebuilt, it is compiled on
    // demand.
    _Atomic(struct Instance *) large;
    Choice choices[]; // the kernel's `choice_count`
} Instance;

struct kcc_kernel {
    kcc_module *module;
    kcc_kernel *next;
    const char *name;         // that it was asked for by
    const ImageKernel *image; // the template, if it is generic and that name has no arguments
    kcc_signature signature;
    bool is_instance;     // the name has all the template's arguments
    const char *given;    // or else these first ones, or NULL
    uint32_t given_count; // their choices are zeros
    uint32_t choice_count;
    pthread_mutex_t lock; // held while an instance is built
    _Atomic(Instance *) instances;
    _Atomic(Instance *) latest; // of the last launch
    atomic_int pin;
    bool pins_plan; // in place of that candidate; the lock guards both
    ImagePlan plan;
};

void kernel_finish(kcc_kernel *kernel);

// The instance that these arguments select, which is built if it is new. Those that do not matter to the
// choice may be missing.
kcc_status kernel_select(kcc_kernel *kernel, const kcc_argument *arguments, size_t count,
                         Instance **instance);

// The first parameter whose tensor would give a type parameter, or NULL.
const ImageParameter *generic_first_tensor(const ImageKernel *image, const char *generic);

// Finds an instance's function among the module's units, or compiles it.
kcc_status instance_load(kcc_kernel *kernel, const char *name, Instance *instance);

// Moves from an instance that assumes small launches to its `large`.
kcc_status instance_enlarge(kcc_kernel *kernel, Instance **instance);

// Call it under error_guard.
kcc_signature signature_describe(Arena *arena, const ImageKernel *kernel);
