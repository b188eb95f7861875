// Random kernels of integer IR, whose arithmetic and loop counters often wrap. C cannot say such things
// without undefined behaviour, but the passes must keep their meaning.
#pragma once

#include "ir/ir.h"
#include "tests/harness/random.h"

// The parameters: a cell of bytes for each thread to write, an input, some numbers, and the input's length.
enum { SKETCH_CELLS, SKETCH_INPUT, SKETCH_NUMBERS, SKETCH_LENGTH = SKETCH_NUMBERS + 3, SKETCH_PARAMETERS };
enum { SKETCH_CELL_SIZE = 16, SKETCH_LONGEST_INPUT = 100 }; // the input's elements have four bytes

IrModule *sketch_make(Arena *arena, uint64_t seed);

// Small, or near the end of some type's range.
int64_t sketch_number(Random *random, IrType type);
