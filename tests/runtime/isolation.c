// A fault stays with its launch, and reaches those who wait for that. delivery.c has the cases with threads.
#include "tests/runtime/fixture.h"

#include <dirent.h>
#include <unistd.h>

TestSuite(isolation, .timeout = 120);

#define assert_fault(call, part) assert_status(call, KCC_ERROR_FAULT, part)

enum { COUNTERS = 128 };

static kcc_module *module;
static kcc_kernel *put, *put_other, *forward, *count, *echo;

// Loading code can wait for running kernels, so all of it comes first.
static void kernels_load(void) {
    assert_ok(kcc_module_load(test_device(), test_data("tests/runtime/faults.kc"), NULL, &module));
    put = test_kernel(module, "put");
    put_other = test_kernel(module, "put_other");
    forward = test_kernel(module, "forward");
    count = test_kernel(module, "count");
    echo = test_kernel(module, "echo");
}

static kcc_config on(kcc_stream *stream) { return KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream); }
static kcc_tensor *holding(int value) { return upload(KCC_I32, KCC_SHAPE(1), &value); }
static kcc_status read_one(const kcc_tensor *tensor) {
    return kcc_tensor_read(tensor, &(int){0}, sizeof(int));
}

static kcc_tensor *gate_new(void) {
    kcc_tensor *gate = NULL;
    assert_ok(kcc_tensor_create_in(test_device(), KCC_MEMORY_PINNED, KCC_I32, KCC_SHAPE(1), &gate));
    return gate;
}

static void count_on(kcc_stream *stream, kcc_tensor *counter, kcc_tensor *gate, kcc_tensor *fails) {
    assert_ok(kcc_launch(count, KCC_CONFIG(.threads = {COUNTERS}, .block = {COUNTERS}, .stream = stream),
                         counter, gate, fails));
}

Test(isolation, only_the_launch_that_faults_leaves_its_loops) {
    kernels_load();
    kcc_stream *good = stream_new(), *bad = stream_new();
    kcc_tensor *yes = holding(1), *no = holding(0), *gate = gate_new(), *shut = gate_new();
    kcc_tensor *apart = holding(0), *faulty = holding(0), *later = holding(0);
    count_on(good, apart, gate, no);
    count_on(bad, faulty, shut, yes);
    kcc_event *failed = event_new();
    assert_ok(kcc_event_record(failed, bad));
    count_on(bad, later, gate, no);
    assert_fault(kcc_event_sync(failed), "assertion '!fails' failed, in kernel 'count'");
    usleep(20000);
    gate_open(gate);
    assert_holds(apart, int, COUNTERS);
    assert_holds(later, int, COUNTERS);
    assert_ok(kcc_sync(test_device()));
}

Test(isolation, a_replay_is_untouched_by_the_fault_of_the_last) {
    kernels_load();
    kcc_stream *first = stream_new(), *second = stream_new();
    kcc_tensor *fails = holding(0), *gate = gate_new(), *counter = holding(0);
    kcc_graph *graph = NULL;
    assert_ok(kcc_graph_begin(first));
    count_on(first, counter, gate, fails);
    assert_ok(kcc_graph_end(first, &graph));
    for (int round = 0; round < 6; round++) {
        kcc_stream *stream = round % 2 ? second : first;
        *(int *)kcc_tensor_data(gate) = 0;
        assert_ok(kcc_tensor_fill_async(fails, 1, stream));
        assert_ok(kcc_graph_launch(graph, stream));
        assert_ok(kcc_tensor_fill_async(fails, 0, stream));
        assert_ok(kcc_tensor_fill_async(counter, 0, stream));
        assert_ok(kcc_graph_launch(graph, stream));
        while (!kcc_device_faults(test_device()).is_waiting) usleep(1000);
        usleep(20000);
        gate_open(gate);
        assert_ok(kcc_stream_sync(round % 2 ? first : second));
        assert_fault(kcc_stream_sync(stream), "'count'");
        assert_holds(counter, int, COUNTERS);
    }
}

Test(isolation, a_grid_barrier_ends_only_in_the_launch_that_faults) {
    test_require_grid_barrier();
    kernels_load();
    kcc_kernel *meet = test_kernel(module, "meet");
    kcc_tensor *yes = holding(1), *no = holding(0), *faulty = holding(0), *counter = holding(0);
    assert_ok(kcc_launch(meet, KCC_CONFIG(.grid = {4}, .block = {1}), faulty, yes));
    assert_ok(kcc_launch(meet, KCC_CONFIG(.grid = {4}, .block = {1}), counter, no));
    assert_fault(kcc_sync(test_device()), "'meet'");
    assert_holds(counter, int, 40);
}

