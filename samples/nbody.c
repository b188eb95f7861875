// Lets a cloud of bodies collapse under gravity, and checks that its energy is conserved.
//   sample_nbody [BODIES [STEPS]]
#include "sample.h"

#include <kcc/algorithms.h>
#include <math.h>

#define STEP 0.02

typedef struct Cloud {
    int count;
    kcc_tensor *bodies, *velocities, *potentials, *total;
    kcc_kernel *kick, *drift;
} Cloud;

static Cloud cloud_create(kcc_device *device, int count) {
    Cloud cloud = {count, .kick = sample_kernel(device, "data/samples/nbody.kc", "kick"),
                   .drift = sample_kernel(device, "data/samples/nbody.kc", "drift")};
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(count, 4), &cloud.bodies));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(count, 3), &cloud.velocities));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(count), &cloud.potentials));
    CHECK(kcc_tensor_create(device, KCC_F64, KCC_SHAPE(1), &cloud.total));
    CHECK(kcc_fill_normal(cloud.bodies, 2024, NULL));
    CHECK(kcc_map("i % 4 == 3 ? mass : x", cloud.bodies, KCC_INPUTS("x, mass", cloud.bodies, 1.0 / count),
                  NULL));
    return cloud;
}

static void cloud_kick(const Cloud *cloud, double step) {
    CHECK(kcc_launch(cloud->kick, KCC_CONFIG(.threads = {cloud->count}), cloud->bodies, cloud->velocities,
                     cloud->potentials, step));
}

// Half the mean over the bodies, whose masses add up to 1.
static double cloud_energy(const Cloud *cloud, const char *expression, const kcc_tensor *x) {
    double total;
    CHECK(kcc_map_reduce(expression, KCC_SUM, cloud->total, KCC_INPUTS("x", x), NULL));
    CHECK(kcc_tensor_read(cloud->total, &total, sizeof total));
    return total / cloud->count / 2;
}

int main(int argc, char **argv) {
    kcc_device *device = sample_device();
    int count = sample_number(argc, argv, 1, kcc_device_describe(device)->is_gpu ? 65536 : 2048);
    int steps = sample_number(argc, argv, 2, 50);
    Cloud cloud = cloud_create(device, count);

    // Leapfrog: the velocities run half a step ahead of the places.
    cloud_kick(&cloud, STEP / 2);
    double before = cloud_energy(&cloud, "x", cloud.potentials);
    for (int step = 1; step <= steps; step++) {
        CHECK(kcc_launch(cloud.drift, KCC_CONFIG(.threads = {count}), cloud.bodies, cloud.velocities, STEP));
        cloud_kick(&cloud, step < steps ? STEP : STEP / 2);
    }
    double kinetic = cloud_energy(&cloud, "x * x", cloud.velocities);
    double released = before - cloud_energy(&cloud, "x", cloud.potentials);
    CHECK(kcc_device_close(device));

    printf("%d bodies, %d steps: potential energy fell by %.6f, kinetic energy rose by %.6f\n", count, steps,
           released, kinetic);
    sample_require(fabs(kinetic - released) <= 0.01 * released + 1e-6, "energy is not conserved");
}
