// Persistent kernels.
#include "tests/runtime/fixture.h"

TestSuite(queues, .timeout = 120);

static kcc_queue *queue_new(kcc_queue_ends ends, size_t capacity) {
    kcc_queue *queue = NULL;
    assert_ok(kcc_queue_create(test_device(), ends, sizeof(long), capacity, &queue));
    return queue;
}

static void relay_start(kcc_queue *in, kcc_queue *out, long factor) {
    assert_ok(kcc_launch(kernel("relay"), KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream_new()), in,
                         out, factor));
}

Test(queues, messages_pass_through_two_kernels_in_order) {
    kcc_queue *in = queue_new(KCC_QUEUE_HOST, 3), *between = queue_new(KCC_QUEUE_KERNELS, 2),
              *out = queue_new(KCC_QUEUE_HOST, 200);
    relay_start(in, between, 2);
    relay_start(between, out, 3);
    long number = 0;
    for (; number < 200; number++) assert_ok(kcc_queue_push(in, &number, sizeof number, KCC_FOREVER));
    assert_ok(kcc_queue_stop(in));
    assert_status(kcc_queue_push(in, &number, sizeof number, 0), KCC_ERROR_STOPPED, "stopped");
    for (long i = 0; i < 200; i++) {
        assert_ok(kcc_queue_pop(out, &number, sizeof number, KCC_FOREVER));
        cr_assert_eq(number, 6 * i);
    }
    assert_status(kcc_queue_pop(out, &number, sizeof number, KCC_FOREVER), KCC_ERROR_STOPPED, "stopped");
    assert_refused(kcc_queue_pop(between, &number, sizeof number, 0), "both ends");
    assert_ok(kcc_sync(test_device()));
}

Test(queues, both_ends_time_out) {
    kcc_queue *queue = queue_new(KCC_QUEUE_HOST, 1);
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(3));
    long number = 0;
    assert_status(kcc_queue_pop(queue, &number, sizeof number, 1000), KCC_ERROR_TIMEOUT, "empty");
    assert_ok(kcc_launch(kernel("time_out"), ONE_THREAD, queue, out));
    assert_holds(out, int, 1, 1, 1);
    assert_refused(kcc_queue_push(queue, &number, sizeof number, 0), "a kernel is this queue's producer");
    assert_refused(kcc_queue_pop(queue, &number, sizeof(int), 0), "has 4 bytes");
    assert_ok(kcc_queue_pop(queue, &number, sizeof number, 0));
    cr_assert_eq(number, 5);

    queue = queue_new(KCC_QUEUE_HOST, 2);
    for (int i = 0; i < 2; i++) assert_ok(kcc_queue_push(queue, &number, sizeof number, 0));
    assert_status(kcc_queue_push(queue, &number, sizeof number, 1000), KCC_ERROR_TIMEOUT, "full");
    assert_ok(kcc_launch(kernel("time_out"), ONE_THREAD, queue, out));
    assert_status(kcc_sync(test_device()), KCC_ERROR_FAULT, "host_never_pushed");
}

Test(queues, a_waiting_host_receives_a_fault) {
    kcc_queue *narrow = NULL, *out = queue_new(KCC_QUEUE_HOST, 1);
    assert_ok(kcc_queue_create(test_device(), KCC_QUEUE_HOST, sizeof(int), 1, &narrow));
    assert_ok(kcc_queue_push(narrow, &(int){1}, sizeof(int), 0));
    relay_start(narrow, out, 1);
    assert_status(kcc_queue_pop(out, &(long){0}, sizeof(long), KCC_FOREVER), KCC_ERROR_FAULT,
                  "queue->message_size");
}

Test(queues, frees_and_closing_do_not_wait_for_a_persistent_kernel) {
    kcc_queue *in = queue_new(KCC_QUEUE_KERNELS, 1), *out = queue_new(KCC_QUEUE_HOST, 1);
    kcc_tensor *pinned = NULL;
    kcc_module *other = test_module("[kernel] void nothing(void) {}");
    assert_ok(kcc_tensor_create_in(test_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &pinned));
    relay_start(in, out, 1);
    kcc_queue_free(out);
    kcc_tensor_free(pinned);
    kcc_module_free(other);
    assert_holds(counting(KCC_SHAPE(2)), int, 0, 1);
}
