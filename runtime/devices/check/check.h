// The check device's watcher. It follows one launch, whose threads take turns in a fixed order, and says what
// they did wrong. The cpu device's scheduler runs them.
#pragma once

#include "image/cpu.h"
#include "image/probe.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Checker Checker;
typedef struct CheckBlock CheckBlock;
typedef struct CheckTrial CheckTrial;

// Memory that a kernel may reach: a whole allocation, or a variable.
typedef struct CheckObject {
    uintptr_t start, end;
    enum {
        CHECK_CONSTANT,
        CHECK_READ_ONLY, // as far as the signature says, so its reads go unrecorded
        CHECK_WRITABLE,
    } use;
    bool is_argument;
    bool is_hosts; // so it may change at any time; told only to a launch that polls
} CheckObject;

// Zeroed unless it is a tensor.
typedef struct CheckArgument {
    uintptr_t address;
    CheckObject object;
} CheckArgument;

// Who else is at work on the device, and so might end a launch's wait.
typedef struct CheckCompany {
    atomic_int busy_launches;   // those that are running and not stuck
    atomic_int waiting_threads; // the program's, in calls that wait for the device
} CheckCompany;

typedef struct CheckLaunch {
    const char *kernel;
    uint32_t grid[3], block[3];
    size_t shared_bytes;            // of a block, from CpuThread.shared
    const CheckArgument *arguments; // by parameter
    size_t argument_count;
    // Finds the device's allocation that holds `address` or ends there.
    bool (*locate)(void *context, uintptr_t address, CheckObject *found);
    void *context;
    CheckCompany *company;
    const CpuHooks *hooks; // the scheduler's
    uint32_t *claim;       // set when a thread must leave, so that none waits for it (image/fault.h)
    uint32_t *spoiled;     // in a trial: set when it cannot stand
    size_t memory_budget;
} CheckLaunch;

// These two return NULL if memory ran out. What they return lasts until checker_free.
Checker *checker_new(const CheckLaunch *launch);
// The state of one block at a time.
CheckBlock *checker_add_block(Checker *checker);

// Readies `block` for the block that `thread` describes, and sets what the thread needs to report to it.
// Returns false if no more blocks should run.
bool check_block_start(CheckBlock *block, CpuThread *thread);

// The scheduler calls this again and again while no block ends and no more can start. In a deadlock, the
// threads are made to leave.
void checker_stall(Checker *checker, bool blocks_remain);

// One line for each mistake, or NULL if there was none. Returns false if memory ran out, now or in the
// launch.
bool checker_report(Checker *checker, const char **text);
void checker_free(Checker *checker);

// A trial runs a launch on several cores, in the hope that there is nothing to report. The kernel must
// neither print nor wait for other blocks. NULL: it is not worth trying, or memory ran out.
CheckTrial *trial_start(const CheckLaunch *launch, size_t cores);
// The state for one core's blocks, or NULL if memory ran out.
CheckBlock *trial_borrow(CheckTrial *trial);
void trial_return(CheckTrial *trial, const CheckBlock *block);
// Frees the trial. Returns whether it `ran` and found nothing; if not, memory is as it was before.
bool trial_finish(CheckTrial *trial, bool ran);
