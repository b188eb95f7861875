// The probes that a kernel built for the check device calls (CpuHooks.probe). A probe has a site, a value for
// each thread that takes part, and two operands that those threads share.
//
// As in MemorySanitizer, every value has a shadow, which is zero unless the value stems from uninitialized
// memory. Then it is the address of the site that read that memory, with ShadowFlag's bits.
//
// Stored IR holds sites, so the numbers of kinds and flags must not change.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ProbeKind {
    // The value is an address. The operands are the pointer that it was derived from and, if the compiler
    // knows it, the size of the object that starts there; else 0. The result of a read of shared or private
    // memory is its shadow (CpuThread.probe_results).
    PROBE_READ,
    PROBE_WRITE,
    PROBE_UPDATE, // an atomic that reads and writes
    // Follows a write to this address of an uninitialized value, whose shadow is the first operand. The
    // second says whether the value is part of a struct's copy, which has initialized members too.
    PROBE_POISON,
    // Registers `size` bytes at this address, which the kernel may reach by pointers of unknown origin.
    PROBE_LOCAL,    // private to the thread, and uninitialized
    PROBE_ARGUMENT, // private to the thread
    PROBE_GLOBAL,   // a variable or a table of the module
    PROBE_FENCE,
    PROBE_BEFORE_BARRIER,
    PROBE_AFTER_BARRIER,
    PROBE_BEFORE_WARP_OP, // the value is the shadow of what a shuffle sends
    PROBE_AFTER_SHUFFLE,  // the result is the shadow of what it received
    PROBE_ITERATION,      // of a loop that may wait; the value is a hash of the variables that control it
    PROBE_END,            // follows the kernel's last statement, and not an earlier return
    PROBE_USE,            // of an uninitialized value, whose shadow is the probe's value
    // Undefined arithmetic. The kernel tests for it inline, and calls the probe only if it occurs. The
    // probe's operands and `size` are those of the operation.
    PROBE_OVERFLOW,
    PROBE_SHIFT,
    PROBE_DIVISION,
} ProbeKind;

_Static_assert(PROBE_POISON == 3 && PROBE_OVERFLOW == 15 && PROBE_DIVISION == 17,
               "stored IR has these numbers");

static inline bool probe_is_access(ProbeKind kind) { return kind <= PROBE_UPDATE; }

static inline bool probe_is_arithmetic(ProbeKind kind) { return kind >= PROBE_OVERFLOW; }

typedef enum ProbeFlag {
    PROBE_ATOMIC = 1 << 0,
    PROBE_BLOCK_SCOPE = 1 << 1,     // an atomic or a fence
    PROBE_ACQUIRES = 1 << 2,        // an atomic whose result the thread uses
    PROBE_RELEASES = 1 << 3,        // an atomic with release order
    PROBE_PLAIN_IF_SHARED = 1 << 4, // volatile, in a kernel without fences: warp-synchronous code, not a flag
    PROBE_CONSTANT = 1 << 5,        // in a table or a [constant] variable
    PROBE_GRID = 1 << 6,            // a barrier of the whole grid
    PROBE_NAMES_LANE = 1 << 7,      // a shuffle that picks its source, rather than shifting by a distance
    PROBE_HIDDEN_STATE = 1 << 8,    // a loop that also depends on what no probe reports, such as the clock
    PROBE_MEMBER = 1 << 9,          // a read that is part of a struct's copy
} ProbeFlag;

typedef enum ShadowFlag {
    SHADOW_FROM_SHARED = 1 << 0, // the read was of shared memory, and not of a local variable
    SHADOW_FORWARDED = 1 << 1,   // the value came by a shuffle, or through shared memory
    SHADOW_FLAGS = SHADOW_FROM_SHARED | SHADOW_FORWARDED,
} ShadowFlag;

// The stride between the values of neighbouring threads.
enum { PROBE_SCATTERED = -1, PROBE_MAX_STRIDE = UINT16_MAX };

typedef struct ProbeSite {
    uint32_t id; // numbers the sites of a module
    uint32_t kind, flags;
    uint32_t size, alignment;
    uint32_t line, column;
    uint32_t detail; // the offset in `text` of the object's name or the operator, which may be empty
    char text[];     // the file's path comes first
} ProbeSite;

_Static_assert(_Alignof(ProbeSite) > SHADOW_FLAGS, "a shadow keeps its flags in the low bits of an address");
