// Streams, and the record of which streams have used a resource.
//
// A stream's work falls into numbered epochs, and one ends whenever somebody starts to wait for the stream.
// The stream remembers the last epoch that it was seen to finish. Memory, modules and graphs note their last
// epoch on each stream, which a run of launches does only once. So tracking costs a launch a few loads, and
// only a read or a free pays, by waiting for the streams that are still behind.
//
// A call that names no stream is "ordered": it runs on the default stream, and all later work on the same
// memory must follow it, whatever its stream.
#pragma once

#include "runtime/core/object.h"
#include "runtime/fault/fault_log.h"

#include <pthread.h>

enum { STREAM_RECENT_KERNELS = 8, USES_INLINE = 2 };

typedef struct RecentKernel {
    _Atomic(const char *) name; // valid until `epoch` completes
    atomic_uint_fast64_t epoch;
} RecentKernel;

typedef struct Attachment Attachment;

struct kcc_stream {
    Object object;
    Object *owner; // `object`, or the device's for a stream that is part of it
    void *native;
    bool is_foreign;
    atomic_bool is_exposed; // others may queue work on it that no Uses records
    uint64_t ordinal;       // among the device's streams
    // The current epoch, and the last seen to finish; numbers are unique within a device.
    atomic_uint_fast64_t epoch, completed;
    atomic_uint_fast64_t followed;  // the default stream's last ordered call that this stream has waited for
    _Atomic(kcc_graph *) recording; // changed under the device's lock
    _Atomic(Attachment *) attachments;
    RecentKernel recent[STREAM_RECENT_KERNELS];
    FaultLog *fault_log;    // NULL in the runtime's own streams, which run no kernels
    Lineage lineage;        // the launches that its work has followed or read from
    atomic_uint last_adder; // the thread that last added to the lineage
};

typedef struct Use {
    kcc_stream *stream; // retained
    uint64_t epoch;
} Use;

// The streams that have used one resource. A zeroed one, given its device, is unused.
typedef struct Uses {
    kcc_device *device;
    atomic_uint_fast64_t ordered; // the default stream's epoch at the last ordered call on the resource
    atomic_bool is_exposed;       // the address was given out, so any exposed stream may be using it
    atomic_uint_fast64_t noted;   // the epoch last noted for one of the device's own streams
    atomic_flag lock;
    uint32_t count;
    Use first[USES_INLINE], *more;
    kcc_stream *latest; // the stream that was last noted
    Lineage lineage;
    FaultLog *fault_log;                   // of a graph or a unit that has one
    atomic_uint recorded, recorded_writes; // its uses and its writes in graphs that are still being recorded
    _Atomic(const char *) failure;         // why no more work on the resource can succeed; or NULL
} Uses;

typedef enum ResourceAccess {
    ACCESS_READS = 1,
    ACCESS_WRITES = 2,
    ACCESS_JOINS = 4, // a queue or a communicator: its lineage gets the work, but not the work's inputs
} ResourceAccess;

// What a command uses: the record to note it in, and the object that a graph must keep alive.
typedef struct Resource {
    Uses *uses;
    Object *owner;
    unsigned access; // to the resource's contents, if it has any
} Resource;

typedef struct RecordedLaunch RecordedLaunch;

typedef struct Work {
    Command command;
    const Resource *resources;
    size_t resource_count;
    const char *kernel;             // to blame if the device is lost; or NULL
    const RecordedLaunch *recorded; // for a graph, of a launch that is still being tuned; or NULL
    bool may_fail;   // it can fail after it is queued, so it gets a number in its stream's fault log
    bool is_ordered; // its call named no stream, so it adds nothing to the default stream's lineage
} Work;

kcc_status stream_start(kcc_stream *stream, kcc_device *device, bool is_default);
void stream_stop(kcc_stream *stream);

// Destroys its attachments, newest first.
void stream_detach(kcc_stream *stream);

