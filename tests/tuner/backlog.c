// Launches that return before they are queued. The spy's events stall until the program waits for the
// device, so whatever is held stays so.
#include "runtime/core/device.h"
#include "runtime/tuner/per_device.h"
#include "tests/tuner/spy.h"

#include <sys/wait.h>
#include <unistd.h>

enum { LAUNCHES = 40, MOST_QUEUED = 4 };

TestSuite(backlog, .fini = spy_close, .timeout = 120);

static uint64_t deferred_count(void) { return spy.device->backlog.added - spy.device->backlog.fed; }

// The first launch is timed, and the second would wait for that.
static Ramp ramp_stall_on_device(void) {
    Ramp ramp = ramp_create();
    spy.is_stalled = true;
    for (int k = 0; k < LAUNCHES; k++) ramp_launch(&ramp, k, NULL);
    cr_assert_geq(deferred_count(), LAUNCHES - MOST_QUEUED);
    return ramp;
}

static Ramp ramp_stall(void) {
    spy_open_deferring();
    return ramp_stall_on_device();
}

static void data_take(Ramp *ramp) { cr_assert_not_null(kcc_tensor_data(ramp->a)); }
static void stream_sync(Ramp *ramp) {
    assert_ok(kcc_stream_sync(kcc_device_stream(kcc_tensor_device(ramp->a))));
}
static void kernel_pin(Ramp *ramp) { assert_ok(kcc_tuning_pin(ramp->kernel, KCC_GENERAL)); }
static void module_free(Ramp *ramp) { kcc_module_free(ramp->module); }

static void tensor_fill(Ramp *ramp) {
    assert_ok(kcc_tensor_fill_async(ramp->a, 0, NULL));
    ramp->total = 0;
}

static void graph_record(Ramp *ramp) {
    kcc_graph *graph;
    assert_ok(kcc_graph_begin(kcc_device_stream(spy.device)));
    assert_ok(kcc_launch(ramp->kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), ramp->a, 1));
    assert_ok(kcc_graph_end(kcc_device_stream(spy.device), &graph));
}

static void *thread_launch(void *ramp) {
    ramp_launch(ramp, 1, NULL);
    return NULL;
}

static void other_thread_launch(Ramp *ramp) {
    pthread_t thread;
    cr_assert(!pthread_create(&thread, NULL, thread_launch, ramp) && !pthread_join(thread, NULL));
    cr_assert_eq(spy.device->backlog.owner, NO_THREAD);
}

Test(backlog, goes_before_any_call_that_could_tell) {
    void (*const calls[])(Ramp *) = {data_take,   stream_sync,  kernel_pin,         module_free,
                                     tensor_fill, graph_record, other_thread_launch};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        Ramp ramp = ramp_stall();
        calls[i](&ramp);
        cr_assert_eq(deferred_count(), 0, "call %zu", i);
        ramp_check(&ramp);
    }
}

static kcc_stream *spare_stream;

static void tensor_free(Ramp *ramp) {
    kcc_tensor *view;
    assert_ok(kcc_tensor_slice(ramp->a, 0, 0, 1, &view));
    kcc_tensor_free(view);
}

static void spare_sync(Ramp *ramp) {
    (void)ramp;
    assert_ok(kcc_stream_sync(spare_stream));
}

// A feeder that went on waiting would run out of patience, and pause the pacing.
Test(backlog, is_hurried_by_calls_that_would_not_wait) {
    void (*const calls[])(Ramp *) = {tensor_fill, tensor_free, spare_sync};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        spy_open_deferring();
        assert_ok(kcc_stream_create(spy.device, &spare_stream));
        Ramp ramp = ramp_stall_on_device();
        calls[i](&ramp);
        cr_assert_eq(deferred_count(), 0, "call %zu", i);
        cr_assert_eq(spy.device->tuning->pacer.paused_until, 0, "call %zu", i);
        ramp_check(&ramp);
    }
}

static kcc_status ramp_attach(kcc_stream *stream, void **data) {
    (void)stream;
    static Ramp ramp;
    ramp = ramp_create();
    *data = &ramp;
    return KCC_OK;
}

static void ramp_detach(void *ramp) {
    spy.is_stalled = true;
    for (int k = 0; k < LAUNCHES; k++) ramp_launch(ramp, k, spare_stream);
    cr_assert_gt(deferred_count(), 0);
}

