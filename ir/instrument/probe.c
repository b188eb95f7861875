// Makes probes. Each site is a constant table of its own, so the checker needs nothing but its address.
#include <assert.h>

#include "ir/instrument/instrument.h"

#include <stdalign.h>
#include <string.h>

IrGlobal *probe_site(Instrumenter *instrumenter, IrPosition position, const Probe *probe) {
    IrModule *module = instrumenter->module;
    if (!position.line) position = instrumenter->function->position;
    const char *path = position.line ? module->files.items[position.file] : "";
    const char *detail = probe->detail ? probe->detail : "";
    ProbeSite site = {.id = instrumenter->site_count++,
                      .kind = probe->kind,
                      .flags = probe->flags,
                      .size = probe->size,
                      .alignment = probe->alignment,
                      .line = position.line,
                      .column = position.column,
                      .detail = (uint32_t)strlen(path) + 1};
    Text bytes = {.arena = module->arena};
    text_append(&bytes, (const char *)&site, sizeof site);
    text_append(&bytes, path, site.detail);
    text_append(&bytes, detail, strlen(detail) + 1);
    IrGlobal *table =
        ir_global_new(module, arena_format(module->arena, "__kcc_site%u", instrumenter->site_count),
                      IR_SPACE_TABLE, bytes.length, alignof(ProbeSite));
    table->data = (const uint8_t *)bytes.data;
    return table;
}

static IrValue *operand_widen(IrBuilder *builder, IrValue *operand) {
    if (!operand) return ir_constant(builder->function, IR_I64, 0);
    return operand->type == IR_PTR ? operand : ir_resize(builder, operand, IR_I64, true);
}

IrValue *probe_emit(Instrumenter *instrumenter, IrValue *place, const IrValue *subject, Probe probe) {
    IrFunction *function = instrumenter->function;
    IrBuilder builder = ir_builder_before(function, place);
    builder.position = subject->position;
    IrValue *value = operand_widen(&builder, probe.value),
            *first = operand_widen(&builder, probe.operands[0]);
    IrValue *second = operand_widen(&builder, probe.operands[1]);
    return IR_EMIT(&builder, IR_PROBE, IR_VOID,
                   ir_global(function, probe_site(instrumenter, subject->position, &probe)),
                   probe.when ? probe.when : ir_constant(function, IR_I1, true), value, first, second);
}

Probe probe_describe(const IrValue *instruction) {
    assert(instruction->op == IR_PROBE);
    ProbeSite site;
    memcpy(&site, instruction->operands[PROBE_OPERAND_SITE]->as.global->data, sizeof site);
    return (Probe){.kind = site.kind, .flags = site.flags, .size = site.size, .alignment = site.alignment};
}

static MemoryAccess builtin_access(const IrValue *call, uint32_t operand) {
    char letter = ir_builtins[call->as.builtin].signature[operand + 1];
    uint32_t size = letter == 'D' ? sizeof(double) : letter == 'F' || letter == 'I' ? sizeof(float) : 0;
    return (MemoryAccess){size, size, .writes = true};
}

static MemoryAccess atomic_access(const IrValue *atomic) {
    IrAtomicOp op = atomic->as.atomic.op;
    uint32_t size = ir_type_size(op == IR_ATOMIC_STORE ? atomic->operands[1]->type : atomic->type);
    return (MemoryAccess){size, size, op != IR_ATOMIC_STORE, op != IR_ATOMIC_LOAD};
}

MemoryAccess operand_access(const IrValue *value, uint32_t operand) {
    uint32_t size = value->as.memory.size, alignment = value->as.memory.alignment;
    if (value->op == IR_BUILTIN) return builtin_access(value, operand);
    if (value->op == IR_COPY) return (MemoryAccess){size, alignment, operand == 1, operand == 0};
    if (operand) return (MemoryAccess){0};
    switch (value->op) {
    case IR_LOAD: return (MemoryAccess){ir_type_size(value->type), alignment, .reads = true};
    case IR_STORE: return (MemoryAccess){ir_type_size(value->operands[1]->type), alignment, .writes = true};
    case IR_LOAD_MANY:
        return (MemoryAccess){size * ir_type_size(value->as.memory.type), alignment, .reads = true};
    case IR_STORE_MANY:
        return (MemoryAccess){(value->operand_count - 1) * ir_type_size(value->operands[1]->type), alignment,
                              .writes = true};
    case IR_ZERO: return (MemoryAccess){size, alignment, .writes = true};
    case IR_ATOMIC: return atomic_access(value);
    default: return (MemoryAccess){0};
    }
}

static const IrValue *instruction_next(const IrValue *value) {
    do value = value->next;
    while (value->op == IR_PROBE);
    return value;
}

static bool load_continues(const IrValue *first, uint32_t end, const IrValue *load, int64_t *offset) {
    if (load->op != IR_LOAD || load->flags != first->flags) return false;
    const IrValue *address = load->operands[0];
    int64_t size = ir_type_size(load->type);
    *offset = 0;
    return address->op == IR_ELEMENT && address->operands[0] == first->operands[0] &&
           ir_element_offset(address, offset) && *offset == (end + size - 1) / size * size;
}

uint32_t member_load_flag(const IrValue *value, uint32_t *left) {
    if (value->op != IR_LOAD) return 0;
    if (*left) {
        --*left;
        return PROBE_MEMBER;
    }
    int64_t offset;
    uint32_t size = ir_type_size(value->type), count = 0;
    const IrValue *at = instruction_next(value);
    for (; at->op == IR_ELEMENT && load_continues(value, size, instruction_next(at), &offset); count++) {
        size = (uint32_t)offset + ir_type_size(instruction_next(at)->type);
        at = instruction_next(instruction_next(at));
    }
    if (!count || at->op != IR_STORE || at->operands[1] != value) return 0;
    *left = count;
    return PROBE_MEMBER;
}
