// How far constants let an index go: by the tests that guard it, and by the loops that count or halve it.
#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"

#include <stdlib.h>

enum { INDEX_DEPTH = 6, LARGEST_SHIFT = 10 };

static bool is_counter(const IrValue *value) {
    return value->op == IR_PHI && value->block->predecessors.count == 2 && block_is_header(value->block);
}

static Ref counter_operand(Ref counter, bool is_next) {
    const IrBlock *header = counter.value->block;
    bool latch = header->predecessors.items[1]->id >= header->id;
    return ref_operand(counter, latch == is_next);
}

// Zero unless the value is a loop's counter that moves by a constant.
static int64_t counter_step(Ref ref) {
    const Affine *form = is_counter(ref.value) ? affine_of(ref) : NULL;
    return form && is_small_literal(form->step) ? formula_value(form->step) : 0;
}

static int64_t limit_meet(int64_t a, int64_t b) { return !a || (b && b < a) ? b : a; }

// The constant that a condition puts `index` below, or zero. One that tests the block's size gives -1.
static int64_t condition_limit(Ref condition, bool truth, const IrValue *index, int depth) {
    const IrValue *value = condition.value;
    if (depth && value->op == (truth ? IR_AND : IR_OR))
        return limit_meet(condition_limit(ref_operand(condition, 0), truth, index, depth - 1),
                          condition_limit(ref_operand(condition, 1), truth, index, depth - 1));
    if (!ir_is(value, OP_COMPARISON)) return 0;
    for (uint32_t side = 0; side < 2; side++) {
        const Formula *formula = formula_of(ref_operand(condition, side));
        if (formula && formula->reads_block) return -1;
    }
    IrOp op = truth ? value->op : ir_comparison_inverse(value->op);
    if (op == IR_NE && value->block == index->block && counter_step((Ref){condition.frame, index}) > 0)
        return ref_unextend(ref_operand(condition, 0)).value == index ? count_of(ref_operand(condition, 1))
                                                                      : 0;
    if (ir_op_is(op, OP_EQUALITY) || ref_unextend(ref_operand(condition, !truth)).value != index) return 0;
    int64_t limit = count_of(ref_operand(condition, truth));
    return limit && (op == IR_SLE || op == IR_ULE) ? limit + 1 : limit;
}

// The same, over the branches that dominate an instruction.
static int64_t guards_limit(Ref instruction, const IrValue *index) {
    enum { MOST_BLOCKS = 64 };
    const Dominators *tree = frame_dominators(instruction.frame);
    const IrBlock *block = instruction.value->block;
    int64_t limit = 0;
    for (int i = 0; i < MOST_BLOCKS && block->id; i++, block = tree->parent[block->id]) {
        const IrBlock *from = block->predecessors.items[0];
        if (block->predecessors.count > 1 || !from->successors[1]) continue;
        limit = limit_meet(limit, condition_limit((Ref){instruction.frame, from->last->operands[0]},
                                                  from->successors[0] == block, index, INDEX_DEPTH));
    }
    return limit;
}

static bool is_loaded(Ref ref, int depth) {
    ref = ref_resolve(ref);
    bool found = ref.value->op == IR_LOAD;
    if (!depth || (ref.value->op == IR_PHI ? ref.value->operand_count > 2 : !ir_is_pure(ref.value)))
        return found;
    for (uint32_t i = 0; i < ref.value->operand_count; i++)
        found |= is_loaded(ref_operand(ref, i), depth - 1);
    return found;
}

// A test of an index from memory says how long a table is, and nothing of the block.
int64_t index_limit(Ref instruction, Ref index) {
    int64_t limit = guards_limit(instruction, index.value);
    if (limit > 0 && is_loaded(index, INDEX_DEPTH)) return -1;
    int64_t start = counter_step(index) < 0 ? count_of(counter_operand(index, false)) : 0;
    return start ? limit_meet(limit, start + 1) : limit;
}

