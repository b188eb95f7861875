// Queueing work: ordering it, numbering it, and noting what it uses and what its outputs depend on.
#include "runtime/core/device.h"
#include "runtime/stream/graph.h"

// Reuses the kernel's own entry, or else the oldest.
static void stream_note_kernel(kcc_stream *stream, const char *name, uint64_t epoch) {
    RecentKernel *chosen = stream->recent;
    for (RecentKernel *entry = chosen; entry < stream->recent + STREAM_RECENT_KERNELS; entry++) {
        if (atomic_load_explicit(&entry->name, memory_order_relaxed) == name) {
            chosen = entry;
            break;
        }
        if (entry->epoch < chosen->epoch) chosen = entry;
    }
    atomic_store_explicit(&chosen->name, name, memory_order_relaxed);
    atomic_store_explicit(&chosen->epoch, epoch, memory_order_release);
}

#define work_each(resource, work)                                                                            \
    for (const Resource *resource = (work)->resources;                                                       \
         resource != (work)->resources + (work)->resource_count; resource++)

static kcc_status work_prepare(kcc_stream *stream, const Work *work) {
    work_each (resource, work)
        if (stream != &resource->uses->device->stream) TRY(uses_prepare(resource->uses, stream));
    return KCC_OK;
}

static void work_note(kcc_stream *stream, const Work *work) {
    const kcc_device *device = stream->object.device;
    // Read only once the command is queued, so that whoever ends this epoch also waits for the command.
    uint64_t epoch = atomic_load(&stream->epoch);
    if (work->kernel) stream_note_kernel(stream, work->kernel, epoch);
    work_each (resource, work)
        if (resource->uses->device != device || resource->uses->noted != epoch)
            uses_note(resource->uses, stream, epoch);
}

// A unit's claim cannot be cleared while the launch that faulted still runs, since the claim is what ends its
// spin loops. So this may first wait for the unit's launches.
static kcc_status uses_suspect(Uses *uses, LaunchSpan span) {
    bool is_done = false;
    TRY(fault_log_suspect(uses->fault_log, span, false, &is_done));
    if (is_done) return KCC_OK;
    TRY(uses_follow(uses, NULL));
    return fault_log_suspect(uses->fault_log, span, true, &is_done);
}

static kcc_status uses_join(Uses *uses, LaunchSpan span) {
    spin_lock(&uses->lineage.lock);
    lineage_trim(&uses->lineage, uses->device, thread_identify());
    kcc_status status = lineage_add(&uses->lineage, uses->device, span);
    spin_unlock(&uses->lineage.lock);
    return status;
}

static kcc_status lineage_pass_on(kcc_stream *stream, const Work *work, LaunchSpan own, Lineage *inputs) {
    kcc_device *device = stream->object.device;
    work_each (resource, work)
        if (resource->access & ACCESS_READS)
            TRY(lineage_gather(inputs, device, &resource->uses->lineage, resource->uses->device,
                               resource->access & ACCESS_WRITES ? thread_identify() : NO_THREAD));
    bool is_read = work->command.kind == COMMAND_COPY && work->command.copy->to_host;
    if (!work->is_ordered) TRY(stream_inherit(stream, inputs, is_read));
    TRY(lineage_add(inputs, device, own));
    work_each (resource, work) {
        Uses *uses = resource->uses;
        if (resource->access & ACCESS_WRITES) TRY(lineage_inherit(&uses->lineage, uses->device, inputs));
        if (resource->access & ACCESS_JOINS) TRY(uses_join(uses, own));
        if (uses->fault_log && own.fault_log) TRY(uses_suspect(uses, own));
    }
    return KCC_OK;
}

// Passes the lineages of the work's inputs on to its outputs. It must come before the work is queued, so that
// no thread can see an output before its lineage.
__attribute__((noinline)) static kcc_status work_trace(kcc_stream *stream, const Work *work, LaunchSpan own) {
    Lineage inputs = {0};
    kcc_status status = lineage_pass_on(stream, work, own, &inputs);
    lineage_clear(&inputs, stream->object.device);
    return status;
}

