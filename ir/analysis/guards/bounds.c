// The bounds on the threads that reach a point: combining them, and solving an inequality for the one index
// that it limits.
#include "ir/analysis/guards/frame.h"

static const Formula *bound_meet(Formulas *formulas, const Formula *a, const Formula *b) {
    return a && b ? formula_min(formulas, a, b) : a ? a : b;
}

static const Formula *bound_join(Formulas *formulas, const Formula *a, const Formula *b) {
    return a && b ? formula_max(formulas, a, b) : NULL;
}

Reach reach_join(Analysis *analysis, Reach a, const Reach *b) {
    if (a.is_dead || b->is_dead) return a.is_dead ? *b : a;
    for (int axis = 0; axis < 3; axis++) {
        const Bound *one = &a.axes[axis], *other = &b->axes[axis];
        a.axes[axis] = (Bound){bound_join(&analysis->formulas, one->threads, other->threads),
                               bound_join(&analysis->formulas, one->width, other->width),
                               one->below == other->below ? one->below : NULL,
                               bound_join(&analysis->formulas, one->extent, other->extent),
                               one->is_tested && other->is_tested,
                               bound_join(&analysis->formulas, one->in_block, other->in_block)};
    }
    return a;
}

Reach reach_meet(Analysis *analysis, Reach a, const Reach *b) {
    a.is_dead |= b->is_dead;
    for (int axis = 0; axis < 3; axis++) {
        const Bound *one = &a.axes[axis], *other = &b->axes[axis];
        a.axes[axis] = (Bound){bound_meet(&analysis->formulas, one->threads, other->threads),
                               bound_meet(&analysis->formulas, one->width, other->width),
                               one->below ? one->below : other->below,
                               one->extent,
                               one->is_tested || other->is_tested,
                               bound_meet(&analysis->formulas, one->in_block, other->in_block)};
    }
    return a;
}

// How many indices have `factor * index + step * k + constant < 0`. NULL if the grid's size decides that.
static const Formula *indices_count(Formulas *formulas, const Affine *form, const Formula *factor) {
    const Formula *limit = formula_multiply(formulas, form->constant, formula_literal(formulas, -1));
    const Formula *count =
        formula_provided(formulas, formula_count_below(formulas, factor, limit), NULL, form->step);
    return count->reads_grid ? NULL : count;
}

// Whether a loop with this step is right for any number of threads. A grid-stride loop is, and so is one that
// stays within the `factor` elements of its own thread. Any other is written for one number of threads, and
// more would repeat its work.
static bool step_suits_any_count(const Formula *step, const Formula *factor) {
    if (!step || step->reads_grid) return true;
    return formula_is_literal(step) && formula_value(step) > 0 &&
           formula_value(step) <= (formula_is_literal(factor) ? formula_value(factor) : 1);
}

static void thread_limit(Formulas *formulas, Bound *bound, const Affine *form, const Formula *factor) {
    const Formula *width = !form->step               ? indices_count(formulas, form, factor)
                           : form->step->reads_block ? formula_literal(formulas, 1)
                                                     : NULL;
    bound->width = bound_meet(formulas, bound->width, width);
    if (!form->step) bound->in_block = bound_meet(formulas, bound->in_block, width);
}

// The width for the index `blockIdx * block + threadIdx * thread`. Any block suits it if `block` depends on
// blockDim. Otherwise the width is undecided unless `blockDim * thread` equals `block`.
static const Formula *tile_width(Analysis *analysis, const Formula *block, const Formula *thread,
                                 uint32_t axis) {
    Formulas *formulas = &analysis->formulas;
    const Formula *one = formula_literal(formulas, 1),
                  *filled = formula_multiply(formulas, block_size_of(analysis, axis), thread);
    if (block->reads_block) return one;
    return thread ? formula_provided(formulas, formula_provided(formulas, one, block, filled), filled, block)
                  : NULL;
}

