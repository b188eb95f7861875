// The launchers of typed.kc, which the build embeds in this program.
#include "templates.h"
#include "tests/harness/device.h"
#include "typed.h"

#include <pthread.h>

static const kcc_config one = {.threads = {1}};

static kcc_tensor *upload(kcc_device *device, kcc_type type, int count, const void *host) {
    kcc_tensor *tensor;
    assert_ok(kcc_tensor_upload(device, type, KCC_SHAPE(count), host, &tensor));
    return tensor;
}

#define assert_holds(tensor, T, ...)                                                                         \
    do {                                                                                                     \
        T expected[] = {__VA_ARGS__}, found[COUNT_OF(expected)];                                             \
        assert_ok(kcc_tensor_read(tensor, found, sizeof found));                                             \
        for (size_t i = 0; i < COUNT_OF(found); i++) cr_assert_eq(found[i], expected[i], "at %zu", i);       \
    } while (0)

static void add_check(kcc_device *device) {
    kcc_tensor *a = upload(device, KCC_F32, 2, (float[]){1, 2}),
               *c = upload(device, KCC_F32, 2, (float[2]){0});
    assert_ok(typed_add(KCC_CONFIG(.threads = {2}), a, a, c));
    assert_holds(c, float, 2, 4);
}

Test(launchers, reach_each_instance_of_a_template) {
    kcc_tensor *real = upload(test_device(), KCC_F32, 1, (float[]){5}),
               *whole = upload(test_device(), KCC_I32, 1, (int[]){0});
    kcc_config single = KCC_CONFIG(.grid = {1}, .block = {1});
    assert_ok(templates_scale(single, real));
    assert_holds(real, float, 10);
    assert_ok(templates_slow_fill(single, whole));
    assert_ok(templates_scale_int_3(single, whole));
    assert_holds(whole, int, 6);
    assert_ok(templates_scale_int_3_2(single, whole));
    assert_holds(whole, int, -18);
    assert_ok(templates_sum_int_double(single, real, 1, 0.5));
    assert_holds(real, float, 1.5F);
    assert_ok(templates_sum_2(single, real));
    assert_holds(real, float, 0);
    assert_ok(templates_volume(single, whole, make_uint3(2, 3, 4), 100));
    assert_holds(whole, int, 124);
}

Test(launchers, a_missing_instance_lists_those_that_were_built) {
    kcc_kernel *kernel = NULL;
    assert_fails(kcc_bundle_kernel(&kcc_kernels_templates, test_device(), "scale<int, THREE>", &kernel),
                 "<int,3>, <int,-3>. Name one just so");
    assert_ok(kcc_bundle_kernel(&kcc_kernels_templates, test_device(), "scale<int, 3>", &kernel));
}

Test(launchers, pass_every_kind_of_argument) {
    kcc_device *device = test_device();
    add_check(device);

    kcc_tensor *reals = upload(device, KCC_F64, 7, (double[7]){0});
    assert_ok(typed_scalars(one, reals, true, -3, 65535, INT64_MIN, 1ULL << 63, 0.5, 0.1));
    assert_holds(reals, double, 1, -3, 65535, -0x1p63, 0x1p63, 0.5, 0.1);

    Shape shape = {{'s', {1, 2}}, {3, 4}, {.sides = 5}};
    kcc_tensor *shapes = upload(device, KCC_STRUCT(Shape), 1, &(Shape){0});
    assert_ok(typed_move(one, shapes, shape, make_float2(10, 20)));
    assert_ok(kcc_tensor_read(shapes, &shape, sizeof shape));
    cr_assert(shape.range.tag == 's' && shape.range.ends[1] == 2 && shape.at.y == 24 && shape.sides == 5);

    kcc_tensor *number = upload(device, KCC_I32, 1, (int[]){7});
    int pair[2] = {2, 3};
    assert_ok(typed_awkward(one, number, number, 100, KCC_VALUE(pair)));
    assert_holds(number, int, 113);
    assert_ok(typed_awkward(one, number, NULL, 100, KCC_VALUE(pair)));
    assert_holds(number, int, 105);

    kcc_queue *queue;
    assert_ok(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(int), 2, &queue));
    assert_ok(typed_send(one, queue, 42));
    assert_ok(kcc_queue_pop(queue, pair, sizeof(int), KCC_FOREVER));
    cr_assert_eq(pair[0], 42);
}

