// Telling which launch a fault belongs to. Each stream has a fault log, which numbers the launches that can
// fail and keeps their faults. On a GPU it has a port (image/fault.h), and such a launch takes the port and
// its number as a ticket.
//
// A ticket in a graph is the same in every replay, and a unit (a loaded image) with a manifest of version 2
// takes no ticket. So such a graph or unit has a fault log of its own, only for its port. A fault at that
// port cannot be traced to one launch, and is charged to all its launches that were under way: its suspects.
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
    FAULT_LOG_TRIAL, // for launches on the tuner's copies, whose faults are never delivered
} FaultLogKind;

// A fault log lasts as long as its device. It is reused when its owner is freed, and its numbering continues.
struct FaultLog {
    kcc_device *device;
    _Atomic FaultLogKind kind; // changed under the device's lock
    ImagePort *port;
    ImageFaultLog *log;
    // The last launch number given out; and how many of those launches have been queued.
    atomic_uint_fast64_t issued, queued;
    atomic_uint_fast64_t finished; // up to here, launches have ended and their faults are known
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
    atomic_uint unit_count; // of FAULT_LOG_UNIT logs, which are polled since their code rings no doorbell
    atomic_bool has_faults; // set just before the device's first fault is posted, and never cleared

    // Under the device's lock.
    FaultLog *all, *free;
    uint32_t count;
    LogBlock *blocks; // newest first
    // How many times faults have been delivered for the first time.
    atomic_uint reported;
} FaultLogs;

kcc_status fault_logs_start(kcc_device *device);
void fault_logs_stop(kcc_device *device);

// Turns what kernels have recorded into faults. Returns whether the device has ever had one.
bool fault_logs_collect(kcc_device *device);

kcc_status fault_log_open(kcc_device *device, FaultLogKind kind, FaultLog **fault_log);
void fault_log_close(FaultLog *fault_log); // or NULL

// Whether its launches may run again at any time, even after they have faulted or finished.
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

// The launch number up to which a wait for the stream that starts now is sure to reach. Pass it to
// fault_log_finish after the wait.
uint64_t fault_log_horizon(const FaultLog *fault_log);
void fault_log_finish(FaultLog *fault_log, uint64_t horizon);

// Adds the span to the suspects of a graph's or a unit's fault log. The port's claim must first be cleared,
// and a unit's claim can be cleared only while its launches are `idle`. If it cannot be, this does nothing,
// and `*is_done` is false.
kcc_status fault_log_suspect(FaultLog *fault_log, LaunchSpan span, bool idle, bool *is_done);

// Clears the port's claim, since the next launch may have the same number as the last one that failed. Needs
// the device's lock.
kcc_status fault_log_clear_claim(FaultLog *fault_log);
