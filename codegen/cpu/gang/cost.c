// Whether a gang is likely to be faster than its threads one by one.
#include "codegen/cpu/gang/schedule.h"

// A gather or a scatter takes as long as this many instructions in each lane, the idle ones too.
enum { GATHER_COST = 8 };

// In instructions, for each thread. A probe is a call, which the lanes share.
static int64_t instruction_gain(const GangSchedule *schedule, const IrValue *value) {
    if ((value->op == IR_LOAD || value->op == IR_STORE) && access_scatters(schedule, value) &&
        !is_uniform(schedule, value->operands[0]))
        return -GATHER_COST;
    return value->op == IR_PROBE ? GATHER_COST : value->op != IR_PHI && value->op != IR_ELEMENT;
}

static int64_t blocks_gain(const GangSchedule *schedule, const IrBlocks *blocks) {
    int64_t gain = 0;
    vec_each (block, blocks)
        ir_each (value, *block) gain += instruction_gain(schedule, value);
    return gain;
}

// Whether it does little but gather. The lanes hide each other's latencies, which is worth one gather, unless
// they leave at different times.
static bool loop_wastes_lanes(const GangSchedule *schedule, const Loop *loop) {
    BlockSet inside = 0;
    bool thins = false;
    vec_each (block, &loop->blocks) inside |= block_set(*block);
    vec_each (block, &loop->blocks)
        ir_each_successor (successor, *block)
            thins |= !(inside & block_set(successor)) && !is_uniform(schedule, (*block)->last->operands[0]);
    return blocks_gain(schedule, &loop->blocks) + (thins ? 0 : GATHER_COST) < 0;
}

// With no loop, the entry's own work for each thread counts too.
bool schedule_pays(const GangSchedule *schedule, const Loops *loops) {
    enum { ENTRY_COST = 16 };
    if (schedule->kernel->effects & IR_CONVERGENT || schedule->lanes == CPU_WARP_SIZE) return true;
    vec_each (loop, &loops->all)
        if (!(*loop)->parent && !loop_wastes_lanes(schedule, *loop)) return true;
    return !loops->all.count && blocks_gain(schedule, &schedule->kernel->blocks) + ENTRY_COST >= 0;
}
