// For the checks that an innermost loop runs only under some condition, and so cannot hoist: if they would
// pass in every iteration, a copy of the loop without them runs first. The checked loop then finds nothing
// left to do.
#include "ir/clone.h"
#include "ir/passes/sweep.h"

enum { SIZE_LIMIT = 300 };

static IrValues checks_choose(const Sweep *sweep) {
    IrValues checks = {0};
    vec_each (block, &sweep->loop->blocks)
        ir_each (value, *block) {
            bool is_in_header = *block == sweep->loop->header; // which will run once more
            if (is_in_header && ir_effects(value) & ~(IR_READS | IR_TERMINATES)) return (IrValues){0};
            if (value->op == IR_CHECK && sweep_covers(sweep, value))
                vec_push(sweep->ranges->arena, &checks, value);
        }
    return checks;
}

static IrValue *all_pass(const Sweep *sweep, IrBuilder *builder, const IrValues *checks) {
    IrValue *ends[] = {sweep->counter.start, sweep_last_counter(sweep, builder)},
            *passes = ir_constant(builder->function, IR_I1, true);
    vec_each (check, checks)
        for (int end = 0; end < 2; end++) {
            IrValue *index = sweep_index_at(sweep, builder, (*check)->operands[0], ends[end]);
            passes =
                ir_binary(builder, IR_AND, passes, ir_binary(builder, IR_ULT, index, (*check)->operands[1]));
        }
    return passes;
}

static void loop_version(const Sweep *sweep, const IrValues *checks) {
    IrFunction *function = sweep->ranges->function;
    const Loop *loop = sweep->loop;
    IrBlock *header = loop->header, *unchecked = ir_block_new(function), *join = ir_block_new(function);
    IrBlock *exit = loop_exit_new(function, &sweep->ranges->loops, loop);
    IrBuilder builder = ir_builder_before(function, loop->preheader->last);
    IrValue *passes = all_pass(sweep, &builder, checks);
    ir_block_move_tail(loop->preheader->last, join);
    builder.before = NULL;
    ir_branch(&builder, passes, unchecked, join);
    builder.block = unchecked;
    Cloner cloner = {sweep->ranges->arena, .into = function};
    clone_region(&cloner, &builder, &(Region){join->last, loop->blocks, exit});
    ir_jump(&builder, join);
    vec_each (check, checks) ir_remove(cloner_find(&cloner, *check));
    builder = ir_builder_before(function, join->last);
    ir_each_phi (phi, header)
        *ir_incoming(phi, join) =
            IR_EMIT(&builder, IR_PHI, phi->type, *ir_incoming(phi, join), cloner_find(&cloner, phi));
    header->unroll = IR_UNROLL_NEVER;
}

// Threads may take different copies, so neither may hold a barrier or a warp operation.
static bool loop_try(Sweep *sweep) {
    if (sweep->loop->effects & IR_CONVERGENT || sweep->loop->size > SIZE_LIMIT) return false;
    IrValues checks = checks_choose(sweep);
    if (checks.count) loop_version(sweep, &checks);
    return checks.count;
}

bool pass_version_loops(Pass *pass) { return sweeps_change(pass, IR_FAULTS, loop_try); }
