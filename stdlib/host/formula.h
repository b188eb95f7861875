// A user's expression with its inputs, and the source that kernels/inputs.h takes from it.
#pragma once

#include "stdlib/host/operands.h"
#include "support/text.h"

typedef struct Formula {
    const char *expression;
    const kcc_inputs *inputs;
    kcc_type result;
    const char *combine, *identity; // of a fold
    bool is_exact;                  // an integer result must be the very value: no fraction is dropped
    // What formula_bind finds.
    kcc_type real; // float or double: what floating-point inputs are in the expression
    kcc_type types[KCC_MAX_INPUTS];
    unsigned tensor_mask;
    const kcc_tensor *first; // tensor, or NULL
    int64_t widest;          // the size of the tensors' largest element
} Formula;

// Checks that the tensors have one shape. They may coincide with `out` only if `in_place`.
kcc_status formula_bind(const Call *call, Formula *formula, Operand out, bool in_place);

// Appends bytes that differ between any two formulas whose source would.
void formula_identify(const Formula *formula, Text *key);

// Checks the user's text, and appends the source.
kcc_status formula_write(const Call *call, const Formula *formula, Text *source);

// Launches with the inputs after the other arguments.
#define formula_launch(formula, kernel, config, ...)                                                         \
    formula_launch_with(formula, kernel, config, &KCC_INPUTS(NULL, __VA_ARGS__))
kcc_status formula_launch_with(const Formula *formula, kcc_kernel *kernel, kcc_config config,
                               const kcc_inputs *others);
