// The threads of a block that cooperate do work for each other, which the guards on the effects do not show.
// This finds how wide a block must be for none of that work to be left out.
#include "ir/analysis/guards/frame.h"

static bool index_is_thread(const Affine *index, int axis) {
    const Formula *factor = index && !index->divisor ? index->factors[axis][INDEX_THREAD] : NULL;
    return formula_is_literal(factor) && formula_value(factor) == 1;
}

// Finds how many elements are laid out for threadIdx: 32 in `tile[y][threadIdx.x]` with rows of 32, in
// `tile[threadIdx.y * 32 + threadIdx.x]`, and in a loop from threadIdx.x by steps of 32. Zero if the address
// is not indexed by threadIdx.
static int64_t thread_extent(Ref pointer, int64_t size, int axis) {
    int64_t own = 0;
    for (pointer = ref_resolve(pointer); pointer.value->op == IR_ELEMENT;
         pointer = ref_resolve(ref_operand(pointer, 0))) {
        for (uint32_t i = pointer.value->operand_count; i > 1;) {
            int64_t stride = subscript_stride(pointer.value, i -= 2);
            if (own && stride > own) return stride / own;
            const Affine *index = own ? NULL : affine_of(ref_operand(pointer, i));
            if (!index_is_thread(index, axis)) continue;
            const Formula *row = index->step ? index->step : index->factors[axis ? 0 : 1][INDEX_THREAD];
            if (row) return formula_is_literal(row) ? formula_value(row) : 0;
            own = stride;
        }
    }
    return own > 0 ? size / own : 0;
}

static void bound_note(Formulas *formulas, Exchange *exchange, const Bound *bound, bool by_grid,
                       bool by_thread) {
    if (by_grid && bound->threads)
        exchange->threads = formula_max(formulas, exchange->threads, bound->threads);
    if (by_thread && bound->width) exchange->width = formula_max(formulas, exchange->width, bound->width);
}

static void load_note(Exchange exchanges[3], Ref load, const Reach *reach) {
    Sources sources = sources_of_operands(load);
    if (!(sources.thread | sources.grid) ||
        !pointer_may_outlive_block(ref_operand(load, load.value->op == IR_COPY)))
        return;
    for (int axis = 0; axis < 3; axis++) {
        bool by_thread = sources.thread >> axis & 1;
        bound_note(&load.frame->analysis->formulas, &exchanges[axis], &reach->axes[axis],
                   sources.grid >> axis & 1, by_thread);
        exchanges[axis].has_unbounded_load |= by_thread && !reach->axes[axis].width;
    }
}

static void store_note(Exchange exchanges[3], Ref store, const Reach *reach) {
    const IrValue *root = pointer_root(ref_operand(store, 0)).value;
    if (!ir_is_shared(root)) return;
    int64_t size = root->op == IR_GLOBAL ? (int64_t)root->as.global->size : 0;
    for (int axis = 0; axis < 3; axis++) {
        const Bound *bound = &reach->axes[axis];
        bound_note(&store.frame->analysis->formulas, &exchanges[axis], bound, true, true);
        if (bound->width && !bound->threads) continue;
        int64_t extent = thread_extent(ref_operand(store, 0), size, axis);
        if (extent > exchanges[axis].extent) exchanges[axis].extent = extent;
    }
}

// A comparison whose result is used as a number, as in `block_sum(i < N)`, needs the threads that pass it,
// just as a branch on it would.
static void predicate_note(Exchange exchanges[3], Ref test, const Reach *reach) {
    Sources sources = sources_of(test);
    if (test.value->type != IR_I1 || !(sources.thread | sources.grid)) return;
    Reach passed = reach_of_condition(*reach, test);
    for (int axis = 0; !passed.is_dead && axis < 3; axis++)
        bound_note(&test.frame->analysis->formulas, &exchanges[axis], &passed.axes[axis], true, true);
}

// A kernel that uses blockDim other than as a factor of an index adapts its work to the block's size.
static void size_note(Exchange exchanges[3], const IrValue *value) {
    if (value->op == IR_MUL || value->op == IR_PROBE || ir_is_extension(value)) return;
    ir_each_operand (operand, value) {
        const IrValue *size = ir_is_extension(*operand) ? (*operand)->operands[0] : *operand;
        if (size->op == IR_LAUNCH && size->as.launch.kind == IR_BLOCK_DIM)
            exchanges[size->as.launch.axis].adapts = true;
    }
}

void exchanges_note(Exchange exchanges[3], Ref instruction, const Reach *reach) {
    IrOp op = instruction.value->op;
    if (op == IR_LOAD || op == IR_COPY) load_note(exchanges, instruction, reach);
    if (op == IR_STORE || op == IR_COPY || op == IR_ATOMIC) store_note(exchanges, instruction, reach);
    if (op == IR_ZEXT || op == IR_SELECT || (op == IR_BUILTIN && instruction.value->operand_count))
        predicate_note(exchanges, ref_operand(instruction, 0), reach);
    size_note(exchanges, instruction.value);
}

const Formula *exchange_width(Analysis *analysis, const Exchange *exchange, const Bound *writers,
                              uint32_t axis) {
    if (!writers->threads || !writers->width) return writers->width;
    Formulas *formulas = &analysis->formulas;
    // A load at threadIdx with no guard may need any number of threads, unless the guards say how blocks
    // cover the data.
    bool is_fixed = formula_is_literal(writers->threads), is_tiled = writers->width->reads_block;
    if (exchange->has_unbounded_load && !is_tiled && (is_fixed || writers->threads->reads_block)) return NULL;
    const Formula *width = formula_max(formulas, writers->width, exchange->width);
    // A halo or padding takes less than half of an array, so the block must be wider than half of it.
    if (exchange->extent > 1 && !exchange->adapts)
        width = formula_max(formulas, width, formula_literal(formulas, exchange->extent / 2 + 1));
    if (!exchange->threads) return width;
    // Where a few threads store each block's result, the blocks that hold those threads must also hold all
    // the threads that work for them.
    if (writers->in_block && writers->threads->reads_block)
        return formula_provided(formulas, width, exchange->threads, writers->threads);
    if (!is_fixed) return width;
    // If one block holds all of the writers, it must also hold all the threads that work for them.
    const Formula *past = formula_add(formulas, block_size_of(analysis, axis), formula_literal(formulas, 1));
    const Formula *most = formula_provided(formulas, formula_literal(formulas, 0), past, writers->threads);
    return formula_max(formulas, width, formula_min(formulas, exchange->threads, most));
}
