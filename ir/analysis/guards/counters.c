// Constant limits on an index into a shared array: from the tests that guard it, and from the loops that
// count, double or halve it.
#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"

#include <stdlib.h>

enum { INDEX_DEPTH = 6, LARGEST_SHIFT = 10 };

// Zero unless the value is a loop's counter that moves by a constant.
static int64_t counter_step(Ref ref) {
    const Affine *form = is_counter(ref.value) ? affine_of(ref) : NULL;
    return form && is_small_literal(form->step) ? formula_value(form->step) : 0;
}

static int64_t limit_meet(int64_t a, int64_t b) { return !a || (b && b < a) ? b : a; }

static int64_t distance_largest(Ref instruction, Ref value);

static bool is_thread_x(const IrValue *value) {
    return value->op == IR_LAUNCH && value->as.launch.kind == IR_THREAD_IDX && !value->as.launch.axis;
}

// The constant that a condition keeps `index` below; zero if there is none, and -1 if the condition tests the
// block's size. If `index` is NULL, returns the largest value of a tree's distance that threadIdx.x is tested
// against.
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
    if (ir_op_is(op, OP_EQUALITY)) {
        bool ends_loop = index && op == IR_NE && ref_unextend(ref_operand(condition, 0)).value == index &&
                         value->block == index->block && counter_step((Ref){condition.frame, index}) > 0;
        return ends_loop ? small_positive_of(ref_operand(condition, 1)) : 0;
    }
    const IrValue *lesser = ref_unextend(ref_operand(condition, !truth)).value;
    if (index ? lesser != index : !is_thread_x(lesser)) return 0;
    Ref greater = ref_operand(condition, truth);
    int64_t limit = index ? small_positive_of(greater) : distance_largest(condition, greater);
    return limit && (op == IR_SLE || op == IR_ULE) ? limit + 1 : limit;
}

// The tightest condition_limit of the branches that dominate an instruction.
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

// A test of an index that is loaded from memory gives the length of a table, and says nothing of the block.
int64_t index_limit(Ref instruction, Ref index) {
    int64_t limit = guards_limit(instruction, index.value);
    if (limit > 0 && is_loaded(index, INDEX_DEPTH)) return -1;
    int64_t start = counter_step(index) < 0 ? small_positive_of(counter_operand(index, false)) : 0;
    return start ? limit_meet(limit, start + 1) : limit;
}

// What a multiplication, a division, a shift or a doubling scales its first operand by; zero if unknown.
static int64_t ratio_of(Ref ref) {
    const IrValue *value = ref.value;
    if (value->op == IR_ADD) return value->operands[0] == value->operands[1] ? 2 : 0;
    if (value->op != IR_MUL && !ir_is(value, OP_SHIFT | OP_QUOTIENT)) return 0;
    int64_t count = small_positive_of(ref_operand(ref, 1));
    if (!ir_is(value, OP_SHIFT)) return count;
    return count && count <= LARGEST_SHIFT ? (int64_t)1 << count : 0;
}

static bool is_division(const IrValue *value) {
    return value->op != IR_SHL && ir_is(value, OP_SHIFT | OP_QUOTIENT);
}

// As in `1 << level`.
static bool is_shift_by_counter(Ref ref) {
    return ir_is(ref.value, OP_SHIFT) && small_positive_of(ref_operand(ref, 0)) &&
           labs(counter_step(ref_unextend(ref_operand(ref, 1)))) == 1;
}

static Distance distance_search(Ref index, int depth) {
    index = ref_resolve(index);
    if (is_shift_by_counter(index)) return (Distance){index, .ratio = 2, .divisor = 1};
    if (is_counter(index.value)) {
        Ref next = counter_operand(index, true);
        if (next.value->op == IR_MUL || ir_is(next.value, OP_SHIFT | OP_QUOTIENT) || ratio_of(next))
            return (Distance){index, .ratio = ratio_of(next), .divisor = 1};
    }
    Distance found = {0};
    if (!depth || index.value->op == IR_PHI || !ir_is_pure(index.value)) return found;
    Ref holder = {0};
    for (uint32_t i = 0; !found.source.value && i < index.value->operand_count; i++)
        found = distance_search(holder = ref_operand(index, i), depth - 1);
    if (!found.source.value) return found;
    bool by_thread = sources_of(index).thread;
    if (is_division(index.value) && !by_thread && found.divisor == 1) found.divisor = ratio_of(index);
    found.is_multiplied |= !is_division(index.value) && ratio_of(index);
    // In `n - 1 - threadIdx.x` the counter is the number of cells, and no distance.
    if (index.value->op == IR_SUB && by_thread && holder.value == index.value->operands[0] &&
        !sources_of(holder).thread && !found.is_multiplied)
        found.divisor *= found.ratio;
    return found;
}

