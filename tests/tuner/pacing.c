// Holding back a program that queues far ahead. On the cpu a stream's callbacks stand in for slow work.
#include "runtime/tuner/per_device.h"
#include "tests/tuner/spy.h"

#include <unistd.h>

TestSuite(pacing, .fini = spy_close, .timeout = 120);

static atomic_int finished;
static atomic_bool is_open;

static void work_do(void *native, void *context) {
    (void)native, (void)context;
    usleep(1000);
    finished++;
}

static void gate_await(void *native, void *context) {
    (void)native, (void)context;
    while (!is_open) usleep(1000);
}

// Its search has begun, and its launches are known to take `seconds`.
static Ramp ramp_begin(double seconds) {
    spy_open("auto");
    if (kcc_device_describe(spy.device)->is_gpu) cr_skip_test("a GPU's stream runs no callbacks");
    spy.general_time = seconds;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    assert_ok(kcc_sync(spy.device));
    assert_ok(kcc_tuning_start(ramp.kernel));
    return ramp;
}

static void call_queue(kcc_stream_function *function) {
    assert_ok(kcc_stream_call(kcc_device_stream(spy.device), function, NULL, NULL, 0));
}

Test(pacing, few_launches_are_outstanding_until_tuning_has_settled) {
    Ramp ramp = ramp_begin(10);
    for (int queued = 1; !tuning_of(ramp.kernel).settled; queued++) {
        call_queue(work_do);
        ramp_launch(&ramp, 1, NULL);
        cr_assert_leq(queued - finished, 3);
    }
    call_queue(gate_await);
    for (int i = 0; i < 20; i++) ramp_launch(&ramp, 1, NULL); // a hold would outlast the test
    is_open = true;
    ramp_check(&ramp);
}

Test(pacing, a_stream_that_waits_for_the_host_holds_it_only_briefly) {
    Ramp ramp = ramp_begin(1e-3);
    call_queue(gate_await);
    for (int i = 0; i < 100; i++) ramp_launch(&ramp, 1, NULL);
    is_open = true;
    ramp_check(&ramp);
}

Test(pacing, a_pause_ends_when_the_program_waits_for_tuning) {
    spy_open("auto");
    Ramp ramp = ramp_create();
    Pacer *pacer = &spy.device->tuning->pacer;
    pacer->paused_until = INT64_MAX;
    ramp_settle(&ramp, 1);
    cr_assert_lt(pacer->paused_until, INT64_MAX);
    ramp_check(&ramp);
}

// The device idles meanwhile, but the program has had no work of its own to do.
Test(pacing, holds_before_a_wait_for_tuning_are_no_loss) {
    spy_open("auto");
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    Pacer *pacer = &spy.device->tuning->pacer;
    pacer->held = 1000000;
    (void)tuning_awaited(ramp.kernel);
    cr_assert_eq(pacer->held, 0);
}

Test(pacing, short_launches_are_never_held) {
    Ramp ramp = ramp_begin(10e-6);
    call_queue(gate_await);
    int before = spy.timings;
    for (int i = 0; i < 500; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_leq(spy.timings - before, 7, "the events of one trial, and no markers");
    is_open = true;
    ramp_check(&ramp);
}
