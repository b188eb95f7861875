// The host's time for one launch of a vector add. Batches are short enough never to fill the driver's queue,
// and the contenders take turns, so that a change in the machine's speed meets them all.
#include <math.h>

#include "bench/program.h"
#include "bench/tuning.h"

enum { BATCH = 400, MOST_ROUNDS = 101 };

static double batch_microseconds(const Run *run) {
    double start = bench_seconds();
    for (int i = 0; i < BATCH; i++) run_launch(run, i);
    double seconds = bench_seconds() - start;
    CHECK(kcc_sync(run->contender.device));
    return 1e6 * seconds / BATCH;
}

static void table_print(Bench *bench, int64_t size, bool changes, int rounds) {
    const Plain *add = &plains[0];
    Program program = program_create(bench, add, size, changes);
    program.launches = BATCH;
    const char *names[] = {"cuLaunchKernel", "kcc_launch, .cu", "kcc_launch, .kc",
                           "kcc_launch, .kc, KCC_TUNE=off", "kcc_launch, .kc, settled"};
    Run runs[] = {
        run_prepare(&program, contender_baseline(bench, add)),
        run_prepare(&program, contender_compile(bench, bench->tuned, add, DIALECT_CU)),
        run_prepare(&program, contender_compile(bench, bench->tuned, add, DIALECT_KC)),
        run_prepare(&program, contender_compile(bench, bench->untuned, add, DIALECT_KC)),
        run_prepare(&program, contender_compile(bench, bench->tuned, add, DIALECT_KC)),
    };
    tuning_settle(&program.workload, &runs[COUNT_OF(runs) - 1].contender);

    size_t first = runs[0].contender.peer.function ? 0 : 1;
    double microseconds[COUNT_OF(runs)][MOST_ROUNDS];
    for (int round = 0; round < rounds; round++)
        for (size_t i = first; i < COUNT_OF(runs); i++) microseconds[i][round] = batch_microseconds(&runs[i]);

    printf("\n%s%lld floats\n", changes ? "a new size each time, of up to " : "", (long long)size);
    double bare = first == 0 ? bench_median(microseconds[0], rounds) : NAN;
    for (size_t i = first; i < COUNT_OF(runs); i++) {
        double median = bench_median(microseconds[i], rounds);
        printf("%-30s %7.2f us", names[i], median);
        bench_cell(7, 2, median / bare, "x");
        puts(i > 0 && tuning_has_variant(&runs[i].contender) ? "  on a variant" : "");
    }
    for (size_t i = 0; i < COUNT_OF(runs); i++) run_free(&runs[i]);
    program_free(&program);
}

void section_launch(Bench *bench) {
    table_print(bench, 256, false, MOST_ROUNDS);
    table_print(bench, 1 << 14, true, MOST_ROUNDS);
    // Only a longer kernel gets a variant, whose grid must then be worked out for each size.
    if (kcc_device_describe(bench->tuned)->is_gpu) table_print(bench, 1 << 23, true, 31);
}
