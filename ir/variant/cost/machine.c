// Limits and rates are from the CUDA Programming Guide's tables of compute capabilities and of arithmetic
// throughput. Bandwidth is that of a common device of each kind.
#include "ir/variant/cost/machine.h"

#include "support/arena.h"

enum { KIB = 1024 };

// Each row is a device of one processor.
static const Machine machines[] = {
    {0, 16, 16, 1, 32, UINT32_MAX, 32 * KIB, 2, 1, 4, 1},
    {50, 32, 2048, 32, 255, 96 * KIB, 48 * KIB, 4, 8, 10, 1},
    {70, 32, 2048, 32, 255, 96 * KIB, 128 * KIB, 3, 1, 7.5, 1},
    {75, 32, 1024, 16, 255, 64 * KIB, 96 * KIB, 3, 16, 5, 1},
    {80, 32, 2048, 32, 255, 164 * KIB, 192 * KIB, 3, 1, 12, 1},
    {86, 32, 1536, 16, 255, 100 * KIB, 128 * KIB, 4, 16, 6.5, 1},
    {89, 32, 1536, 24, 255, 100 * KIB, 128 * KIB, 4, 16, 3, 1},
    {90, 32, 2048, 32, 255, 228 * KIB, 256 * KIB, 4, 0.5, 16.5, 1},
    {100, 32, 2048, 32, 255, 228 * KIB, 256 * KIB, 4, 0.5, 26, 1},
    {110, 32, 1536, 24, 255, 100 * KIB, 128 * KIB, 4, 16, 4.5, 1},
};

Machine machine_of(uint32_t arch, uint32_t processors) {
    const Machine *row = machines + COUNT_OF(machines) - 1;
    while (row->arch > arch) row--;
    Machine machine = *row;
    machine.processors = processors;
    return machine;
}
