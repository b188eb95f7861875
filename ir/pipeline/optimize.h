// The pass pipelines: from the front end's IR to portable IR, and from that to IR that is ready for codegen.
#pragma once

#include "image/facts.h"
#include "ir/passes/options.h"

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
