// A kernel's end of a queue from kcc_queue_create. One thread pushes and one thread pops. Timeouts are in
// nanoseconds.
#ifndef KCC_QUEUE_H
#define KCC_QUEUE_H

#include <kcc/ring.h>

typedef kcc_ring kcc_queue;

typedef enum kcc_queue_result { KCC_QUEUE_OK, KCC_QUEUE_TIMEOUT, KCC_QUEUE_STOPPED } kcc_queue_result;

#define KCC_FOREVER INT64_MAX

// From now on pushes fail, and pops fail once the queue is empty.
static inline void kcc_queue_stop(kcc_queue *queue) {
    atomic_store(&queue->stopped, 1, memory_order_release, memory_scope_system);
}

// Each read may cross the bus. A relaxed one crosses together with the next.
static inline uint64_t kcc_queue_peek_(uint64_t *word) {
    return atomic_load(word, memory_order_relaxed, memory_scope_system);
}

// clang-format off
[generic(T)] static inline kcc_queue_result kcc_queue_push(kcc_queue *queue, const T *message, long timeout) {
    // clang-format on
    uint64_t size = queue->message_size, capacity = queue->capacity, pushed = queue->pushed,
             start = clock_ns();
    for (;;) {
        uint64_t stopped = kcc_queue_peek_(&queue->stopped);
        uint64_t popped = atomic_load(&queue->popped, memory_order_acquire, memory_scope_system);
        if (stopped) return KCC_QUEUE_STOPPED;
        if (pushed - popped < capacity) break;
        if ((long)(clock_ns() - start) >= timeout) return KCC_QUEUE_TIMEOUT;
    }
    assert(sizeof *message == size);
    ((T *)(queue + 1))[pushed % capacity] = *message;
    atomic_store(&queue->pushed, pushed + 1, memory_order_release, memory_scope_system);
    return KCC_QUEUE_OK;
}

// clang-format off
[generic(T)] static inline kcc_queue_result kcc_queue_pop(kcc_queue *queue, T *message, long timeout) {
    // clang-format on
    uint64_t size = queue->message_size, capacity = queue->capacity, popped = queue->popped,
             start = clock_ns();
    for (bool is_last_look = false;;) {
        uint64_t stopped = kcc_queue_peek_(&queue->stopped);
        if (atomic_load(&queue->pushed, memory_order_acquire, memory_scope_system) != popped) break;
        if (is_last_look) return KCC_QUEUE_STOPPED;
        is_last_look = stopped;
        if (stopped)
            atomic_fence(memory_order_acquire, memory_scope_system); // for what was pushed before the stop
        else if ((long)(clock_ns() - start) >= timeout)
            return KCC_QUEUE_TIMEOUT;
    }
    assert(sizeof *message == size);
    *message = ((T *)(queue + 1))[popped % capacity];
    atomic_store(&queue->popped, popped + 1, memory_order_release, memory_scope_system);
    return KCC_QUEUE_OK;
}

#endif
