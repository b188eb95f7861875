// Uninitialized reads of private memory. Most variables are only accessed at constant offsets. Each such
// place that is read gets a flag, set by any write that overlaps it, and both end up in registers. Small
// arrays are left to arrays.c. Any other variable is registered with the checker, and its accesses are probed
// like those of all memory.
#include "ir/instrument/instrument.h"

typedef struct Flag {
    int64_t offset, size;
    IrValue *address;
} Flag;

typedef struct Variable {
    uint32_t size, alignment;
    bool is_argument;
    bool escapes;      // it is accessed at a variable offset, or its address is passed on
    bool moves_values; // something is stored in it or copied from it, whose shadow memory would lose
    Vec(Flag) flags;
} Variable;

typedef struct Place {
    Variable *variable; // NULL if the pointer is not known to lie at a fixed offset in one
    int64_t offset;
} Place;

typedef struct Finder {
    Instrumenter *instrumenter;
    Place *places; // by value id
    uint32_t count;
} Finder;

static Place place_of(const Finder *finder, const IrValue *value) {
    return value->id < finder->count ? finder->places[value->id] : (Place){0};
}

static void variable_add(Finder *finder, const IrValue *value, uint32_t size, uint32_t alignment) {
    Variable *variable = arena_new(finder->instrumenter->module->arena, Variable);
    *variable = (Variable){.size = size, .alignment = alignment, .is_argument = value->op == IR_PARAMETER};
    finder->places[value->id] = (Place){variable, 0};
}

static bool use_is_fixed(Finder *finder, const IrValue *user, uint32_t operand, Place place) {
    if (user->op == IR_ELEMENT) {
        if (!ir_element_offset(user, &place.offset)) return false;
        finder->places[user->id] = place;
        return true;
    }
    MemoryAccess memory = operand_access(user, operand);
    place.variable->moves_values |= user->op != IR_LOAD && user->op != IR_ZERO && user->op != IR_BUILTIN;
    return memory.size && place.offset >= 0 && place.offset <= (int64_t)place.variable->size - memory.size &&
           (place.variable->alignment | place.offset) % memory.alignment == 0;
}

// Phis come last, since they may use an address before its definition is seen.
static void uses_scan(Finder *finder, bool of_phis) {
    ir_each_instruction (value, finder->instrumenter->function) {
        if (of_phis != (value->op == IR_PHI)) continue;
        if (value->op == IR_LOCAL)
            variable_add(finder, value, value->as.memory.size, value->as.memory.alignment);
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Place place = place_of(finder, value->operands[i]);
            if (place.variable && !use_is_fixed(finder, value, i, place)) place.variable->escapes = true;
        }
    }
}

static IrValue *flag_find(Instrumenter *instrumenter, Place place, int64_t size) {
    vec_each (flag, &place.variable->flags)
        if (flag->offset == place.offset && flag->size == size) return flag->address;
    IrBuilder builder = {.function = instrumenter->function};
    IrValue *address = ir_local(&builder, 1, 1);
    builder = ir_builder_before(instrumenter->function, address->next);
    ir_store(&builder, address, ir_constant(instrumenter->function, IR_I8, false), 1);
    vec_push(instrumenter->module->arena, &place.variable->flags, (Flag){place.offset, size, address});
    return address;
}

static void read_mark(Instrumenter *instrumenter, IrValue *load, Place place, uint32_t flags) {
    Arena *arena = instrumenter->module->arena;
    IrValue *flag = flag_find(instrumenter, place, ir_type_size(load->type));
    IrBuilder builder = ir_builder_before(instrumenter->function, load);
    IrValue *is_uninitialized = ir_binary_with(&builder, IR_EQ, ir_load(&builder, IR_I8, flag, 1), false);
    IrValue *value = ir_emit_copy(&builder, load),
            *mark = ir_select(&builder, is_uninitialized, value, value);
    map_enter_pointer(arena, &instrumenter->marks, mark)->value =
        probe_site(instrumenter, load->position, &(Probe){PROBE_READ, .flags = flags});
    ir_replace(load, mark);
}

static void write_note(Instrumenter *instrumenter, IrValue *access, Place place, int64_t size) {
    IrBuilder builder = ir_builder_before(instrumenter->function, access);
    vec_each (flag, &place.variable->flags)
        if (flag->offset < place.offset + size && place.offset < flag->offset + flag->size)
            ir_store(&builder, flag->address, ir_constant(instrumenter->function, IR_I8, true), 1);
}

// A struct argument is initialized from the start.
static bool is_flagged(Place place) {
    return place.variable && !place.variable->escapes && !place.variable->is_argument;
}

static void reads_mark(Finder *finder) {
    uint32_t members_left = 0;
    ir_each_instruction (value, finder->instrumenter->function) {
        uint32_t flags = member_load_flag(value, &members_left);
        if (value->op == IR_LOAD && is_flagged(place_of(finder, value->operands[0])))
            read_mark(finder->instrumenter, value, place_of(finder, value->operands[0]), flags);
    }
}

static void writes_note(Finder *finder) {
    ir_each_instruction (value, finder->instrumenter->function)
        for (uint32_t i = 0; i < value->operand_count; i++) {
            Place place = place_of(finder, value->operands[i]);
            if (is_flagged(place) && operand_access(value, i).writes)
                write_note(finder->instrumenter, value, place, operand_access(value, i).size);
        }
}

static Finder variables_scan(Instrumenter *instrumenter) {
    IrFunction *function = instrumenter->function;
    Finder finder = {instrumenter, arena_array(instrumenter->module->arena, Place, function->value_count),
                     function->value_count};
    vec_each (at, &function->parameters)
        if ((*at)->as.parameter.size)
            variable_add(&finder, *at, (*at)->as.parameter.size, (*at)->as.parameter.alignment);
    uses_scan(&finder, false);
    uses_scan(&finder, true);
    return finder;
}

void locals_mark_reads(Instrumenter *instrumenter) {
    Finder finder = variables_scan(instrumenter);
    reads_mark(&finder);
    writes_note(&finder);
    ir_tidy(instrumenter->function);
}

void locals_drop_marks(Instrumenter *instrumenter) {
    ir_each_instruction (value, instrumenter->function) {
        if (value->op != IR_SELECT || !map_find_pointer(&instrumenter->marks, value)) continue;
        if (ir_is_integer(value->operands[0]->operands[0], true)) ir_replace(value, value->operands[1]);
    }
    ir_tidy(instrumenter->function);
}

static void variable_register(Finder *finder, IrValue *value, IrValue *before) {
    const Variable *variable = place_of(finder, value).variable;
    if (variable && (variable->escapes || (variable->moves_values && !variable->is_argument)))
        probe_emit(finder->instrumenter, before, value,
                   (Probe){variable->is_argument ? PROBE_ARGUMENT : PROBE_LOCAL, .size = variable->size,
                           .alignment = variable->alignment, .value = value});
}

void locals_register(Instrumenter *instrumenter) {
    Finder finder = variables_scan(instrumenter);
    IrBlock *entry = instrumenter->function->blocks.items[0];
    ir_each (value, entry)
        if (value->op == IR_LOCAL && !arrays_contain(instrumenter, value))
            variable_register(&finder, value, value->next);
    vec_each (parameter, &instrumenter->function->parameters)
        variable_register(&finder, *parameter, entry->first);
}
