// Refuses a function that the other passes, or the back end, would take too long over.
#include "ir/passes/pass.h"

// Finding loops adds blocks, so it is skipped where there are too few back edges to exceed the limit.
static const IrBlock *deep_loop_find(Pass *pass) {
    uint32_t back_edges = 0;
    ir_each_block (block, pass->function)
        ir_each_successor (successor, block) back_edges += successor->id <= block->id;
    return back_edges > LIMIT_LOOP_DEPTH
               ? loops_find_too_deep(pass->scratch, pass->function, LIMIT_LOOP_DEPTH)
               : NULL;
}

bool pass_limits(Pass *pass) {
    uint32_t size = ir_instruction_count(pass->function);
    pass->size += size;
    const IrBlock *header = deep_loop_find(pass);
    if (header)
        pass_refuse(pass, OVER_LIMIT(LOOP_DEPTH), header->last->position);
    else if (size > LIMIT_FUNCTION)
        pass_refuse(pass, OVER_LIMIT(FUNCTION), pass->function->position);
    else if (pass->size > LIMIT_MODULE)
        pass_refuse(pass, OVER_LIMIT(MODULE), pass->function->position);
    return false;
}
