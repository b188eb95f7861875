// The checker. It receives the probes of one launch (image/probe.h), and reports the errors that they show.
// The cpu device's scheduler runs the threads, one at a time and in a fixed order.
#pragma once

#include "image/cpu.h"
#include "image/probe.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Checker Checker;
typedef struct CheckBlock CheckBlock;
typedef struct Speculation Speculation;

// Memory that a kernel may reach: a whole allocation, or a variable.
typedef struct CheckObject {
    uintptr_t start, end;
    // From the least that a kernel may do to the most.
    enum {
        CHECK_CONSTANT,
        CHECK_READ_ONLY, // as far as the signature says, so its reads go unrecorded
        CHECK_WRITABLE,
    } use;
    bool is_argument;
    bool is_host_memory; // the host may change it at any time; set only for a launch that polls
} CheckObject;

// Zeroed unless it is a tensor.
typedef struct CheckArgument {
    uintptr_t address;
    CheckObject object;
} CheckArgument;

// What else is happening on the device, and so might end a launch's wait.
typedef struct DeviceActivity {
    atomic_int busy_launches;   // those that are running and not stuck
    atomic_int waiting_threads; // the program's, in calls that wait for the device
} DeviceActivity;

typedef struct CheckLaunch {
    const char *kernel;
    uint32_t grid[3], block[3];
    size_t shared_bytes;            // of a block, from CpuThread.shared
    const CheckArgument *arguments; // by parameter
    size_t argument_count;
    // Finds the device's allocation that holds `address` or ends there.
    bool (*locate)(void *context, uintptr_t address, CheckObject *found);
    void *context;
    DeviceActivity *activity;
    const CpuHooks *hooks; // the scheduler's
    uint32_t *claim;       // set when a thread must leave, so that none waits for it (image/fault.h)
    uint32_t *abort_flag;  // of a speculative run: set when it must be rolled back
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

// One line for each finding, or NULL if there was none. Returns false if memory ran out, now or in the
// launch.
bool checker_report(Checker *checker, const char **text);
void checker_free(Checker *checker);

// A speculative run spreads a launch over `count` cores, on the guess that there is nothing to report. The
// kernel must neither print nor wait for other blocks. NULL: it is not worth trying, or memory ran out.
Speculation *speculation_start(const CheckLaunch *launch, size_t count);
// The state for one core's blocks, or NULL if memory ran out.
CheckBlock *speculation_borrow(Speculation *speculation);
void speculation_return(Speculation *speculation, const CheckBlock *block);
// Frees it. Returns true if it `ran` and found nothing; otherwise its writes are rolled back.
bool speculation_finish(Speculation *speculation, bool ran);
