// Private memory. Most variables are only read and written at fixed places within themselves. Each such place
// that is read gets a flag, set by any write that overlaps it, and both end up in registers. Any other
// variable is announced to the watcher, and its accesses are watched like those of all memory.
#include "ir/watch/watch.h"

typedef struct Flag {
    int64_t offset, size;
    IrValue *address;
} Flag;

typedef struct Variable {
    uint32_t size, alignment;
    bool wanders; // it is reached in some other way
    Vec(Flag) flags;
} Variable;

typedef struct Place {
    Variable *variable; // NULL if the pointer is not known to lie at a fixed offset in one
    int64_t offset;
} Place;

typedef struct Finder {
    Watcher *watcher;
    Place *places; // by value id
    uint32_t count;
} Finder;

static Place place_of(const Finder *finder, const IrValue *value) {
    return value->id < finder->count ? finder->places[value->id] : (Place){0};
}

static void variable_add(Finder *finder, const IrValue *value, uint32_t size, uint32_t alignment) {
    Variable *variable = arena_new(finder->watcher->module->arena, Variable);
    *variable = (Variable){.size = size, .alignment = alignment};
    finder->places[value->id] = (Place){variable, 0};
}

static bool use_is_fixed(Finder *finder, const IrValue *user, uint32_t operand, Place place) {
    if (user->op == IR_ELEMENT) {
        if (!ir_element_offset(user, &place.offset)) return false;
        finder->places[user->id] = place;
        return true;
    }
    Reach reach = watch_reach(user, operand);
    return reach.size && place.offset >= 0 && place.offset <= (int64_t)place.variable->size - reach.size &&
           (place.variable->alignment | place.offset) % reach.alignment == 0;
}

// Phis come last, since they may use an address before its definition is seen.
static void uses_survey(Finder *finder, bool of_phis) {
    ir_each_instruction (value, finder->watcher->function) {
        if (of_phis != (value->op == IR_PHI)) continue;
        if (value->op == IR_LOCAL)
            variable_add(finder, value, value->as.memory.size, value->as.memory.alignment);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Place place = place_of(finder, value->operands[i]);
            if (place.variable && !use_is_fixed(finder, value, i, place)) place.variable->wanders = true;
        }
    }
}

static IrValue *flag_find(Watcher *watcher, Place place, int64_t size) {
    vec_each (flag, &place.variable->flags)
        if (flag->offset == place.offset && flag->size == size) return flag->address;
    IrBuilder builder = {.function = watcher->function};
    IrValue *address = ir_local(&builder, 1, 1);
    builder = ir_builder_before(watcher->function, address->next);
    ir_store(&builder, address, ir_constant(watcher->function, IR_I8, false), 1);
    vec_push(watcher->module->arena, &place.variable->flags, (Flag){place.offset, size, address});
    return address;
}

static void read_watch(Watcher *watcher, IrValue *access, Place place, int64_t size) {
    IrValue *flag = flag_find(watcher, place, size);
    IrBuilder builder = ir_builder_before(watcher->function, access);
    IrValue *is_unset = ir_binary(&builder, IR_EQ, ir_load(&builder, IR_I8, flag, 1),
                                  ir_constant(watcher->function, IR_I8, false));
    watch_emit(watcher, access, access, (Event){WATCH_UNWRITTEN, .when = is_unset});
}

static void write_note(Watcher *watcher, IrValue *access, Place place, int64_t size) {
    IrBuilder builder = ir_builder_before(watcher->function, access);
    vec_each (flag, &place.variable->flags)
        if (flag->offset < place.offset + size && place.offset < flag->offset + flag->size)
            ir_store(&builder, flag->address, ir_constant(watcher->function, IR_I8, true), 1);
}

static void accesses_flag(Finder *finder, bool writes) {
    uint32_t skipped = 0;
    ir_each_instruction (value, finder->watcher->function)
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Place place = place_of(finder, value->operands[i]);
            if (!place.variable || place.variable->wanders) continue;
            Reach reach = watch_reach_whole(value, i, &skipped);
            if (writes ? reach.writes : reach.reads)
                (writes ? write_note : read_watch)(finder->watcher, value, place, reach.size);
        }
}

static void variable_announce(Finder *finder, IrValue *value, WatchKind kind, IrValue *before) {
    const Variable *variable = place_of(finder, value).variable;
    if (variable && variable->wanders)
        watch_emit(finder->watcher, before, value,
                   (Event){kind, .size = variable->size, .alignment = variable->alignment, .value = value});
}

void watch_locals(Watcher *watcher, bool is_last_round) {
    IrFunction *function = watcher->function;
    IrBlock *entry = function->blocks.items[0];
    Finder finder = {watcher, arena_array(watcher->module->arena, Place, function->value_count),
                     function->value_count};
    vec_each (at, &function->parameters)
        if ((*at)->as.parameter.size)
            variable_add(&finder, *at, (*at)->as.parameter.size, (*at)->as.parameter.alignment);
    uses_survey(&finder, false);
    uses_survey(&finder, true);
    ir_each (value, entry)
        if (value->op == IR_LOCAL && is_last_round)
            variable_announce(&finder, value, WATCH_LOCAL, value->next);
    vec_each (parameter, &function->parameters) {
        if (is_last_round) variable_announce(&finder, *parameter, WATCH_ARGUMENT, entry->first);
        Variable *argument = place_of(&finder, *parameter).variable;
        if (argument) argument->wanders = true; // it is written from the start, so it needs no flags
    }
    accesses_flag(&finder, false);
    accesses_flag(&finder, true);
}
