// Puts a poll in each loop that may wait on other threads. On the cpu the poll lets them run, and everywhere
// it ends the wait once the thread that was waited for has faulted. A loop may wait if its course depends on
// a value that another thread can change while it runs.
#include "ir/passes/pass.h"

// Plain loads count where a fence may refresh them, or where a barrier does and the writer may have faulted.
static bool brings_news(const IrValue *value, unsigned around, bool may_fault) {
    unsigned effects = ir_effects(value);
    if (value->type == IR_VOID) return false;
    if (effects & IR_CONVERGENT && value->op == IR_BUILTIN) return may_fault;
    if (effects & IR_ORDERS) return true;
    return effects & IR_READS && around & IR_ORDERS && (may_fault || around & IR_WAITS);
}

// Marks all that depends on news within `blocks`. News that is stored may be loaded again.
static void news_spread(const IrBlocks *blocks, unsigned around, bool may_fault, uint32_t *marks,
                        uint32_t mark) {
    bool is_in_memory = false;
    for (bool changed = true; changed;) {
        changed = false;
        vec_each (block, blocks)
            ir_each (value, *block) {
                if (marks[value->id] == mark) continue;
                bool depends =
                    brings_news(value, around, may_fault) || (is_in_memory && value->op == IR_LOAD);
                ir_each_operand (operand, value) depends |= marks[(*operand)->id] == mark;
                if (!depends) continue;
                marks[value->id] = mark;
                is_in_memory |= value->op != IR_ATOMIC && ir_effects(value) & IR_WRITES;
                changed = true;
            }
    }
}

// News that only steers the inside of a counted loop cannot keep it from ending.
static bool loop_may_wait(IrFunction *function, const Loops *loops, const Loop *loop, const uint32_t *marks,
                          uint32_t mark) {
    bool counts = loop_counter(function, loops, loop).phi;
    vec_each (block, &loop->blocks) {
        if (marks[(*block)->last->id] != mark) continue;
        if (!counts) return true;
        ir_each_successor (successor, *block)
            if (!loop_contains(loops, loop, successor)) return true;
    }
    return false;
}

static void poll_insert(IrFunction *function, IrBlock *block) {
    IrBuilder builder = ir_builder_before(function, block->last);
    ir_emit(&builder, IR_POLL, IR_VOID, 0, NULL);
}

bool pass_polls(Pass *pass) {
    IrFunction *function = pass->function;
    unsigned effects = ir_function_effects(function);
    if (!(effects & (IR_ORDERS | IR_CONVERGENT))) return false;
    bool may_fault = function->kernel < 0 ? function->module->manifest.sites.count : effects & IR_FAULTS;
    Loops loops = loops_find(pass->scratch, function);
    uint32_t *marks = arena_array(pass->scratch, uint32_t, function->value_count), mark = 0;
    IrBlocks latches = {0};
    vec_each (loop, &loops.all) {
        if (!((*loop)->effects & (IR_ORDERS | IR_CONVERGENT))) continue;
        news_spread(&(*loop)->blocks, (*loop)->effects, may_fault, marks, ++mark);
        if (loop_may_wait(function, &loops, *loop, marks, mark))
            vec_push(pass->scratch, &latches, (*loop)->latch);
    }
    if (loops.is_irreducible && effects & IR_ORDERS)
        ir_each_block (block, function)
            ir_each_successor (successor, block)
                if (successor->id <= block->id && !dominates(&loops.dominators, successor, block))
                    vec_push(pass->scratch, &latches, block);
    vec_each (latch, &latches) poll_insert(function, *latch);
    return latches.count;
}
