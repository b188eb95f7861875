#include "ir/analysis/binding_times.h"

#include "ir/analysis/origins.h"
#include "ir/edit.h"
#include "support/set.h"

static bool is_zero(const IrValue *value) {
    return ir_is_constant(value) && !((uint64_t)value->as.bits << (65 - ir_type_bits(value->type)));
}

// Whether a comparison could tell a later compiler the value of a float. `x == c` does, unless c is zero,
// which has two signs. So do bounds from both sides, as in `x >= c && x <= c`. Such a pair needs a negation
// or two different forms of comparison, so `forms` collects a bit for each form seen.
static bool reveals_value(const bool *dynamic, const IrValue *test, unsigned *forms) {
    if (!ir_is(test, OP_FLOAT_COMPARISON)) return false;
    const IrValue *a = test->operands[0], *b = test->operands[1];
    if (a == b || is_zero(a) || is_zero(b)) return false;
    if (test->op == IR_FEQ || test->op == IR_FNE) return true;
    if (dynamic[a->id] == dynamic[b->id]) return false;
    *forms |= 1U << (2 * (test->op == IR_FLE) + dynamic[a->id]);
    return __builtin_popcount(*forms) > 1 || a->op == IR_FNEG || b->op == IR_FNEG;
}

// Whether the function compares the bits of a float as an integer, which could also reveal its value.
static bool tests_bits(Arena *arena, const IrFunction *function) {
    bool *holds_bits = arena_array(arena, bool, function->value_count);
    ir_each_instruction (value, function) {
        if (ir_type_is_float(value->type) || !ir_is_pure(value)) continue;
        ir_each_operand (operand, value)
            holds_bits[value->id] |=
                holds_bits[(*operand)->id] || (value->op == IR_BITCAST && ir_type_is_float((*operand)->type));
        if (holds_bits[value->id] && ir_is(value, OP_COMPARISON)) return true;
    }
    return false;
}

typedef struct Memory {
    Origins origins;
    Map exposed; // the origins that are written or read as integers, with NULL for an unknown one
} Memory;

static Memory memory_analyze(Arena *arena, const IrFunction *function) {
    Memory memory = {.origins = origins_find(arena, function)};
    vec_each (written, &memory.origins.written) set_add(arena, &memory.exposed, *written);
    ir_each_instruction (load, function) {
        if (load->op != IR_LOAD && load->op != IR_LOAD_MANY) continue;
        if (!ir_type_is_float(load->op == IR_LOAD ? load->type : load->as.memory.type))
            set_add(arena, &memory.exposed, origin_of(&memory.origins, load->operands[0]));
    }
    return memory;
}

// Whether a load reads a kernel's input, of which a later compiler can know nothing. It could learn the value
// from a store to the same object, or from a test of that object read as an integer.
static bool reads_input(const Memory *memory, const IrValue *load) {
    const IrValue *origin = origin_of(&memory->origins, load->operands[0]);
    if (!origin || set_has(&memory->exposed, NULL) || set_has(&memory->exposed, origin)) return false;
    return origin->op == IR_PARAMETER ||
           (origin->op == IR_GLOBAL && origin->as.global->space == IR_SPACE_CONSTANT);
}

static bool is_one_instruction(IrBuiltin builtin) {
    switch (builtin) {
    case BUILTIN_SQRTF:
    case BUILTIN_SQRT:
    case BUILTIN_FABSF:
    case BUILTIN_FABS:
    case BUILTIN_FMAF:
    case BUILTIN_FMA: return true;
    default: return false;
    }
}

// One dynamic operand makes arithmetic dynamic, since in IEEE arithmetic not even x * 0 is a constant.
static bool is_dynamic(const Memory *memory, const bool *dynamic, const IrValue *value) {
    uint32_t count = 0;
    ir_each_operand (operand, value) count += dynamic[(*operand)->id];
    switch (value->op) {
    case IR_LOAD:
    case IR_LOAD_MANY: return reads_input(memory, value);
    case IR_FCONVERT:
    case IR_EXTRACT: return count;
    case IR_BUILTIN: return count && is_one_instruction(value->as.builtin);
    case IR_SELECT: return dynamic[value->operands[1]->id] && dynamic[value->operands[2]->id];
    case IR_PHI: return count == value->operand_count;
    default: return count && ir_is(value, OP_FLOAT_ARITHMETIC);
    }
}

const bool *dynamic_floats_find(Arena *arena, const IrFunction *function) {
    bool *dynamic = arena_array(arena, bool, function->value_count);
    // A helper may yet be inlined, with any arguments.
    if (function->kernel < 0 || tests_bits(arena, function)) return dynamic;
    Memory memory = memory_analyze(arena, function);
    vec_each (parameter, &function->parameters)
        dynamic[(*parameter)->id] = ir_type_is_float((*parameter)->type);
    unsigned forms = 0;
    ir_each_instruction (value, function) {
        if (reveals_value(dynamic, value, &forms)) return arena_array(arena, bool, function->value_count);
        dynamic[value->id] = is_dynamic(&memory, dynamic, value);
    }
    return dynamic;
}
