// Where each thread of a block fills its own cell of a shared array, constants in the kernel may say how many
// cells there are, as in `t[threadIdx.x + 128]` or a tree of distances from 64 down. A narrower block then
// leaves cells unwritten that are read, and a wider one fills cells that nobody reads, or overruns the array.
// So this compares what is written with what is read, in each dimension of each array.
#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"

enum { INDEX_DEPTH = 6, LARGEST_CONSTANT = 1 << 20 };

typedef struct Footprint {
    int axis;               // whose threads lie along the dimension
    const Formula *spread;  // the cells that they take, one each; NULL if no store does that
    const Formula *written; // the end of all the stores
    int64_t read;           // the end of the loads that constants bound
    bool reads_own;         // each thread reads near its own cell, however many there are
    bool has_tree;          // the loads combine cells at distances that double or halve
    bool is_unknown;        // some access is of another kind, or follows blockDim
} Footprint;

typedef struct Access {
    Ref instruction;
    const Reach *reach;
} Access;

static bool is_small_literal(const Formula *formula) {
    return formula_is_literal(formula) && formula_value(formula) >= -LARGEST_CONSTANT &&
           formula_value(formula) <= LARGEST_CONSTANT;
}

// Zero unless the value is a small positive constant.
static int64_t count_of(Ref ref) {
    const Formula *formula = formula_of(ref);
    return is_small_literal(formula) && formula_value(formula) > 0 ? formula_value(formula) : 0;
}

