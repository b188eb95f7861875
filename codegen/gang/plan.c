// Works out where lanes can be left waiting, and from that which values they can share. The two depend on
// each other: a branch on a varying value leaves lanes waiting, and a value varies if it is set again while
// waiting lanes need the old one. That one rule covers both the phi after a branch and what a loop leaves
// behind.
#include "codegen/gang/plan.h"
#include "codegen/gang/prepare.h"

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

GangPlan *gang_plan(IrFunction *kernel, uint32_t lanes) {
    if (!gang_suits(kernel) || !gang_prepare(kernel, lanes)) return NULL;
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
    return barriers_find_all_lanes(plan) ? plan : NULL;
}
