// Instruments a module for the check device: every access, barrier and doubtful operation gets a `watch`
// instruction that reports it (image/probe.h). This happens before any optimization could hide a mistake.
#pragma once

#include "image/probe.h"
#include "ir/edit.h"
#include "ir/optimize.h"

// Takes the front end's IR, and leaves IR for ir_prepare. Returns NULL, or the message of an internal error.
const char *ir_instrument(IrModule *module, const IrPassOptions *options);

// The rest is shared by the files of this folder.

typedef struct Watcher {
    IrModule *module;
    IrFunction *function;
    uint32_t site_count;
    // A read of a variable that may be unwritten is marked: it goes through `select(is_unwritten, value,
    // value)`. From each mark to the IrGlobal of its site.
    Map marks;
    Map arrays, member_loads; // arrays.c
} Watcher;

// What is left NULL is true, or zero.
typedef struct Event {
    ProbeKind kind;
    uint32_t flags, size, alignment;
    const char *detail;
    IrValue *when, *value, *operands[2];
} Event;

IrGlobal *watch_site(Watcher *watcher, IrPosition position, const Event *event);
// Emits the event ahead of `place`, with the source position of `subject`.
IrValue *watch_emit(Watcher *watcher, IrValue *place, const IrValue *subject, Event event);
// The kind, flags, size and alignment that a watch instruction was made with.
Event watch_event(const IrValue *watch);

// The bytes that an instruction reaches through one of its operands. `size` is 0 if it reaches none.
typedef struct Reach {
    uint32_t size, alignment;
    bool reads, writes;
} Reach;

Reach watch_reach(const IrValue *value, uint32_t operand);
// For a walk through a block. The front end copies a small struct with a load for each member: this gives
// PROBE_MEMBER for those, and `*left` counts them off.
uint32_t watch_member_flag(const IrValue *value, uint32_t *left);

void watch_arithmetic(Watcher *watcher);
void watch_threads(Watcher *watcher);
void watch_waits(Watcher *watcher);

// locals.c
// Marks the reads of the variables that are ready for registers.
void watch_locals(Watcher *watcher);
// Once they are there, drops the marks of those that were surely written.
void watch_drop_marks(Watcher *watcher);
// Announces the variables that stay in memory, unless they are such arrays as follow.
void watch_announce_locals(Watcher *watcher);

// arrays.c
// Finds the local arrays that the kernel can watch by itself.
void watch_find_arrays(Watcher *watcher);
bool watch_is_in_array(const Watcher *watcher, const IrValue *address);
void watch_array_bounds(Watcher *watcher);
// These keep the shadows of a load from one, and of a store or a zeroing.
IrValue *watch_array_read(Watcher *watcher, IrValue *load);
void watch_array_write(Watcher *watcher, IrValue *write, IrValue *shadow);

// shadows.c. Comes last, and for a helper before its callers.
void watch_shadows(Watcher *watcher);

// memory.c
// Watches the accesses that are not plainly to private memory, with no origins yet.
void watch_accesses(Watcher *watcher);
// Drops the watches of those that have turned out to be.
void watch_forget_private(Watcher *watcher);
// Watches the accesses to announced variables, and gives every access its origin.
void watch_origins(Watcher *watcher);
