// Turns values that depend only on the launch into expressions of the manifest, which the runtime evaluates.
#pragma once

#include "ir/passes/pass.h"

enum { EXPORT_DEPTH = 256 };

typedef struct Exporter {
    Pass *pass;
    ImageKernel *kernel;
    Map indices; // from a value's id to its expression
} Exporter;

// Each gives the expression's index. value_export returns false if the value depends on more than the launch,
// or is deeper than `depth`.
uint32_t expression_add(Exporter *exporter, ImageExpression expression);
bool value_export(Exporter *exporter, IrValue *value, int depth, uint32_t *index);

// Exports the first operand of `user`, or reports that it is no function of the launch.
bool operand_export(Exporter *exporter, IrValue *user, uint32_t *index);
