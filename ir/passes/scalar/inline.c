// Inlines calls, so that checks, launch values and addresses are in view of the other passes. Callees come
// first in the module and are already clean. Growth is bounded: past the budgets a call stays a call.
#include "ir/clone.h"
#include "ir/passes/pass.h"

enum {
    TINY_CALLEE = 24,      // no larger than a call
    REPEATED_TOTAL = 6000, // for all copies of one callee in one caller
    CALLER_LIMIT = 30000,
    MOST_COPIES = 16, // times that one instruction is inlined along a chain of helpers
};

typedef struct Callee {
    uint32_t size, calls;
    bool is_forced;
} Callee;

static Callee *callee_find(Arena *scratch, Map *callees, const IrFunction *function) {
    MapEntry *entry = map_enter_pointer(scratch, callees, function);
    if (entry->value) return entry->value;
    Callee *callee = entry->value = arena_new(scratch, Callee);
    callee->is_forced = function->inlining == IR_INLINE_ALWAYS;
    ir_each_instruction (value, function) {
        callee->size++;
        callee->is_forced |= value->op == IR_SHARED; // only a kernel can lay it out
    }
    return callee;
}

static bool is_worth_inlining(const IrFunction *caller, const IrFunction *function, const Callee *callee,
                              uint32_t caller_size) {
    if (callee->is_forced) return true;
    if (function->inlining == IR_INLINE_NEVER) return false;
    if (callee->size <= TINY_CALLEE) return caller_size + callee->size <= LIMIT_FUNCTION;
    if (caller->kernel < 0 && function->inlined_depth >= MOST_COPIES) return false; // left to the kernel
    return caller_size + callee->size <= CALLER_LIMIT &&
           (callee->calls == 1 || (uint64_t)callee->calls * callee->size <= REPEATED_TOTAL);
}

static void call_inline(Pass *pass, IrValue *call) {
    IrFunction *function = pass->function, *callee = call->as.callee;
    Cloner cloner = {pass->scratch, .into = function};
    cloner.position = call->position;
    for (uint32_t i = 0; i < call->operand_count; i++)
        cloner_set(&cloner, callee->parameters.items[i], call->operands[i]);
    IrBuilder builder = {.function = function, .block = call->block, .position = call->position};
    IrBlock *rest = ir_block_new(function);
    ir_block_move_tail(call, rest);
    Region whole = region_of_function(callee);
    IrValue *result = clone_region(&cloner, &builder, &whole);
    ir_jump(&builder, rest);
    if (call->flags & IR_UNCHECKED)
        ir_each_instruction (value, callee)
            if (value->op == IR_LOAD || value->op == IR_CALL)
                cloner_find(&cloner, value)->flags |= IR_UNCHECKED;
    if (call->type == IR_VOID)
        ir_remove(call);
    else
        ir_replace(call, result ? result : ir_constant(function, call->type, 0));
}

// Locals must stay in the entry block, which a call in it splits.
static void locals_gather(IrFunction *function) {
    IrBlock *entry = function->blocks.items[0];
    ir_each (value, entry) {
        if (value->op != IR_LOCAL || value == entry->first) continue;
        ir_remove(value);
        ir_insert(entry, entry->first, value);
    }
}

bool pass_inline(Pass *pass) {
    IrFunction *function = pass->function;
    Map callees = {0};
    IrValues calls = {0};
    uint32_t size = 0;
    ir_each_instruction (value, function) {
        size++;
        if (value->op != IR_CALL) continue;
        callee_find(pass->scratch, &callees, value->as.callee)->calls++;
        vec_push(pass->scratch, &calls, value);
    }
    if (!calls.count) return false;
    locals_gather(function);
    bool changed = false;
    while (calls.count) { // from the last, so that each split moves few instructions
        IrValue *call = vec_pop(&calls);
        const Callee *callee = callee_find(pass->scratch, &callees, call->as.callee);
        if (!is_worth_inlining(function, call->as.callee, callee, size)) continue;
        size += callee->size;
        if (size > LIMIT_FUNCTION) {
            pass_refuse(pass, OVER_LIMIT(FUNCTION), call->position);
            break;
        }
        if (callee->size > TINY_CALLEE && call->as.callee->inlined_depth >= function->inlined_depth)
            function->inlined_depth = call->as.callee->inlined_depth + 1;
        call_inline(pass, call);
        changed = true;
    }
    ir_tidy(function);
    return changed;
}
