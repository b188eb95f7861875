// Whether tuning pays for itself on a program's first run. A program opens its device, loads a module from a
// cache in which nothing is tuned yet, launches, waits, and closes the device. Starting the process and the
// driver is left out, since its noise would hide any cost; the last row adds it back.
#include <math.h>

#include "bench/program.h"

enum { MOST_RUNS = 21 };

static const double longest_run = 3;      // a longer program is left out
static const double enough_seconds = 0.3; // after which a program is not repeated

typedef struct Scenario {
    const char *name;
    int launches;
    double most_seconds; // if not zero, fewer launches are made where they would take longer
    bool waits, changes;
    bool is_shared; // with other CUDA code, so that no launch can be deferred
    bool computes;  // on the host, for as long as the launches take
} Scenario;

// The launches of `host` fit in the driver's queue, so without tuning the host's work hides them.
static const Scenario scenarios[] = {
    {"1", .launches = 1},
    {"5", .launches = 5},
    {"100", .launches = 100},
    {"10000", .launches = 10000},
    {"waiting", 10000, 0.5, .waits = true},
    {"changing", 10000, 0.5, .changes = true},
    {"host", 500, 0.5, .computes = true},
    {"shared", 500, 0.5, .is_shared = true, .computes = true},
};

// Forgets what earlier runs learned and built, but for the general variant.
static void cache_renew(Bench *bench, const char *source) {
    KCC_SCOPED(module) module = NULL;
    CHECK(kcc_cache_clear());
    CHECK(kcc_module_load(bench->untuned, source, NULL, &module));
}

static double program_time(Program *program, Dialect dialect, bool tunes) {
    Bench *bench = program->workload.bench;
    cache_renew(bench, source_path(bench, program->plain, dialect));
    workload_reset(&program->workload);
    double start = bench_seconds();
    kcc_device *device = bench_new_device(bench, tunes);
    Contender contender = contender_compile(bench, device, program->plain, dialect);
    double seconds = bench_seconds() - start;

    Run run = run_prepare(program, contender);
    seconds += run_time(&run);
    run_free(&run);

    start = bench_seconds();
    CHECK(kcc_device_close(device));
    return seconds + bench_seconds() - start;
}

// One column's results. A ratio is the time with default settings over the time with KCC_TUNE=off.
typedef struct Summary {
    Mean mean;
    double worst, worst_process;
} Summary;

static double program_ratio(Program *program, Dialect dialect, Summary *summary) {
    Bench *bench = program->workload.bench;
    double ratios[MOST_RUNS], untuned[MOST_RUNS], start = bench_seconds();
    size_t runs = 0;
    for (; runs < MOST_RUNS && (!runs || bench_seconds() - start < enough_seconds); runs++) {
        untuned[runs] = program_time(program, dialect, false);
        Tensors expected = workload_snapshot(&program->workload);
        ratios[runs] = program_time(program, dialect, true) / untuned[runs];
        if (!workload_matches(&program->workload, &expected, MATCH_BITS)) {
            printf(" WRONG");
            bench->wrong = true;
        }
        tensors_free(&expected);
    }
    double ratio = bench_median(ratios, runs), seconds = bench_median(untuned, runs);
    mean_add(&summary->mean, ratio);
    summary->worst = fmax(summary->worst, ratio);
    summary->worst_process = fmax(summary->worst_process, (bench->opening_seconds + ratio * seconds) /
                                                              (bench->opening_seconds + seconds));
    return ratio;
}

static void cell_print(Program *program, const Scenario *scenario, const Contender *pilot, Summary *summary) {
    double each = program_pilot(program, pilot);
    program->launches = scenario->launches;
    if (scenario->most_seconds > 0)
        program->launches = (int)fmin(program->launches, ceil(scenario->most_seconds / each));
    program->is_alone = !scenario->is_shared;
    program->waits = scenario->waits;
    program->host_seconds = scenario->computes ? each * program->launches : 0;
    bool is_too_long = each * program->launches > longest_run;
    bench_cell(9, 3, is_too_long ? NAN : program_ratio(program, pilot->dialect, summary), "x");
}

static void row_print(Bench *bench, const Plain *plain, Size size, Dialect dialect, Summary *summaries) {
    Contender pilot = contender_compile(bench, bench_untuned_device(bench), plain, dialect);
    printf("%-24s", plain->name);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        if (!bench_lists(bench->programs, scenarios[i].name)) continue;
        Program program = program_create(bench, plain, plain->sizes[size], scenarios[i].changes);
        cell_print(&program, &scenarios[i], &pilot, &summaries[i]);
        program_free(&program);
    }
    putchar('\n');
}

static void summaries_print(Bench *bench, const Summary *summaries) {
    const char *titles[] = {"mean", "worst",
                            arena_format(&bench->arena, "worst, with %.2f s more", bench->opening_seconds)};
    for (size_t row = 0; row < COUNT_OF(titles); row++) {
        printf("%-24s", titles[row]);
        for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
            double values[] = {mean_value(summaries[i].mean), summaries[i].worst, summaries[i].worst_process};
            if (bench_lists(bench->programs, scenarios[i].name))
                bench_cell(9, 3, summaries[i].mean.count ? values[row] : NAN, "x");
        }
        putchar('\n');
    }
}

static void table_print(Bench *bench, Size size, Dialect dialect) {
    Summary summaries[COUNT_OF(scenarios)] = {0};
    printf("\n.%s, %-19s", dialect_endings[dialect], size_names[size]);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        if (bench_lists(bench->programs, scenarios[i].name)) printf(" %9s", scenarios[i].name);
    putchar('\n');
    for (const Plain *plain = plains; plain->name; plain++)
        if (bench_lists(bench->kernels, plain->name)) row_print(bench, plain, size, dialect, summaries);
    summaries_print(bench, summaries);
}

void section_pays(Bench *bench) {
    bench_device(bench);
    puts("A program's time as a multiple of its time with KCC_TUNE=off. A number is its count of launches.\n"
         "The last row adds to both the time that this process took to open the device first.");
    for (Size size = 0; size < SIZE_COUNT; size++) {
        for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
            if (size_wanted(bench, size, "round,small") && dialect_wanted(bench, dialect))
                table_print(bench, size, dialect);
    }
}
