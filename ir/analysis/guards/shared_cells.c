// Where each thread of a block fills its own cell of a shared array, constants in the kernel may say how many
// cells there are, as in `t[threadIdx.x + 128]` or a tree of distances from 64 down. A narrower block then
// leaves cells unwritten that are read, and a wider one fills cells that nobody reads, or overruns the array.
// So this compares what is written with what is read, in each dimension of each array.
#include "ir/analysis/guards/frame.h"
#include "ir/edit.h"

#include <stdlib.h>

// `read` and `written` are one past the largest offset, in bytes, that a shared array is accessed at by a
// constant address.
typedef struct SharedArray {
    int64_t read, written;
    uint32_t dimensions; // how many dimensions the other accesses index
    bool is_divided;     // some of those accesses start from a constant offset within the array
} SharedArray;

// The cells that are written and read along one dimension of a shared array.
typedef struct DimensionCells {
    const SharedArray *array;
    int64_t stride;
    int axis;               // the thread axis that indexes the dimension
    const Formula *owned;   // how many cells the threads fill, one each; NULL if no store does that
    const Formula *written; // one past the last cell that is stored to
    // One past the last cell that is loaded, among the loads whose range does not depend on the block.
    const Formula *read;
    int64_t distances[2]; // the two largest distances at which every thread reads from its own cell
    bool reads_own;       // each thread reads near its own cell, so those loads suit any block
    bool has_halo;        // the threads' own cells do not start at the first
    bool has_tree;        // the loads combine cells at distances that double or halve
    bool is_unknown;      // some access is of another kind, or depends on blockDim
} DimensionCells;

typedef struct SharedAccess {
    Ref instruction;
    const Reach *reach;
} SharedAccess;

// A form that reads nothing but threadIdx.
static const Affine *thread_form(Ref index) {
    const Affine *form = affine_of(index);
    for (int axis = 0; form && axis < 3; axis++)
        if (form->factors[axis][INDEX_GLOBAL] || form->factors[axis][INDEX_BLOCK]) return NULL;
    return form && !form->step ? form : NULL;
}

// `threadIdx.x % 32` is just threadIdx.x, under a guard that admits only the first warp.
static Ref lane_unwrap(Ref index, const Bound *bound) {
    IrOp op = index.value->op;
    if (!ir_op_is(op, OP_REMAINDER) && op != IR_AND) return index;
    int64_t lanes = small_positive_of(ref_operand(index, 1)) + (op == IR_AND);
    const Formula *limit = bound->in_block;
    return limit && formula_is_literal(limit) && formula_value(limit) <= lanes ? ref_operand(index, 0)
                                                                               : index;
}

