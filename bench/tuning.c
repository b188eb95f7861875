// The benchmark's only calls on the tuner.
#include "bench/tuning.h"

void tuning_start(Workload *workload, const Contender *contender) { workload_time(workload, contender, 1); }

void tuning_settle(Workload *workload, const Contender *contender) { workload_time(workload, contender, 1); }

void tuning_explain(const Contender *contender) { puts(kcc_kernel_signature(contender->kernel)->text); }