Distance distance_find(Ref index) { return distance_search(index, INDEX_DEPTH); }

// Twice the largest value of a constant that a counter shifts.
static const Formula *shift_span(Ref instruction, Ref shift) {
    Formulas *formulas = &shift.frame->analysis->formulas;
    Ref level = ref_unextend(ref_operand(shift, 1));
    int64_t constant = small_positive_of(ref_operand(shift, 0)), limit = index_limit(instruction, level);
    if (shift.value->op == IR_SHL)
        return limit > 0 && limit <= LARGEST_SHIFT ? formula_literal(formulas, constant << limit) : NULL;
    const Formula *start = counter_step(level) > 0 ? formula_of(counter_operand(level, false)) : NULL;
    if (!start || !formula_is_literal(start) || (uint64_t)formula_value(start) > LARGEST_SHIFT) return NULL;
    return formula_literal(formulas, 2 * (constant >> formula_value(start)));
}

// The largest value of a counter that is multiplied or divided, times its ratio.
static const Formula *counter_span(Ref instruction, Ref counter, int64_t ratio) {
    Formulas *formulas = &counter.frame->analysis->formulas;
    Ref next = counter_operand(counter, true), start = counter_operand(counter, false);
    if (ratio < 2) return NULL;
    if (is_division(next.value)) {
        const Formula *first = formula_of(start);
        if (!first || first->reads_block || first->reads_grid) return NULL;
        return formula_multiply(formulas, formula_widen(formulas, first, true),
                                formula_literal(formulas, ratio));
    }
    int64_t distance = small_positive_of(start), limit = guards_limit(instruction, counter.value);
    if (!distance || limit <= 0) return NULL;
    while (ratio * distance < limit) distance *= ratio;
    return formula_literal(formulas, ratio * distance);
}

const Formula *tree_span(Ref instruction, Distance distance) {
    Formulas *formulas = &instruction.frame->analysis->formulas;
    const Formula *span = is_counter(distance.source.value)
                              ? counter_span(instruction, distance.source, distance.ratio)
                              : shift_span(instruction, distance.source);
    if (!span || !distance.divisor) return NULL;
    return formula_count_below(formulas, formula_literal(formulas, distance.divisor), span);
}

// The largest value of a tree's distance. Zero if `value` is not one, or if that is not known.
static int64_t distance_largest(Ref instruction, Ref value) {
    Distance distance = distance_find(value);
    if (!distance.source.value || distance.is_multiplied || sources_of(value).thread) return 0;
    distance.divisor *= distance.ratio;
    const Formula *largest = tree_span(instruction, distance);
    return is_small_literal(largest) && formula_value(largest) > 0 ? formula_value(largest) : 0;
}

int64_t tree_threads(Ref instruction) { return guards_limit(instruction, NULL); }

static void walk_limit_find(PointerWalk *walk, Ref pointer, const IrBlock *block) {
    if (block->last->op != IR_BRANCH) return;
    Ref test = {pointer.frame, block->last->operands[0]};
    for (uint32_t side = 0; side < 2 && ir_is(test.value, OP_COMPARISON); side++) {
        if (pointer_root(ref_operand(test, side)).value != pointer.value) continue;
        walk->limit = ref_operand(test, !side);
        walk->reaches_limit = test.value->op == IR_ULE;
    }
}

PointerWalk pointer_walk_find(Ref instruction, Ref pointer) {
    PointerWalk walk = {0};
    if (!is_counter(pointer.value)) return walk;
    Ref next = counter_operand(pointer, true);
    if (next.value->op != IR_ELEMENT || next.value->operands[0] != pointer.value ||
        !ir_element_offset(next.value, &walk.step))
        return walk;
    walk.start = counter_operand(pointer, false);
    const IrBlock *header = pointer.value->block;
    walk_limit_find(&walk, pointer, header);
    vec_each (latch, &header->predecessors)
        if ((*latch)->id >= header->id) walk_limit_find(&walk, pointer, *latch);
    ir_each_phi (phi, header) {
        Ref counter = {pointer.frame, phi};
        int64_t step = ir_type_is_integer(phi->type) ? counter_step(counter) : 0;
        int64_t limit =
            labs(step) == 1 && instruction.frame == pointer.frame ? index_limit(instruction, counter) : 0;
        if (limit <= 0) continue;
        bool stops_at_one =
            step < 0 && header->last->op == IR_BRANCH && header->last->operands[0]->op != IR_SLE;
        walk.trips = limit - (step > 0 ? small_positive_of(counter_operand(counter, false)) : stops_at_one);
    }
    return walk;
}