Test(isolation, each_stream_reports_its_own) {
    kernels_load();
    kcc_stream *one = stream_new(), *other = stream_new(), *bystander = stream_new();
    kcc_tensor *a = holding(0), *b = holding(0), *c = holding(0);
    for (int round = 0; round < 2; round++) {
        assert_ok(kcc_launch(put, on(one), a, -1));
        assert_ok(kcc_launch(put_other, on(other), b, -1));
        assert_ok(kcc_launch(put, on(bystander), c, 7));
        while (!kcc_device_faults(test_device()).is_waiting) usleep(1000);
        assert_ok(kcc_stream_sync(bystander));
        assert_ok(kcc_stream_sync(kcc_device_stream(test_device())));
        assert_holds(c, int, 7);
        if (round == 0) {
            assert_fault(kcc_stream_sync(other), "'put_other'");
            assert_fault(kcc_stream_sync(one), "'put'");
        } else {
            assert_fault(kcc_sync(test_device()), "'put_other'");
            assert_contains(kcc_last_error(), "'put'");
        }
        assert_ok(read_one(a));
        assert_ok(kcc_sync(test_device()));
        cr_assert_not(kcc_device_faults(test_device()).is_waiting);
    }
    assert_ok(kcc_launch(put, on(one), a, -1));
    kcc_stream_free(one);
    assert_ok(kcc_stream_sync(stream_new()));
    assert_fault(read_one(a), "'put'");
}

Test(isolation, a_fault_follows_its_output) {
    kernels_load();
    kcc_stream *bad = stream_new(), *next = stream_new(), *last = stream_new();
    kcc_tensor *whole = zeros(KCC_I32, KCC_SHAPE(2)), *out = slice(whole, 0, 0, 1), *b = holding(0),
               *c = holding(0), *variable = NULL, *afar = NULL;
    kcc_event *event = event_new();

    assert_ok(kcc_launch(put, on(bad), out, -1));
    assert_fault(read_one(slice(whole, 0, 0, 1)), "'put'");

    assert_ok(kcc_launch(put, on(bad), out, -1));
    assert_ok(kcc_tensor_copy(b, out));
    assert_ok(kcc_launch(forward, on(last), b, c));
    assert_ok(kcc_stream_sync(kcc_device_stream(test_device())));
    assert_fault(read_one(c), "'put'");

    assert_ok(kcc_launch(put, on(bad), out, -1));
    assert_ok(kcc_event_record(event, bad));
    assert_ok(kcc_stream_wait(next, event));
    assert_ok(kcc_event_record(event, next));
    assert_ok(kcc_stream_wait(last, event));
    assert_fault(kcc_stream_sync(last), "'put'");

    assert_ok(kcc_module_variable(module, "kept", &variable));
    assert_ok(kcc_launch(test_kernel(module, "keep"), on(bad), -1));
    assert_ok(kcc_launch(put, on(last), c, 3));
    assert_holds(c, int, 3);
    assert_fault(read_one(variable), "'keep'");

    kcc_device *peer = NULL;
    assert_ok(kcc_device_open(NULL, &peer));
    assert_ok(kcc_device_enable_peer(peer, test_device()));
    assert_ok(kcc_tensor_create(peer, KCC_I32, KCC_SHAPE(1), &afar));
    assert_ok(kcc_launch(put, on(bad), out, -1));
    assert_ok(kcc_tensor_copy(afar, out));
    assert_fault(read_one(afar), "'put'");
    assert_ok(kcc_device_close(peer));
    assert_ok(kcc_sync(test_device()));
}

