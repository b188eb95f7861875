// Finds how many threads a kernel needs (ImageGuards). A forward walk bounds the threads that reach each
// effect: whatever outlives the block, as a store to a tensor or a line of output does. A thread past the
// largest of those bounds can only help others of its own block, so a launch may leave out the blocks that
// hold only such threads. Where some effect has no bound, nothing is guessed.
#include "ir/analysis/guards/guards.h"

#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"
#include "support/set.h"

enum { REPEATED_VALUES = 1 << 16 }; // the budget for walking helpers again at further calls

typedef struct Effect {
    Ref instruction;
    Reach reach;
} Effect;

typedef struct Walk {
    Analysis analysis;
    Map visited;
    uint32_t repeated;
    Vec(Effect) effects, shared_stores;
    Sources used; // the sources of every instruction that is not pure
    Axes tested;
    bool cooperates;
    Exchange exchanges[3];
    SharedCells shared_cells;
    Refs instructions;
    Uniformity uniformities[2]; // within a block and within the grid, once needed
} Walk;

static bool has_effect(Ref instruction) {
    const IrValue *value = instruction.value;
    switch (value->op) {
    case IR_ASSERT:
    case IR_PRINTF:
    case IR_ASM: return true;
    case IR_CALL: return !instruction.frame->notes[value->id].callee;
    case IR_BUILTIN:
        for (uint32_t i = 0; i < value->operand_count; i++)
            if (value->operands[i]->type == IR_PTR && pointer_may_outlive_block(ref_operand(instruction, i)))
                return true;
        return false;
    default:
        return ir_effects(value) & IR_WRITES &&
               (value->op != IR_ATOMIC || value->as.atomic.op != IR_ATOMIC_LOAD) &&
               pointer_may_outlive_block(ref_operand(instruction, 0));
    }
}

// Notes which indices an instruction uses and tests, and whether it makes threads cooperate. Probes do not
// count.
static void uses_note(Walk *walk, Ref instruction) {
    const IrValue *value = instruction.value;
    if (value->op == IR_PROBE) return;
    Sources sources = sources_of_operands(instruction);
    if (ir_is(value, OP_COMPARISON) || value->op == IR_FLT || value->op == IR_FLE || value->op == IR_SMIN ||
        value->op == IR_UMIN)
        walk->tested |= sources.rising;
    ir_each_operand (operand, value) walk->cooperates |= ir_is_shared(*operand);
    if (ir_is_pure(value) || value->op == IR_RETURN || instruction.frame->notes[value->id].callee) return;
    walk->used.thread |= sources.thread;
    walk->used.grid |= sources.grid;
    walk->used.global |= sources.global;
    walk->used.shows_blocks |= sources.shows_blocks || ir_effects(value) & IR_CONVERGENT;
    walk->cooperates |= ir_effects(value) & IR_CONVERGENT &&
                        (value->op != IR_BUILTIN || value->as.builtin != BUILTIN_SYNC_THREADS);
}

static void frame_walk(Walk *walk, Frame *frame, const Reach *entry);

static void call_visit(Walk *walk, Ref call, const Reach *reach) {
    Arena *arena = walk->analysis.arena;
    const IrFunction *callee = call.value->as.callee;
    if (!set_add(arena, &walk->visited, callee)) {
        if (walk->repeated + callee->value_count > REPEATED_VALUES) return;
        walk->repeated += callee->value_count;
    }
    Frame *frame = arena_new(arena, Frame);
    *frame = (Frame){&walk->analysis, callee, call.frame, .call = call.value};
    frame_walk(walk, frame, reach);
    call.frame->notes[call.value->id].callee = frame;
}

// The threads that reach a block. A back edge of a natural loop adds none, since a thread must first enter
// the loop.
static Reach block_reach(Frame *frame, const IrBlock *block, const Reach *entry) {
    Reach reach = {.is_dead = true};
    vec_each (predecessor, &block->predecessors) {
        if ((*predecessor)->id < block->id) {
            Reach edge = reach_of_edge(frame, *predecessor, block);
            reach = reach_join(frame->analysis, reach, &edge);
            continue;
        }
        if (!dominates(frame_dominators(frame), block, *predecessor)) return *entry;
    }
    return block->id ? reach : *entry;
}

