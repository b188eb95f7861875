// The functions that the cpu device computes itself, beside libm's for doubles.
#include "tests/harness/device.h"

#include <math.h>

enum { COUNT = 1 << 18 };

static void values_compute(kcc_device *cpu, const char *function, bool in_gangs, const float *in,
                           float *out) {
    kcc_module *module;
    KCC_SCOPED(tensor) data = NULL;
    const char *source =
        test_format("[kernel] void k(float a[]) { a[globalIdx.x] = %s(a[globalIdx.x]); }", function);
    assert_ok(kcc_module_compile(cpu, source, &(kcc_options){.no_optimize = !in_gangs}, &module));
    assert_ok(kcc_tensor_upload(cpu, KCC_F32, KCC_SHAPE(COUNT), in, &data));
    assert_ok(kcc_launch(test_kernel(module, "k"), KCC_CONFIG(.threads = {COUNT}), data));
    assert_ok(kcc_tensor_read(data, out, COUNT * sizeof *out));
}

static bool floats_agree(float a, float b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool is_close(float found, double exact) {
    float nearest = (float)exact;
    return floats_agree(found, nearest) ||
           (found != nearest && fabs(found - exact) <= 0.52 * fabsf(nextafterf(found, nearest) - found));
}

Test(math, is_nearly_exact_and_the_same_in_gangs) {
    static const struct {
        const char *name;
        double (*exact)(double);
    } functions[] = {{"expf", exp}, {"exp2f", exp2}, {"logf", log}, {"log2f", log2}, {"tanhf", tanh}};
    static float in[COUNT] = {0, -0.0F, 1, -1, INFINITY, -INFINITY, NAN, 0x1p-149F}, alone[COUNT],
                 ganged[COUNT];
    for (uint32_t i = 8; i < COUNT; i++) memcpy(&in[i], &(uint32_t){i * 2654435761U}, sizeof(float));
    kcc_device *cpu;
    assert_ok(kcc_device_open("cpu", &cpu));
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        values_compute(cpu, functions[f].name, false, in, alone);
        values_compute(cpu, functions[f].name, true, in, ganged);
        size_t i = 0;
        while (i < COUNT && floats_agree(alone[i], ganged[i]) &&
               is_close(alone[i], functions[f].exact(in[i])))
            i++;
        cr_expect_eq(i, COUNT, "%s(%a) is %a alone and %a in a gang", functions[f].name, in[i % COUNT],
                     alone[i % COUNT], ganged[i % COUNT]);
    }
    assert_ok(kcc_device_close(cpu));
}
