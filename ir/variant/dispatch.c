// What the two dispatchers share.
#include "ir/variant/dispatch.h"

#include "ir/clone.h"
#include "ir/passes/symbolic/domain.h"

#include <assert.h>
#include <string.h>

static IrValue *number_parameter(Dispatcher *dispatch, int axis, TilingNumber number) {
    bool is_positive = number != TILING_FIRST && number != TILING_BORDER_BLOCKS;
    IrValue *parameter = domain_parameter(dispatch->domain, dispatch->builder.function,
                                          domain_tiling(dispatch->domain, axis, number),
                                          (Interval){is_positive, small_interval.high});
    assert(parameter); // these come first, and there is room for all
    return parameter;
}

// Whether the interior of some launch may leave out the first threads of an axis.
static bool may_start_late(const ImageDomain *domain, int axis) {
    vec_each (border, &domain->borders) {
        const DomainNode *factor = &domain->nodes.items[border->factor];
        if (border->axis == (uint32_t)axis && (factor->kind != DOMAIN_LITERAL || factor->value > 0))
            return true;
    }
    return false;
}

static bool number_is_constant(const Dispatcher *dispatch, int axis, TilingNumber number) {
    if (!dispatch->domain || number == TILING_BORDER_BLOCKS) return !dispatch->domain;
    return dispatch_is_fixed(dispatch, axis) ||
           (number == TILING_FIRST && !may_start_late(&dispatch->domain->image, axis));
}

IrValue *dispatch_number(Dispatcher *dispatch, int axis, TilingNumber number) {
    if (number_is_constant(dispatch, axis, number))
        return ir_constant(dispatch->builder.function, IR_I64, dispatch->tiling.numbers[axis][number]);
    return ir_resize(&dispatch->builder, number_parameter(dispatch, axis, number), IR_I64, true);
}

IrValue *dispatch_index(Dispatcher *dispatch, IrOp op, IrValue *a, IrValue *b) {
    IrValue *index = ir_binary(&dispatch->builder, op, a, b);
    if (dispatch->domain) index->flags = IR_SMALL;
    return index;
}

Tile dispatch_tile(Dispatcher *dispatch, uint32_t width, uint32_t height) {
    Tile tile = {.size = {width, height}, .lanes = arena_array(dispatch->scratch, Lane, width * height)};
    for (int axis = 0; axis < 3; axis++) {
        tile.grid_size[axis] =
            ir_resize(&dispatch->builder, dispatch_number(dispatch, axis, TILING_GRID), IR_I32, true);
        tile.global_size[axis] = dispatch_number(dispatch, axis, TILING_THREADS);
    }
    return tile;
}

// A fault names its thread's block, which along a hidden axis only the launch knows.
static void logical_block_set(Dispatcher *dispatch, const ImageFacts *assumed) {
    IrFunction *kernel = dispatch->builder.function;
    memcpy(kernel->logical_block_size, kernel->block_size, sizeof kernel->block_size);
    if (!memcmp(assumed->block, kernel->block_size, sizeof assumed->block) ||
        !(ir_function_effects(dispatch->general) & IR_FAULTS))
        return;
    kernel->logical_block_parameter = kernel->parameters.count + 1;
    for (int axis = 0; axis < 3; axis++) number_parameter(dispatch, axis, TILING_BLOCK);
}

// A symbolic variant's grid is known only at launch, and so is a block that is shaped to the data.
static void geometry_set(const Dispatcher *dispatch) {
    IrFunction *kernel = dispatch->builder.function;
    const uint32_t *wanted = dispatch->plan->block, *launched = kernel->logical_block_size;
    bool shapes_block = dispatch->domain && dispatch->layout == TILING_OF_THREADS && !dispatch->plan->stage;
    if (shapes_block)
        ir_kernel_of(kernel)->max_threads =
            wanted[0] ? wanted[0] * wanted[1] : launched[0] * launched[1] * launched[2];
    for (int axis = 0; axis < 3; axis++) {
        bool is_known =
            dispatch->layout == TILING_OF_BLOCKS ? kernel->grid_size[axis] : !dispatch->domain || axis;
        kernel->grid_size[axis] = is_known ? dispatch->tiling.grid[axis] : 0;
        kernel->block_size[axis] = shapes_block ? 0 : dispatch->tiling.block[axis];
    }
}

// Borders are worth putting first where blocks run long, and where the last of them is not the only one.
static TilingLayout layout_choose(const KernelAnalysis *analysis, const ImagePlan *plan) {
    if (!analysis->legality.needs_blocks) return TILING_OF_THREADS;
    const Features *features = &analysis->features;
    const Interior *interior = &analysis->interior;
    Wide rows = (Wide)features->grid[1] * features->grid[2];
    bool has_borders = box_volume(&interior->box) < box_volume(&interior->whole);
    return has_borders && features->has_loops && !plan->blocks_in_turn && rows > 1 &&
                   rows * features->grid[0] <= small_interval.high
               ? TILING_OF_BLOCKS_BORDERS_FIRST
               : TILING_OF_BLOCKS;
}

IrFunction *kernel_dispatch(const Pass *pass, const KernelAnalysis *analysis, const ImagePlan *plan) {
    IrFunction *kernel = clone_signature(pass->function);
    Dispatcher dispatch = {
        pass->scratch,
        pass->domain,
        plan,
        layout_choose(analysis, plan),
        pass->domain ? pass->domain->tiling : tiling_start(kernel->grid_size, kernel->block_size),
        clone_function(pass->scratch, pass->function),
        analysis->interior.body,
        {.function = kernel, .block = kernel->blocks.items[0], .position = kernel->position}};
    if (*pass->error ||
        !tiling_plan(&dispatch.tiling, dispatch.layout, plan, &analysis->interior.box, analysis->processors))
        return NULL;
    if (pass->domain) pass->domain->image.layout = dispatch.layout;
    logical_block_set(&dispatch, pass->facts);
    geometry_set(&dispatch);
    if (!(dispatch.layout == TILING_OF_THREADS ? dispatch_threads : dispatch_blocks)(&dispatch)) return NULL;
    ir_return(&dispatch.builder, NULL);
    ir_tidy(kernel);
    return kernel;
}
