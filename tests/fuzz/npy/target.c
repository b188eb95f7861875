// Fuzzes .npy files. What loads must also print, and come back the same from a file that kcc saves.
#include "cli/run/array.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/inert.h"
#include "tests/fuzz/scratch.h"

static kcc_device *device;

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    scratch_enter();
    fuzz_require(freopen("/dev/null", "w", stdout), "cannot close the output");
    fuzz_require(kcc_device_open("cpu", &device) == KCC_OK, "%s", kcc_last_error());
    device_make_inert(device);
    return 0;
}

static void tensor_check(Arena *arena, const kcc_tensor *tensor) {
    kcc_tensor *again;
    fuzz_require(!kcc_tensor_save(tensor, "saved.npy") && !kcc_tensor_load(device, "saved.npy", &again), "%s",
                 kcc_last_error());
    remove("saved.npy"); // some file systems flush a file that replaces another
    Array a = array_download(arena, tensor), b = array_download(arena, again);
    fuzz_require(a.type == b.type && a.shape.rank == b.shape.rank &&
                     !memcmp(a.shape.extents, b.shape.extents, sizeof a.shape.extents) &&
                     !memcmp(a.bytes, b.bytes, kcc_tensor_bytes(tensor)),
                 "the saved tensor differs");
    array_print(&a, &(kcc_parameter){.name = "a"});
    kcc_tensor_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    scratch_write("input.npy", data, size);
    kcc_tensor *tensor;
    if (kcc_tensor_load(device, "input.npy", &tensor) != KCC_OK) {
        fuzz_require(strstr(kcc_last_error(), "input.npy"), "the message names no file: %s",
                     kcc_last_error());
        return 0;
    }
    Arena arena = {0};
    tensor_check(&arena, tensor);
    arena_free(&arena);
    kcc_tensor_free(tensor);
    return 0;
}
