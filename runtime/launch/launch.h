// A launch on its way from the caller's arguments to a stream. It lives on the stack, and is too large to
// zero.
#pragma once

#include "image/expression.h"
#include "runtime/module/kernel.h"

#include <stdalign.h>
#include <string.h>

typedef struct Launch {
    Instance *instance;
    const ImageKernel *image;      // the instance's
    const kcc_argument *arguments; // one for each parameter
    kcc_stream *stream;
    Dispatch dispatch;              // an empty grid means no work
    const RecordedLaunch *recorded; // as in Work
    size_t extra_shared;
    size_t resource_count;
    Resource resources[FUNCTION_MAX_SLOTS + 4]; // the tensors, the module, two units, open-ended work
    alignas(max_align_t) char slots[FUNCTION_MAX_SLOT_BYTES];
    int64_t values[FUNCTION_MAX_EXPRESSIONS]; // of the kernel's expressions
} Launch;

// Selects the instance, and readies the launch for the steps below.
kcc_status launch_start(Launch *launch, kcc_kernel *kernel, const kcc_argument *arguments, size_t count);

// Checks the arguments, and stores them in the slots with their extents and strides. Arguments that are
// KCC_ARGUMENT_NONE are skipped if `allows_missing`.
kcc_status launch_bind(Launch *launch, bool allows_missing);

// Sets the dispatch's grid and block, once the arguments are bound.
kcc_status launch_set_geometry(Launch *launch, const kcc_config *config);

// Replaces each KCC_AUTO in `size` with the threads that the kernel's guards ask for.
kcc_status guards_count(const Launch *launch, bool may_widen, int64_t size[3], int64_t block[3]);

// Narrows the default block if the surplus threads of the last block could have an effect. `size` has no
// zero.
kcc_status guards_fit_block(const Launch *launch, const int64_t size[3], int64_t block[3]);
// Whether every effect follows a bounds check of this axis's index against an extent of zero.
bool guards_axis_is_empty(const Launch *launch, const int64_t block[3], int axis);

// Computes `values` from the slots and the geometry.
void launch_evaluate(Launch *launch);

// Checks the tensors' extents against `values`.
kcc_status launch_check_shapes(const Launch *launch);

// Checks that the shared memory of `dispatch->function` fits, given `values`, and sets its size.
kcc_status launch_size_shared(Launch *launch);

// Queues the launch, or records it if the stream is recording. `dispatch` may be a variant's, with its unit
// among the resources.
kcc_status launch_submit(const Launch *launch, const Dispatch *dispatch);

// Makes a launch again from its general variant's dispatch and slots, with no stream, arguments or resources.
void launch_restore(Launch *launch, Instance *instance, const Dispatch *general, size_t extra_shared,
                    const void *slots);

// Whether a launch may go to the backlog, and whether it has gone there.
bool launch_may_defer(const Launch *launch);
bool launch_defer(const Launch *launch, kcc_kernel *kernel);

// An integer slot's value, sign-extended.
static inline int64_t launch_slot(const Launch *launch, uint32_t slot) {
    return slot_read(&launch->image->slots.items[slot], launch->slots);
}

static inline const kcc_tensor *launch_tensor(const Launch *launch, uint32_t index) {
    const kcc_argument *argument = &launch->arguments[index];
    return argument->kind == KCC_ARGUMENT_TENSOR ? argument->as.tensor : NULL;
}
