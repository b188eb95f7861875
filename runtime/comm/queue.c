// The host's end of a queue. A ring that the host takes part in is pinned memory, which both sides poll.
#include "runtime/comm/queue.h"

#include "runtime/tensor/tensor.h"
#include "stdlib/include/kcc/ring.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

// A waiting host spins, then shares its core, then sleeps.
enum { SPIN_NANOSECONDS = 20000, YIELD_NANOSECONDS = 2000000, SLEEP_MICROSECONDS = 100 };

// The host's threads take turns to be its one producer or consumer.
typedef struct HostEnd {
    pthread_mutex_t lock;
    uint64_t count;
} HostEnd;

struct kcc_queue {
    Object object;
    kcc_tensor *handle; // what kernels take; its storage keeps the ring
    kcc_ring *ring;
    bool has_host;
    size_t message_size, capacity;
    HostEnd producer, consumer;
    atomic_bool host_has_moved;
    // Under the device's `queue_lock`.
    kcc_queue *next;
    bool is_listed, is_broken;
};

static void queue_set_listed(kcc_queue *queue, bool is_listed) {
    kcc_device *device = queue->object.device;
    pthread_mutex_lock(&device->queue_lock);
    if (is_listed)
        queue->next = atomic_exchange(&device->queues, queue);
    else if (device->queues == queue)
        device->queues = queue->next;
    for (kcc_queue *other = device->queues; other; other = other->next)
        if (other->next == queue) other->next = queue->next;
    queue->is_listed = is_listed;
    pthread_mutex_unlock(&device->queue_lock);
}

static void queue_finish(void *object) {
    kcc_queue *queue = object;
    if (queue->is_listed) queue_set_listed(queue, false);
    if (queue->handle) object_release(&queue->handle->object);
}

// Memory that starts as `size` bytes of `data`, and is on none of the device's lists.
static kcc_status part_create(kcc_device *device, kcc_memory memory, kcc_type type, size_t count,
                              const void *data, size_t size, kcc_tensor **part) {
    TRY(tensor_allocate(device, memory, type, KCC_SHAPE((int64_t)count), false, part));
    handle_withdraw(&(*part)->object);
    TRY(uses_prepare((*part)->storage->uses, &device->service));
    return device_poke(device, (*part)->data, data, size);
}

static kcc_status queue_start(kcc_queue *queue) {
    kcc_device *device = queue->object.device;
    size_t bytes = 0;
    if (__builtin_mul_overflow(queue->message_size, queue->capacity, &bytes) ||
        bytes > device->info.memory_bytes)
        return fail(KCC_ERROR_MEMORY, "%zu messages of %zu bytes do not fit in memory", queue->capacity,
                    queue->message_size);
    kcc_tensor *ring = NULL;
    kcc_status status = part_create(device, queue->has_host ? KCC_MEMORY_PINNED : KCC_MEMORY_DEVICE, KCC_U8,
                                    sizeof(kcc_ring) + bytes, &(kcc_ring){0}, sizeof(kcc_ring), &ring);
    if (!ring) return status;
    queue->ring = (kcc_ring *)ring->data;
    kcc_ring_handle handle = {queue->ring, queue->message_size, .capacity = queue->capacity};
    kcc_type type = KCC_NO_TYPE;
    if (status == KCC_OK) status = type_intern("kcc_queue", sizeof handle, _Alignof(kcc_ring_handle), &type);
    if (status == KCC_OK)
        status = part_create(device, KCC_MEMORY_DEVICE, type, 1, &handle, sizeof handle, &queue->handle);
    if (queue->handle)
        queue->handle->storage->pointee = &ring->object;
    else
        object_release(&ring->object);
    return status;
}

kcc_status kcc_queue_create(kcc_device *device, kcc_queue_ends ends, size_t message_size, size_t capacity,
                            kcc_queue **queue) {
    REQUIRE_RESULT(queue);
    REQUIRE(device);
    if (!message_size || !capacity || (unsigned)ends > KCC_QUEUE_KERNELS)
        return fail(KCC_ERROR_ARGUMENT, "a queue needs a kind of ends, a message size and a capacity");
    kcc_queue *created = object_create(device, sizeof *created, queue_finish);
    if (!created) return fail_memory();
    created->object.waits_for_kernels = true;
    created->message_size = message_size;
    created->capacity = capacity;
    created->has_host = ends == KCC_QUEUE_HOST;
    created->producer.lock = created->consumer.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    TRY(handle_finish(&created->object, HANDLE_QUEUE, queue_start(created)));
    queue_set_listed(created, true);
    *queue = created;
    return KCC_OK;
}

