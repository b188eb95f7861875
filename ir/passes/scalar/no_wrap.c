// Decides where LLVM may assume that signed arithmetic never overflows. It pays in the addresses of unchecked
// pointers and in loop counters. Everywhere else arithmetic wraps, so that an overflow gives the same bits in
// every variant, and cannot make a check and the access that it guards disagree.
#include "ir/analysis/slices.h"
#include "ir/passes/pass.h"

bool pass_no_wrap(Pass *pass) {
    IrFunction *function = pass->function;
    Loops loops = loops_find(pass->scratch, function);
    bool *pays = arena_array(pass->scratch, bool, function->value_count);
    bool *guards = arena_array(pass->scratch, bool, function->value_count), changed = false;
    bool has_checks = function->module->manifest.sites.count &&
                      (function->kernel < 0 || ir_function_effects(function) & IR_FAULTS);
    ir_each_instruction (value, function) {
        if (value->op == IR_ELEMENT) slice_mark(pass->scratch, pays, value);
        if (value->op == IR_CHECK || (value->op == IR_BRANCH && has_checks))
            slice_mark(pass->scratch, guards, value);
    }
    vec_each (loop, &loops.all) {
        Counter counter = loop_counter(function, &loops, *loop);
        if (counter.phi) pays[(*ir_incoming(counter.phi, (*loop)->latch))->id] = true;
    }
    ir_each_instruction (value, function) {
        if (!(value->flags & IR_NO_SIGNED_WRAP) || (pays[value->id] && !guards[value->id])) continue;
        value->flags &= ~IR_NO_SIGNED_WRAP;
        changed = true;
    }
    return changed;
}
