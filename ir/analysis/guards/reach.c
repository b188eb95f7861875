// What a branch says about the threads that take it. A condition is taken apart into inequalities, and each
// of those is solved for the one index that it limits.
#include "ir/analysis/guards/frame.h"

enum { CONDITION_FUEL = 64, MOST_ARMS = 8 };
enum { LARGEST_DIVISOR = INT32_MAX }; // a larger one may have saturated the form that it scales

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

// How many indices have `factor * index + step * k + constant < 0`. NULL if the grid's size decides that.
static const Formula *indices_count(Formulas *formulas, const Affine *form, const Formula *factor) {
    const Formula *limit = formula_multiply(formulas, form->constant, formula_literal(formulas, -1));
    const Formula *count =
        formula_provided(formulas, formula_count_below(formulas, factor, limit), NULL, form->step);
    return count->reads_grid ? NULL : count;
}

// A loop whose stride is neither the grid's nor within one index's share is written for a certain number of
// threads. More would do the same work again.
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

// The blocks that `blockIdx * block + threadIdx * thread` suits: any, if their size is in it, and else those
// whose threads just fill a block's share.
static const Formula *tile_width(Analysis *analysis, const Formula *block, const Formula *thread,
                                 uint32_t axis) {
    Formulas *formulas = &analysis->formulas;
    const Formula *one = formula_literal(formulas, 1),
                  *filled = formula_multiply(formulas, block_size_of(analysis, axis), thread);
    if (block->reads_block) return one;
    return thread ? formula_provided(formulas, formula_provided(formulas, one, block, filled), filled, block)
                  : NULL;
}

// `form` is negative, and reads only this axis.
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

