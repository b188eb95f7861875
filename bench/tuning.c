// The benchmark's only calls on the tuner.
#include "bench/tuning.h"

#include <stdlib.h>

void tuning_start(Workload *workload, const Contender *contender) {
    workload_time(workload, contender, 1);
    CHECK(kcc_tuning_start(contender->kernel));
}

void tuning_settle(Workload *workload, const Contender *contender) {
    for (kcc_tuning tuning = {0}; !tuning.settled;) {
        workload_launch(workload, contender, 2);
        CHECK(kcc_tuning_wait(contender->kernel, &tuning));
    }
    CHECK(kcc_sync(contender->device));
}

bool tuning_has_variant(const Contender *contender) {
    kcc_tuning tuning;
    CHECK(kcc_tuning_describe(contender->kernel, &tuning));
    return tuning.chosen != KCC_GENERAL;
}

void tuning_explain(const Contender *contender) {
    char *text;
    CHECK(kcc_tuning_explain(contender->kernel, &text));
    fputs(text, stdout);
    free(text);
}
