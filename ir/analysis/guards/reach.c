// Which threads take a branch. Its condition is taken apart into inequalities between affine forms, which
// bounds.c solves.
#include "ir/analysis/guards/frame.h"

enum { CONDITION_FUEL = 64, MOST_ARMS = 8 };
enum { LARGEST_DIVISOR = INT32_MAX }; // a larger divisor may have saturated the form that it scales

typedef struct Comparison {
    IrOp op;
    Ref sides[2];
} Comparison;

static bool is_unsigned(IrOp op) { return ir_op_is(op, OP_UNSIGNED); }

// Narrows `reach` by the ordering `a op b`. Returns false if the sides have no affine forms.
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
    reach_limit(analysis, reach, &form);
    // An index that is missing from the form was inside a quotient.
    Axes rising = sources_of(a).rising | sources_of(b).rising;
    for (int axis = 0; axis < 3; axis++)
        reach->axes[axis].is_tested |= rising >> axis & 1 && !affine_reads(&form, axis);
    return true;
}

// For a comparison that cannot be solved: marks as tested each axis with whose index the value grows.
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

// Narrows `reach` by a comparison, or by a negation, conjunction or disjunction of conditions.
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

// The arms of a select, of a phi outside a loop's header or of a call are the values that it chooses among.
// Returns zero for any other value, and for too many arms.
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

// Whether a side is a max or a min that splits the comparison in two: `max(a, b) < c` means `a < c && b < c`.
static bool side_splits(const Comparison *comparison, int side) {
    static const IrOp extremes[2][2] = {{IR_SMAX, IR_SMIN}, {IR_UMAX, IR_UMIN}};
    return ir_op_is(comparison->op, OP_ORDERING) &&
           comparison->sides[side].value->op == extremes[is_unsigned(comparison->op)][side];
}

// One side of a comparison, without the extensions that do not change the result.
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