// A guard on several axes at once, such as `y * W + x < N`, does not say how the work is laid over them.
static void form_limit(Analysis *analysis, Reach *reach, const Affine *form) {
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

// Puts in the largest index of each other axis, if all of them are subtracted and bounded.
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

typedef struct Comparison {
    IrOp op;
    Ref sides[2];
} Comparison;

static bool is_unsigned(IrOp op) { return ir_op_is(op, OP_UNSIGNED); }

// `a op b`, for an ordering. Returns false if the sides have no forms.
static bool order_assume(Reach *reach, IrOp op, Ref a, Ref b) {
    Analysis *analysis = a.frame->analysis;
    Formulas *formulas = &analysis->formulas;
    const Affine *left = affine_of(a), *right = left ? affine_of(b) : NULL;
    if (!right) return false;
    const Formula *fixed = is_unsigned(op) ? formula_of(b) : NULL, *minus = formula_literal(formulas, -1);
    if (is_unsigned(op) && !fixed && !affine_is_natural(right)) return false;
    Affine form = *left, limit = fixed ? (Affine){.constant = formula_widen(formulas, fixed, false)} : *right;
    if (op == IR_SLE || op == IR_ULE)
        limit.constant = formula_add(formulas, limit.constant, formula_literal(formulas, 1));
    if (!affine_add(analysis, &form, &limit, minus)) return false;
    if (form.divisor) { // a quotient is negative only if its dividend is, or its divisor
        const Formula *most = formula_multiply(formulas, form.constant, minus);
        most = formula_provided(formulas, most, form.divisor, formula_literal(formulas, LARGEST_DIVISOR));
        form.constant =
            formula_multiply(formulas, formula_provided(formulas, most, NULL, form.divisor), minus);
        form.divisor = NULL;
    }
    form_limit(analysis, reach, &form);
    Axes rising = sources_of(a).rising | sources_of(b).rising; // one that the form has lost was rounded down
    for (int axis = 0; axis < 3; axis++)
        reach->axes[axis].is_tested |= rising >> axis & 1 && !affine_reads(&form, axis);
    return true;
}

// Something that grows with an index is tested in a way that cannot be solved.
static Reach test_assume(Reach reach, Sources sources) {
    for (int axis = 0; axis < 3; axis++) reach.axes[axis].is_tested |= sources.rising >> axis & 1;
    return reach;
}

static Reach comparison_assume(Reach reach, Comparison comparison, int *fuel);

static Reach condition_assume(Reach reach, Ref condition, bool truth, int *fuel) {
    static const IrValue zero = {.op = IR_CONSTANT, .type = IR_I1};
    return comparison_assume(
        reach, (Comparison){truth ? IR_NE : IR_EQ, {condition, {condition.frame, &zero}}}, fuel);
}

// An i1 that is computed from others.
static Reach logic_assume(Reach reach, Ref condition, bool truth, int *fuel) {
    const IrValue *value = condition.value;
    if (ir_is(value, OP_COMPARISON)) {
        IrOp op = truth ? value->op : ir_comparison_inverse(value->op);
        return comparison_assume(
            reach, (Comparison){op, {ref_operand(condition, !truth), ref_operand(condition, truth)}}, fuel);
    }
    if (value->op == IR_XOR && ir_is_constant(value->operands[1]))
        return condition_assume(reach, ref_operand(condition, 0), truth == !value->operands[1]->as.bits,
                                fuel);
    if (value->op != IR_AND && value->op != IR_OR) return test_assume(reach, sources_of(condition));
    Reach first = condition_assume(reach, ref_operand(condition, 0), truth, fuel);
    bool needs_both = truth == (value->op == IR_AND);
    Reach second = condition_assume(needs_both ? first : reach, ref_operand(condition, 1), truth, fuel);
    return needs_both ? second : reach_join(condition.frame->analysis, first, &second);
}

static Reach reach_meet(Analysis *analysis, Reach a, const Reach *b) {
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

// A select, a phi outside a loop's header, or a call has one value for each way that leads to it.
static uint32_t arms_count(Ref ref) {
    const Frame *callee = ref.value->op == IR_CALL ? ref.frame->notes[ref.value->id].callee : NULL;
    uint32_t count = callee ? callee->returns.count
                     : ref.value->op == IR_PHI && !block_is_header(ref.value->block)
                         ? ref.value->operand_count
                     : ref.value->op == IR_SELECT && !formula_of(ref) ? 2
                                                                      : 0;
    return count <= MOST_ARMS ? count : 0;
}

static Reach edge_assume(Frame *frame, const IrBlock *from, const IrBlock *to, int *fuel) {
    if (!from->successors[1]) return frame->at_end[from->id];
    return condition_assume(frame->at_end[from->id], (Ref){frame, from->last->operands[0]},
                            from->successors[0] == to, fuel);
}

// Replaces `*merge` with one of its values, and returns the threads that get it.
static Reach arm_take(Reach reach, Ref *merge, uint32_t arm, int *fuel) {
    Ref whole = *merge;
    Analysis *analysis = whole.frame->analysis;
    if (whole.value->op == IR_SELECT) {
        *merge = ref_operand(whole, 1 + arm);
        return condition_assume(reach, ref_operand(whole, 0), !arm, fuel);
    }
    if (whole.value->op == IR_PHI) {
        *merge = ref_operand(whole, arm);
        Reach edge =
            edge_assume(whole.frame, whole.value->block->predecessors.items[arm], whole.value->block, fuel);
        return reach_meet(analysis, reach, &edge);
    }
    Frame *callee = whole.frame->notes[whole.value->id].callee;
    *merge = (Ref){callee, callee->returns.items[arm]->operands[0]};
    return reach_meet(analysis, reach, &callee->at_end[callee->returns.items[arm]->block->id]);
}

static Reach arms_assume(Reach reach, Comparison comparison, int side, int *fuel) {
    Reach any = {.is_dead = true};
    for (uint32_t arm = 0; arm < arms_count(comparison.sides[side]); arm++) {
        Comparison narrowed = comparison;
        Reach taken = arm_take(reach, &narrowed.sides[side], arm, fuel);
        taken = comparison_assume(taken, narrowed, fuel);
        any = reach_join(comparison.sides[side].frame->analysis, any, &taken);
    }
    return any;
}

// Whether a side that is the larger or the smaller of two values holds the comparison for both.
static bool side_splits(const Comparison *comparison, int side) {
    static const IrOp extremes[2][2] = {{IR_SMAX, IR_SMIN}, {IR_UMAX, IR_UMIN}};
    return ir_op_is(comparison->op, OP_ORDERING) &&
           comparison->sides[side].value->op == extremes[is_unsigned(comparison->op)][side];
}

// Looks through what keeps the comparison's result.
static Ref side_strip(const Comparison *comparison, int side) {
    Ref ref = ref_resolve(comparison->sides[side]);
    bool asks_zero =
        ir_op_is(comparison->op, OP_EQUALITY) && ir_is_integer(comparison->sides[!side].value, 0);
    while (asks_zero ? ir_is_extension(ref.value) : ref.value->op == IR_SEXT && !is_unsigned(comparison->op))
        ref = ref_resolve(ref_operand(ref, 0));
    return ref;
}

static Reach comparison_assume(Reach reach, Comparison comparison, int *fuel) {
    for (int side = 0; side < 2; side++) comparison.sides[side] = side_strip(&comparison, side);
    IrOp op = comparison.op;
    Ref a = comparison.sides[0], b = comparison.sides[1];
    if (ir_is_constant(a.value) && ir_is_constant(b.value))
        reach.is_dead |= !integer_evaluate((IntegerOp)op, 64, 1, a.value->as.bits, b.value->as.bits);
    if (reach.is_dead) return reach;
    if (--*fuel < 0) return test_assume(test_assume(reach, sources_of(a)), sources_of(b));
    for (int side = 0; side < 2; side++) {
        Ref whole = comparison.sides[side];
        if (arms_count(whole)) return arms_assume(reach, comparison, side, fuel);
        if (ir_op_is(op, OP_EQUALITY) && whole.value->type == IR_I1 &&
            ir_is_integer(comparison.sides[!side].value, 0))
            return logic_assume(reach, whole, op == IR_NE, fuel);
        if (!side_splits(&comparison, side)) continue;
        for (uint32_t i = 0; i < whole.value->operand_count; i++) {
            comparison.sides[side] = ref_operand(whole, i);
            reach = comparison_assume(reach, comparison, fuel);
        }
        return reach;
    }
    Sources left = sources_of(a), right = sources_of(b);
    if (op == IR_NE || !(left.grid | left.thread | right.grid | right.thread)) return reach;
    if (op != IR_EQ)
        return order_assume(&reach, op, a, b) ? reach : test_assume(test_assume(reach, left), right);
    order_assume(&reach, IR_SLE, a, b);
    order_assume(&reach, IR_SLE, b, a);
    return reach;
}

Reach reach_of_edge(Frame *frame, const IrBlock *from, const IrBlock *to) {
    return edge_assume(frame, from, to, &(int){CONDITION_FUEL});
}

Reach reach_of_condition(Reach reach, Ref condition) {
    return condition_assume(reach, condition, true, &(int){CONDITION_FUEL});
}

void reach_check(Reach *reach, Ref check) {
    Axes axes = sources_of(ref_operand(check, 0)).grid;
    const Formula *extent = axes ? formula_of(ref_operand(check, 1)) : NULL;
    for (int axis = 0; extent && !extent->reads_grid && axis < 3; axis++)
        if (axes >> axis & 1 && !reach->axes[axis].threads)
            reach->axes[axis].extent =
                bound_meet(&check.frame->analysis->formulas, reach->axes[axis].extent, extent);
}