Test(isolation, an_event_reports_the_work_before_it) {
    enum { BATCHES = 60, FLOOD = 30 };
    kernels_load();
    kcc_stream *stream = stream_new();
    kcc_tensor *out = holding(0);
    kcc_event *events[BATCHES];
    for (int i = 0; i < BATCHES; i++) events[i] = event_new();
    kcc_tensor *gate = gate_close(stream);
    for (int i = 0; i < BATCHES; i++) {
        assert_ok(kcc_launch(put, on(stream), out, i == 3 || i == 5 || i >= FLOOD ? -1 : i));
        if (i < FLOOD / 2 || i >= FLOOD) assert_ok(kcc_event_record(events[i], stream));
    }
    gate_open(gate);
    for (bool done = false; !done;) assert_ok(kcc_event_done(events[BATCHES - 1], &done));
    for (int i = 0; i < 3; i++) assert_ok(kcc_event_sync(events[i]));
    assert_fault(kcc_event_sync(events[3]), "'put'");
    // There are more than a fault log keeps apart, and none may be lost.
    for (int i = FLOOD; i < BATCHES; i++) assert_fault(kcc_event_sync(events[i]), "'put'");
    assert_ok(kcc_stream_sync(stream));

    for (int i = 0; i < 4; i++) {
        assert_ok(kcc_launch(put, on(stream), out, i % 2 ? i : -1));
        assert_ok(kcc_event_record(events[i], stream));
    }
    for (bool done = false; !done;) assert_ok(kcc_event_done(events[3], &done));
    for (int i = 0; i < 4; i++) cr_assert_eq(kcc_event_sync(events[i]), i % 2 ? KCC_OK : KCC_ERROR_FAULT);
}

Test(isolation, a_ticket_needs_no_room_among_the_parameters) {
    kernels_load();
    struct {
        int values[1024];
    } ballast = {.values[1023] = 1};
    assert_ok(kcc_launch(test_kernel(module, "weigh"), on(NULL), KCC_VALUE(ballast)));
    assert_fault(kcc_sync(test_device()), "'weigh'");
}

Test(isolation, tuning_goes_on_beside_faults) {
    enum { LENGTH = 4096, MOST_ROUNDS = 5000 };
    kernels_load();
    kcc_kernel *gather = test_kernel(module, "gather");
    kcc_stream *good = stream_new(), *bad = stream_new();
    kcc_tensor *at = counting(KCC_SHAPE(LENGTH)), *wild = counting(KCC_SHAPE(LENGTH)),
               *out = zeros(KCC_I32, KCC_SHAPE(LENGTH)), *faulty = zeros(KCC_I32, KCC_SHAPE(LENGTH)),
               *other = holding(0);
    assert_ok(kcc_tensor_fill(slice(wild, 0, 9, 10), LENGTH));
    kcc_tuning tuning = {0};
    for (int round = 0; !tuning.settled; round++) {
        cr_assert_lt(round, MOST_ROUNDS);
        assert_ok(kcc_launch(put, on(bad), other, -1));
        assert_ok(kcc_launch(gather, KCC_CONFIG(.threads = {LENGTH}, .stream = good), at, out));
        assert_ok(kcc_tuning_wait(gather, &tuning));
        assert_ok(kcc_stream_sync(good));
    }
    assert_fault(kcc_stream_sync(bad), "'put'");
    if (tuning.candidates) assert_ok(kcc_tuning_pin(gather, tuning.candidates - 1));
    assert_ok(kcc_launch(gather, KCC_CONFIG(.threads = {LENGTH}, .stream = bad), wild, faulty));
    assert_ok(kcc_launch(gather, KCC_CONFIG(.threads = {LENGTH}, .stream = good), at, out));
    assert_holds(slice(out, 0, LENGTH - 1, LENGTH), int, LENGTH - 1);
    assert_fault(read_one(slice(faulty, 0, 0, 1)), "index 4096");
}

static kcc_queue *queue_new(kcc_queue_ends ends) {
    kcc_queue *queue = NULL;
    assert_ok(kcc_queue_create(test_device(), ends, sizeof(long), 2, &queue));
    return queue;
}

static kcc_status push(kcc_queue *queue, long number) {
    return kcc_queue_push(queue, &number, sizeof number, KCC_FOREVER);
}

static kcc_status pop(kcc_queue *queue) {
    return kcc_queue_pop(queue, &(long){0}, sizeof(long), KCC_FOREVER);
}

