// The addresses of variables, members and elements, and the bounds checks on the way to them.
#include "frontend/lower/lowerer.h"

Home *home_find(Lowerer *lowerer, Symbol *symbol) {
    if (!symbol->home || symbol->home->function != lowerer->builder.function) {
        symbol->home = arena_new(lowerer->arena, Home);
        symbol->home->function = lowerer->builder.function;
    }
    return symbol->home;
}

static Place variable_place(Lowerer *lowerer, Symbol *symbol) {
    Place place = {.alignment = variable_alignment(symbol), symbol->type->qualifiers & QUALIFIER_VOLATILE};
    if (symbol->storage) {
        place.address = ir_global(lowerer->builder.function, static_require(lowerer, symbol));
        return place;
    }
    Home *home = home_find(lowerer, symbol);
    if (!home->address)
        home->address = ir_local(&lowerer->builder, (uint32_t)type_size(symbol->type), place.alignment);
    place.address = home->address;
    return place;
}

IrValue *variable_read(Lowerer *lowerer, Symbol *symbol) {
    IrValue *value = symbol->storage ? NULL : home_find(lowerer, symbol)->value;
    return value ? value : place_load(lowerer, variable_place(lowerer, symbol), type_ir(symbol->type));
}

IrValue *extent_lower(Lowerer *lowerer, const Type *array) {
    Extent extent = array->array.extent;
    return extent.variable ? variable_read(lowerer, extent.variable)
                           : emit_constant(lowerer, IR_I64, extent.length);
}

// A pointer is taken as an array of what it points to.
IrValue *stride_lower(Lowerer *lowerer, const Type *array) {
    if (type_is_strided(array)) return variable_read(lowerer, array->array.stride);
    int64_t constant = 1;
    IrValue *stride = NULL;
    for (const Type *row = array->base; row->kind == TYPE_ARRAY; row = row->base) {
        if (row->array.extent.variable)
            stride = stride ? ir_binary(&lowerer->builder, IR_MUL, stride, extent_lower(lowerer, row))
                            : extent_lower(lowerer, row);
        else
            constant = (int64_t)((uint64_t)constant * (uint64_t)row->array.extent.length);
    }
    if (stride && constant == 1) return stride;
    IrValue *factor = emit_constant(lowerer, IR_I64, constant);
    return stride ? ir_binary(&lowerer->builder, IR_MUL, stride, factor) : factor;
}

// An array of length zero is GNU C's flexible array member.
static Provenance array_provenance(Lowerer *lowerer, const Type *array) {
    if (!array->array.extent.variable && array->array.extent.length <= 0) return (Provenance){0};
    return (Provenance){emit_constant(lowerer, IR_I1, true), .extent = extent_lower(lowerer, array)};
}

static Provenance parameter_provenance(Lowerer *lowerer, const Expression *pointer) {
    bool is_parameter = pointer->kind == EXPRESSION_LOAD && pointer->left->kind == EXPRESSION_VARIABLE &&
                        !pointer->left->symbol->is_modified && !pointer->left->symbol->storage;
    return is_parameter ? home_find(lowerer, pointer->left->symbol)->provenance : (Provenance){0};
}

// The index, in the whole array, of the element at `index` from the pointer.
static IrValue *provenance_index(Lowerer *lowerer, Provenance provenance, IrValue *index) {
    return provenance.start ? ir_binary(&lowerer->builder, IR_ADD, provenance.start, index) : index;
}

// Where the provenance is not known, the check is of index 0 against extent 1. Returns false if there is
// nothing to check against.
static bool check_lower(Lowerer *lowerer, const Expression *element, const Expression *first,
                        uint32_t dimension, IrValue *index, bool may_be_end) {
    IrBuilder *builder = &lowerer->builder;
    const Expression *base = element->left;
    Provenance provenance = base->type->kind == TYPE_ARRAY ? array_provenance(lowerer, base->type)
                                                           : parameter_provenance(lowerer, base);
    if (!provenance.extent) return false;
    if (ir_is_constant(index) && ir_is_constant(provenance.extent) &&
        (uint64_t)index->as.bits < (uint64_t)provenance.extent->as.bits + may_be_end)
        return true;
    const SyntaxExpression *syntax = (dimension && first->syntax ? first : element)->syntax;
    IrValue *zero = emit_constant(lowerer, IR_I64, 0);
    position_set(lowerer, element->location);
    index = provenance_index(lowerer, provenance, index);
    if (!ir_is_constant(provenance.is_known))
        index = IR_EMIT(builder, IR_SELECT, IR_I64, provenance.is_known, index, zero);
    IrValue *extent = may_be_end
                          ? ir_binary(builder, IR_ADD, provenance.extent, emit_constant(lowerer, IR_I64, 1))
                          : provenance.extent;
    IR_EMIT(builder, IR_CHECK, IR_VOID, index, extent)->as.site =
        site_add(lowerer, IMAGE_SITE_INDEX,
                 syntax_spell(lowerer->arena, (TokenRange){syntax->left->first, syntax->token}), dimension);
    return true;
}

