// Shadow propagation. It follows uninitialized values, so that only a use of one is an error: a branch on it,
// an address, or an operand of something with effects. Arithmetic, selects, shuffles, calls and private or
// shared memory just pass its shadow on (image/probe.h). Only values that may have a shadow get code for one.
#include <assert.h>

#include "ir/analysis/users.h"
#include "ir/instrument/instrument.h"

typedef struct Propagator {
    Instrumenter *instrumenter;
    IrFunction *function;
    IrBuilder builder;
    uint32_t count; // of the original values, whose ids index the next two
    bool *may_have;
    IrValue **shadows;
    IrValue *zero;
    IrValue *result;      // a helper's last parameter: where its result's shadow goes
    IrValue *last_probe;  // the latest probe of a read or a warp operation
    IrValue *all_members; // whether all those of the struct being stored have shadows so far; else NULL
} Propagator;

static bool is_shuffle(const IrValue *value) { return ir_calls_builtin(value, BUILTINS_SHUFFLE); }

static bool only_computes(const IrValue *value) {
    return !(ir_effects(value) & ~(IR_APPROXIMATE | IR_UNIQUE));
}

static IrGlobal *mark_site(const Propagator *propagator, const IrValue *value) {
    return value->op == IR_SELECT ? map_find_pointer(&propagator->instrumenter->marks, value) : NULL;
}

static bool may_be_uninitialized(const Propagator *propagator, const IrValue *address) {
    const IrValue *root = ir_address_root(address);
    if (root->type != IR_PTR) return false; // a small array's stand-in (arrays.c)
    if (root->op == IR_GLOBAL) return root->as.global->space == IR_SPACE_SHARED;
    return root->op != IR_PARAMETER || propagator->function->kernel < 0;
}

static bool is_source(const Propagator *propagator, const IrValue *value) {
    if (value->op == IR_LOAD || value->op == IR_ATOMIC)
        return may_be_uninitialized(propagator, value->operands[0]);
    return value->op == IR_CALL || is_shuffle(value) || mark_site(propagator, value);
}

static void sources_spread(Propagator *propagator) {
    Arena *arena = propagator->instrumenter->module->arena;
    Users users = users_find(arena, propagator->function);
    IrValues pending = {0};
    if (propagator->function->kernel < 0)
        vec_each (parameter, &propagator->function->parameters) vec_push(arena, &pending, *parameter);
    ir_each_instruction (value, propagator->function)
        if (is_source(propagator, value)) vec_push(arena, &pending, value);
    while (pending.count) {
        IrValue *value = vec_pop(&pending);
        if (propagator->may_have[value->id]) continue;
        propagator->may_have[value->id] = true;
        IrValues next = users_of(&users, value);
        vec_each (user, &next)
            if (only_computes(*user)) vec_push(arena, &pending, *user);
    }
}

static IrValue *shadow_of(const Propagator *propagator, const IrValue *value) {
    return value->id < propagator->count && propagator->shadows[value->id] ? propagator->shadows[value->id]
                                                                           : propagator->zero;
}

static IrValue *is_set(Propagator *propagator, IrValue *shadow) {
    return ir_binary(&propagator->builder, IR_NE, shadow, propagator->zero);
}

static IrValue *shadows_join(Propagator *propagator, IrValue *a, IrValue *b) {
    if (a == propagator->zero || b == propagator->zero || a == b) return a == propagator->zero ? b : a;
    return ir_select(&propagator->builder, is_set(propagator, a), a, b);
}

static void use_probe(Propagator *propagator, const IrValue *user, IrValue *shadow) {
    if (shadow == propagator->zero) return;
    probe_emit(propagator->instrumenter, propagator->builder.before, user,
               (Probe){PROBE_USE, .when = is_set(propagator, shadow), .value = shadow});
}

// `0 & x` and `-1 | x` do not depend on x.
static IrValue *bitwise_shadow(Propagator *propagator, const IrValue *value, uint32_t operand) {
    IrBuilder *builder = &propagator->builder;
    IrValue *shadow = shadow_of(propagator, value->operands[operand]), *other = value->operands[!operand];
    if (shadow == propagator->zero) return shadow;
    IrValue *decides = ir_binary_with(builder, IR_EQ, other, value->op == IR_AND ? 0 : -1);
    return ir_select(builder, decides, shadow_of(propagator, other), shadow);
}

