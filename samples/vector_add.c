// Compiles a kernel from a string and adds two vectors with it.
#include "sample.h"

static const char source[] = "[kernel] void add(const float a[N], const float b[N], float c[N]) {\n"
                             "    long i = globalIdx.x;\n"
                             "    if (i < N) c[i] = a[i] + b[i];\n"
                             "}\n";

enum { COUNT = 1000000 };

int main(void) {
    static float host_a[COUNT], host_b[COUNT], host_c[COUNT];
    for (int i = 0; i < COUNT; i++) {
        host_a[i] = i;
        host_b[i] = 2 * i;
    }

    kcc_device *device = sample_device();
    kcc_module *module;
    kcc_kernel *add;
    CHECK(kcc_module_compile(device, source, NULL, &module));
    CHECK(kcc_module_kernel(module, "add", &add));

    kcc_tensor *a, *b, *c;
    CHECK(kcc_tensor_upload(device, KCC_F32, KCC_SHAPE(COUNT), host_a, &a));
    CHECK(kcc_tensor_upload(device, KCC_F32, KCC_SHAPE(COUNT), host_b, &b));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(COUNT), &c));
    CHECK(kcc_launch(add, KCC_CONFIG(.threads = {COUNT}), a, b, c));
    CHECK(kcc_tensor_read(c, host_c, sizeof host_c));
    CHECK(kcc_device_close(device)); // frees the module and the tensors too

    for (int i = 0; i < COUNT; i++) sample_require(host_c[i] == 3 * i, "a sum is wrong");
    printf("all %d sums are right\n", COUNT);
}
