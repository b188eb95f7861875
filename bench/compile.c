// Compile time, from source to PTX for sm_90, with every cache off. It needs no GPU. Within a process kcc
// meets NVRTC, both already loaded and warm; as a whole process it meets nvcc.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/nvrtc.h"
#include "bench/process.h"
#include "bench/workload.h"
#include "compiler/compiler.h"

enum { LIBRARY_RUNS = 7 };

typedef struct Compilers {
    Bench *bench;
    const Compiler *kcc;
    Nvrtc nvrtc;
    Mean kc_gain, cu_gain;
} Compilers;

static Compilers compilers_open(Bench *bench) {
    const char *error;
    Compilers compilers = {.bench = bench, .kcc = compiler_open(&error), .nvrtc = nvrtc_open(bench)};
    if (!compilers.kcc) errx(1, "%s", error);
    return compilers;
}

static void kcc_compile(const Compilers *compilers, const char *path, const char *source) {
    CompilerRequest request = {.path = path,
                               .text = source,
                               .target = 90,
                               .emit = COMPILER_EMIT_PTX,
                               .launches = IMAGE_SMALL_LAUNCHES,
                               .allows_parts = true}; // as libkcc asks
    CompilerResult result;
    if (compilers->kcc->compile(&request, &result) != COMPILER_OK) errx(1, "%s", result.diagnostics);
    arena_free(&result.arena);
}

static void peer_compile(const Compilers *compilers, const char *path, const char *source) {
    nvrtc_compile(&compilers->nvrtc, path, source, "-arch=compute_90", NULL);
}

typedef void Compile(const Compilers *compilers, const char *path, const char *source);

static double library_milliseconds(const Compilers *compilers, Compile *compile, const char *path) {
    Text source = bench_read(compilers->bench, path);
    double times[LIBRARY_RUNS];
    for (int i = 0; i < LIBRARY_RUNS; i++) {
        double start = bench_seconds();
        compile(compilers, path, text_string(&source));
        times[i] = 1e3 * (bench_seconds() - start);
    }
    return bench_median(times, LIBRARY_RUNS);
}

// `kc` may be NULL.
static void library_compare(Compilers *compilers, const char *name, const char *cu, const char *kc,
                            bool uses_cub) {
    double peer = compilers->nvrtc.create ? library_milliseconds(compilers, peer_compile, cu) : NAN;
    double cu_time = uses_cub ? NAN : library_milliseconds(compilers, kcc_compile, cu);
    double kc_time = kc ? library_milliseconds(compilers, kcc_compile, kc) : NAN;
    mean_add(&compilers->cu_gain, peer / cu_time);
    mean_add(&compilers->kc_gain, peer / kc_time);

    printf("%-16s", name);
    bench_cell(9, 1, peer, "");
    bench_cell(9, 1, cu_time, "");
    bench_cell(9, 1, kc_time, "");
    bench_cell(9, 2, peer / cu_time, "x");
    bench_cell(9, 2, peer / kc_time, "x");
    putchar('\n');
}

static void library_row(Compilers *compilers, const char *folder, const char *name) {
    Bench *bench = compilers->bench;
    if (bench_lists(bench->kernels, name))
        library_compare(compilers, name, bench_path(bench, "data/bench/%s/%s.cu", folder, name),
                        bench_path(bench, "data/bench/%s/%s.kc", folder, name), strcmp(folder, "block") == 0);
}

// Of the rows since the last one.
static void mean_row(Compilers *compilers) {
    printf("%-46s", "geometric mean");
    bench_cell(9, 2, mean_value(compilers->cu_gain), "x");
    bench_cell(9, 2, mean_value(compilers->kc_gain), "x");
    putchar('\n');
    compilers->cu_gain = compilers->kc_gain = (Mean){0};
}

// They include no header, on which NVRTC would spend most of its time.
static void template_rows(Compilers *compilers) {
    static const char *const names[] = {"activate", "derivative", "gemm", "reduce_with", "spheres"};
    Bench *bench = compilers->bench;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (bench_lists(bench->kernels, names[i]))
            library_compare(compilers, names[i], bench_path(bench, "data/bench/templates/%s.cu", names[i]),
                            NULL, false);
    mean_row(compilers);
}

// `flags` are the compiler's spellings of "stop at PTX" and "for sm_90".
static Cost process_cost(Bench *bench, const char *program, const char *const flags[2], const char *path) {
    if (access(program, X_OK) != 0) return (Cost){NAN, NAN};
    const char *output = arena_format(&bench->arena, "%s/out.ptx", bench->scratch);
    return process_measure(bench, (const char *[]){program, flags[0], flags[1], path, "-o", output, NULL});
}

// nvcc takes half a second a run, so only a few kernels are tried unless others are asked for.
static void process_rows(const Compilers *compilers, const char *folder, const char *name) {
    static const char *const nvcc_flags[] = {"-ptx", "-arch=sm_90"};
    static const char *const kcc_flags[] = {"--emit=ptx", "--arch=sm_90"};
    Bench *bench = compilers->bench;
    if (!bench_lists(bench->kernels ? bench->kernels : "add,box_filter,matmul_tiled,half_axpy", name)) return;
    const char *stem = bench_path(bench, "data/bench/%s/%s", folder, name);
    const char *nvcc = arena_format(&bench->arena, "%s/bin/nvcc", compilers->nvrtc.toolkit);
    Cost peer = process_cost(bench, nvcc, nvcc_flags, arena_format(&bench->arena, "%s.cu", stem));
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        const char *path = arena_format(&bench->arena, "%s.%s", stem, dialect_endings[dialect]);
        Cost own = process_cost(bench, bench_path(bench, "bin/kcc"), kcc_flags, path);
        printf("%-16s", arena_format(&bench->arena, "%s.%s", name, dialect_endings[dialect]));
        bench_cell(9, 0, peer.milliseconds, "");
        bench_cell(9, 1, own.milliseconds, "");
        bench_cell(9, 1, peer.milliseconds / own.milliseconds, "x");
        bench_cell(9, 0, peer.megabytes, "");
        bench_cell(9, 0, own.megabytes, "");
        bench_cell(9, 2, own.megabytes / peer.megabytes, "x");
        putchar('\n');
    }
}

void section_compile(Bench *bench) {
    Compilers compilers = compilers_open(bench);
    printf("%-16s %9s %9s %9s %9s %9s\n", "in process", "NVRTC ms", ".cu ms", ".kc ms", ".cu gain",
           ".kc gain");
    for (const Plain *plain = plains; plain->name; plain++) library_row(&compilers, "kernels", plain->name);
    mean_row(&compilers);
    template_rows(&compilers);
    library_row(&compilers, "half",
                "half_axpy"); // apart from the means: NVRTC spends its time in cuda_fp16.h
    library_row(&compilers, "block", "block_sum"); // and here in CUB's headers
    if (bench_lists(bench->kernels, "joined"))
        library_compare(&compilers, "joined", sources_join(bench, plains_count(), DIALECT_CU),
                        sources_join(bench, plains_count(), DIALECT_KC), false);

    printf("\n%-16s %9s %9s %9s %9s %9s %9s\n", "whole process", "nvcc ms", "kcc ms", "gain", "nvcc MiB",
           "kcc MiB", "share");
    for (const Plain *plain = plains; plain->name; plain++) process_rows(&compilers, "kernels", plain->name);
    process_rows(&compilers, "half", "half_axpy");
}
