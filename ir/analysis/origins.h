// Which object each pointer points into, and from that, which accesses may touch the same memory.
#pragma once

#include "ir/ir.h"

typedef struct Origins {
    const IrFunction *function;
    IrValue **of; // by value id
    uint32_t count;
    IrValues written; // the origins of all writes, with NULL for an unknown one
    IrValues read;
} Origins;

Origins origins_find(Arena *arena, const IrFunction *function);

// A parameter, a global, a local or a launch-sized shared array; NULL if the pointer may point anywhere.
IrValue *origin_of(const Origins *origins, IrValue *pointer);

bool origins_may_overlap(const Origins *origins, const IrValue *a, const IrValue *b);
// Whether `origin` may overlap any of `list`.
bool origins_any_overlap(const Origins *origins, const IrValues *list, const IrValue *origin);

// Whether an instruction may, through its pointer operands, do any of `effects` (IR_READS, IR_WRITES) to
// `origin`.
bool origin_is_touched(const Origins *origins, const IrValue *origin, const IrValue *instruction,
                       unsigned effects);

// Whether an instruction may see writes that come from outside the launch while it runs.
bool sees_external_writes(const IrValue *instruction);
