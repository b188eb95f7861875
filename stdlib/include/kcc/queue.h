// A kernel's end of a queue from kcc_queue_create. One thread at a time pushes, and one pops. Timeouts are in
// nanoseconds.
#ifndef KCC_QUEUE_H
#define KCC_QUEUE_H

#include <kcc/ring.h>

typedef kcc_ring_handle kcc_queue;

typedef enum kcc_queue_result { KCC_QUEUE_OK, KCC_QUEUE_TIMEOUT, KCC_QUEUE_STOPPED } kcc_queue_result;

#define KCC_FOREVER INT64_MAX

static inline uint64_t kcc_queue_read_(uint64_t *word) {
    return atomic_load(word, memory_order_acquire, memory_scope_system);
}

static inline void kcc_queue_write_(uint64_t *word, uint64_t value) {
    atomic_store(word, value, memory_order_release, memory_scope_system);
}

// From now on pushes fail, and pops fail once the queue is empty.
static inline void kcc_queue_stop(kcc_queue *queue) {
    kcc_queue_write_(&queue->stopped, 1);
    kcc_queue_write_(&queue->ring->stopped, 1);
}

// Waits until `end` may take a step: it may be `lead` ahead of the other end's count. A stop is read first,
// so that all that came before it is seen.
static inline kcc_queue_result kcc_queue_await_(kcc_queue *queue, kcc_ring_end *end, uint64_t *other,
                                                uint64_t lead, long timeout) {
    for (uint64_t start = clock_ns(); end->count == end->limit;) {
        bool stopped = kcc_queue_read_(&queue->stopped);
        end->limit = kcc_queue_read_(other) + lead;
        if (end->count != end->limit) break;
        if (stopped) return KCC_QUEUE_STOPPED;
        if ((long)(clock_ns() - start) >= timeout) return KCC_QUEUE_TIMEOUT;
    }
    return KCC_QUEUE_OK;
}

// clang-format off
[generic(T)] static inline kcc_queue_result kcc_queue_push(kcc_queue *queue, const T *message, long timeout) {
    // clang-format on
    kcc_ring *ring = queue->ring;
    kcc_ring_end *end = &queue->producer;
    bool host_never_pushed = end->count || !kcc_queue_read_(&ring->pushed);
    assert(host_never_pushed);
    assert(sizeof *message == queue->message_size);
    if (atomic_load(&queue->stopped, memory_order_relaxed, memory_scope_system)) return KCC_QUEUE_STOPPED;
    kcc_queue_result result = kcc_queue_await_(queue, end, &ring->popped, queue->capacity, timeout);
    if (result != KCC_QUEUE_OK) return result;
    ((T *)(ring + 1))[end->count % queue->capacity] = *message;
    kcc_queue_write_(&ring->pushed, ++end->count);
    return KCC_QUEUE_OK;
}

// clang-format off
[generic(T)] static inline kcc_queue_result kcc_queue_pop(kcc_queue *queue, T *message, long timeout) {
    // clang-format on
    kcc_ring *ring = queue->ring;
    kcc_ring_end *end = &queue->consumer;
    bool host_never_popped = end->count || !kcc_queue_read_(&ring->popped);
    assert(host_never_popped);
    assert(sizeof *message == queue->message_size);
    kcc_queue_result result = kcc_queue_await_(queue, end, &ring->pushed, 0, timeout);
    if (result != KCC_QUEUE_OK) return result;
    *message = ((T *)(ring + 1))[end->count % queue->capacity];
    kcc_queue_write_(&ring->popped, ++end->count);
    return KCC_QUEUE_OK;
}

#endif
