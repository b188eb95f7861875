// Looks at a specialized kernel to learn which plans can suit it.
#pragma once

#include "ir/passes/pass.h"
#include "ir/variant/plan.h"

// Also makes `*interior`: a copy of the kernel, simplified for the threads of the interior.
Survey survey_kernel(Pass *pass, uint32_t processors, IrFunction **interior);
