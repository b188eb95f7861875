// The host's time for one launch of a tiny vector add. Batches are short enough never to fill the driver's
// queue, and the contenders take turns, so that a change in the machine's speed meets them all.
#include <math.h>

#include "bench/tuning.h"

enum { BATCH = 400, ROUNDS = 101 };

void section_launch(Bench *bench) {
    const Plain *add = &plains[0];
    Workload workload = workload_create(bench, tools_load(bench), add->pose(256));
    const char *names[] = {"cuLaunchKernel", "kcc_launch, .cu", "kcc_launch, .kc",
                           "kcc_launch, .kc, KCC_TUNE=off", "kcc_launch, .kc, settled"};
    Contender contenders[] = {
        {.peer = peer_load(bench, "plain", add->name), .device = bench->untuned},
        contender_compile(bench, bench->tuned, add, DIALECT_CU),
        contender_compile(bench, bench->tuned, add, DIALECT_KC),
        contender_compile(bench, bench->untuned, add, DIALECT_KC),
        contender_compile(bench, bench->tuned, add, DIALECT_KC),
    };
    tuning_settle(&workload, &contenders[COUNT_OF(contenders) - 1]);

    size_t first = contenders[0].peer.function ? 0 : 1;
    double microseconds[COUNT_OF(contenders)][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = first; i < COUNT_OF(contenders); i++) {
            microseconds[i][round] = 1e6 * workload_launch(&workload, &contenders[i], BATCH) / BATCH;
            CHECK(kcc_sync(contenders[i].device));
        }
    }
    workload_free(&workload);

    double bare = first == 0 ? bench_median(microseconds[0], ROUNDS) : NAN;
    for (size_t i = first; i < COUNT_OF(contenders); i++) {
        double median = bench_median(microseconds[i], ROUNDS);
        printf("%-30s %7.2f us", names[i], median);
        bench_cell(7, 2, median / bare, "x");
        putchar('\n');
    }
}
