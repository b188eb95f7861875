// What a caller may ask of the passes, and what they report back.
#pragma once

#include "ir/ir.h"

// What only the passes can find out about the source.
typedef enum IrFinding {
    IR_FINDING_DIVERGENT_BARRIER, // warning: a barrier under a thread-dependent condition, found at `related`
    IR_FINDING_NOT_LAUNCH_VALUE,  // error: a shared array's size or a tensor's extent is not known at launch
    IR_FINDING_NOT_UNROLLED,      // warning: a request to unroll exceeds LIMIT_GROWTH, and is dropped
    IR_FINDING_OVER_LIMIT,        // error: the pipeline stops, and returns the limit's message
} IrFinding;

typedef struct IrPassOptions {
    bool optimize; // false for -O0
    ImageLaunches launches;
    uint32_t arch; // as in ImageChoice, for ranking plans
    bool verify;   // after every pass
    Text *trace;   // if set, gets the IR after every pass
    void (*report)(void *context, IrFinding finding, IrPosition position, IrPosition related); // may be NULL
    void *context;
} IrPassOptions;

// The error of a request for a variant that the kernel does not have. Unlike the verifier's errors, it is no
// bug in kcc.
extern const char ir_no_such_variant[];
