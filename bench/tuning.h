// Brings the tuner to its final choice sooner than a program's own pace would.
#pragma once

#include "bench/workload.h"

// Sets the candidates for this launch compiling in the background.
void tuning_start(Workload *workload, const Contender *contender);

// Launches until the choice is made.
void tuning_settle(Workload *workload, const Contender *contender);

// Whether the latest launch ran anything but the general variant.
bool tuning_has_variant(const Contender *contender);

void tuning_explain(const Contender *contender);