static IrValue *select_shadow(Propagator *propagator, const IrValue *select) {
    IrBuilder *builder = &propagator->builder;
    IrValue *condition = select->operands[0], *if_true = shadow_of(propagator, select->operands[1]);
    IrGlobal *site = mark_site(propagator, select);
    if (site) if_true = ir_bitcast(builder, ir_global(propagator->function, site), IR_I64);
    return shadows_join(propagator, shadow_of(propagator, condition),
                        ir_select(builder, condition, if_true, shadow_of(propagator, select->operands[2])));
}

static IrValue *result_shadow(Propagator *propagator, const IrValue *value) {
    if (value->op == IR_SELECT) return select_shadow(propagator, value);
    IrValue *shadow = propagator->zero;
    for (uint32_t i = 0; i < value->operand_count; i++)
        shadow = shadows_join(propagator, shadow,
                              value->op == IR_AND || value->op == IR_OR
                                  ? bitwise_shadow(propagator, value, i)
                                  : shadow_of(propagator, value->operands[i]));
    return shadow;
}

// Overflow in arithmetic on an uninitialized value is not reported as well.
static void probe_propagate(Propagator *propagator, IrValue *call) {
    ProbeKind kind = probe_describe(call).kind;
    IrValue **operands = call->operands;
    if (probe_is_access(kind))
        use_probe(propagator, call, shadow_of(propagator, operands[PROBE_OPERAND_VALUE]));
    if (kind == PROBE_READ || kind == PROBE_UPDATE || kind == PROBE_BEFORE_WARP_OP)
        propagator->last_probe = call;
    if ((kind == PROBE_READ || kind == PROBE_UPDATE) &&
        may_be_uninitialized(propagator, operands[PROBE_OPERAND_VALUE]))
        call->type = IR_I64;
    IrValue *shadow = shadow_of(propagator, operands[PROBE_OPERAND_WHEN]);
    if (probe_is_arithmetic(kind) && shadow != propagator->zero)
        operands[PROBE_OPERAND_WHEN] =
            ir_binary(&propagator->builder, IR_AND, operands[PROBE_OPERAND_WHEN],
                      ir_binary(&propagator->builder, IR_EQ, shadow, propagator->zero));
}

static IrValue *read_shadow(const Propagator *propagator, const IrValue *address) {
    IrValue *call = propagator->last_probe;
    bool has_result = call && call->block == propagator->builder.block && call->type == IR_I64 &&
                      call->operands[PROBE_OPERAND_VALUE] == address;
    return has_result ? call : propagator->zero;
}

static void write_propagate(Propagator *propagator, IrValue *write, IrValue *shadow,
                            IrValue *has_written_members) {
    if (shadow == propagator->zero) return;
    probe_emit(propagator->instrumenter, write->next, write,
               (Probe){PROBE_POISON, .size = operand_access(write, 0).size,
                       .when = is_set(propagator, shadow), .value = write->operands[0],
                       .operands = {shadow, has_written_members}});
}

// The stores of a struct's members follow each other, and have one place in the source.
static bool member_follows(const IrValue *store) {
    const IrValue *next = store->next;
    while (next->op == IR_PROBE || only_computes(next)) next = next->next;
    return next->op == IR_STORE && next->position.line == store->position.line &&
           next->position.column == store->position.column &&
           ir_address_root(next->operands[0]) == ir_address_root(store->operands[0]);
}

static void store_propagate(Propagator *propagator, IrValue *store) {
    IrBuilder *builder = &propagator->builder;
    IrValue *shadow = shadow_of(propagator, store->operands[1]), *all = propagator->all_members;
    all = all ? ir_binary(builder, IR_AND, all, is_set(propagator, shadow)) : is_set(propagator, shadow);
    propagator->all_members = member_follows(store) ? all : NULL;
    write_propagate(propagator, store, shadow,
                    propagator->all_members ? ir_constant(propagator->function, IR_I1, true)
                                            : ir_binary_with(builder, IR_XOR, all, true));
}

// Each helper takes its arguments' shadows after them.
static IrValue *call_propagate(Propagator *propagator, IrValue *call) {
    for (uint32_t i = 0, count = call->operand_count; i < count; i++)
        ir_operand_add(propagator->function, call, shadow_of(propagator, call->operands[i]));
    if (call->type == IR_VOID) return NULL;
    IrValue *cell = ir_local(&propagator->builder, sizeof(uint64_t), sizeof(uint64_t));
    ir_operand_add(propagator->function, call, cell);
    IrBuilder after = ir_builder_before(propagator->function, call->next);
    return ir_load(&after, IR_I64, cell, sizeof(uint64_t));
}

