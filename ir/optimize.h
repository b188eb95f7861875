// The pass pipelines: from the front end's IR to portable IR, and from that to IR that is ready for codegen.
#pragma once

#include "image/facts.h"
#include "ir/ir.h"

// What only the passes can find out about the source.
typedef enum IrFinding {
    IR_FINDING_DIVERGENT_BARRIER, // warning: a barrier under a thread-dependent condition, found at `related`
    IR_FINDING_NOT_LAUNCH_VALUE,  // error: a shared array's size or a tensor's extent is not known at launch
    IR_FINDING_NOT_UNROLLED,      // warning: a request to unroll passes LIMIT_GROWTH, and is dropped
    IR_FINDING_OVER_LIMIT,        // error: the pipeline stops, and returns the limit's message
} IrFinding;

typedef struct IrPassOptions {
    bool optimize; // false for -O0
    ImageLaunches launches;
    bool verify; // after every pass
    Text *trace; // if set, gets the IR after every pass
    void (*report)(void *context, IrFinding finding, IrPosition position, IrPosition related); // may be NULL
    void *context;
} IrPassOptions;

// Each returns NULL, or the message of a limit or an internal error.

// Inlines and cleans up. The result depends on no target or launch: it is what `--emit ir` prints, and what
// the variants are later built from.
const char *ir_prepare(IrModule *module, const IrPassOptions *options);

// Makes the general variant of each kernel, and completes the manifest.
const char *ir_finish(IrModule *module, const IrPassOptions *options);

// Keeps only the kernel `symbol`, as the variant that carries out `plan` for launches that meet `facts`. If
// the plan is not legal for them, `*refusal` says why.
const char *ir_finish_variant(IrModule *module, const IrPassOptions *options, const char *symbol,
                              const ImageFacts *facts, const ImagePlan *plan, const char **refusal);

// The same for one of the plans that are worth a trial, most promising first. Candidate 0 always exists, and
// its ImageVariant says how many do.
const char *ir_finish_candidate(IrModule *module, const IrPassOptions *options, const char *symbol,
                                const ImageFacts *facts, uint32_t candidate);

// What these two return when the request is at fault, and not kcc.
extern const char ir_no_such_variant[];
