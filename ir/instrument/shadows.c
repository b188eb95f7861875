// Follows values that stem from unwritten memory, so that only a use of one is a mistake: a branch on it, an
// address, or an operand of something with effects. Arithmetic, selects, shuffles, calls and private or
// shared memory just pass its shadow on (image/probe.h). Only values that may have a shadow get code for one.
#include "ir/analysis/users.h"
#include "ir/instrument/instrument.h"

typedef struct Shader {
    Watcher *watcher;
    IrFunction *function;
    IrBuilder builder;
    uint32_t count; // of the values that were there at first, by whose ids the next two go
    bool *may_have;
    IrValue **shadows;
    IrValue *zero;
    IrValue *result;      // a helper's last parameter: where its result's shadow goes
    IrValue *last_event;  // of the reads and warp operations so far
    IrValue *all_members; // whether all those of the struct being stored have shadows so far; else NULL
} Shader;

static bool is_shuffle(const IrValue *value) {
    return value->op == IR_BUILTIN && value->as.builtin >= BUILTIN_SHUFFLE &&
           value->as.builtin <= BUILTIN_SHUFFLE_XOR;
}

static bool only_computes(const IrValue *value) {
    return !(ir_effects(value) & ~(IR_APPROXIMATE | IR_UNIQUE));
}

static IrGlobal *mark_site(const Shader *shader, const IrValue *value) {
    return value->op == IR_SELECT ? map_find_pointer(&shader->watcher->marks, value) : NULL;
}

static bool may_be_unwritten(const Shader *shader, const IrValue *address) {
    const IrValue *root = ir_address_root(address);
    if (root->type != IR_PTR) return false; // a nominal address
    if (root->op == IR_GLOBAL) return root->as.global->space == IR_SPACE_SHARED;
    return root->op != IR_PARAMETER || shader->function->kernel < 0;
}

static bool is_source(const Shader *shader, const IrValue *value) {
    if (value->op == IR_LOAD || value->op == IR_ATOMIC) return may_be_unwritten(shader, value->operands[0]);
    return value->op == IR_CALL || is_shuffle(value) || mark_site(shader, value);
}

static void sources_spread(Shader *shader) {
    Arena *arena = shader->watcher->module->arena;
    Users users = users_find(arena, shader->function);
    IrValues pending = {0};
    if (shader->function->kernel < 0)
        vec_each (parameter, &shader->function->parameters) vec_push(arena, &pending, *parameter);
    ir_each_instruction (value, shader->function)
        if (is_source(shader, value)) vec_push(arena, &pending, value);
    while (pending.count) {
        IrValue *value = vec_pop(&pending);
        if (shader->may_have[value->id]) continue;
        shader->may_have[value->id] = true;
        IrValues next = users_of(&users, value);
        vec_each (user, &next)
            if (only_computes(*user)) vec_push(arena, &pending, *user);
    }
}

static IrValue *shadow_of(const Shader *shader, const IrValue *value) {
    return value->id < shader->count && shader->shadows[value->id] ? shader->shadows[value->id]
                                                                   : shader->zero;
}

static IrValue *is_set(Shader *shader, IrValue *shadow) {
    return ir_binary(&shader->builder, IR_NE, shadow, shader->zero);
}

static IrValue *shadows_join(Shader *shader, IrValue *a, IrValue *b) {
    if (a == shader->zero || b == shader->zero || a == b) return a == shader->zero ? b : a;
    return ir_select(&shader->builder, is_set(shader, a), a, b);
}

static void use_watch(Shader *shader, const IrValue *user, IrValue *shadow) {
    if (shadow == shader->zero) return;
    watch_emit(shader->watcher, shader->builder.before, user,
               (Event){PROBE_USE, .when = is_set(shader, shadow), .value = shadow});
}

// `0 & x` and `-1 | x` do not depend on x.
static IrValue *bitwise_shadow(Shader *shader, const IrValue *value, uint32_t operand) {
    IrBuilder *builder = &shader->builder;
    IrValue *shadow = shadow_of(shader, value->operands[operand]), *other = value->operands[!operand];
    if (shadow == shader->zero) return shadow;
    IrValue *decides = ir_binary_with(builder, IR_EQ, other, value->op == IR_AND ? 0 : -1);
    return ir_select(builder, decides, shadow_of(shader, other), shadow);
}

