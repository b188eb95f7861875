// Allocation and copies. Each timing ends when the device is done.
#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"
#include "bench/race.h"

enum { SMALL_BYTES = 1 << 20, REPEATS = 50, ALLOCATION_ROUNDS = 11, TRANSFER_ROUNDS = 9 };

static void allocate_with_driver(void *device) {
    __typeof__(cuMemAlloc) *allocate = DRIVER_FIND(cuMemAlloc);
    __typeof__(cuMemFree) *release = DRIVER_FIND(cuMemFree);
    for (int i = 0; i < REPEATS; i++) {
        CUdeviceptr address;
        driver_check(allocate(&address, SMALL_BYTES), "cuMemAlloc");
        driver_check(release(address), "cuMemFree");
    }
    CHECK(kcc_sync(device));
}

static void allocate_with_kcc(void *device) {
    for (int i = 0; i < REPEATS; i++) {
        KCC_SCOPED(tensor) tensor = NULL;
        CHECK(kcc_tensor_create(device, KCC_U8, KCC_SHAPE(SMALL_BYTES), &tensor));
    }
    CHECK(kcc_sync(device));
}

void section_memory(Bench *bench) {
    Racer racers[] = {
        {.name = "cuMemAlloc and cuMemFree, 1 MiB", .run = driver_enter(bench) ? allocate_with_driver : NULL},
        {.name = "kcc_tensor_create, zeroed, and _free", .run = allocate_with_kcc}};
    race_run(bench, racers, COUNT_OF(racers), ALLOCATION_ROUNDS, bench_device(bench));
    race_print(racers, COUNT_OF(racers), REPEATS);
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