// The fast path of work_trace, for a run of launches from one thread, where it has only to move the end of
// each output's one span to that of `own`. If it returns false, work_trace must follow.
static bool work_extend_lineages(const Work *work, const LaunchSpan *own) {
    if (work->command.kind != COMMAND_LAUNCH) return false;
    uint64_t inputs_first = UINT64_MAX, outputs_first = 0;
    work_each (resource, work) {
        Lineage *lineage = &resource->uses->lineage;
        bool writes = resource->access & ACCESS_WRITES;
        if (resource->uses->fault_log || resource->access & ACCESS_JOINS) return false;
        if (!resource->access || (!writes && lineage_is_empty(lineage))) continue;
        uint64_t first = lineage_extend(lineage, own, writes);
        if (!first) return false;
        if (first < inputs_first) inputs_first = first;
        if (writes && first > outputs_first) outputs_first = first;
    }
    return outputs_first <= inputs_first;
}

static bool work_has_lineage(const Work *work) {
    work_each (resource, work)
        if (!lineage_is_empty(&resource->uses->lineage)) return true;
    return false;
}

static kcc_status stream_submit_as(kcc_stream *stream, const Command *command, const LaunchSpan *span) {
    Command stamped = *command;
    command_stamp(&stamped, span);
    return stream_submit(stream, &stamped);
}

// Work that cannot fail has no number of its own, so the fast path gives it that of the latest launch.
static kcc_status work_submit(kcc_stream *stream, FaultLog *fault_log, const Work *work) {
    if (!work->may_fail) {
        if (work_has_lineage(work) &&
            !work_extend_lineages(work, &(LaunchSpan){fault_log, .last = fault_log->issued,
                                                      .launcher = (uint16_t)thread_identify()}))
            TRY(work_trace(stream, work, (LaunchSpan){.first = 1}));
        return stream_submit(stream, &work->command);
    }
    LaunchSpan own = fault_log_issue(fault_log);
    kcc_status status = work_extend_lineages(work, &own) ? KCC_OK : work_trace(stream, work, own);
    if (status == KCC_OK) status = stream_submit_as(stream, &work->command, &own);
    fault_log_note_queued(fault_log);
    return status;
}

kcc_status stream_submit_part(kcc_stream *stream, FaultLog *fault_log, const Command *command) {
    LaunchSpan own = fault_log_issue(fault_log);
    kcc_status status = stream_submit_as(stream, command, &own);
    fault_log_note_queued(fault_log);
    return status;
}

// The parts get their numbers as they are queued, so the work is traced a second time afterwards.
static kcc_status work_submit_parts(kcc_stream *stream, FaultLog *fault_log, const Work *work,
                                    PartsSubmit *submit, void *context) {
    LaunchSpan own = fault_log_issue(fault_log);
    kcc_status status = work_trace(stream, work, own);
    if (status == KCC_OK) status = submit(stream, fault_log, context);
    own.last = fault_log->issued;
    kcc_status traced = work_trace(stream, work, own);
    fault_log_note_queued(fault_log);
    return status == KCC_OK ? traced : status;
}

kcc_status stream_run_parts(kcc_stream *stream, const Work *work, PartsSubmit *submit, void *context) {
    TRY(work_prepare(stream, work));
    kcc_status status = work_submit_parts(stream, stream->fault_log, work, submit, context);
    work_note(stream, work);
    return status;
}

__attribute__((noinline)) static kcc_status stream_capture(kcc_stream *stream, const Work *work) {
    FaultLog *fault_log = NULL;
    TRY(capture_prepare(stream, work, &fault_log));
    if (work->command.kind != COMMAND_GRAPH) return work_submit(stream, fault_log, work);
    return work_submit_parts(stream, fault_log, work, graph_submit_singly, work_graph(work));
}

__attribute__((flatten)) kcc_status stream_run(kcc_stream *stream, const Work *work) {
    if (stream->is_exposed && stream->native && stream_is_captured(stream))
        return stream_capture(stream, work);
    TRY(work_prepare(stream, work));
    TRY(work_submit(stream, stream->fault_log, work));
    work_note(stream, work);
    return KCC_OK;
}

kcc_status stream_enqueue(kcc_stream *stream, const Work *work) {
    return atomic_load(&stream->recording) ? graph_record(stream, work) : stream_run(stream, work);
}

void stream_post_failure(kcc_stream *stream, const Work *work, kcc_status status) {
    Fault fault = fault_make(status, kcc_last_error());
    LaunchSpan own = fault_log_issue(stream->fault_log);
    (void)work_trace(stream, work, own);
    fault_post(&fault, own);
    fault_log_note_queued(stream->fault_log);
}
