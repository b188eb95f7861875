#include "ir/variant/slabs.h"

static int last_axis(const Dispatcher *dispatch) {
    int last = 2;
    while (last && dispatch_is_single(dispatch, last)) last--;
    return last;
}

// The last coordinate that can vary needs no division.
void coordinates_find(Dispatcher *dispatch, IrValue *number, IrValue *const lengths[3], IrValue *cell[3]) {
    IrBuilder *builder = &dispatch->builder;
    int last = last_axis(dispatch);
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = axis > last    ? ir_constant(builder->function, IR_I64, 0)
                     : axis == last ? number
                                    : ir_binary(builder, IR_UREM, number, lengths[axis]);
        if (axis < last) number = ir_binary(builder, IR_UDIV, number, lengths[axis]);
    }
}

// Maxima and minima in this file change no value that is used, but tell the range analysis what holds of it.
static IrValue *excess_emit(IrBuilder *builder, IrValue *a, IrValue *b) {
    return ir_binary_with(builder, IR_SMAX, ir_binary(builder, IR_SUB, a, b), 0);
}

static IrValue *slab_length(Dispatcher *dispatch, const Cells *cells, int slab, int axis) {
    return axis < slab    ? cells->whole[axis]
           : axis == slab ? excess_emit(&dispatch->builder, cells->whole[axis], cells->covered[axis])
                          : cells->covered[axis];
}

// Where a cell lies: in which slab, how long that is, and its number there.
typedef struct Place {
    IrValue *slab, *lengths[3], *number;
} Place;

// Slabs are chosen between by selects, so that all share one set of divisions.
static Place place_find(Dispatcher *dispatch, const Cells *cells, int slab, IrValue *number) {
    IrBuilder *builder = &dispatch->builder;
    Place place = {ir_constant(builder->function, IR_I32, slab), .number = number};
    for (int axis = 0; axis < 3; axis++) place.lengths[axis] = slab_length(dispatch, cells, slab, axis);
    if (slab == last_axis(dispatch)) return place;
    IrValue *volume = dispatch_index(dispatch, IR_MUL, place.lengths[0], place.lengths[1]);
    volume = dispatch_index(dispatch, IR_MUL, volume, place.lengths[2]);
    IrValue *holds = ir_binary(builder, IR_SLT, number, volume);
    Place later = place_find(dispatch, cells, slab + 1, excess_emit(builder, number, volume));
    place.slab = ir_select(builder, holds, place.slab, later.slab);
    place.number = ir_select(builder, holds, number, later.number);
    for (int axis = 0; axis < 3; axis++)
        place.lengths[axis] = ir_select(builder, holds, place.lengths[axis], later.lengths[axis]);
    return place;
}

void border_cell_find(Dispatcher *dispatch, const Cells *cells, IrValue *number, IrValue *cell[3],
                      IrBlock *end) {
    IrBuilder *builder = &dispatch->builder;
    Place place = place_find(dispatch, cells, 0, number);
    for (int axis = 0; axis < 3; axis++)
        place.lengths[axis] = ir_binary_with(builder, IR_SMAX, place.lengths[axis], 1);
    coordinates_find(dispatch, place.number, place.lengths, cell);
    IrValue *zero = ir_constant(builder->function, IR_I64, 0);
    int last = last_axis(dispatch);
    for (int axis = 0; axis <= last; axis++) {
        IrValue *is_beyond = ir_binary(builder, IR_AND, ir_binary_with(builder, IR_EQ, place.slab, axis),
                                       ir_binary(builder, IR_SLE, cells->low[axis], cell[axis]));
        IrValue *start =
            ir_select(builder, ir_binary_with(builder, IR_SLT, place.slab, axis), cells->low[axis],
                      ir_select(builder, is_beyond, cells->covered[axis], zero));
        cell[axis] = ir_binary(builder, IR_ADD, cell[axis], start);
    }
    if (end)
        ir_continue_if(&dispatch->builder, ir_binary(builder, IR_SLT, cell[last], cells->whole[last]), end);
    for (int axis = 0; axis <= last; axis++)
        cell[axis] =
            ir_binary(builder, IR_UMIN, cell[axis], ir_binary_with(builder, IR_ADD, cells->whole[axis], -1));
}
