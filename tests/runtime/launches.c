// Arguments, shapes and launch sizes.
#include "tests/runtime/fixture.h"

TestSuite(launches, .timeout = 120);

Test(launches, kernels_assemble) {
    test_assemble(test_data("tests/runtime/kernels.kc"), NULL);
    test_assemble(test_data("tests/runtime/generics.kc"),
                  (const char *[]){"--instance", "scale=float", NULL});
}

Test(launches, arguments_arrive_intact) {
    Padded padded = {'p', 2.5, -300};
    kcc_tensor *out = zeros(KCC_F64, KCC_SHAPE(6));
    assert_ok(
        kcc_launch(kernel("gather_arguments"), ONE_THREAD, -7, KCC_VALUE(padded), out, 2000000000L, 0.1));
    assert_holds(out, double, -7, 'p', 2.5, -300, 2000000000, 0.1F);
    assert_ok(kcc_launch(kernel("gather_arguments"), ONE_THREAD, 'c', KCC_VALUE(padded), out, true, 3));
    assert_holds(out, double, 'c', 'p', 2.5, -300, 1, 3);

    kcc_tensor *items = upload(KCC_STRUCT(Padded), KCC_SHAPE(1), &padded);
    assert_ok(kcc_launch(kernel("weigh"), ONE_THREAD, items));
    assert_ok(kcc_tensor_read(items, &padded, sizeof padded));
    cr_assert_eq(padded.weight, -297.5);

    kcc_tensor *a = zeros(KCC_I32, KCC_SHAPE(2)), *source = counting(KCC_SHAPE(9));
    assert_ok(kcc_launch(kernel("point"), KCC_CONFIG(.grid = {1}, .block = {2}), a, NULL));
    assert_ok(kcc_launch(kernel("point"), ONE_THREAD, a, KCC_POINTER((int *)kcc_tensor_data(source) + 8)));
    assert_holds(a, int, 8, -1);
}

Test(launches, views_and_vectors_bind) {
    kcc_tensor *whole = counting(KCC_SHAPE(3, 3));
    assert_ok(kcc_launch(kernel("increment"), KCC_CONFIG(.threads = {2, 2}),
                         slice(slice(whole, 0, 1, 3), 1, 0, 2), 10));
    assert_holds(whole, int, 0, 1, 2, 13, 14, 5, 16, 17, 8);

    kcc_tensor *lanes = upload(KCC_F32, KCC_SHAPE(2, 2, 4), (float[16]){1, 2, 3, 4, [12] = 5, 6, 7, 8});
    assert_ok(kcc_launch(kernel("swap_lanes"), KCC_CONFIG(.threads = {1, 2}), slice(lanes, 1, 1, 2)));
    assert_holds(lanes, float, 1, 2, 3, 4, [12] = 8, 7, 6, 5);
}

