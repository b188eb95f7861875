#include "tests/optimizer/plans.h"

#include "tests/harness/random.h"

ImagePlan plan_odd(uint64_t seed, uint32_t index) {
    Random random = {seed * ODD_PLANS + index};
    ImagePlan plan = {
        .tile = {1, 1}, .unroll = random_of(&random, uint32_t, 0, 4), .any_size = (seed + index) % 2};
    if (index) {
        plan.stage = random_of(&random, uint32_t, 4, 4, 8, 16, 64);
    } else {
        plan.tile[0] = random_of(&random, uint32_t, 1, 2, 4);
        plan.privatize = random_of(&random, uint32_t, 1, 5, 3000);
    }
    return plan;
}
