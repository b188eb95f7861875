// Loads, stores and copies. A small aggregate moves one scalar at a time, so that it can live in registers.
#include "frontend/lower/lowerer.h"

Place place_local(Lowerer *lowerer, const Type *type) {
    uint32_t alignment = type_alignment(type);
    return (Place){ir_local(&lowerer->builder, (uint32_t)type_size(type), alignment), alignment,
                   .is_volatile = type->qualifiers & QUALIFIER_VOLATILE};
}

Place place_offset(Lowerer *lowerer, Place place, uint64_t offset) {
    uint64_t steps = place.alignment | offset;
    return (Place){ir_offset(&lowerer->builder, place.address, (int64_t)offset), (uint32_t)(steps & -steps),
                   place.is_volatile, place.is_unchecked};
}

IrValue *place_load(Lowerer *lowerer, Place place, IrType type) {
    IrValue *load = ir_load(&lowerer->builder, type == IR_I1 ? IR_I8 : type, place.address, place.alignment);
    if (place.is_volatile) load->flags |= IR_VOLATILE;
    if (place.is_unchecked) load->flags |= IR_UNCHECKED;
    return type == IR_I1 ? conversion_lower(lowerer, load, BASIC(UNSIGNED_CHAR), BASIC(BOOL)) : load;
}

void place_store(Lowerer *lowerer, Place place, IrValue *value) {
    if (value->type == IR_I1) value = ir_resize(&lowerer->builder, value, IR_I8, false);
    IrValue *store = ir_store(&lowerer->builder, place.address, value, place.alignment);
    if (place.is_volatile) store->flags |= IR_VOLATILE;
}

static void leaves_add(Leaves *leaves, const Type *type, uint64_t offset) {
    if (!type_leaf_count(type)) return;
    if (type->kind == TYPE_ARRAY) {
        for (uint64_t at = 0; at < type_size(type); at += type_size(type->base))
            leaves_add(leaves, type->base, offset + at);
    } else if (type_is_pair(type)) { // which one register holds
        leaves->items[leaves->count++] = (Leaf){offset, IR_I32};
    } else if (type->kind == TYPE_RECORD) {
        vec_each (member, &type->tag->members) leaves_add(leaves, member->type, offset + member->offset);
    } else {
        leaves->items[leaves->count++] = (Leaf){offset, memory_type(type)};
    }
}

Leaves leaves_list(const Type *type) {
    Leaves leaves = {0};
    leaves_add(&leaves, type, 0);
    return leaves;
}

static void bytes_describe(IrValue *instruction, uint64_t size, Place to, Place from) {
    instruction->as.memory.size = (uint32_t)size;
    instruction->as.memory.alignment = to.alignment < from.alignment ? to.alignment : from.alignment;
    if (to.is_volatile || from.is_volatile) instruction->flags |= IR_VOLATILE;
}

void place_copy_whole(Lowerer *lowerer, Place to, Place from, const Type *type, IrCache cache) {
    uint64_t size = cache ? type_size(type) : type_data_size(type);
    if (!size) return;
    IrValue *copy = IR_EMIT(&lowerer->builder, IR_COPY, IR_VOID, to.address, from.address);
    bytes_describe(copy, size, to, from);
    copy->as.memory.cache = cache;
    if ((cache || copy->flags & IR_VOLATILE) && type_leaf_count(type) <= TYPE_MAX_LEAVES &&
        ir_type_size(leaves_list(type).items[0].type) == sizeof(int64_t))
        copy->as.memory.type = IR_I64;
}

// All is read before any is written, so that the passes can merge the accesses.
void place_copy(Lowerer *lowerer, Place to, Place from, const Type *type) {
    if (!type_size(type)) return;
    if (to.is_volatile || from.is_volatile || type_leaf_count(type) > TYPE_MAX_LEAVES) {
        place_copy_whole(lowerer, to, from, type, IR_CACHE_DEFAULT);
        return;
    }
    Leaves leaves = leaves_list(type);
    IrValue *values[TYPE_MAX_LEAVES];
    for (uint32_t i = 0; i < leaves.count; i++)
        values[i] =
            place_load(lowerer, place_offset(lowerer, from, leaves.items[i].offset), leaves.items[i].type);
    for (uint32_t i = 0; i < leaves.count; i++)
        place_store(lowerer, place_offset(lowerer, to, leaves.items[i].offset), values[i]);
}

void place_zero(Lowerer *lowerer, Place place, const Type *type) {
    if (!type_data_size(type)) return;
    if (type_leaf_count(type) > TYPE_MAX_LEAVES) {
        bytes_describe(IR_EMIT(&lowerer->builder, IR_ZERO, IR_VOID, place.address), type_data_size(type),
                       place, place);
        return;
    }
    Leaves leaves = leaves_list(type);
    for (uint32_t i = 0; i < leaves.count; i++)
        place_store(lowerer, place_offset(lowerer, place, leaves.items[i].offset),
                    emit_constant(lowerer, leaves.items[i].type, 0));
}

void initializer_lower(Lowerer *lowerer, Place whole, const Initializer *initializer) {
    vec_each (entry, initializer) {
        if (entry->type->kind == TYPE_VOID)
            value_lower(lowerer, entry->value);
        else if (entry->value)
            place_fill(lowerer, place_offset(lowerer, whole, entry->offset), entry->value);
        else
            place_zero(lowerer, place_offset(lowerer, whole, entry->offset), entry->type);
    }
}

// An object that may know its own address is made where it is to stay (C++17 [dcl.init]).
void place_fill(Lowerer *lowerer, Place place, const Expression *value) {
    bool stays = value->type->kind == TYPE_RECORD && value->type->tag->has_custom_copy;
    if (value->kind == EXPRESSION_CONSTRUCT) {
        home_find(lowerer, value->symbol)->value = place.address;
        initializer_lower(lowerer, place, &value->initializer);
    } else if (stays && value->kind == EXPRESSION_CALL) {
        call_lower(lowerer, value, place.address);
    } else if (stays && value->kind == EXPRESSION_CONDITIONAL) {
        conditional_lower(lowerer, value, place);
    } else if (stays && value->kind == EXPRESSION_COMMA) {
        value_lower(lowerer, value->left);
        place_fill(lowerer, place, value->right);
    } else if (type_is_aggregate(value->type)) {
        place_copy(lowerer, place, place_lower(lowerer, value), value->type);
    } else {
        place_store(lowerer, place, value_lower(lowerer, value));
    }
}
