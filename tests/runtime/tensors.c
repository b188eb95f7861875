// Memory, views, copies and .npy files.
#include "tests/runtime/fixture.h"

#include "support/file.h"

#include <stdlib.h>

TestSuite(tensors, .timeout = 120);

Test(tensors, bad_requests_leave_the_device_usable) {
    kcc_device *device = test_device();
    kcc_tensor *tensor = NULL, *a = counting(KCC_SHAPE(2, 3));
    assert_refused(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(2, -1), &tensor), "negative extent");
    assert_refused(kcc_tensor_create(device, KCC_F32, (kcc_shape){.rank = 7}, &tensor),
                   "rank must be 1 to 6");
    assert_refused(kcc_tensor_create(device, 99, KCC_SHAPE(1), &tensor), "element type");
    assert_status(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(1L << 44), &tensor), KCC_ERROR_MEMORY,
                  "out of memory");
    assert_status(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(1L << 40, 1L << 40), &tensor),
                  KCC_ERROR_MEMORY, "too large");
    assert_status(kcc_tensor_create(device, KCC_U8, KCC_SHAPE(0, (1L << 48) + 1), &tensor), KCC_ERROR_MEMORY,
                  "too large");
    assert_ok(kcc_tensor_create(device, KCC_U8, KCC_SHAPE(0, 1L << 48), &tensor));
    assert_refused(kcc_tensor_read(a, &(int){0}, sizeof(int)),
                   "has 4 bytes, but the tensor, int [2][3], has 24");
    assert_refused(kcc_tensor_slice(a, 1, 2, 4, &tensor), "whose extent is 3");
    assert_refused(kcc_tensor_row(a, 2, &tensor), "no row 2");
    assert_refused(kcc_tensor_reshape(a, KCC_SHAPE(5), &tensor), "counts of elements differ");
    assert_refused(kcc_tensor_reshape(slice(a, 1, 0, 2), KCC_SHAPE(4), &tensor), "contiguous");
    assert_refused(kcc_tensor_copy(a, counting(KCC_SHAPE(3, 2))), "cannot copy int [3][2] to int [2][3]");
    assert_refused(kcc_tensor_fill(a, 0.5), "must be int");
    assert_holds(a, int, 0, 1, 2, 3, 4, 5);
}

Test(tensors, views_share_and_keep_their_storage) {
    kcc_tensor *whole = counting(KCC_SHAPE(2, 3, 2)), *row = NULL, *flat = NULL;
    kcc_tensor *corner = slice(slice(whole, 1, 1, 3), 2, 1, 2);
    assert_ok(kcc_tensor_row(whole, 1, &row));
    assert_ok(kcc_tensor_reshape(whole, KCC_SHAPE(12), &flat));
    kcc_tensor_free(whole);
    assert_holds(corner, int, 3, 5, 9, 11);
    assert_ok(kcc_tensor_write(corner, (int[]){-1, -2, -3, -4}, 4 * sizeof(int)));
    assert_holds(row, int, 6, 7, 8, -3, 10, -4);
    assert_ok(kcc_tensor_fill(corner, 1000));
    assert_ok(kcc_tensor_copy(slice(flat, 0, 1, 12), slice(flat, 0, 0, 11)));
    assert_holds(flat, int, 0, 0, 1, 2, 1000, 4, 1000, 6, 7, 8, 1000, 10);
}

