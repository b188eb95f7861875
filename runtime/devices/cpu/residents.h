// The blocks that one core runs at once.
#pragma once

#include "runtime/devices/cpu/block.h"

// Runs blocks until the launch has none left. `runner` is prepared. Returns false if memory ran out.
bool residents_run(Runner *runner, const CpuLaunch *launch);
