// Works out where lanes can be left waiting, and from that which values they can share. The two depend on
// each other: a branch on a varying value leaves lanes waiting, and a value varies if it is set again while
// waiting lanes need the old one. That one rule covers both the phi after a branch and what a loop leaves
// behind.
#include "codegen/cpu/gang/plan.h"
#include "codegen/cpu/gang/prepare.h"

static void life_extend(GangPlan *plan, const IrValue *value, const IrBlock *block) {
    BlockSet *live = &plan->live[value->id];
    if (block == value->block || *live & block_set(block)) return;
    *live |= block_set(block);
    vec_each (predecessor, &block->predecessors) life_extend(plan, value, *predecessor);
}

// A phi is set on the way to its block, so the lanes that wait there hold it.
static void lives_find(GangPlan *plan) {
    ir_each_block (block, plan->kernel)
        ir_each (value, block) {
            bool is_phi = value->op == IR_PHI;
            if (is_phi) plan->live[value->id] |= block_set(block);
            for (uint32_t i = 0; i < value->operand_count; i++)
                if (value->operands[i]->block)
                    life_extend(plan, value->operands[i], is_phi ? block->predecessors.items[i] : block);
        }
}

// The gang goes to one of `candidates`, no later than `certain`, and those after it stay pending.
static bool pending_spread(GangPlan *plan, BlockSet candidates, const IrBlock *certain) {
    bool changed = false;
    for (BlockSet rest = candidates; rest; rest &= rest - 1) {
        uint32_t id = block_set_first(rest);
        if (certain && id > certain->id) break;
        changed |= (candidates & blocks_after(id) & ~plan->pending[id]) != 0;
        plan->pending[id] |= candidates & blocks_after(id);
    }
    return changed;
}

static bool exits_follow(GangPlan *plan, const IrBlock *block) {
    BlockSet pending = plan->pending[block->id];
    if (block->last->op == IR_RETURN) return pending_spread(plan, pending, NULL);
    if (block->last->op == IR_BRANCH && !is_uniform(plan, block->last->operands[0]))
        return pending_spread(plan,
                              pending | block_set(block->successors[0]) | block_set(block->successors[1]),
                              successor_last(block));
    bool changed = false;
    ir_each_successor (successor, block)
        changed |= pending_spread(plan, pending | block_set(successor), successor);
    return changed;
}

static bool plan_sweep(GangPlan *plan) {
    bool changed = false;
    ir_each_block (block, plan->kernel) {
        BlockSet pending_on_edges = 0;
        vec_each (predecessor, &block->predecessors) pending_on_edges |= plan->pending[(*predecessor)->id];
        ir_each (value, block) {
            BlockSet pending = value->op == IR_PHI ? pending_on_edges : plan->pending[block->id];
            plan->blended[value->id] = (plan->live[value->id] & pending) != 0;
            if (value->type != IR_VOID) changed |= shape_update(plan, value);
        }
        changed |= exits_follow(plan, block);
    }
    return changed;
}

// Lanes may wait through a barrier only if they have as good as returned: the others would miss their writes.
static bool barriers_find_all_lanes(const GangPlan *plan) {
    BlockSet idle = 0;
    for (uint32_t id = plan->kernel->blocks.count; id--;) {
        const IrBlock *block = plan->kernel->blocks.items[id];
        unsigned effects = 0;
        ir_each (value, block) effects |= ir_effects(value);
        if (effects & IR_BARRIER && plan->pending[id] & ~idle) return false;
        bool is_idle = effects == IR_TERMINATES;
        ir_each_successor (successor, block) is_idle &= (idle & block_set(successor)) != 0;
        if (is_idle) idle |= block_set(block);
    }
    return true;
}

// The lanes that wait elsewhere during a warp operation must not come to one before the next barrier: it
// might be the one that the running lanes wait for.
static bool warp_operations_find_all_lanes(const GangPlan *plan) {
    BlockSet meeting = 0, beside = 0, before;
    do {
        before = meeting;
        ir_each_block (block, plan->kernel) {
            bool meets = false;
            ir_each_successor (successor, block) meets |= (meeting & block_set(successor)) != 0;
            for (const IrValue *value = block->last; value; value = value->previous) {
                if (is_warp_operation(value)) beside |= plan->pending[block->id];
                meets = is_warp_operation(value) || (meets && !(ir_effects(value) & IR_BARRIER));
            }
            if (meets) meeting |= block_set(block);
        }
    } while (meeting != before);
    return !(meeting & beside);
}

// A gather takes as long as this many instructions in each lane, the idle ones too.
enum { GATHER_COST = 8 };

// Whether lanes leave the loop at different times, and it does little but gather.
static bool loop_wastes_lanes(const GangPlan *plan, const Loop *loop) {
    BlockSet inside = 0;
    int64_t gain = 0;
    bool thins = false;
    vec_each (block, &loop->blocks) inside |= block_set(*block);
    vec_each (block, &loop->blocks) {
        const IrValue *last = (*block)->last;
        ir_each_successor (successor, *block)
            thins |= !(inside & block_set(successor)) && !is_uniform(plan, last->operands[0]);
        ir_each (value, *block) {
            bool gathers =
                value->op == IR_LOAD && access_scatters(plan, value) && !is_uniform(plan, value->operands[0]);
            gain += gathers ? -GATHER_COST : value->op != IR_PHI && value->op != IR_ELEMENT;
        }
    }
    return thins && gain < 0;
}

static bool plan_pays(const GangPlan *plan, const Loops *loops) {
    if (plan->kernel->effects & IR_CONVERGENT || plan->lanes == CPU_WARP_SIZE) return true;
    vec_each (loop, &loops->all)
        if (!(*loop)->parent && !loop_wastes_lanes(plan, *loop)) return true;
    return !loops->all.count;
}

GangPlan *gang_plan(IrFunction *kernel, uint32_t lanes) {
    Loops loops;
    if (!gang_suits(kernel) || !gang_prepare(kernel, lanes, &loops)) return NULL;
    Arena *arena = kernel->module->arena;
    GangPlan *plan = arena_new(arena, GangPlan);
    *plan = (GangPlan){.kernel = kernel,
                       .lanes = lanes,
                       .pending = arena_array(arena, BlockSet, kernel->blocks.count),
                       .live = arena_array(arena, BlockSet, kernel->value_count),
                       .shapes = arena_array(arena, Shape, kernel->value_count),
                       .blended = arena_array(arena, bool, kernel->value_count)};
    lives_find(plan);
    while (plan_sweep(plan)) continue;
    bool is_sound = barriers_find_all_lanes(plan) && warp_operations_find_all_lanes(plan);
    return is_sound && plan_pays(plan, &loops) ? plan : NULL;
}