// Narrows `bound`, given that `form` is negative and reads only this axis.
static void axis_limit(Analysis *analysis, Bound *bound, const Affine *form, uint32_t axis) {
    Formulas *formulas = &analysis->formulas;
    const Formula *global = form->factors[axis][INDEX_GLOBAL], *block = form->factors[axis][INDEX_BLOCK],
                  *thread = form->factors[axis][INDEX_THREAD], *size = block_size_of(analysis, axis);
    if (global && (block || thread)) {
        block = formula_add(formulas, block, formula_multiply(formulas, size, global));
        thread = formula_add(formulas, thread, global);
        global = NULL;
    }
    const Formula *factor = global ? global : block ? block : thread;
    if (!factor || formula_is_negative(factor)) return;
    if (!global && !block) return thread_limit(formulas, bound, form, thread);
    bound->is_tested = true;
    if (formula_is_negative(form->step) || formula_is_negative(thread) ||
        (!thread && !step_suits_any_count(form->step, factor)))
        return;
    const Formula *count = indices_count(formulas, form, factor);
    if (count && block)
        count = formula_provided(formulas, formula_multiply(formulas, count, size), NULL, thread);
    if (!count || count->reads_grid) return;
    bound->threads = bound_meet(formulas, bound->threads, count);
    bound->width =
        bound_meet(formulas, bound->width,
                   block ? tile_width(analysis, block, thread, axis) : formula_literal(formulas, 1));
}

// A guard on several axes at once, such as `y * W + x < N`, bounds none of them alone. It is kept for
// reach_close.
void reach_limit(Analysis *analysis, Reach *reach, const Affine *form) {
    int axis_count = affine_reads(form, 0) + affine_reads(form, 1) + affine_reads(form, 2);
    for (uint32_t axis = 0; axis < 3; axis++) {
        Bound *bound = &reach->axes[axis];
        const Formula *factor = form->factors[axis][INDEX_GLOBAL] ? form->factors[axis][INDEX_GLOBAL]
                                                                  : form->factors[axis][INDEX_BLOCK];
        if (axis_count == 1 && affine_reads(form, (int)axis)) axis_limit(analysis, bound, form, axis);
        if (axis_count == 1 || !factor || formula_is_negative(factor)) continue;
        bound->is_tested = true;
        bound->below = arena_copy(analysis->arena, form, sizeof *form);
    }
}

// Replaces the index of each other axis with its largest value. Returns false unless each has a negative
// factor and a bound.
static bool others_substitute(Formulas *formulas, const Reach *reach, Affine *form, int kept) {
    for (int axis = 0; axis < 3; axis++) {
        const Formula **factors = form->factors[axis], *threads = reach->axes[axis].threads;
        if (axis == kept || !affine_reads(form, axis)) continue;
        if (!threads || !formula_is_negative(factors[INDEX_GLOBAL]) || factors[INDEX_BLOCK] ||
            factors[INDEX_THREAD])
            return false;
        const Formula *last = formula_add(formulas, threads, formula_literal(formulas, -1));
        form->constant =
            formula_add(formulas, form->constant, formula_multiply(formulas, factors[INDEX_GLOBAL], last));
        factors[INDEX_GLOBAL] = NULL;
    }
    return true;
}

Reach reach_close(Analysis *analysis, Reach reach) {
    for (int turn = 0; turn < 6; turn++) { // twice, for a chain such as x <= y <= z
        Bound *bound = &reach.axes[turn % 3];
        if (bound->threads || !bound->below) continue;
        Affine form = *bound->below;
        if (others_substitute(&analysis->formulas, &reach, &form, turn % 3))
            axis_limit(analysis, bound, &form, (uint32_t)turn % 3);
    }
    return reach;
}

void reach_check(Reach *reach, Ref check) {
    Axes axes = sources_of(ref_operand(check, 0)).grid;
    const Formula *extent = axes ? formula_of(ref_operand(check, 1)) : NULL;
    for (int axis = 0; extent && !extent->reads_grid && axis < 3; axis++)
        if (axes >> axis & 1 && !reach->axes[axis].threads)
            reach->axes[axis].extent =
                bound_meet(&check.frame->analysis->formulas, reach->axes[axis].extent, extent);
}
