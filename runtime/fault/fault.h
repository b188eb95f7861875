// Faults, and the threads to which they are delivered.
//
// To deliver a fault is to return it from a call, and the calling thread has then received it. A read of a
// tensor delivers the faults in the tensor's lineage. A wait delivers the faults of its stream that are due:
// those that no thread had received when the wait began, and those of the waiting thread's own launches. It
// also delivers the faults in the stream's lineage, until the thread that last added to that lineage has
// received them.
//
// A thread receives a fault only once, with one exception. If a read of an unrelated tensor delivered it, a
// later read of one of the launch's outputs delivers it again.
#pragma once

#include "image/fault.h"
#include "runtime/fault/lineage.h"

enum { DEVICE_MESSAGE_SIZE = 1024, FAULT_RECIPIENTS = 32 };

typedef struct Recipient {
    uint32_t thread;
    bool is_final; // not even a read of an output delivers it again
} Recipient;

typedef struct Fault {
    uint64_t id; // shared by the fault's copies in other fault logs
    kcc_status status;
    char message[DEVICE_MESSAGE_SIZE];
    char *long_message; // from malloc, in place of `message`; or NULL
    LaunchSpan span;
    bool is_several;   // more than one of the span's launches may have failed
    unsigned reported; // the value of FaultLogs.reported once this was first delivered; zero until then
    // The thread that queued the launch has received it.
    bool launcher_knows;
    uint32_t recipient_count;
    Recipient recipients[FAULT_RECIPIENTS]; // the latest threads to receive it
} Fault;

// A number that no other thread has had.
uint32_t thread_identify(void);

// For a thread that works on another's behalf. Returns its former number.
uint32_t thread_exchange_identity(uint32_t thread);

// NULL unless the thread has received the fault.
Recipient *fault_find_recipient(const Fault *fault, uint32_t thread);

Fault fault_make(kcc_status status, const char *message);

// The record's module must still be loaded.
Fault fault_of_record(const ImageFault *record);

// Records in the span's fault log that its launches have failed, and takes over the long message. It
// allocates nothing.
void fault_post(Fault *fault, LaunchSpan span);

// Copies the span's newest fault, if it has one.
bool span_find_fault(LaunchSpan span, Fault *fault);

// The part of the span that is not known to have ended.
LaunchSpan span_unfinished(LaunchSpan span);

// The span's first launch that has faulted or still may. See lineage_trim for `informed`.
uint64_t span_first_at_risk(LaunchSpan span, uint32_t informed);

// The launches whose faults a wait for the fault log's stream could deliver, if this thread began one now.
LaunchSpan fault_log_outstanding(FaultLog *fault_log);

// The faults that one call reports. Call delivery_begin before the wait, and the deliver_ functions after it.
// `status` is then what the call returns, with the thread's message set.
typedef struct Delivery {
    kcc_device *device;
    unsigned reported;    // the value of FaultLogs.reported when the call began
    bool only_unreported; // a fault that any thread has received is not due
    uint32_t last_adder;  // of the stream whose lineage is being delivered
    kcc_status status;
} Delivery;

Delivery delivery_begin(kcc_device *device);

// These deliver from a lineage: an event's or a queue's; that of a tensor that is being read; and a stream's.
void deliver_lineage(Delivery *delivery, Lineage *lineage, const kcc_device *home);
void deliver_output(Delivery *delivery, Lineage *lineage, const kcc_device *home);
void deliver_inherited(Delivery *delivery, kcc_stream *stream);

// These deliver from one fault log: the faults that are due, up to the launch `last`; and only those of this
// thread's launches.
void deliver_due(Delivery *delivery, FaultLog *fault_log, uint64_t last);
void deliver_own(Delivery *delivery, FaultLog *fault_log);

// These deliver the faults that are due in other libraries' graphs, and in all the device's fault logs.
void deliver_captures(Delivery *delivery);
void deliver_device(Delivery *delivery);

// Marks the device as lost to `cause`, blaming the kernels that were running, and returns that error.
kcc_status fault_lose_device(kcc_device *device, const char *cause);
