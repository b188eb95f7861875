// Which streams have used a resource. Its spin lock is held for a few instructions, and never across a wait.
#include "runtime/core/device.h"

#include <stdlib.h>

// Entries never move to another index, so a walk may drop the lock between them.
static Use *uses_at(Uses *uses, uint32_t index) {
    return index < USES_INLINE ? &uses->first[index] : &uses->more[index - USES_INLINE];
}

// The stream's own entry, else one whose work is done, else a new one. NULL if memory runs out.
static Use *uses_place(Uses *uses, const kcc_stream *stream) {
    for (uint32_t i = 0; i < uses->count; i++)
        if (uses_at(uses, i)->stream == stream) return uses_at(uses, i);
    for (uint32_t i = 0; i < uses->count; i++)
        if (!use_is_pending(*uses_at(uses, i))) return uses_at(uses, i);
    if (uses->count >= USES_INLINE) {
        Use *more = reallocarray(uses->more, uses->count - USES_INLINE + 1, sizeof *more);
        if (!more) return NULL;
        uses->more = more;
    }
    Use *use = uses_at(uses, uses->count++);
    *use = (Use){0};
    return use;
}

void uses_note(Uses *uses, kcc_stream *stream, uint64_t epoch) {
    spin_lock(&uses->lock);
    Use *use = uses_place(uses, stream);
    kcc_stream *before = use ? use->stream : stream;
    if (before != stream) object_retain(stream->owner);
    if (use && (before != stream || use->epoch < epoch)) *use = (Use){stream, epoch};
    if (use) uses->latest = stream;
    if (use && stream->object.device == uses->device)
        atomic_store_explicit(&uses->noted, epoch, memory_order_release);
    spin_unlock(&uses->lock);
    if (before && before != stream) object_release(before->owner);
    if (!use) (void)stream_drain(stream); // finished work needs no record
}

kcc_status uses_prepare(Uses *uses, kcc_stream *stream) {
    kcc_device *home = uses->device;
    if (stream == &home->stream) return KCC_OK;
    uint64_t ordered = atomic_load(&uses->ordered);
    bool at_home = stream->object.device == home;
    if (!use_is_pending((Use){&home->stream, ordered})) return KCC_OK;
    if (at_home && ordered <= atomic_load(&stream->followed)) return KCC_OK;
    TRY(stream_submit(stream, &(Command){COMMAND_WAIT, .native = home->ordered_event}));
    if (at_home) atomic_store(&stream->followed, ordered);
    return KCC_OK;
}

kcc_status uses_order(Uses *uses) {
    kcc_device *device = uses->device;
    // The lock ensures that the event is never recorded earlier than the latest epoch in any `ordered`.
    pthread_mutex_lock(&device->order_lock);
    uint64_t epoch = stream_end_epoch(&device->stream);
    kcc_status status =
        stream_submit(&device->stream, &(Command){COMMAND_RECORD, .native = device->ordered_event});
    atomic_store(&uses->ordered, epoch);
    pthread_mutex_unlock(&device->order_lock);
    uses_note(uses, &device->stream, epoch);
    return status;
}

// The next stream with pending work, retained; NULL after the last.
static kcc_stream *uses_next_pending(Uses *uses, uint32_t *index) {
    kcc_stream *stream = NULL;
    spin_lock(&uses->lock);
    for (; !stream && *index < uses->count; ++*index)
        if (use_is_pending(*uses_at(uses, *index))) stream = uses_at(uses, *index)->stream;
    if (stream) object_retain(stream->owner);
    spin_unlock(&uses->lock);
    return stream;
}

// Who waits for a resource's streams: `stream`, or with NULL the host.
typedef struct Follower {
    kcc_stream *stream;
    const kcc_stream *spared;
} Follower;

static kcc_status follow_or_wait(const Follower *follower, kcc_stream *leader) {
    if (leader == follower->spared) return KCC_OK;
    return follower->stream ? stream_follow(follower->stream, leader) : stream_drain(leader);
}

