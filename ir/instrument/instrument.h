// Instruments a module for the check device: every access, barrier and operation that may be undefined gets a
// probe that reports it (image/probe.h). This happens before any optimization could hide an error.
#pragma once

#include "image/probe.h"
#include "ir/edit.h"
#include "ir/passes/options.h"

// Takes the front end's IR, and leaves IR for ir_prepare. Returns NULL, or the message of an internal error.
const char *ir_instrument(IrModule *module, const IrPassOptions *options);

// The rest is shared by the files of this folder.

typedef struct Instrumenter {
    IrModule *module;
    IrFunction *function;
    uint32_t site_count;
    // A read of a variable that may be uninitialized is marked by a select on the variable's flag, with two
    // equal arms, which outlasts SROA. From each mark to the IrGlobal of its site.
    Map marks;
    Map arrays, member_loads; // arrays.c
} Instrumenter;

// A probe to emit. A NULL `when` is true, and any other NULL is zero.
typedef struct Probe {
    ProbeKind kind;
    uint32_t flags, size, alignment;
    const char *detail;
    IrValue *when, *value, *operands[2];
} Probe;

IrGlobal *probe_site(Instrumenter *instrumenter, IrPosition position, const Probe *probe);
// Emits the probe ahead of `place`, with the source position of `subject`.
IrValue *probe_emit(Instrumenter *instrumenter, IrValue *place, const IrValue *subject, Probe probe);
// The kind, flags, size and alignment that a probe was made with.
Probe probe_describe(const IrValue *instruction);

// The bytes that an instruction accesses through one of its operands. `size` is 0 if there are none.
typedef struct MemoryAccess {
    uint32_t size, alignment;
    bool reads, writes;
} MemoryAccess;

MemoryAccess operand_access(const IrValue *value, uint32_t operand);
// For a walk through a block. The front end copies a small struct with a load for each member: this gives
// PROBE_MEMBER for those, and `*left` counts them off.
uint32_t member_load_flag(const IrValue *value, uint32_t *left);

void instrument_arithmetic(Instrumenter *instrumenter);
void instrument_synchronization(Instrumenter *instrumenter);
void instrument_spin_loops(Instrumenter *instrumenter);

// locals.c
// Marks the reads of the variables that SROA can promote.
void locals_mark_reads(Instrumenter *instrumenter);
// After SROA, drops the marks of those that were surely written.
void locals_drop_marks(Instrumenter *instrumenter);
// Registers the variables that stay in memory with the checker, other than the small arrays of arrays.c.
void locals_register(Instrumenter *instrumenter);

// arrays.c
// Finds the local arrays that the kernel can check by itself.
void arrays_find(Instrumenter *instrumenter);
bool arrays_contain(const Instrumenter *instrumenter, const IrValue *address);
void arrays_check_bounds(Instrumenter *instrumenter);
// These keep the shadows of a load from one, and of a store or a zeroing.
IrValue *array_shadow_load(Instrumenter *instrumenter, IrValue *load);
void array_shadow_store(Instrumenter *instrumenter, IrValue *write, IrValue *shadow);

// shadows.c. Comes last, and for a helper before its callers.
void shadows_propagate(Instrumenter *instrumenter);

// memory.c
// Probes the accesses that are not known to be to private memory, with no origins yet.
void instrument_accesses(Instrumenter *instrumenter);
// Drops the probes of those that have turned out to be private.
void accesses_drop_private(Instrumenter *instrumenter);
// Probes the accesses to registered variables, and gives every access its origin.
void accesses_add_origins(Instrumenter *instrumenter);
