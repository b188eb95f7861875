// Whole commands, on a small input and a large one: building kernels beside nvcc, and `kcc run` beside a
// program that is written for just its job.
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "bench/nvrtc.h"
#include "bench/process.h"
#include "bench/workload.h"

#define MILLISECONDS(bench, ...) command_milliseconds(bench, (const char *[]){__VA_ARGS__, NULL})

static double command_milliseconds(Bench *bench, const char *const command[]) {
    return access(command[0], X_OK) == 0 ? process_measure(bench, command).milliseconds : NAN;
}

static const char *scratch_path(Bench *bench, const char *name) {
    return arena_format(&bench->arena, "%s/%s", bench->scratch, name);
}

static void row_print(const char *title, double peer, const double own[2]) {
    printf("%-28s", title);
    bench_cell(9, 0, peer, "");
    for (int i = 0; i < 2; i++) bench_cell(9, 0, own[i], "");
    for (int i = 0; i < 2; i++) bench_cell(9, 2, peer / own[i], "x");
    putchar('\n');
}

// An object file is kcc's C output and the host's compiler on it.
static double kcc_milliseconds(Bench *bench, const char *source, const char *ending) {
    bool is_object = strcmp(ending, "o") == 0;
    const char *output = arena_format(&bench->arena, "%s/out.%s", bench->scratch, is_object ? "c" : ending);
    double time = MILLISECONDS(bench, bench_path(bench, "bin/kcc"), "--arch=sm_90", source, "-o", output);
    if (!is_object) return time;
    return time + MILLISECONDS(bench, "/usr/bin/cc", "-O2", "-c", "-I",
                               bench_path(bench, "data/runtime/include"), output, "-o",
                               scratch_path(bench, "out.o"));
}

static void builds_print(Bench *bench, size_t count) {
    static const char *const forms[][2] = {{"ptx", "-ptx"}, {"cubin", "-cubin"}, {"o", "-c"}};
    const char *nvcc = arena_format(&bench->arena, "%s/bin/nvcc", nvrtc_open(bench).toolkit);
    const char *cu = sources_join(bench, count, DIALECT_CU), *kc = sources_join(bench, count, DIALECT_KC);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        row_print(
            arena_format(&bench->arena, "%zu to .%s", count, forms[i][0]),
            MILLISECONDS(bench, nvcc, "-arch=sm_90", forms[i][1], cu, "-o", scratch_path(bench, "peer")),
            (double[]){kcc_milliseconds(bench, cu, forms[i][0]), kcc_milliseconds(bench, kc, forms[i][0])});
}

static void runs_print(Bench *bench, int64_t count) {
    const char *a = scratch_path(bench, "a.npy"), *b = scratch_path(bench, "b.npy");
    const char *expected = scratch_path(bench, "peer.npy"), *found = scratch_path(bench, "c.npy");
    Workload workload = workload_create(bench, plains->pose(count));
    CHECK(kcc_tensor_save(workload.tuned.of[0], a));
    CHECK(kcc_tensor_save(workload.tuned.of[1], b));
    workload_free(&workload);

    const char *const caches[] = {"/dev/null", scratch_path(bench, "cache")};
    double own[2];
    for (int i = 0; i < 2; i++)
        own[i] =
            MILLISECONDS(bench, "/usr/bin/env", arena_format(&bench->arena, "KCC_CACHE_DIR=%s", caches[i]),
                         bench_path(bench, "bin/kcc"), "run", bench_path(bench, "data/bench/kernels/add.kc"),
                         arena_format(&bench->arena, "a=%s", a), arena_format(&bench->arena, "b=%s", b),
                         arena_format(&bench->arena, "--save=c=%s", found));
    double peer = NAN;
    if (peer_load(bench, "plain", plains->name).function) {
        peer = MILLISECONDS(bench, bench_path(bench, "bin/bench_bare_add"),
                            bench_path(bench, "share/bench/plain.fatbin"), a, b, expected);
        Text one = bench_read(bench, expected), other = bench_read(bench, found);
        bench->wrong |= one.length != other.length || memcmp(one.data, other.data, one.length) != 0;
    }
    row_print(arena_format(&bench->arena, "%lld floats", (long long)count), peer, own);
}

void section_commands(Bench *bench) {
    printf("%-28s %9s %9s %9s %9s %9s\n", "kernels built", "nvcc ms", ".cu ms", ".kc ms", ".cu gain",
           ".kc gain");
    builds_print(bench, 1);
    builds_print(bench, plains_count());
    bench_device(bench);
    printf("\n%-28s %9s %9s %9s %9s %9s\n", "kcc run, adding .npy files", "bare ms", "cold ms", "warm ms",
           "cold gain", "warm gain");
    runs_print(bench, 1001);
    runs_print(bench, 100000007);
}
