// From source to the end of the first launch. Cold: within one process that has both compilers loaded, on a
// source that kcc's cache has not seen, so storing it is in kcc's time. Warm: in a new process.
#include <math.h>

#include "bench/nvrtc.h"
#include "bench/process.h"
#include "bench/workload.h"

enum { RUNS = 5 };

typedef struct Start {
    Workload workload;
    const Plain *plain;
    Nvrtc nvrtc;
    const char *path, *source;
} Start;

static void launch_once(Start *start, Contender contender) {
    workload_launch(&start->workload, &contender, 1);
    CHECK(kcc_sync(contender.device));
}

static void start_with_nvrtc(Start *start, Dialect dialect) {
    Bench *bench = start->workload.bench;
    const char *arch = arena_format(&bench->arena, "-arch=sm_%d", kcc_device_describe(bench->tuned)->arch);
    char *cubin;
    CUmodule module;
    Peer peer = {.launch = DRIVER_FIND(cuLaunchKernel)};
    nvrtc_compile(&start->nvrtc, start->path, start->source, arch, &cubin);
    DRIVER(cuModuleLoadData, &module, cubin);
    DRIVER(cuModuleGetFunction, &peer.function, module, start->plain->name);
    launch_once(start, (Contender){.peer = peer, .device = bench->tuned, .dialect = dialect});
}

static void start_with_kcc(Start *start, Dialect dialect) {
    Contender contender = {.device = start->workload.bench->tuned, .dialect = dialect};
    kcc_module *module;
    CHECK(kcc_module_compile(contender.device, start->source, &(kcc_options){.name = start->path}, &module));
    CHECK(kcc_module_kernel(module, start->plain->name, &contender.kernel));
    launch_once(start, contender);
}

static double start_milliseconds(Start *start, Dialect dialect, void (*run)(Start *, Dialect)) {
    Bench *bench = start->workload.bench;
    start->path = source_path(bench, start->plain, dialect);
    Text source = bench_read(bench, start->path);
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        text_add(&source, "\n");
        start->source = source.data;
        double before = bench_seconds();
        run(start, dialect);
        times[i] = 1e3 * (bench_seconds() - before);
    }
    return bench_median(times, RUNS);
}

static void row_print(const char *name, const double times[3], const double gains[2]) {
    printf("%-16s", name);
    for (int i = 0; i < 3; i++) bench_cell(9, 1, times[i], "");
    for (int i = 0; i < 2; i++) bench_cell(9, 2, gains[i], "x");
    putchar('\n');
}

static void cold_print(Bench *bench) {
    Start start = {.nvrtc = nvrtc_open(bench)};
    bool has_peer = driver_enter(bench) && start.nvrtc.create;
    Mean means[2] = {0};
    printf("%-16s %9s %9s %9s %9s %9s\n", "cold", "NVRTC ms", ".cu ms", ".kc ms", ".cu gain", ".kc gain");
    for (start.plain = plains; start.plain->name; start.plain++) {
        if (!bench_lists(bench->kernels, start.plain->name)) continue;
        start.workload = workload_create(bench, start.plain->pose(start.plain->sizes[SIZE_TINY]));
        double peer = has_peer ? start_milliseconds(&start, DIALECT_CU, start_with_nvrtc) : NAN;
        double cu = start_milliseconds(&start, DIALECT_CU, start_with_kcc);
        double kc = start_milliseconds(&start, DIALECT_KC, start_with_kcc);
        workload_free(&start.workload);
        mean_add(&means[0], peer / cu);
        mean_add(&means[1], peer / kc);
        row_print(start.plain->name, (double[]){peer, cu, kc}, (double[]){peer / cu, peer / kc});
    }
    row_print("geometric mean", (double[]){NAN, NAN, NAN},
              (double[]){mean_value(means[0]), mean_value(means[1])});
}

void section_startup(Bench *bench) {
    cold_print(bench);
    // No other section has this spelling of the path in the cache.
    const char *command[] = {bench_path(bench, "bin/bench_first_launch"),
                             bench_path(bench, "data/bench/kernels/./add.kc"), "cold", NULL};
    printf("\nadd.kc in a new process, cold, loading the compiler too: %.2f ms\n",
           process_run(command).milliseconds);
    command[2] = "warm";
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) times[i] = process_run(command).milliseconds;
    printf("add.kc in a new process, from a warm cache: %.2f ms\n", bench_median(times, RUNS));
}
