// What default settings give a whole program, beside nvcc. Nothing here calls on the tuner. Every program has
// a new device and an empty cache, so its time holds all the compiles, loads, trials and copies that it
// causes.
#include <math.h>

#include "bench/prebuilt.h"
#include "bench/program.h"

typedef struct Scenario {
    const char *name, *about;
    const char *sizes; // on a GPU, unless --sizes is given
    bool is_prebuilt, changes;
    int launches; // or 0, for as many as nvcc makes in `program_seconds`
} Scenario;

static const Scenario scenarios[] = {
    {"prebuilt", "100 launches of an embedded kernel, its loading included", "round,ragged",
     .is_prebuilt = true, .launches = 100},
    {"changing", "from source, 2 s of launches, each up to 25% smaller than n", "round", .changes = true},
    {"queued", "from source, 2 s of launches at one size, all queued at once", "round", .changes = false},
};

enum { LEAST_SAMPLE = 6 };

// Tiny sizes only test the benchmark.
static double program_seconds(Size size) { return size == SIZE_TINY ? 0.02 : 2; }

// Sets the program's number of launches, and returns the baseline's seconds for them.
static double baseline_time(const Scenario *scenario, Size size, Program *program, const Run *baseline) {
    double each = program_pilot(program, &baseline->contender);
    program->launches = scenario->launches ? scenario->launches : (int)ceil(program_seconds(size) / each);
    if (program->workload.bench->times_all) return run_time(baseline);
    double sample = fmin(fmax(program_seconds(size) / 20 / each, LEAST_SAMPLE), program->launches);
    return program->launches * program_sample(program, &baseline->contender, (int)sample);
}

// The baseline repeats the last launch, which must change nothing. A kernel that reads its outputs is
// launched once more by each, from the same contents.
static bool outputs_agree(Program *program, const Run *run, const Run *baseline) {
    Workload *workload = &program->workload;
    int last = program->launches - 1;
    if (workload->problem.reads_outputs) {
        workload_reset(workload);
        run_launch(run, last);
        CHECK(kcc_sync(run->contender.device));
    }
    Tensors found = workload_snapshot(workload);
    if (workload->problem.reads_outputs) workload_reset(workload);
    run_launch(baseline, last);
    CHECK(kcc_sync(baseline->contender.device));
    bool agree = workload_matches(workload, &found, MATCH_CLOSELY);
    tensors_free(&found);
    return agree;
}

// kcc's seconds, or NaN if an output was wrong.
static double default_time(const Scenario *scenario, Program *program, Dialect dialect, const Run *baseline) {
    Bench *bench = program->workload.bench;
    const Plain *plain = program->plain;
    CHECK(kcc_cache_clear());
    workload_reset(&program->workload);
    KCC_SCOPED(device) device = bench_new_device(bench, true);
    const kcc_bundle *bundle = scenario->is_prebuilt ? prebuilt_open(bench, plain, dialect) : NULL;
    Run run = run_prepare(program, bundle ? (Contender){.device = device, .dialect = dialect}
                                          : contender_compile(bench, device, plain, dialect));

    double start = bench_seconds();
    if (bundle) CHECK(kcc_bundle_kernel(bundle, device, plain->name, &run.contender.kernel));
    run_time(&run);
    double seconds = bench_seconds() - start;

    bool agree = outputs_agree(program, &run, baseline);
    run_free(&run);
    bench->wrong |= !agree;
    return agree ? seconds : NAN;
}

static void row_print(Bench *bench, const Scenario *scenario, const Plain *plain, Size size, Mean *means) {
    Program program = program_create(bench, plain, plain->sizes[size], scenario->changes);
    Run baseline = run_prepare(&program, contender_baseline(bench, plain));
    double peer = baseline_time(scenario, size, &program, &baseline);
    printf("%-14s %10lld %9d %9.1f", plain->name, (long long)plain->sizes[size], program.launches,
           1e3 * peer);
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        if (!dialect_wanted(bench, dialect)) continue;
        double own = default_time(scenario, &program, dialect, &baseline);
        if (isnan(own))
            printf(" %19s", "WRONG");
        else
            printf(" %9.1f %8.2fx", 1e3 * own, peer / own);
        mean_add(&means[dialect], peer / own);
    }
    putchar('\n');
    run_free(&baseline);
    program_free(&program);
}

static void table_print(Bench *bench, const Scenario *scenario, Size size) {
    printf("\n%s: %s\n%-14s %10s %9s %9s", scenario->name, scenario->about, size_names[size], "n", "launches",
           peer_load(bench, "plain", plains->name).function ? "nvcc ms" : "off ms");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        if (dialect_wanted(bench, dialect)) printf("    .%s ms      gain", dialect_endings[dialect]);
    putchar('\n');

    Mean means[DIALECT_COUNT] = {0};
    for (const Plain *plain = plains; plain->name; plain++)
        if (bench_lists(bench->kernels, plain->name)) row_print(bench, scenario, plain, size, means);
    printf("%-45s", "geometric mean");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        if (dialect_wanted(bench, dialect)) bench_cell(19, 2, mean_value(means[dialect]), "x");
    putchar('\n');
}

void section_defaults(Bench *bench) {
    if (!bench->times_all && !bench->bundles)
        puts("The baseline's time is scaled from a sample of the launches. With --all-launches it makes them "
             "all.");
    for (const Scenario *scenario = scenarios; scenario < scenarios + COUNT_OF(scenarios); scenario++) {
        if (!bench_lists(bench->programs, scenario->name)) continue;
        if (scenario->is_prebuilt && !bench->bundles) {
            prebuilt_spawn(bench);
            continue;
        }
        for (Size size = 0; size < SIZE_COUNT; size++)
            if (size_wanted(bench, size, scenario->sizes)) table_print(bench, scenario, size);
    }
}
