// Drops a thousand stones for two seconds, with kernels that were compiled at build time.
#include <stdio.h>

#include "motion.h"
#include "ramp.h"

int main(void) {
    enum { N = 1000 };
    float result[N];
    World world = {.gravity = 10, .seconds = 2};
    kcc_config config = {.threads = {N}};
    kcc_device *device;
    kcc_tensor *heights;
    if (kcc_device_open(NULL, &device) || kcc_tensor_create(device, KCC_F32, KCC_SHAPE(N), &heights) ||
        ramp_fill(config, heights, 1) || motion_fall(config, heights, world) ||
        kcc_tensor_read(heights, result, sizeof result) || kcc_device_close(device)) {
        fprintf(stderr, "%s\n", kcc_last_error());
        return 1;
    }
    printf("the stone from 100 m is at %g m\n", result[100]);
    return result[100] != 80;
}