// One stream's failure does not keep the others from being followed.
static kcc_status uses_follow_noted(Uses *uses, const Follower *follower) {
    kcc_status status = KCC_OK;
    uint32_t index = 0;
    for (kcc_stream *leader; (leader = uses_next_pending(uses, &index));) {
        kcc_status own = follow_or_wait(follower, leader);
        if (own != KCC_OK) status = own;
        object_release(leader->owner);
    }
    return status;
}

static bool stream_is_known_outside(const kcc_stream *stream) {
    return stream == &stream->object.device->stream || stream->is_exposed;
}

static kcc_status follow_if_exposed(kcc_stream *leader, void *follower) {
    bool may_use = stream_is_known_outside(leader) && !stream_is_captured(leader);
    return may_use ? follow_or_wait(follower, leader) : KCC_OK;
}

static kcc_status uses_follow_all(Uses *uses, Follower follower) {
    TRY(uses_follow_noted(uses, &follower));
    return uses->is_exposed ? device_each_stream(uses->device, follow_if_exposed, &follower) : KCC_OK;
}

kcc_status uses_follow(Uses *uses, kcc_stream *stream) {
    return uses_follow_all(uses, (Follower){.stream = stream});
}

kcc_status uses_await(Uses *uses, const kcc_stream *spared) {
    return uses_follow_all(uses, (Follower){.spared = spared});
}

static kcc_status deliver_if_exposed(kcc_stream *stream, void *delivery) {
    if (stream_is_known_outside(stream)) deliver_own(delivery, stream->fault_log);
    return KCC_OK;
}

// A read that finds no fault in the resource itself is still a wait for the stream that last used it. But
// many threads may share that stream, as they do the default one, so each is told only of its own launches.
void deliver_uses(Delivery *delivery, Uses *uses) {
    deliver_output(delivery, &uses->lineage, uses->device);
    if (delivery->status != KCC_OK || !fault_logs_collect(uses->device)) return;
    spin_lock(&uses->lock);
    kcc_stream *latest = uses->latest ? uses->latest : &uses->device->stream;
    object_retain(latest->owner);
    spin_unlock(&uses->lock);
    if (latest->fault_log) deliver_own(delivery, latest->fault_log);
    object_release(latest->owner);
    if (uses->is_exposed) (void)device_each_stream(uses->device, deliver_if_exposed, delivery);
}

void uses_fail(Uses *uses, Fault *fault) {
    spin_lock(&uses->lineage.lock);
    lineage_each (span, &uses->lineage) fault_post(fault, span_unfinished(*span));
    spin_unlock(&uses->lineage.lock);
}

kcc_status uses_refuse_recorded(const Uses *uses, bool writes) {
    if (!(writes ? uses->recorded : uses->recorded_writes)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "cannot %s the tensor while a stream is recording a graph that %s it",
                writes ? "write" : "read", writes ? "uses" : "writes");
}

bool uses_are_pending(Uses *uses) {
    kcc_stream *stream = uses_next_pending(uses, &(uint32_t){0});
    if (stream) object_release(stream->owner);
    return stream;
}

bool uses_are_scattered(Uses *uses) {
    bool scattered = uses->is_exposed;
    spin_lock(&uses->lock);
    for (uint32_t i = 0; i < uses->count; i++)
        scattered |= uses_at(uses, i)->stream != &uses->device->stream && use_is_pending(*uses_at(uses, i));
    spin_unlock(&uses->lock);
    return scattered;
}

void uses_free(Uses *uses) {
    for (uint32_t i = 0; i < uses->count; i++) object_release(uses_at(uses, i)->stream->owner);
    free(uses->more);
    lineage_clear(&uses->lineage, uses->device);
    fault_log_close(uses->fault_log);
}

void uses_finish(Uses *uses) {
    (void)uses_follow_noted(uses, &(Follower){0});
    uses_free(uses);
}