Test(launches, wrong_arguments_are_named) {
    kcc_kernel *add = kernel("add"), *gather = kernel("gather_arguments");
    kcc_tensor *f = zeros(KCC_F32, KCC_SHAPE(4)), *i = zeros(KCC_I32, KCC_SHAPE(4, 4)),
               *out = zeros(KCC_F64, KCC_SHAPE(6));
    Padded padded = {0};
    long other = 0;
    assert_refused(kcc_launch(add, ONE_THREAD, f, f),
                   "add(const float a[N], const float b[N], float c[N]) takes 3 arguments, but got 2");
    assert_refused(kcc_launch(add, ONE_THREAD, f, i, f),
                   "cannot launch 'add': b must hold float, but holds int");
    assert_refused(kcc_launch(add, ONE_THREAD, f, f, zeros(KCC_F32, KCC_SHAPE(4, 1))),
                   "c must have rank 1, but has the shape [4][1]");
    assert_refused(kcc_launch(add, ONE_THREAD, f, 1, f), "b must be a tensor, but is an integer");
    assert_refused(kcc_launch(add, ONE_THREAD, f, NULL, f), "b must be a tensor, but is NULL");
    assert_refused(kcc_launch(add, ONE_THREAD, f, (void *)&other, f), "a host pointer");
    assert_refused(kcc_launch(gather, ONE_THREAD, 128, KCC_VALUE(padded), out, 0, 0),
                   "c is 128, which does not fit");
    assert_refused(kcc_launch(gather, ONE_THREAD, 0, KCC_VALUE(padded), out, 1.0, 0),
                   "i must be int, but is a floating-point number");
    assert_refused(kcc_launch(gather, ONE_THREAD, 0, KCC_VALUE(other), out, 0, 0),
                   "padded has size 8 and alignment 8, but Padded has size 24");
    assert_refused(kcc_launch(kernel("weigh"), ONE_THREAD, zeros(KCC_STRUCT(kcc_shape), KCC_SHAPE(1))),
                   "the kernel's Padded has size 24");
    assert_refused(kcc_launch(kernel("point"), ONE_THREAD, slice(i, 1, 0, 2), NULL), "must be contiguous");
    assert_refused(kcc_launch(kernel("swap_lanes"), ONE_THREAD, zeros(KCC_F32, KCC_SHAPE(1, 1, 3))),
                   "last extent must be 4, but is 3");
    assert_refused(kcc_launch_with(NULL, ONE_THREAD, NULL, 0), "'kernel' is NULL");

    kcc_tensor *odd = NULL, *repeating = NULL, *foreign = NULL;
    assert_ok(kcc_tensor_reshape(slice(zeros(KCC_F32, KCC_SHAPE(5)), 0, 1, 5), KCC_SHAPE(1, 1, 4), &odd));
    assert_refused(kcc_launch(kernel("swap_lanes"), ONE_THREAD, odd), "a is not aligned to 16 bytes");
    assert_ok(kcc_tensor_wrap(test_device(), KCC_I32, KCC_SHAPE(2, 4), (int64_t[]){2, 1}, kcc_tensor_data(i),
                              &repeating));
    assert_refused(kcc_launch(kernel("increment"), ONE_THREAD, repeating, 1), "overlaps itself");
    KCC_SCOPED(device) second = NULL;
    assert_ok(kcc_device_open("cpu", &second));
    assert_ok(kcc_tensor_create(second, KCC_F32, KCC_SHAPE(4), &foreign));
    assert_refused(kcc_launch(add, ONE_THREAD, f, foreign, f), "b is on another device");
    assert_ok(kcc_launch(add, ONE_THREAD, f, f, f));
    assert_ok(kcc_sync(test_device()));
}

Test(launches, shape_errors_say_where_the_extent_came_from) {
    kcc_tensor *a = zeros(KCC_F32, KCC_SHAPE(2, 256)), *b = zeros(KCC_F32, KCC_SHAPE(512, 3)),
               *c = zeros(KCC_F32, KCC_SHAPE(2, 3));
    assert_refused(kcc_launch(kernel("product"), ONE_THREAD, a, b, c), "b has 512 rows, but K is 256 from a");
    assert_refused(kcc_launch(kernel("product"), ONE_THREAD, a, slice(b, 0, 0, 256), a),
                   "c has 256 columns, but N is 3 from b");
    kcc_tensor *three = counting(KCC_SHAPE(3)), *four = counting(KCC_SHAPE(4));
    assert_refused(kcc_launch(kernel("lengths"), ONE_THREAD, three, three, three),
                   "row has 3 elements, but N + 1 is 4, as N is 3 from y");
    assert_refused(kcc_launch(kernel("lengths"), ONE_THREAD, four, three, four),
                   "three has 4 elements, but must have 3");
    assert_ok(kcc_launch(kernel("lengths"), ONE_THREAD, four, three, three));
    assert_holds(three, int, 3, 1, 2);
}