static uint64_t word_read(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }

static char *queue_slot(const kcc_queue *queue, uint64_t count) {
    return (char *)(queue->ring + 1) + count % queue->capacity * queue->message_size;
}

// Each returns KCC_ERROR_TIMEOUT if it would have to wait, and KCC_ERROR_ARGUMENT if the end is a kernel's.
static kcc_status queue_try_push(kcc_queue *queue, void *message) {
    kcc_ring *ring = queue->ring;
    uint64_t pushed = word_read(&ring->pushed);
    if (pushed != queue->producer.count) return KCC_ERROR_ARGUMENT;
    if (word_read(&ring->stopped)) return KCC_ERROR_STOPPED;
    if (pushed - word_read(&ring->popped) >= queue->capacity) return KCC_ERROR_TIMEOUT;
    memcpy(queue_slot(queue, pushed), message, queue->message_size);
    __atomic_store_n(&ring->pushed, ++queue->producer.count, __ATOMIC_RELEASE);
    return KCC_OK;
}

static kcc_status queue_try_pop(kcc_queue *queue, void *message) {
    kcc_ring *ring = queue->ring;
    uint64_t popped = word_read(&ring->popped), stopped = word_read(&ring->stopped);
    if (popped != queue->consumer.count) return KCC_ERROR_ARGUMENT;
    if (word_read(&ring->pushed) == popped) return stopped ? KCC_ERROR_STOPPED : KCC_ERROR_TIMEOUT;
    memcpy(message, queue_slot(queue, popped), queue->message_size);
    __atomic_store_n(&ring->popped, ++queue->consumer.count, __ATOMIC_RELEASE);
    return KCC_OK;
}

// Finds a fault of the launches that took the queue, or with `only_latest` of the last of them.
static bool queue_find_fault(const kcc_queue *queue, bool only_latest, Fault *fault) {
    Lineage *lineage = &queue->handle->storage->uses->lineage;
    bool found = false;
    spin_lock(&lineage->lock);
    lineage_each (span, lineage) {
        LaunchSpan last = {span->fault_log, span->last, .last = span->last};
        if (!only_latest || span + 1 == span_end) found |= span_find_fault(only_latest ? last : *span, fault);
    }
    spin_unlock(&lineage->lock);
    return found;
}

// Even a queue that the host may use can have kernels at both ends, on two streams.
static bool queue_joins_kernels(const kcc_queue *queue) {
    return !queue->has_host || (!queue->host_has_moved && queue->handle->storage->uses->lineage.count > 1);
}

bool queues_need_polling(kcc_device *device) {
    if (!device->queues) return false;
    pthread_mutex_lock(&device->queue_lock);
    const kcc_queue *queue = device->queues;
    while (queue && !queue_joins_kernels(queue)) queue = queue->next;
    pthread_mutex_unlock(&device->queue_lock);
    return queue;
}

// Each launch that fails may break more queues. All have failed before any is stopped, and so can end.
void queues_poll(kcc_device *device) {
    if (!device->queues) return;
    pthread_mutex_lock(&device->queue_lock);
    bool has_broken = false;
    for (kcc_queue *queue = device->queues; queue;) {
        Fault fault;
        bool breaks =
            !queue->is_broken && queue_joins_kernels(queue) && queue_find_fault(queue, false, &fault);
        if (breaks) {
            has_broken = queue->is_broken = true;
            uses_fail(queue->handle->storage->uses, &fault);
        }
        queue = breaks ? device->queues : queue->next;
    }
    for (kcc_queue *queue = device->queues; has_broken && queue; queue = queue->next)
        if (queue->is_broken) (void)kcc_queue_stop(queue);
    pthread_mutex_unlock(&device->queue_lock);
}