static Ref ref_unextend(Ref ref) {
    for (ref = ref_resolve(ref); ir_is_extension(ref.value);) ref = ref_resolve(ref_operand(ref, 0));
    return ref;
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

// How many cells a tree combines, if the phi is its distance: twice the largest. Zero if it is no such thing,
// and -1 if constants do not decide.
static int64_t distance_span(Ref instruction, Ref phi) {
    const IrBlock *header = phi.value->block;
    if (header->predecessors.count != 2 || !block_is_header(header)) return 0;
    uint32_t latch = header->predecessors.items[1]->id >= header->id;
    Ref next = ref_operand(phi, latch);
    IrOp op = next.value->op;
    bool rises = op == IR_MUL || op == IR_SHL, is_shift = ir_op_is(op, OP_SHIFT);
    if (!rises && !ir_op_is(op, OP_SHIFT | OP_QUOTIENT)) return 0;
    int64_t distance = count_of(ref_operand(phi, !latch)),
            limit = rises ? guards_limit(instruction, phi.value) : distance;
    if (!distance || limit <= 0 || count_of(ref_operand(next, 1)) != (is_shift ? 1 : 2)) return -1;
    while (2 * distance < limit) distance *= 2;
    return 2 * distance;
}

static int64_t tree_span(Ref instruction, Ref index, int depth) {
    index = ref_resolve(index);
    if (index.value->op == IR_PHI) return distance_span(instruction, index);
    int64_t span = 0;
    for (uint32_t i = 0; depth && !span && ir_is_pure(index.value) && i < index.value->operand_count; i++)
        span = tree_span(instruction, ref_operand(index, i), depth - 1);
    return span;
}

// A form that reads nothing but threadIdx.
static const Affine *thread_form(Ref index) {
    const Affine *form = affine_of(index);
    for (int axis = 0; form && axis < 3; axis++)
        if (form->factors[axis][INDEX_GLOBAL] || form->factors[axis][INDEX_BLOCK]) return NULL;
    return form && !form->step ? form : NULL;
}

// A lane's number is its thread's, where a guard keeps to the first warp.
static Ref lane_unwrap(Ref index, const Bound *bound) {
    IrOp op = index.value->op;
    if (!ir_op_is(op, OP_REMAINDER) && op != IR_AND) return index;
    int64_t lanes = count_of(ref_operand(index, 1)) + (op == IR_AND);
    const Formula *limit = bound->in_block;
    return limit && formula_is_literal(limit) && formula_value(limit) <= lanes ? ref_operand(index, 0)
                                                                               : index;
}

// The largest value of a load's index, as far as constants decide it.
static int64_t load_last(Footprint *footprint, Access load, Ref index) {
    index = ref_unextend(index);
    int64_t limit = guards_limit(load.instruction, index.value),
            span = limit ? 0 : tree_span(load.instruction, index, INDEX_DEPTH);
    footprint->has_tree |= span > 0;
    footprint->is_unknown |= limit < 0 || span < 0;
    if (limit || span) return limit + span - 1;
    const Affine *form = thread_form(lane_unwrap(index, &load.reach->axes[0]));
    footprint->is_unknown |= !form || form->divisor || !is_small_literal(form->constant);
    if (footprint->is_unknown) return 0;
    int64_t last = formula_value(form->constant);
    for (int axis = 0; axis < 3; axis++) {
        const Formula *factor = form->factors[axis][INDEX_THREAD], *count = load.reach->axes[axis].in_block;
        if (!factor || formula_is_negative(factor)) continue;
        if (!count) {
            footprint->reads_own = true;
            return 0;
        }
        footprint->is_unknown |= !is_small_literal(factor) || !is_small_literal(count);
        if (!footprint->is_unknown) last += formula_value(factor) * (formula_value(count) - 1);
    }
    return last;
}

// One past the largest index, given how many threads there are along each axis.
static const Formula *form_end(Formulas *formulas, const Affine *form, const Formula *const counts[3]) {
    const Formula *end = formula_add(formulas, form->constant, formula_literal(formulas, 1));
    for (int axis = 0; axis < 3; axis++) {
        const Formula *factor = form->factors[axis][INDEX_THREAD],
                      *last = formula_add(formulas, counts[axis], formula_literal(formulas, -1));
        if (counts[axis] && !formula_is_negative(factor))
            end = formula_add(formulas, end, formula_multiply(formulas, factor, last));
    }
    return form->divisor ? formula_count_below(formulas, form->divisor, end) : end;
}

static void width_require(Footprints *footprints, int axis, const Formula *a, const Formula *b) {
    Formulas *formulas = &footprints->analysis->formulas;
    footprints->widths[axis] = formula_max(formulas, footprints->widths[axis],
                                           formula_provided(formulas, formula_literal(formulas, 1), a, b));
}

// `room` is the dimension's extent, or zero where the launch decides it.
static void store_note(Footprints *footprints, Footprint *footprint, Access store, const Affine *form,
                       int64_t room) {
    Formulas *formulas = &footprints->analysis->formulas;
    const Formula *counts[3], *working[3], *packed[3] = {0};
    int own = -1;
    for (int axis = 3; axis-- > 0;) {
        const Bound *bound = &store.reach->axes[axis];
        const Formula *size = block_size_of(footprints->analysis, (uint32_t)axis),
                      *factor = form->factors[axis][INDEX_THREAD];
        counts[axis] = bound->in_block ? formula_min(formulas, size, bound->in_block) : size;
        working[axis] = bound->threads ? formula_min(formulas, counts[axis], bound->threads) : counts[axis];
        if (!factor || bound->in_block || (formula_value(factor) != 1 && !factor->reads_block)) continue;
        packed[axis] = size;
        if (formula_is_literal(factor)) own = axis;
    }
    const Formula *end = form_end(formulas, form, counts);
    footprint->written = formula_max(formulas, footprint->written, end);
    if (own < 0) return;
    Affine unshifted = *form;
    unshifted.constant = NULL;
    const Formula *spread = formula_min(formulas, end, form_end(formulas, &unshifted, packed));
    footprint->spread = formula_max(formulas, footprint->spread, spread);
    footprint->axis = own;
    if (room)
        width_require(footprints, own, form_end(formulas, form, working), formula_literal(formulas, room));
}

static Footprint *footprint_obtain(Footprints *footprints, const IrValue *array, int64_t stride) {
    Arena *arena = footprints->analysis->arena;
    uint64_t key[] = {array_key(array), (uint64_t)stride};
    MapEntry *entry = map_enter(arena, &footprints->by_dimension, key, sizeof key);
    if (!entry->value) vec_push(arena, &footprints->all, entry->value = arena_new(arena, Footprint));
    return entry->value;
}

typedef struct Subscript {
    Ref index;
    int64_t stride;
} Subscript;

typedef Vec(Subscript) Subscripts;

// From the innermost. Neighbours have one stride where a pointer was moved before it was indexed.
static Subscripts subscripts_find(Arena *arena, Ref pointer) {
    Subscripts subscripts = {0};
    for (pointer = ref_resolve(pointer); pointer.value->op == IR_ELEMENT;
         pointer = ref_resolve(ref_operand(pointer, 0)))
        for (uint32_t i = pointer.value->operand_count; i > 1;) {
            i -= 2;
            vec_push(arena, &subscripts,
                     (Subscript){ref_operand(pointer, i), element_stride(pointer.value, i)});
        }
    return subscripts;
}

static void dimension_load(Footprint *footprint, Access load, const Subscript *first, const Subscript *end) {
    int64_t last = 0;
    for (const Subscript *part = first; part < end; part++) last += load_last(footprint, load, part->index);
    if (last >= footprint->read) footprint->read = last + 1;
}

static void dimension_store(Footprints *footprints, Footprint *footprint, Access store,
                            const Subscript *first, const Subscript *end, int64_t room) {
    const Formula *one = formula_literal(&footprints->analysis->formulas, 1);
    Affine sum = {0};
    for (const Subscript *part = first; part < end; part++) {
        if (tree_span(store.instruction, part->index, INDEX_DEPTH)) return; // it updates what was filled
        const Affine *form = thread_form(part->index);
        if (form && part == first) sum = *form;
        if (form && (part == first || affine_add(footprints->analysis, &sum, form, one))) continue;
        footprint->is_unknown = true;
        return;
    }
    store_note(footprints, footprint, store, &sum, room);
}

static void access_note(Footprints *footprints, Access access, uint32_t operand, bool writes) {
    Ref pointer = ref_operand(access.instruction, operand);
    const IrValue *array = pointer_root(pointer).value;
    if (!value_is_shared(array)) return;
    Subscripts subscripts = subscripts_find(footprints->analysis->arena, pointer);
    int64_t size = array->op == IR_GLOBAL ? (int64_t)array->as.global->size : 0;
    for (uint32_t i = 0, next = 0; i < subscripts.count; i = next) {
        const Subscript *first = &subscripts.items[i];
        while (next < subscripts.count && subscripts.items[next].stride == first->stride) next++;
        const Subscript *end = subscripts.items + next;
        Footprint *footprint = footprint_obtain(footprints, array, first->stride);
        int64_t outer = next < subscripts.count && end->stride > first->stride ? end->stride : size;
        if (writes)
            dimension_store(footprints, footprint, access, first, end,
                            first->stride > 0 ? outer / first->stride : 0);
        else
            dimension_load(footprint, access, first, end);
    }
}

void footprints_note(Footprints *footprints, Ref instruction, const Reach *reach) {
    IrOp op = instruction.value->op;
    Access access = {instruction, reach};
    if (op == IR_STORE || op == IR_COPY || op == IR_ZERO || op == IR_ATOMIC)
        access_note(footprints, access, 0, true);
    if (op == IR_LOAD || op == IR_COPY) access_note(footprints, access, op == IR_COPY, false);
}

void footprints_compare(Footprints *footprints) {
    vec_each (at, &footprints->all) {
        const Footprint *footprint = *at;
        if (!footprint->spread || !footprint->read || footprint->is_unknown) continue;
        const Formula *read = formula_literal(&footprints->analysis->formulas, footprint->read);
        width_require(footprints, footprint->axis, read, footprint->written);
        if (footprint->has_tree || !footprint->reads_own)
            width_require(footprints, footprint->axis, footprint->spread, read);
    }
}