Test(tensors, any_element_fills) {
    kcc_tensor *reals = zeros(KCC_F64, KCC_SHAPE(3, 4)), *halves = zeros(KCC_F16, KCC_SHAPE(3));
    assert_ok(kcc_tensor_fill(slice(reals, 1, 1, 4), 0.1));
    assert_holds(reals, double, 0, 0.1, 0.1, 0.1, 0, 0.1, 0.1, 0.1, 0, 0.1, 0.1, 0.1);
    assert_ok(kcc_tensor_fill(halves, 1.5));
    assert_holds(halves, uint16_t, 0x3e00, 0x3e00, 0x3e00);
    static const Padded padded = {1, 2, 3};
    Padded host[5];
    kcc_tensor *items = zeros(KCC_STRUCT(Padded), KCC_SHAPE(5));
    assert_ok(kcc_tensor_fill(items, KCC_VALUE(padded)));
    assert_ok(kcc_tensor_read(items, host, sizeof host));
    for (int i = 0; i < 5; i++) cr_assert(host[i].tag == 1 && host[i].weight == 2 && host[i].count == 3);

    kcc_tensor_free(reals); // and whatever takes its place is zeroed
    assert_ok(kcc_device_trim(test_device()));
    assert_holds(zeros(KCC_F64, KCC_SHAPE(3, 4)), double, [11] = 0);
}

// A GPU recycles small blocks: here more than it keeps, in sizes that repeat, freed behind a launch.
Test(tensors, freed_memory_comes_back_zeroed_and_to_one_owner) {
    enum { COUNT = 40, SIZES = 3 };
    kcc_tensor *tensors[COUNT];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < COUNT; i++) {
            tensors[i] = zeros(KCC_I32, KCC_SHAPE(1, 1 + i % SIZES));
            assert_ok(kcc_launch(kernel("increment"), KCC_CONFIG(.threads = {1}), tensors[i], i));
        }
        for (int i = 0; i < COUNT; i++) {
            int host[SIZES];
            assert_ok(kcc_tensor_read(tensors[i], host, kcc_tensor_bytes(tensors[i])));
            cr_assert_eq(host[0], i);
            assert_ok(kcc_launch(kernel("increment"), KCC_CONFIG(.threads = {1}), tensors[i], 100));
            kcc_tensor_free(tensors[i]);
        }
        if (round) assert_ok(kcc_device_trim(test_device()));
    }
}

Test(tensors, large_copies_arrive_whole) {
    enum { COUNT = 10000019 };
    kcc_tensor *a = counting(KCC_SHAPE(1, COUNT));
    assert_ok(kcc_launch(kernel("increment"), KCC_CONFIG(.threads = {COUNT}), a, 5));
    int *host = calloc(COUNT, sizeof *host), wrong = 0;
    assert_ok(kcc_tensor_read(a, host, COUNT * sizeof *host));
    for (int i = 0; i < COUNT; i++) wrong += host[i] != i + 5;
    free(host);
    cr_assert_eq(wrong, 0);
}

Test(tensors, the_host_reaches_pinned_and_unified_memory) {
    for (kcc_memory memory = KCC_MEMORY_PINNED; memory <= KCC_MEMORY_UNIFIED; memory++) {
        KCC_SCOPED(tensor) a = NULL;
        assert_ok(kcc_tensor_create_in(test_device(), memory, KCC_I32, KCC_SHAPE(1, 2), &a));
        int *data = kcc_tensor_data(a);
        data[1] = 7;
        assert_ok(kcc_launch(kernel("increment"), KCC_CONFIG(.threads = {2}), a, 1));
        assert_ok(kcc_sync(test_device()));
        cr_assert(data[0] == 1 && data[1] == 8);
        assert_holds(slice(a, 1, 1, 2), int, 8);
    }
}

