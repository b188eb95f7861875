// Finds strides by sweeping to a fixed point. stride_rules.c has the arithmetic, and this file the control
// flow: neighbours that took different ways to a phi, or left a loop at different times, have no stride.
#include "ir/analysis/strides.h"

#include "support/set.h"

// A chain of phis takes one sweep for each phi, so later sweeps take all phis to vary.
enum { MOST_SWEEPS = 8 };

static const Stride varying = {STRIDE_VARYING, 0};

typedef struct Finder {
    Arena *arena;
    Strides strides;
    const Origins *origins; // only along a loop
    Map divergent_loops;    // the loops that neighbours leave at different times
    int64_t last_divergent; // the id of this sweep's latest block whose branch diverges, or -1
    int sweeps;
} Finder;

// Whether neighbours may reach a block by different paths. Every path to it from its immediate dominator lies
// between the two in reverse postorder, so it is enough to look for a divergent branch there.
static bool joins_divergent_paths(const Finder *finder, const IrBlock *block) {
    const Loops *loops = finder->strides.loops;
    const Loop *loop = loop_around(loops, block);
    if (loop && loop->header == block) return false;
    vec_each (predecessor, &block->predecessors)
        if ((*predecessor)->id >= block->id) return true; // an irreducible cycle
    return finder->last_divergent >= loops->dominators.parent[block->id]->id;
}

static bool follows_divergent_loop(const Finder *finder, const IrValue *value) {
    const Loops *loops = finder->strides.loops;
    ir_each_operand (operand, value)
        for (const Loop *loop = loop_around(loops, (*operand)->block);
             loop && !loop_contains(loops, loop, value->block); loop = loop->parent)
            if (map_find_pointer(&finder->divergent_loops, loop)) return true;
    return false;
}

// Threads that load from one address get one value, or the kernel has a race. But two iterations may load
// different values, if the loop writes that memory.
static bool reads_changing_memory(const Finder *finder, const IrValue *value) {
    const Loop *loop = finder->strides.loop;
    if (!loop || !(ir_effects(value) & IR_READS) || !(loop->effects & (IR_WRITES | IR_ORDERS))) return false;
    const Origins *origins = finder->origins;
    return origins_any_overlap(origins, &origins->written, origin_of(origins, value->operands[0]));
}

static Stride instruction_stride(const Finder *finder, IrValue *value) {
    const Strides *strides = &finder->strides;
    if (value->op == IR_PHI && strides->loop && value->block == strides->loop->header) {
        const IrValue *step = loop_step_of(strides->function, strides->loops, strides->loop, value);
        return step && ir_is_constant(step) ? (Stride){STRIDE_EXACT, step->as.bits} : varying;
    }
    if (value->op == IR_PHI && (finder->sweeps > MOST_SWEEPS || joins_divergent_paths(finder, value->block)))
        return varying;
    if (ir_effects(value) & ~(IR_READS | IR_APPROXIMATE) || value->op == IR_CALL ||
        value->flags & IR_VOLATILE || reads_changing_memory(finder, value) ||
        follows_divergent_loop(finder, value))
        return varying;
    return stride_transfer(strides, value);
}

// Returns whether it found another loop to be divergent.
static bool branch_note(Finder *finder, const IrBlock *block) {
    const IrValue *branch = block->last;
    const Loops *loops = finder->strides.loops;
    if (branch->op != IR_BRANCH ||
        (is_uniform_along(&finder->strides, branch->operands[0]) && !follows_divergent_loop(finder, branch)))
        return false;
    finder->last_divergent = block->id;
    bool changed = false;
    ir_each_successor (successor, block)
        for (const Loop *loop = loop_around(loops, block); loop && !loop_contains(loops, loop, successor);
             loop = loop->parent)
            changed |= set_add(finder->arena, &finder->divergent_loops, loop);
    return changed;
}

static Strides strides_find(Finder *finder, const IrBlocks *blocks) {
    for (bool changed = true; changed; finder->sweeps++) {
        changed = false;
        finder->last_divergent = -1;
        vec_each (block, blocks) {
            ir_each (value, *block)
                if (value->type != IR_VOID)
                    changed |= stride_widen(&finder->strides, value, instruction_stride(finder, value));
            changed |= branch_note(finder, *block);
        }
    }
    return finder->strides;
}

static Strides axis_strides_find(const Ranges *ranges, uint32_t axis, uint32_t run, bool estimates) {
    IrFunction *function = ranges->function;
    Stride *values = arena_array(ranges->arena, Stride, function->value_count);
    Finder finder = {ranges->arena,
                     {function, axis, NULL, &ranges->loops, run, values, .estimates = estimates},
                     .origins = NULL};
    return strides_find(&finder, &function->blocks);
}

Strides strides_along_axis(const Ranges *ranges, uint32_t axis, uint32_t run) {
    return axis_strides_find(ranges, axis, run, false);
}

Strides strides_estimate_along_axis(const Ranges *ranges, uint32_t axis) {
    enum { TILE_RUN = 8 };
    return axis_strides_find(ranges, axis, TILE_RUN, true);
}

Strides strides_along_loop(const Ranges *ranges, const Origins *origins, const Loop *loop, Strides *earlier) {
    Strides strides = {ranges->function,
                       0,
                       loop,
                       &ranges->loops,
                       ranges_expected_trips(ranges, loop) ?: 1,
                       earlier->values,
                       .estimates = earlier->estimates};
    earlier->values = NULL;
    vec_each (block, &loop->blocks)
        ir_each (value, *block) strides.values[value->id] = (Stride){STRIDE_UNSET, 0};
    return strides_find(&(Finder){ranges->arena, strides, .origins = origins}, &loop->blocks);
}

int64_t access_spacing(const Strides *strides, const IrValue *access) {
    Stride address = stride_of(strides, access->operands[0]);
    int64_t size = ir_type_size(ir_access_type(access));
    return address.kind == STRIDE_VARYING || address.step < 0 || address.step % size ? -1
                                                                                     : address.step / size;
}
