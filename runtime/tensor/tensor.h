// A tensor is an unchanging view of counted storage.
#pragma once

#include "runtime/core/device.h"
#include "runtime/tensor/type.h"
#include "support/shape.h"

#define TENSOR_MAX_EXTENT (INT64_C(1) << 48) // the optimizer's range analysis relies on it

typedef struct Origin Origin;

typedef struct Storage {
    Object object;
    char *base;
    size_t size;
    kcc_memory memory;
    Uses *uses; // `own_uses`, or its module's for a variable
    Uses own_uses;
    Object *pointee; // memory that kernels reach only through this, released after its last use

    // Of memory that is someone else's.
    void *lender;
    void (*give_back)(void *lender);                             // called after the last use
    kcc_status (*after_write)(void *lender, kcc_stream *stream); // set if and only if `is_constant`
    bool is_constant; // a [constant] variable, which only the host writes
    bool is_wrapped;  // its owner takes it back as soon as the tensor is freed

    Origin *origin; // the file that it was loaded from, unless that held just these bytes
} Storage;

struct kcc_tensor {
    Object object;
    Storage *storage;
    char *data;
    kcc_type type;
    size_t element_size;
    kcc_shape shape;
    int64_t strides[KCC_MAX_RANK]; // in elements; the last is 1
    // What tensor_measure derives from the above.
    size_t bytes;      // when packed
    char *begin, *end; // the addresses that it spans
    bool is_contiguous, overlaps_itself;
};

// Only a queue has a pointee.
static inline Resource tensor_resource(const kcc_tensor *tensor, bool writes) {
    Storage *storage = tensor->storage;
    unsigned access = storage->pointee ? ACCESS_JOINS : writes ? ACCESS_READS | ACCESS_WRITES : ACCESS_READS;
    return (Resource){storage->uses, &storage->object, access};
}

// Describes a tensor with no storage yet, after checking the type and the shape. NULL strides are packed.
kcc_status tensor_lay_out(kcc_type type, kcc_shape shape, const int64_t *strides, void *data,
                          kcc_tensor *layout);

// The tensor's layout and storage, as a value to derive a view from.
kcc_tensor tensor_layout(const kcc_tensor *tensor);

// Fills the derived members, after a change to the data, the shape or the strides.
void tensor_measure(kcc_tensor *tensor);

// Makes a handle with this layout, which retains the layout's storage.
kcc_status tensor_publish(const kcc_tensor *layout, kcc_tensor **tensor);

kcc_status tensor_allocate(kcc_device *device, kcc_memory memory, kcc_type type, kcc_shape shape, bool zeroed,
                           kcc_tensor **tensor);

// Makes a tensor over someone else's memory. Only on success is `give_back` ever called. The caller may
// adjust the new storage before it hands the tensor out.
kcc_status tensor_borrow(kcc_device *device, const kcc_tensor *layout, void (*give_back)(void *lender),
                         void *lender, kcc_tensor **tensor);

// Fails unless work on `device` may use the tensor, which the message calls `name`.
kcc_status tensor_check_device(const kcc_tensor *tensor, const kcc_device *device, const char *name);
