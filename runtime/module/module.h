// A module is one source. Each image that was built from it is a unit: its first parts, one for each generic
// instance that a launch asked for, and the tuner's variants. Units share the module's variables.
#pragma once

#include "image/tuning_record.h"
#include "runtime/module/build.h"
#include "runtime/tensor/tensor.h"

typedef struct Unit {
    Object object;
    kcc_module *module; // which outlives it
    struct Unit *next;
    Build build;
    void *code;
    bool is_variant; // the module does not hold it, so launches track it apart
    Uses uses;       // of a variant
} Unit;

typedef struct Variable {
    kcc_module *module;
    const ImageVariable *image; // in the unit that owns the storage
    void *address;
    Uses writes; // of a [constant]: the copies that bring the other units up to date
    struct Variable *next;
} Variable;

// A variant that was built into the program: a tuning run's choice, or else a candidate, which has never run.
// A kernel's candidates are in the compiler's order, the most promising first.
typedef struct Preset {
    ImageChoice choice; // of a candidate, only the symbol: its manifest has the rest
    Bytes image;        // empty on cpu, where it is compiled from the IR
    bool is_candidate;
    bool is_ptx; // and no cubin, so the driver must compile it
} Preset;

struct kcc_module {
    Object object;
    Uses uses;
    // How to build more of it. `text` is NULL in a module that was loaded from an image.
    CompilerRequest request;
    bool uses_cache;
    Build build;                       // as it was first made
    Vec(Unit *) parts;                 // its images
    Vec(const ImageKernel *) declared; // its kernels, and templates in place of their instances

    pthread_mutex_t lock; // recursive; guards what follows
    Arena arena;
    _Atomic(const char *) warnings;
    Unit *units;
    Vec(Preset) presets; // a kernel's are all here by its first launch
    Variable *variables;
    kcc_kernel *kernels; // those that were asked for
};

static inline Resource unit_resource(Unit *unit) { return (Resource){&unit->uses, .owner = &unit->object}; }

static inline Resource module_resource(kcc_module *module) {
    return (Resource){&module->uses, .owner = &module->object};
}

// What every request for code that runs on the device has in common.
CompilerRequest module_request(const kcc_device *device, const char *path);

// Makes a module of a finished build, which it takes over, on failure too.
kcc_status module_from_build(kcc_device *device, Build *build, kcc_module **module);

// Appends those that it does not have yet.
kcc_status module_add_warnings(kcc_module *module, const char *warnings);

// Loads a build, which it takes over, and joins it to the module's variables and the device's fault channel.
// The module holds the unit, unless it is a variant: that reference is the caller's, to release before the
// module ends.
kcc_status unit_load(kcc_module *module, Build *build, bool is_variant, Unit **unit);

// Finds a kernel of the unit's manifest in its code.
kcc_status unit_function(const Unit *unit, const ImageKernel *image, Function *function);

// A variable's address in the unit's code, or NULL.
kcc_status unit_address(const Unit *unit, const char *symbol, void **address);

// Adopts the unit's new variables, and points it at the rest. The caller holds the module's lock.
kcc_status variables_link(Unit *unit);
