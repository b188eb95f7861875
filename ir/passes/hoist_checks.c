// Takes out of counted loops the checks that run in every iteration. Their first and last indices are tested
// before the loop, if it runs at all. So a thread faults exactly when it would have, only sooner.
#include "ir/passes/sweep.h"

// An index that moves by one would have failed just outside the array, and is reported so.
static IrValue *first_outside(const Sweep *sweep, IrBuilder *builder, const IrValue *check, IrValue *last) {
    const Linear *form = &range_of(sweep->ranges, check->operands[0])->form;
    Wide pace = (Wide)linear_factor_of(form, sweep->counter.phi) * sweep->counter.step->as.bits;
    linear_each (term, form)
        if (term->atom != sweep->counter.phi && sweep_varies(sweep, term->atom)) return last;
    if (pace == -1) return ir_binary_with(builder, IR_SMAX, last, -1);
    return pace == 1 ? ir_binary(builder, IR_SMIN, last, check->operands[1]) : last;
}

static void checks_hoist(const Sweep *sweep, const IrValues *checks) {
    IrBuilder builder = ir_builder_before(sweep->ranges->function, sweep->loop->preheader->last);
    ir_begin_if(&builder, counter_test(&builder, &sweep->counter, sweep->counter.start));
    IrValue *last_counter = sweep_last_counter(sweep, &builder);
    vec_each (at, checks) {
        IrValue *check = *at, *index = check->operands[0];
        builder.position = check->position;
        IrValue *first = sweep_index_at(sweep, &builder, index, sweep->counter.start);
        ir_emit_copy(&builder, check)->operands[0] = first;
        if (first != index) {
            IrValue *last =
                first_outside(sweep, &builder, check, sweep_index_at(sweep, &builder, index, last_counter));
            ir_emit_copy(&builder, check)->operands[0] = last;
        }
        ir_remove(check);
    }
}

static IrValues checks_choose(const Sweep *sweep) {
    IrValues checks = {0};
    vec_each (block, &sweep->loop->blocks) {
        if (!sweep_always_runs(sweep, *block)) continue;
        ir_each (check, *block)
            if (check->op == IR_CHECK && sweep_covers(sweep, check))
                vec_push(sweep->ranges->arena, &checks, check);
    }
    return checks;
}

bool pass_hoist_checks(Pass *pass) {
    IrFunction *function = pass->function;
    if (!(ir_function_effects(function) & IR_FAULTS)) return false;
    Ranges ranges = ranges_find(pass->scratch, function, pass->box);
    bool changed = false, *waits = arena_array(pass->scratch, bool, function->blocks.count);
    vec_each (at, &ranges.loops.all) {
        const Loop *loop = *at;
        Sweep sweep;
        // Output that precedes a fault must still appear.
        bool is_open = (loop->effects & (IR_FAULTS | IR_EXTERNAL)) == IR_FAULTS && !waits[loop->header->id] &&
                       sweep_begin(&sweep, &ranges, loop);
        IrValues checks = is_open ? checks_choose(&sweep) : (IrValues){0};
        // The analysis does not know the new blocks, so the loops around them wait for the next run.
        if (loop->parent) waits[loop->parent->header->id] |= checks.count || waits[loop->header->id];
        if (checks.count) checks_hoist(&sweep, &checks);
        changed |= checks.count != 0;
    }
    ir_tidy(function);
    return changed;
}
