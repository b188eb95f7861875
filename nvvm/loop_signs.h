// Rewrites a pattern of PTX that NVIDIA's assembler miscompiles.
#pragma once

#include "support/text.h"

// Respells the changes of sign in the starts and bounds of the loops in libNVVM's PTX.
void loop_signs_respell(Text *ptx);