// Turns NULL into the device's default stream, and refuses another device's.
kcc_status stream_resolve(kcc_device *device, kcc_stream **stream);

// Whether this thread's work for the stream may go to the backlog.
bool stream_may_defer(kcc_stream *stream);

// Fails if the stream is recording a graph, in which `action` is not possible.
kcc_status stream_refuse_recording(const kcc_stream *stream, const char *action);

// Queues a command that nothing needs to track, even while the stream is recording.
kcc_status stream_submit(kcc_stream *stream, const Command *command);

// Queues work and notes its uses. stream_enqueue adds it to the graph instead, if one is being recorded.
kcc_status stream_run(kcc_stream *stream, const Work *work);
kcc_status stream_enqueue(kcc_stream *stream, const Work *work);

// For work that could not be queued after its call had returned. Posts the thread's error as its fault.
void stream_post_failure(kcc_stream *stream, const Work *work, kcc_status status);

// As stream_run, but `submit` queues the work in place of its command: each part by stream_submit_part, or as
// work of its own.
typedef kcc_status PartsSubmit(kcc_stream *stream, FaultLog *fault_log, void *context);
kcc_status stream_run_parts(kcc_stream *stream, const Work *work, PartsSubmit *submit, void *context);
kcc_status stream_submit_part(kcc_stream *stream, FaultLog *fault_log, const Command *command);

// Adds `lineage`, which no other thread may see, to the stream's. A wait finds the stream's own launches in
// its fault log, so they are left out unless the host is to read their output.
kcc_status stream_inherit(kcc_stream *stream, Lineage *lineage, bool is_read);

// Delivers the faults that a wait for the stream reports, as far as its launch `last`.
void deliver_stream(Delivery *delivery, kcc_stream *stream, uint64_t last);

// These wait for the stream, the second after a copy. Neither delivers faults.
kcc_status stream_drain(kcc_stream *stream);
kcc_status stream_transfer(kcc_stream *stream, const Copy *copy);

// Makes later work on `stream` follow all that is now on `leader`.
kcc_status stream_follow(kcc_stream *stream, kcc_stream *leader);

// Ends the stream's epoch and returns it: a wait that starts now covers all its work.
uint64_t stream_end_epoch(kcc_stream *stream);

// Notes that the stream has been seen to finish `epoch`.
void stream_advance(kcc_stream *stream, uint64_t epoch);

static inline bool use_is_pending(Use use) { return use.epoch > atomic_load(&use.stream->completed); }

// Makes `stream` follow the last ordered call on the resource.
kcc_status uses_prepare(Uses *uses, kcc_stream *stream);
void uses_note(Uses *uses, kcc_stream *stream, uint64_t epoch);

// Makes all later work on the resource follow what is now on the default stream.
kcc_status uses_order(Uses *uses);

// Makes `stream` follow all earlier work on the resource. With a NULL stream, the host waits for it.
kcc_status uses_follow(Uses *uses, kcc_stream *stream);

// The host waits for all earlier work on the resource, other than that on `spared`.
kcc_status uses_await(Uses *uses, const kcc_stream *spared);

// Delivers the faults that a read of the resource reports.
void deliver_uses(Delivery *delivery, Uses *uses);

// Fails the unfinished work that took the resource with ACCESS_JOINS. Any thread may call it.
void uses_fail(Uses *uses, Fault *fault);

// Fails if a graph that is being recorded writes the resource, or if it uses the resource and the caller
// `writes`.
kcc_status uses_refuse_recorded(const Uses *uses, bool writes);

// Whether any work on the resource has not been seen to finish.
bool uses_are_pending(Uses *uses);

// Whether a stream other than the default one may still be using the resource.
bool uses_are_scattered(Uses *uses);

void uses_free(Uses *uses);

// Waits for the work that kcc queued on the resource, and frees the record.
void uses_finish(Uses *uses);
