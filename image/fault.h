// How a running kernel reports a failed check. Each launch has a claim: a word that the first of its threads
// to fail takes atomically. That thread fills a record and sets `ready` last. Every thread that fails then
// leaves the kernel. So do threads in the launch's spin loops, once they see the claim taken; those of other
// launches go on.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct ImageFault {
    uint64_t module;        // copied from the channel
    int64_t index, extent;  // of a failed index
    int64_t thread[3];      // globalIdx of the logical thread
    uint32_t block_size[3]; // blockDim, as the kernel sees it
    uint32_t kernel, site;  // indices into the manifest
    uint32_t ready;
    uint64_t number; // copied from the ticket, if there is one
} ImageFault;

// On the cpu each launch has one of these. On a GPU each module has one, as the global IMAGE_FAULT_SYMBOL.
// GPU code that reports by ticket reads only `module` from it. Code with a manifest of version 2 takes no
// ticket, so it reports through `claim` and `record`.
typedef struct ImageFaultChannel {
    uint32_t *claim; // taken once it is not zero
    ImageFault *record;
    uint64_t module; // the runtime's name for this module
} ImageFaultChannel;

#define IMAGE_FAULT_SYMBOL "kcc_fault_channel"

enum { IMAGE_LOG_RECORDS = 8 };
_Static_assert((IMAGE_LOG_RECORDS & (IMAGE_LOG_RECORDS - 1)) == 0, "kernels index the ring by a mask");

// In memory that the host reads directly. The host clears `ready` in each record that it has read.
typedef struct ImageFaultLog {
    uint32_t *doorbell; // set after each record, so that the host has one word to poll
    uint32_t count;     // of the records that went into the ring
    ImageFault ring[IMAGE_LOG_RECORDS];
    ImageFault spill; // the latest record for which the ring had no room
} ImageFaultLog;

// Where the launches of one stream report. It is in the GPU's own memory, where atomics and polling are
// cheap. The launches that use a port run one at a time.
typedef struct ImagePort {
    uint64_t claim; // the number of the last launch that failed
    ImageFaultLog *log;
} ImagePort;

_Static_assert(offsetof(ImagePort, claim) == 0,
               "kernels and the runtime take a port's address for its claim's");

// Identifies a launch. These are the last two parameters of a GPU kernel with IMAGE_REPORTS_BY_TICKET.
typedef struct ImageTicket {
    ImagePort *port;
    uint64_t number; // never zero
} ImageTicket;
