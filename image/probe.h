// What a kernel built for the check device tells its watcher (CpuHooks.watch). Each event has a site, a value
// for each thread that takes part, and two operands that those threads share.
//
// Every value has a shadow, which is zero unless the value stems from memory that was never written. Then it
// is the address of the site that read that memory, with WatchShadow's bits.
#pragma once

#include <stdint.h>

typedef enum ProbeKind {
    // The value is an address. The operands are the pointer that it was derived from and, if the compiler
    // knows it, the size of the object that starts there; else 0. A read of shared or private memory is
    // answered with its shadow (CpuThread.answers).
    PROBE_READ,
    PROBE_WRITE,
    PROBE_UPDATE, // an atomic that does both
    // After a write to this address, of a value whose shadow is the first operand. The second says that it is
    // part of a struct's copy, which has written members too.
    PROBE_UNSET,
    // The value is the address of `size` bytes that the kernel may reach by pointers of unknown origin.
    PROBE_LOCAL,    // private to the thread, and not yet written
    PROBE_ARGUMENT, // private to the thread
    PROBE_DATA,     // a variable or a table of the module
    PROBE_FENCE,
    PROBE_BARRIER,  // before one
    PROBE_PASSED,   // after it
    PROBE_WARP,     // before a warp operation; the value is the shadow of what a shuffle sends
    PROBE_SHUFFLED, // after a shuffle; answered with the shadow of what it received
    PROBE_TURN,     // of a loop that may wait. The value sums up the variables that steer it.
    PROBE_END,      // the kernel's last statement is done; an earlier return is no event
    PROBE_USE,      // of a value whose shadow is the event's value
    // Mistakes that the kernel finds by itself. The operands are those of the operation, and `size` is
    // theirs.
    PROBE_OVERFLOW,
    PROBE_SHIFT,
    PROBE_DIVISION,
} ProbeKind;

typedef enum WatchFlag {
    PROBE_ATOMIC = 1 << 0,
    PROBE_BLOCK_SCOPE = 1 << 1, // an atomic or a fence
    PROBE_ACQUIRES = 1 << 2,    // an atomic whose result the thread uses
    PROBE_RELEASES = 1 << 3,
    PROBE_PLAIN_IF_SHARED = 1 << 4, // volatile, in a kernel without fences: not a flag, but trust in lockstep
    PROBE_CONSTANT = 1 << 5,        // in a table or a [constant] variable
    PROBE_GRID = 1 << 6,            // a barrier
    PROBE_NAMES_LANE = 1 << 7, // a shuffle that picks its source, and does not just run off the warp's end
    PROBE_RESTLESS = 1 << 8,   // a loop that something else steers too, such as the clock
    PROBE_MEMBER = 1 << 9,     // a read that is part of a struct's copy
} WatchFlag;

typedef enum WatchShadow {
    PROBE_OF_SHARED = 1 << 0, // memory; else of a local variable
    PROBE_HANDED_ON = 1 << 1, // by a shuffle, or through shared memory
} WatchShadow;

enum { PROBE_SCATTERED = -1, PROBE_MAX_STRIDE = UINT16_MAX }; // between the values of an event

typedef struct ProbeSite {
    uint32_t id; // numbers the sites of a module
    uint32_t kind, flags;
    uint32_t size, alignment;
    uint32_t line, column;
    uint32_t detail; // the offset in `text` of the object's name or the operator, which may be empty
    char text[];     // the file's path comes first
} ProbeSite;
