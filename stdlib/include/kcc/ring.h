// The memory behind a queue, which the host and kernels both see. Kernels use it through <kcc/queue.h>.
#ifndef KCC_RING_H
#define KCC_RING_H

#include <stdint.h>

// The counters only grow, and each has one writer and a cache line of its own. The messages follow the
// struct.
typedef struct kcc_ring {
    uint64_t message_size, capacity, stopped, unused[13];
    uint64_t pushed, after_pushed[15];
    uint64_t popped, after_popped[15];
} kcc_ring;

#endif