Test(launches, missing_shapes_are_inferred) {
    kcc_type type = KCC_NO_TYPE;
    kcc_shape shape;
    kcc_argument arguments[3] = {[1] = KCC_ARGUMENT(zeros(KCC_F32, KCC_SHAPE(5, 7)))};
    assert_refused(kcc_kernel_infer(kernel("product"), arguments, 3, NULL, 2, &type, &shape), "depends on M");
    assert_ok(
        kcc_kernel_infer(kernel("product"), arguments, 3, (kcc_extent[]){{"M", 2}, {0}}, 0, &type, &shape));
    cr_assert(type == KCC_F32 && shape.rank == 2 && shape.extents[0] == 2 && shape.extents[1] == 5);
    arguments[1] = KCC_ARGUMENT(counting(KCC_SHAPE(9)));
    assert_ok(kcc_kernel_infer(kernel("lengths"), arguments, 3, NULL, 0, &type, &shape));
    cr_assert(type == KCC_I32 && shape.rank == 1 && shape.extents[0] == 10);

    const kcc_parameter *padded = &kcc_kernel_signature(kernel("gather_arguments"))->parameters[1];
    cr_assert(padded->field_count == 3 && padded->fields[1].offset == offsetof(Padded, weight));
    cr_assert_str_eq(padded->fields[1].name, "weight");
}

static kcc_tensor *geometry_of(kcc_config config) {
    kcc_tensor *out = zeros(KCC_I64, KCC_SHAPE(7));
    assert_ok(kcc_launch(kernel("geometry"), config, out));
    return out;
}

Test(launches, sizes_round_up_and_have_limits) {
    assert_holds(geometry_of(KCC_CONFIG(.threads = {257})), long, 2, 1, 1, 256, 1, 1, 512);
    assert_holds(geometry_of(KCC_CONFIG(.threads = {17, 16})), long, 2, 1, 1, 16, 16, 1, 512);
    assert_holds(geometry_of(KCC_CONFIG(.threads = {1, 9, 9})), long, 1, 2, 3, 1, 8, 4, 192);
    assert_holds(geometry_of(KCC_CONFIG(.grid = {3, 2}, .block = {1024})), long, 3, 2, 1, 1024, 1, 1, 6144);

    kcc_kernel *geometry = kernel("geometry");
    kcc_tensor *out = zeros(KCC_I64, KCC_SHAPE(7)), *one = zeros(KCC_I32, KCC_SHAPE(1));
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.threads = {1}, .grid = {1}), out), "not both");
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.threads = {-1}), out), ".threads is negative");
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.grid = {1}, .block = {33, 32}), out),
                   "at most 1024 threads");
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.grid = {1}, .block = {1, 1, 65}), out),
                   "z must be from 1 to 64");
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.grid = {1, 65536}), out), "65536 blocks in y");
    assert_refused(kcc_launch(geometry, KCC_CONFIG(.threads = {INT64_MAX}), out), "blocks in x");
    assert_refused(kcc_launch(kernel("fixed_block"), ONE_THREAD, one), "the kernel's [block] is 8x4x1");
    assert_ok(kcc_launch(kernel("fixed_block"), KCC_CONFIG(.threads = {1}), one));
    assert_holds(one, int, 32);
}

Test(launches, empty_work_does_nothing) {
    assert_holds(geometry_of(KCC_CONFIG(.threads = {0})), long, [6] = 0);
    assert_holds(geometry_of(KCC_CONFIG(.threads = {0, 5})), long, [6] = 0);
    kcc_tensor *empty = zeros(KCC_F32, KCC_SHAPE(0));
    assert_ok(kcc_launch(kernel("add"), KCC_CONFIG(.threads = {64}), empty, empty, empty));
    assert_ok(kcc_tensor_read(empty, NULL, 0));
    assert_holds(geometry_of(ONE_THREAD), long, 1, 1, 1, 1, 1, 1, 1);
}

Test(launches, indices_and_offsets_are_wide) {
    kcc_tensor *out = zeros(KCC_I64, KCC_SHAPE(1));
    assert_ok(kcc_launch(kernel("furthest"), KCC_CONFIG(.threads = {(1L << 31) + 1024}), out));
    assert_holds(out, long, (1L << 31) + 1023);

    kcc_tensor *huge = zeros(KCC_F32, KCC_SHAPE(24000, 24000));
    assert_ok(kcc_launch(kernel("set_last"), ONE_THREAD, huge, 42));
    assert_holds(slice(slice(huge, 0, 23999, 24000), 1, 23998, 24000), float, 0, 42);
}