static IrValue *shuffle_propagate(Propagator *propagator, IrValue *shuffle) {
    assert(probe_describe(propagator->last_probe).kind == PROBE_BEFORE_WARP_OP);
    propagator->last_probe->operands[PROBE_OPERAND_VALUE] = shadow_of(propagator, shuffle->operands[1]);
    IrValue *call =
        probe_emit(propagator->instrumenter, shuffle->next, shuffle, (Probe){.kind = PROBE_AFTER_SHUFFLE});
    call->type = IR_I64;
    return call;
}

// The addresses of accesses are used at their probes, which come first.
static IrValue *effect_propagate(Propagator *propagator, IrValue *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!operand_access(value, i).size && !(is_shuffle(value) && i == 1))
            use_probe(propagator, value, shadow_of(propagator, value->operands[i]));
    if (is_shuffle(value)) return shuffle_propagate(propagator, value);
    if (value->op != IR_LOAD && value->op != IR_ATOMIC) return NULL;
    IrValue *shadow = read_shadow(propagator, value->operands[0]);
    if (value->op == IR_LOAD ||
        (!ir_atomic_combines(value->as.atomic.op) && value->as.atomic.op != IR_ATOMIC_COMPARE))
        return shadow;
    use_probe(propagator, value, shadow);
    return NULL;
}

static IrValue *array_propagate(Propagator *propagator, IrValue *access) {
    if (access->op == IR_LOAD) return array_shadow_load(propagator->instrumenter, access);
    array_shadow_store(propagator->instrumenter, access,
                       access->op == IR_STORE ? shadow_of(propagator, access->operands[1]) : NULL);
    return NULL;
}

// Returns the shadow of its result, if any.
static IrValue *instruction_propagate(Propagator *propagator, IrValue *value) {
    propagator->builder = ir_builder_before(propagator->function, value);
    if (value->op != IR_ELEMENT && value->operand_count &&
        arrays_contain(propagator->instrumenter, value->operands[0]))
        return array_propagate(propagator, value);
    switch (value->op) {
    case IR_PROBE: probe_propagate(propagator, value); return NULL;
    case IR_STORE: store_propagate(propagator, value); return NULL;
    case IR_COPY:
        write_propagate(propagator, value, read_shadow(propagator, value->operands[1]), NULL);
        return NULL;
    case IR_CALL: return call_propagate(propagator, value);
    case IR_RETURN:
        if (value->operand_count)
            ir_store(&propagator->builder, propagator->result, shadow_of(propagator, value->operands[0]),
                     sizeof(uint64_t));
        return NULL;
    default:
        if (!only_computes(value)) return effect_propagate(propagator, value);
        return propagator->may_have[value->id] ? result_shadow(propagator, value) : NULL;
    }
}

static void parameters_add(Propagator *propagator) {
    IrFunction *helper = propagator->function;
    for (uint32_t i = 0, count = helper->parameters.count; i < count; i++) {
        uint32_t id = helper->parameters.items[i]->id;
        propagator->shadows[id] = ir_parameter_new(helper, IR_I64);
    }
    if (helper->result != IR_VOID) propagator->result = ir_parameter_new(helper, IR_PTR);
}

static void shadows_finish(Propagator *propagator) {
    ir_each_instruction (value, propagator->function) {
        if (mark_site(propagator, value)) ir_replace(value, value->operands[1]);
        if (value->op != IR_PHI || shadow_of(propagator, value) == propagator->zero) continue;
        for (uint32_t i = 0; i < value->operand_count; i++)
            shadow_of(propagator, value)->operands[i] = shadow_of(propagator, value->operands[i]);
    }
    ir_tidy(propagator->function);
}

void shadows_propagate(Instrumenter *instrumenter) {
    IrFunction *function = instrumenter->function;
    Arena *arena = instrumenter->module->arena;
    Propagator propagator = {instrumenter, function, .zero = ir_constant(function, IR_I64, 0)};
    propagator.count = function->value_count;
    propagator.may_have = arena_array(arena, bool, propagator.count);
    propagator.shadows = arena_array(arena, IrValue *, propagator.count);
    sources_spread(&propagator);
    if (function->kernel < 0) parameters_add(&propagator);
    ir_each_instruction (value, function) {
        if (value->id >= propagator.count) continue;
        if (value->op != IR_PHI)
            propagator.shadows[value->id] = instruction_propagate(&propagator, value);
        else if (propagator.may_have[value->id])
            propagator.shadows[value->id] = ir_phi(function, value->block, IR_I64);
    }
    shadows_finish(&propagator);
}
