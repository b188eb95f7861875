// Moves out of each loop what its test and its steps compute afresh in every iteration, such as `n - 1` or
// `starts[row + 1]`, so that the loop is recognized as counted. All other invariant code is left to LLVM,
// which knows the cost in registers.
//
// A header runs at least once, so hoisting its invariant checks and loads adds no execution of them. They are
// never moved above an instruction with an effect. A load also needs a loop that neither writes its object
// nor lets other threads' writes be seen, so each iteration would have read the same. Pure code may move
// above anything, but then loses the flags that were proved of it.
#include "ir/analysis/origins.h"
#include "ir/passes/pass.h"

static bool operands_are_outside(const Loops *loops, const Loop *loop, const IrValue *value) {
    ir_each_operand (operand, value)
        if (loop_contains(loops, loop, (*operand)->block)) return false;
    return true;
}

static bool loop_may_write(const Origins *origins, const Loop *loop, IrValue *address) {
    if (loop->effects & IR_ORDERS) return true;
    if (!(loop->effects & IR_WRITES)) return false;
    const IrValue *origin = origin_of(origins, address);
    vec_each (block, &loop->blocks)
        ir_each (value, *block)
            if (origin_is_touched(origins, origin, value, IR_WRITES)) return true;
    return false;
}

static bool header_hoist(const Loops *loops, const Origins *origins, const Loop *loop) {
    bool changed = false, follows_effect = false;
    ir_each (value, loop->header) {
        bool moves = value->op != IR_PHI && operands_are_outside(loops, loop, value);
        if (moves && !ir_is_pure(value))
            moves = !follows_effect &&
                    (value->op == IR_CHECK ||
                     (value->op == IR_LOAD && !loop_may_write(origins, loop, value->operands[0])));
        if (moves) // a check that it moves above may be what proved its flags
            (follows_effect ? ir_speculate : ir_move_to_end)(value, loop->preheader);
        else
            follows_effect |= (ir_effects(value) & ~(IR_READS | IR_APPROXIMATE)) != 0;
        changed |= moves;
    }
    return changed;
}

static bool steps_hoist(const Loops *loops, const Loop *loop) {
    bool changed = false;
    ir_each_phi (phi, loop->header) {
        IrValue *next = *ir_incoming(phi, loop->latch);
        if (next->op != IR_ADD || (next->operands[0] != phi && next->operands[1] != phi)) continue;
        IrValue *step = next->operands[next->operands[0] == phi];
        changed |= loop_contains(loops, loop, step->block) && loop_hoist(loops, loop, step);
    }
    return changed;
}

bool pass_header_licm(Pass *pass) {
    Loops loops = loops_find(pass->scratch, pass->function);
    if (!loops.all.count) return false;
    Origins origins = origins_find(pass->scratch, pass->function);
    bool changed = false;
    vec_each (loop, &loops.all) {
        if ((*loop)->header->successors[1]) changed |= header_hoist(&loops, &origins, *loop);
        changed |= steps_hoist(&loops, *loop);
    }
    return changed;
}