Test(launches, shared_memory_is_laid_out) {
    kcc_tensor *out = zeros(KCC_I64, KCC_SHAPE(4)), *one = zeros(KCC_I32, KCC_SHAPE(1));
    assert_ok(kcc_launch(kernel("two_shared"), KCC_CONFIG(.grid = {1}, .block = {4}), out, 3));
    assert_holds(out, long, 303, 203, 103, 3);

    kcc_kernel *large = kernel("large_shared");
    int most = (int)(kcc_device_describe(test_device())->max_shared_bytes / sizeof(int)) - 256;
    int past_opt_in = most < 49152 / 4 ? most : 49152 / 4; // GPUs before sm_70 have no more
    assert_ok(kcc_launch(large, KCC_CONFIG(.grid = {1}), one, past_opt_in));
    assert_holds(one, int, past_opt_in);
    assert_ok(kcc_launch(large, KCC_CONFIG(.grid = {1}), one, most));
    assert_holds(one, int, most);
    assert_refused(kcc_launch(large, KCC_CONFIG(.grid = {1}), one, most + 1), "bytes of shared memory");
    assert_refused(kcc_launch(large, KCC_CONFIG(.grid = {1}), one, -1), "shared");
    assert_refused(kcc_launch(large, KCC_CONFIG(.grid = {1}, .shared_bytes = SIZE_MAX), one, 1),
                   "bytes of shared memory");
}

// The launch-sized array starts at the next multiple of 16 bytes, whether or not the others fit PTX's
// variables.
Test(launches, shared_memory_fills_every_device_alike) {
    int most = (int)kcc_device_describe(test_device())->max_shared_bytes;
    const int lengths[][2] = {{5, 2}, {11, 49142}, {49153, 7}, {21, most - 45}};
    kcc_tensor *sum = zeros(KCC_I32, KCC_SHAPE(1));
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        int room = most - (lengths[i][0] + lengths[i][1] + 8 + 15) / 16 * 16;
        if (room <= 0) continue; // GPUs before sm_70 have 48 KB
        kcc_module *module = test_module(
            test_format("#define EACH(t) for (int i = threadIdx.x; i < len(t); i += blockDim.x)\n"
                        "#define FILL(t) EACH(t) t[i] = 1;\n"
                        "#define ADD(t) EACH(t) atomic_add(&out[0], t[len(t) - 1 - i]);\n"
                        "[kernel] void k(int out[1], int n) {"
                        "    [shared] char a[%d]; [shared] long w[1]; [shared] char b[%d], c[n];"
                        "    FILL(a) FILL(w) FILL(b) FILL(c) sync_threads(); ADD(a) ADD(w) ADD(b) ADD(c) }",
                        lengths[i][0], lengths[i][1]));
        kcc_kernel *fill = test_kernel(module, "k");
        assert_ok(kcc_tensor_write(sum, &(int){0}, sizeof(int)));
        assert_ok(kcc_launch(fill, KCC_CONFIG(.grid = {1}), sum, room));
        assert_holds(sum, int, lengths[i][0] + lengths[i][1] + 1 + room);
        assert_refused(kcc_launch(fill, KCC_CONFIG(.grid = {1}), sum, room + 1), "bytes of shared memory");
    }
}

Test(launches, a_grid_barrier_joins_all_blocks) {
    test_require_grid_barrier();
    kcc_tensor *a = counting(KCC_SHAPE(8));
    kcc_kernel *rotate = kernel("rotate");
    assert_ok(kcc_launch(rotate, KCC_CONFIG(.grid = {4}, .block = {2}), a, 7));
    assert_holds(a, int, 6, 7, 0, 1, 2, 3, 4, 5);
    int64_t most = 0;
    assert_ok(kcc_kernel_resident_blocks(rotate, KCC_CONFIG(.block = {2}),
                                         (kcc_argument[]){KCC_ARGUMENT(a), KCC_ARGUMENT(1)}, 2, &most));
    assert_refused(kcc_launch(rotate, KCC_CONFIG(.grid = {most + 1}, .block = {2}), a, 1),
                   "all its blocks at once");
    assert_ok(kcc_launch(rotate, KCC_CONFIG(.grid = {most}, .block = {2}), a, 1));
    assert_status(kcc_sync(test_device()), KCC_ERROR_FAULT, "out of bounds");
}
