// Numbers and names at and past their limits.
#include "tests/runtime/fixture.h"

#include "given.h"

#include <dlpack/dlpack.h>
#include <kcc/algorithms.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

TestSuite(values, .timeout = 240);

#define assert_too_large(call) assert_status(call, KCC_ERROR_MEMORY, "memory")

static void shapes_try(kcc_device *device) {
    const int64_t most = INT64_C(1) << 48;
    kcc_tensor *vector = zeros(KCC_I32, KCC_SHAPE(4)), *made = vector;
    assert_refused(kcc_tensor_create(device, KCC_NO_TYPE, KCC_SHAPE(1), &made), "element type");
    cr_assert_null(made);
    assert_refused(kcc_tensor_create(device, UINTPTR_MAX, KCC_SHAPE(1), &made), "element type");
    assert_refused(kcc_tensor_create_in(device, -1, KCC_U8, KCC_SHAPE(1), &made), "no kind of memory");
    static const int ranks[] = {INT_MIN, -1, 0, KCC_MAX_RANK + 1, INT_MAX};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        assert_refused(kcc_tensor_create(device, KCC_U8, (kcc_shape){.rank = ranks[i]}, &made), "rank");
        assert_refused(kcc_tensor_reshape(vector, (kcc_shape){.rank = ranks[i]}, &made), "rank");
    }
    const int64_t least = INT64_MIN;
    assert_refused(
        kcc_tensor_create(device, KCC_U8, KCC_SHAPE(least, least, least, least, least, least), &made),
        "negative extent");
    assert_too_large(kcc_tensor_create(device, KCC_U8, KCC_SHAPE(most), &made));
    assert_too_large(kcc_tensor_create_in(device, KCC_MEMORY_PINNED, KCC_F64, KCC_SHAPE(most), &made));
    assert_too_large(kcc_tensor_create(device, KCC_F64, KCC_SHAPE(INT64_MAX), &made));
    assert_too_large(kcc_tensor_upload(device, KCC_U8, KCC_SHAPE(1L << 32, 1L << 32), "", &made));
    assert_too_large(
        kcc_tensor_create(device, kcc_type_struct("Big", 1U << 31, 1), KCC_SHAPE(1L << 33), &made));
    assert_too_large(kcc_tensor_reshape(vector, KCC_SHAPE(4, 1L << 32, 1L << 32), &made));
    assert_refused(kcc_tensor_slice(vector, INT_MIN, 0, 1, &made), "no dimension");
    assert_refused(kcc_tensor_slice(vector, 0, INT64_MIN, INT64_MAX, &made), "not within");
    assert_refused(kcc_tensor_slice(vector, 0, 3, 2, &made), "not within");
    assert_refused(kcc_tensor_row(zeros(KCC_U8, KCC_SHAPE(1, 1)), INT64_MAX, &made), "no row");
    cr_assert(!kcc_tensor_stride(vector, -1) && !kcc_tensor_stride(vector, INT_MAX));
    int host[4];
    assert_refused(kcc_tensor_read(vector, host, 0), "has 0 bytes");
    assert_refused(kcc_tensor_write(vector, host, SIZE_MAX), "the host buffer has");
    assert_refused(kcc_tensor_fill_with(vector, (kcc_argument){.kind = 99}), "must be int");
    assert_refused(kcc_tensor_fill_with(vector, kcc_argument_value(host, UINT32_MAX, 4)), "has size");
}

