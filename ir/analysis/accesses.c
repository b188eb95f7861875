#include "ir/analysis/accesses.h"

static bool element_add(const Ranges *ranges, const IrValue *element, Linear *offset) {
    Linear sum = *offset;
    for (uint32_t i = 1; i < element->operand_count; i += 2) {
        const Linear *index = &range_of(ranges, element->operands[i])->form;
        const Linear *stride = &range_of(ranges, element->operands[i + 1])->form;
        int64_t bytes;
        if ((index->count && stride->count) ||
            __builtin_mul_overflow((stride->count ? index : stride)->constant, element->as.scale, &bytes) ||
            !linear_combine(&sum, &sum, 1, stride->count ? stride : index, bytes))
            return false;
    }
    *offset = sum;
    return true;
}

Address address_of(const Ranges *ranges, IrValue *pointer) {
    Address address = {.base = pointer};
    while (address.base->op == IR_ELEMENT && element_add(ranges, address.base, &address.offset))
        address.base = address.base->operands[0];
    return address;
}

static uint32_t base_alignment(const IrValue *base) {
    switch (base->op) {
    case IR_PARAMETER: return base->as.parameter.alignment ? base->as.parameter.alignment : 1;
    case IR_GLOBAL: return base->as.global->alignment;
    case IR_LOCAL:
    case IR_SHARED_AT: return base->as.memory.alignment;
    default: return 1;
    }
}

uint32_t address_alignment(const Ranges *ranges, const Address *address, uint32_t limit) {
    unsigned zeros = form_zeros(ranges, &address->offset);
    uint32_t limits = limit | base_alignment(address->base) | (zeros < 32 ? 1U << zeros : 0);
    return limits & -limits;
}

bool is_plain_access(const IrValue *instruction) {
    return ir_is(instruction, OP_LOAD_STORE) && !(instruction->flags & IR_VOLATILE);
}

static int64_t access_size(const IrValue *instruction) {
    switch (instruction->op) {
    case IR_LOAD: return ir_type_size(instruction->type);
    case IR_LOAD_MANY: return instruction->as.memory.size * ir_type_size(instruction->as.memory.type);
    default: return (instruction->operand_count - 1) * ir_type_size(instruction->operands[1]->type);
    }
}

Accesses accesses_find(Arena *arena, IrFunction *function, const Box *box) {
    Accesses accesses = {.ranges = ranges_find(arena, function, box)};
    accesses.origins = origins_find(arena, function);
    return accesses;
}

Access access_of(const Accesses *accesses, IrValue *instruction) {
    IrValue *pointer = instruction->operands[0];
    return (Access){instruction, address_of(&accesses->ranges, pointer),
                    origin_of(&accesses->origins, pointer), access_size(instruction)};
}

uint32_t access_partial_alignment(const Ranges *ranges, const Access *access) {
    const IrValue *base = access->address.base;
    if (base->op != IR_PARAMETER || ir_is_private(base) || base_alignment(base) < IMAGE_MOST_ALIGNMENT ||
        access->address.offset.constant % access->size)
        return 0;
    uint32_t alignment = address_alignment(ranges, &access->address, IMAGE_MOST_ALIGNMENT);
    return alignment >= access->size && alignment < IMAGE_MOST_ALIGNMENT ? alignment : 0;
}

bool accesses_may_overlap(const Accesses *accesses, const Access *a, const Access *b) {
    Linear apart;
    if (a->address.base != b->address.base ||
        !linear_combine(&apart, &b->address.offset, 1, &a->address.offset, -1))
        return origins_may_overlap(&accesses->origins, a->origin, b->origin);
    Interval distance = form_interval(&accesses->ranges, &apart, NULL);
    return distance.low < a->size && -distance.high < b->size;
}

uint32_t access_family(Accesses *accesses, const Access *access) {
    int64_t key[1 + 2 * LINEAR_MAX_TERMS] = {access->address.base->id};
    size_t length = (size_t)(linear_terms_write(&access->address.offset, key + 1) - key);
    Arena *arena = accesses->ranges.arena;
    MapEntry *entry = map_enter(arena, &accesses->families, key, length * sizeof *key);
    if (!entry->value) entry->value = arena_copy(arena, &accesses->families.count, sizeof(uint32_t));
    return *(uint32_t *)entry->value;
}
