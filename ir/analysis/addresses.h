// Addresses as a base pointer plus a linear form in bytes.
#pragma once

#include "ir/analysis/origins.h"
#include "ir/analysis/ranges.h"

typedef struct Address {
    IrValue *base;
    Linear offset;
} Address;

// The bytes that a plain load or store touches.
typedef struct Access {
    Address address;
    const IrValue *origin;
    int64_t size;
} Access;

Address address_of(const Ranges *ranges, IrValue *pointer);
// Of the base plus the terms, the constant aside; at most `limit`.
uint32_t address_alignment(const Ranges *ranges, const Address *address, uint32_t limit);

// Whether an instruction is a load or a store, of one value or many, that is not volatile.
bool is_plain_access(const IrValue *instruction);
Access access_of(const Ranges *ranges, const Origins *origins, const IrValue *instruction);
bool accesses_may_overlap(const Origins *origins, const Access *a, const Access *b);

// Emits the value of a form, in arithmetic that wraps at `type`.
IrValue *linear_emit(IrBuilder *builder, const Linear *form, IrType type);
