// The machine model: what the cost model knows of one multiprocessor, or of one core.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Machine {
    uint32_t arch;            // the first that it describes, or zero for the cpu
    uint32_t warp;            // the threads that one instruction serves
    uint32_t threads, blocks; // that it holds at once
    uint32_t registers;       // the most that a thread may have
    uint32_t shared_bytes, cache_bytes;
    double issue_rate;    // instructions a cycle
    double double_cycles; // that an instruction on doubles takes from that rate
    double memory_rate;   // its share of the device's bandwidth, in bytes a cycle
    uint32_t processors;  // that the device has
} Machine;

Machine machine_of(uint32_t arch, uint32_t processors);

static inline bool machine_is_cpu(const Machine *machine) { return !machine->arch; }
