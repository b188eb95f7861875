// Finds the volatile accesses that may be warp-synchronous, passing values between lanes in lockstep. Those
// in a critical section, or to a flag that is polled, are not. That matters: a lane that waited for the
// others while it held a lock would leave them all spinning.
#include "codegen/cpu/cpu.h"
#include "ir/analysis/loops.h"

// The code that a lock's acquisition dominates, up to its release in the order of the blocks.
typedef struct CriticalSection {
    const IrValue *acquire, *release;
} CriticalSection;

typedef struct Analysis {
    IrFunction *function;
    Loops loops;
    Vec(CriticalSection) sections;
} Analysis;

static bool comes_before(const Analysis *analysis, const IrValue *a, const IrValue *b) {
    if (a->block != b->block) return dominates(&analysis->loops.dominators, a->block, b->block);
    while ((a = a->next) && a != b) continue;
    return a;
}

static bool is_atomic(const IrValue *value, IrAtomicOp op) {
    return value->op == IR_ATOMIC && value->as.atomic.op == op;
}

static bool may_acquire(const IrValue *value) {
    return (is_atomic(value, IR_ATOMIC_COMPARE) || is_atomic(value, IR_ATOMIC_EXCHANGE)) &&
           ir_is_constant(value->operands[1]);
}

static bool may_release(const IrValue *value) {
    bool stores = value->op == IR_STORE || is_atomic(value, IR_ATOMIC_STORE) ||
                  is_atomic(value, IR_ATOMIC_EXCHANGE) || is_atomic(value, IR_ATOMIC_COMPARE);
    return stores && ir_is_constant(value->operands[value->operand_count - 1]);
}

// The only instruction of a helper that writes memory, or NULL.
static const IrValue *sole_write(const IrFunction *helper) {
    const IrValue *write = NULL;
    ir_each_instruction (value, helper) {
        if (!(ir_effects(value) & IR_WRITES) || !value->operand_count) continue;
        if (write) return NULL;
        write = value;
    }
    return write;
}

// The cell on which this instruction, or the helper that it calls, takes such a step; else NULL.
static const IrValue *lock_find(const IrValue *value, bool (*is_step)(const IrValue *)) {
    const IrValue *step = value->op == IR_CALL ? sole_write(value->as.callee) : value;
    if (!step || !is_step(step)) return NULL;
    const IrValue *cell = step->operands[0];
    return step != value && cell->op == IR_PARAMETER ? value->operands[cell->as.parameter.index] : cell;
}

static bool is_same_cell(const IrValue *a, const IrValue *b) {
    return a == b || (a->op == IR_GLOBAL && b->op == IR_GLOBAL && a->as.global == b->as.global);
}

static bool has_poll(const IrFunction *helper) {
    ir_each_instruction (value, helper)
        if (value->op == IR_POLL) return true;
    return false;
}

// An exchange that is not tried again keeps no lane spinning.
static void section_find(Analysis *analysis, const IrValue *acquire) {
    const IrValue *lock = lock_find(acquire, may_acquire);
    if (!lock) return;
    Arena *arena = analysis->function->module->arena;
    if (!analysis->loops.dominators.preorder) analysis->loops = loops_find(arena, analysis->function);
    bool spins = acquire->op == IR_CALL && has_poll(acquire->as.callee);
    if (!spins && !loop_around(&analysis->loops, acquire->block)) return;
    ir_each_instruction (release, analysis->function) {
        const IrValue *cell = lock_find(release, may_release);
        if (!cell || !is_same_cell(cell, lock) || !comes_before(analysis, acquire, release)) continue;
        vec_push(arena, &analysis->sections, (CriticalSection){acquire, release});
        return;
    }
}

static bool is_locked(const Analysis *analysis, const IrValue *access) {
    vec_each (section, &analysis->sections)
        if (comes_before(analysis, section->acquire, access) &&
            (access->block->id < section->release->block->id ||
             (access->block == section->release->block && !comes_before(analysis, section->release, access))))
            return true;
    return false;
}

static bool is_same_for_all(const IrValue *value) {
    if (value->op == IR_LAUNCH)
        return value->as.launch.kind != IR_THREAD_IDX && value->as.launch.kind != IR_GLOBAL_IDX;
    if (value->op != IR_ELEMENT && !ir_is_extension(value)) return !value->block;
    ir_each_operand (operand, value)
        if (!is_same_for_all(*operand)) return false;
    return true;
}

static unsigned exchange_find(const Analysis *analysis, const IrValue *access) {
    const IrFunction *function = analysis->function;
    const IrValue *root = ir_address_root(access->operands[0]);
    if (is_locked(analysis, access)) return 0;
    if (access->op == IR_COPY) return IR_READS | IR_WRITES;
    if (root->op == IR_LOCAL) return 0;
    bool is_global =
        root->op == IR_PARAMETER ? function->kernel >= 0 : root->op == IR_GLOBAL && !cpu_is_shared(root);
    if (!is_global) return IR_READS | IR_WRITES;
    bool polls = function->kernel >= 0 && ir_kernel_of(function)->polls;
    return polls && is_same_for_all(access->operands[0]) ? 0 : ir_ops[access->op].effects;
}

const uint8_t *cpu_exchanges_find(IrFunction *function) {
    Analysis analysis = {.function = function};
    uint8_t *exchanges = arena_array(function->module->arena, uint8_t, function->value_count);
    ir_each_instruction (value, function) section_find(&analysis, value);
    ir_each_instruction (value, function)
        if (value->flags & IR_VOLATILE) exchanges[value->id] = (uint8_t)exchange_find(&analysis, value);
    return exchanges;
}
