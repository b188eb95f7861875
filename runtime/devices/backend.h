// All that a kind of device must do. The rest of the runtime checks arguments, keeps things alive and orders
// work, the same way for each. Streams, events, graphs and code are the backend's own `void *` handles.
#pragma once

#include "runtime/stream/command.h"

// Device memory from outside the pool, which is ready at once and goes straight back to the driver.
typedef struct MemoryBlock {
    char *base;
    size_t size;
    bool freeing_waits; // for all the kernels that are running
} MemoryBlock;

typedef struct Backend {
    // Fills `device->info` and `device->native`.
    kcc_status (*open)(kcc_device *device, int index);
    void (*close)(kcc_device *device);
    kcc_status (*enable_peer)(kcc_device *device, kcc_device *peer);
    // Whether this thread has other code on the device too; NULL where there can be none.
    bool (*is_shared)(kcc_device *device);

    kcc_status (*memory_left)(kcc_device *device, size_t *bytes);
    kcc_status (*memory_trim)(kcc_device *device);
    // Pool memory is ready in the default stream's order, unless that is captured. All else is ready at once.
    kcc_status (*memory_allocate)(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                                  void **address);
    // For pinned and unified memory that nothing uses any more. Pool memory goes by COMMAND_RELEASE.
    void (*memory_free)(kcc_device *device, kcc_memory memory, void *address);
    // Says what kind someone else's memory is, or fails if kernels cannot reach it.
    kcc_status (*memory_locate)(kcc_device *device, const void *address, kcc_memory *memory);
    // Takes the block's size, which it may round up, and fills the rest.
    kcc_status (*block_allocate)(kcc_device *device, MemoryBlock *block);
    void (*block_free)(kcc_device *device, const MemoryBlock *block); // once nothing uses it

    kcc_status (*stream_create)(kcc_device *device, bool is_default, void **stream);
    void (*stream_destroy)(kcc_device *device, void *stream);
    // Releases what a freed stream needs only to run work, since tensors may hold it long after. Or NULL.
    void (*stream_retire)(kcc_device *device, void *stream);
    kcc_status (*stream_accept)(kcc_device *device, void *foreign_stream);
    // COMMAND_RELEASE must not fail for want of memory.
    kcc_status (*stream_submit)(kcc_device *device, void *stream, const Command *command);
    kcc_status (*stream_sync)(kcc_device *device, void *stream);
    // Copies to or from the host after the stream's work, and waits.
    kcc_status (*stream_transfer)(kcc_device *device, void *stream, const Copy *copy);

    // For other libraries' graphs (capture.h); NULL where there are none. No call of a backend may ruin the
    // capture of a stream that it is not given.
    bool (*stream_is_captured)(kcc_device *device, void *stream);
    kcc_status (*capture_identify)(kcc_device *device, void *stream, uint64_t *id);
    // Arranges for one call of `end`, on any thread: when the graph and its replays are over, or if this
    // fails.
    kcc_status (*capture_on_end)(kcc_device *device, void *stream, void (*end)(void *context), void *context);

    kcc_status (*event_create)(kcc_device *device, bool timed, void **event);
    void (*event_destroy)(kcc_device *device, void *event);
    kcc_status (*event_query)(kcc_device *device, void *event, bool wait, bool *done);
    kcc_status (*event_elapsed)(kcc_device *device, void *start, void *stop, double *milliseconds);

    // The commands outlive the graph.
    kcc_status (*graph_create)(kcc_device *device, const Command *const *commands, size_t count,
                               void **graph);
    void (*graph_destroy)(kcc_device *device, void *graph);

    // A NUL follows the image's `size` bytes.
    kcc_status (*code_load)(kcc_device *device, const void *image, size_t size, void **code);
    void (*code_unload)(kcc_device *device, void *code);
    // Lists the kernels of code that has no manifest. Their parameters have only sizes, and the kind
    // IMAGE_VOID.
    kcc_status (*code_describe)(kcc_device *device, void *code, Arena *arena, ImageManifest *manifest);
    // Fills the rest of `function` from its `image`.
    kcc_status (*code_function)(kcc_device *device, void *code, Function *function);
    // The address is NULL if there is none.
    kcc_status (*code_variable)(kcc_device *device, void *code, const char *symbol, void **address);
    kcc_status (*resident_blocks)(kcc_device *device, const Dispatch *dispatch, int64_t *blocks);
} Backend;

extern const Backend cpu_backend, cuda_backend;

void cpu_describe(kcc_device_info *info);

// Zero where the machine has no NVIDIA GPU; an error where it has one that cannot be used.
kcc_status cuda_count(int *count);
kcc_status cuda_describe(int index, kcc_device_info *info);
