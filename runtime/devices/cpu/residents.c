// Forward progress between blocks. A GPU holds thousands of blocks at once, so one may wait for a later one.
// Here a core holds a single block for as long as any core makes progress. When all are stuck, one doubles
// its resident blocks, each on a runner of its own, and they take turns.
#include "runtime/devices/cpu/residents.h"
#include "support/system.h"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 192 * 32, MOST_THREADS = 192 * 2048 }; // more than any GPU holds
enum { FIBER_BYTES = 8 << 10 };                             // of stack in use, local arrays aside
// A core is stuck after so many turns of waiting, and so many for each block. Work counts as waiting too,
// since a loop can do both, but for much less.
enum { PATIENT_TURNS = 512, PATIENT_ROUNDS = 16, WORK_DISCOUNT = 64 };
enum { TURNS_PER_YIELD = 64 };

typedef struct Resident {
    Runner *runner;
    struct Resident *next;
} Resident;

typedef struct Residents {
    const CpuLaunch *launch;
    Resident own, *first; // the extra ones follow, oldest first
    uint64_t count;
    uint64_t waited, worked; // in turns: since the last that did more than wait, and since a block ended
    bool is_stuck;
    bool is_full; // there was no room for more
    bool lacks_memory;
} Residents;

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static bool blocks_remain(const Blocks *blocks) { return blocks->next < blocks->end; }

static uint64_t extra_limit(const Dispatch *dispatch) {
    const CpuKernel *kernel = dispatch->function->native;
    uint64_t threads = dispatch_block_threads(dispatch);
    uint64_t bytes = threads * (kernel->array_bytes + FIBER_BYTES) + dispatch->sized_shared +
                     dispatch->function->image->fixed_shared_bytes;
    return least(least(MOST_BLOCKS, MOST_THREADS / threads), system_memory() / 2 / bytes);
}

static void extra_free(Resident *extra) {
    runner_free(extra->runner);
    free(extra);
}

static Resident *extra_start(const CpuLaunch *launch) {
    Resident *extra = calloc(1, sizeof *extra);
    if (!extra) return NULL;
    if (!runner_prepare(&extra->runner, launch->dispatch)) {
        extra_free(extra);
        return NULL;
    }
    runner_start(extra->runner, launch);
    return extra;
}

// Returns how many of them there was memory for.
static uint64_t extras_add(Residents *residents, uint64_t wanted) {
    Resident **end = &residents->first;
    while (*end) end = &(*end)->next;
    uint64_t added = 0;
    for (; added < wanted && (*end = extra_start(residents->launch)); added++) end = &(*end)->next;
    residents->launch->blocks->extra_runners += added;
    residents->count += added;
    return added;
}

// Returns false if no block is left, or there is no room for one.
static bool residents_double(Residents *residents) {
    const Blocks *blocks = residents->launch->blocks;
    uint64_t left = blocks->end - least(blocks->next, blocks->end);
    uint64_t limit = extra_limit(residents->launch->dispatch),
             room = limit - least(blocks->extra_runners, limit);
    return extras_add(residents, least(residents->count, least(left, room)));
}

// Those of a cooperative launch all start, or none does.
static bool residents_fill(Residents *residents) {
    uint64_t others = residents->launch->blocks->end - 1;
    if (extras_add(residents, others) == others) return true;
    for (Resident *extra; (extra = residents->own.next); extra_free(extra)) residents->own.next = extra->next;
    return false;
}

// Gives each a turn, and returns the one with the most progress.
static Turn round_run(Residents *residents) {
    Turn best = TURN_SPUN;
    for (Resident **link = &residents->first, *resident; (resident = *link);) {
        Turn turn = runner_resume(resident->runner);
        if (turn < best) best = turn;
        if (turn >= TURN_ADVANCED) {
            link = &resident->next;
            continue;
        }
        residents->lacks_memory |= turn == TURN_NO_MEMORY;
        residents->count--;
        *link = resident->next;
        if (resident != &residents->own) extra_free(resident);
    }
    return best;
}

static void stuck_update(Residents *residents) {
    uint64_t patience = PATIENT_TURNS + PATIENT_ROUNDS * residents->count;
    bool is_stuck = residents->waited >= patience || residents->worked / WORK_DISCOUNT >= patience;
    if (is_stuck != residents->is_stuck) residents->launch->blocks->moving_cores += is_stuck ? -1 : 1;
    residents->is_stuck = is_stuck;
}

static void round_account(Residents *residents, Turn best) {
    const CpuLaunch *launch = residents->launch;
    uint64_t turns = residents->count;
    residents->waited = best <= TURN_WORKED ? 0 : residents->waited + turns;
    residents->worked = best <= TURN_ADVANCED ? 0 : residents->worked + turns;
    stuck_update(residents);
    bool can_grow = blocks_remain(launch->blocks) && !residents->is_full;
    if (launch->checker && !can_grow && best > TURN_ADVANCED && residents->worked % PATIENT_TURNS < turns)
        checker_stall(launch->checker, blocks_remain(launch->blocks));
    // What they wait for may be on a thread that lacks a core.
    if (best == TURN_SPUN && (!can_grow || residents->waited % TURNS_PER_YIELD < turns)) sched_yield();
    if (!residents->is_stuck || launch->blocks->moving_cores || !blocks_remain(launch->blocks)) return;
    residents->is_full = !residents_double(residents);
    residents->waited = residents->worked = 0;
    stuck_update(residents);
}

// The thread may be the user's, with another rounding mode.
bool residents_run(Runner *runner, const CpuLaunch *launch) {
    Residents residents = {launch, {runner, NULL}, &residents.own, .count = 1};
    if (launch->grid && launch->grid->takes_turns && !residents_fill(&residents)) return false;
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    runner_start(runner, launch);
    launch->blocks->moving_cores++;
    while (residents.count) round_account(&residents, round_run(&residents));
    launch->blocks->moving_cores--;
    fesetenv(&environment);
    return !residents.lacks_memory;
}
