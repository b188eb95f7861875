// Sums, minimums and maximums across a warp or a block of any size, with no scratch memory to declare:
//
//     block_sum(x)                         every thread gets the total
//     block_scan_sum(x)                    the total up to and with this thread
//     block_scan_exclusive_sum(x, first)   `first`, plus the total of the threads before it
//
// and the same with warp for block, and with min or max for sum. <kcc/collective.h> has the rules, and makes
// them for other operations.
#ifndef KCC_BLOCK_H
#define KCC_BLOCK_H

#define KCC_OPERATION sum
#define KCC_COMBINE(a, b) ((a) + (b))
#include <kcc/collective.h>

#define KCC_OPERATION min
#define KCC_COMBINE(a, b) min(a, b)
#include <kcc/collective.h>

#define KCC_OPERATION max
#define KCC_COMBINE(a, b) max(a, b)
#include <kcc/collective.h>

#endif