static void strides_try(kcc_device *device) {
    kcc_tensor *made = NULL;
    char *data = kcc_tensor_data(zeros(KCC_I32, KCC_SHAPE(4)));
    kcc_shape square = KCC_SHAPE(2, 2);
    assert_too_large(kcc_tensor_wrap(device, KCC_I32, square, (int64_t[]){INT64_MAX, 1}, data, &made));
    assert_too_large(kcc_tensor_wrap(device, KCC_I32, square, (int64_t[]){INT64_MIN, 1}, data, &made));
    assert_refused(kcc_tensor_wrap(device, KCC_I32, square, (int64_t[]){-(1L << 52), 1}, data, &made),
                   "address space");
    assert_refused(kcc_tensor_wrap(device, KCC_I32, square, (int64_t[]){1, 2}, data, &made), "innermost");
    assert_refused(kcc_tensor_wrap(device, KCC_I32, square, NULL, data + 1, &made), "not aligned");
    assert_refused(kcc_tensor_wrap(device, KCC_I32, square, NULL, NULL, &made), "NULL");

    // One row, repeated more often than any memory holds.
    assert_ok(kcc_tensor_wrap(device, KCC_I32, KCC_SHAPE(1L << 46, 4), (int64_t[]){0, 1}, data, &made));
    assert_refused(kcc_tensor_fill(made, 1), "overlaps itself");
    assert_refused(kcc_tensor_copy(made, made), "overlaps itself");
    assert_too_large(kcc_tensor_save(made, test_scratch("huge.npy")));

    DLManagedTensor managed = {.dl_tensor = {data, {kDLCPU, 0}, 1, .dtype = {kDLInt, 32, 1}}};
    assert_refused(kcc_tensor_from_dlpack(device, &managed, &made), "NULL");
    managed.dl_tensor.shape = (int64_t[7]){1, 1, 1, 1, 1, 1, 1};
    managed.dl_tensor.byte_offset = -UINT64_C(4096);
    assert_refused(kcc_tensor_from_dlpack(device, &managed, &made), "address space");
    managed.dl_tensor.byte_offset = 0;
    for (managed.dl_tensor.ndim = -1; managed.dl_tensor.ndim <= 7; managed.dl_tensor.ndim += 8)
        assert_refused(kcc_tensor_from_dlpack(device, &managed, &made), "rank");
}

Test(values, of_tensors) {
    shapes_try(test_device());
    strides_try(test_device());
    cr_assert(!kcc_type_struct("T", 0, 1) && !kcc_type_struct("T", 4, 0) && !kcc_type_struct("T", 6, 3));
    cr_assert(!kcc_type_struct("T", SIZE_MAX, 1) && !kcc_type_size(UINTPTR_MAX));
    cr_assert_str_eq(kcc_type_name(UINTPTR_MAX), "no type");
}

