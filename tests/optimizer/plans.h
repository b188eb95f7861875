// Plans to try beside the ranked ones, which never stage on the cpu, and have no small stages or windows.
#pragma once

#include "image/plan.h"

enum { ODD_PLANS = 3 };

// It need not be legal for the seed's kernel.
ImagePlan plan_odd(uint64_t seed, uint32_t index);
