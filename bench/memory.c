// Allocation and copies. Each timing ends when the device is done.
#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"
#include "bench/race.h"

enum { SMALL_BYTES = 1 << 20, REPEATS = 200, ALLOCATION_ROUNDS = 21, TRANSFER_ROUNDS = 9 };

typedef struct Allocators {
    kcc_device *device;
    CUmemoryPool pool;
} Allocators;

static void pool_cycle(const Allocators *allocators, bool zeroes) {
    __typeof__(cuMemAllocFromPoolAsync) *allocate = DRIVER_FIND(cuMemAllocFromPoolAsync);
    __typeof__(cuMemsetD8Async) *fill = DRIVER_FIND(cuMemsetD8Async);
    __typeof__(cuMemFreeAsync) *release = DRIVER_FIND(cuMemFreeAsync);
    for (int i = 0; i < REPEATS; i++) {
        CUdeviceptr address;
        driver_check(allocate(&address, SMALL_BYTES, allocators->pool, NULL), "cuMemAllocFromPoolAsync");
        if (zeroes) driver_check(fill(address, 0, SMALL_BYTES, NULL), "cuMemsetD8Async");
        driver_check(release(address, NULL), "cuMemFreeAsync");
    }
    CHECK(kcc_sync(allocators->device));
}

static void allocate_from_pool(void *allocators) { pool_cycle(allocators, false); }
static void allocate_zeroed_from_pool(void *allocators) { pool_cycle(allocators, true); }

static void tensors_cycle(const Allocators *allocators, int size_step) {
    for (int i = 0; i < REPEATS; i++) {
        KCC_SCOPED(tensor) tensor = NULL;
        CHECK(kcc_tensor_create(allocators->device, KCC_U8, KCC_SHAPE(SMALL_BYTES - i * size_step), &tensor));
    }
    CHECK(kcc_sync(allocators->device));
}

static void allocate_one_size(void *allocators) { tensors_cycle(allocators, 0); }
static void allocate_new_sizes(void *allocators) { tensors_cycle(allocators, 256); }

// The peer is the driver at its best: a stream-ordered pool that keeps its memory. Both sides hold another
// allocation meanwhile, as programs do.
void section_memory(Bench *bench) {
    Allocators allocators = {.device = bench_device(bench)};
    KCC_SCOPED(tensor) held = NULL;
    CHECK(kcc_tensor_create(allocators.device, KCC_U8, KCC_SHAPE(SMALL_BYTES), &held));
    CUdeviceptr pooled = 0;
    if (driver_enter(bench)) {
        CUdevice gpu;
        DRIVER(cuCtxGetDevice, &gpu);
        DRIVER(cuDeviceGetDefaultMemPool, &allocators.pool, gpu);
        DRIVER(cuMemPoolSetAttribute, allocators.pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
               &(cuuint64_t){UINT64_MAX});
        DRIVER(cuMemAllocFromPoolAsync, &pooled, SMALL_BYTES, allocators.pool, NULL);
    }
    Racer racers[] = {
        {.name = "the driver's pool, 1 MiB, zeroed", .run = pooled ? allocate_zeroed_from_pool : NULL},
        {.name = "the same, not zeroed", .run = pooled ? allocate_from_pool : NULL},
        {.name = "kcc_tensor_create and _free", .run = allocate_one_size},
        {.name = "the same, of a new size each time", .run = allocate_new_sizes}};
    race_run(bench, racers, COUNT_OF(racers), ALLOCATION_ROUNDS, &allocators);
    race_print(racers, COUNT_OF(racers), REPEATS);
    if (pooled) DRIVER(cuMemFreeAsync, pooled, NULL);
}

typedef struct Transfer {
    kcc_tensor *tensor;
    CUdeviceptr address;
    char *host;
    size_t size;
} Transfer;

static void write_with_driver(void *context) {
    const Transfer *transfer = context;
    DRIVER(cuMemcpyHtoD, transfer->address, transfer->host, transfer->size);
    DRIVER(cuStreamSynchronize, NULL);
}

static void read_with_driver(void *context) {
    const Transfer *transfer = context;
    DRIVER(cuMemcpyDtoH, transfer->host, transfer->address, transfer->size);
}

static void write_with_kcc(void *context) {
    const Transfer *transfer = context;
    CHECK(kcc_tensor_write(transfer->tensor, transfer->host, transfer->size));
}

static void read_with_kcc(void *context) {
    const Transfer *transfer = context;
    CHECK(kcc_tensor_read(transfer->tensor, transfer->host, transfer->size));
}

static void transfer_row(Bench *bench, const char *kind, char *host, size_t size) {
    Transfer transfer = {.host = host, .size = size};
    CHECK(kcc_tensor_create(bench->tuned, KCC_U8, KCC_SHAPE((int64_t)size), &transfer.tensor));
    transfer.address = (uintptr_t)kcc_tensor_data(transfer.tensor);
    bool is_gpu = kcc_device_describe(bench->tuned)->is_gpu;
    Racer racers[] = {{.run = is_gpu ? write_with_driver : NULL},
                      {.run = write_with_kcc},
                      {.run = is_gpu ? read_with_driver : NULL},
                      {.run = read_with_kcc}};
    for (size_t i = 0; i < size; i++) host[i] = (char)(i % 251);
    race_run(bench, racers, COUNT_OF(racers), TRANSFER_ROUNDS, &transfer);
    memset(host, 0, size);
    read_with_kcc(&transfer);
    for (size_t i = 0; i < size; i++) bench->wrong |= host[i] != (char)(i % 251);
    kcc_tensor_free(transfer.tensor);

    printf("%-9s %4zu MiB", kind, size >> 20);
    for (const Racer *pair = racers; pair < racers + COUNT_OF(racers); pair += 2) {
        for (int i = 0; i < 2; i++) bench_cell(9, 1, (double)size / pair[i].seconds / 1e9, "");
        bench_cell(9, 2, pair[0].seconds / pair[1].seconds, "x");
    }
    putchar('\n');
}

void section_transfer(Bench *bench) {
    static const size_t sizes[] = {16 << 20, 64 << 20, 256 << 20};
    driver_enter(bench);
    printf("%-18s %9s %9s %9s %9s %9s %9s\n", "GB/s", "cuMemcpy", "write", "gain", "cuMemcpy", "read",
           "gain");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *host = malloc(sizes[i]);
        if (!host) err(1, "malloc");
        transfer_row(bench, "ordinary", host, sizes[i]);
        free(host);
    }
    KCC_SCOPED(tensor) pinned = NULL;
    size_t largest = sizes[COUNT_OF(sizes) - 1];
    CHECK(
        kcc_tensor_create_in(bench->tuned, KCC_MEMORY_PINNED, KCC_U8, KCC_SHAPE((int64_t)largest), &pinned));
    transfer_row(bench, "pinned", kcc_tensor_data(pinned), largest);
}