// Returns whether it slept.
static bool host_pause(int64_t waited) {
    if (waited >= YIELD_NANOSECONDS)
        usleep(SLEEP_MICROSECONDS);
    else if (waited >= SPIN_NANOSECONDS)
        sched_yield();
    return waited >= YIELD_NANOSECONDS;
}

kcc_status queues_await(kcc_device *device, void *event) {
    for (int64_t start = system_nanoseconds();; host_pause(system_nanoseconds() - start)) {
        bool done = false;
        TRY(device->backend->event_query(device, event, false, &done));
        queues_poll(device);
        if (done) return KCC_OK;
    }
}

// The other end may have failed, and will then never answer.
static kcc_status queue_check_kernel(const kcc_queue *queue) {
    kcc_device *device = queue->object.device;
    queues_poll(device);
    Fault fault;
    if (!queue_find_fault(queue, false, &fault)) return KCC_OK;
    bool is_gone = queue_find_fault(queue, true, &fault);
    Delivery delivery = delivery_begin(device);
    deliver_lineage(&delivery, &queue->handle->storage->uses->lineage, device);
    TRY(delivery.status);
    return is_gone ? fail(KCC_ERROR_STOPPED, "the queue's kernel has failed: %s", fault.message) : KCC_OK;
}

static kcc_status queue_move(kcc_queue *queue, bool pushes, void *message, size_t size, int64_t timeout) {
    kcc_device *device = queue->object.device;
    TRY(device_enter(device));
    if (!queue->has_host) return fail(KCC_ERROR_ARGUMENT, "both ends of this queue are kernels");
    if (size != queue->message_size)
        return fail(KCC_ERROR_ARGUMENT, "the message has %zu bytes, but the queue's have %zu", size,
                    queue->message_size);
    pthread_mutex_t *lock = pushes ? &queue->producer.lock : &queue->consumer.lock;
    for (int64_t start = 0;;) {
        pthread_mutex_lock(lock);
        kcc_status status = (pushes ? queue_try_push : queue_try_pop)(queue, message);
        pthread_mutex_unlock(lock);
        if (status == KCC_ERROR_ARGUMENT)
            return fail(status, "a kernel is this queue's %s", pushes ? "producer" : "consumer");
        if (status == KCC_OK && !queue->host_has_moved) queue->host_has_moved = true;
        if (status == KCC_OK) return KCC_OK;
        int64_t now = system_nanoseconds();
        if (!start) start = now;
        if (status == KCC_ERROR_STOPPED || now - start >= timeout || now - start >= SPIN_NANOSECONDS)
            TRY(queue_check_kernel(queue));
        if (status == KCC_ERROR_STOPPED) return fail(status, "the queue has been stopped");
        if (now - start >= timeout)
            return fail(status, "the queue stayed %s for %" PRId64 " ns", pushes ? "full" : "empty", timeout);
        // Any query notices a lost device.
        if (host_pause(now - start))
            TRY(device->backend->event_query(device, device->ordered_event, false, &(bool){0}));
    }
}

kcc_status kcc_queue_push(kcc_queue *queue, const void *message, size_t size, int64_t timeout_ns) {
    REQUIRE(queue);
    REQUIRE(message);
    return queue_move(queue, true, (void *)message, size, timeout_ns);
}

kcc_status kcc_queue_pop(kcc_queue *queue, void *message, size_t size, int64_t timeout_ns) {
    REQUIRE(queue);
    REQUIRE(message);
    return queue_move(queue, false, message, size, timeout_ns);
}

kcc_status kcc_queue_stop(kcc_queue *queue) {
    REQUIRE(queue);
    kcc_device *device = queue->object.device;
    TRY(device_enter(device));
    if (queue->has_host) __atomic_store_n(&queue->ring->stopped, 1, __ATOMIC_RELEASE);
    return device_poke(device, queue->handle->data + offsetof(kcc_ring_handle, stopped), &(uint64_t){1},
                       sizeof(uint64_t));
}

void kcc_queue_free(kcc_queue *queue) {
    if (handle_is_live(queue)) (void)kcc_queue_stop(queue);
    handle_free(queue);
}

kcc_argument kcc_argument_queue(const kcc_queue *queue) {
    return kcc_argument_tensor(queue ? queue->handle : NULL);
}
