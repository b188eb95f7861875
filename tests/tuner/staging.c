// Staged plans against the general variant, at lengths around the chunks' and the ring's, in whole and
// partial warps. The sums are of floats, so their order shows.
#include "tests/tuner/spy.h"

#include <kcc/algorithms.h>
#include <stdlib.h>

TestSuite(staging, .fini = spy_close, .timeout = 120);

enum { EXAMPLE_LENGTH = 200, MOST_THREADS = 70, INPUT_COUNT = 1 << 16 };

typedef struct Scene {
    kcc_kernel *kernel;
    kcc_tensor *in, *out;
} Scene;

static Scene scene_make(const char *type, kcc_type element, const char *body) {
    static float values[INPUT_COUNT];
    for (int i = 0; i < INPUT_COUNT; i++) values[i] = (float)(i * 7919 % 101) * 1.01F;
    spy_open("off");
    Scene scene = {.kernel = spy_kernel(test_format(
                       "extern \"C\" __global__ void k(const %s *in, float *out, int n, int h) {\n"
                       "    int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
                       "    float sum = 0;\n"
                       "    if (x >= h) return;\n"
                       "    %s\n"
                       "    out[x] = sum;\n"
                       "}",
                       type, body))};
    KCC_SCOPED(tensor) floats = NULL;
    assert_ok(kcc_tensor_create(spy.device, KCC_F32, KCC_SHAPE(INPUT_COUNT), &floats));
    assert_ok(kcc_tensor_write(floats, values, sizeof values));
    assert_ok(kcc_tensor_create(spy.device, element, KCC_SHAPE(INPUT_COUNT), &scene.in));
    assert_ok(kcc_map(test_format("(%s)x", type), scene.in, KCC_INPUTS("x", floats), NULL));
    assert_ok(kcc_tensor_create(spy.device, KCC_F32, KCC_SHAPE(MOST_THREADS), &scene.out));
    return scene;
}

static void scene_free(const Scene *scene) {
    kcc_tensor_free(scene->in);
    kcc_tensor_free(scene->out);
    spy_close();
}

static kcc_status scene_run(const Scene *scene, int length, int threads, float *result) {
    KCC_TRY(kcc_tensor_fill(scene->out, -1));
    KCC_TRY(kcc_launch(scene->kernel, KCC_CONFIG(.threads = {threads}, .block = {64}), scene->in, scene->out,
                       length, threads));
    return kcc_tensor_read(scene->out, result, MOST_THREADS * sizeof *result);
}

static bool code_stages(kcc_kernel *kernel) {
    char *code = NULL;
    assert_ok(kcc_tuning_code(kernel, KCC_CODE_IR, &code));
    bool stages = strstr(code, "async");
    free(code);
    return stages;
}

static void plan_try(const Scene *scene, const char *plan, const int *lengths, size_t count) {
    float expected[MOST_THREADS], found[MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        int threads = i % 2 ? MOST_THREADS - 6 : MOST_THREADS;
        assert_ok(kcc_tuning_pin(scene->kernel, KCC_GENERAL));
        assert_ok(scene_run(scene, lengths[i], threads, expected));
        assert_ok(kcc_tuning_pin_plan(scene->kernel, plan));
        assert_ok(scene_run(scene, lengths[i], threads, found));
        cr_assert_arr_eq(found, expected, sizeof found, "%s, for %d", plan, lengths[i]);
        if (!i) cr_assert(code_stages(scene->kernel), "%s", plan);
    }
}

static void body_try(const char *type, kcc_type element, const char *body) {
    static const int lengths[] = {EXAMPLE_LENGTH, 128, 132, 196, 640, 68};
    Scene scene = scene_make(type, element, body);
    plan_try(&scene, "tile 1x1, stage 16, any size", lengths, COUNT_OF(lengths));
    plan_try(&scene, "tile 1x1, stage 32, unroll 4", &(int){EXAMPLE_LENGTH + 4}, 1);
    scene_free(&scene);
}

Test(staging, rows_and_a_common_vector) {
    body_try("float", KCC_F32, "for (int k = 0; k < n; k++) sum += in[x * n + k] * in[k + 4];");
}

