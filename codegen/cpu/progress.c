// Forward progress. The scheduler starts further blocks when those that run only spin
// (runtime/devices/cpu/residents.c). That costs memory, and slows a lock's holder, so it must tell spinning
// from work, although both poll. A thread makes progress when it enters a loop that polls, and in each
// iteration of one that changes global memory, as taking from a work queue does.
#include "codegen/cpu/cpu.h"
#include "ir/analysis/loops.h"

static bool changes_global_memory(const IrValue *value) {
    if (value->op == IR_CALL || !(ir_effects(value) & IR_WRITES) || !value->operand_count) return false;
    const IrValue *address = value->operands[0];
    if (ir_address_root(address)->op == IR_LOCAL || cpu_is_shared(address)) return false;
    if (value->op != IR_ATOMIC) return true;
    IrAtomicOp op = value->as.atomic.op;
    return ir_atomic_wraps(op) || ir_atomic_is_float16(op) ||
           (op == IR_ATOMIC_ADD && !ir_is_integer(value->operands[1], 0));
}

static bool loop_works(const Loop *loop) {
    vec_each (block, &loop->blocks)
        ir_each (value, *block)
            if (changes_global_memory(value)) return true;
    return false;
}

// Another kernel may have had a helper marked before.
static void entry_mark(IrFunction *function, const Loop *loop) {
    ir_each (value, loop->preheader)
        if (value->op == IR_POLL && value->as.index == POLL_MARKS) return;
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    ir_emit(&builder, IR_POLL, IR_VOID, 0, NULL)->as.index = POLL_MARKS;
}

static void function_mark(IrFunction *function) {
    Loops loops = loops_find(function->module->arena, function);
    ir_each_instruction (poll, function) {
        const Loop *loop = loop_around(&loops, poll->block);
        if (poll->op != IR_POLL || poll->as.index != POLL_YIELDS || !loop) continue;
        if (loop_works(loop))
            poll->as.index = POLL_MARKS_AND_YIELDS;
        else
            entry_mark(function, loop);
    }
}

void cpu_mark_progress(IrFunction *kernel) {
    Functions waiting = cpu_waiting_functions(kernel);
    vec_each (function, &waiting) function_mark(*function);
}
