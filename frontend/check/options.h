// What the checker is asked to build.
#pragma once

#include "frontend/preprocessor/preprocessor.h"

typedef struct InstanceRequest {
    const char *kernel;
    const char *arguments; // the types' names, then the [specialize] values: "float,3"
} InstanceRequest;

typedef struct CheckOptions {
    const PreprocessorOptions *source; // for its dialect and its `kernels`
    const InstanceRequest *instances;
    size_t instance_count;
} CheckOptions;