// With one GPU, the peer is a second handle of it.
Test(tensors, devices_copy_to_each_other) {
    size_t count = 0;
    assert_ok(kcc_device_list(NULL, 0, &count));
    KCC_SCOPED(device) cpu = NULL;
    KCC_SCOPED(device) peer = NULL;
    assert_ok(kcc_device_open("cpu", &cpu));
    assert_ok(kcc_device_open(test_on_gpu() && count > 2 ? "cuda:1" : NULL, &peer));
    kcc_tensor *a = counting(KCC_SHAPE(2, 3)), *on_cpu = NULL, *on_peer = NULL;
    assert_ok(kcc_tensor_create(cpu, KCC_I32, KCC_SHAPE(2, 2), &on_cpu));
    assert_ok(kcc_tensor_create(peer, KCC_I32, KCC_SHAPE(2, 2), &on_peer));
    assert_ok(kcc_tensor_copy(on_cpu, slice(a, 1, 1, 3)));
    assert_ok(kcc_tensor_copy(on_peer, on_cpu));
    assert_holds(on_peer, int, 1, 2, 4, 5);

    kcc_status status = kcc_device_enable_peer(test_device(), peer);
    if (status == KCC_ERROR_UNAVAILABLE && count > 2) return;
    assert_ok(status);
    assert_ok(kcc_launch(kernel("set_late"), ONE_THREAD, on_peer, 9));
    assert_holds(on_peer, int, 9, 2, 4, 5);
    assert_ok(kcc_tensor_copy(slice(a, 1, 0, 2), on_peer));
    assert_holds(a, int, 9, 2, 2, 4, 5, 5);
}

static const char *npy_write(const char *header, const void *data, size_t size) {
    const char *path = test_scratch("made.npy");
    unsigned char start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, strlen(header), 0};
    Bytes parts[] = {{start, sizeof start}, {header, strlen(header)}, {data, size}};
    cr_assert(file_replace(AT_FDCWD, path, parts, COUNT_OF(parts), 0600));
    return path;
}

Test(tensors, npy_files_load_and_save) {
    kcc_device *device = test_device();
    kcc_tensor *loaded = NULL;
    const char *path = test_scratch("saved.npy");
    assert_ok(kcc_tensor_save(slice(counting(KCC_SHAPE(2, 3)), 1, 1, 3), path));
    assert_ok(kcc_tensor_load(device, path, &loaded));
    cr_assert_eq(kcc_tensor_shape(loaded).rank, 2);
    assert_holds(loaded, int, 1, 2, 4, 5);

    static const char columns[] = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n";
    assert_ok(kcc_tensor_load(device, npy_write(columns, "\0\1\0\2\0\3\0\4\0\5\1\0", 12), &loaded));
    assert_holds(loaded, short, 1, 3, 5, 2, 4, 256);
    assert_status(kcc_tensor_load(device, npy_write(columns, "\0\1", 2), &loaded), KCC_ERROR_FILE,
                  "2 of 12 bytes");
    assert_status(kcc_tensor_load(device, npy_write("{'descr': '<U8'}", "", 0), &loaded), KCC_ERROR_FILE,
                  "elements");
    assert_status(kcc_tensor_load(device, test_write("text.npy", "1, 2, 3, 4"), &loaded), KCC_ERROR_FILE,
                  "not a .npy file");
    assert_status(kcc_tensor_load(device, test_write("two.npz", "PK\3\4 and so on"), &loaded), KCC_ERROR_FILE,
                  "numpy.savez");
    assert_status(kcc_tensor_load(device, test_scratch("."), &loaded), KCC_ERROR_FILE, "Is a directory");
    static const char huge[] = "{'descr': '|u1', 'fortran_order': False, 'shape': ( 1000000, 100000000), }\n";
    assert_status(kcc_tensor_load(device, npy_write(huge, "", 0), &loaded), KCC_ERROR_FILE, "cut short");
    static const char as_text[] = "{'descr': '|u1', 'fortran_order': False, 'shape': (1,), }\r";
    assert_status(kcc_tensor_load(device, npy_write(as_text, "\n\7", 2), &loaded), KCC_ERROR_FILE, "damaged");
    assert_status(kcc_tensor_save(counting(KCC_SHAPE(1)), test_scratch("no/such.npy")), KCC_ERROR_FILE,
                  "cannot write");
    assert_refused(kcc_tensor_save(zeros(KCC_BF16, KCC_SHAPE(1)), path), "no type for bfloat16");
    assert_ok(kcc_tensor_load(device, path, &loaded));
}
