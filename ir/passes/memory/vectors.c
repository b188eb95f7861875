// Makes one access of each vector that the source copies whole. The front end copies a float4 lane by lane,
// so that locals can live in registers, and libNVVM joins the lanes again only some of the time. Unlike
// merge.c, this needs no facts about the launch: the type gives the alignment.
#include "ir/passes/pass.h"

enum { WIDEST = 16, MOST_LANES = 4 };

typedef struct Place {
    IrValue *base;
    int64_t offset;
} Place;

static Place access_place(const IrValue *access) {
    Place place = {access->operands[0], 0};
    for (int64_t offset = 0; place.base->op == IR_ELEMENT && ir_element_offset(place.base, &offset);)
        place = (Place){place.base->operands[0], offset};
    return place;
}

// Finds the accesses that follow `first` and fill the bytes to which it is aligned. Returns their count, or
// zero.
static uint32_t lanes_find(IrValue *first, IrValue *lanes[MOST_LANES]) {
    uint32_t size = ir_type_size(ir_access_type(first)), alignment = first->as.memory.alignment, found = 0;
    uint32_t count = (alignment < WIDEST ? alignment : WIDEST) / size;
    Place start = access_place(first);
    if (count < 2 || count > MOST_LANES || ir_access_type(first) == IR_I1 || start.base->op == IR_LOCAL)
        return 0;
    for (IrValue *value = first; value && found < count; value = value->next) {
        if (!ir_effects(value)) continue;
        if (value->op != first->op || value->flags & IR_VOLATILE ||
            ir_access_type(value) != ir_access_type(first))
            return 0;
        Place place = access_place(value);
        if (place.base != start.base ||
            (uint64_t)place.offset - (uint64_t)start.offset != (uint64_t)found * size)
            return 0;
        lanes[found++] = value;
    }
    return found == count ? count : 0;
}

// Each returns the new access.
static IrValue *loads_join(IrFunction *function, IrValue *const *lanes, uint32_t count) {
    IrBuilder builder = ir_builder_before(function, lanes[0]);
    IrValue *whole =
        ir_load_many(&builder, lanes[0]->type, count, lanes[0]->operands[0], lanes[0]->as.memory.alignment);
    IrValue *parts[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) parts[i] = ir_extract(&builder, whole, i, lanes[i]->type);
    for (uint32_t i = 0; i < count; i++) ir_replace(lanes[i], parts[i]);
    return whole;
}

static IrValue *stores_join(IrFunction *function, IrValue *const *lanes, uint32_t count) {
    IrBuilder builder = ir_builder_before(function, lanes[count - 1]);
    IrValue *operands[1 + MOST_LANES] = {lanes[0]->operands[0]};
    for (uint32_t i = 0; i < count; i++) operands[1 + i] = lanes[i]->operands[1];
    IrValue *whole = ir_emit(&builder, IR_STORE_MANY, IR_VOID, 1 + count, operands);
    whole->as.memory.alignment = lanes[0]->as.memory.alignment;
    for (uint32_t i = 0; i < count; i++) ir_remove(lanes[i]);
    return whole;
}

bool pass_vectors(Pass *pass) {
    bool changed = false;
    ir_each_block (block, pass->function)
        for (IrValue *value = block->first; value; value = value->next) {
            IrValue *lanes[MOST_LANES];
            uint32_t count = value->op == IR_LOAD || value->op == IR_STORE ? lanes_find(value, lanes) : 0;
            if (!count) continue;
            value = (value->op == IR_LOAD ? loads_join : stores_join)(pass->function, lanes, count);
            changed = true;
        }
    if (changed) ir_tidy(pass->function);
    return changed;
}
