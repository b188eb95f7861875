// Lifetimes. Everything is counted, and holds its device. A handle that the user holds is also on one of its
// device's lists, so that closing the device can drop it.
#pragma once

#include <kcc.h>
#include <stdatomic.h>

// In the order in which a closing device drops them.
typedef enum HandleKind {
    HANDLE_QUEUE,
    HANDLE_RETIRED,  // freed while the device has a queue
    HANDLE_DEFERRED, // freed during a capture
    HANDLE_CAPTURE,  // another library's graph holds it
    HANDLE_PLAIN,
    HANDLE_STREAM,
    HANDLE_KIND_COUNT
} HandleKind;

// The first member of whatever it counts.
typedef struct Object {
    atomic_size_t references;
    kcc_device *device;           // NULL in a device
    void (*finish)(void *object); // releases what the object holds; its own memory is then freed
    struct Object *next, **link;  // in the device's list
    bool waits_for_kernels;       // `finish` may, so while a persistent kernel runs it would never return
} Object;

// A zeroed object with one reference, or NULL.
void *object_create(kcc_device *device, size_t size, void (*finish)(void *object));

static inline void object_retain(Object *object) {
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

void object_release(Object *object);

// Hands the creator's reference to the user.
void handle_publish(Object *object, HandleKind kind);

// The same if `status` says that the object was set up; if not, releases it. Returns `status`.
kcc_status handle_finish(Object *object, HandleKind kind, kcc_status status);

// Whether there is anything to free: not for NULL, nor in the child of a fork, where the parent's threads and
// driver are gone.
bool handle_is_live(const void *handle);

// Takes a handle off its list. The reference is then the caller's.
void handle_withdraw(Object *object);

// Takes the user's reference back, if the handle is live. During another library's capture that is deferred.
// While the device has queues, one that waits for kernels is only retired, and goes with the last queue.
void handle_free(void *handle);

// The same, but never deferred: for memory that its owner takes back at once.
void handle_free_now(void *handle);

// The same, for a reference that is on no list.
void object_discard(Object *object);

// Frees what was deferred, and what graphs held that are now gone, unless a capture is under way.
void handles_sweep(kcc_device *device);