static bool continues_index(const Expression *element) {
    return element->left->kind == EXPRESSION_INDEX && element->left->type->kind == TYPE_ARRAY;
}

static bool is_literal_zero(const Expression *index) {
    return index->kind == EXPRESSION_CONSTANT && !index->integer;
}

// `&a[0][0]` is how C programs take a whole array as a flat one, and `&a[i][0][0]` a part of it. Only the
// rows of a tensor may lie apart.
static Provenance row_provenance(Lowerer *lowerer, const Expression *element) {
    Provenance provenance = array_provenance(lowerer, element->left->type);
    for (; provenance.extent && is_literal_zero(element->right) && continues_index(element);
         element = element->left) {
        const Type *outer = element->left->left->type;
        if (!is_literal_zero(element->left->right) || type_is_strided(outer)) break;
        Provenance rows = outer->kind == TYPE_ARRAY ? array_provenance(lowerer, outer) : (Provenance){0};
        if (!rows.extent) return rows;
        provenance.extent = ir_binary(&lowerer->builder, IR_MUL, provenance.extent, rows.extent);
    }
    return provenance;
}

// `&a[i][0]` passes its check where `i` is the number of rows, but then no element lies there.
static void provenance_close_if_end(Lowerer *lowerer, Provenance *provenance, const Expression *row,
                                    IrValue *index) {
    const Type *array = row->left->type;
    IrValue *rows = array->kind == TYPE_ARRAY ? array_provenance(lowerer, array).extent : NULL;
    if (!rows) return;
    IrValue *is_end = ir_binary(&lowerer->builder, IR_EQ, index, rows);
    provenance->extent = IR_EMIT(&lowerer->builder, IR_SELECT, IR_I64, is_end,
                                 emit_constant(lowerer, IR_I64, 0), provenance->extent);
}

// `a[i][j]` is one instruction, with an index and a stride for each dimension. `provenance` may be NULL.
static Place element_lower(Lowerer *lowerer, const Expression *last, bool may_be_end,
                           Provenance *provenance) {
    uint32_t rank = 1;
    for (const Expression *element = last; continues_index(element); element = element->left) rank++;
    const Expression *elements[rank];
    elements[rank - 1] = last;
    for (uint32_t i = rank - 1; i; i--) elements[i - 1] = elements[i]->left;
    const Expression *base = elements[0]->left;
    const Type *unit = type_element(last->type);
    Place place =
        base->type->kind == TYPE_ARRAY
            ? place_lower(lowerer, base)
            : (Place){provenance ? pointer_lower(lowerer, base, provenance) : value_lower(lowerer, base),
                      .alignment = type_alignment(base->type->base)};
    IrValue *operands[1 + 2 * rank];
    operands[0] = place.address;
    uint64_t steps = place.alignment;
    uint32_t ending = rank; // the end of `a` is also spelled &a[N][0], but &a[N][j] lies beyond it
    while (ending > 1 && is_literal_zero(elements[ending - 1]->right)) ending--;
    for (uint32_t i = 0; i < rank; i++) {
        IrValue *index = operands[1 + 2 * i] = value_lower(lowerer, elements[i]->right);
        place.is_unchecked |=
            !(elements[i]->flags & IS_CHECKED) ||
            !check_lower(lowerer, elements[i], elements[0], i, index, may_be_end && i + 1 >= ending);
        IrValue *stride = operands[2 + 2 * i] = stride_lower(lowerer, elements[i]->left->type);
        steps |= type_size(unit) * (ir_is_constant(stride) ? (uint64_t)stride->as.bits : 1) *
                 (ir_is_constant(index) ? (uint64_t)index->as.bits : 1);
    }
    if (provenance && last->left->type->kind == TYPE_ARRAY) *provenance = row_provenance(lowerer, last);
    if (provenance && provenance->extent)
        provenance->start = provenance_index(lowerer, *provenance, operands[2 * rank - 1]);
    if (provenance && provenance->extent && may_be_end && ending < rank)
        provenance_close_if_end(lowerer, provenance, elements[ending - 1], operands[2 * ending - 1]);
    if (type_size(unit)) {
        place.address = ir_emit(&lowerer->builder, IR_ELEMENT, IR_PTR, 1 + 2 * rank, operands);
        place.address->as.scale = (int64_t)type_size(unit);
    }
    return (Place){place.address, (uint32_t)(steps & -steps), last->type->qualifiers & QUALIFIER_VOLATILE,
                   place.is_unchecked};
}

Provenance provenance_complete(Lowerer *lowerer, Provenance provenance) {
    if (!provenance.extent)
        provenance = (Provenance){emit_constant(lowerer, IR_I1, false),
                                  .extent = emit_constant(lowerer, IR_I64, 1), .is_unchecked = true};
    if (!provenance.start) provenance.start = emit_constant(lowerer, IR_I64, 0);
    return provenance;
}

