// Tuning beside graphs, and beside kernels that wait for each other or for the host.
#include "tests/tuner/spy.h"

#include <cuda.h>
#include <dlfcn.h>

TestSuite(company, .fini = spy_close, .timeout = 120);

static kcc_graph *ramp_record(Ramp *ramp, int launches) {
    kcc_stream *stream = kcc_device_stream(spy.device);
    kcc_graph *graph;
    assert_ok(kcc_graph_begin(stream));
    for (int i = 0; i < launches; i++) ramp_launch(ramp, 1, NULL);
    assert_ok(kcc_graph_end(stream, &graph));
    ramp->total -= launches;
    return graph;
}

static void ramp_replay(Ramp *ramp, kcc_graph *graph, int launches) {
    assert_ok(kcc_graph_launch(graph, NULL));
    ramp->total += launches;
    ramp_check(ramp);
}

Test(company, a_recorded_launch_is_never_a_trial) {
    spy_open("auto");
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_gt(tuning_awaited(ramp.kernel).candidates, 0);
    Spy before = spy;
    kcc_graph *graph = ramp_record(&ramp, 20);
    ramp_replay(&ramp, graph, 20);
    cr_assert_eq(spy.timings, before.timings);
    cr_assert_eq(spy.variant_launches, before.variant_launches);
}

Test(company, a_graph_keeps_its_variant_alive) {
    spy_open("auto");
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 0.4;
    Ramp ramp = ramp_create();
    do ramp_launch(&ramp, 1, NULL);
    while (tuning_awaited(ramp.kernel).chosen == KCC_GENERAL);
    kcc_graph *graph = ramp_record(&ramp, 3);
    int recorded = rank_of(spy.last);
    cr_assert_neq(recorded, KCC_GENERAL);
    spy.ratios[!recorded] = 0.1;
    ramp_settle(&ramp, 1);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), !recorded);
    cr_assert_eq(spy.variants, 2);
    kcc_module_free(ramp.module);
    ramp_replay(&ramp, graph, 3);
    kcc_graph_free(graph);
    cr_assert_eq(spy.variants, 0);
}

Test(company, a_graph_of_long_kernels_is_tuned_as_it_replays) {
    spy_open("auto");
    spy.ratios[1] = 0.3;
    spy.graph_time = 3 * spy.general_time;
    Ramp ramp = ramp_create();
    kcc_graph *inner = ramp_record(&ramp, 3), *graph;
    assert_ok(kcc_graph_begin(kcc_device_stream(spy.device)));
    assert_ok(kcc_graph_launch(inner, NULL));
    assert_ok(kcc_graph_end(kcc_device_stream(spy.device), &graph));
    kcc_graph_free(inner);
    for (int replay = 0; !replay || !tuning_awaited(ramp.kernel).settled; replay++) {
        cr_assert_lt(replay, 400, "%s", explanation_of(ramp.kernel));
        ramp_replay(&ramp, graph, 3);
    }
    ramp_replay(&ramp, graph, 3);
    cr_assert_eq(rank_of(spy.last), 1);
    kcc_module_free(ramp.module);
    Spy before = spy;
    ramp_replay(&ramp, graph, 3);
    cr_assert_eq(spy.all_launches, before.all_launches, "it is one graph again");
    kcc_graph_free(graph);
    cr_assert_eq(spy.variants, 0);
}

Test(company, replays_that_tune_keep_their_order_across_streams) {
    spy_open("auto");
    spy.graph_time = 20 * spy.general_time;
    Ramp ramp = ramp_create();
    kcc_graph *graph = ramp_record(&ramp, 20);
    kcc_stream *streams[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(kcc_stream_create(spy.device, &streams[i]));
        ramp_replay(&ramp, graph, 20);
    }
    Spy before = spy;
    for (int replay = 0; replay < 4; replay++) assert_ok(kcc_graph_launch(graph, streams[replay % 2]));
    cr_assert_eq(spy.all_launches - before.all_launches, 80 + spy.comparisons - before.comparisons);
    cr_assert_geq(spy.waits - before.waits, 4);
    ramp.total += 80;
    ramp_check(&ramp);
}

