// Finds the longest run of a variable's values over which comparisons that involve it always come out the
// same: the inside of a picture, away from its borders, or all iterations of a loop but the ragged last one.
#pragma once

#include "ir/analysis/ranges.h"

// Returns the part of `span` that decides as many comparisons, checks, minima and maxima in `blocks` as it
// can while it keeps at least `least` values.
Interval span_restrict(const Ranges *ranges, const IrBlocks *blocks, const IrValue *variable, Interval span,
                       Wide least);