Test(isolation, a_persistent_kernel_ends_only_by_its_own_fault) {
    kernels_load();
    kcc_stream *server = stream_new(), *bad = stream_new();
    kcc_queue *in = queue_new(KCC_QUEUE_HOST), *out = queue_new(KCC_QUEUE_HOST);
    kcc_tensor *faulty = holding(0);
    assert_ok(kcc_launch(echo, on(server), in, out, 13));
    assert_ok(kcc_launch(put, on(bad), faulty, -1));
    while (!kcc_device_faults(test_device()).is_waiting) usleep(1000);
    assert_status(kcc_queue_pop(out, &(long){0}, sizeof(long), 20000000), KCC_ERROR_TIMEOUT, "empty");
    assert_fault(kcc_stream_sync(bad), "'put'");
    assert_ok(push(in, 1));
    assert_ok(pop(out));

    assert_ok(push(in, 13));
    assert_fault(pop(out), "'echo'");
    assert_status(pop(out), KCC_ERROR_STOPPED, "poison");
    assert_status(kcc_queue_pop(out, &(long){0}, sizeof(long), 0), KCC_ERROR_STOPPED, "poison");
    for (int i = 0; i < 2; i++) assert_ok(push(in, i));
    assert_status(push(in, 2), KCC_ERROR_STOPPED, "poison");

    assert_ok(kcc_launch(echo, on(server), in, out, 13));
    for (int i = 0; i < 2; i++) assert_ok(pop(out));
    assert_ok(kcc_queue_stop(in));
    assert_ok(kcc_sync(test_device()));
}

Test(isolation, kernels_that_share_a_queue_fail_together) {
    kernels_load();
    kcc_stream *first = stream_new(), *second = stream_new();
    for (int way = 0; way < 6; way++) {
        kcc_queue *in = queue_new(KCC_QUEUE_HOST),
                  *between = queue_new(way < 3 ? KCC_QUEUE_KERNELS : KCC_QUEUE_HOST),
                  *out = queue_new(KCC_QUEUE_HOST);
        assert_ok(kcc_launch(echo, on(second), between, out, -1));
        assert_ok(kcc_launch(echo, on(first), in, between, 13));
        assert_ok(push(in, 13));
        assert_fault(way % 3 == 0   ? pop(out)
                     : way % 3 == 1 ? kcc_stream_sync(second)
                                    : kcc_sync(test_device()),
                     "poison");
        assert_ok(kcc_sync(test_device()));
    }
}

Test(isolation, a_recording_keeps_other_calls_from_its_tensors) {
    kernels_load();
    kcc_stream *stream = stream_new();
    kcc_tensor *in = holding(4), *out = holding(0), *apart = holding(5);
    kcc_graph *graph = NULL;
    const char *path = "recorded.npy";
    assert_ok(kcc_graph_begin(stream));
    assert_ok(kcc_launch(forward, on(stream), in, out));
    assert_refused(read_one(out), "recording a graph that writes it");
    assert_refused(read_one(slice(out, 0, 0, 1)), "recording");
    assert_refused(kcc_tensor_save(out, path), "recording");
    cr_assert_neq(access(path, F_OK), 0);
    assert_refused(kcc_tensor_to_dlpack(out, &(struct DLManagedTensor *){NULL}), "recording");
    assert_refused(kcc_tensor_copy(apart, out), "recording");
    assert_refused(kcc_tensor_copy(in, apart), "recording a graph that uses it");
    assert_refused(kcc_tensor_write(in, &(int){1}, sizeof(int)), "recording");
    assert_refused(kcc_tensor_fill(out, 1), "recording");
    assert_holds(in, int, 4);
    assert_holds(apart, int, 5);
    assert_ok(kcc_graph_end(stream, &graph));
    assert_holds(out, int, 0);
    assert_ok(kcc_graph_launch(graph, stream));
    assert_holds(out, int, 4);

    assert_ok(kcc_graph_begin(stream));
    assert_ok(kcc_tensor_fill_async(out, 1, stream));
    assert_refused(read_one(out), "recording");
    kcc_stream_free(stream);
    assert_holds(out, int, 4);
}

static int threads_count(void) {
    int threads = 0;
    DIR *tasks = opendir("/proc/self/task");
    cr_assert_not_null(tasks);
    while (readdir(tasks)) threads++;
    closedir(tasks);
    return threads;
}

// Each stream is held by its tensor and its event.
Test(isolation, a_freed_stream_keeps_no_thread) {
    enum { STREAMS = 100, OTHERS = 10 }; // a thread that was joined may still be listed
    kernels_load();
    int before = 0;
    for (int i = 0; i <= STREAMS; i++) {
        kcc_stream *stream = stream_new();
        assert_ok(kcc_launch(put, on(stream), holding(0), i));
        assert_ok(kcc_event_record(event_new(), stream));
        kcc_stream_free(stream);
        if (i == 0) before = threads_count();
    }
    cr_assert_lt(threads_count(), before + OTHERS);
}
