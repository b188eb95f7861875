// Which volatile accesses may be lanes talking to each other in step. Those that go with a lock or an awaited
// cell are not, and it matters: a lane that stopped for the others while it held a lock would have them all
// spin.
#include "codegen/cpu/cpu.h"
#include "ir/analysis/loops.h"

// The code that a lock's acquisition dominates, up to its release in the order of the blocks.
typedef struct Section {
    const IrValue *acquire, *release;
} Section;

typedef struct Survey {
    IrFunction *function;
    Loops loops;
    Vec(Section) sections;
} Survey;

static bool comes_before(const Survey *survey, const IrValue *a, const IrValue *b) {
    if (a->block != b->block) return dominates(&survey->loops.dominators, a->block, b->block);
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
static void section_find(Survey *survey, const IrValue *acquire) {
    const IrValue *lock = lock_find(acquire, may_acquire);
    if (!lock) return;
    Arena *arena = survey->function->module->arena;
    if (!survey->loops.dominators.preorder) survey->loops = loops_find(arena, survey->function);
    bool spins = acquire->op == IR_CALL && has_poll(acquire->as.callee);
    if (!spins && !loop_around(&survey->loops, acquire->block)) return;
    ir_each_instruction (release, survey->function) {
        const IrValue *cell = lock_find(release, may_release);
        if (!cell || !is_same_cell(cell, lock) || !comes_before(survey, acquire, release)) continue;
        vec_push(arena, &survey->sections, (Section){acquire, release});
        return;
    }
}

static bool is_locked(const Survey *survey, const IrValue *access) {
    vec_each (section, &survey->sections)
        if (comes_before(survey, section->acquire, access) &&
            (access->block->id < section->release->block->id ||
             (access->block == section->release->block && !comes_before(survey, section->release, access))))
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

static unsigned talk_find(const Survey *survey, const IrValue *access) {
    const IrFunction *function = survey->function;
    const IrValue *root = ir_address_root(access->operands[0]);
    if (is_locked(survey, access)) return 0;
    if (access->op == IR_COPY) return IR_READS | IR_WRITES;
    if (root->op == IR_LOCAL) return 0;
    bool is_global =
        root->op == IR_PARAMETER ? function->kernel >= 0 : root->op == IR_GLOBAL && !cpu_is_shared(root);
    if (!is_global) return IR_READS | IR_WRITES;
    bool polls = function->kernel >= 0 && ir_kernel_of(function)->polls;
    return polls && is_same_for_all(access->operands[0]) ? 0 : ir_ops[access->op].effects;
}

const uint8_t *cpu_talks_find(IrFunction *function) {
    Survey survey = {.function = function};
    uint8_t *talks = arena_array(function->module->arena, uint8_t, function->value_count);
    ir_each_instruction (value, function) section_find(&survey, value);
    ir_each_instruction (value, function)
        if (value->flags & IR_VOLATILE) talks[value->id] = (uint8_t)talk_find(&survey, value);
    return talks;
}
