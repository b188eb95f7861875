// Order between streams, lifetimes of what is queued, and graphs.
#include "tests/runtime/fixture.h"

#include <malloc.h>

TestSuite(streams, .timeout = 120);

static kcc_config one_thread_on(kcc_stream *stream) {
    return KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream);
}

static bool event_is_done(kcc_event *event) {
    bool done = false;
    assert_ok(kcc_event_done(event, &done));
    return done;
}

Test(streams, streams_are_independent_until_events_join_them) {
    kcc_stream *held = stream_new(), *follower = stream_new();
    kcc_event *start = event_new(), *stop = event_new();
    kcc_tensor *a = zeros(KCC_I32, KCC_SHAPE(1, 1)), *b = zeros(KCC_I32, KCC_SHAPE(1, 1)),
               *apart = counting(KCC_SHAPE(1, 1));
    kcc_kernel *increment = kernel("increment"), *set_late = kernel("set_late");
    double milliseconds = 0;
    assert_refused(kcc_event_elapsed(start, stop, &milliseconds), "never recorded");

    kcc_tensor *gate = gate_close(held);
    assert_ok(kcc_event_record(start, held));
    assert_ok(kcc_launch(set_late, one_thread_on(held), a, 4));
    assert_ok(kcc_event_record(stop, held));
    assert_ok(kcc_stream_wait(follower, stop));
    assert_ok(kcc_tensor_copy_async(b, a, follower));
    assert_ok(kcc_launch(increment, ONE_THREAD, apart, 1));
    assert_holds(apart, int, 1);
    cr_assert_not(event_is_done(stop));

    gate_open(gate);
    int host = 0;
    assert_ok(kcc_tensor_read_async(b, &host, sizeof host, follower));
    assert_ok(kcc_stream_sync(follower));
    cr_assert(host == 4 && event_is_done(stop));
    assert_ok(kcc_event_elapsed(start, stop, &milliseconds));
    cr_assert_geq(milliseconds, 19); // the kernel waits for 20 by the device's clock
}

Test(streams, calls_without_a_stream_are_ordered_with_all) {
    kcc_stream *stream = stream_new();
    kcc_tensor *a = zeros(KCC_I32, KCC_SHAPE(1, 1)), *b = zeros(KCC_I32, KCC_SHAPE(1, 1));
    assert_ok(kcc_launch(kernel("set_late"), one_thread_on(stream), a, 1));
    assert_holds(a, int, 1);
    assert_ok(kcc_launch(kernel("set_late"), one_thread_on(stream), a, 2));
    assert_ok(kcc_tensor_copy(b, a));
    assert_ok(kcc_launch(kernel("increment"), one_thread_on(stream_new()), b, 10));
    assert_holds(b, int, 12);
    assert_ok(kcc_launch(kernel("set_late"), one_thread_on(stream), a, 3));
    assert_ok(kcc_tensor_write(a, &(int){4}, sizeof(int)));
    assert_holds(a, int, 4);
}

Test(streams, queued_work_keeps_a_freed_tensor) {
    kcc_stream *stream = stream_new();
    kcc_tensor *source = counting(KCC_SHAPE(4)), *out = zeros(KCC_I32, KCC_SHAPE(4)),
               *gate = gate_close(stream);
    assert_ok(kcc_tensor_copy_async(out, source, stream));
    kcc_tensor_free(source);
    for (int i = 0; i < 8; i++) assert_ok(kcc_tensor_fill(zeros(KCC_I32, KCC_SHAPE(4)), -1));
    assert_ok(kcc_stream_sync(kcc_device_stream(test_device())));
    gate_open(gate);
    assert_holds(out, int, 0, 1, 2, 3);
}

