// The pipelines, each of which acts on one function. ir/pipeline/optimize.c runs them over a module.
#pragma once

#include "ir/passes/pass.h"
#include "ir/variant/variant.h"

// From the front end's IR to portable IR, in two parts. The second decides what signed overflow means, and
// must wait until every function has had the first: a helper's arithmetic may index its caller's tensor.
void pipeline_prepare(Pass *pass);
void pipeline_overflow(Pass *pass);

// From portable IR to IR that codegen accepts, with as few checks as can be proved. A helper gets only this,
// and a kernel gets it as part of either pipeline below.
void pipeline_lower(Pass *pass);

// The general variant. It brings a checked kernel with long indices level with an unchecked one that uses
// ints.
void pipeline_general(Pass *pass, bool for_small_launches);

// A variant for the example launch: symbolic if that is wanted and possible, and else exact. It may leave the
// pass with another function.
void pipeline_tuned(Pass *pass, Variant *variant);
