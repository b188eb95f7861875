// Spin loops, for deadlock detection. Each iteration is reported with a hash of the variables in the loop's
// slice: those on which its exits or its writes depend. An iteration that repeats them, and reads what it
// read before, makes no progress. Other variables, such as a count of retries or a back-off time, would hide
// that.
#include "ir/analysis/loops.h"
#include "ir/instrument/instrument.h"

enum { HASH_FACTOR = 1000003 };

typedef Vec(const Loop *) LoopList;

// The instructions of a loop on which its exits and its writes depend.
typedef struct Slice {
    Arena *arena;
    const Loops *loops;
    const Loop *loop;
    const Loop **marks; // by value id: the last loop in whose slice it is
    IrValues pending;
    bool has_branches, has_hidden_state;
} Slice;

static void slice_add(Slice *slice, IrValue *value) {
    if (!loop_contains(slice->loops, slice->loop, value->block) || slice->marks[value->id] == slice->loop)
        return;
    slice->marks[value->id] = slice->loop;
    vec_push(slice->arena, &slice->pending, value);
}

static void branches_add(Slice *slice) {
    if (slice->has_branches) return;
    slice->has_branches = true;
    vec_each (block, &slice->loop->blocks) slice_add(slice, (*block)->last);
}

// No probe reports a clock, or what a small array holds.
static bool is_hidden_state(const Instrumenter *instrumenter, const IrValue *value) {
    if (value->op == IR_LOAD) return arrays_contain(instrumenter, value->operands[0]);
    unsigned effects = ir_effects(value);
    return effects & IR_EXTERNAL && (value->op == IR_CALL || !(effects & IR_CONVERGENT));
}

static void slice_find(const Instrumenter *instrumenter, Slice *slice) {
    const Loop *loop = slice->loop;
    vec_each (block, &loop->blocks)
        ir_each (value, *block) {
            bool leaves = value == (*block)->last && loop_leaves_from(slice->loops, loop, *block);
            if (!leaves && !(ir_effects(value) & IR_WRITES)) continue;
            slice_add(slice, value);
            if (!dominates(&slice->loops->dominators, *block, loop->latch)) branches_add(slice);
        }
    while (slice->pending.count) {
        IrValue *value = vec_pop(&slice->pending);
        slice->has_hidden_state |= is_hidden_state(instrumenter, value);
        if (value->op == IR_PHI && value->block != loop->header) branches_add(slice);
        ir_each_operand (operand, value) slice_add(slice, *operand);
    }
}

static IrValue *bits_widen(IrBuilder *builder, IrValue *value) {
    return ir_resize(builder, ir_bitcast(builder, value, ir_bits_type(value->type)), IR_I64, false);
}

// NULL if the slice has no variable.
static IrValue *state_hash(IrBuilder *builder, const Slice *slice) {
    IrValue *hash = NULL;
    ir_each_phi (phi, slice->loop->header) {
        if (slice->marks[phi->id] != slice->loop) continue;
        IrValue *bits = bits_widen(builder, phi);
        hash = hash ? ir_binary(builder, IR_ADD, ir_binary_with(builder, IR_MUL, hash, HASH_FACTOR), bits)
                    : bits;
    }
    return hash;
}

static bool has_state(const Slice *slice) {
    ir_each_phi (phi, slice->loop->header)
        if (slice->marks[phi->id] == slice->loop) return true;
    return slice->has_hidden_state;
}

static const IrValue *test_find(const Loops *loops, const Loop *loop) {
    vec_each (block, &loop->blocks)
        if (loop_leaves_from(loops, loop, *block)) return (*block)->last;
    return loop->latch->last;
}

// A loop that reads only plain memory may wait too, if nothing else can end it. No pass would give it a poll.
static void loop_probe(Instrumenter *instrumenter, Slice *slice, LoopList *unpolled) {
    const Loop *loop = slice->loop;
    const IrValue *test = test_find(slice->loops, loop);
    slice_find(instrumenter, slice);
    if (!(loop->effects & (IR_ORDERS | IR_WAITS))) {
        if (loop->effects & IR_WRITES || has_state(slice)) return;
        vec_push(slice->arena, unpolled, loop);
    }
    IrBuilder builder = ir_builder_before(instrumenter->function, ir_first_non_phi(loop->header));
    probe_emit(instrumenter, builder.before, test,
               (Probe){PROBE_ITERATION, slice->has_hidden_state ? PROBE_HIDDEN_STATE : 0,
                       .value = state_hash(&builder, slice)});
}

// On the back edge, so that it is deleted with the loop of a `do ... while (0)`.
static void poll_add(IrFunction *function, const Loop *loop) {
    IrBuilder builder =
        ir_builder_before(function, ir_edges_gather(function, &loop->latch, 1, loop->header)->last);
    ir_emit(&builder, IR_POLL, IR_VOID, 0, NULL);
}

void instrument_spin_loops(Instrumenter *instrumenter) {
    Arena *arena = instrumenter->module->arena;
    Loops loops = loops_find(arena, instrumenter->function);
    const Loop **marks = arena_array(arena, const Loop *, instrumenter->function->value_count);
    LoopList unpolled = {0};
    vec_each (loop, &loops.all)
        loop_probe(instrumenter, &(Slice){arena, &loops, *loop, .marks = marks}, &unpolled);
    vec_each (loop, &unpolled) poll_add(instrumenter->function, *loop);
    ir_tidy(instrumenter->function);
}
