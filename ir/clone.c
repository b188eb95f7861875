#include "ir/clone.h"

#include "ir/edit.h"

IrValue *cloner_set(Cloner *cloner, const IrValue *value, IrValue *copy) {
    return map_enter_pointer(cloner->scratch, &cloner->values, value)->value = copy;
}

IrValue *cloner_find(const Cloner *cloner, IrValue *value) {
    IrValue *copy = map_find_pointer(&cloner->values, value);
    return copy ? copy : ir_import(cloner->into, value);
}

IrValue *clone_instruction(Cloner *cloner, IrBuilder *builder, const IrValue *value) {
    IrValue *copy = value->op == IR_LOCAL
                        ? ir_local(builder, value->as.memory.size, value->as.memory.alignment)
                        : ir_emit_copy(builder, value);
    ir_each_operand (operand, copy) *operand = cloner_find(cloner, *operand);
    if (!copy->position.line) copy->position = cloner->position;
    return cloner_set(cloner, value, copy);
}

typedef struct Copy {
    Cloner *cloner;
    const Region *region;
    IrBlock *end;
    IrValue *result; // a phi in `end`
    Map blocks;      // from each of the region's to its copy
} Copy;

static IrBlock *target_of(const Copy *copy, const IrBlock *successor) {
    return successor == copy->region->exit ? copy->end : map_find_pointer(&copy->blocks, successor);
}

static void terminator_clone(Copy *copy, IrBuilder *builder, const IrBlock *block) {
    const IrValue *last = block->last;
    IrValue *operand = last->operand_count ? cloner_find(copy->cloner, last->operands[0]) : NULL;
    builder->position = last->position.line ? last->position : copy->cloner->position;
    if (last->op == IR_RETURN) {
        if (operand && !copy->result) copy->result = ir_phi(builder->function, copy->end, operand->type);
        if (operand) ir_operand_add(builder->function, copy->result, operand);
        ir_jump(builder, copy->end);
        return;
    }
    IrBlock *first = target_of(copy, block->successors[0]);
    IrBlock *second = operand ? target_of(copy, block->successors[1]) : NULL;
    if (!first || !second) {
        ir_jump(builder, first ? first : second);
        return;
    }
    ir_branch(builder, operand, first, second);
    builder->block->last->flags = last->flags;
}

static void block_clone(Copy *copy, const IrValue *first, IrBlock *target) {
    IrBuilder builder = {.function = copy->cloner->into, .block = target};
    for (const IrValue *value = first; value->next; value = value->next) {
        if (value->op == IR_PHI)
            cloner_set(copy->cloner, value, ir_emit(&builder, IR_PHI, value->type, 0, NULL));
        else
            clone_instruction(copy->cloner, &builder, value);
    }
    terminator_clone(copy, &builder, first->block);
}

// Edges were added in the order in which blocks were copied, so operands are too.
static void phis_feed(Copy *copy, IrBlock *block) {
    ir_each_successor (successor, block) {
        IrBlock *target = target_of(copy, successor);
        IrValue *clone = target ? target->first : NULL;
        for (IrValue *phi = successor->first; clone && phi->op == IR_PHI;
             phi = phi->next, clone = clone->next)
            ir_operand_add(copy->cloner->into, clone, cloner_find(copy->cloner, *ir_incoming(phi, block)));
    }
}

IrValue *clone_region(Cloner *cloner, IrBuilder *builder, const Region *region) {
    Copy copy = {cloner, region, .end = ir_block_new(cloner->into)};
    vec_each (block, &region->blocks) {
        IrBlock *clone = map_enter_pointer(cloner->scratch, &copy.blocks, *block)->value =
            ir_block_new(cloner->into);
        clone->unroll = (*block)->unroll;
    }
    block_clone(&copy, region->first, builder->block);
    vec_each (block, &region->blocks)
        block_clone(&copy, (*block)->first, map_find_pointer(&copy.blocks, *block));
    builder->block = copy.end;
    if (region->exit)
        ir_each_phi (phi, region->exit) ir_emit(builder, IR_PHI, phi->type, 0, NULL);
    phis_feed(&copy, region->first->block);
    vec_each (block, &region->blocks) phis_feed(&copy, *block);
    if (region->exit)
        for (IrValue *phi = region->exit->first, *clone = copy.end->first; clone;
             phi = phi->next, clone = clone->next)
            cloner_set(cloner, phi, clone);
    return copy.result;
}

Region region_of_function(const IrFunction *function) {
    return (Region){.first = function->blocks.items[0]->first,
                    .blocks = {.items = function->blocks.items + 1, .count = function->blocks.count - 1}};
}

IrFunction *clone_signature(const IrFunction *function) {
    IrFunction *copy = arena_copy(function->module->arena, function, sizeof *function);
    copy->parameters = (IrValues){0};
    copy->blocks = (IrBlocks){0};
    copy->floating = (Map){0};
    copy->value_count = 0;
    ir_block_new(copy);
    vec_each (parameter, &function->parameters) {
        IrValue *clone = ir_parameter_new(copy, (*parameter)->type);
        clone->as = (*parameter)->as;
        clone->flags = (*parameter)->flags;
    }
    return copy;
}

IrFunction *clone_function(Arena *scratch, const IrFunction *function) {
    IrFunction *copy = clone_signature(function);
    Cloner cloner = {scratch, .into = copy};
    vec_each (parameter, &function->parameters)
        cloner_set(&cloner, *parameter, copy->parameters.items[(*parameter)->as.parameter.index]);
    IrBuilder builder = {.function = copy, .block = copy->blocks.items[0], .position = function->position};
    Region whole = region_of_function(function);
    IrValue *result = clone_region(&cloner, &builder, &whole);
    ir_return(&builder, result);
    ir_tidy(copy);
    return copy;
}
