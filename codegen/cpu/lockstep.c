// Much CUDA code is warp-synchronous: it relies on a warp running in lockstep, and passes values between its
// lanes through volatile memory alone. A gang that is a whole warp runs so by nature. On fibers,
// reconvergence points go before and after each such access, after a branch around one, and at the latch of a
// loop around one. Each is a call of the active mask, at which the scheduler lets the lanes at the earliest
// call go first (runtime/devices/cpu/fibers.c). Calls are numbered as they are lowered, helpers before their
// callers, so with a gang's order of blocks, lanes reconverge where a gang's would.
#include "codegen/cpu/cpu.h"
#include "codegen/cpu/gang/prepare.h"
#include "ir/edit.h"

// A flag in global memory that a kernel only sets, or only tests, passes nothing between its lanes.
bool cpu_needs_lockstep(IrFunction *kernel) {
    unsigned exchange = 0;
    Functions waiting = cpu_waiting_functions(kernel);
    vec_each (function, &waiting) {
        const uint8_t *exchanges = cpu_exchanges_find(*function);
        ir_each_instruction (value, *function) exchange |= exchanges[value->id];
    }
    return exchange == (IR_READS | IR_WRITES);
}

static bool is_reconvergence(const IrValue *value) {
    return value && value->op == IR_BUILTIN && value->as.builtin == BUILTIN_ACTIVE_MASK;
}

// As early as can be, so that the check device's probes stay with their access, and lanes reconverge before
// they yield.
static void reconverge_before(IrFunction *function, IrValue *place) {
    const IrValue *last = place->previous;
    for (; last && last->op != IR_PHI && last->op != IR_LOCAL; last = last->previous)
        if (last->op != IR_POLL && ir_effects(last) & (IR_READS | IR_WRITES | IR_ORDERS | IR_CONVERGENT))
            break;
    if (is_reconvergence(last) || is_reconvergence(place)) return;
    IrBuilder builder = ir_builder_before(function, last ? last->next : place->block->first);
    ir_emit(&builder, IR_BUILTIN, IR_I32, 0, NULL)->as.builtin = BUILTIN_ACTIVE_MASK;
}

// The first of the blocks before this one that only some of its lanes may have run, or run as often.
static uint32_t divergence_find(const Loops *loops, const IrBlock *block) {
    uint32_t first = loops->dominators.parent[block->id]->id + 1;
    vec_each (from, &block->predecessors)
        for (const Loop *left = loop_around(loops, *from); left && !loop_contains(loops, left, block);
             left = left->parent)
            if (left->header->id < first) first = left->header->id;
    return first;
}

static void reconvergence_add(IrFunction *function) {
    blocks_arrange(function);
    Loops loops = loops_find(function->module->arena, function);
    const uint8_t *exchanges = cpu_exchanges_find(function);
    uint32_t latest = 0; // of the blocks so far with such an access, or the entry
    ir_each_block (block, function) {
        bool rejoins = latest && latest >= divergence_find(&loops, block);
        ir_each (value, block) {
            if (!exchanges[value->id] && !(value->op == IR_CALL && ir_effects(value) & IR_WAITS)) continue;
            reconverge_before(function, value);
            reconverge_before(function, value->next);
            latest = block->id;
        }
        if (rejoins) reconverge_before(function, ir_first_non_phi(block));
        const Loop *loop = loop_around(&loops, block);
        if (loop && block == loop->latch && latest >= loop->header->id)
            reconverge_before(function, block->last);
    }
}

void cpu_keep_lockstep(IrFunction *kernel) {
    Functions reached = cpu_waiting_functions(kernel);
    vec_each (function, &reached) reconvergence_add(*function);
}
