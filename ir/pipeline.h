// The steps that the general variant (ir/optimize.c) and the tuned ones (ir/variant/) have in common.
#pragma once

#include "ir/passes/pass.h"

// Calls `work` with a pass that has scratch memory and no function yet. Returns its error.
const char *pipeline_enter(IrModule *module, const IrPassOptions *options,
                           void (*work)(Pass *pass, IrModule *module, void *context), void *context);

// Takes checks out of loops, from the inside out.
void pipeline_hoist(Pass *pass);

// Lays out shared memory, removes and hoists checks, and adds polls.
void pipeline_settle(Pass *pass);

// Records in the manifest how a finished kernel must be run.
void pipeline_describe(const IrFunction *kernel);

// Appends a line on the checks that are left in a kernel and in the helpers that it calls.
void explain_checks(Arena *scratch, Text *text, IrFunction *kernel);