Test(streams, a_graph_replays_and_keeps_what_it_uses) {
    kcc_stream *stream = kcc_device_stream(test_device()), *side = stream_new();
    kcc_tensor *a = zeros(KCC_I32, KCC_SHAPE(1, 2)), *passing = zeros(KCC_I32, KCC_SHAPE(1, 2)),
               *out = zeros(KCC_I32, KCC_SHAPE(1, 2));
    kcc_event *fork = event_new();
    kcc_graph *graph = NULL, *twice = NULL;
    kcc_module *module = NULL;
    assert_refused(kcc_graph_end(stream, &graph), "kcc_graph_begin was not called");

    assert_ok(kcc_graph_begin(stream));
    assert_ok(kcc_module_compile(test_device(),
                                 "[kernel] void sum(int a[1][2], const int b[1][2]) { a[0][1] += b[0][0]; }",
                                 NULL, &module));
    assert_ok(kcc_tensor_fill_async(passing, 5, NULL));
    assert_ok(kcc_launch(test_kernel(module, "sum"), ONE_THREAD, a, passing));
    assert_ok(kcc_event_record(fork, stream));
    assert_ok(kcc_stream_wait(side, fork));
    assert_ok(kcc_tensor_copy_async(out, a, side));
    assert_refused(kcc_sync(test_device()), "recording a graph");
    assert_refused(kcc_tensor_fill(a, 1), "recording a graph");
    assert_refused(kcc_graph_begin(stream), "recording a graph");
    assert_ok(kcc_graph_end(stream, &graph));
    kcc_tensor_free(passing);
    kcc_tensor_free(a);
    kcc_module_free(module);
    assert_holds(out, int, 0, 0);

    assert_ok(kcc_graph_launch(graph, side));
    assert_holds(out, int, 0, 5);
    assert_ok(kcc_graph_begin(side));
    for (int i = 0; i < 2; i++) assert_ok(kcc_graph_launch(graph, side));
    assert_ok(kcc_graph_end(side, &twice));
    kcc_graph_free(graph);
    assert_ok(kcc_graph_launch(twice, NULL));
    kcc_graph_free(twice);
    assert_holds(out, int, 0, 15);
}

Test(streams, a_graph_holds_cooperative_launches_and_faults) {
    test_require_grid_barrier();
    kcc_stream *stream = stream_new();
    kcc_tensor *a = counting(KCC_SHAPE(4));
    kcc_graph *graph = NULL;
    assert_ok(kcc_graph_begin(stream));
    assert_ok(kcc_launch(kernel("rotate"), KCC_CONFIG(.grid = {4}, .block = {1}, .stream = stream), a, 1));
    assert_ok(kcc_launch(kernel("require_positive"), one_thread_on(stream), 0));
    assert_ok(kcc_graph_end(stream, &graph));
    for (int i = 0; i < 2; i++) {
        assert_ok(kcc_graph_launch(graph, stream));
        assert_status(kcc_stream_sync(stream), KCC_ERROR_FAULT, "require_positive");
    }
    assert_holds(a, int, 2, 3, 0, 1);
}

static void launch_many(kcc_tensor *a, int count) {
    kcc_kernel *increment = kernel("increment");
    kcc_status status = KCC_OK;
    for (int i = 0; i < count && status == KCC_OK; i++) {
        status = kcc_launch(increment, ONE_THREAD, a, 1);
        if (i % 1000 == 0) kcc_tensor_free(zeros(KCC_U8, KCC_SHAPE(1 << 20)));
    }
    assert_ok(status);
    assert_ok(kcc_sync(test_device()));
}

// Other tests share the GPU, so its memory is watched through the addresses that the pool hands out.
Test(streams, a_million_launches_leave_memory_flat) {
    kcc_tensor *a = zeros(KCC_I32, KCC_SHAPE(1, 1));
    launch_many(a, 100000);
    struct mallinfo2 before = mallinfo2();
    launch_many(a, 900000);
    struct mallinfo2 after = mallinfo2();
    cr_assert_lt(after.uordblks + after.hblkhd, before.uordblks + before.hblkhd + (1 << 20));
    assert_holds(a, int, 1000000);
    if (!test_on_gpu()) return;
    intptr_t distance =
        (intptr_t)kcc_tensor_data(zeros(KCC_U8, KCC_SHAPE(1 << 20))) - (intptr_t)kcc_tensor_data(a);
    cr_assert(distance > -(32 << 20) && distance < 32 << 20);
}
