// Functions, and how arguments reach them. A kernel's parameters are the manifest's slots. A helper takes
// where to put a struct result, then each argument: a struct as the address of a copy, a tensor as its
// address and then an extent and any stride for each dimension, and a pointer in brackets with its
// provenance. An instance then takes the extents that its types have at run time, and a function that may
// reach its end without a value takes whether its caller uses one.
#include "frontend/lower/lowerer.h"

static IrValue *parameter_add(Lowerer *lowerer, IrType type) {
    return ir_parameter_new(lowerer->builder.function, type);
}

static void parameter_bind(Lowerer *lowerer, Symbol *symbol, IrValue *value) {
    Home *home = home_find(lowerer, symbol);
    if (symbol->type->kind == TYPE_RECORD) {
        home->address = value;
    } else if (symbol->is_modified || symbol->type->qualifiers & QUALIFIER_VOLATILE) {
        Place place = place_local(lowerer, symbol->type);
        place_store(lowerer, place, value);
        home->address = place.address;
    } else {
        home->value = value;
    }
}

static IrValue *slot_add(Lowerer *lowerer, ImageSlot slot, const Type *type) {
    ImageKernel *kernel = &lowerer->module->manifest.kernels.items[lowerer->builder.function->kernel];
    uint32_t end = kernel->slots.count ? vec_last(&kernel->slots).offset + vec_last(&kernel->slots).size : 0;
    uint32_t alignment = type_argument_alignment(type);
    slot.offset = (uint32_t)size_round_up(end, alignment);
    slot.size = (uint32_t)type_argument_size(type);
    vec_push(lowerer->arena, &kernel->slots, slot);
    IrValue *parameter = parameter_add(lowerer, memory_type(type));
    if (type->kind == TYPE_RECORD) {
        parameter->as.parameter.size = slot.size;
        parameter->as.parameter.alignment = alignment;
    }
    if (type->kind == TYPE_POINTER && type->qualifiers & QUALIFIER_RESTRICT) parameter->flags |= IR_RESTRICT;
    return type->kind == TYPE_BOOL ? conversion_lower(lowerer, parameter, BASIC(UNSIGNED_CHAR), type)
                                   : parameter;
}

// An extent that the function requires, and the one that its caller gave, which a kernel does not get.
typedef struct Expectation {
    uint32_t parameter, dimension;
    const Type *array;
    IrValue *given;
} Expectation;

typedef Vec(Expectation) Expectations;

static void shape_receive(Lowerer *lowerer, uint32_t index, Expectations *expectations) {
    const Parameter *parameter = &lowerer->function->type->signature->parameters.items[index];
    bool is_kernel = lowerer->function->is_kernel;
    uint32_t dimension = 0;
    for (const Type *array = parameter->symbol->type->base; array->kind == TYPE_ARRAY;
         array = array->base, dimension++) {
        ImageSlot slot = {IMAGE_SLOT_EXTENT, index, .dimension = dimension};
        IrValue *extent = is_kernel ? NULL : parameter_add(lowerer, IR_I64);
        if (parameter->dimensions[dimension].binds)
            parameter_bind(lowerer, array->array.extent.variable,
                           is_kernel ? slot_add(lowerer, slot, BASIC(LONG)) : extent);
        else
            vec_push(lowerer->arena, expectations, (Expectation){index, dimension, array, extent});
        slot.kind = IMAGE_SLOT_STRIDE;
        if (array->array.stride)
            parameter_bind(lowerer, array->array.stride,
                           is_kernel ? slot_add(lowerer, slot, BASIC(LONG)) : parameter_add(lowerer, IR_I64));
    }
}

static void expectation_lower(Lowerer *lowerer, const Expectation *expectation) {
    const Parameter *parameter =
        &lowerer->function->type->signature->parameters.items[expectation->parameter];
    position_set(lowerer, parameter->symbol->location);
    IrValue *extent = extent_lower(lowerer, expectation->array);
    if (expectation->given) {
        Text text = {.arena = lowerer->arena};
        text_format(&text, "len(%s", parameter->symbol->name ? parameter->symbol->name->text : "");
        for (uint32_t i = 0; i < expectation->dimension; i++) text_add(&text, "[0]");
        text_format(&text, ") == %s", parameter->dimensions[expectation->dimension].text);
        assertion_emit(lowerer, ir_binary(&lowerer->builder, IR_EQ, expectation->given, extent), text.data);
        return;
    }
    IrValue *expect = IR_EMIT(&lowerer->builder, IR_EXPECT_EXTENT, IR_VOID, extent);
    expect->as.extent.parameter = expectation->parameter;
    expect->as.extent.dimension = expectation->dimension;
}

