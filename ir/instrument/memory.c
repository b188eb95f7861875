// Accesses to memory. Each is reported with its origin, the pointer that its address was derived from, so
// that running off one array is caught even where another lies behind it. Origins follow phis and selects; a
// pointer that was loaded, passed or returned is its own origin.
#include "ir/instrument/instrument.h"

typedef struct Origin {
    IrValue *pointer, *size;
} Origin;

typedef struct Tracer {
    Watcher *watcher;
    // By value id.
    Origin *origins;
    bool *is_used;
    bool has_fences;
} Tracer;

static IrValue *root_size(IrFunction *function, const IrValue *root) {
    if (root->op == IR_SHARED && root->as.memory.id) return root->operands[0];
    uint64_t size = root->op == IR_GLOBAL      ? root->as.global->size
                    : root->op == IR_LOCAL     ? root->as.memory.size
                    : root->op == IR_PARAMETER ? root->as.parameter.size
                                               : 0;
    return ir_constant(function, IR_I64, (int64_t)size);
}

// A copy of a phi or a select, whose pointer operands are still to be replaced.
static IrValue *choice_copy(IrFunction *function, IrValue *choice, IrType type) {
    IrBuilder builder = ir_builder_before(function, choice);
    IrValue *copy = ir_emit_copy(&builder, choice);
    copy->type = type;
    return copy;
}

static Origin origin_find(Tracer *tracer, IrValue *pointer) {
    IrFunction *function = tracer->watcher->function;
    IrValue *root = ir_address_root(pointer);
    if (root->op != IR_PHI && root->op != IR_SELECT) return (Origin){root, root_size(function, root)};
    Origin *origin = &tracer->origins[root->id];
    if (origin->pointer) return *origin;
    *origin = (Origin){choice_copy(function, root, IR_PTR), choice_copy(function, root, IR_I64)};
    for (uint32_t i = root->op == IR_SELECT; i < root->operand_count; i++) {
        Origin choice = origin_find(tracer, root->operands[i]);
        origin->pointer->operands[i] = choice.pointer;
        origin->size->operands[i] = choice.size;
    }
    return *origin;
}

static const char *root_name(const IrFunction *function, const IrValue *root) {
    if (root->op != IR_PARAMETER || function->kernel < 0) return NULL;
    const ImageKernel *kernel = ir_kernel_of(function);
    return kernel->parameters.items[root->as.parameter.index].name;
}

static bool is_private(IrValue *address) {
    const IrValue *root = ir_address_root(address);
    return root->op == IR_LOCAL || (root->op == IR_PARAMETER && root->as.parameter.size);
}

static bool watches_access(const IrValue *value) {
    return value->op == IR_PROBE && watch_event(value).kind <= PROBE_UPDATE;
}

static uint32_t access_flags(const IrValue *access) {
    if (access->op == IR_COPY && access->as.memory.cache >= IR_STORE_WB) return 0; // only a hint, to PTX
    if (access->op != IR_ATOMIC)
        return access->flags & IR_VOLATILE ? PROBE_ATOMIC | PROBE_PLAIN_IF_SHARED : 0;
    return PROBE_ATOMIC | (access->as.atomic.scope == IR_SCOPE_BLOCK ? PROBE_BLOCK_SCOPE : 0) |
           (access->as.atomic.order >= IR_RELEASE ? PROBE_RELEASES : 0);
}

// With `is_announced`, only those to such variables; without, all but those to private memory.
static void accesses_watch(Watcher *watcher, const bool *is_announced) {
    uint32_t members_left = 0;
    ir_each_instruction (access, watcher->function) {
        uint32_t flags = access_flags(access) | watch_member_flag(access, &members_left);
        for (uint32_t i = access->operand_count; i--;) { // a copy reads before it writes
            Reach reach = watch_reach(access, i);
            IrValue *address = access->operands[i];
            if (!reach.size ||
                (is_announced ? !is_private(address) || !is_announced[ir_address_root(address)->id]
                              : is_private(address)))
                continue;
            ProbeKind kind = !reach.writes ? PROBE_READ : reach.reads ? PROBE_UPDATE : PROBE_WRITE;
            watch_emit(watcher, access, access,
                       (Event){kind, flags, reach.size, reach.alignment, .value = address});
        }
    }
}