Test(launchers, choose_among_the_instances_that_were_built) {
    kcc_tensor *reals = upload(test_device(), KCC_F32, 1, (float[]){3});
    kcc_tensor *integers = upload(test_device(), KCC_I32, 1, (int[]){3});
    assert_ok(typed_scale(one, reals, KCC_ARGUMENT(0.5)));
    assert_ok(typed_scale(one, integers, KCC_ARGUMENT(2)));
    assert_ok(typed_offset(one, integers, 1));
    assert_holds(reals, float, 1.5F);
    assert_holds(integers, int, 7);
    assert_fails(typed_offset(one, reals, 1), "add --instance offset=float");
}

Test(launchers, take_their_threads_from_guards) {
    kcc_tensor *values = upload(test_device(), KCC_I32, 3, (int[]){1, 2, 3});
    assert_ok(typed_scale(KCC_CONFIG(.threads = {KCC_AUTO}), values, KCC_ARGUMENT(2)));
    assert_ok(typed_scale(KCC_CONFIG(.threads = {2}), values, KCC_ARGUMENT(5)));
    assert_holds(values, int, 10, 20, 6);
    assert_fails(typed_overrun(KCC_CONFIG(.threads = {KCC_AUTO}), values), "guards do not decide");
}

Test(launchers, check_tensors_and_indices) {
    kcc_tensor *pair = upload(test_device(), KCC_F32, 2, (float[2]){0});
    kcc_tensor *single = upload(test_device(), KCC_F32, 1, (float[1]){0});
    kcc_tensor *integer = upload(test_device(), KCC_I32, 1, (int[1]){0});
    assert_fails(typed_add(one, pair, single, pair), "N is 2 from a");
    assert_fails(typed_add(one, single, integer, single), "b must hold float");
    assert_fails(typed_add(one, NULL, pair, pair), "a must be a tensor");
    assert_fails(typed_count(one), "no tensor says on which device");
    assert_ok(typed_overrun(KCC_CONFIG(.threads = {2}), integer));
    assert_fails(kcc_sync(test_device()), "typed.kc:");
    add_check(test_device());
}

Test(launchers, load_on_each_device_that_they_meet) {
    add_check(test_device());
    for (int round = 0; round < 2; round++) {
        KCC_SCOPED(device) cpu = NULL;
        assert_ok(kcc_device_open("cpu", &cpu));
        add_check(cpu);
    }
}

Test(launchers, are_watched_on_the_check_device) {
    KCC_SCOPED(device) check = NULL;
    assert_ok(kcc_device_open("check", &check));
    add_check(check);
    assert_ok(typed_race(KCC_CONFIG(.threads = {2}), upload(check, KCC_I32, 1, (int[1]){0})));
    assert_fails(kcc_sync(check), "race");
}

static void *count_once(void *stream) {
    return typed_count(KCC_CONFIG(.threads = {1}, .stream = stream)) == KCC_OK ? stream : NULL;
}

Test(launchers, share_one_module_when_threads_race_to_load_it) {
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, count_once, kcc_device_stream(test_device())), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *succeeded;
        pthread_join(threads[i], &succeeded);
        cr_assert(succeeded);
    }
    kcc_kernel *count;
    kcc_tensor *launches;
    assert_ok(kcc_bundle_kernel(&kcc_kernels_typed, test_device(), "count", &count));
    assert_ok(kcc_launch(count, one));
    assert_ok(kcc_bundle_variable(&kcc_kernels_typed, test_device(), "launches", &launches));
    assert_holds(launches, int, COUNT_OF(threads) + 1);
}