static void parameters_receive(Lowerer *lowerer, const Signature *signature) {
    bool is_kernel = lowerer->function->is_kernel;
    Expectations expectations = {0};
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        const Parameter *parameter = &signature->parameters.items[i];
        const Type *type = parameter->symbol->type;
        parameter_bind(lowerer, parameter->symbol,
                       is_kernel ? slot_add(lowerer, (ImageSlot){.parameter = i}, type)
                                 : parameter_add(lowerer, type_ir(type)));
        if (parameter->dimensions && !is_kernel) shape_receive(lowerer, i, &expectations);
        if (!parameter->has_provenance) continue;
        Provenance *provenance = &home_find(lowerer, parameter->symbol)->provenance;
        provenance->is_known = parameter_add(lowerer, IR_I1);
        provenance->extent = parameter_add(lowerer, IR_I64);
        provenance->start = parameter_add(lowerer, IR_I64);
    }
    vec_each (extent, &lowerer->function->arguments.extents)
        parameter_bind(lowerer, *extent, parameter_add(lowerer, IR_I64));
    for (uint32_t i = 0; is_kernel && i < signature->parameters.count; i++)
        if (signature->parameters.items[i].dimensions) shape_receive(lowerer, i, &expectations);
    if (signature->extents) value_lower(lowerer, signature->extents);
    vec_each (expectation, &expectations) expectation_lower(lowerer, expectation);
}

// C11 6.9.1: a function may run off its end if the caller does not use its value.
void definition_lower(Lowerer *lowerer, const Function *function) {
    IrFunction *ir = function->ir;
    lowerer->function = function;
    lowerer->builder = (IrBuilder){.function = ir, .block = ir->blocks.items[0]};
    position_set(lowerer, function->definition->last->name->location);
    ir->position = lowerer->builder.position;
    lowerer->result = function->type->base->kind == TYPE_RECORD ? parameter_add(lowerer, IR_PTR) : NULL;
    parameters_receive(lowerer, function->type->signature);
    IrValue *is_discarded = function->may_lack_result ? parameter_add(lowerer, IR_I1) : NULL;
    statements_lower(lowerer, function->body);
    position_set(lowerer, function->definition->function.body->close->location);
    if (is_discarded)
        assertion_emit(lowerer, is_discarded,
                       arena_format(lowerer->arena, "%s returns a value", function->name));
    ir_return(&lowerer->builder, ir->result == IR_VOID ? NULL : emit_constant(lowerer, ir->result, 0));
}

// Returns whether the argument is an array whose bounds are unknown or were not checked.
static bool argument_pass(Lowerer *lowerer, IrValues *values, const Parameter *parameter,
                          const Expression *argument) {
    bool is_unchecked = false;
    Arena *arena = lowerer->arena;
    if (parameter->dimensions) {
        Place tensor = place_lower(lowerer, argument);
        vec_push(arena, values, tensor.address);
        is_unchecked = tensor.is_unchecked;
        for (const Type *array = argument->type; array->kind == TYPE_ARRAY; array = array->base) {
            vec_push(arena, values, extent_lower(lowerer, array));
            if (array->base->kind == TYPE_ARRAY) vec_push(arena, values, stride_lower(lowerer, array));
        }
    } else if (argument->type->kind == TYPE_RECORD) {
        Place copy = place_local(lowerer, argument->type);
        place_fill(lowerer, copy, argument);
        vec_push(arena, values, copy.address);
    } else if (parameter->has_provenance) {
        Provenance provenance;
        vec_push(arena, values, pointer_lower(lowerer, argument, &provenance));
        provenance = provenance_complete(lowerer, provenance);
        vec_push(arena, values, provenance.is_known);
        vec_push(arena, values, provenance.extent);
        vec_push(arena, values, provenance.start);
        is_unchecked = provenance.is_unchecked;
    } else {
        vec_push(arena, values, value_lower(lowerer, argument));
    }
    return is_unchecked;
}

IrValue *call_lower(Lowerer *lowerer, const Expression *call, IrValue *result) {
    IrFunction *callee = function_require_ir(lowerer, call->callee);
    if (call->type->kind == TYPE_RECORD && !result) result = place_local(lowerer, call->type).address;
    IrValues values = {0};
    if (result) vec_push(lowerer->arena, &values, result);
    const Signature *signature = call->callee->type->signature;
    IrValues last = {0};
    uint32_t count = signature->parameters.count - !!(call->flags & RIGHT_IS_FIRST);
    bool is_unchecked =
        count < signature->parameters.count &&
        argument_pass(lowerer, &last, &signature->parameters.items[count], call->arguments.items[count]);
    for (uint32_t i = 0; i < count; i++)
        is_unchecked |=
            argument_pass(lowerer, &values, &signature->parameters.items[i], call->arguments.items[i]);
    vec_each (value, &last) vec_push(lowerer->arena, &values, *value);
    for (uint32_t i = signature->parameters.count; i < call->arguments.count; i++) {
        IrValue *extent = value_lower(lowerer, call->arguments.items[i]); // or an assertion about two
        if (extent) vec_push(lowerer->arena, &values, extent);
    }
    if (call->callee->may_lack_result)
        vec_push(lowerer->arena, &values, emit_constant(lowerer, IR_I1, !!(call->flags & IS_DISCARDED)));
    position_set(lowerer, call->location);
    IrValue *instruction = ir_emit(&lowerer->builder, IR_CALL, callee->result, values.count, values.items);
    instruction->as.callee = callee;
    if (is_unchecked) instruction->flags |= IR_UNCHECKED;
    return result ? result : instruction;
}
