// Each stream keeps its own scratch memory, so a call allocates nothing and is ordered by its stream alone.
#include "stdlib/host/call.h"

#include "stdlib/host/program.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// Far fewer than the launch numbers of kernels/chain.h, which must not come round again.
enum { MOST_REUSES = 1 << 24 };

struct Workspace {
    pthread_mutex_t lock; // keeps two threads' launches from interleaving on the same scratch memory
    kcc_tensor *scratch[SCRATCH_COUNT];
    pid_t users[SCRATCH_COUNT]; // the thread that last had each
    unsigned reuses, faults_seen;
};

static void workspace_clear(Workspace *workspace) {
    for (int kind = 0; kind < SCRATCH_COUNT; kind++) {
        kcc_tensor_free(workspace->scratch[kind]);
        workspace->scratch[kind] = NULL;
    }
    workspace->reuses = 0;
}

static kcc_status workspace_create(kcc_stream *stream, void **data) {
    (void)stream;
    Workspace *workspace = *data = malloc(sizeof *workspace);
    if (!workspace) return memory_fail();
    *workspace = (Workspace){.lock = PTHREAD_MUTEX_INITIALIZER};
    return KCC_OK;
}

static void workspace_destroy(void *data) {
    Workspace *workspace = data;
    workspace_clear(workspace);
    pthread_mutex_destroy(&workspace->lock);
    free(workspace);
}

kcc_status call_begin(Call *call, Operand out, kcc_stream *stream) {
    CALL_REQUIRE_NAMED(call, out.tensor, out.name);
    call->device = kcc_tensor_device(out.tensor);
    call->info = kcc_device_describe(call->device);
    call->stream = stream ? stream : kcc_device_stream(call->device);
    const kcc_device *owner = kcc_stream_device(call->stream);
    if (owner == call->device) return KCC_OK;
    return call_refuse(call, "the stream belongs to another device (%s, not this %s)",
                       kcc_device_describe(owner)->id, call->info->id);
}

void call_end(Call *call) {
    for (int kind = 0; kind < SCRATCH_COUNT; kind++)
        if (call->recorded[kind]) kcc_tensor_free(call->recorded[kind]);
    if (call->workspace) pthread_mutex_unlock(&call->workspace->lock);
    if (call->program) program_release(call->program);
}

// A kernel that a fault cut short has left its counters in any state.
static kcc_status call_lock(Call *call) {
    static const kcc_attachment kind = {workspace_create, workspace_destroy};
    void *data = NULL;
    KCC_TRY(kcc_stream_attachment(call->stream, &kind, &data));
    Workspace *workspace = call->workspace = data;
    pthread_mutex_lock(&workspace->lock);
    kcc_faults faults = kcc_device_faults(call->device);
    if (faults.is_waiting || faults.reported != workspace->faults_seen || ++workspace->reuses == MOST_REUSES)
        workspace_clear(workspace);
    workspace->faults_seen = faults.reported;
    return KCC_OK;
}

// A graph may run on any stream, and after a fault, so it has scratch memory of its own and clears it.
static kcc_status scratch_record(Call *call, Scratch kind, int64_t size, kcc_tensor **scratch) {
    KCC_TRY(kcc_tensor_create(call->device, KCC_U8, KCC_SHAPE(size), &call->recorded[kind]));
    *scratch = call->recorded[kind];
    return kind == SCRATCH_COUNTERS || kind == SCRATCH_CHAIN
               ? kcc_tensor_fill_async(*scratch, 0, call->stream)
               : KCC_OK;
}

// Scratch memory that another thread used last is zeroed. That thread's call may yet fault, and a fill both
// resets the counters and keeps the fault from passing to this call.
kcc_status call_scratch(Call *call, Scratch kind, int64_t size, kcc_tensor **scratch) {
    if (kcc_stream_is_recording(call->stream)) return scratch_record(call, kind, size, scratch);
    if (!call->workspace) KCC_TRY(call_lock(call));
    static _Thread_local pid_t thread;
    if (!thread) thread = gettid();
    pid_t *user = &call->workspace->users[kind];
    kcc_tensor **kept = &call->workspace->scratch[kind];
    if (!*kept || kcc_tensor_bytes(*kept) < (size_t)size) {
        kcc_tensor_free(*kept);
        KCC_TRY(kcc_tensor_create(call->device, KCC_U8, KCC_SHAPE(size), kept));
    } else if (*user != thread) {
        KCC_TRY(kcc_tensor_fill_async(*kept, 0, call->stream));
    }
    *user = thread;
    *scratch = *kept;
    return KCC_OK;
}

kcc_status kcc_stream_release_scratch(kcc_stream *stream) {
    __attribute__((cleanup(call_end))) Call call = {__func__, kcc_stream_device(stream), .stream = stream};
    CALL_REQUIRE(&call, stream);
    KCC_TRY(call_lock(&call));
    workspace_clear(call.workspace);
    return KCC_OK;
}