Test(company, a_graph_of_short_kernels_stays_whole) {
    spy_open("auto");
    spy.graph_time = 3e-5;
    Ramp ramp = ramp_create();
    kcc_graph *graph = ramp_record(&ramp, 3);
    Spy before = spy;
    for (int replay = 0; replay < 10; replay++) ramp_replay(&ramp, graph, 3);
    cr_assert_eq(spy.all_launches, before.all_launches);
}

Test(company, tuning_now_reaches_into_a_graph_of_short_kernels) {
    spy_open("now");
    spy.graph_time = 3e-5;
    spy.ratios[1] = 0.3;
    Ramp ramp = ramp_create();
    kcc_graph *graph = ramp_record(&ramp, 3);
    ramp_replay(&ramp, graph, 3);
    cr_assert_eq(rank_of(spy.last), 1);
    Spy before = spy;
    ramp_replay(&ramp, graph, 3);
    cr_assert_eq(spy.all_launches, before.all_launches, "it is one graph again");
}

static int ramp_note(Ramp *ramp, int k) {
    ramp->total += k;
    return k;
}

Test(company, a_cooperative_launch_takes_no_tile) {
    spy_open("auto");
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 0.3 + 0.02 * i;
    Ramp ramp = ramp_create();
    assert_fails(kcc_tuning_pin(ramp.kernel, -9), "no candidate");
    settle(ramp.kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}, .cooperative = true), ramp.a,
           ramp_note(&ramp, 1));
    assert_contains(explanation_of(ramp.kernel), "takes no tiles");
    assert_contains(kcc_last_error(), "no candidate"); // a dropped candidate is no failure of the program's
    assert_contains(explanation_of(ramp.kernel), "runs as: grid 4x1x1, block 256x1x1");
    assert_contains(explanation_of(ramp.kernel), "variant: specialized");
    ramp_check(&ramp);
}

Test(company, a_kernel_with_a_grid_barrier_is_specialized) {
    test_require_grid_barrier();
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_kernel *turn = spy_kernel("[kernel] void turn(int a[N]) {\n"
                                  "    int next = a[(globalIdx.x + 64) % N];\n"
                                  "    sync_grid();\n"
                                  "    a[globalIdx.x] = next + 1;\n"
                                  "}\n");
    int host[256];
    kcc_tensor *a = spy_tensor(KCC_SHAPE(256));
    int turns = 0;
    settle(turn, (turns++, KCC_CONFIG(.grid = {4}, .block = {64})), a);
    assert_contains(explanation_of(turn), "variant: specialized");
    assert_contains(explanation_of(turn), "no tile is legal");
    assert_ok(kcc_tensor_read(a, host, sizeof host));
    for (int i = 0; i < 256; i++) cr_assert_eq(host[i], turns);
}

static const char server[] = "#include <kcc/queue.h>\n"
                             "[kernel] void serve(kcc_queue *requests) {\n"
                             "    int request;\n"
                             "    while (kcc_queue_pop(requests, &request, KCC_FOREVER) == KCC_QUEUE_OK) {}\n"
                             "}\n";

Test(company, a_graph_with_a_waiting_kernel_stays_whole) {
    spy_open("now");
    spy.graph_time = spy.general_time;
    kcc_kernel *serve = spy_kernel(server);
    kcc_stream *stream = kcc_device_stream(spy.device);
    kcc_queue *requests;
    kcc_graph *graph;
    assert_ok(kcc_queue_create(spy.device, KCC_QUEUE_HOST, sizeof(int), 4, &requests));
    assert_ok(kcc_queue_stop(requests));
    assert_ok(kcc_graph_begin(stream));
    assert_ok(kcc_launch(serve, KCC_CONFIG(.grid = {1}, .block = {1}), requests));
    assert_ok(kcc_graph_end(stream, &graph));
    int recorded = spy.all_launches;
    for (int replay = 0; replay < 5; replay++) {
        assert_ok(kcc_graph_launch(graph, NULL));
        assert_ok(kcc_stream_sync(stream));
    }
    cr_assert_eq(spy.all_launches, recorded);
}

