// Private memory. Most variables are only read and written at fixed places within themselves. Each such place
// that is read gets a flag, set by any write that overlaps it, and both end up in registers. Small arrays
// are left to arrays.c. Any other variable is announced to the watcher, and its accesses are watched like
// those of all memory.
#include "ir/instrument/instrument.h"

typedef struct Flag {
    int64_t offset, size;
    IrValue *address;
} Flag;

typedef struct Variable {
    uint32_t size, alignment;
    bool is_argument;
    bool wanders;      // it is reached in some other way
    bool moves_values; // in or out, whose shadows would be lost in memory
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
    *variable = (Variable){.size = size, .alignment = alignment, .is_argument = value->op == IR_PARAMETER};
    finder->places[value->id] = (Place){variable, 0};
}

static bool use_is_fixed(Finder *finder, const IrValue *user, uint32_t operand, Place place) {
    if (user->op == IR_ELEMENT) {
        if (!ir_element_offset(user, &place.offset)) return false;
        finder->places[user->id] = place;
        return true;
    }
    Reach reach = watch_reach(user, operand);
    place.variable->moves_values |= user->op != IR_LOAD && user->op != IR_ZERO && user->op != IR_BUILTIN;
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

static void read_mark(Watcher *watcher, IrValue *load, Place place, uint32_t flags) {
    Arena *arena = watcher->module->arena;
    IrValue *flag = flag_find(watcher, place, ir_type_size(load->type));
    IrBuilder builder = ir_builder_before(watcher->function, load);
    IrValue *is_unwritten = ir_binary_with(&builder, IR_EQ, ir_load(&builder, IR_I8, flag, 1), false);
    IrValue *value = ir_emit_copy(&builder, load), *mark = ir_select(&builder, is_unwritten, value, value);
    map_enter_pointer(arena, &watcher->marks, mark)->value =
        watch_site(watcher, load->position, &(Event){PROBE_READ, .flags = flags});
    ir_replace(load, mark);
}

static void write_note(Watcher *watcher, IrValue *access, Place place, int64_t size) {
    IrBuilder builder = ir_builder_before(watcher->function, access);
    vec_each (flag, &place.variable->flags)
        if (flag->offset < place.offset + size && place.offset < flag->offset + flag->size)
            ir_store(&builder, flag->address, ir_constant(watcher->function, IR_I8, true), 1);
}

// A kernel's struct is written from the start.
static bool is_flagged(Place place) {
    return place.variable && !place.variable->wanders && !place.variable->is_argument;
}

static void reads_mark(Finder *finder) {
    uint32_t members_left = 0;
    ir_each_instruction (value, finder->watcher->function) {
        uint32_t flags = watch_member_flag(value, &members_left);
        if (value->op == IR_LOAD && is_flagged(place_of(finder, value->operands[0])))
            read_mark(finder->watcher, value, place_of(finder, value->operands[0]), flags);
    }
}

static void writes_note(Finder *finder) {
    ir_each_instruction (value, finder->watcher->function)
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Place place = place_of(finder, value->operands[i]);
            if (is_flagged(place) && watch_reach(value, i).writes)
                write_note(finder->watcher, value, place, watch_reach(value, i).size);
        }
}

static Finder variables_survey(Watcher *watcher) {
    IrFunction *function = watcher->function;
    Finder finder = {watcher, arena_array(watcher->module->arena, Place, function->value_count),
                     function->value_count};
    vec_each (at, &function->parameters)
        if ((*at)->as.parameter.size)
            variable_add(&finder, *at, (*at)->as.parameter.size, (*at)->as.parameter.alignment);
    uses_survey(&finder, false);
    uses_survey(&finder, true);
    return finder;
}

void watch_locals(Watcher *watcher) {
    Finder finder = variables_survey(watcher);
    reads_mark(&finder);
    writes_note(&finder);
    ir_tidy(watcher->function);
}

void watch_drop_marks(Watcher *watcher) {
    ir_each_instruction (value, watcher->function) {
        if (value->op != IR_SELECT || !map_find_pointer(&watcher->marks, value)) continue;
        if (ir_is_integer(value->operands[0]->operands[0], true)) ir_replace(value, value->operands[1]);
    }
    ir_tidy(watcher->function);
}

static void variable_announce(Finder *finder, IrValue *value, IrValue *before) {
    const Variable *variable = place_of(finder, value).variable;
    if (variable && (variable->wanders || (variable->moves_values && !variable->is_argument)))
        watch_emit(finder->watcher, before, value,
                   (Event){variable->is_argument ? PROBE_ARGUMENT : PROBE_LOCAL, .size = variable->size,
                           .alignment = variable->alignment, .value = value});
}

void watch_announce_locals(Watcher *watcher) {
    Finder finder = variables_survey(watcher);
    IrBlock *entry = watcher->function->blocks.items[0];
    ir_each (value, entry)
        if (value->op == IR_LOCAL && !watch_is_in_array(watcher, value))
            variable_announce(&finder, value, value->next);
    vec_each (parameter, &watcher->function->parameters) variable_announce(&finder, *parameter, entry->first);
}
