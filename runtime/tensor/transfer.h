// What reads, writes, copies and fills share. A call without a stream runs on the default stream, between a
// wait for the tensor's earlier work and a mark that its later work must follow.
#pragma once

#include "runtime/tensor/tensor.h"

// Where a call's commands go, and what they use.
typedef struct Transfer {
    kcc_stream *stream;
    bool is_ordered;
    const kcc_tensor *written;
    Resource resources[2];
    size_t resource_count;
} Transfer;

// Takes `stream` and `is_ordered` as set. Either tensor may be NULL.
kcc_status transfer_begin(Transfer *transfer, const kcc_tensor *to, const kcc_tensor *from);
kcc_status transfer_add(const Transfer *transfer, Command command);
kcc_status transfer_end(const Transfer *transfer);

// A copy between two layouts of one shape. One without storage is the host's.
Copy copy_between(const kcc_tensor *to, const kcc_tensor *from);
