// What `kcc run` does for add.kc, written on the bare driver with nvcc's code: reads two .npy files of floats
// with the same header, adds them, and writes a third.
#include <stdlib.h>
#include <sys/stat.h>

#include "bench/driver.h"

enum { HEADER = 128, BLOCK = 256 };

static void file_transfer(const char *path, bool writes, char *bytes, size_t size) {
    FILE *file = fopen(path, writes ? "wb" : "rb");
    if (!file || (writes ? fwrite(bytes, size, 1, file) : fread(bytes, size, 1, file)) != 1 || fclose(file))
        err(1, "%s", path);
}

int main(int argc, char **argv) {
    struct stat status;
    if (argc != 5 || stat(argv[2], &status) != 0) errx(2, "usage: bench_bare_add FATBIN A B C");
    size_t size = (size_t)status.st_size, data_size = size - HEADER;
    int count = (int)(data_size / sizeof(float));
    char *bytes = malloc(size);
    CUcontext context;
    CUmodule module;
    CUfunction add;
    CUdeviceptr tensors[3];
    DRIVER(cuInit, 0);
    DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
    DRIVER(cuCtxSetCurrent, context);
    DRIVER(cuModuleLoad, &module, argv[1]);
    DRIVER(cuModuleGetFunction, &add, module, "add");
    for (int i = 0; i < 3; i++) DRIVER(cuMemAlloc, &tensors[i], data_size);
    for (int i = 0; i < 2; i++) {
        file_transfer(argv[2 + i], false, bytes, size);
        DRIVER(cuMemcpyHtoD, tensors[i], bytes + HEADER, data_size);
    }
    DRIVER(cuLaunchKernel, add, (count + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL,
           (void *[]){&tensors[0], &tensors[1], &tensors[2], &count}, NULL);
    DRIVER(cuMemcpyDtoH, bytes + HEADER, tensors[2], data_size);
    file_transfer(argv[4], true, bytes, size);
    free(bytes);
}