Test(backlog, goes_before_its_stream_ends) {
    static const kcc_attachment kind = {ramp_attach, ramp_detach};
    void *ramp;
    spy_open_deferring();
    assert_ok(kcc_stream_create(spy.device, &spare_stream));
    assert_ok(kcc_stream_attachment(spare_stream, &kind, &ramp));
    kcc_stream_free(spare_stream);
    cr_assert_eq(deferred_count(), 0);
    ramp_check(ramp);
}

Test(backlog, leaves_pinned_launches_to_fail_at_once) {
    spy_open_deferring();
    Ramp pinned = ramp_create();
    assert_ok(kcc_tuning_pin(pinned.kernel, 999));
    (void)ramp_stall_on_device();
    assert_fails(kcc_launch(pinned.kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), pinned.a, 1), "999");
}

Test(backlog, keeps_the_environment_that_it_began_with) {
    spy_open_deferring();
    Ramp ramp = ramp_stall_on_device();
    setenv("KCC_CACHE_DIR", test_scratch("later"), true);
    spy.is_stalled = false;
    while (deferred_count()) usleep(1000);
    cr_assert_neq(access(test_scratch("later"), F_OK), 0);
    cr_assert_eq(access(test_scratch("cache"), F_OK), 0);
    ramp_check(&ramp);
}

Test(backlog, takes_events_and_the_values_of_arguments) {
    spy_open_deferring();
    Ramp ramp = ramp_create();
    kcc_kernel *append =
        spy_kernel("typedef struct { int digit; } Step;\n"
                   "[kernel] void append(int a[1], Step step) { a[0] = 10 * a[0] + step.digit; }");
    kcc_tensor *number = spy_tensor(KCC_SHAPE(2)), *view;
    kcc_event *event;
    spy.is_stalled = true;
    for (int digit = 1; digit <= 8; digit++) {
        assert_ok(kcc_tensor_slice(number, 0, 1, 2, &view));
        assert_ok(kcc_launch(append, KCC_CONFIG(.grid = {1}, .block = {1}), view, KCC_VALUE(digit)));
    }
    bool done;
    cr_assert_eq(test_kernel(ramp.module, "ramp"), ramp.kernel);
    assert_ok(kcc_event_create(spy.device, &event));
    assert_ok(kcc_event_record(event, NULL));
    assert_ok(kcc_event_done(event, &done));
    cr_assert(!done && deferred_count() > MOST_QUEUED);
    assert_ok(kcc_event_sync(event));
    cr_assert_eq(deferred_count(), 0);
    int digits[2];
    assert_ok(kcc_tensor_read(number, digits, sizeof digits));
    cr_assert_eq(digits[1], 12345678);
    ramp_check(&ramp);
}

Test(backlog, tunes_while_the_program_is_away) {
    spy_open_deferring();
    spy.ratios[0] = 0.1;
    Ramp ramp = ramp_create();
    spy.is_stalled = true;
    while (spy.variant_launches < 10) {
        for (int k = 0; k < LAUNCHES; k++) ramp_launch(&ramp, 1, NULL);
        spy.is_stalled = false;
        while (deferred_count()) usleep(1000);
        spy.is_stalled = true;
    }
    cr_assert_gt(spy.stray_loads, 0);
    ramp_check(&ramp);
}

// LLVM has locks for the whole process, and the child would find them held for ever.
Test(backlog, is_not_forked_while_it_loads_code) {
    setenv("KCC_DEVICE", "cpu", true);
    spy_open_deferring();
    spy.ratios[0] = 0.1;
    spy.lingers = true;
    Ramp ramp = ramp_create();
    while (!spy.lingering) {
        spy.is_stalled = true;
        for (int k = 0; k < LAUNCHES; k++) ramp_launch(&ramp, 1, NULL);
        spy.is_stalled = false;
        while (deferred_count() && !spy.lingering) usleep(1000);
    }
    pid_t child = fork();
    if (!child) _exit(spy.lingering);
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && !status, "status %d", status);
    ramp_check(&ramp);
}

Test(backlog, keeps_a_failure_for_the_read_of_its_output) {
    Ramp ramp = ramp_stall();
    spy.refuses_general = true;
    kcc_stream *stream;
    assert_ok(kcc_stream_create(spy.device, &stream));
    spy.refuses_general = false;
    int a[RAMP_LENGTH];
    assert_fails(kcc_tensor_read(ramp.a, a, sizeof a), "cannot launch 'ramp'");
    assert_ok(kcc_sync(spy.device));
}

