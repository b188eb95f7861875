// Puts a poll in each loop that may wait on other threads. On the cpu the poll lets them run, and everywhere
// it ends the wait once the thread that was waited for has faulted. It changes no value, so one too many
// costs only time.
//
// A loop may wait if its branches depend on a value that another thread can change while it runs. Such values
// are tainted, and the taint is followed through registers and memory.
#include "ir/analysis/users.h"
#include "ir/passes/pass.h"

// A plain load is a source in a loop with a fence, after which it may read a new value. The same goes for a
// loop with a barrier, if the thread that should write the value may have faulted.
static bool is_taint_source(const IrValue *value, unsigned around, bool may_fault) {
    unsigned effects = ir_effects(value);
    if (value->type == IR_VOID) return value->op == IR_COPY && value->flags & IR_VOLATILE;
    if (effects & IR_CONVERGENT && value->op == IR_BUILTIN) return may_fault;
    if (effects & IR_ORDERS) return true;
    return effects & IR_READS && around & IR_ORDERS && (may_fault || around & IR_WAITS);
}

typedef struct Taint {
    Arena *scratch;
    Loops loops;
    Users users;
    const Loop **marks; // by value id: the last loop in which it was found to be tainted
    IrValues pending;
    bool may_fault;
} Taint;

// Marks `value` and all in the loop that depends on it. Returns whether any of that is stored.
static bool taint_follow(Taint *taint, const Loop *loop, IrValue *value) {
    bool is_stored = false;
    for (; value; value = taint->pending.count ? vec_pop(&taint->pending) : NULL) {
        if (taint->marks[value->id] == loop || !loop_contains(&taint->loops, loop, value->block)) continue;
        taint->marks[value->id] = loop;
        is_stored |= value->op != IR_ATOMIC && ir_effects(value) & IR_WRITES;
        IrValues users = users_of(&taint->users, value);
        vec_each (user, &users) vec_push(taint->scratch, &taint->pending, *user);
    }
    return is_stored;
}

// Taint that is stored may be loaded again.
static void taint_propagate(Taint *taint, const Loop *loop) {
    bool is_in_memory = false;
    vec_each (block, &loop->blocks)
        ir_each (value, *block)
            if (is_taint_source(value, loop->effects, taint->may_fault))
                is_in_memory |= taint_follow(taint, loop, value);
    if (!is_in_memory) return;
    vec_each (block, &loop->blocks)
        ir_each (value, *block)
            if (value->op == IR_LOAD) taint_follow(taint, loop, value);
}

// Taint that only steers the inside of a counted loop cannot keep it from ending.
static bool loop_may_wait(IrFunction *function, const Loops *loops, const Loop *loop,
                          const Loop *const *marks) {
    bool counts = loop_counter(function, loops, loop).phi;
    vec_each (block, &loop->blocks) {
        if (marks[(*block)->last->id] != loop) continue;
        if (!counts || loop_leaves_from(loops, loop, *block)) return true;
    }
    return false;
}

static void poll_insert(IrFunction *function, IrBlock *block) {
    IrBuilder builder = ir_builder_before(function, block->last);
    ir_emit(&builder, IR_POLL, IR_VOID, 0, NULL);
}

bool pass_insert_polls(Pass *pass) {
    IrFunction *function = pass->function;
    unsigned effects = ir_function_effects(function);
    if (!(effects & (IR_ORDERS | IR_CONVERGENT))) return false;
    bool may_fault = function->kernel < 0 ? function->module->manifest.sites.count : effects & IR_FAULTS;
    Loops loops = loops_find(pass->scratch, function);
    Taint taint = {pass->scratch, loops, users_find(pass->scratch, function),
                   arena_array(pass->scratch, const Loop *, function->value_count), .may_fault = may_fault};
    IrBlocks latches = {0};
    vec_each (loop, &loops.all) {
        if (!((*loop)->effects & (IR_ORDERS | IR_CONVERGENT))) continue;
        taint_propagate(&taint, *loop);
        if (loop_may_wait(function, &loops, *loop, taint.marks))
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
