// Makes kcc's allocations fail on demand, and counts what it holds.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Which allocations are worth failing.
typedef enum Coverage {
    COVER_EVERY,
    COVER_NEW_STACKS, // those whose innermost calls differ from those of every earlier failure
} Coverage;

typedef struct Shortage {
    long after; // so many allocations succeed, and then the first that is worth failing fails
    bool lasts; // and all after it
    Coverage coverage;
    unsigned sort;       // of the run: a call stack is new again in each
    bool skims_compiler; // of the compiler library's allocations, only one is worth failing
} Shortage;

void shortage_begin(Shortage shortage);
void shortage_end(void);

// The number of the allocation that failed first, counted from one; or zero.
long shortage_victim(void);

// Whether a library failed to load. The loader does not say that it was for want of memory.
bool shortage_hit_loader(void);

// Prints the victim's call stack to standard error.
void shortage_print_stack(void);

// For wrappers: counts an allocation that `caller` makes, and says whether it must fail. Sets errno if so.
bool shortage_strikes(const void *caller, bool is_loading);

// clang-format off
#define HOLDINGS(X)                                                                                          \
    X(BLOCKS, "blocks of memory") X(MAPPINGS, "mappings") X(THREADS, "threads") X(LOCKS, "locks")            \
    X(DRIVER, "the driver's objects or memory")
// clang-format on

#define ENUMERATE(name, text) HELD_##name,
typedef enum Held { HOLDINGS(ENUMERATE) HELD_KINDS } Held;
#undef ENUMERATE

extern atomic_long holdings[HELD_KINDS];

// Of those locks, the ones that this thread holds.
extern _Thread_local long locks_held_here;

// Takes the driver's cuGetProcAddress, and returns one that gives out wrappers.
void *driver_wrap(void *find);
