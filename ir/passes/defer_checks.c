// Makes cheap the checks on indices that a counted loop reads from memory, as in `x[columns[i]]`. A branch
// there would keep each load waiting for the one before. Instead the index is clamped into the array, and the
// largest seen is checked after the loop. This runs before any check is pruned on the strength of these.
#include "ir/passes/sweep.h"

enum { SOURCE_FUEL = 64, GATHERS_IN_FLIGHT = 8 };

typedef enum Source { FROM_MEMORY = 1, FROM_EARLIER_ITERATIONS = 2 } Source;

static unsigned sources_find(const Sweep *sweep, const IrValue *value, int *fuel) {
    if (value == sweep->counter.phi || !sweep_varies(sweep, value)) return 0;
    if (--*fuel < 0 || (value->op != IR_LOAD && !ir_is_pure(value))) return FROM_EARLIER_ITERATIONS;
    unsigned sources = value->op == IR_LOAD ? FROM_MEMORY : 0;
    ir_each_operand (operand, value) sources |= sources_find(sweep, *operand, fuel);
    return sources;
}

// The clamp needs an element to land on. The header runs once more than the check, so what it reads last is
// no index.
static bool is_deferrable(const Sweep *sweep, const IrValue *check) {
    return range_of(sweep->ranges, check->operands[1])->interval.low >= 1 &&
           check->operands[0]->block != sweep->loop->header;
}

// After a bad index the loop computes with the wrong element. So none is deferred if any test that remains
// could then fail, and be reported in place of the real fault.
static IrValues checks_choose(const Sweep *sweep) {
    const Ranges *ranges = sweep->ranges;
    IrValues checks = {0};
    vec_each (block, &sweep->loop->blocks)
        ir_each (check, *block) {
            if (!(ir_effects(check) & IR_FAULTS)) continue;
            if (check->op == IR_CHECK && range_of(ranges, check)->interval.high) continue; // it cannot fail
            if (check->op != IR_CHECK || !sweep_always_runs(sweep, *block)) return (IrValues){0};
            unsigned sources = sources_find(sweep, check->operands[0], &(int){SOURCE_FUEL});
            if (sources & FROM_EARLIER_ITERATIONS || sweep_varies(sweep, check->operands[1]))
                return (IrValues){0};
            if (!sources) continue;
            if (!is_deferrable(sweep, check)) return (IrValues){0};
            vec_push(ranges->arena, &checks, check);
        }
    return checks;
}

static void check_defer(const Sweep *sweep, IrValue *check, IrValue *after) {
    IrFunction *function = sweep->ranges->function;
    IrValue *index = ir_resolve(check->operands[0]), *extent = check->operands[1];
    IrBuilder builder = ir_builder_before(function, index);
    bool is_int = ir_is_extension(index) && index->operands[0]->type == IR_I32 &&
                  interval_fits(range_of(sweep->ranges, extent)->interval, IR_I32);
    IrValue *raw = is_int ? index->operands[0] : ir_emit_copy(&builder, index);
    uint32_t size = ir_type_size(raw->type);
    IrValue *largest = ir_local(&builder, size, size);
    ir_store(&builder, largest,
             ir_binary(&builder, IR_UMAX, ir_load(&builder, raw->type, largest, size), raw), size);
    IrValue *last = ir_resize(&builder, ir_binary_with(&builder, IR_ADD, extent, -1), raw->type, true);
    ir_replace(index,
               ir_resize(&builder, ir_binary(&builder, IR_UMIN, raw, last), IR_I64, index->op == IR_SEXT));

    builder = ir_builder_before(function, sweep->loop->preheader->last);
    ir_store(&builder, largest, ir_constant(function, raw->type, 0), size);
    builder = ir_builder_before(function, after);
    check->operands[0] =
        ir_resize(&builder, ir_load(&builder, raw->type, largest, size), IR_I64, index->op == IR_SEXT);
    ir_move_to_end(check, after->block);
}

static bool checks_defer(Sweep *sweep) {
    if (sweep->loop->effects & (IR_CONVERGENT | IR_EXTERNAL | IR_WAITS)) return false;
    IrValues checks = checks_choose(sweep);
    if (!checks.count) return false;
    IrBlock *exit = loop_exit_new(sweep->ranges->function, &sweep->ranges->loops, sweep->loop);
    vec_each (check, &checks) check_defer(sweep, *check, exit->last);
    // NVIDIA's assembler unrolls a plain gather further, to overlap its loads, but not one that keeps a
    // maximum.
    if (!sweep->loop->header->unroll && sweep->loop->height == 1)
        sweep->loop->header->unroll = GATHERS_IN_FLIGHT;
    return true;
}

bool pass_defer_checks(Pass *pass) { return sweeps_change(pass, IR_FAULTS, checks_defer); }