Test(staging, columns_backwards) {
    body_try("double", KCC_F64, "for (int k = n - 1; k >= 0; k -= 2) sum += in[k * h + x] - in[3 * k];");
}

Test(staging, narrow_rows) {
    body_try("short", KCC_I16, "for (int k = 0; k < n; k++) sum = sum * 0.9f + in[x * n + k];");
}

Test(staging, pointers_that_walk_from_places_in_the_data) {
    body_try(
        "int", KCC_I32,
        "const int *at = in + in[x]; for (int k = 0; k < n; k++, at += 3) if (*at % 3) sum += *at * 0.1f;");
}

Test(staging, several_loops_in_an_outer_one) {
    body_try("float", KCC_F32,
             "for (int pass = 0; pass < h; pass += 30) {\n"
             "    for (int k = 0; k < n; k++) sum += in[x * n + k + pass];\n"
             "    if (x % 3) sum *= 0.5f;\n"
             "    for (int k = pass; k < n; k++) sum -= in[k * h + x] * in[k * 2 + x];\n"
             "}");
}

Test(staging, every_short_length_and_none) {
    Scene scene =
        scene_make("float", KCC_F32, "for (int k = 0; k < n; k++) sum += in[x * 301 + k] * in[k * 64 + x];");
    int lengths[50] = {EXAMPLE_LENGTH + 1};
    for (size_t i = 1; i < COUNT_OF(lengths); i++) lengths[i] = (int)i - 1;
    plan_try(&scene, "tile 1x1, stage 4, any size", lengths, COUNT_OF(lengths));
    cr_assert(code_stages(scene.kernel));
    scene_free(&scene);
}

Test(staging, few_threads_in_a_block_that_is_mostly_surplus) {
    static const char *const plans[] = {"tile 1x1, stage 16", "tile 1x1, stage 16, any size"};
    float expected[MOST_THREADS], found[MOST_THREADS];
    Scene scene = scene_make("float", KCC_F32, "for (int k = 0; k < n; k++) sum += in[x * n + k];");
    assert_ok(scene_run(&scene, EXAMPLE_LENGTH, 9, expected));
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        assert_ok(kcc_tuning_pin_plan(scene.kernel, plans[i]));
        assert_ok(scene_run(&scene, EXAMPLE_LENGTH, 9, found));
        cr_assert_arr_eq(found, expected, sizeof found, "%s", plans[i]);
        cr_assert(code_stages(scene.kernel), "%s", plans[i]);
    }
    scene_free(&scene);
}

Test(staging, producers_end_when_consumers_fault) {
    Scene scene = scene_make("float", KCC_F32,
                             "for (int k = 0; k < n; k++) sum += in[x * n + k];\n"
                             "assert(sum < 0 || x == 40);\n"
                             "for (int k = 0; k < n; k++) sum += in[k * h + x];");
    assert_ok(kcc_tuning_pin_plan(scene.kernel, "tile 1x1, stage 16"));
    assert_fails(scene_run(&scene, EXAMPLE_LENGTH, MOST_THREADS, (float[MOST_THREADS]){0}), "sum < 0");
    scene_free(&scene);
}

Test(staging, leaves_loops_whose_loads_cannot_be_known_ahead) {
    static const char *const bodies[] = {
        "for (int k = 0; k < n + x; k++) sum += in[k];",
        "if (x % 2) for (int k = 0; k < n; k++) sum += in[k];",
        "for (int k = 0; k < n; k++) if (sum < 50) sum += in[k];",
        "for (int k = 0; k < n; k++) if ((sum += in[k]) > 900) break;",
        "for (int k = 0; k < n; k++) sum += in[k * x];",
        "for (int k = 0; k < n; k++) sum += in[(unsigned char)(k + x + 200)];",
        "for (int k = 0; k < n; k++) sum += out[k];",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Scene scene = scene_make("float", KCC_F32, bodies[i]);
        assert_ok(kcc_tuning_pin_plan(scene.kernel, "tile 1x1, stage 16"));
        assert_fails(scene_run(&scene, EXAMPLE_LENGTH, MOST_THREADS, (float[MOST_THREADS]){0}),
                     "fetched ahead");
        scene_free(&scene);
    }
}