static void launches_try(kcc_kernel *copy, kcc_tensor *vector) {
    kcc_argument arguments[] = {KCC_ARGUMENT(vector), KCC_ARGUMENT(vector)};
    const struct {
        kcc_config config;
        const char *part;
    } wrong[] = {{{.threads = {INT64_MAX, INT64_MAX, INT64_MAX}}, "the most is"},
                 {{.threads = {INT64_MIN}}, "negative"},
                 {{.grid = {1, INT64_MAX}}, "the most is"},
                 {{.grid = {1}, .block = {INT64_MAX, INT64_MAX, INT64_MAX}}, "must be from 1"},
                 {{.grid = {1}, .block = {0, 1}}, "must be from 1"},
                 {{.grid = {1}, .shared_bytes = SIZE_MAX}, "shared memory"},
                 {{.grid = {INT32_MAX, 65535, 65535}, .cooperative = true}, "all its blocks at once"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_refused(kcc_launch_with(copy, wrong[i].config, arguments, 2), wrong[i].part);
    assert_refused(kcc_launch_with(copy, ONE_THREAD, NULL, 0), "takes 2 arguments");
    assert_refused(kcc_launch_with(copy, ONE_THREAD, arguments, SIZE_MAX), "takes 2 arguments");
    assert_refused(kcc_launch(copy, ONE_THREAD, vector, ((kcc_argument){.kind = 99})), "must be a tensor");
    assert_status(kcc_bundle_launch(&kcc_kernels_given, SIZE_MAX, ONE_THREAD, arguments, 2),
                  KCC_ERROR_NOT_FOUND, "no kernel of index");
    kcc_type type;
    kcc_shape shape;
    assert_refused(kcc_kernel_infer(copy, arguments, 2, NULL, SIZE_MAX, &type, &shape), "no parameter");
    assert_refused(
        kcc_kernel_infer(copy, (kcc_argument[2]){0}, 2, (kcc_extent[]){{"N", -1}, {0}}, 0, &type, &shape),
        "negative");
    assert_refused(kcc_tuning_pin(copy, INT_MIN), "no candidate");
    assert_ok(kcc_tuning_pin(copy, INT_MAX));
    assert_fails(kcc_launch_with(copy, ONE_THREAD, arguments, 2), "no such variant");
}

static void modules_try(kcc_device *device) {
    kcc_module *made = NULL;
    char *long_name = test_format("%0*d", 100000, 0);
    assert_status(kcc_module_load(device, long_name, NULL, &made), KCC_ERROR_FILE, "too long");
    assert_status(kcc_module_load(device, "", NULL, &made), KCC_ERROR_FILE, "cannot read");
    assert_status(kcc_module_load(device, test_data("tests"), NULL, &made), KCC_ERROR_FILE, "directory");
    const char *const empty[] = {"", NULL};
    assert_refused(kcc_module_compile(device, "", &(kcc_options){.instances = empty}, &made), "KERNEL=");
    assert_fails(kcc_module_compile(device, "", &(kcc_options){.defines = empty}, &made), "error");
    assert_fails(kcc_module_compile(device, "", &(kcc_options){.warnings = empty}, &made), "unknown warning");
    assert_refused(
        kcc_module_compile(device, "", &(kcc_options){.headers = (kcc_header[]){{"a.h", NULL}, {0}}}, &made),
        "no text");
    assert_ok(kcc_module_compile(device, "", &(kcc_options){.name = "", .include_dirs = empty}, &made));
    cr_assert_null(kcc_module_kernel_name(made, SIZE_MAX));
    assert_status(kcc_module_kernel(made, long_name, &(kcc_kernel *){NULL}), KCC_ERROR_NOT_FOUND,
                  "no kernel");
    assert_fails(kcc_module_load_image(device, "", 0, &made), test_on_gpu() ? "no code" : "only on a GPU");
    assert_fails(kcc_module_load_image(device, "", SIZE_MAX, &made),
                 test_on_gpu() ? "memory" : "only on a GPU");
}

Test(values, of_modules_and_launches) {
    kcc_kernel *copy = NULL;
    assert_ok(kcc_bundle_kernel(&kcc_kernels_given, test_device(), "copy", &copy));
    launches_try(copy, zeros(KCC_F32, KCC_SHAPE(4)));
    modules_try(test_device());
}

static void nothing_do(void *native, void *context) { (void)native, (void)context; }

Test(values, of_the_rest) {
    kcc_device *device = test_device(), *opened = device;
    static const char *const ids[] = {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_status(kcc_device_open(ids[i], &opened), KCC_ERROR_NOT_FOUND, "there is no device");
    cr_assert_null(opened);
    assert_fails(kcc_device_open("cuda:2147483647", &opened), "there is no ");
    cr_assert_str_eq(kcc_status_name(-1), "an unknown status");
    cr_assert_str_eq(kcc_version(), KCC_VERSION_TEXT);
    assert_status(kcc_fail(KCC_ERROR_FILE, "in %s", kcc_last_error()), KCC_ERROR_FILE, "in there is no ");

    kcc_queue *queue = NULL;
    assert_refused(kcc_queue_create(device, KCC_QUEUE_HOST, 0, 1, &queue), "a message size");
    assert_refused(kcc_queue_create(device, -1, 1, 1, &queue), "a kind of ends");
    assert_too_large(kcc_queue_create(device, KCC_QUEUE_HOST, SIZE_MAX, 1, &queue));
    assert_too_large(kcc_queue_create(device, KCC_QUEUE_KERNELS, 1L << 32, 1L << 32, &queue));
    assert_ok(kcc_queue_create(device, KCC_QUEUE_HOST, 1, 1, &queue));
    assert_refused(kcc_queue_push(queue, "", SIZE_MAX, 0), "bytes");
    assert_status(kcc_queue_pop(queue, &(char){0}, 1, INT64_MIN), KCC_ERROR_TIMEOUT, "stayed empty");
    assert_refused(kcc_comm_join(device, &(kcc_comm_id){0}, 0, 0, &(kcc_comm *){NULL}), "no rank");

    kcc_tensor *vector = zeros(KCC_F32, KCC_SHAPE(4)), *counts = zeros(KCC_I32, KCC_SHAPE(0));
    assert_too_large(kcc_stream_call(kcc_device_stream(device), nothing_do, NULL, &vector, SIZE_MAX));
    assert_refused(kcc_map("1", vector, (kcc_inputs){"", .count = SIZE_MAX}, NULL), "inputs at most");
    assert_refused(kcc_map("1", vector, (kcc_inputs){0}, NULL), "NULL");
    assert_refused(kcc_map("x", vector, (kcc_inputs){"x", 1, {{.kind = 99}}}, NULL), "a tensor or a number");
    assert_refused(kcc_histogram(counts, vector, 0, 1, NULL), "bins");
    assert_refused(kcc_sort(-1, vector, vector, NULL), "no order");
    assert_refused(kcc_scan(-1, vector, vector, NULL), "no reduction");

    setenv("KCC_CACHE_DIR", test_write("file", ""), true);
    assert_status(kcc_cache_clear(), KCC_ERROR_FILE, "Not a directory");
}
