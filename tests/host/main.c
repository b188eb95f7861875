// odd_host NAME, with KCC_CACHE_DIR naming an empty folder.
#include "tests/host/host.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kcc_device *device_open(const char *id) {
    kcc_device *device = NULL;
    MUST(kcc_device_open(id, &device));
    return device;
}

kcc_kernel *kernel_compile(kcc_device *device, const char *source) {
    kcc_module *module = NULL;
    kcc_kernel *kernel = NULL;
    MUST(kcc_module_compile(device, source, NULL, &module));
    MUST(kcc_module_kernel(module, "k", &kernel));
    return kernel;
}

const char *scratch_path(const char *name) {
    static char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", getenv("KCC_CACHE_DIR"), name);
    return path;
}

// The constants overflow and round as they are folded, and the specialized one travels as text.
void work_do(kcc_device *device) {
    kcc_kernel *kernel = kernel_compile(device, "[kernel] void k(float out[1], [specialize] float factor) {\n"
                                                "    float huge = 1e30f;\n"
                                                "    out[0] = factor * (1.0f / 3) + out[0] / (huge * huge);\n"
                                                "}");
    KCC_SCOPED(tensor) out = NULL;
    MUST(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(1), &out));
    for (int round = 0; round < 2; round++) {
        uint32_t bits = 0;
        MUST(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {1}), out, 0.5));
        MUST(kcc_tensor_read(out, &bits, sizeof bits));
        EXPECT(bits == 0x3e2aaaab); // a sixth, rounded to nearest
        MUST(kcc_tuning_wait(kernel, NULL));
    }
}

int main(int argc, char **argv) {
#define RUN(name)                                                                                            \
    if (argc == 2 && strcmp(argv[1], #name) == 0) {                                                          \
        name();                                                                                              \
        return 0;                                                                                            \
    }
    HOSTS(RUN)
    errx(2, "usage: odd_host NAME");
}
