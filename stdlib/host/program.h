// The modules of the algorithms. Each is one file of kernels/, compiled under its settings and after a
// formula.
#pragma once

#include "stdlib/host/formula.h"
#include "support/map.h"

#include <pthread.h>

// A typedef, or without a type a macro for a number. Names are literals, and are told apart by their
// addresses.
typedef struct Setting {
    const char *name;
    kcc_type type;
    int64_t number;
} Setting;

#define TYPE(name, type) {#name, type, 0}
#define NUMBER(name, number) {#name, KCC_NO_TYPE, number}

// The modules that a device has so far. The device frees them as it closes.
struct Programs {
    pthread_mutex_t lock;
    Arena arena;
    Map modules;
    Text key;
};

void programs_free(Programs *programs);

typedef struct Recipe {
    const char *file; // a literal
    const Formula *formula;
    const Setting *settings;
    size_t setting_count;
} Recipe;

// `formula` may be NULL.
#define RECIPE(file, formula, ...)                                                                           \
    (&(Recipe){file, formula, (Setting[]){__VA_ARGS__}, COUNT_OF(((Setting[]){__VA_ARGS__}))})

kcc_status program_kernel(const Call *call, const Recipe *recipe, const char *name, kcc_kernel **kernel);