static IrValue *select_shadow(Shader *shader, const IrValue *select) {
    IrBuilder *builder = &shader->builder;
    IrValue *condition = select->operands[0], *if_true = shadow_of(shader, select->operands[1]);
    IrGlobal *site = mark_site(shader, select);
    if (site) if_true = ir_bitcast(builder, ir_global(shader->function, site), IR_I64);
    return shadows_join(shader, shadow_of(shader, condition),
                        ir_select(builder, condition, if_true, shadow_of(shader, select->operands[2])));
}

static IrValue *result_shadow(Shader *shader, const IrValue *value) {
    if (value->op == IR_SELECT) return select_shadow(shader, value);
    IrValue *shadow = shader->zero;
    for (uint32_t i = 0; i < value->operand_count; i++)
        shadow =
            shadows_join(shader, shadow,
                         value->op == IR_AND || value->op == IR_OR ? bitwise_shadow(shader, value, i)
                                                                   : shadow_of(shader, value->operands[i]));
    return shadow;
}

// Arithmetic on what was never written is no further mistake.
static void event_shade(Shader *shader, IrValue *watch) {
    ProbeKind kind = watch_event(watch).kind;
    IrValue **operands = watch->operands;
    if (kind <= PROBE_UPDATE) use_watch(shader, watch, shadow_of(shader, operands[PROBE_OPERAND_VALUE]));
    if (kind == PROBE_READ || kind == PROBE_UPDATE || kind == PROBE_WARP) shader->last_event = watch;
    if ((kind == PROBE_READ || kind == PROBE_UPDATE) &&
        may_be_unwritten(shader, operands[PROBE_OPERAND_VALUE]))
        watch->type = IR_I64;
    IrValue *shadow = shadow_of(shader, operands[PROBE_OPERAND_WHEN]);
    if (kind >= PROBE_OVERFLOW && shadow != shader->zero)
        operands[PROBE_OPERAND_WHEN] = ir_binary(&shader->builder, IR_AND, operands[PROBE_OPERAND_WHEN],
                                                 ir_binary(&shader->builder, IR_EQ, shadow, shader->zero));
}

static IrValue *read_shadow(const Shader *shader, const IrValue *address) {
    IrValue *watch = shader->last_event;
    bool is_answered = watch && watch->block == shader->builder.block && watch->type == IR_I64 &&
                       watch->operands[PROBE_OPERAND_VALUE] == address;
    return is_answered ? watch : shader->zero;
}

static void write_shade(Shader *shader, IrValue *write, IrValue *shadow, IrValue *has_written_members) {
    if (shadow == shader->zero) return;
    watch_emit(shader->watcher, write->next, write,
               (Event){PROBE_UNSET, .size = watch_reach(write, 0).size, .when = is_set(shader, shadow),
                       .value = write->operands[0], .operands = {shadow, has_written_members}});
}

// The stores of a struct's members follow each other, and have one place in the source.
static bool member_follows(const IrValue *store) {
    const IrValue *next = store->next;
    while (next->op == IR_PROBE || only_computes(next)) next = next->next;
    return next->op == IR_STORE && next->position.line == store->position.line &&
           next->position.column == store->position.column &&
           ir_address_root(next->operands[0]) == ir_address_root(store->operands[0]);
}

static void store_shade(Shader *shader, IrValue *store) {
    IrBuilder *builder = &shader->builder;
    IrValue *shadow = shadow_of(shader, store->operands[1]), *all = shader->all_members;
    all = all ? ir_binary(builder, IR_AND, all, is_set(shader, shadow)) : is_set(shader, shadow);
    shader->all_members = member_follows(store) ? all : NULL;
    write_shade(shader, store, shadow,
                shader->all_members ? ir_constant(shader->function, IR_I1, true)
                                    : ir_binary_with(builder, IR_XOR, all, true));
}

// Each helper takes its arguments' shadows after them.
static IrValue *call_shade(Shader *shader, IrValue *call) {
    for (uint32_t i = 0, count = call->operand_count; i < count; i++)
        ir_operand_add(shader->function, call, shadow_of(shader, call->operands[i]));
    if (call->type == IR_VOID) return NULL;
    IrValue *cell = ir_local(&shader->builder, sizeof(uint64_t), sizeof(uint64_t));
    ir_operand_add(shader->function, call, cell);
    IrBuilder after = ir_builder_before(shader->function, call->next);
    return ir_load(&after, IR_I64, cell, sizeof(uint64_t));
}