// What a multiplication, a division, a shift or a doubling scales its first operand by; zero if unknown.
static int64_t ratio_of(Ref ref) {
    const IrValue *value = ref.value;
    if (value->op == IR_ADD) return value->operands[0] == value->operands[1] ? 2 : 0;
    if (value->op != IR_MUL && !ir_is(value, OP_SHIFT | OP_QUOTIENT)) return 0;
    int64_t count = count_of(ref_operand(ref, 1));
    if (!ir_is(value, OP_SHIFT)) return count;
    return count && count <= LARGEST_SHIFT ? (int64_t)1 << count : 0;
}

static bool is_division(const IrValue *value) {
    return value->op != IR_SHL && ir_is(value, OP_SHIFT | OP_QUOTIENT);
}

// As in `1 << level`.
static bool is_shift_by_counter(Ref ref) {
    return ir_is(ref.value, OP_SHIFT) && count_of(ref_operand(ref, 0)) &&
           labs(counter_step(ref_unextend(ref_operand(ref, 1)))) == 1;
}

static Distance distance_search(Ref index, int depth) {
    index = ref_resolve(index);
    if (is_shift_by_counter(index)) return (Distance){index, 1};
    if (is_counter(index.value)) {
        Ref next = counter_operand(index, true);
        if (next.value->op == IR_MUL || ir_is(next.value, OP_SHIFT | OP_QUOTIENT) || ratio_of(next))
            return (Distance){index, 1};
    }
    Distance found = {0};
    if (!depth || index.value->op == IR_PHI || !ir_is_pure(index.value)) return found;
    for (uint32_t i = 0; !found.source.value && i < index.value->operand_count; i++)
        found = distance_search(ref_operand(index, i), depth - 1);
    if (found.divisor == 1 && is_division(index.value) && !sources_of(index).thread)
        found.divisor = ratio_of(index);
    return found;
}

Distance distance_find(Ref index) { return distance_search(index, INDEX_DEPTH); }

// Twice the largest value of a constant that a counter shifts.
static const Formula *shift_span(Ref instruction, Ref shift) {
    Formulas *formulas = &shift.frame->analysis->formulas;
    Ref level = ref_unextend(ref_operand(shift, 1));
    int64_t constant = count_of(ref_operand(shift, 0)), limit = index_limit(instruction, level);
    if (shift.value->op == IR_SHL)
        return limit > 0 && limit <= LARGEST_SHIFT ? formula_literal(formulas, constant << limit) : NULL;
    const Formula *start = counter_step(level) > 0 ? formula_of(counter_operand(level, false)) : NULL;
    if (!start || !formula_is_literal(start) || (uint64_t)formula_value(start) > LARGEST_SHIFT) return NULL;
    return formula_literal(formulas, 2 * (constant >> formula_value(start)));
}

// The largest value of a counter that is multiplied or divided, times its ratio.
static const Formula *counter_span(Ref instruction, Ref counter) {
    Formulas *formulas = &counter.frame->analysis->formulas;
    Ref next = counter_operand(counter, true), start = counter_operand(counter, false);
    int64_t ratio = ratio_of(next);
    if (ratio < 2) return NULL;
    if (is_division(next.value)) {
        const Formula *first = formula_of(start);
        if (!first || first->reads_block || first->reads_grid) return NULL;
        return formula_multiply(formulas, formula_widen(formulas, first, true),
                                formula_literal(formulas, ratio));
    }
    int64_t distance = count_of(start), limit = guards_limit(instruction, counter.value);
    if (!distance || limit <= 0) return NULL;
    while (ratio * distance < limit) distance *= ratio;
    return formula_literal(formulas, ratio * distance);
}

const Formula *tree_span(Ref instruction, Distance distance) {
    Formulas *formulas = &instruction.frame->analysis->formulas;
    const Formula *span = is_counter(distance.source.value) ? counter_span(instruction, distance.source)
                                                            : shift_span(instruction, distance.source);
    if (!span || !distance.divisor) return NULL;
    return formula_count_below(formulas, formula_literal(formulas, distance.divisor), span);
}