static void frame_walk(Walk *walk, Frame *frame, const Reach *entry) {
    Arena *arena = walk->analysis.arena;
    frame->notes = arena_array(arena, Note, frame->function->value_count);
    frame->at_end = arena_array(arena, Reach, frame->function->blocks.count);
    ir_each_block (block, frame->function) {
        Reach *reach = &frame->at_end[block->id];
        *reach = block_reach(frame, block, entry);
        ir_each (value, block) {
            Ref instruction = {frame, value};
            if (value->op == IR_CALL) call_visit(walk, instruction, reach);
            if (value->op == IR_RETURN) vec_push(arena, &frame->returns, value);
            sources_note(instruction);
            if (reach->is_dead) continue;
            if (value->op == IR_CHECK) reach_check(reach, instruction);
            vec_push(arena, &walk->instructions, instruction);
            exchanges_note(walk->exchanges, instruction, reach);
            shared_cells_note(&walk->shared_cells, instruction, reach);
            if (value->op == IR_STORE && ir_is_shared(pointer_root(ref_operand(instruction, 0)).value))
                vec_push(arena, &walk->shared_stores, (Effect){instruction, *reach});
            if (has_effect(instruction))
                vec_push(arena, &walk->effects, (Effect){instruction, reach_close(&walk->analysis, *reach)});
        }
    }
    ir_each_instruction (value, frame->function) uses_note(walk, (Ref){frame, value});
}

// Whether every thread along an axis, in its block or in the grid, would only repeat what the first thread
// does.
static bool is_repetition(Walk *walk, Ref effect, int axis, bool in_grid) {
    IrOp op = effect.value->op;
    if (op == IR_ATOMIC || op == IR_PRINTF || op == IR_ASM || op == IR_CALL) return false;
    if (!((walk->used.thread | walk->used.grid) >> axis & 1)) return true;
    if (effect.frame->caller) return false;
    Uniformity *uniformity = &walk->uniformities[in_grid];
    if (!uniformity->values)
        *uniformity = uniformity_find(walk->analysis.arena, walk->analysis.kernel,
                                      (UniformityQuery){.axes = 7, .block_axes = in_grid ? 7 : 0});
    return !(varying_axes(uniformity, effect.value) >> axis & 1);
}

static Axes axes_within_block(const Walk *walk) { return walk->used.thread | walk->used.global; }

// An effect's bound, with defaults where it has no guard. A kernel that reads some index, but not blockIdx or
// globalIdx along this axis, is taken to be written for one block there. Likewise, one that cannot tell a
// block's threads apart along the axis is written for a width of one.
static Bound effect_bound(Walk *walk, const Effect *effect, int axis) {
    Bound bound = effect->reach.axes[axis];
    const Formula *one = formula_literal(&walk->analysis.formulas, 1);
    Axes read = walk->used.thread | walk->used.grid;
    if (!bound.threads && is_repetition(walk, effect->instruction, axis, true))
        return (Bound){one, one, .is_tested = true};
    if (read && !(read >> axis & 1)) return (Bound){one, one, .is_tested = false};
    if (read && !(walk->used.grid >> axis & 1))
        bound.threads = block_size_of(&walk->analysis, (uint32_t)axis);
    bool is_batch = axes_within_block(walk) && !(axes_within_block(walk) >> axis & 1);
    if (!bound.width && bound.threads && (is_batch || is_repetition(walk, effect->instruction, axis, false)))
        bound.width = one;
    return bound;
}

static bool kernel_assumes_one_warp(const Walk *walk) {
    bool found = false;
    vec_each (write, &walk->effects) found |= write_assumes_one_warp(write->instruction, &write->reach);
    vec_each (write, &walk->shared_stores) found |= write_assumes_one_warp(write->instruction, &write->reach);
    return found;
}

