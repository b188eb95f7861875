// Each stream keeps its own scratch memory, so a call allocates nothing and is ordered by its stream alone.
#include "stdlib/host/call.h"

#include "runtime/device.h"
#include "stdlib/host/program.h"

#include <stdlib.h>

// Far fewer than the launch numbers of kernels/chain.h, which must not come round again.
enum { MOST_REUSES = 1 << 24 };

struct Workspace {
    Attachment attachment;
    pthread_mutex_t lock; // keeps two threads' launches from mingling on the same scratch memory
    kcc_tensor *scratch[SCRATCH_COUNT];
    unsigned reuses, faults_seen;
    Programs programs; // used only in the default stream's
};

static void workspace_clear(Workspace *workspace) {
    for (int kind = 0; kind < SCRATCH_COUNT; kind++) {
        kcc_tensor_free(workspace->scratch[kind]);
        workspace->scratch[kind] = NULL;
    }
    workspace->reuses = 0;
}

static void workspace_finish(Attachment *attachment) {
    Workspace *workspace = (Workspace *)attachment;
    workspace_clear(workspace);
    programs_free(&workspace->programs);
    pthread_mutex_destroy(&workspace->lock);
    free(workspace);
}

static kcc_status workspace_find(kcc_stream *stream, Workspace **workspace) {
    Attachment *attached = stream->attachment;
    if (!attached) {
        Workspace *created = malloc(sizeof *created);
        if (!created) return fail_memory();
        *created = (Workspace){
            {workspace_finish}, PTHREAD_MUTEX_INITIALIZER, .programs.lock = PTHREAD_MUTEX_INITIALIZER};
        if (!atomic_compare_exchange_strong(&stream->attachment, &attached, &created->attachment))
            free(created);
    }
    *workspace = (Workspace *)stream->attachment;
    return KCC_OK;
}

kcc_status call_begin(Call *call, const kcc_tensor *out, kcc_stream *stream) {
    call->device = kcc_tensor_device(out);
    call->info = kcc_device_describe(call->device);
    call->stream = stream;
    TRY(stream_resolve(call->device, &call->stream));
    Workspace *home = NULL;
    TRY(workspace_find(kcc_device_stream(call->device), &home));
    call->programs = &home->programs;
    return KCC_OK;
}

void call_end(Call *call) {
    for (int kind = 0; kind < SCRATCH_COUNT; kind++) kcc_tensor_free(call->recorded[kind]);
    if (call->workspace) pthread_mutex_unlock(&call->workspace->lock);
}

// A kernel that a fault cut short has left its counters in any state.
static kcc_status call_lock(Call *call) {
    TRY(workspace_find(call->stream, &call->workspace));
    Workspace *workspace = call->workspace;
    pthread_mutex_lock(&workspace->lock);
    unsigned faults = call->device->faults.reported;
    if (fault_came_since(call->device, workspace->faults_seen) || ++workspace->reuses == MOST_REUSES)
        workspace_clear(workspace);
    workspace->faults_seen = faults;
    return KCC_OK;
}

// A graph may run on any stream, and after a fault, so it has scratch memory of its own and clears it.
static kcc_status scratch_record(Call *call, Scratch kind, int64_t size, kcc_tensor **scratch) {
    TRY(kcc_tensor_create(call->device, KCC_U8, KCC_SHAPE(size), &call->recorded[kind]));
    *scratch = call->recorded[kind];
    return kind <= SCRATCH_CHAIN ? kcc_tensor_fill_async(*scratch, 0, call->stream) : KCC_OK;
}

kcc_status call_scratch(Call *call, Scratch kind, int64_t size, kcc_tensor **scratch) {
    if (call->stream->recording) return scratch_record(call, kind, size, scratch);
    if (!call->workspace) TRY(call_lock(call));
    kcc_tensor **kept = &call->workspace->scratch[kind];
    if (!*kept || kcc_tensor_bytes(*kept) < (size_t)size) {
        kcc_tensor_free(*kept);
        TRY(kcc_tensor_create(call->device, KCC_U8, KCC_SHAPE(size), kept));
    }
    *scratch = *kept;
    return KCC_OK;
}

kcc_status kcc_stream_release_scratch(kcc_stream *stream) {
    REQUIRE(stream);
    __attribute__((cleanup(call_end))) Call call = {.device = stream->object.device, .stream = stream};
    TRY(device_check(call.device));
    TRY(call_lock(&call));
    workspace_clear(call.workspace);
    return KCC_OK;
}
