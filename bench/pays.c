// Whether tuning pays for itself. A program loads a module from a warm cache, in which nothing is tuned yet,
// queues its launches, waits, and frees the module. Starting the process and opening the device are left out,
// since they would hide any cost.
#include <math.h>

#include "bench/workload.h"

enum { MOST_RUNS = 21, CHANGING_SIZES = 100, CHANGING_LAUNCHES = 2000 };

static const int launch_counts[] = {1, 100, 10000};
static const double longest_run = 3, enough_seconds = 0.2; // a longer program is left out

typedef struct Program {
    const Plain *plain;
    Workload *workloads; // launched in turn
    int workload_count, launches;
} Program;

static kcc_module *module_load(Bench *bench, kcc_device *device, const Plain *plain) {
    kcc_module *module;
    CHECK(kcc_module_load(device, bench_path(bench, "data/bench/kernels/%s.kc", plain->name), NULL, &module));
    return module;
}

static double program_run(const Program *program, kcc_device *device) {
    Bench *bench = program->workloads->bench;
    Contender contender = {.device = device, .dialect = DIALECT_KC};
    workload_reset(program->workloads);
    double start = bench_seconds();
    kcc_module *module = module_load(bench, device, program->plain);
    CHECK(kcc_module_kernel(module, program->plain->name, &contender.kernel));
    int each = program->workload_count == 1 ? program->launches : 1;
    for (int i = 0; i < program->launches / each; i++)
        workload_launch(&program->workloads[i % program->workload_count], &contender, each);
    CHECK(kcc_sync(device));
    kcc_module_free(module);
    return bench_seconds() - start;
}

// Forgets the results and candidates of earlier runs.
static void cache_renew(Bench *bench, const Plain *plain) {
    CHECK(kcc_cache_clear());
    kcc_module_free(module_load(bench, bench->untuned, plain));
}

// The tuned program's time over the untuned one's.
static double program_ratio(const Program *program) {
    Bench *bench = program->workloads->bench;
    double ratios[MOST_RUNS], spent = 0;
    size_t runs = 0;
    cache_renew(bench, program->plain);
    while (runs < MOST_RUNS && spent < enough_seconds) {
        double untuned = program_run(program, bench->untuned);
        Tensors expected = workload_snapshot(program->workloads);
        ratios[runs++] = program_run(program, bench->tuned) / untuned;
        bench->wrong |= !workload_matches(program->workloads, &expected, MATCH_BITS);
        tensors_free(&expected);
        spent += untuned;
        kcc_cache_info cache;
        CHECK(kcc_cache_describe(&cache));
        if (cache.entries > 1) cache_renew(bench, program->plain);
    }
    return bench_median(ratios, runs);
}

static double changing_ratio(Bench *bench, Tools tools, const Plain *plain, Size size) {
    Workload workloads[CHANGING_SIZES];
    for (int i = 0; i < CHANGING_SIZES; i++)
        workloads[i] = workload_create(bench, tools, plain->pose(plain->sizes[size] + i));
    double ratio = program_ratio(&(Program){plain, workloads, CHANGING_SIZES, CHANGING_LAUNCHES});
    for (int i = 0; i < CHANGING_SIZES; i++) workload_free(&workloads[i]);
    return ratio;
}

typedef struct Summary {
    Mean mean;
    double worst;
} Summary;

static void cell_print(Summary *summary, double ratio) {
    bench_cell(9, 3, ratio, "x");
    mean_add(&summary->mean, ratio);
    summary->worst = fmax(summary->worst, ratio);
}

static void row_print(Bench *bench, Tools tools, const Plain *plain, Size size, Summary *summaries) {
    Workload workload = workload_create(bench, tools, plain->pose(plain->sizes[size]));
    Contender pilot = contender_compile(bench, bench->untuned, plain, DIALECT_KC);
    double seconds = workload_time(&workload, &pilot, 2) / 1e3;
    printf("%-13s", plain->name);
    for (size_t i = 0; i < COUNT_OF(launch_counts); i++) {
        Program program = {plain, &workload, 1, launch_counts[i]};
        cell_print(summaries++, seconds * program.launches > longest_run ? NAN : program_ratio(&program));
    }
    workload_free(&workload);
    bool fits = size >= SIZE_SMALL && seconds * CHANGING_LAUNCHES < enough_seconds;
    cell_print(summaries, fits ? changing_ratio(bench, tools, plain, size) : NAN);
    putchar('\n');
}

static void table_print(Bench *bench, Tools tools, Size size) {
    Summary summaries[COUNT_OF(launch_counts) + 1] = {0};
    printf("\n%-13s", size_names[size]);
    for (size_t i = 0; i < COUNT_OF(launch_counts); i++) printf(" %9d", launch_counts[i]);
    printf(" %9s\n", "changing");
    for (const Plain *plain = plains; plain->name; plain++)
        if (workload_wanted(bench, plain, size)) row_print(bench, tools, plain, size, summaries);
    printf("%-13s", "mean");
    for (size_t i = 0; i < COUNT_OF(summaries); i++) bench_cell(9, 3, mean_value(summaries[i].mean), "x");
    printf("\n%-13s", "worst");
    for (size_t i = 0; i < COUNT_OF(summaries); i++)
        bench_cell(9, 3, summaries[i].mean.count ? summaries[i].worst : NAN, "x");
    putchar('\n');
}

void section_pays(Bench *bench) {
    Tools tools = tools_load(bench);
    const char *usual = kcc_device_describe(bench->tuned)->is_gpu ? "round,small" : "small";
    puts("A program's time as a multiple of its time with KCC_TUNE=off, by its number of launches.");
    for (Size size = 0; size < SIZE_COUNT; size++)
        if (bench_lists(bench->sizes ? bench->sizes : usual, size_names[size]))
            table_print(bench, tools, size);
}
