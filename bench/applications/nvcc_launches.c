// Preloaded into an application, this takes the place of libkcc's modules and launches: the kernels come from
// nvcc's image in $BENCH_FATBIN, and go straight to the driver. Tensors and copies stay libkcc's, on the same
// stream, so two runs differ in their kernels and launches alone. It serves one thread, and needs each launch
// to give its block.
#include <kcc/bundle.h>
#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"

enum { MOST_KERNELS = 32, MOST_PARAMETERS = 16 };

struct kcc_kernel {
    const char *name;
    Peer peer;
    size_t sizes[MOST_PARAMETERS]; // of its parameters, from its first launch on
};

static CUmodule image;
static kcc_kernel kernels[MOST_KERNELS];

static void image_load(const kcc_device *device) {
    driver_enter_gpu(kcc_device_describe(device));
    DRIVER(cuModuleLoad, &image, getenv("BENCH_FATBIN"));
}

static kcc_kernel *kernel_find(const char *name) {
    for (kcc_kernel *kernel = kernels; kernel < kernels + MOST_KERNELS; kernel++) {
        if (!kernel->name) {
            *kernel = (kcc_kernel){.name = name, .peer.launch = DRIVER_FIND(cuLaunchKernel)};
            DRIVER(cuModuleGetFunction, &kernel->peer.function, image, name);
        }
        if (strcmp(kernel->name, name) == 0) return kernel;
    }
    errx(1, "too many kernels");
}

kcc_status kcc_module_load(kcc_device *device, const char *path, const kcc_options *options,
                           kcc_module **module) {
    (void)path, (void)options;
    image_load(device);
    *module = NULL;
    return KCC_OK;
}

kcc_status kcc_module_kernel(kcc_module *module, const char *name, kcc_kernel **kernel) {
    (void)module;
    *kernel = kernel_find(name);
    return KCC_OK;
}

typedef union Value {
    void *address;
    int64_t integer; // a narrower one is its first bytes
    float narrow;
    double wide;
} Value;

static Value argument_value(kcc_argument argument, size_t size) {
    if (argument.kind == KCC_ARGUMENT_TENSOR) return (Value){.address = kcc_tensor_data(argument.as.tensor)};
    if (argument.kind != KCC_ARGUMENT_FLOAT) return (Value){.integer = argument.as.integer};
    return size == sizeof(float) ? (Value){.narrow = (float)argument.as.real}
                                 : (Value){.wide = argument.as.real};
}

kcc_status kcc_launch_with(kcc_kernel *kernel, kcc_config config, const kcc_argument *arguments,
                           size_t count) {
    Value values[MOST_PARAMETERS];
    void *parameters[MOST_PARAMETERS];
    if (count > MOST_PARAMETERS) errx(1, "too many arguments for %s", kernel->name);
    for (size_t i = 0, offset; i < count; i++) {
        if (!kernel->sizes[i])
            DRIVER(cuFuncGetParamInfo, kernel->peer.function, i, &offset, &kernel->sizes[i]);
        values[i] = argument_value(arguments[i], kernel->sizes[i]);
        parameters[i] = &values[i];
    }
    for (int axis = 0; axis < 3; axis++) {
        int64_t block = config.block[axis] = config.block[axis] ? config.block[axis] : 1;
        if (!config.grid[axis])
            config.grid[axis] = config.threads[axis] ? (config.threads[axis] + block - 1) / block : 1;
    }
    peer_launch(kernel->peer, &config, parameters);
    return KCC_OK;
}

kcc_status kcc_bundle_launch(const kcc_bundle *bundle, size_t kernel, kcc_config config,
                             const kcc_argument *arguments, size_t count) {
    for (size_t i = 0; !image && i < count; i++)
        if (arguments[i].kind == KCC_ARGUMENT_TENSOR) image_load(kcc_tensor_device(arguments[i].as.tensor));
    return kcc_launch_with(kernel_find(bundle->kernels[kernel]), config, arguments, count);
}