static IrValue *pointer_choose(Lowerer *lowerer, const Expression *conditional, Provenance *provenance) {
    IrBuilder *builder = &lowerer->builder;
    IrBlock *blocks[] = {ir_block_new(builder->function), ir_block_new(builder->function)},
            *end = ir_block_new(builder->function);
    IrValue *pointers[2];
    Provenance provenances[2];
    condition_lower(lowerer, conditional->condition, blocks[0], blocks[1]);
    for (int i = 0; i < 2; i++) {
        builder->block = blocks[i];
        pointers[i] = pointer_lower(lowerer, i ? conditional->right : conditional->left, &provenances[i]);
        provenances[i] = provenance_complete(lowerer, provenances[i]);
        block_enter(lowerer, end);
    }
    provenance->is_unchecked = provenances[0].is_unchecked || provenances[1].is_unchecked;
    provenance->is_known = IR_EMIT(builder, IR_PHI, IR_I1, provenances[0].is_known, provenances[1].is_known);
    provenance->extent = IR_EMIT(builder, IR_PHI, IR_I64, provenances[0].extent, provenances[1].extent);
    provenance->start = IR_EMIT(builder, IR_PHI, IR_I64, provenances[0].start, provenances[1].start);
    return ir_emit(builder, IR_PHI, IR_PTR, 2, pointers);
}

static Place target_lower(Lowerer *lowerer, const Expression *address, Provenance *provenance) {
    const Expression *place = address->left;
    return place->kind == EXPRESSION_INDEX
               ? element_lower(lowerer, place, address->flags & MAY_BE_END, provenance)
               : place_lower(lowerer, place);
}

IrValue *pointer_lower(Lowerer *lowerer, const Expression *pointer, Provenance *provenance) {
    while (pointer->kind == EXPRESSION_CONVERT && pointer->left->type->kind == TYPE_POINTER &&
           type_matches(pointer->type->base, pointer->left->type->base))
        pointer = pointer->left;
    if (pointer->kind == EXPRESSION_CONDITIONAL) return pointer_choose(lowerer, pointer, provenance);
    if (pointer->kind == EXPRESSION_COMMA) {
        value_lower(lowerer, pointer->left);
        return pointer_lower(lowerer, pointer->right, provenance);
    }
    *provenance = parameter_provenance(lowerer, pointer);
    if (pointer->kind != EXPRESSION_ADDRESS) return value_lower(lowerer, pointer);
    const Expression *place = pointer->left;
    bool is_whole = place->type->kind == TYPE_ARRAY && place->type->base == pointer->type->base;
    bool is_part = !is_whole && place->kind == EXPRESSION_INDEX && place->flags & KEEPS_PROVENANCE;
    Place target = target_lower(lowerer, pointer, is_part ? provenance : NULL);
    if (is_whole) *provenance = array_provenance(lowerer, place->type);
    provenance->is_unchecked |= target.is_unchecked;
    return target.address;
}

// Whether a variable keeps its initial value, which comes before every use.
static bool needs_no_memory(const Lowerer *lowerer, const Expression *literal) {
    const Symbol *symbol = literal->symbol;
    return symbol->name && type_is_scalar(symbol->type) && !symbol->is_modified &&
           !(symbol->type->qualifiers & QUALIFIER_VOLATILE) && !lowerer->function->has_labels &&
           literal->initializer.items[0].value;
}

static Place literal_lower(Lowerer *lowerer, const Expression *literal) {
    if (needs_no_memory(lowerer, literal)) {
        IrValue *value = value_lower(lowerer, literal->initializer.items[0].value);
        home_find(lowerer, literal->symbol)->value = value;
        return (Place){0};
    }
    Place whole = variable_place(lowerer, literal->symbol);
    initializer_lower(lowerer, whole, &literal->initializer);
    return whole;
}

Place place_lower(Lowerer *lowerer, const Expression *expression) {
    bool is_volatile = expression->type->qualifiers & QUALIFIER_VOLATILE;
    switch (expression->kind) {
    case EXPRESSION_VARIABLE: return variable_place(lowerer, expression->symbol);
    case EXPRESSION_LITERAL: return literal_lower(lowerer, expression);
    case EXPRESSION_INDEX: return element_lower(lowerer, expression, false, NULL);
    case EXPRESSION_LOAD: return place_lower(lowerer, expression->left);
    case EXPRESSION_MEMBER: {
        Place member = place_offset(lowerer, place_lower(lowerer, expression->left), expression->offset);
        member.is_volatile |= is_volatile;
        return member;
    }
    case EXPRESSION_DEREFERENCE: {
        const Expression *pointer = expression->left;
        IrValue *address = pointer->kind == EXPRESSION_ADDRESS ? place_lower(lowerer, pointer->left).address
                                                               : value_lower(lowerer, pointer);
        // A tensor, or an array that is sized at launch, is reached through a reference.
        return (Place){address, type_alignment(expression->type), is_volatile, !pointer->type->is_reference};
    }
    default:
        return (Place){value_lower(lowerer, expression), type_alignment(expression->type),
                       .is_unchecked = true};
    }
}

IrValue *address_lower(Lowerer *lowerer, const Expression *address) {
    return target_lower(lowerer, address, NULL).address;
}