// The largest value of a load's index, as far as constants decide it. A threadIdx in it that no guard bounds
// counts as zero, and `*is_own` is set.
static int64_t load_last(DimensionCells *cells, SharedAccess load, Ref index, bool *is_own) {
    index = ref_unextend(index);
    int64_t limit = index_limit(load.instruction, index);
    cells->is_unknown |= limit < 0;
    Distance distance = distance_find(index);
    cells->has_tree |= limit < 0 && distance.source.value;
    if (limit) return limit - 1;
    if (distance.source.value) {
        const Formula *span = tree_span(load.instruction, distance);
        cells->read = formula_max(&index.frame->analysis->formulas, cells->read, span);
        cells->has_tree = true;
        cells->is_unknown |= !span;
        return 0;
    }
    const Affine *form = thread_form(lane_unwrap(index, &load.reach->axes[0]));
    cells->is_unknown |= !form || form->divisor || !is_small_literal(form->constant);
    if (cells->is_unknown) return 0;
    int64_t last = formula_value(form->constant);
    for (int axis = 0; axis < 3; axis++) {
        const Formula *factor = form->factors[axis][INDEX_THREAD], *count = load.reach->axes[axis].in_block;
        if (!factor || formula_is_negative(factor)) continue;
        int64_t working = axis || count ? 0 : tree_threads(load.instruction);
        if (working > 0) count = formula_literal(&index.frame->analysis->formulas, working);
        cells->has_tree |= working > 0;
        *is_own |= !count;
        cells->is_unknown |= count && (!is_small_literal(factor) || !is_small_literal(count));
        if (count && !cells->is_unknown) last += formula_value(factor) * (formula_value(count) - 1);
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

// Rules out every block for which `a <= b` does not hold.
static void width_require(SharedCells *shared_cells, int axis, const Formula *a, const Formula *b) {
    Formulas *formulas = &shared_cells->analysis->formulas;
    shared_cells->widths[axis] = formula_max(formulas, shared_cells->widths[axis],
                                             formula_provided(formulas, formula_literal(formulas, 1), a, b));
}

// `room` is the dimension's extent, or zero where the launch decides it.
static void store_note(SharedCells *shared_cells, DimensionCells *cells, SharedAccess store,
                       const Affine *form, int64_t room) {
    Formulas *formulas = &shared_cells->analysis->formulas;
    const Formula *counts[3], *working[3], *packed[3] = {0};
    int own = -1;
    for (int axis = 3; axis-- > 0;) {
        const Bound *bound = &store.reach->axes[axis];
        const Formula *size = block_size_of(shared_cells->analysis, (uint32_t)axis),
                      *factor = form->factors[axis][INDEX_THREAD];
        counts[axis] = bound->in_block ? formula_min(formulas, size, bound->in_block) : size;
        working[axis] = bound->threads ? formula_min(formulas, counts[axis], bound->threads) : counts[axis];
        bool is_one = formula_is_literal(factor) && formula_value(factor) == 1;
        if (!factor || bound->in_block || (!is_one && !factor->reads_block)) continue;
        packed[axis] = size;
        if (is_one) own = axis;
    }
    const Formula *end = form_end(formulas, form, counts);
    cells->written = formula_max(formulas, cells->written, end);
    if (own < 0) return;
    Affine unshifted = *form;
    unshifted.constant = NULL;
    const Formula *owned = formula_min(formulas, end, form_end(formulas, &unshifted, packed));
    cells->owned = formula_max(formulas, cells->owned, owned);
    cells->axis = own;
    cells->has_halo |= form->constant != NULL;
    if (room)
        width_require(shared_cells, own, form_end(formulas, form, working), formula_literal(formulas, room));
}

static SharedArray *array_obtain(SharedCells *shared_cells, const IrValue *shared) {
    Arena *arena = shared_cells->analysis->arena;
    MapEntry *entry =
        map_enter(arena, &shared_cells->arrays, &(uint64_t){array_key(shared)}, sizeof(uint64_t));
    if (!entry->value) entry->value = arena_new(arena, SharedArray);
    return entry->value;
}

static DimensionCells *cells_obtain(SharedCells *shared_cells, SharedArray *array, int64_t stride) {
    Arena *arena = shared_cells->analysis->arena;
    uint64_t key[] = {(uintptr_t)array, (uint64_t)stride};
    MapEntry *entry = map_enter(arena, &shared_cells->by_dimension, key, sizeof key);
    if (entry->value) return entry->value;
    DimensionCells *cells = entry->value =
        arena_copy(arena, &(DimensionCells){array, .stride = stride}, sizeof *cells);
    vec_push(arena, &shared_cells->all, cells);
    array->dimensions++;
    return cells;
}

typedef struct Subscript {
    Ref index;
    int64_t stride;
} Subscript;

typedef struct SharedAddress {
    // From the innermost; pointer arithmetic gives several in a row the same stride.
    Vec(Subscript) subscripts;
    int64_t offset, base; // the constant bytes that are added after the subscripts, and before them
} SharedAddress;

static SharedAddress address_split(Arena *arena, Ref pointer) {
    SharedAddress address = {0};
    for (pointer = ref_resolve(pointer); pointer.value->op == IR_ELEMENT;
         pointer = ref_resolve(ref_operand(pointer, 0)))
        for (uint32_t i = pointer.value->operand_count; i > 1;) {
            i -= 2;
            Subscript subscript = {ref_operand(pointer, i), subscript_stride(pointer.value, i)};
            int64_t bytes = subscript.stride == 1 ? small_positive_of(subscript.index) : 0;
            *(address.subscripts.count ? &address.base : &address.offset) += bytes;
            if (!bytes) vec_push(arena, &address.subscripts, subscript);
        }
    return address;
}

// The subscripts of one dimension, which add up to its index.
typedef struct DimensionIndex {
    const Subscript *first, *end;
    int64_t constant;
    int64_t extent; // zero where the launch decides it
} DimensionIndex;

static void distance_note(int64_t furthest[2], int64_t distance) {
    if (distance > furthest[0]) {
        furthest[1] = furthest[0];
        furthest[0] = distance;
    } else if (distance < furthest[0] && distance > furthest[1]) {
        furthest[1] = distance;
    }
}

static void dimension_load(Formulas *formulas, DimensionCells *cells, SharedAccess load,
                           DimensionIndex dimension) {
    int64_t last = dimension.constant;
    bool is_own = false;
    for (const Subscript *part = dimension.first; part < dimension.end; part++)
        last += load_last(cells, load, part->index, &is_own);
    cells->reads_own |= is_own;
    if (is_own) distance_note(cells->distances, labs(last));
    if (!is_own) cells->read = formula_max(formulas, cells->read, formula_literal(formulas, last + 1));
}

static void dimension_store(SharedCells *shared_cells, DimensionCells *cells, SharedAccess store,
                            DimensionIndex dimension) {
    Formulas *formulas = &shared_cells->analysis->formulas;
    const Formula *one = formula_literal(formulas, 1);
    Affine sum = {0};
    for (const Subscript *part = dimension.first; part < dimension.end; part++) {
        // A step of a tree only updates cells that are already filled.
        if (distance_find(part->index).source.value) return;
        const Affine *form = thread_form(part->index);
        if (form && part == dimension.first) sum = *form;
        if (form && (part == dimension.first || affine_add(shared_cells->analysis, &sum, form, one)))
            continue;
        cells->is_unknown = true;
        return;
    }
    affine_add(shared_cells->analysis, &sum,
               &(Affine){.constant = formula_literal(formulas, dimension.constant)}, one);
    store_note(shared_cells, cells, store, &sum, dimension.extent);
}

// A load through a pointer that walks along a shared array counts as one at the furthest constant address.
static void walk_note(SharedCells *shared_cells, Ref load, Ref pointer) {
    PointerWalk walk = pointer_walk_find(load, pointer_root(pointer));
    const IrValue *shared = walk.start.value ? pointer_root(walk.start).value : NULL;
    if (!shared || !ir_is_shared(shared)) return;
    Arena *arena = shared_cells->analysis->arena;
    SharedAddress start = address_split(arena, walk.start);
    int64_t shift = 0; // of the load from the walking pointer
    if (start.subscripts.count ||
        (pointer.value->op == IR_ELEMENT && !ir_element_offset(pointer.value, &shift)))
        return;
    int64_t last = start.offset;
    if (walk.step > 0 && walk.limit.value) {
        SharedAddress limit = address_split(arena, walk.limit);
        if (limit.subscripts.count || pointer_root(walk.limit).value != shared) return;
        last = limit.offset - (walk.reaches_limit ? 0 : walk.step);
    } else if (walk.step > 0) {
        if (walk.trips <= 0) return;
        last += (walk.trips - 1) * walk.step;
    }
    last += shift;
    SharedArray *array = array_obtain(shared_cells, shared);
    if (last >= array->read) array->read = last + 1;
}

static void access_note(SharedCells *shared_cells, SharedAccess access, uint32_t operand, bool writes) {
    Ref pointer = ref_operand(access.instruction, operand);
    const IrValue *shared = pointer_root(pointer).value;
    if (shared->op == IR_PHI && !writes) walk_note(shared_cells, access.instruction, pointer);
    if (!ir_is_shared(shared)) return;
    SharedArray *array = array_obtain(shared_cells, shared);
    SharedAddress address = address_split(shared_cells->analysis->arena, pointer);
    int64_t *reached = writes ? &array->written : &array->read;
    if (!address.subscripts.count && address.offset >= *reached) *reached = address.offset + 1;
    array->is_divided |= address.base != 0;
    int64_t size = shared->op == IR_GLOBAL ? (int64_t)shared->as.global->size : 0;
    for (uint32_t i = 0, next = 0; i < address.subscripts.count; i = next) {
        const Subscript *items = address.subscripts.items;
        int64_t stride = items[i].stride;
        while (next < address.subscripts.count && items[next].stride == stride) next++;
        int64_t outer =
            next < address.subscripts.count && items[next].stride > stride ? items[next].stride : size;
        DimensionIndex dimension = {items + i, items + next, !i && stride > 0 ? address.offset / stride : 0,
                                    stride > 0 ? outer / stride : 0};
        DimensionCells *cells = cells_obtain(shared_cells, array, stride);
        if (writes)
            dimension_store(shared_cells, cells, access, dimension);
        else
            dimension_load(&shared_cells->analysis->formulas, cells, access, dimension);
    }
}

void shared_cells_note(SharedCells *shared_cells, Ref instruction, const Reach *reach) {
    IrOp op = instruction.value->op;
    SharedAccess access = {instruction, reach};
    if (op == IR_STORE || op == IR_COPY || op == IR_ZERO || op == IR_ATOMIC)
        access_note(shared_cells, access, 0, true);
    if (op == IR_LOAD || op == IR_COPY) access_note(shared_cells, access, op == IR_COPY, false);
}

// Adds the accesses at constant addresses, and recognizes unrolled trees. Both need every access to be known.
static void cells_complete(Formulas *formulas, DimensionCells *cells, bool is_elementwise) {
    const SharedArray *array = cells->array;
    if (array->dimensions == 1 && !array->is_divided && cells->stride > 0) {
        const Formula *stride = formula_literal(formulas, cells->stride);
        cells->read =
            formula_max(formulas, cells->read,
                        formula_count_below(formulas, stride, formula_literal(formulas, array->read)));
        cells->written =
            formula_max(formulas, cells->written,
                        formula_count_below(formulas, stride, formula_literal(formulas, array->written)));
    }
    // If the array has no halo, a load at least a warp away from the thread's own cell is a step of an
    // unrolled tree. But if each thread has its own result it may be a stencil, unless the distances halve.
    int64_t distance = cells->distances[0];
    if (cells->has_halo || distance < WARP_SIZE) return;
    if (is_elementwise && !cells->has_tree && distance != 2 * cells->distances[1]) return;
    cells->has_tree = true;
    cells->read = formula_max(formulas, cells->read, formula_literal(formulas, 2 * distance));
}

// A scan that adapts to the block's size may still read its total from a constant cell, such as `t[63]`,
// which implies that size.
static void total_compare(SharedCells *shared_cells, const DimensionCells *cells) {
    const SharedArray *array = cells->array;
    if (!cells->owned || !cells->has_tree || cells->has_halo || array->dimensions > 1 || array->is_divided ||
        cells->stride <= 0)
        return;
    int64_t count = (array->read + cells->stride - 1) / cells->stride;
    if (!cells->is_unknown || !count || count % WARP_SIZE) return;
    const Formula *implied = formula_literal(&shared_cells->analysis->formulas, count);
    width_require(shared_cells, cells->axis, implied, cells->owned);
    width_require(shared_cells, cells->axis, cells->owned, implied);
}

void shared_cells_compare(SharedCells *shared_cells, Axes elementwise) {
    vec_each (at, &shared_cells->all) {
        DimensionCells *cells = *at;
        bool is_elementwise = elementwise >> cells->axis & 1;
        cells_complete(&shared_cells->analysis->formulas, cells, is_elementwise);
        total_compare(shared_cells, cells);
        const Formula *read = cells->read;
        if (!cells->owned || cells->is_unknown || (formula_is_literal(read) && !formula_value(read)))
            continue;
        width_require(shared_cells, cells->axis, read, cells->written);
        // Reads of so few cells are a window, a segment or a broadcast, and do not imply a block's size.
        if (is_elementwise && formula_is_literal(read) && formula_value(read) <= WARP_SIZE) continue;
        if (cells->has_tree || !cells->reads_own)
            width_require(shared_cells, cells->axis, cells->owned, read);
    }
}
