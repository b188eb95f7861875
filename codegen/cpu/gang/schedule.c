// Works out where lanes can be left waiting, and from that which values they can share. The two depend on
// each other: a branch on a varying value leaves lanes waiting, and a value varies if it is set again while
// waiting lanes need the old one. That one rule covers both the phi after a branch and what a loop leaves
// behind.
#include "codegen/cpu/gang/schedule.h"
#include "codegen/cpu/gang/prepare.h"

static void life_extend(GangSchedule *schedule, const IrValue *value, const IrBlock *block) {
    BlockSet *live = &schedule->live[value->id];
    if (block == value->block || *live & block_set(block)) return;
    *live |= block_set(block);
    vec_each (predecessor, &block->predecessors) life_extend(schedule, value, *predecessor);
}

// A phi is set on the way to its block, so the lanes that wait there hold it.
static void lives_find(GangSchedule *schedule) {
    ir_each_block (block, schedule->kernel)
        ir_each (value, block) {
            bool is_phi = value->op == IR_PHI;
            if (is_phi) schedule->live[value->id] |= block_set(block);
            for (uint32_t i = 0; i < value->operand_count; i++)
                if (value->operands[i]->block)
                    life_extend(schedule, value->operands[i], is_phi ? block->predecessors.items[i] : block);
        }
}

// The gang goes to one of `candidates`, no later than `certain`, and those after it stay pending.
static bool pending_spread(GangSchedule *schedule, BlockSet candidates, const IrBlock *certain) {
    bool changed = false;
    for (BlockSet rest = candidates; rest; rest &= rest - 1) {
        uint32_t id = block_set_first(rest);
        if (certain && id > certain->id) break;
        changed |= (candidates & blocks_after(id) & ~schedule->pending[id]) != 0;
        schedule->pending[id] |= candidates & blocks_after(id);
    }
    return changed;
}

static bool exits_follow(GangSchedule *schedule, const IrBlock *block) {
    BlockSet pending = schedule->pending[block->id];
    if (block->last->op == IR_RETURN) return pending_spread(schedule, pending, NULL);
    if (block->last->op == IR_BRANCH && !is_uniform(schedule, block->last->operands[0]))
        return pending_spread(schedule,
                              pending | block_set(block->successors[0]) | block_set(block->successors[1]),
                              successor_last(block));
    bool changed = false;
    ir_each_successor (successor, block)
        changed |= pending_spread(schedule, pending | block_set(successor), successor);
    return changed;
}

// Lanes that give one mask get one answer from a vote.
static bool warp_operation_is_uniform(const GangSchedule *schedule, const IrValue *call) {
    return call->as.builtin == BUILTIN_ACTIVE_MASK ||
           (ir_calls_builtin(call, BUILTINS_VOTE) && is_uniform(schedule, call->operands[0]));
}

static Stride instruction_stride(const GangSchedule *schedule, const IrValue *value) {
    Stride varying = {STRIDE_VARYING, 0};
    if (schedule->blended[value->id]) return varying;
    if (is_warp_operation(value))
        return warp_operation_is_uniform(schedule, value) ? (Stride){STRIDE_UNIFORM, 0} : varying;
    return runs_for_each_thread(value) ? varying : stride_transfer(&schedule->strides, value);
}

// What does not run in the idle lanes leaves no stride in a segment.
static bool segments_sweep(GangSchedule *schedule) {
    bool changed = false;
    ir_each_instruction (value, schedule->kernel) {
        if (value->type == IR_VOID) continue;
        bool varies = schedule->blended[value->id] || ir_effects(value) || value->op == IR_BUILTIN;
        changed |= stride_widen(&schedule->segments, value,
                                is_uniform(schedule, value) ? (Stride){STRIDE_UNIFORM, 0}
                                : varies                    ? (Stride){STRIDE_VARYING, 0}
                                                            : stride_transfer(&schedule->segments, value));
    }
    return changed;
}

