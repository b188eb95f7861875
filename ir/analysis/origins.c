#include "ir/analysis/origins.h"
#include "ir/analysis/users.h"

static bool is_object(const IrValue *pointer) {
    return pointer->op == IR_PARAMETER || pointer->op == IR_GLOBAL || pointer->op == IR_LOCAL ||
           pointer->op == IR_SHARED_AT;
}

static bool is_derived(const IrValue *value) {
    return value->type == IR_PTR &&
           (value->op == IR_ELEMENT || value->op == IR_PHI || value->op == IR_SELECT);
}

// The table's entry for a pointer. NULL means that it is not yet computed, and an entry that is not an object
// means that the pointer may point anywhere.
static IrValue *entry_of(const Origins *origins, IrValue *pointer) {
    while (pointer->op == IR_ELEMENT && pointer->id >= origins->count) pointer = pointer->operands[0];
    return is_derived(pointer) && pointer->id < origins->count ? origins->of[pointer->id] : pointer;
}

IrValue *origin_of(const Origins *origins, IrValue *pointer) {
    IrValue *entry = entry_of(origins, pointer);
    return entry && is_object(entry) ? entry : NULL;
}

static bool entry_update(Origins *origins, IrValue *pointer) {
    IrValue *before = origins->of[pointer->id], *entry = before;
    if (!is_derived(pointer) || (entry && !is_object(entry))) return false;
    ir_each_operand (operand, pointer) {
        IrValue *source = (*operand)->type == IR_PTR ? entry_of(origins, *operand) : NULL;
        if (source) entry = !entry || entry == source ? source : pointer;
    }
    origins->of[pointer->id] = entry;
    return entry != before;
}

// One walk decides all but the phis of loops, and what follows from them.
static void entries_solve(Arena *arena, Origins *origins) {
    IrValues pending = {0};
    ir_each_instruction (value, origins->function) {
        entry_update(origins, value);
        if (value->op == IR_PHI && value->type == IR_PTR) vec_push(arena, &pending, value);
    }
    Users users = pending.count ? users_find(arena, origins->function) : (Users){0};
    while (pending.count) {
        IrValue *value = vec_pop(&pending);
        IrValues next = entry_update(origins, value) ? users_of(&users, value) : (IrValues){0};
        vec_each (user, &next) vec_push(arena, &pending, *user);
    }
}

// How many of an instruction's leading operands may be addresses that it reads or writes, as `effects` asks;
// -1 if it may reach any memory.
static int64_t address_count(const IrValue *instruction, unsigned effects) {
    if (!(ir_effects(instruction) & effects)) return 0;
    switch (instruction->op) {
    case IR_CALL:
    case IR_ASM: return -1;
    case IR_COPY: return effects & IR_READS ? 2 : 1;
    case IR_BUILTIN:
    case IR_PRINTF: return instruction->operand_count;
    default: return 1;
    }
}

static void accesses_note(Arena *arena, Origins *origins, Map *seen, const IrValue *instruction,
                          unsigned effect) {
    int64_t count = address_count(instruction, effect);
    for (int64_t i = count < 0 ? -1 : 0; i < (count < 0 ? 0 : count); i++) {
        if (i >= 0 && instruction->operands[i]->type != IR_PTR) continue;
        IrValue *origin = i < 0 ? NULL : origin_of(origins, instruction->operands[i]);
        uint32_t key[] = {origin ? origin->id : UINT32_MAX, effect};
        MapEntry *entry = map_enter(arena, seen, key, sizeof key);
        if (!entry->value) vec_push(arena, effect == IR_WRITES ? &origins->written : &origins->read, origin);
        entry->value = origins;
    }
}

Origins origins_find(Arena *arena, const IrFunction *function) {
    Origins origins = {.function = function,
                       .of = arena_array(arena, IrValue *, function->value_count),
                       .count = function->value_count};
    entries_solve(arena, &origins);
    Map seen = {0};
    ir_each_instruction (value, function) {
        accesses_note(arena, &origins, &seen, value, IR_READS);
        accesses_note(arena, &origins, &seen, value, IR_WRITES);
    }
    return origins;
}

// Whether the host can hold the address of an object, and so pass it to a kernel.
static bool is_device_variable(const IrValue *object) {
    return object->op == IR_GLOBAL &&
           (object->as.global->space == IR_SPACE_GLOBAL || object->as.global->space == IR_SPACE_CONSTANT);
}

static bool parameter_may_overlap(const Origins *origins, const IrValue *parameter, const IrValue *other) {
    if (origins->function->kernel < 0) return other->op != IR_LOCAL;
    uint32_t region = parameter->as.parameter.region;
    if (parameter->as.parameter.size) return false;
    if (other->op != IR_PARAMETER) return !region && is_device_variable(other);
    if (other->as.parameter.size) return false;
    return !region || !other->as.parameter.region || region == other->as.parameter.region;
}

bool origins_may_overlap(const Origins *origins, const IrValue *a, const IrValue *b) {
    if (!a || !b || a == b) return true;
    if (a->op == IR_PARAMETER) return parameter_may_overlap(origins, a, b);
    if (b->op == IR_PARAMETER) return parameter_may_overlap(origins, b, a);
    return a->op == IR_SHARED_AT && b->op == IR_SHARED_AT && a->as.memory.id == b->as.memory.id;
}

bool origins_any_overlap(const Origins *origins, const IrValues *list, const IrValue *origin) {
    vec_each (other, list)
        if (origins_may_overlap(origins, *other, origin)) return true;
    return false;
}

bool origin_is_touched(const Origins *origins, const IrValue *origin, const IrValue *instruction,
                       unsigned effects) {
    int64_t count = address_count(instruction, effects);
    for (int64_t i = 0; i < count; i++)
        if (instruction->operands[i]->type == IR_PTR &&
            origins_may_overlap(origins, origin, origin_of(origins, instruction->operands[i])))
            return true;
    return count < 0;
}

bool sees_external_writes(const IrValue *instruction) {
    if (instruction->op == IR_BUILTIN) return false;
    if (instruction->op == IR_ATOMIC && instruction->as.atomic.op == IR_ATOMIC_LOAD) return true;
    return (ir_effects(instruction) & (IR_ORDERS | IR_WAITS)) == (IR_ORDERS | IR_WAITS);
}
