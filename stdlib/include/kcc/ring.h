// The memory behind a queue, as the host and kernels both see it. Kernels use it through <kcc/queue.h>.
#ifndef KCC_RING_H
#define KCC_RING_H

#include <stdint.h>

// What the two ends share. The counters only grow, and each has one writer and a cache line of its own. The
// messages follow the struct.
typedef struct kcc_ring {
    uint64_t stopped, after_stopped[15];
    uint64_t pushed, after_pushed[15];
    uint64_t popped, after_popped[15];
} kcc_ring;

typedef struct kcc_ring_end {
    uint64_t count; // its own
    uint64_t limit; // how far it may go, from the last time that it read the other end's
} kcc_ring_end;

// What kernels keep in the device's own memory, since every read of the ring may have to cross the bus.
typedef struct kcc_ring_handle {
    kcc_ring *ring;
    uint64_t message_size, capacity, stopped;
    kcc_ring_end producer, consumer;
} kcc_ring_handle;

#endif