static IrValue *shuffle_shade(Shader *shader, IrValue *shuffle) {
    shader->last_event->operands[PROBE_OPERAND_VALUE] = shadow_of(shader, shuffle->operands[1]);
    IrValue *watch = watch_emit(shader->watcher, shuffle->next, shuffle, (Event){.kind = PROBE_SHUFFLED});
    watch->type = IR_I64;
    return watch;
}

// The addresses of accesses are used at their events, which come first.
static IrValue *effect_shade(Shader *shader, IrValue *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!watch_reach(value, i).size && !(is_shuffle(value) && i == 1))
            use_watch(shader, value, shadow_of(shader, value->operands[i]));
    if (is_shuffle(value)) return shuffle_shade(shader, value);
    if (value->op != IR_LOAD && value->op != IR_ATOMIC) return NULL;
    IrValue *shadow = read_shadow(shader, value->operands[0]);
    if (value->op == IR_LOAD || value->as.atomic.op <= IR_ATOMIC_EXCHANGE) return shadow;
    use_watch(shader, value, shadow);
    return NULL;
}

static IrValue *array_shade(Shader *shader, IrValue *access) {
    if (access->op == IR_LOAD) return watch_array_read(shader->watcher, access);
    watch_array_write(shader->watcher, access,
                      access->op == IR_STORE ? shadow_of(shader, access->operands[1]) : NULL);
    return NULL;
}

// Returns the shadow of its result, if any.
static IrValue *instruction_shade(Shader *shader, IrValue *value) {
    shader->builder = ir_builder_before(shader->function, value);
    if (value->op != IR_ELEMENT && value->operand_count &&
        watch_is_in_array(shader->watcher, value->operands[0]))
        return array_shade(shader, value);
    switch (value->op) {
    case IR_PROBE: event_shade(shader, value); return NULL;
    case IR_STORE: store_shade(shader, value); return NULL;
    case IR_COPY: write_shade(shader, value, read_shadow(shader, value->operands[1]), NULL); return NULL;
    case IR_CALL: return call_shade(shader, value);
    case IR_RETURN:
        if (value->operand_count)
            ir_store(&shader->builder, shader->result, shadow_of(shader, value->operands[0]),
                     sizeof(uint64_t));
        return NULL;
    default:
        if (!only_computes(value)) return effect_shade(shader, value);
        return shader->may_have[value->id] ? result_shadow(shader, value) : NULL;
    }
}

static void parameters_add(Shader *shader) {
    IrFunction *helper = shader->function;
    for (uint32_t i = 0, count = helper->parameters.count; i < count; i++) {
        uint32_t id = helper->parameters.items[i]->id;
        shader->shadows[id] = ir_parameter_new(helper, IR_I64);
    }
    if (helper->result != IR_VOID) shader->result = ir_parameter_new(helper, IR_PTR);
}

static void shadows_finish(Shader *shader) {
    ir_each_instruction (value, shader->function) {
        if (mark_site(shader, value)) ir_replace(value, value->operands[1]);
        if (value->op != IR_PHI || shadow_of(shader, value) == shader->zero) continue;
        for (uint32_t i = 0; i < value->operand_count; i++)
            shadow_of(shader, value)->operands[i] = shadow_of(shader, value->operands[i]);
    }
    ir_tidy(shader->function);
}

void watch_shadows(Watcher *watcher) {
    IrFunction *function = watcher->function;
    Arena *arena = watcher->module->arena;
    Shader shader = {watcher, function, .zero = ir_constant(function, IR_I64, 0)};
    shader.count = function->value_count;
    shader.may_have = arena_array(arena, bool, shader.count);
    shader.shadows = arena_array(arena, IrValue *, shader.count);
    sources_spread(&shader);
    if (function->kernel < 0) parameters_add(&shader);
    ir_each_instruction (value, function) {
        if (value->id >= shader.count) continue;
        if (value->op != IR_PHI)
            shader.shadows[value->id] = instruction_shade(&shader, value);
        else if (shader.may_have[value->id])
            shader.shadows[value->id] = ir_phi(function, value->block, IR_I64);
    }
    shadows_finish(&shader);
}