// Makes the width undecided for any block that does not suit the kernel's shared arrays, or that is wider
// than the one warp which it assumes.
static const Formula *width_restrict(Walk *walk, const Formula *width, int axis) {
    Formulas *formulas = &walk->analysis.formulas;
    const Formula *size = block_size_of(&walk->analysis, 0), *warp = formula_literal(formulas, WARP_SIZE);
    width = formula_max(formulas, width, walk->shared_cells.widths[axis]);
    if (axis || !kernel_assumes_one_warp(walk)) return width;
    return formula_provided(formulas, formula_max(formulas, width, warp), size, warp);
}

static ImageAxis axis_describe(Walk *walk, int axis, Map *indices, ImageExpressions *list) {
    Formulas *formulas = &walk->analysis.formulas;
    const Formula *one = formula_literal(formulas, 1);
    ImageAxis described = {.reads = axes_within_block(walk) >> axis & 1 ? IMAGE_READS_THREADS
                                    : walk->used.grid >> axis & 1       ? IMAGE_READS_BLOCKS
                                                                        : IMAGE_READS_NOTHING};
    Reach all = {.is_dead = true};
    bool is_bounded = walk->effects.count;
    vec_each (effect, &walk->effects) {
        Reach reach = {0};
        reach.axes[axis] = effect_bound(walk, effect, axis);
        all = reach_join(&walk->analysis, all, &reach);
        is_bounded &= effect->reach.axes[axis].threads != NULL;
    }
    Bound bound = all.is_dead && !described.reads ? (Bound){one, one, .is_tested = true} : all.axes[axis];
    const Formula *width =
        walk->cooperates ? exchange_width(&walk->analysis, &walk->exchanges[axis], &bound, (uint32_t)axis)
                         : bound.width;
    if (width) width = width_restrict(walk, width, axis);
    Arena *arena = walk->analysis.kernel->module->arena;
    if (bound.threads) described.threads = formula_export(formulas, indices, bound.threads, arena, list);
    if (described.threads && width && width != one)
        described.width = formula_export(formulas, indices, width, arena, list);
    if (bound.extent) described.extent = formula_export(formulas, indices, bound.extent, arena, list);
    described.needs_block = described.threads && width != one && !described.width;
    described.guard = is_bounded && described.threads ? IMAGE_BOUNDED
                      : bound.is_tested               ? IMAGE_GUARDED
                      : walk->tested >> axis & 1      ? IMAGE_PARTLY_GUARDED
                                                      : IMAGE_UNGUARDED;
    return described;
}

// The axes along which every effect is guarded by globalIdx against the data's size, and not by threadIdx.
static Axes axes_elementwise(const Walk *walk) {
    Axes axes = 7;
    vec_each (effect, &walk->effects)
        for (int axis = 0; axis < 3; axis++) {
            const Bound *bound = &effect->reach.axes[axis];
            if (bound->in_block || formula_is_literal(bound->threads) || bound->threads->reads_block)
                axes &= ~(1U << axis);
        }
    return axes;
}

ImageGuards guards_find(Arena *scratch, IrFunction *kernel) {
    Walk walk = {.analysis = {scratch, kernel, .formulas = {.arena = scratch}}};
    Frame frame = {&walk.analysis, .function = kernel};
    walk.shared_cells.analysis = &walk.analysis;
    frame_walk(&walk, &frame, &(Reach){0});
    shared_cells_compare(&walk.shared_cells, axes_elementwise(&walk));
    warp_results_trace(&walk.analysis, &walk.instructions);
    ImageGuards guards = {.blocks = walk.cooperates && (walk.used.thread || walk.used.grid)
                                        ? IMAGE_BLOCKS_COOPERATE
                                    : walk.cooperates || walk.used.shows_blocks ? IMAGE_BLOCKS_VISIBLE
                                                                                : IMAGE_BLOCKS_HIDDEN};
    Map indices = {0};
    for (int axis = 0; axis < 3; axis++)
        guards.axes[axis] = axis_describe(&walk, axis, &indices, &guards.expressions);
    return guards;
}