Test(company, a_graph_stays_whole_beside_a_persistent_kernel) {
    spy_open("now");
    spy.graph_time = spy.general_time;
    kcc_kernel *serve = spy_kernel(server);
    Ramp ramp = ramp_create();
    kcc_graph *graph = ramp_record(&ramp, 1);
    kcc_stream *apart;
    kcc_queue *requests;
    assert_ok(kcc_stream_create(spy.device, &apart));
    assert_ok(kcc_queue_create(spy.device, KCC_QUEUE_HOST, sizeof(int), 4, &requests));
    assert_ok(kcc_launch(serve, KCC_CONFIG(.grid = {1}, .block = {1}, .stream = apart), requests));
    int before = spy.all_launches;
    for (int replay = 0; replay < 5; replay++) ramp_replay(&ramp, graph, 1);
    int beside = spy.all_launches;
    assert_ok(kcc_queue_stop(requests));
    assert_ok(kcc_sync(spy.device));
    cr_assert_eq(beside, before);
    ramp_replay(&ramp, graph, 1);
    cr_assert_gt(spy.all_launches, before);
}

Test(company, nothing_is_loaded_beside_a_persistent_kernel) {
    spy_open("now");
    kcc_kernel *serve = spy_kernel(server);
    Ramp ramp = ramp_create();
    kcc_stream *apart, *beside;
    kcc_queue *requests;
    assert_ok(kcc_stream_create(spy.device, &apart));
    assert_ok(kcc_stream_create(spy.device, &beside));
    assert_ok(kcc_queue_create(spy.device, KCC_QUEUE_HOST, sizeof(int), 4, &requests));
    assert_ok(kcc_launch(serve, KCC_CONFIG(.grid = {1}, .block = {1}, .stream = apart), requests));
    int loads = spy.loads;
    for (int i = 0; i < 10; i++) ramp_launch(&ramp, 1, beside);
    assert_ok(kcc_stream_sync(beside));
    cr_assert_not(tuning_awaited(ramp.kernel).settled);
    assert_contains(explanation_of(serve), "tuning: none, since ");
    ramp_launch(&ramp, 1, beside);
    cr_assert_eq(spy.loads, loads);

    assert_ok(kcc_queue_stop(requests));
    assert_ok(kcc_sync(spy.device));
    cr_assert_gt(spy.loads, loads, "the wait is a chance to load");
    ramp_settle(&ramp, 1);
    ramp_check(&ramp);
}

#define QUOTED(name) #name
#define DRIVER_CALL(name, ...)                                                                               \
    cr_assert_eq(((__typeof__(name) *)dlsym(driver, QUOTED(name)))(__VA_ARGS__), CUDA_SUCCESS, #name)

Test(company, another_librarys_capture_is_left_alone) {
    spy_open("now");
    if (!kcc_device_describe(spy.device)->is_gpu) cr_skip_test("needs a GPU");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    spy.ratios[0] = 0.5;
    Ramp ramp = ramp_create(), other = ramp_create();
    kcc_stream *captured, *beside;
    assert_ok(kcc_stream_create(spy.device, &captured));
    assert_ok(kcc_stream_create(spy.device, &beside));
    ramp_launch(&ramp, 1, beside);
    ramp_launch(&ramp, 1, beside);
    assert_ok(kcc_sync(spy.device));

    CUstream native = kcc_stream_native(captured);
    CUcontext context;
    CUgraph graph;
    CUgraphExec ready;
    DRIVER_CALL(cuDevicePrimaryCtxRetain, &context, 0);
    DRIVER_CALL(cuCtxSetCurrent, context);
    int loads = spy.loads;
    DRIVER_CALL(cuStreamBeginCapture, native, CU_STREAM_CAPTURE_MODE_GLOBAL);
    for (int i = 0; i < 4; i++) {
        int timings = spy.timings;
        ramp_launch(&ramp, 1, captured);
        cr_assert(rank_of(spy.last) == 0 && spy.timings == timings);
        ramp_launch(&ramp, 1, beside);
        ramp_launch(&other, 2, beside);
    }
    DRIVER_CALL(cuStreamEndCapture, native, &graph);
    cr_assert_eq(spy.loads, loads);
    assert_ok(kcc_sync(spy.device));
    ramp_settle(&ramp, 1);
    assert_ok(kcc_sync(spy.device));
    DRIVER_CALL(cuGraphInstantiateWithFlags, &ready, graph, 0);
    DRIVER_CALL(cuGraphLaunch, ready, native);
    assert_ok(kcc_sync(spy.device));
    ramp_check(&ramp);
    DRIVER_CALL(cuGraphExecDestroy, ready);
    DRIVER_CALL(cuGraphDestroy, graph);
}
