// What a device does beyond C: builtin instructions, shuffles, atomics, assertions and inline PTX.
#include "frontend/lower/lowerer.h"

static IrValues arguments_lower(Lowerer *lowerer, const Expressions *arguments) {
    IrValues values = {0};
    vec_each (argument, arguments) vec_push(lowerer->arena, &values, value_lower(lowerer, *argument));
    return values;
}

// Threads may communicate through some cache operators, so those accesses are volatile.
static void cached_copy_lower(Lowerer *lowerer, const Type *type, IrCache cache, IrValue **addresses) {
    Place to = {addresses[0], type_alignment(type),
                .is_volatile = cache == IR_STORE_CG || cache == IR_STORE_WT},
          from = {addresses[1], to.alignment,
                  .is_volatile = !ir_cache_is_for_stores(cache) && cache != IR_LOAD_CS};
    place_copy_whole(lowerer, to, from, type, cache);
}

IrValue *instruction_lower(Lowerer *lowerer, const Expression *expression) {
    const IrDetail *detail = expression->detail;
    if (expression->op == IR_LAUNCH)
        return ir_launch(lowerer->builder.function, detail->launch.kind, detail->launch.axis);
    IrValues values = arguments_lower(lowerer, &expression->arguments);
    position_set(lowerer, expression->location);
    if (expression->op == IR_COPY && detail->memory.cache) {
        cached_copy_lower(lowerer, expression->arguments.items[0]->type->base, detail->memory.cache,
                          values.items);
        return NULL;
    }
    IrValue *instruction =
        ir_emit(&lowerer->builder, expression->op, type_ir(expression->type), values.count, values.items);
    instruction->as = *detail;
    return instruction;
}

// `operands` are the mask, a spare one, the lane and the width.
static IrValue *scalar_shuffle(Lowerer *lowerer, const IrDetail *detail, IrValue **operands, IrValue *value) {
    IrBuilder *builder = &lowerer->builder;
    IrValue *bits = value_reinterpret(lowerer, value, ir_bits_type(value->type));
    operands[1] = ir_resize(builder, bits, IR_I32, false);
    IrValue *result = ir_emit(builder, IR_BUILTIN, IR_I32, 4, operands);
    result->as = *detail;
    result = ir_resize(builder, result, bits->type, false);
    if (bits->type == IR_I64) {
        IrValue *shift = emit_constant(lowerer, IR_I64, 32);
        IrValue *high =
            scalar_shuffle(lowerer, detail, operands,
                           ir_resize(builder, ir_binary(builder, IR_LSHR, bits, shift), IR_I32, false));
        result = ir_binary(builder, IR_OR, result,
                           ir_binary(builder, IR_SHL, ir_resize(builder, high, IR_I64, false), shift));
    }
    return value_reinterpret(lowerer, result, value->type);
}

IrValue *shuffle_lower(Lowerer *lowerer, const Expression *expression) {
    IrValue **operands = arguments_lower(lowerer, &expression->arguments).items;
    position_set(lowerer, expression->location);
    if (expression->type->kind != TYPE_RECORD)
        return scalar_shuffle(lowerer, expression->detail, operands, operands[1]);
    Place to = place_local(lowerer, expression->type), from = {operands[1], .alignment = to.alignment};
    Leaves leaves = leaves_list(expression->type);
    for (const Leaf *leaf = leaves.items; leaf < leaves.items + leaves.count; leaf++) {
        IrValue *value =
            scalar_shuffle(lowerer, expression->detail, operands,
                           place_load(lowerer, place_offset(lowerer, from, leaf->offset), leaf->type));
        place_store(lowerer, place_offset(lowerer, to, leaf->offset), value);
    }
    return to.address;
}

// The first guess is zero: a wrong one costs an iteration, and needs no load that could race.
IrValue *atomic_update_lower(Lowerer *lowerer, const Expression *expression) {
    IrBuilder *builder = &lowerer->builder;
    IrType type = type_ir(expression->type), bits = ir_bits_type(type);
    IrValue *address = value_lower(lowerer, expression->left), *guess = emit_constant(lowerer, bits, 0);
    IrBlock *loop = ir_block_new(builder->function), *end = ir_block_new(builder->function);
    block_enter(lowerer, loop);
    IrValue *expected = IR_EMIT(builder, IR_PHI, bits, guess, guess);
    Update update = {.old = value_reinterpret(lowerer, expected, type)}, *outer = lowerer->update;
    lowerer->update = &update;
    IrValue *desired = value_reinterpret(lowerer, value_lower(lowerer, expression->right), bits);
    lowerer->update = outer;
    IrValue *found = expected->operands[1] = IR_EMIT(builder, IR_ATOMIC, bits, address, expected, desired);
    found->as = *expression->atomic;
    found->as.atomic.op = IR_ATOMIC_COMPARE;
    ir_branch(builder, ir_binary(builder, IR_EQ, found, expected), end, loop);
    builder->block = end;
    return update.old;
}

void assertion_emit(Lowerer *lowerer, IrValue *condition, const char *text) {
    IR_EMIT(&lowerer->builder, IR_ASSERT, IR_VOID, condition)->as.site =
        site_add(lowerer, IMAGE_SITE_ASSERT, text, 0);
}

// An operand moves between its variable and its register as plain bits.
static IrType output_type(const Assembly *assembly, uint32_t index) {
    const Type *type = assembly->outputs.items[index].place->type;
    return type->kind == TYPE_RECORD ? assembly->ir.outputs.items[index] : type_ir(type);
}

void assembly_lower(Lowerer *lowerer, const Assembly *assembly) {
    Location location = lowerer->location;
    uint32_t count = assembly->outputs.count;
    Place *places = arena_array(lowerer->arena, Place, count);
    IrValues inputs = arguments_lower(lowerer, &assembly->inputs);
    for (uint32_t i = 0; i < count; i++) {
        places[i] = place_lower(lowerer, assembly->outputs.items[i].place);
        if (assembly->outputs.items[i].is_read)
            vec_push(lowerer->arena, &inputs,
                     value_reinterpret(lowerer, place_load(lowerer, places[i], output_type(assembly, i)),
                                       assembly->ir.outputs.items[i]));
    }
    position_set(lowerer, location);
    IrValue *instruction =
        ir_emit(&lowerer->builder, IR_ASM, count ? IR_TUPLE : IR_VOID, inputs.count, inputs.items);
    instruction->as.assembly = &assembly->ir;
    for (uint32_t i = 0; i < count; i++) {
        IrValue *output = ir_extract(&lowerer->builder, instruction, i, assembly->ir.outputs.items[i]);
        place_store(lowerer, places[i], value_reinterpret(lowerer, output, output_type(assembly, i)));
    }
}
