#include "ir/analysis/calls.h"

#include "ir/edit.h"
#include "support/set.h"

typedef Vec(IrFunction *) Functions;

IrFunction *ir_summarize(IrModule *module) {
    Arena *arena = module->arena;
    Map entered = {0}, finished = {0};
    Functions stack = {0};
    while (module->functions.count) vec_push(arena, &stack, vec_pop(&module->functions));
    while (stack.count) {
        IrFunction *function = vec_last(&stack);
        if (!set_add(arena, &entered, function)) {
            stack.count--;
            if (!set_add(arena, &finished, function)) continue;
            function->effects = ir_function_effects(function);
            vec_push(arena, &module->functions, function);
            continue;
        }
        ir_each_block (block, function)
            ir_each (call, block) {
                if (call->op != IR_CALL || set_has(&finished, call->as.callee)) continue;
                if (set_has(&entered, call->as.callee)) return call->as.callee;
                vec_push(arena, &stack, call->as.callee);
            }
    }
    return NULL;
}

static void mark_uses(Arena *arena, Map *used, const IrFunction *function) {
    ir_each_block (block, function)
        ir_each (value, block) {
            if (value->op == IR_CALL) set_add(arena, used, value->as.callee);
            ir_each_operand (operand, value)
                if ((*operand)->op == IR_GLOBAL) set_add(arena, used, (*operand)->as.global);
        }
}

static void mark_relocated(IrModule *module, Map *used) {
    Vec(IrGlobal *) pending = {0};
    vec_each (global, &module->globals) {
        if ((*global)->variable >= 0) set_add(module->arena, used, *global);
        if (set_has(used, *global)) vec_push(module->arena, &pending, *global);
    }
    while (pending.count) {
        IrGlobal *global = vec_pop(&pending);
        vec_each (relocation, &global->relocations)
            if (set_add(module->arena, used, relocation->target))
                vec_push(module->arena, &pending, relocation->target);
    }
}

#define KEEP_MARKED(list, marks)                                                                             \
    do {                                                                                                     \
        uint32_t kept = 0;                                                                                   \
        vec_each (item, list)                                                                                \
            if (set_has(marks, *item)) (list)->items[kept++] = *item;                                        \
        (list)->count = kept;                                                                                \
    } while (0)

void ir_drop_unused(IrModule *module) {
    Map used = {0};
    for (uint32_t i = module->functions.count; i-- > 0;) {
        IrFunction *function = module->functions.items[i];
        if (function->kernel >= 0) set_add(module->arena, &used, function);
        if (set_has(&used, function)) mark_uses(module->arena, &used, function);
    }
    mark_relocated(module, &used);
    KEEP_MARKED(&module->functions, &used);
    KEEP_MARKED(&module->globals, &used);
}
