#include "ir/passes/loops/versioning.h"

#include <assert.h>

enum { SIZE_LIMIT = 300 };

bool version_is_possible(const CountedLoop *counted) {
    const Loop *loop = counted->loop;
    ir_each (value, loop->header) // the header will run once more
        if (ir_effects(value) & ~(IR_READS | IR_TERMINATES)) return false;
    return !(loop->effects & IR_CONVERGENT) && loop->size <= SIZE_LIMIT;
}

static IrValue *and_in_bounds(IrBuilder *builder, IrValue *so_far, IrValue *index, const IrValue *check) {
    return ir_binary(builder, IR_AND, so_far, ir_binary(builder, IR_ULT, index, check->operands[1]));
}

static IrValue *copy_may_run(const CountedLoop *counted, IrBuilder *builder, const IrValues *affine,
                             const IrValues *clamped) {
    IrValue *ends[] = {counted->counter.start, counted_last_counter(counted, builder)},
            *may = ir_constant(builder->function, IR_I1, true);
    vec_each (check, affine)
        for (int end = 0; end < 2; end++)
            may = and_in_bounds(builder, may,
                                counted_index_at(counted, builder, (*check)->operands[0], ends[end]), *check);
    vec_each (check, clamped)
        may = and_in_bounds(builder, may, ir_constant(builder->function, IR_I64, 0), *check);
    return may;
}

Version version_begin(const CountedLoop *counted, const IrValues *affine, const IrValues *clamped) {
    assert(version_is_possible(counted));
    IrFunction *function = counted->ranges->function;
    const Loop *loop = counted->loop;
    Version version = {counted,
                       {counted->ranges->arena, .into = function},
                       ir_block_new(function),
                       ir_block_new(function),
                       ir_builder_before(function, loop->preheader->last)};
    IrBlock *exit = loop_exit_new(function, &counted->ranges->loops, loop);
    IrBuilder *builder = &version.after;
    IrValue *may_run = copy_may_run(counted, builder, affine, clamped);
    ir_block_move_tail(loop->preheader->last, version.join);
    builder->before = NULL;
    ir_branch(builder, may_run, version.entry, version.join);
    builder->block = version.entry;
    clone_region(&version.cloner, builder, &(Region){version.join->last, loop->blocks, exit});
    vec_each (check, affine) ir_remove(cloner_find(&version.cloner, *check));
    return version;
}

void version_end(Version *version, IrValue *is_kept) {
    IrBlock *header = version->counted->loop->header;
    IrBuilder joining = ir_builder_before(version->after.function, version->join->last);
    ir_each_phi (phi, header) {
        IrValue **start = ir_incoming(phi, version->join);
        IrValue *resumed = ir_select(&version->after, is_kept, cloner_find(&version->cloner, phi), *start);
        *start = IR_EMIT(&joining, IR_PHI, phi->type, *start, resumed);
    }
    ir_jump(&version->after, version->join);
    header->unroll = IR_UNROLL_NEVER;
}
