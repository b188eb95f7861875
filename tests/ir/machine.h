// Interprets the integer part of the IR, one thread at a time. It is stricter than a device: a wild address,
// a wrong alignment or a flag that does not hold is an error.
#pragma once

#include "ir/ir.h"

enum { MACHINE_MEMORY = 4096, MACHINE_LOCALS = 2048 }; // the locals lie in the upper part

typedef enum Outcome { OUTCOME_RETURNED, OUTCOME_FAULTED, OUTCOME_ENDLESS, OUTCOME_BROKEN } Outcome;

typedef struct Machine Machine;

struct Machine {
    const IrFunction *function;
    const int64_t *arguments;                      // a pointer is an offset into `memory`
    uint32_t block_size, grid_size, block, thread; // along x
    int64_t fuel;                                  // how many instructions a thread may run
    int64_t *values;                               // by id
    uint8_t memory[MACHINE_MEMORY];
    const char *error;
    // If set, it is called after each instruction, and returns an error or NULL.
    const char *(*observe)(const Machine *machine, IrValue *instruction);
    const void *context;
};

int64_t machine_value(const Machine *machine, const IrValue *value);

// Runs all threads, and returns the worst of their outcomes.
Outcome machine_launch(Arena *arena, Machine *machine);
