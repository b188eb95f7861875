// The cpu device beside PoCL, and the check device beside it, on the plain kernels. All work on the same
// memory, and kcc does not tune. A compile is timed from source to the end of a launch of one block, since
// PoCL makes its code only then.
#include <math.h>
#include <stdlib.h>

#include "bench/opencl.h"

enum { TIMED_RUNS = 5, SMALL_RUNS = 1001, SIZE_STEP = 32 };

typedef struct Timing {
    double compile, run; // milliseconds
} Timing;

typedef struct Race {
    Bench *bench;
    OpenCl *opencl;
    kcc_device *check;
    Mean speed[DIALECT_COUNT], compile[DIALECT_COUNT], checking;
} Race;

// Halfway between the GPU's round and small sizes, on a logarithmic scale.
static Problem problem_pose(const Plain *plain) {
    double middle = sqrt((double)plain->sizes[SIZE_ROUND] * (double)plain->sizes[SIZE_SMALL]);
    return plain->pose(SIZE_STEP * (int64_t)ceil(middle / SIZE_STEP));
}

// Without a contender, PoCL runs.
static double launch_time(Race *race, Workload *workload, const Contender *contender) {
    double start = bench_seconds();
    if (contender) {
        workload_launch(workload, contender, 1);
        CHECK(kcc_sync(contender->device));
    } else {
        opencl_run(race->opencl, workload);
    }
    return 1e3 * (bench_seconds() - start);
}

// `start` is when the compile began. The first launch's outputs become `*expected`, or must match it.
static Timing launches_time(Race *race, Workload *workload, const Contender *contender, double start,
                            Tensors *expected, bool sets) {
    Workload one_block = *workload;
    for (int axis = 0; axis < 3; axis++) one_block.problem.threads[axis] = one_block.problem.block[axis];
    launch_time(race, &one_block, contender);
    double ready = 1e3 * (bench_seconds() - start);
    workload_reset(workload);
    launch_time(race, workload, contender);
    if (sets)
        *expected = workload_snapshot(workload);
    else
        race->bench->wrong |= !workload_matches(workload, expected, MATCH_CLOSELY);
    double best = INFINITY;
    for (int i = 0; i < TIMED_RUNS; i++) best = fmin(best, launch_time(race, workload, contender));
    return (Timing){ready, best};
}

static Timing own_time(Race *race, Workload *workload, const Plain *plain, Dialect dialect,
                       Tensors *expected) {
    double start = bench_seconds();
    Contender contender = contender_compile(race->bench, race->bench->untuned, plain, dialect);
    return launches_time(race, workload, &contender, start, expected, dialect == DIALECT_CU);
}

static Timing peer_time(Race *race, Workload *workload, const Plain *plain, Tensors *expected) {
    if (!race->opencl) return (Timing){NAN, NAN};
    double start = bench_seconds();
    opencl_build(race->opencl, plain->name, workload);
    Timing timing = launches_time(race, workload, NULL, start, expected, false);
    opencl_release(race->opencl);
    return timing;
}

static double check_time(Race *race, const Workload *workload, const Plain *plain) {
    Workload watched = *workload;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Operand *operand = &workload->problem.operands[i];
        if (workload->tuned.of[i])
            CHECK(kcc_tensor_wrap(race->check, operand->type, operand->shape, NULL,
                                  kcc_tensor_data(workload->tuned.of[i]), &watched.untuned.of[i]));
    }
    Contender contender = contender_compile(race->bench, race->check, plain, DIALECT_KC);
    double best = fmin(launch_time(race, &watched, &contender), launch_time(race, &watched, &contender));
    tensors_free(&watched.untuned);
    return best;
}

static void race_row(Race *race, const Plain *plain) {
    Workload workload = workload_create(race->bench, problem_pose(plain));
    Tensors expected = {0};
    Timing own[DIALECT_COUNT];
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        own[dialect] = own_time(race, &workload, plain, dialect, &expected);
    Timing peer = peer_time(race, &workload, plain, &expected);
    double checking = check_time(race, &workload, plain) / own[DIALECT_KC].run;
    printf("%-14s", plain->name);
    bench_cell(9, 2, own[DIALECT_KC].run, "");
    bench_cell(9, 2, peer.run, "");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        bench_cell(9, 2, peer.run / own[dialect].run, "x");
        mean_add(&race->speed[dialect], peer.run / own[dialect].run);
    }
    bench_cell(11, 0, peer.compile, "");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        bench_cell(9, 1, peer.compile / own[dialect].compile, "x");
        mean_add(&race->compile[dialect], peer.compile / own[dialect].compile);
    }
    bench_cell(11, 1, checking, "x");
    mean_add(&race->checking, checking);
    putchar('\n');
    tensors_free(&expected);
    workload_free(&workload);
}

// Microseconds from a tiny launch to the end of the wait, on the cpu device or on PoCL.
static double latency_time(Race *race, bool of_peer) {
    if (of_peer && !race->opencl) return NAN;
    Workload workload = workload_create(race->bench, plains->pose(plains->sizes[SIZE_TINY]));
    Contender own;
    if (of_peer)
        opencl_build(race->opencl, plains->name, &workload);
    else
        own = contender_compile(race->bench, race->bench->untuned, plains, DIALECT_KC);
    double times[SMALL_RUNS];
    for (int i = 0; i < SMALL_RUNS; i++) times[i] = 1e3 * launch_time(race, &workload, of_peer ? NULL : &own);
    if (of_peer) opencl_release(race->opencl);
    workload_free(&workload);
    return bench_median(times, SMALL_RUNS);
}

void section_cpu(Bench *bench) {
    Bench local = {.kernels = bench->kernels, .scratch = bench->scratch};
    CHECK(kcc_device_open("cpu", &local.tuned));
    bench_untuned_device(&local);
    Race race = {.bench = &local, .opencl = opencl_open(&local)};
    CHECK(kcc_device_open("check", &race.check));
    const kcc_device_info *info = kcc_device_describe(local.tuned);
    printf("%s, %d cores\n", info->name, info->processors);
    // This also has each compiler make a kernel before any is timed.
    double peer_latency = latency_time(&race, true);
    printf("%-14s %9s %9s %9s %9s %11s %9s %9s %11s\n", "", ".kc ms", "PoCL ms", ".cu gain", ".kc gain",
           "compile ms", ".cu gain", ".kc gain", "check cost");
    for (const Plain *plain = plains; plain->name; plain++)
        if (bench_lists(local.kernels, plain->name)) race_row(&race, plain);
    printf("%-34s", "geometric mean");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        bench_cell(9, 2, mean_value(race.speed[dialect]), "x");
    printf("%12s", "");
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        bench_cell(9, 1, mean_value(race.compile[dialect]), "x");
    bench_cell(11, 1, mean_value(race.checking), "x");
    printf("\na tiny launch and its wait:");
    bench_cell(5, 1, latency_time(&race, false), "");
    printf(" us, and on PoCL");
    bench_cell(5, 1, peer_latency, "");
    puts(" us");
    cpu_sums_print(local.untuned);

    if (race.opencl) opencl_close(race.opencl);
    CHECK(kcc_device_close(race.check));
    CHECK(kcc_device_close(local.untuned));
    CHECK(kcc_device_close(local.tuned));
    bench->wrong |= local.wrong;
    arena_free(&local.arena);
}
