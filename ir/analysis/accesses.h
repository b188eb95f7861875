// The access analysis: where each load and store goes, how it moves along the thread axes and the loops
// around it (strides.h), and from those a block's footprint in memory and its reuse.
#pragma once

#include "ir/analysis/lattice.h"
#include "ir/analysis/strides.h"

typedef struct Address {
    IrValue *base;
    Linear offset; // in bytes
} Address;

Address address_of(const Ranges *ranges, IrValue *pointer);
// The alignment of an address, leaving out the constant of its offset; at most `limit`.
uint32_t address_alignment(const Ranges *ranges, const Address *address, uint32_t limit);

// The bytes that a plain load or store touches.
typedef struct Access {
    IrValue *instruction;
    Address address;
    const IrValue *origin; // see origins.h
    int64_t size;
} Access;

typedef struct Accesses {
    Ranges ranges;
    Origins origins;
    Map families;
} Accesses;

Accesses accesses_find(Arena *arena, IrFunction *function, const Box *box);

// Whether an instruction is a load or a store, of one value or many, that is not volatile.
bool is_plain_access(const IrValue *instruction);
Access access_of(const Accesses *accesses, IrValue *instruction);
// If an access is to an argument's memory that is as aligned as facts can say, while its offset is known to
// be aligned only for less: that alignment, without the offset's constant. Otherwise zero.
uint32_t access_partial_alignment(const Ranges *ranges, const Access *access);
bool accesses_may_overlap(const Accesses *accesses, const Access *a, const Access *b);

// A number that accesses share if their addresses differ only by a constant. Wolf and Lam call such
// references uniformly generated.
uint32_t access_family(Accesses *accesses, const Access *access);

// From footprints.c.

// One way in which an access repeats: across `count` threads along an axis, or `count` iterations of a loop.
typedef struct Repetition {
    Stride stride;
    uint32_t count;
} Repetition;

// The loads, or the stores, of one family in one loop. All of them have the same strides.
typedef struct AccessGroup {
    Vec(Access) members;         // in the order of the code
    Vec(Repetition) repetitions; // x, y and z, then the loops from the innermost out
    int64_t width;               // from the first byte of any member to the last
    double span;                 // the bytes that all threads can reach, or infinity
    // Estimates for one block, in bytes, as if every branch were taken. The ratio of the two is the group's
    // reuse.
    double traffic;   // all the bytes accessed, repeats included
    double footprint; // the distinct bytes
} AccessGroup;

typedef Vec(AccessGroup *) AccessGroups;

// The groups of a kernel whose block size is known, in the order of their first members. Accesses to a
// thread's private memory are left out.
AccessGroups access_groups_find(Accesses *accesses);

// The constants of some accesses of one family.
Offsets offsets_of(Arena *arena, const Access *members, uint32_t count);

// Whether the bytes that neighbouring threads along x access have no gaps between them.
bool access_group_is_coalesced(const AccessGroup *group);
