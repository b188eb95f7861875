// The work that a stream can hold, as plain data. A backend runs a command; a graph is a list of them.
#pragma once

#include "image/fault.h"
#include "image/manifest.h"

#include <kcc.h>

enum { FUNCTION_MAX_SLOT_BYTES = 4096, FUNCTION_MAX_SLOTS = 512, FUNCTION_MAX_EXPRESSIONS = 1024 };

// A kernel that is loaded on a device.
typedef struct Function {
    const ImageKernel *image;
    const ImageManifest *manifest;
    void *native;
    uint32_t slot_bytes;
    uint32_t max_threads, max_sized_shared; // of a block, given its registers and its fixed shared arrays
    int registers, local_bytes;             // of a thread on a GPU
} Function;

// On an instrumented device a launch's slots are followed, at bounds_offset, by one of these for each
// parameter. It is zeroed unless the argument is a tensor.
typedef struct TensorBounds {
    uintptr_t address;
    uintptr_t start, end; // of its whole storage
} TensorBounds;

static inline size_t bounds_offset(const Function *function) {
    return (function->slot_bytes + _Alignof(TensorBounds) - 1) & -_Alignof(TensorBounds);
}

// A launch as the hardware sees it.
typedef struct Dispatch {
    const Function *function;
    uint32_t grid[3], block[3];
    uint32_t sized_shared; // bytes
    bool cooperative;
} Dispatch;

static inline uint64_t dispatch_block_count(const Dispatch *dispatch) {
    return (uint64_t)dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2];
}

static inline uint32_t dispatch_block_threads(const Dispatch *dispatch) {
    return dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
}

// Rows of `width` bytes, laid out along `rank` outer dimensions whose strides count bytes.
typedef struct Copy {
    char *to;
    const char *from;
    bool to_host, from_host; // the caller's own memory
    size_t width;
    int rank;
    int64_t extents[KCC_MAX_RANK], to_strides[KCC_MAX_RANK], from_strides[KCC_MAX_RANK];
} Copy;

// `count` repeats of the low `unit` bytes of `pattern`. The unit is 1, 2 or 4, and `to` is aligned to it.
typedef struct Fill {
    char *to;
    size_t count;
    uint32_t pattern, unit;
} Fill;

typedef struct Command {
    enum {
        COMMAND_LAUNCH, // `data` holds the slots
        COMMAND_COPY,
        COMMAND_FILL,
        COMMAND_CALL, // `data` is passed to `call`
        COMMAND_RECORD,
        COMMAND_WAIT,
        COMMAND_RELEASE, // returns memory to the pool; `data` is its size, if it may be recycled
        COMMAND_GRAPH,
    } kind;
    const void *data; // read before submission returns
    size_t size;
    union {
        const Dispatch *dispatch;
        const Copy *copy;
        const Fill *fill;
        kcc_status (*call)(void *native_stream, const void *data);
        void *native; // the event, the memory or the graph
    };
    // Of a launch or a graph that can fail (fault_log.h).
    struct FaultLog *fault_log;
    ImageTicket ticket;
    bool clears_claim; // clear the port's claim before the launch starts
} Command;

// command_clone makes a deep copy in `memory`, which must have command_clone_size bytes.
size_t command_clone_size(const Command *command);
Command *command_clone(const Command *command, void *memory);

// Merges the dimensions that are contiguous on both sides, and drops those of extent one.
void copy_simplify(Copy *copy);

// The part of `copy` at `index` of its outermost dimension.
Copy copy_part(const Copy *copy, int64_t index);

// Does a copy between addresses that the host can reach.
void copy_run(const Copy *copy);