Test(backlog, reports_a_failure_at_a_wait) {
    (void)ramp_stall();
    spy.refuses_general = true;
    assert_fails(kcc_sync(spy.device), "cannot launch 'ramp'");
    spy.refuses_general = false;
    assert_ok(kcc_sync(spy.device));
}

static kcc_event *event_defer(void) {
    kcc_event *event;
    assert_ok(kcc_event_create(spy.device, &event));
    assert_ok(kcc_event_record(event, NULL));
    cr_assert_gt(deferred_count(), 0);
    return event;
}

Test(backlog, reports_a_failure_at_a_later_event) {
    (void)ramp_stall();
    spy.refuses_general = true;
    assert_fails(kcc_event_sync(event_defer()), "cannot launch 'ramp'");
}

Test(backlog, reports_a_loss_at_an_event_that_it_never_recorded) {
    (void)ramp_stall();
    spy.loses_device = true;
    assert_fails(kcc_event_sync(event_defer()), "the spy has lost the device");
    spy.device->is_lost = false;
    (void)kcc_sync(spy.device); // takes the record's failure
}

// The event would otherwise stand for no work at all, or for that before its previous record.
Test(backlog, fails_each_wait_for_an_event_whose_record_was_refused) {
    static const char refusal[] = "the event's latest record failed";
    Ramp ramp = ramp_stall();
    spy.refuses_records = true;
    kcc_event *event = event_defer();
    assert_fails(kcc_event_sync(event), refusal);
    spy.refuses_records = false;
    assert_fails(kcc_event_done(event, &(bool){0}), refusal);
    assert_fails(kcc_event_elapsed(event, event, &(double){0}), refusal);
    assert_ok(kcc_stream_create(spy.device, &spare_stream));
    assert_fails(kcc_stream_wait(spare_stream, event), refusal);
    assert_fails(kcc_sync(spy.device), "cannot record an event");
    assert_ok(kcc_event_record(event, NULL));
    assert_ok(kcc_event_sync(event));
    ramp_check(&ramp);
}

Test(backlog, reports_faults) {
    spy_open_deferring();
    Ramp ramp = ramp_create();
    kcc_kernel *store = spy_kernel("[kernel] void store(int a[N], int at) { a[at] = 1; }");
    kcc_config config = {.grid = {1}, .block = {1}};
    spy.is_stalled = true;
    for (int at = RAMP_LENGTH - LAUNCHES; at <= RAMP_LENGTH; at++)
        assert_ok(kcc_launch(store, config, ramp.a, at));
    assert_fails(kcc_launch(store, config, ramp.a), "takes 2 arguments");
    cr_assert_gt(deferred_count(), 0);
    assert_fails(kcc_sync(spy.device), "1000");
    assert_ok(kcc_sync(spy.device));
}

Test(backlog, takes_nothing_that_others_can_see) {
    spy_open_deferring();
    kcc_tensor *own = spy_tensor(KCC_SHAPE(2)), *exposed = spy_tensor(KCC_SHAPE(2));
    int *address = kcc_tensor_data(exposed);
    const struct {
        const char *source;
        kcc_argument from;
    } cases[] = {
        {"[kernel] void k(int a[2], const int *b) { a[0] = *b; }", KCC_ARGUMENT(exposed)},
        {"[kernel] void k(int a[2], const int *b) { a[0] = *b; }", KCC_POINTER(address)},
        {"typedef struct { int *b; } S; [kernel] void k(int a[2], S s) { a[0] = *s.b; }", KCC_VALUE(address)},
        {"typedef struct { int *b; } S; [kernel] void k(int a[2], S s) { *s.b = a[0]; }", KCC_VALUE(address)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kcc_kernel *kernel = spy_kernel(cases[i].source);
        spy.is_stalled = true;
        for (int k = 0; k < 3; k++)
            assert_ok(kcc_launch_with(kernel, KCC_CONFIG(.grid = {1}, .block = {1}),
                                      (kcc_argument[]){KCC_ARGUMENT(own), cases[i].from}, 2));
        spy.is_stalled = false;
        cr_assert_eq(spy.device->backlog.added, 0, "%s", cases[i].source);
    }
}
