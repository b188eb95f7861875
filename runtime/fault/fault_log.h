// Telling which launch a fault belongs to. Each stream has a fault log, which numbers the launches that can
// fail and keeps their faults. On a GPU it has a port (image/fault.h), and such a launch takes the port and
// its number as a ticket.
//
// A ticket in a graph is the same in every replay, and the code of manifest 2 takes none. So such a
// graph or unit has a fault log too, only for its port. A fault there goes to all its launches that were
// under way.
#pragma once

#include "runtime/fault/fault.h"
#include "runtime/stream/command.h"

enum { FAULT_LOG_FAULTS = 16 };

typedef enum FaultLogKind {
    FAULT_LOG_FREE,
    FAULT_LOG_STREAM,
    FAULT_LOG_CAPTURE, // for another library's graph: numbered once, and replayed without kcc's knowledge
    FAULT_LOG_GRAPH,
    FAULT_LOG_UNIT,
} FaultLogKind;

// It lasts as long as its device, and its numbers go on from one owner to the next.
struct FaultLog {
    kcc_device *device;
    _Atomic FaultLogKind kind; // changed under the device's lock
    ImagePort *port;
    ImageFaultLog *log;
    atomic_uint_fast64_t issued, queued; // the last number; and how many of those the device has been given
    atomic_uint_fast64_t finished;       // up to here, launches have ended and their faults are known
    atomic_uint_fast64_t last_faulted;
    uint64_t start;    // the owner's first number
    atomic_bool polls; // some of the launches that it replays have waiting loops

    // Under the device's lock.
    FaultLog *next, *next_free;
    bool is_claimed;  // its port's claim may not be zero
    Lineage suspects; // of a graph or a unit: the launches that a fault there is charged to
    uint32_t fault_count;
    Fault faults[FAULT_LOG_FAULTS]; // oldest first
};

typedef struct LogBlock LogBlock;

typedef struct FaultLogs {
    ImagePort *ports;
    uint32_t *doorbell;
    atomic_uint unit_count; // their code rings no doorbell, so their logs are polled
    atomic_bool has_faults; // or had, or is about to

    // Under the device's lock.
    FaultLog *all, *free;
    uint32_t count;
    LogBlock *blocks; // newest first
    atomic_uint reported;
} FaultLogs;

kcc_status fault_logs_start(kcc_device *device);
void fault_logs_stop(kcc_device *device);

// Turns what kernels have recorded into faults. Returns whether the device has ever had one.
bool fault_logs_collect(kcc_device *device);

kcc_status fault_log_open(kcc_device *device, FaultLogKind kind, FaultLog **fault_log);
void fault_log_close(FaultLog *fault_log); // or NULL

// Whether its launches may run again at any time, whatever came of them before.
static inline bool fault_log_repeats(const FaultLog *fault_log) {
    return fault_log->kind == FAULT_LOG_CAPTURE;
}

// Numbers a launch. Call fault_log_note_queued after it, whether or not it could be queued.
LaunchSpan fault_log_issue(FaultLog *fault_log);
static inline void fault_log_note_queued(FaultLog *fault_log) { atomic_fetch_add(&fault_log->queued, 1); }

// Gives a command the ticket of the span's last launch.
void command_stamp(Command *command, const LaunchSpan *span);

// The launch that a command was stamped with.
LaunchSpan command_span(const Command *command);

// A number that any wait for the stream which starts now will cover, to pass to fault_log_finish after it.
uint64_t fault_log_horizon(const FaultLog *fault_log);
void fault_log_finish(FaultLog *fault_log, uint64_t horizon);

// Adds the span to the suspects of a graph's or a unit's fault log. That needs the port's claim cleared, and
// a unit's can be only while its launches are `idle`. Otherwise it does nothing, and `*is_done` is false.
kcc_status fault_log_suspect(FaultLog *fault_log, LaunchSpan span, bool idle, bool *is_done);

// Readies the port for a launch that may have the number of the last to fail. Needs the device's lock.
kcc_status fault_log_clear_claim(FaultLog *fault_log);