void watch_accesses(Watcher *watcher) { accesses_watch(watcher, NULL); }

void watch_forget_private(Watcher *watcher) {
    ir_each_instruction (value, watcher->function)
        if (watches_access(value) && is_private(value->operands[PROBE_OPERAND_VALUE])) ir_remove(value);
}

// Whether a plain read through a kernel's parameter is more than the watcher has waved through.
static IrValue *read_is_notable(IrFunction *kernel, IrValue *watch, IrValue *parameter, const Event *read) {
    IrBuilder builder = ir_builder_before(kernel, watch);
    IrValue *address = IR_EMIT(&builder, IR_BITCAST, IR_I64, read->value),
            *slack = ir_constant(kernel, IR_I64, read->size - 1);
    IrValue *offset = ir_binary(&builder, IR_SUB, address, IR_EMIT(&builder, IR_BITCAST, IR_I64, parameter));
    IrValue *quiet = IR_EMIT(&builder, IR_READ_ONLY_BYTES, IR_I64,
                             ir_constant(kernel, IR_I64, parameter->as.parameter.index));
    IrValue *limit = ir_binary(&builder, IR_SUB, ir_binary(&builder, IR_UMAX, quiet, slack), slack);
    IrValue *excess = ir_binary(&builder, IR_AND, address, ir_constant(kernel, IR_I64, read->alignment - 1));
    IrValue *is_misaligned = ir_binary(&builder, IR_NE, excess, ir_constant(kernel, IR_I64, 0));
    return ir_binary(&builder, IR_OR, ir_binary(&builder, IR_ULE, limit, offset), is_misaligned);
}

static void origin_add(Tracer *tracer, IrValue *watch) {
    Event event = watch_event(watch);
    event.value = watch->operands[PROBE_OPERAND_VALUE];
    IrValue *root = ir_address_root(event.value);
    Origin origin = origin_find(tracer, root);
    event.operands[0] = origin.pointer;
    event.operands[1] = origin.size;
    event.detail = root_name(tracer->watcher->function, root);
    if (root->op == IR_GLOBAL &&
        (root->as.global->space == IR_SPACE_TABLE || root->as.global->space == IR_SPACE_CONSTANT))
        event.flags |= PROBE_CONSTANT;
    if (event.flags & PROBE_ATOMIC && watch->next->op != IR_PROBE && tracer->is_used[watch->next->id])
        event.flags |= PROBE_ACQUIRES;
    if (event.kind == PROBE_READ && !(event.flags & ~PROBE_MEMBER) && event.detail && !is_private(root))
        event.when = read_is_notable(tracer->watcher->function, watch, root, &event);
    if (tracer->has_fences) event.flags &= ~PROBE_PLAIN_IF_SHARED;
    watch_emit(tracer->watcher, watch, watch, event);
    ir_remove(watch);
}

void watch_origins(Watcher *watcher) {
    Arena *arena = watcher->module->arena;
    uint32_t count = watcher->function->value_count;
    Tracer tracer = {watcher, arena_array(arena, Origin, count), arena_array(arena, bool, count), false};
    bool *is_announced = arena_array(arena, bool, count);
    ir_each_instruction (value, watcher->function) {
        ir_each_operand (operand, value) tracer.is_used[(*operand)->id] = true;
        tracer.has_fences |= value->op == IR_FENCE;
        if (value->op == IR_PROBE &&
            (watch_event(value).kind == PROBE_LOCAL || watch_event(value).kind == PROBE_ARGUMENT))
            is_announced[value->operands[PROBE_OPERAND_VALUE]->id] = true;
    }
    accesses_watch(watcher, is_announced);
    ir_each_instruction (value, watcher->function)
        if (watches_access(value)) origin_add(&tracer, value);
}
