// Calls that cannot fail without failing the test.
#include "tests/runtime/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

kcc_kernel *kernel(const char *name) {
    static kcc_module *module;
    if (!module)
        assert_ok(kcc_module_load(test_device(), test_data("tests/runtime/kernels.kc"), NULL, &module));
    return test_kernel(module, name);
}

kcc_tensor *zeros(kcc_type type, kcc_shape shape) {
    kcc_tensor *tensor = NULL;
    assert_ok(kcc_tensor_create(test_device(), type, shape, &tensor));
    return tensor;
}

kcc_tensor *upload(kcc_type type, kcc_shape shape, const void *host) {
    kcc_tensor *tensor = NULL;
    assert_ok(kcc_tensor_upload(test_device(), type, shape, host, &tensor));
    return tensor;
}

kcc_tensor *counting(kcc_shape shape) {
    size_t count = 1;
    for (int i = 0; i < shape.rank; i++) count *= shape.extents[i];
    int *host = calloc(count, sizeof *host);
    for (size_t i = 0; i < count; i++) host[i] = (int)i;
    kcc_tensor *tensor = upload(KCC_I32, shape, host);
    free(host);
    return tensor;
}

kcc_tensor *slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t end) {
    kcc_tensor *view = NULL;
    assert_ok(kcc_tensor_slice(tensor, dimension, begin, end, &view));
    return view;
}

kcc_stream *stream_new(void) {
    kcc_stream *stream = NULL;
    assert_ok(kcc_stream_create(test_device(), &stream));
    return stream;
}

kcc_event *event_new(void) {
    kcc_event *event = NULL;
    assert_ok(kcc_event_create(test_device(), &event));
    return event;
}

kcc_tensor *gate_close(kcc_stream *stream) {
    kcc_tensor *gate = NULL;
    assert_ok(kcc_tensor_create_in(test_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &gate));
    assert_ok(
        kcc_launch(kernel("await_gate"), KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream), gate));
    return gate;
}

void gate_open(kcc_tensor *gate) { __atomic_store_n((int *)kcc_tensor_data(gate), 1, __ATOMIC_RELEASE); }

int child_start(bool (*work)(void)) {
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
}

void child_await(int child) {
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0, "a child process ended with status %#x", status);
}
