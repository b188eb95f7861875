// Accesses to memory. Each is reported with its origin, the pointer that its address was derived from, so
// that running off one array is caught even where another lies behind it. Origins follow phis and selects; a
// pointer that was loaded, passed or returned is its own origin.
#include "ir/instrument/instrument.h"

typedef struct Origin {
    IrValue *pointer, *size;
} Origin;

typedef struct Tracer {
    Instrumenter *instrumenter;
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
    IrFunction *function = tracer->instrumenter->function;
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

static bool is_private(IrValue *address) { return ir_is_private(ir_address_root(address)); }

static bool is_access_probe(const IrValue *value) {
    return value->op == IR_PROBE && probe_is_access(probe_describe(value).kind);
}

static uint32_t access_flags(const IrValue *access) {
    // A store's cache operator is only a hint, and orders nothing.
    if (access->op == IR_COPY && ir_cache_is_for_stores(access->as.memory.cache)) return 0;
    if (access->op != IR_ATOMIC)
        return access->flags & IR_VOLATILE ? PROBE_ATOMIC | PROBE_PLAIN_IF_SHARED : 0;
    return PROBE_ATOMIC | (access->as.atomic.scope == IR_SCOPE_BLOCK ? PROBE_BLOCK_SCOPE : 0) |
           (ir_order_releases(access->as.atomic.order) ? PROBE_RELEASES : 0);
}

// Probes the accesses to the variables in `is_registered` or, if that is NULL, all but the private ones.
static void accesses_probe(Instrumenter *instrumenter, const bool *is_registered) {
    uint32_t members_left = 0;
    ir_each_instruction (access, instrumenter->function) {
        uint32_t flags = access_flags(access) | member_load_flag(access, &members_left);
        for (uint32_t i = access->operand_count; i--;) { // a copy reads before it writes
            MemoryAccess memory = operand_access(access, i);
            IrValue *address = access->operands[i];
            if (!memory.size ||
                (is_registered ? !is_private(address) || !is_registered[ir_address_root(address)->id]
                               : is_private(address)))
                continue;
            ProbeKind kind = !memory.writes ? PROBE_READ : memory.reads ? PROBE_UPDATE : PROBE_WRITE;
            probe_emit(instrumenter, access, access,
                       (Probe){kind, flags, memory.size, memory.alignment, .value = address});
        }
    }
}

void instrument_accesses(Instrumenter *instrumenter) { accesses_probe(instrumenter, NULL); }

void accesses_drop_private(Instrumenter *instrumenter) {
    ir_each_instruction (value, instrumenter->function)
        if (is_access_probe(value) && is_private(value->operands[PROBE_OPERAND_VALUE])) ir_remove(value);
}

// A plain read through a kernel's parameter needs its probe only if it is misaligned, or leaves the range
// that nobody writes (CpuThread.read_only_bytes).
static IrValue *read_needs_probe(IrFunction *kernel, IrValue *call, IrValue *parameter, const Probe *read) {
    IrBuilder builder = ir_builder_before(kernel, call);
    IrValue *address = IR_EMIT(&builder, IR_BITCAST, IR_I64, read->value),
            *slack = ir_constant(kernel, IR_I64, read->size - 1);
    IrValue *offset = ir_binary(&builder, IR_SUB, address, IR_EMIT(&builder, IR_BITCAST, IR_I64, parameter));
    IrValue *read_only = IR_EMIT(&builder, IR_READ_ONLY_BYTES, IR_I64,
                                 ir_constant(kernel, IR_I64, parameter->as.parameter.index));
    IrValue *limit = ir_binary(&builder, IR_SUB, ir_binary(&builder, IR_UMAX, read_only, slack), slack);
    IrValue *excess = ir_binary(&builder, IR_AND, address, ir_constant(kernel, IR_I64, read->alignment - 1));
    IrValue *is_misaligned = ir_binary(&builder, IR_NE, excess, ir_constant(kernel, IR_I64, 0));
    return ir_binary(&builder, IR_OR, ir_binary(&builder, IR_ULE, limit, offset), is_misaligned);
}

static void origin_add(Tracer *tracer, IrValue *call) {
    Probe probe = probe_describe(call);
    probe.value = call->operands[PROBE_OPERAND_VALUE];
    IrValue *root = ir_address_root(probe.value);
    Origin origin = origin_find(tracer, root);
    probe.operands[0] = origin.pointer;
    probe.operands[1] = origin.size;
    probe.detail = root_name(tracer->instrumenter->function, root);
    if (root->op == IR_GLOBAL &&
        (root->as.global->space == IR_SPACE_TABLE || root->as.global->space == IR_SPACE_CONSTANT))
        probe.flags |= PROBE_CONSTANT;
    if (probe.flags & PROBE_ATOMIC && call->next->op != IR_PROBE && tracer->is_used[call->next->id])
        probe.flags |= PROBE_ACQUIRES;
    if (probe.kind == PROBE_READ && !(probe.flags & ~PROBE_MEMBER) && probe.detail && !is_private(root))
        probe.when = read_needs_probe(tracer->instrumenter->function, call, root, &probe);
    if (tracer->has_fences) probe.flags &= ~PROBE_PLAIN_IF_SHARED;
    probe_emit(tracer->instrumenter, call, call, probe);
    ir_remove(call);
}

void accesses_add_origins(Instrumenter *instrumenter) {
    Arena *arena = instrumenter->module->arena;
    uint32_t count = instrumenter->function->value_count;
    Tracer tracer = {instrumenter, arena_array(arena, Origin, count), arena_array(arena, bool, count), false};
    bool *is_registered = arena_array(arena, bool, count);
    ir_each_instruction (value, instrumenter->function) {
        ir_each_operand (operand, value) tracer.is_used[(*operand)->id] = true;
        tracer.has_fences |= value->op == IR_FENCE;
        if (value->op == IR_PROBE &&
            (probe_describe(value).kind == PROBE_LOCAL || probe_describe(value).kind == PROBE_ARGUMENT))
            is_registered[value->operands[PROBE_OPERAND_VALUE]->id] = true;
    }
    accesses_probe(instrumenter, is_registered);
    ir_each_instruction (value, instrumenter->function)
        if (is_access_probe(value)) origin_add(&tracer, value);
}
