#include "ir/analysis/pressure.h"

#include <math.h>

// A value that enters a loop lives through all of it, and one that feeds a phi to the end of its edge.
static const IrValue *use_end(const Loops *loops, const IrValue *user, uint32_t index) {
    const IrValue *end = user->op == IR_PHI ? user->block->predecessors.items[index]->last : user;
    for (const Loop *loop = loop_around(loops, end->block);
         loop && !loop_contains(loops, loop, user->operands[index]->block); loop = loop->parent)
        end = vec_last(&loop->blocks)->last;
    return end;
}

double pressure_find(Arena *arena, const IrFunction *function, const Loops *loops, const double *words) {
    uint32_t *places = arena_array(arena, uint32_t, function->value_count), count = 0;
    uint32_t *ends = arena_array(arena, uint32_t, function->value_count);
    ir_each_instruction (value, function) places[value->id] = ends[value->id] = count++;
    ir_each_instruction (value, function)
        for (uint32_t i = 0; i < value->operand_count; i++) {
            const IrValue *operand = value->operands[i];
            uint32_t end = operand->block ? places[use_end(loops, value, i)->id] : 0;
            if (end > ends[operand->id]) ends[operand->id] = end;
        }
    double *freed = arena_array(arena, double, count), live = 0, most = 0;
    ir_each_instruction (value, function) {
        freed[ends[value->id]] += words[value->id];
        live += words[value->id] - freed[places[value->id]];
        most = fmax(most, live);
    }
    return most;
}
