// A chain of vector adds, from the first call until the device is done, launched singly and as a graph.
#include "bench/race.h"
#include "bench/workload.h"

enum { CHAIN = 1000, ROUNDS = 21 };

typedef struct Chain {
    Workload workload;
    int length;
    Contender peer, own;
    CUgraphExec peer_graph;
    kcc_graph *graph;
    bool waits; // else only the host's part is timed, and each round starts by waiting
} Chain;

static void chain_end(const Chain *chain) {
    if (chain->waits) CHECK(kcc_sync(chain->own.device));
}

static void run_peer_singly(void *context) {
    Chain *chain = context;
    workload_launch(&chain->workload, &chain->peer, chain->length);
    chain_end(chain);
}

static void run_singly(void *context) {
    Chain *chain = context;
    workload_launch(&chain->workload, &chain->own, chain->length);
    chain_end(chain);
}

static void run_peer_graph(void *context) {
    Chain *chain = context;
    DRIVER(cuGraphLaunch, chain->peer_graph, NULL);
    chain_end(chain);
}

static void run_graph(void *context) {
    Chain *chain = context;
    CHECK(kcc_graph_launch(chain->graph, NULL));
    chain_end(chain);
}

static void run_wait(void *context) { CHECK(kcc_sync(((Chain *)context)->own.device)); }

static void peer_capture(Chain *chain) {
    Contender capturing = chain->peer;
    CUgraph graph;
    DRIVER(cuStreamCreate, &capturing.peer.stream, CU_STREAM_NON_BLOCKING);
    DRIVER(cuStreamBeginCapture, capturing.peer.stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    workload_launch(&chain->workload, &capturing, chain->length);
    DRIVER(cuStreamEndCapture, capturing.peer.stream, &graph);
    DRIVER(cuGraphInstantiateWithFlags, &chain->peer_graph, graph, 0);
}

// Records both graphs before anything is tuned.
static Chain chain_begin(Bench *bench, const Plain *plain, int64_t size, int length) {
    Chain chain = {.workload = workload_create(bench, plain->pose(size)), .length = length};
    chain.peer = (Contender){.peer = peer_load(bench, "plain", plain->name), .device = bench->tuned};
    chain.own = contender_compile(bench, bench->tuned, plain, DIALECT_KC);
    if (chain.peer.peer.function) peer_capture(&chain);
    CHECK(kcc_graph_begin(kcc_device_stream(bench->tuned)));
    workload_launch(&chain.workload, &chain.own, length);
    CHECK(kcc_graph_end(kcc_device_stream(bench->tuned), &chain.graph));
    return chain;
}

static void long_kernels_print(Bench *bench) {
    enum { LENGTH = 10, SECONDS = 3 };
    Chain chain = chain_begin(bench, plains, plains->sizes[SIZE_ROUND] / 3, LENGTH);
    chain.waits = true;
    for (double end = bench_seconds() + SECONDS; bench_seconds() < end;) run_graph(&chain);
    Racer racers[] = {{.name = "cuGraphLaunch", .run = run_peer_graph},
                      {.name = "kcc_graph_launch", .run = run_graph}};
    race_run(bench, racers, COUNT_OF(racers), ROUNDS, &chain);
    printf("long kernels, after %d s of replays:\n", SECONDS);
    race_print(racers, COUNT_OF(racers), LENGTH);
    kcc_graph_free(chain.graph);
    workload_free(&chain.workload);
}

void section_graph(Bench *bench) {
    Chain chain = chain_begin(bench, plains, 256, CHAIN);
    bool has_peer = chain.peer.peer.function;
    Racer racers[] = {{.name = "kcc_launch", .run = run_singly},
                      {.name = "cuLaunchKernel", .run = has_peer ? run_peer_singly : NULL},
                      {.name = "cuGraphLaunch", .run = has_peer ? run_peer_graph : NULL},
                      {.name = "kcc_graph_launch", .run = run_graph}};
    chain.waits = true;
    race_run(bench, racers, COUNT_OF(racers), ROUNDS, &chain);
    puts("until the device is done:");
    race_print(racers, COUNT_OF(racers), CHAIN);

    chain.waits = false;
    for (size_t i = 0; i < COUNT_OF(racers); i++) {
        Racer pair[] = {racers[i], {.run = run_wait}};
        race_run(bench, pair, COUNT_OF(pair), ROUNDS, &chain);
        racers[i] = pair[0];
    }
    puts("the host's time alone:");
    race_print(racers, COUNT_OF(racers), CHAIN);
    kcc_graph_free(chain.graph);
    workload_free(&chain.workload);
    if (has_peer) long_kernels_print(bench);
}
