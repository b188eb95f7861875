// Lists the devices, and checks that each one opens and holds data.
#include "sample.h"

static void device_try(const char *id) {
    kcc_device *device;
    kcc_tensor *tensor;
    int sent = 42, received = 0;
    CHECK(kcc_device_open(id, &device));
    CHECK(kcc_tensor_upload(device, KCC_I32, KCC_SHAPE(1), &sent, &tensor));
    CHECK(kcc_tensor_read(tensor, &received, sizeof received));
    CHECK(kcc_device_close(device));
    sample_require(received == sent, "the device changed the data");
}

int main(void) {
    size_t capacity, count;
    CHECK(kcc_device_list(NULL, 0, &capacity));
    kcc_device_info *devices = sample_allocate(capacity, sizeof *devices);
    CHECK(kcc_device_list(devices, capacity, &count));

    for (size_t i = 0; i < capacity; i++) {
        const kcc_device_info *info = &devices[i];
        printf("%s: %s\n", info->id, info->name);
        if (info->is_gpu) printf("  architecture    sm_%d\n", info->arch);
        printf("  processors      %d\n", info->processors);
        printf("  memory          %zu MiB\n", info->memory_bytes >> 20);
        printf("  largest block   %d threads, %zu KiB shared\n", info->max_block_threads,
               info->max_shared_bytes >> 10);
        device_try(info->id);
    }
    free(devices);
}
