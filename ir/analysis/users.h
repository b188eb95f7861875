// The instructions that use each value, for analyses that spread something forward. Sweeping the function
// until nothing changes would take a sweep for each phi in a chain.
#pragma once

#include "ir/ir.h"

typedef struct Users {
    uint32_t *starts; // by value id, into `items`
    IrValue **items;
} Users;

Users users_find(Arena *arena, const IrFunction *function);

// The users of `value`, once for each use.
static inline IrValues users_of(const Users *users, const IrValue *value) {
    uint32_t start = users->starts[value->id];
    return (IrValues){.items = users->items + start, .count = users->starts[value->id + 1] - start};
}
