#include "ir/analysis/users.h"

Users users_find(Arena *arena, const IrFunction *function) {
    uint32_t *starts = arena_array(arena, uint32_t, function->value_count + 1);
    ir_each_instruction (user, function)
        ir_each_operand (operand, user) starts[(*operand)->id]++;
    for (uint32_t id = 0; id < function->value_count; id++) starts[id + 1] += starts[id];
    IrValue **items = arena_array(arena, IrValue *, starts[function->value_count]);
    ir_each_instruction (user, function) // each run fills from its end
        ir_each_operand (operand, user) items[--starts[(*operand)->id]] = user;
    return (Users){starts, items};
}
