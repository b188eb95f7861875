// Numbers the cells of a launch, which are its threads or its blocks, for a hardware grid of one dimension.
// Those outside the covered box form one slab for each axis. Along its own axis a slab is as thick as the
// borders on both sides together, and it leaves out what the slabs of later axes hold.
#pragma once

#include "ir/variant/dispatch.h"

// All values here are i64.
typedef struct Cells {
    IrValue *whole[3];
    IrValue *low[3], *covered[3]; // where the box starts, and its lengths
} Cells;

// The coordinates of the `number`th cell of a box with these lengths.
void coordinates_find(Dispatcher *dispatch, IrValue *number, IrValue *const lengths[3], IrValue *cell[3]);

// The same for the `number`th cell of the slabs. If they may have fewer, `end` is where the code then goes,
// and else NULL.
void border_cell_find(Dispatcher *dispatch, const Cells *cells, IrValue *number, IrValue *cell[3],
                      IrBlock *end);
