// Faults, and the threads to which they are delivered.
//
// A read delivers the faults in its tensor's lineage. A wait delivers those of its stream that are due: the
// ones that nobody had received as it began, and the ones that its thread launched. It also delivers those in
// the stream's lineage, until the thread that added them has received them.
//
// No thread receives a fault twice, unless it first did by reading another tensor and then reads an output.
#pragma once

#include "image/fault.h"
#include "runtime/fault/lineage.h"

enum { DEVICE_MESSAGE_SIZE = 1024, FAULT_RECIPIENTS = 32 };

typedef struct Recipient {
    uint32_t thread;
    bool is_final; // not even a read of an output delivers it again
} Recipient;

typedef struct Fault {
    uint64_t id; // its copies in other fault logs have the same
    kcc_status status;
    char message[DEVICE_MESSAGE_SIZE];
    char *long_message; // from malloc, in place of `message`; or NULL
    LaunchSpan span;
    bool is_several;   // more than one of the span's launches may have failed
    unsigned reported; // the device's count of reports, after its first; zero before
    bool launcher_knows;
    uint32_t recipient_count;
    Recipient recipients[FAULT_RECIPIENTS]; // the latest
} Fault;

// A number that no other thread has had.
uint32_t thread_identify(void);

// NULL unless the thread has received the fault.
Recipient *fault_find_recipient(const Fault *fault, uint32_t thread);

Fault fault_make(kcc_status status, const char *message);

// The record's module must still be loaded.
Fault fault_of_record(const ImageFault *record);

// Says that the span's launches have failed, and takes over the long message. It allocates nothing.
void fault_post(Fault *fault, LaunchSpan span);

// Copies the span's newest fault, if it has one.
bool span_find_fault(LaunchSpan span, Fault *fault);

// The part that is not known to have ended.
LaunchSpan span_unfinished(LaunchSpan span);

// The first launch from the span's start that has faulted or may yet. See lineage_trim for `informed`.
uint64_t span_first_at_risk(LaunchSpan span, uint32_t informed);

// The launches that a wait for the fault log's stream would be about, if this thread began one now.
LaunchSpan fault_log_outstanding(FaultLog *fault_log);

// The faults that one call reports. It begins before the call waits, and the deliver_ functions follow the
// wait. `status` is then what the call returns, with the thread's message set.
typedef struct Delivery {
    kcc_device *device;
    unsigned reported;    // the device's count as it began
    bool only_unreported; // a fault that any thread has received is not due
    uint32_t last_adder;  // of the stream whose lineage is being delivered
    kcc_status status;
} Delivery;

Delivery delivery_begin(kcc_device *device);

// From a lineage: an event's or a queue's, that of a tensor that is being read, and a stream's.
void deliver_lineage(Delivery *delivery, Lineage *lineage, const kcc_device *home);
void deliver_output(Delivery *delivery, Lineage *lineage, const kcc_device *home);
void deliver_inherited(Delivery *delivery, kcc_stream *stream);

// From one fault log: what is due up to the launch `last`, or only what this thread launched.
void deliver_due(Delivery *delivery, FaultLog *fault_log, uint64_t last);
void deliver_own(Delivery *delivery, FaultLog *fault_log);

// What is due from other libraries' graphs, or from all the device's fault logs.
void deliver_captures(Delivery *delivery);
void deliver_device(Delivery *delivery);

// Marks the device as lost to `cause`, blaming the kernels that were running, and returns that error.
kcc_status fault_lose_device(kcc_device *device, const char *cause);
