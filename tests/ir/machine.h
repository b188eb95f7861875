// Interprets the IR, one thread at a time, so a barrier does nothing. It is stricter than a device: a wild
// address, a wrong alignment or a flag that does not hold is an error.
#pragma once

#include "ir/ir.h"

// Arguments point below the globals. From MACHINE_LOCALS on, memory does not outlive the launch.
enum { MACHINE_GLOBALS = 1792, MACHINE_LOCALS = 2048, MACHINE_SHARED = 3584, MACHINE_MEMORY = 4096 };

typedef enum Outcome { OUTCOME_RETURNED, OUTCOME_FAULTED, OUTCOME_ENDLESS, OUTCOME_BROKEN } Outcome;

// What a launch would report. An assertion has no index or extent.
typedef struct Fault {
    int64_t line, index, extent, thread[2];
} Fault;

typedef struct Machine Machine;

struct Machine {
    const IrFunction *function;
    const int64_t *arguments;                      // a pointer is an offset into `memory`
    uint32_t block_size, grid_size, block, thread; // along x
    uint32_t block_height, row;                    // along y; a height of 0 means 1
    int64_t fuel;                                  // how many instructions a thread may run
    int64_t *values;                               // by id; a float is its bits
    uint8_t memory[MACHINE_MEMORY];
    int64_t result;    // of the last thread
    uint32_t prints;   // of all
    Vec(Fault) faults; // one for each thread that has faulted
    const char *error;
    // If set, it is called after each instruction, and returns an error or NULL.
    const char *(*observe)(const Machine *machine, IrValue *instruction);
    const void *context;
};

int64_t machine_value(const Machine *machine, const IrValue *value);

// Runs all threads, and returns the worst of their outcomes.
Outcome machine_launch(Arena *arena, Machine *machine);

// Launches both, and sets `*is_judged` unless `before` is endless or broken. Returns what `after` does
// differently, or NULL.
const char *machines_compare(Arena *arena, Machine *before, Machine *after, bool *is_judged);