static bool schedule_sweep(GangSchedule *schedule) {
    bool changed = false;
    ir_each_block (block, schedule->kernel) {
        BlockSet pending_on_edges = 0;
        vec_each (predecessor, &block->predecessors)
            pending_on_edges |= schedule->pending[(*predecessor)->id];
        ir_each (value, block) {
            BlockSet pending = value->op == IR_PHI ? pending_on_edges : schedule->pending[block->id];
            schedule->blended[value->id] = (schedule->live[value->id] & pending) != 0;
            if (value->type != IR_VOID)
                changed |= stride_widen(&schedule->strides, value, instruction_stride(schedule, value));
        }
        changed |= exits_follow(schedule, block);
    }
    return changed;
}

// Lanes may wait through a barrier only if they have as good as returned: the others would miss their writes.
static bool barriers_find_all_lanes(const GangSchedule *schedule) {
    BlockSet idle = 0;
    for (uint32_t id = schedule->kernel->blocks.count; id--;) {
        const IrBlock *block = schedule->kernel->blocks.items[id];
        unsigned effects = 0;
        ir_each (value, block) effects |= ir_effects(value);
        if (effects & IR_BARRIER && schedule->pending[id] & ~idle) return false;
        bool is_idle = effects == IR_TERMINATES;
        ir_each_successor (successor, block) is_idle &= (idle & block_set(successor)) != 0;
        if (is_idle) idle |= block_set(block);
    }
    return true;
}

// The lanes that wait elsewhere during a warp operation must not come to one before the next barrier: it
// might be the one that the running lanes wait for.
static bool warp_operations_find_all_lanes(const GangSchedule *schedule) {
    BlockSet reaching = 0, beside = 0, before;
    do {
        before = reaching;
        ir_each_block (block, schedule->kernel) {
            bool reaches = false;
            ir_each_successor (successor, block) reaches |= (reaching & block_set(successor)) != 0;
            for (const IrValue *value = block->last; value; value = value->previous) {
                if (is_warp_operation(value)) beside |= schedule->pending[block->id];
                reaches = is_warp_operation(value) || (reaches && !(ir_effects(value) & IR_BARRIER));
            }
            if (reaches) reaching |= block_set(block);
        }
    } while (reaching != before);
    return !(reaching & beside);
}

bool access_scatters(const GangSchedule *schedule, const IrValue *access) {
    int64_t spacing = access_spacing(&schedule->strides, access);
    return spacing < (access->op == IR_STORE) || spacing > GANG_MAX_SPACING;
}

static Strides strides_new(IrFunction *kernel, uint32_t run, bool spans_rows) {
    return (Strides){kernel, .run = run, .spans_rows = spans_rows,
                     .values = arena_array(kernel->module->arena, Stride, kernel->value_count)};
}

GangSchedule *gang_schedule(IrFunction *kernel, uint32_t lanes, bool spans_rows) {
    Loops loops;
    if (!gang_suits(kernel, spans_rows) || !gang_prepare(kernel, lanes, spans_rows, &loops)) return NULL;
    Arena *arena = kernel->module->arena;
    GangSchedule *schedule = arena_new(arena, GangSchedule);
    *schedule = (GangSchedule){.kernel = kernel,
                               .lanes = lanes,
                               .pending = arena_array(arena, BlockSet, kernel->blocks.count),
                               .live = arena_array(arena, BlockSet, kernel->value_count),
                               .strides = strides_new(kernel, lanes, spans_rows),
                               .blended = arena_array(arena, bool, kernel->value_count)};
    lives_find(schedule);
    while (schedule_sweep(schedule)) continue;
    if (spans_rows) schedule->segments = strides_new(kernel, GANG_SEGMENT_LANES, false);
    while (spans_rows && segments_sweep(schedule)) continue;
    bool is_sound = barriers_find_all_lanes(schedule) && warp_operations_find_all_lanes(schedule);
    return is_sound && schedule_pays(schedule, &loops) ? schedule : NULL;
}
