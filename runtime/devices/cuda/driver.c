// Loading the driver, listing its GPUs and reporting its errors.
#include "runtime/devices/cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

// The oldest driver that kcc can use, and the version whose forms of the functions are asked for.
enum { OLDEST_VERSION = 12000 };

Driver driver;

static struct {
    int gpus;
    bool has_no_gpu; // the driver itself said so
    char error[512];
    unsigned generation;
} found;

static const char *result_text(CUresult result) {
    const char *text = NULL;
    return driver.cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "an unknown error";
}

static bool driver_find_functions(void *library) {
    __typeof__(cuDriverGetVersion) *get_version = dlsym(library, "cuDriverGetVersion");
    __typeof__(cuGetProcAddress) *find = dlsym(library, "cuGetProcAddress_v2");
    if (!get_version || get_version(&driver.version) != CUDA_SUCCESS || !find) return false;
#define ENTRY(name) {#name, (void **)&driver.name, OLDEST_VERSION},
#define LATER_ENTRY(name) {#name, (void **)&driver.name, DRIVER_DESCRIBING_VERSION},
    const struct {
        const char *name;
        void **address;
        int version;
    } entries[] = {{"cuStreamGetCaptureInfo", (void **)&driver.stream_capture_info, OLDEST_VERSION},
                   DRIVER_FUNCTIONS(ENTRY) DRIVER_DESCRIBING_FUNCTIONS(LATER_ENTRY)};
#undef ENTRY
#undef LATER_ENTRY
    for (size_t i = 0; i < COUNT_OF(entries) && entries[i].version <= driver.version; i++)
        if (find(entries[i].name, entries[i].address, entries[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                 NULL) != CUDA_SUCCESS ||
            !*entries[i].address)
            return false;
    return driver.version >= OLDEST_VERSION;
}

static void driver_load(void) {
    found.generation = system_generation();
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        (void)snprintf(found.error, sizeof found.error, "the NVIDIA driver cannot be loaded: %s", dlerror());
        return;
    }
    if (!driver_find_functions(library)) {
        (void)snprintf(found.error, sizeof found.error,
                       "the NVIDIA driver is for CUDA %d.%d, but kcc needs %d.%d or later",
                       driver.version / 1000, driver.version % 1000 / 10, OLDEST_VERSION / 1000,
                       OLDEST_VERSION % 1000 / 10);
        return;
    }
    CUresult result = driver.cuInit(0);
    if (result == CUDA_SUCCESS) result = driver.cuDeviceGetCount(&found.gpus);
    found.has_no_gpu = result == CUDA_ERROR_NO_DEVICE;
    if (result != CUDA_SUCCESS)
        (void)snprintf(found.error, sizeof found.error, "the NVIDIA driver cannot start: %s",
                       result_text(result));
}

kcc_status cuda_count(int *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    EXIT_GUARD_HOLD();
    pthread_once(&once, driver_load);
    *count = found.gpus;
    if (found.gpus && found.generation != system_generation())
        return fail(KCC_ERROR_DEVICE, "CUDA started before fork(), and only the parent process can use it");
    if (!*found.error || found.has_no_gpu || access("/dev/nvidiactl", F_OK) != 0) return KCC_OK;
    return fail(KCC_ERROR_UNAVAILABLE, "this machine has an NVIDIA GPU, but %s", found.error);
}

kcc_status cuda_describe(int index, kcc_device_info *info) {
    int count = 0, major = 0, minor = 0, shared = 0, most_shared = 0;
    TRY(cuda_count(&count));
    if (*found.error) return fail(KCC_ERROR_UNAVAILABLE, "there is no GPU to open: %s", found.error);
    if (index >= count)
        return fail(KCC_ERROR_NOT_FOUND, "there is no cuda:%d: the machine has %d GPU%s", index, count,
                    count == 1 ? "" : "s");
    *info = (kcc_device_info){.is_gpu = true};
    (void)snprintf(info->id, sizeof info->id, "cuda:%hu", (unsigned short)index);
    CUdevice gpu;
    TRY(DRIVER(NULL, cuDeviceGet, &gpu, index));
    TRY(DRIVER(NULL, cuDeviceGetName, info->name, sizeof info->name, gpu));
    TRY(DRIVER(NULL, cuDeviceTotalMem, &info->memory_bytes, gpu));
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } wanted[] = {{&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
                  {&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
                  {&shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
                  {&most_shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
                  {&info->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
                  {&info->warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
                  {&info->max_block_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        TRY(DRIVER(NULL, cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, gpu));
    info->arch = major * 10 + minor;
    // Opting in came with sm_70.
    info->max_shared_bytes = (size_t)(most_shared > shared ? most_shared : shared);
    return KCC_OK;
}

// Those that cuda.h calls uncorrectable, or of which it says that the process must be relaunched or the
// context destroyed.
static bool result_ruins_context(CUresult result) {
    enum { ERROR_CONTAINED = 226, ERROR_TENSOR_MEMORY_LEAK = 721 }; // which older toolkits' headers lack
    switch ((int)result) {
    case ERROR_CONTAINED:
    case ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE: return true;
    default: return false;
    }
}

kcc_status driver_refuse(kcc_device *device, CUresult result, const char *function) {
    if (device && result_ruins_context(result)) return fault_lose_device(device, result_text(result));
    const char *name = "no name";
    (void)driver.cuGetErrorName(result, &name);
    return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? KCC_ERROR_MEMORY : KCC_ERROR_DEVICE,
                "%s failed: %s (%s)", function, result_text(result), name ? name : "no name");
}
