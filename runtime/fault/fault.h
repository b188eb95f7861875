// Faults, and who hears of them.
//
// A read hears of the faults in its tensor's lineage. A wait hears of its stream's own that are due: those
// that nobody had heard of as it began, and those that its thread launched. It also hears of those in the
// stream's lineage, until the thread that brought them there has.
//
// No thread hears of a fault twice, unless it first did by reading another tensor and then reads an output.
#pragma once

#include "image/fault.h"
#include "runtime/fault/lineage.h"

enum { DEVICE_MESSAGE_SIZE = 1024, FAULT_HEARERS = 32 };

typedef struct Hearer {
    uint32_t thread;
    bool is_final; // not even a read of an output tells it again
} Hearer;

typedef struct Fault {
    uint64_t id; // its copies in other fault logs have the same
    kcc_status status;
    char message[DEVICE_MESSAGE_SIZE];
    char *long_message; // from malloc, in place of `message`; or NULL
    LaunchSpan span;
    bool is_several;   // more than one of the span's launches may have failed
    unsigned reported; // the device's count of reports, after its first; zero before
    bool is_settled;   // its launcher has heard
    uint32_t hearer_count;
    Hearer hearers[FAULT_HEARERS]; // the latest
} Fault;

// A number that no other thread has had.
uint32_t thread_identify(void);

// NULL unless the thread has heard of the fault.
Hearer *fault_find_hearer(const Fault *fault, uint32_t thread);

Fault fault_make(kcc_status status, const char *message);

// The record's module must still be loaded.
Fault fault_of_record(const ImageFault *record);

// Says that the span's launches have failed, and takes over the long message. It allocates nothing.
void fault_post(Fault *fault, LaunchSpan span);

// Copies the span's newest fault, if it has one.
bool span_find_fault(LaunchSpan span, Fault *fault);

// The part that is not known to have ended.
LaunchSpan span_unfinished(LaunchSpan span);

// The first launch from the span's start that has faulted or may yet. See lineage_trim for `forgiver`.
uint64_t span_first_doubt(LaunchSpan span, uint32_t forgiver);

// The launches that a wait for the fault log's stream would be about, if this thread began one now.
LaunchSpan fault_log_outstanding(FaultLog *fault_log);

// What one call hears. It begins before the call waits, and listens after. `status` is then what the call
// returns, with the thread's message set.
typedef struct Delivery {
    kcc_device *device;
    unsigned reported; // the device's count as it began
    bool only_news;    // nothing is due that anybody has heard of
    uint32_t heir;     // of the stream whose lineage it is delivery
    kcc_status status;
} Delivery;

Delivery delivery_begin(kcc_device *device);
void hear_lineage(Delivery *delivery, Lineage *lineage, const kcc_device *home);
void hear_output(Delivery *delivery, Lineage *lineage, const kcc_device *home); // for a read of its tensor
void hear_inherited(Delivery *delivery, kcc_stream *stream);
void hear_due(Delivery *delivery, FaultLog *fault_log, uint64_t last);
void hear_own(Delivery *delivery, FaultLog *fault_log); // only what the thread launched
void hear_captures(Delivery *delivery);                 // what is due from other libraries' graphs
void hear_device(Delivery *delivery);

// Marks the device as lost to `cause`, blaming the kernels that were running, and returns that error.
kcc_status fault_lose_device(kcc_device *device, const char *cause);
